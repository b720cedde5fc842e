"""The tables that need no decisions: the paper's tables 1 to 4 and 9, and the data of its figure 3."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from preact_nav_core.benchmark.analysis import GROUP_METRICS, Analysis, Key
from preact_nav_core.benchmark.comparison import NamedRun, differing
from preact_nav_core.benchmark.metrics import METRICS
from preact_nav_core.benchmark.statistics import REPLICATES
from preact_nav_core.harness.episode import SUCCESS_RADIUS_M
from preact_nav_core.report.benchmark.table import Table, TableCell

_LONGEST_VALUE = 60
_METRICS_SPELLED_OUT = (
    f"SR is the success rate: a stop within {SUCCESS_RADIUS_M:g} m of the goal. OSR is the rate of coming that near "
    "at any time. SPL is success weighted by path length. NE is the final distance from the goal. nDTW is how like the "
    "reference route the path is, by normalised dynamic time warping, and SDTW is the same with failures as 0. "
    "NE is in metres and the other metrics are percentages."
)


def upper_bounds(analysis: Analysis) -> str:
    """For the end of every note and caption, as a table or a figure may be shown alone."""
    has_oracle = any("oracle" in name for name in analysis.own_names.values())
    return " An oracle reads the simulator's truth, so its figures are upper bounds." if has_oracle else ""


def means(analysis: Analysis) -> Table:
    rows: list[list[TableCell]] = []
    for method in analysis.methods:
        estimates = [analysis.estimates[Key(method, metric)] for metric in METRICS]
        outcomes = analysis.outcomes[method]
        rows.append([method, outcomes.total(), *(each.mean for each in estimates)])
        rows[-1] += [analysis.collisions[method], outcomes["error"]]
    note = _METRICS_SPELLED_OUT
    if len(analysis.results) < analysis.episodes * len(analysis.methods):
        note += " The methods did not all run the same episodes, so compare them by the paired differences."
    note += upper_bounds(analysis)
    return Table("scores", "Scores", note, ["Method", "Episodes", *METRICS.values(), "Collisions", "Errors"], rows)


def what_differs(runs: Sequence[NamedRun]) -> Table:
    records = [{**run.folder.info["about"], **run.settings} if run.folder else {} for run in runs]
    rows: list[list[TableCell]] = [
        [key, *(f"{record.get(key, 'not recorded')!s:.{_LONGEST_VALUE}}" for record in records)]
        for key in differing(records)
    ]
    note = "Only suites and settings that the runs recorded are compared."
    return Table("what_differs", "What differs between the runs", note, ["Name", *(run.name for run in runs)], rows)


def by_family(analysis: Analysis) -> Table:
    endings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for result, scored in zip(analysis.results, analysis.scores, strict=True):
        if result.family:
            endings[result.method, result.family]["right" if scored.sr else result.outcome] += 1
    rows: list[list[TableCell]] = []
    for method, family in sorted(endings, key=lambda key: (analysis.methods.index(key[0]), key[1])):
        counts = endings[method, family]
        told = [counts[ending] for ending in ("right", "stopped", "not_found", "ambiguous")]
        rows.append([method, family, counts.total(), *told, counts.total() - sum(told)])
    header = ["Method", "Family", "Episodes", "Right", "Wrong arrival", "Not found", "Ambiguous", "Other"]
    note = f"For an absent goal, not_found is right.{upper_bounds(analysis)}"
    return Table("families", "Families of goals", note, header, rows)


def differences(analysis: Analysis) -> Table:
    rows: list[list[TableCell]] = []
    for method, versus in analysis.pairs:
        estimates = [analysis.estimates[Key(method, metric, versus)] for metric in METRICS]
        rows.append([method, versus, estimates[0].n, *estimates])
    note = "Over the episodes that both methods ran. Lower NE is better. " + (
        f"Brackets are 95% intervals from {REPLICATES:,} resamplings of the {analysis.sources} sources."
        if analysis.sources > 1
        else "All episodes come from one source, so there are no intervals."
    )
    note += upper_bounds(analysis)
    return Table("differences", "Paired differences", note, ["Method", "Minus", "Pairs", *METRICS.values()], rows)


def by_groups(analysis: Analysis) -> list[Table]:
    return [_by_group(analysis, partition) for partition in ("route", "length", "turning")]


def _by_group(analysis: Analysis, partition: str) -> Table:
    title, column = {
        "route": ("Gains on short, long, straight and turning routes", "Routes"),
        "length": ("Gains by route length", "Length (m)"),
        "turning": ("Gains by turning", "Turning (°)"),
    }[partition]
    rows: list[list[TableCell]] = []
    for method, versus in analysis.pairs:
        for group in analysis.labels(partition):
            gains = [analysis.estimates[Key(method, metric, versus, partition, group)] for metric in GROUP_METRICS]
            levels = [
                analysis.estimates[Key(name, metric, "", partition, group)].mean
                for metric in ("sr", "spl")
                for name in (method, versus)
            ]
            rows.append([method, versus, group, gains[0].n, *levels, *gains])
    header = ["Method", "Minus", column, "Pairs", "SR", "Its SR", "SPL", "Its SPL", "ΔSR", "ΔSPL", "ΔNE"]
    note = f"Groups depend on the reference route alone.{upper_bounds(analysis)}"
    return Table(f"by_{partition}", title, note, header, rows)
