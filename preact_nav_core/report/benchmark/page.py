"""Puts a benchmark's tables and figures together."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from preact_nav_core.benchmark.analysis import Analysis
from preact_nav_core.benchmark.methods import METHODS, in_order
from preact_nav_core.benchmark.metrics import Scores
from preact_nav_core.benchmark.results import Result
from preact_nav_core.benchmark.tally import Tally
from preact_nav_core.report.benchmark import costs, plots, scores
from preact_nav_core.report.benchmark.files import Summary
from preact_nav_core.report.benchmark.table import Table, TableCell
from preact_nav_core.report.endings import ending_of
from preact_nav_core.runs import EpisodeKey, EpisodeRecord, Run
from preact_nav_core.runs.records import Json

CAVEAT = "These scores come from this project's own suites and protocol. They do not reproduce the paper's tables."
_FAILURES_LISTED = 200  # for each method


def build(run: Run, links: Mapping[EpisodeKey, str], folder: Path) -> str:
    lines, results, endings = [], [], []
    for line in run.episodes():
        results.append(Result.model_validate(line))
        endings.append(ending_of(line))
        line["reference_m"] = line["path_m"] = []  # the result has them, in a fraction of the memory
        lines.append(line)
    if not results:
        return "<p>No episode has finished yet.</p>"
    analysis = Analysis(results)
    methods = analysis.methods
    tally = Tally(run.decisions(), ((result.id, result.method) for result in results))
    main = [scores.means(analysis), scores.differences(analysis), scores.by_family(analysis)]
    main += [costs.changes(tally, methods)]
    main += [costs.effort(tally, methods), _world(lines, methods), outcomes(analysis)]
    main += [costs.probes(tally, {result.id: result.source for result in results})]
    more = scores.by_groups(analysis)
    more += [*costs.latencies(tally, methods), costs.feedback(tally, methods), _about(run, methods)]
    main, more = ([table for table in tables if table.rows] for tables in (main, more))
    summary = Summary([CAVEAT, *notices_of(run, results, tally)], main, more, plots.figures(analysis))

    folder.mkdir(exist_ok=True)
    summary.write(folder)
    (folder / "episodes.csv").write_text(_episodes(lines, analysis, tally).csv(), encoding="utf-8")

    failures: dict[str, list[Json]] = {method: [] for method in methods}
    for line, ending, scored in zip(lines, endings, analysis.scores, strict=True):
        if not scored.sr:
            failures[line["method"]].append(
                {"id": line["id"], "ending": ending, "ne": scored.ne, "link": links.get((line["id"], line["method"]))}
            )
    return summary.html(
        "summary.html",
        failures={name: sorted(failed, key=lambda line: not line["link"]) for name, failed in failures.items()},
        listed=_FAILURES_LISTED,
    )


def notices_of(run: Run, results: Sequence[Result], tally: Tally) -> list[str]:
    notices = []
    finished = Counter(result.method for result in results)
    planned = run.info["about"].get("episodes", 0)
    if any(count < planned for count in finished.values()):
        notices.append(f"The run is unfinished: the suite has {planned} episodes. Repeat its command to resume.")
    return notices + [
        f"The VLM was late or dead at {unanswered:.0f} calls of {method}, which affects its scores. "
        "Add --retry-errors to run those episodes again."
        for method in in_order(set(finished))
        if method != "silent_vlm" and (unanswered := tally.totals(method)["unanswered_calls"])
    ]


def outcomes(analysis: Analysis) -> Table:
    """Why episodes failed."""
    failed: dict[str, list[str]] = {method: [] for method in analysis.methods}
    for result, scored in zip(analysis.results, analysis.scores, strict=True):
        if not scored.sr:
            failed[result.method].append("stopped_elsewhere" if result.outcome == "stopped" else result.outcome)
    causes = sorted({cause for each in failed.values() for cause in each})
    rows: list[list[TableCell]] = [[method, *map(each.count, causes)] for method, each in failed.items() if causes]
    header = ["Method", *(cause.replace("_", " ").capitalize() for cause in causes)]
    return Table("failures", "Failures by cause", "Numbers of episodes.", header, rows)


def _measure_names(lines: Sequence[EpisodeRecord]) -> list[str]:
    return list(dict.fromkeys(name for line in lines for name in line.get("measures", {})))


def _world(lines: Sequence[EpisodeRecord], methods: Sequence[str]) -> Table:
    names = _measure_names(lines)
    rows: list[list[TableCell]] = []
    for method in methods if names else ():
        measured = [line["measures"] for line in lines if line["method"] == method and line.get("measures")]
        rows.append([method, *(sum(each[n] for each in measured) / (len(measured) or math.nan) for n in names)])
    return Table("world", "Measured by the world", "Means per episode.", ["Method", *names], rows)


def _about(run: Run, methods: Sequence[str]) -> Table:
    rows: list[list[TableCell]] = [[name, str(value)] for name, value in run.info["about"].items()]
    rows += [[key, str(run.info["settings"][key])] for key in ("harness.mode", "policy.name", "reasoner.model")]
    rows += [[method, METHODS[method].summary] for method in methods if method in METHODS]
    return Table("about", "Suite, protocol and methods", "run.json has every setting.", ["Name", "Value"], rows)


def _episodes(lines: Sequence[EpisodeRecord], analysis: Analysis, tally: Tally) -> Table:
    given, names = ("id", "source", "method", "outcome", "reason"), _measure_names(lines)
    rows: list[list[TableCell]] = [
        [
            *(str(line.get(name, "")) for name in given),
            *scored,
            *(tally.counts[line["id"], line["method"]][name] for name in costs.COUNTS),
            *(line.get("measures", {}).get(name, math.nan) for name in names),
        ]
        for line, scored in zip(lines, analysis.scores, strict=True)
    ]
    return Table("episodes", "Episodes", "", [*given, *Scores._fields, *costs.COUNTS, *names], rows)
