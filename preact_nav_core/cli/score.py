"""`preact-nav score`."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from preact_nav_core.benchmark.analysis import Analysis


def score(
    episodes: Annotated[Path, typer.Argument(metavar="EPISODES.jsonl", help="An episodes file, or a run folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print each method's scores as JSON.")] = False,
    each: Annotated[bool, typer.Option("--each", help="Print a JSON line of scores for each episode.")] = False,
    groups: Annotated[bool, typer.Option("--groups", help="Add the tables by route length and turning.")] = False,
    baseline: Annotated[
        str, typer.Option("--baseline", metavar="METHOD", help="Measure gains from this method instead of policy.")
    ] = "",
) -> None:
    """Score closed-loop episodes: SR, SPL, NE, nDTW, SDTW and OSR, with paired differences."""
    from preact_nav_core.benchmark import metrics
    from preact_nav_core.benchmark.analysis import Analysis
    from preact_nav_core.benchmark.results import read_results
    from preact_nav_core.report.benchmark import scores
    from preact_nav_core.runs.folder import EPISODES

    results = read_results(episodes / EPISODES if episodes.is_dir() else episodes)
    if each:
        for result, scored in zip(results, metrics.score(results), strict=True):
            numbers = {name: _number(value) for name, value in scored._asdict().items()}
            print(json.dumps({"id": result.id, "method": result.method} | numbers))
        return
    analysis = Analysis(results, baseline, by_group=groups and not as_json)
    if as_json:
        print(json.dumps(_as_json(analysis), indent=2))
        return
    tables = [scores.means(analysis), scores.differences(analysis), scores.by_family(analysis)]
    tables += [scores.by_group(analysis, partition) for partition in ("route", "length", "turning")]
    print("\n".join(table.markdown() for table in tables if table.rows), end="")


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
