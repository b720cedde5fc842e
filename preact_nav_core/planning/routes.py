"""The cheapest way from the robot to every place on the costmap."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from preact_nav_core.geometry import Floats, resample
from preact_nav_core.geometry.arcs import ARC_STEP_M
from preact_nav_core.geometry.free_space import CELL_M, Cell, cell_centres_m, distance_from
from preact_nav_core.planning.clearance import SLACK_M, Clearance
from preact_nav_core.planning.kerb_line import KerbLine

STRIDE = 2  # planning uses every second cell, for a quarter of the work

# By trial on development towns. Costs are extra metres for each metre driven.
_ROOMY_M = 1.0
_CROWDING_COST = 4.0  # for each metre short of roomy
_UNSEEN_COST = 1.0
_BEYOND_HAZARD_COST = 5.0
_BEYOND_M = 0.3
_BY_THE_WALL_COST = 1.0  # for each metre too near: signs and doors are slivers from there
_UNSEEN_CROSSING_COST = 70.0  # over less than a metre: a crossing 25 m back is still the better one
_ROAD_M = 2.0
_KEEPING_ON = 0.75  # without this discount, each new view flips the choice between two similar routes
_TIGHT_SPOT_M = (0.5, 0.6)  # the robot may leave one, so the full margin starts only this far from it
_DISTANT_M, _DISTANT_SLACK_M = (2.0, 6.0), 2 * CELL_M  # a distant gap looks narrower than it is
_SMOOTHING_POINTS = 5
_RELAXING_PASSES = 3

_MOVES = np.array([(rows, columns) for rows in (-1, 0, 1) for columns in (-1, 0, 1) if rows or columns])


class Routes:
    """Arrays are over `points_m`, a square grid of local points with the robot in the middle."""

    def __init__(self, clearance: Clearance, last_route_m: Floats | None, kerb: KerbLine | None = None) -> None:
        space = clearance.space
        self.grid = (slice(space.size // 2 % STRIDE, None, STRIDE),) * 2
        self.points_m = cell_centres_m(space.size)[self.grid]
        self.unseen = space.cells[self.grid] == Cell.UNKNOWN
        # The best of the cells that each point stands for, or narrow gaps would fall between points.
        self.room_m = cv2.dilate(clearance.to_hazard_m, np.ones((STRIDE, STRIDE), np.uint8))[self.grid]
        self._clearance, self.kerb = clearance, kerb

        # Unseen ground is most likely more of whatever was seen nearest to it.
        to_free_m = distance_from(space.cells == Cell.FREE)[self.grid]
        self.beyond_hazard = self.unseen & (self.room_m < to_free_m + _BEYOND_M)

        per_m = self._cost_per_m(last_route_m)
        if kerb:
            per_m += _UNSEEN_CROSSING_COST * kerb.in_doubt(space, self.points_m)
            per_m += _BY_THE_WALL_COST * kerb.by_the_wall_m(space, self.points_m)
        ends, lengths_m, starts = _edges(len(per_m))
        graph = sparse.csr_matrix((per_m.ravel()[ends] * lengths_m, ends, starts))
        cost_m, self._previous = dijkstra(graph, indices=per_m.size // 2, return_predecessors=True)
        self.cost_m: Floats = cost_m.reshape(per_m.shape)

    def distance_m(self, local_m: Floats) -> Floats:
        """Straight-line distance of every point from this one."""
        return np.asarray(np.hypot(self.points_m[..., 0] - local_m[0], self.points_m[..., 1] - local_m[1]))

    def is_cut_off_by_a_drop(self, from_m: Floats, to_m: Floats) -> bool:
        """Whether a road lies on the line between these local points."""
        cells = self._clearance.space.at(resample(np.array([from_m, to_m]), CELL_M))
        return bool((cells == Cell.DROP).sum() * CELL_M >= _ROAD_M)

    def to_cheapest(self, score: Floats) -> Floats | None:
        """The smoothed route to the point of least score, with a point every `ARC_STEP_M`."""
        nodes = [int(score.argmin())]
        if not np.isfinite(score.flat[nodes[0]]):
            return None
        while (previous := self._previous[nodes[-1]]) >= 0:
            nodes.append(previous)
        route_m = resample(self.points_m.reshape(-1, 2)[nodes[::-1]], ARC_STEP_M)
        for _ in range(_RELAXING_PASSES):
            route_m[1:-1] = _smoothed(self._eased(route_m))[1:-1]
        return resample(route_m, ARC_STEP_M)

    def _cost_per_m(self, last_route_m: Floats | None) -> Floats:
        """Infinite where the robot does not fit."""
        clearance, space = self._clearance, self._clearance.space
        per_m = 1 + _CROWDING_COST * np.maximum(_ROOMY_M - self.room_m, 0)
        per_m += self.unseen * np.where(self.beyond_hazard, _BEYOND_HAZARD_COST, _UNSEEN_COST)
        if last_route_m is not None:
            on_route = np.zeros(space.cells.shape, bool)
            on_route[space.index(last_route_m)[:2]] = True
            per_m *= np.where(distance_from(on_route)[self.grid] < _ROOMY_M, _KEEPING_ON, 1.0)

        margins_m = clearance.needed_m, clearance.margin_m, clearance.margin_m, clearance.margin_m - _DISTANT_SLACK_M
        needed_m = np.interp(self.distance_m(np.zeros(2)), (*_TIGHT_SPOT_M, *_DISTANT_M), margins_m)
        per_m[self.room_m < needed_m - SLACK_M] = np.inf
        return np.asarray(per_m)

    def _eased(self, route_m: Floats) -> Floats:
        """Each point moved a little away from whatever it passes closely."""
        options_m = route_m[:, None] + np.vstack([np.zeros(2), _MOVES]) * CELL_M
        room_m = np.minimum(self._clearance.room_m(options_m), self._clearance.margin_m + CELL_M)
        return np.asarray(options_m[np.arange(len(route_m)), room_m.argmax(axis=1)])


def _smoothed(route_m: Floats) -> Floats:
    return np.asarray(cv2.blur(route_m, (1, _SMOOTHING_POINTS), borderType=cv2.BORDER_REPLICATE), float)


@lru_cache(maxsize=2)
def _edges(side: int) -> tuple[NDArray[np.int32], Floats, NDArray[np.int32]]:
    """Each node's eight neighbours, in compressed rows. At the border, moves are held to the grid."""
    ends_at = np.indices((side, side))[..., None] + _MOVES.T[:, None, None]
    rows, columns = ends_at.clip(0, side - 1)
    lengths_m = np.tile(np.hypot(*_MOVES.T) * STRIDE * CELL_M, side * side)
    ends = (rows * side + columns).ravel().astype(np.int32)
    return ends, lengths_m, np.arange(0, len(ends) + 1, len(_MOVES), dtype=np.int32)
