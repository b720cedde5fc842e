"""The six navigation metrics of appendix E, and the route geometry of appendix F.1."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from preact_nav_core.geometry import Floats, length_m, wrap_angle
from preact_nav_core.harness.episode import SUCCESS_RADIUS_M, has_visited

METRICS = {"sr": "SR", "spl": "SPL", "ne": "NE", "ndtw": "nDTW", "sdtw": "SDTW", "osr": "OSR"}

_TURNING_STEP_M = 0.5
_DTW_BATCH = 128


class Trip(Protocol):
    @property
    def outcome(self) -> str: ...
    @property
    def reference_m(self) -> Floats: ...
    @property
    def path_m(self) -> Floats: ...
    @property
    def stops_m(self) -> Sequence[Sequence[float]]: ...
    @property
    def is_absent(self) -> bool: ...


class Scores(NamedTuple):
    """NE is in metres and the other metrics are percentages. The last two describe the reference route."""

    sr: float
    spl: float
    ne: float
    ndtw: float
    sdtw: float
    osr: float
    route_m: float
    turning_deg: float


# An episode whose world could not be built is a failure with no route to measure.
_NEVER_STARTED = Scores(0.0, 0.0, math.nan, 0.0, 0.0, 0.0, math.nan, math.nan)


def score(trips: Sequence[Trip]) -> list[Scores]:
    """Points are scored as they are given. The goal is the reference's last point."""
    scores = [_NEVER_STARTED] * len(trips)
    started = [index for index, trip in enumerate(trips) if len(trip.reference_m) and len(trip.path_m)]
    # A batch is padded to its longest member, so like sizes go together.
    started.sort(key=lambda index: (len(trips[index].reference_m).bit_length(), len(trips[index].path_m)))
    for first in range(0, len(started), _DTW_BATCH):
        batch = started[first : first + _DTW_BATCH]
        distances_m = dtw_m([trips[index].path_m for index in batch], [trips[index].reference_m for index in batch])
        for index, distance_m in zip(batch, distances_m, strict=True):
            scores[index] = _scores(trips[index], float(distance_m))
    return scores


def _scores(trip: Trip, warping_m: float) -> Scores:
    if trip.is_absent:
        sr = 100.0 * (trip.outcome == "not_found")
        return Scores(sr, sr, math.nan, sr, sr, sr, math.nan, math.nan)
    to_goal_m = np.linalg.norm(trip.path_m - trip.reference_m[-1], axis=1)
    is_there = trip.outcome == "stopped" and to_goal_m[-1] <= SUCCESS_RADIUS_M
    sr = 100.0 * bool(is_there and has_visited(trip.path_m, trip.stops_m))
    route_m, driven_m = length_m(trip.reference_m), length_m(trip.path_m)
    alignment = math.exp(-warping_m / (SUCCESS_RADIUS_M * len(trip.reference_m)))
    return Scores(
        sr=sr,
        spl=sr * route_m / driven_m if driven_m > route_m else sr,
        ne=float(to_goal_m[-1]),
        ndtw=100 * alignment,
        sdtw=sr * alignment,
        osr=100.0 * bool(to_goal_m.min() <= SUCCESS_RADIUS_M),
        route_m=route_m,
        turning_deg=turning_deg(trip.reference_m),
    )


def dtw_m(paths_m: Sequence[Floats], references_m: Sequence[Floats]) -> Floats:
    """The exact dynamic time warping distance of each pair, one table row of all pairs at a time."""
    rows, columns = (np.array([len(each) for each in side]) for side in (paths_m, references_m))
    x_m, y_m = np.zeros((2, len(columns), columns.max()))
    points_m = np.zeros((rows.max(), 2, len(rows), 1))
    for pair, (path_m, reference_m) in enumerate(zip(paths_m, references_m, strict=True)):
        points_m[: len(path_m), :, pair, 0] = path_m
        x_m[pair, : len(reference_m)], y_m[pair, : len(reference_m)] = reference_m.T

    distances_m = np.empty(len(rows))
    table = np.full((len(rows), columns.max() + 1), np.inf)
    table[:, 0] = 0.0
    pairs = np.arange(len(rows))
    for row, point_m in enumerate(points_m, start=1):
        cost_m = np.sqrt((x_m - point_m[0, pairs]) ** 2 + (y_m - point_m[1, pairs]) ** 2)
        along_m = cost_m.cumsum(axis=1)
        # A cell is reached by entering its row at some column and walking right, so it is a running minimum.
        entered_m = np.minimum(table[:, 1:], table[:, :-1]) + cost_m - along_m
        table[:, 1:] = along_m + np.minimum.accumulate(entered_m, axis=1)
        table[:, 0] = np.inf
        if (done := rows[pairs] == row).any():
            distances_m[pairs[done]] = table[done, columns[pairs[done]]]
            pairs, table, x_m, y_m = pairs[~done], table[~done], x_m[~done], y_m[~done]
    return distances_m.clip(min=0.0)


def turning_deg(route_m: Floats) -> float:
    """The sum of absolute heading changes between points at least 0.5 m apart."""
    kept, *points = route_m.tolist()
    headings_rad = []
    for point in points:
        if math.dist(point, kept) >= _TURNING_STEP_M:
            headings_rad.append(math.atan2(point[1] - kept[1], point[0] - kept[0]))
            kept = point
    return math.degrees(sum(abs(wrap_angle(after - before)) for before, after in pairwise(headings_rad)))
