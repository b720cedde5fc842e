"""`preact-nav score`."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from preact_nav_core.errors import PreactError

if TYPE_CHECKING:
    from preact_nav_core.benchmark.analysis import Analysis
    from preact_nav_core.benchmark.comparison import NamedRun


def score(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="EPISODES.jsonl...", help="Episodes files or run folders. Several are compared."),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print each method's scores as JSON.")] = False,
    each: Annotated[bool, typer.Option("--each", help="Print a JSON line of scores for each episode.")] = False,
    as_latex: Annotated[bool, typer.Option("--latex", help="Print the tables as LaTeX.")] = False,
    groups: Annotated[bool, typer.Option("--groups", help="Add the tables by route length and turning.")] = False,
    baseline: Annotated[
        str, typer.Option("--baseline", metavar="METHOD", help="Measure gains from this method instead of policy.")
    ] = "",
    names: Annotated[
        list[str] | None, typer.Option("--name", metavar="NAME", help="What to call a run. Give one for each.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Write a page with every table and figure instead.")
    ] = None,
) -> None:
    """Score closed-loop episodes, or compare runs: SR, SPL, NE, nDTW, SDTW and OSR, with paired differences."""
    from preact_nav_core.benchmark.analysis import Analysis
    from preact_nav_core.benchmark.comparison import compare, read_runs
    from preact_nav_core.report.benchmark import scores
    from preact_nav_core.report.benchmark.latex import latex

    forms = {"--json": as_json and not each, "--each": each, "--latex": as_latex, "--out": out}  # --each is JSON
    if len(chosen := [option for option, is_given in forms.items() if is_given]) > 1:
        raise PreactError(f"{' and '.join(chosen)} ask for different output. Give one of them.")
    runs = read_runs(paths, names or ())
    are_named = len(runs) > 1 or bool(names)
    if each:
        _print_each(runs, are_named)
        return
    if out:
        from preact_nav_core.report.benchmark.comparison import write_comparison

        print(f"Report: {write_comparison(runs, compare(runs, baseline), out)}")
        return
    by_group = groups and not as_json
    if are_named:
        analysis = compare(runs, baseline, by_group=by_group)
    else:
        analysis = Analysis(runs[0].results, baseline, by_group=by_group)
    if as_json:
        print(json.dumps(_as_json(analysis), indent=2))
        return
    tables = [scores.means(analysis), scores.what_differs(runs), scores.differences(analysis)]
    tables += [scores.by_family(analysis), *scores.by_groups(analysis)]
    tables = [table for table in tables if table.rows]
    print(latex(tables) if as_latex else "\n".join(table.markdown() for table in tables), end="")


def _print_each(runs: "list[NamedRun]", are_named: bool) -> None:
    from preact_nav_core.benchmark import metrics

    for run in runs:
        named = {"run": run.name} if are_named else {}
        for result, scored in zip(run.results, metrics.score(run.results), strict=True):
            numbers = {name: _number(value) for name, value in scored._asdict().items()}
            print(json.dumps(named | {"id": result.id, "method": result.method} | numbers))


def _as_json(analysis: "Analysis") -> dict[str, Any]:
    methods: dict[str, Any] = {}
    for method, outcomes in analysis.outcomes.items():
        counts = {"episodes": outcomes.total(), "collisions": analysis.collisions[method], "errors": outcomes["error"]}
        methods[method] = counts | {"intervals": {}, "minus": {}}
    for key, estimate in analysis.estimates.items():
        mean, *interval = map(_number, estimate[1:])
        entry = methods[key.method]
        if key.versus:
            entry["minus"].setdefault(key.versus, {})[key.metric] = {"mean": mean, "interval": interval}
        else:
            entry[key.metric], entry["intervals"][key.metric] = mean, interval
    return methods


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value
