"""The benchmark page for several runs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from preact_nav_core.benchmark.analysis import Analysis
from preact_nav_core.benchmark.comparison import NamedRun, swept_setting
from preact_nav_core.benchmark.tally import Tally
from preact_nav_core.errors import PreactError
from preact_nav_core.files import writing
from preact_nav_core.report.benchmark import costs, page, plots, scores
from preact_nav_core.report.benchmark.files import Summary
from preact_nav_core.report.benchmark.table import Table

PAGE = "comparison.html"


def write_comparison(runs: Sequence[NamedRun], analysis: Analysis, folder: Path) -> Path:
    """The page, with each table and figure as files beside it."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PreactError(f"{folder} is in use. Give --out a new or empty folder.")
    notices, from_decisions = _from_decisions(runs)
    main = [scores.means(analysis), scores.what_differs(runs), scores.differences(analysis)]
    main += [scores.by_family(analysis), page.outcomes(analysis), *from_decisions]
    more = scores.by_groups(analysis)
    main, more = ([table for table in tables if table.rows] for tables in (main, more))
    figures = plots.comparison_figures(analysis, runs, swept_setting(runs))
    summary = Summary([page.CAVEAT, *notices], main, more, figures)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        summary.write(folder)
        html = summary.html(PAGE, names=[run.name for run in runs])
        (folder / PAGE).write_text(html, encoding="utf-8", errors="replace")
    return folder / PAGE


def _from_decisions(runs: Sequence[NamedRun]) -> tuple[list[str], list[Table]]:
    """The notices and the tables of costs of the runs that kept their decisions."""
    notices: list[str] = []
    tables: dict[str, Table] = {}
    for run in runs:
        if run.folder is None:
            continue
        tally = Tally(run.folder.decisions(), ((result.id, result.method) for result in run.results))
        own = page.notices_of(run.folder, run.results, tally)
        notices += [f"{run.name}: {notice}" for notice in own]
        for table in (costs.changes(tally, run.methods), costs.effort(tally, run.methods)):
            earlier = tables[table.name].rows if table.name in tables else []
            rows = [[run.label(str(method)), *cells] for method, *cells in table.rows]
            tables[table.name] = replace(table, rows=[*earlier, *rows])
    return notices, list(tables.values())
