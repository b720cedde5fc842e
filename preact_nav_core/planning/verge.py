"""What borders the pavement on one side of the robot: a kerb, a wall, or an opening."""

import numpy as np

from preact_nav_core.geometry import Floats, Mask
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace
from preact_nav_core.language.steps import Side

VIEW_M = 12.0
_EDGE_WITHIN_M = 6.0
_EDGES_M = (-5.0, 5.0)  # the stretch along which the pavement's edges are measured
_LEAST_EDGE_M = 1.5
_WALL_FOOT_M = 0.4  # between the last ground and the wall
_JUNCTION_AHEAD_M = (-3.0, 8.0)
_BESIDE_M, _LEAST_ROAD_M = 0.8, 0.5  # road must lie this far to the side, and be this wide there
_OPENING_M, _PAST_THE_WALL_M = 5.0, 1.5  # wider than a drive or a passage


class Verge:
    """`street` reaches `VIEW_M` round the robot, and faces along the street. Arrays have a value for each row."""

    def __init__(self, street: FreeSpace, side: Side) -> None:
        middle, width = street.size // 2, round(_EDGE_WITHIN_M / CELL_M)
        cells = (
            street.cells[:, middle : middle + width]
            if side == "right"
            else street.cells[:, middle : middle - width : -1]
        )
        is_road = cells == Cell.DROP
        self.has_road = is_road[:, round(_BESIDE_M / CELL_M) :].sum(axis=1) * CELL_M >= _LEAST_ROAD_M

        out_m = np.arange(width) * CELL_M
        self._seen_m = (out_m * np.isin(cells, (Cell.FREE, Cell.DROP))).max(axis=1)
        is_last = (out_m >= self._seen_m[:, None] - _WALL_FOOT_M) & (out_m < self._seen_m[:, None] + _WALL_FOOT_M)
        self._is_wall = (is_last & (cells == Cell.BLOCKED)).any(axis=1) & ~self.has_road & (self._seen_m > 0)
        near = _rows(*_EDGES_M)
        self.kerb_m = _edge_m(is_road.argmax(axis=1)[near & self.has_road] * CELL_M, 50)
        self.wall_m = _edge_m(self._seen_m[near & self._is_wall], 75)  # things stand before it

    def opening_m(self) -> float | None:
        """How far ahead the wall ends, if it does."""
        wall_m = _edge_m(self._seen_m[_rows(-VIEW_M, 0.0) & self._is_wall], 75)
        if wall_m is None or self.has_road[_rows(-VIEW_M, _JUNCTION_AHEAD_M[0])].mean() > 1 / 4:
            return None
        return first_run_m((self._seen_m > wall_m + _PAST_THE_WALL_M) & ~self._is_wall, _OPENING_M)


def _rows(from_m: float, to_m: float) -> Mask:
    ahead_m = np.arange(-round(VIEW_M / CELL_M), round(VIEW_M / CELL_M) + 1) * CELL_M
    return np.asarray((ahead_m >= from_m) & (ahead_m <= to_m))


def _edge_m(distances_m: Floats, percentile: float) -> float | None:
    return float(np.percentile(distances_m, percentile)) if len(distances_m) * CELL_M >= _LEAST_EDGE_M else None


def first_run_m(holds: Mask, length_m: float) -> float | None:
    """How far ahead the first such run of rows begins."""
    count = round(length_m / CELL_M)
    starts = np.flatnonzero(np.convolve(holds & _rows(*_JUNCTION_AHEAD_M), np.ones(count), "valid") == count)
    return float(starts[0] * CELL_M - VIEW_M) if len(starts) else None
