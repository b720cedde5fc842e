"""Every figure of a benchmark's tables: means, paired differences, and both by route group."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from preact_nav_core.benchmark.methods import in_order
from preact_nav_core.benchmark.metrics import METRICS, Scores, score
from preact_nav_core.benchmark.results import Result
from preact_nav_core.benchmark.statistics import Estimate, bootstrap
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Mask

# Appendix F. An interval holds its lower edge.
_LENGTH_EDGES_M = (0, 5, 10, 15, 20, 30, 50, np.inf)
_TURNING_EDGES_DEG = (0, 90, 180, 270, 360, 540, np.inf)
_SHORT_M = 20.0
GROUP_METRICS = ("sr", "spl", "ne")


class Key(NamedTuple):
    method: str
    metric: str
    versus: str = ""  # the method subtracted, over the episodes that both ran
    partition: str = ""  # length and turning (figure 3), or route (table 9)
    group: str = ""


def default_baseline(methods: Sequence[str]) -> str:
    return next(name for name in ("policy", "blind", *methods) if name in methods)


class Analysis:
    """`baseline` is what gains are measured from: by default `policy`, else `blind`, else the first method.

    A comparison of runs renames its methods. It gives `methods`, from each new name to the old, and its own `pairs`.
    """

    def __init__(
        self,
        results: Sequence[Result],
        baseline: str = "",
        *,
        by_group: bool = True,
        methods: Mapping[str, str] | None = None,
        pairs: Sequence[tuple[str, str]] | None = None,
    ) -> None:
        self.results, self.scores = results, score(results)
        self.own_names = methods or {name: name for name in in_order({result.method for result in results})}
        self.methods = list(self.own_names)
        self.baseline = baseline or default_baseline(self.methods)
        if self.baseline not in self.methods:
            raise PreactError(f"No episode has the method '{baseline}'. Choose one of: {', '.join(self.methods)}.")
        pairs = self._usual_pairs() if pairs is None else pairs
        self.pairs = [pair for pair in dict.fromkeys(pairs) if pair[0] != pair[1]]

        source_of = {result.id: result.source for result in results}
        ids = sorted(source_of)
        self.episodes, self.sources = len(ids), len(set(source_of.values()))
        row_of = {name: row for row, name in enumerate(ids)}
        self._values = {method: np.full((len(ids), len(Scores._fields)), np.nan) for method in self.methods}
        self.outcomes: dict[str, Counter[str]] = {method: Counter() for method in self.methods}
        self.collisions = Counter[str]()
        for result, scores in zip(results, self.scores, strict=True):
            self.outcomes[result.method][result.outcome] += 1
            self.collisions[result.method] += result.collisions
            self._values[result.method][row_of[result.id]] = scores
        self.groups = self._groups() if by_group else {}

        keys = list(self._keys())
        estimates = bootstrap([source_of[name] for name in ids], map(self._column, keys))
        self.estimates: dict[Key, Estimate] = dict(zip(keys, estimates, strict=True))

    def _usual_pairs(self) -> list[tuple[str, str]]:
        """Each method against the baseline, and `full` against every other method."""
        pairs = [(method, self.baseline) for method in self.methods]
        return pairs + [("full", method) for method in self.methods if "full" in self.methods]

    def labels(self, partition: str) -> list[str]:
        """The groups of a partition that have episodes."""
        return [label for each, label in self.groups if each == partition]

    def _keys(self) -> Iterator[Key]:
        for method, versus in [*((method, "") for method in self.methods), *self.pairs]:
            yield from (Key(method, metric, versus) for metric in METRICS)
            yield from (Key(method, metric, versus, *group) for group in self.groups for metric in GROUP_METRICS)

    def _column(self, key: Key) -> Floats:
        field = Scores._fields.index(key.metric)
        values = self._values[key.method][:, field]
        if key.versus:
            values = values - self._values[key.versus][:, field]
        return np.where(self.groups[key.partition, key.group], values, np.nan) if key.group else values

    def _groups(self) -> dict[tuple[str, str], Mask]:
        """They depend on the reference routes alone, so they are the same for every method."""
        *_, route_m, turning_deg = np.fmax.reduce(list(self._values.values())).T
        if np.isnan(route_m).all():
            return {}
        groups: dict[tuple[str, str], Mask] = {}
        for partition, values, edges in (
            ("length", route_m, _LENGTH_EDGES_M),
            ("turning", turning_deg, _TURNING_EDGES_DEG),
        ):
            for low, high in pairwise(edges):
                label = f"{low}-{high}" if high < np.inf else f"≥{low}"
                groups[partition, label] = (low <= values) & (values < high)
        high_deg = np.nanquantile(turning_deg, 2 / 3)
        groups["route", f"Short (up to {_SHORT_M:g} m)"] = route_m <= _SHORT_M
        groups["route", "Long"] = route_m > _SHORT_M
        groups["route", f"Low and medium turning (up to {high_deg:.0f}°)"] = turning_deg <= high_deg
        groups["route", "High turning"] = turning_deg > high_deg
        return {name: members for name, members in groups.items() if members.any()}
