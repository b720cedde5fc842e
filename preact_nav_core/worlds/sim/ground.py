"""The town from above: where a robot can stand, and the shortest ways between such places."""

import math
from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

from preact_nav_core.geometry import Floats, Image, Mask, length_m, resample
from preact_nav_core.worlds.sim.sketch import WET, Picture, Solids
from preact_nav_core.worlds.sim.streets import Rectangle
from preact_nav_core.worlds.sim.textures import COLOURS
from preact_nav_core.worlds.sim.town import Town

PIXEL_M = 0.1
ROUTE_CLEARANCE_M = 0.5
_NODE_PIXELS = 2
_ON_THE_GRID = 1.15  # the most that a route is longer before it is pulled straight
_MOVES = ((0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1))


class Ground:
    """Rasters have rows along y and columns along x."""

    def __init__(self, town: Town) -> None:
        self._town = town
        self.solids = Solids.of(town.pieces)
        self.paved = np.zeros([round(side_m / PIXEL_M) for side_m in town.streets.size_m[::-1]], bool)
        for rectangle in town.streets.pavements + town.streets.crossings:
            self.paved[_window(rectangle)] = True
        clear = self.paved.copy()
        centres_m, halves_m = self.solids.centres_m, np.maximum(self.solids.halves_m, 0.51 * PIXEL_M)
        for left, bottom, right, top in np.hstack([centres_m - halves_m, centres_m + halves_m]).tolist():
            clear[_window((left, bottom, right, top))] = False
        for piece in town.pieces:
            if piece.paint == WET:  # harmless, but a robot cannot tell it from a hole
                (x, y, _), (width_m, depth_m) = piece.centre_m, piece.extent_m
                clear[_window((x - width_m / 2, y - depth_m / 2, x + width_m / 2, y + depth_m / 2))] = False
        clear[[0, -1]] = clear[:, [0, -1]] = False
        self._clearance_m = (cv2.distanceTransform(clear.astype(np.uint8), cv2.DIST_L2, 5) - 0.5) * PIXEL_M

    def clearance_m(self, points_m: ArrayLike) -> Floats:
        """Distance to the nearest fixed obstacle, wet patch or kerb."""
        return np.asarray(self._clearance_m[self._index(points_m)])

    def on_road(self, points_m: ArrayLike) -> Mask:
        """Crossings are not road."""
        return np.asarray(~self.paved[self._index(points_m)])

    def is_clear(self, start_m: ArrayLike, end_m: ArrayLike, clearance_m: float) -> bool:
        return bool(self.clearance_m(resample(np.array([start_m, end_m]), PIXEL_M)).min() >= clearance_m)

    def picture(self) -> Image:
        """A map with north up."""
        image = np.full((*self.paved.shape, 3), (112, 114, 120), np.uint8)
        image[self.paved] = 226, 223, 216
        for rectangle in self._town.streets.crossings:
            image[_window(rectangle)] = 250, 250, 246
        for piece in sorted(self._town.pieces, key=lambda piece: piece.top_m):
            if piece.is_solid or piece.paint == WET:
                (x, y, _), (width, depth) = piece.centre_m, np.maximum(piece.extent_m, 2 * PIXEL_M) / 2
                colour = (84, 130, 60) if isinstance(piece.paint, Picture) else piece.paint
                is_building = piece.top_m > 5
                image[_window((x - width, y - depth, x + width, y + depth))] = (
                    (186, 176, 166) if is_building else colour
                )
        for place in self._town.places:
            if place.pen is place.lot.pen:
                corners = np.array([place.pen.point(-2.5, 0.0), place.pen.point(2.5, 0.6)])
                image[_window((*corners.min(axis=0), *corners.max(axis=0)))] = COLOURS[place.use.colour]
        return np.ascontiguousarray(image[::-1])

    def _index(self, points_m: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        pixels = (np.asarray(points_m) / PIXEL_M).astype(np.intp)
        return pixels[..., 1].clip(0, self.paved.shape[0] - 1), pixels[..., 0].clip(0, self.paved.shape[1] - 1)


class TrueRoutes:
    """Shortest routes to one point from everywhere, over pavements and crossings."""

    def __init__(
        self, ground: Ground, goal_m: tuple[float, float], limit_m: float, clearance_m: float = ROUTE_CLEARANCE_M
    ) -> None:
        self._ground, self._goal_m, self._clearance_m = ground, goal_m, clearance_m
        rows, columns = np.mgrid[0 : ground.paved.shape[0] : _NODE_PIXELS, 0 : ground.paved.shape[1] : _NODE_PIXELS]
        grid_m = (np.stack([columns, rows], axis=-1) + 0.5) * PIXEL_M
        free = ground.clearance_m(grid_m) >= clearance_m
        self.points_m: Floats = grid_m[free]
        node = np.where(free, np.cumsum(free).reshape(free.shape) - 1, -1)
        edges = []
        for move in _MOVES:
            # The town's edge is never free, so nothing wraps round.
            other = np.roll(node, move, axis=(0, 1))
            joined = free & (other >= 0)
            cost_m = math.hypot(*move) * _NODE_PIXELS * PIXEL_M
            edges.append((np.full(joined.sum(), cost_m), node[joined], other[joined]))
        costs_m, starts, ends = map(np.concatenate, zip(*edges, strict=True))
        graph = coo_matrix((costs_m, (starts, ends)), shape=(len(self.points_m),) * 2)
        goal = np.linalg.norm(self.points_m - goal_m, axis=1).argmin()
        self.lengths_m, self._next = dijkstra(graph, False, goal, return_predecessors=True, limit=limit_m)

    def route_m(self, start: int) -> Floats:
        """From one of `points_m`, pulled straight wherever there is room."""
        nodes = [start]
        while self._next[nodes[-1]] >= 0:
            nodes.append(self._next[nodes[-1]])
        points_m = np.vstack([self.points_m[nodes[:-1]], self._goal_m])
        corners = [points_m[0]]
        for here_m, next_m in pairwise(points_m[1:]):
            if not self._ground.is_clear(corners[-1], next_m, self._clearance_m - PIXEL_M / 2):
                corners.append(here_m)
        return np.array([*corners, points_m[-1]])


def route_through_m(
    ground: Ground, points_m: Sequence[ArrayLike], longest_m: float, clearance_m: float = ROUTE_CLEARANCE_M
) -> Floats | None:
    """The shortest from the first point by way of the others, if it is no longer than `longest_m`."""
    legs_m = []
    for from_m, (x_m, y_m) in pairwise(np.array(points_m).tolist()):
        routes = TrueRoutes(ground, (x_m, y_m), _ON_THE_GRID * longest_m, clearance_m)
        start = int(np.linalg.norm(routes.points_m - from_m, axis=1).argmin())
        if not math.isfinite(routes.lengths_m[start]):
            return None
        legs_m.append(routes.route_m(start))
    route_m = np.vstack(legs_m)
    return route_m if length_m(route_m) <= longest_m else None


def _window(rectangle: Rectangle) -> tuple[slice, slice]:
    left, bottom, right, top = (max(round(edge_m / PIXEL_M), 0) for edge_m in rectangle)
    return slice(bottom, top), slice(left, right)
