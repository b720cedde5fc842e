"""Where the robot may be, as it lies in the odometry frame at one moment."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np
import shapely

from preact_nav_core.geometry.arrays import Floats
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace
from preact_nav_core.geometry.paths import cumulative_length_m
from preact_nav_core.geometry.pose import Pose

_NO_CLOSER_M = 1e-4
_SUBCELL_BITS = 4


class Region:
    """The allowed ground, in a frame of its own."""

    def __init__(self, allowed: Any) -> None:
        self.allowed, self.edges = allowed, allowed.boundary
        shapely.prepare(allowed)


@dataclass(frozen=True, eq=False)
class Fence:
    """Points are in the odometry frame, where the region's own lies at `origin`."""

    region: Region
    origin: Pose
    margin_m: float  # kept by the robot's centre: its radius and the guard's margin
    error_m: float = 0.0  # of `origin`, which is kept as well

    def depth_m(self, points_m: Floats, within_m: float) -> Floats:
        """How far inside each point is, and negative outside. Depths beyond `within_m` are given as that."""
        own_m = self._inverse.place(points_m)
        # A surveyed fence has thousands of corners, and the guard asks many times a second.
        near = shapely.clip_by_rect(self.region.edges, *(own_m.min(0) - within_m), *(own_m.max(0) + within_m))
        apart_m = np.fmin(shapely.distance(near, shapely.points(own_m)), within_m)
        return np.asarray(np.where(shapely.contains_xy(self.region.allowed, *own_m.T), apart_m, -apart_m))

    def allows(self, point_m: Floats) -> bool:
        return bool(shapely.contains_xy(self.region.allowed, *self._inverse.place(point_m)))

    def clear_m(self, path_m: Floats) -> float:
        """How much of a closely spaced path may be driven; infinite if all of it.

        From inside the margin, a path that comes no closer is a way out. From outside the fence there is none.
        """
        keep_off_m = self.margin_m + self.error_m
        depths_m = self.depth_m(path_m, keep_off_m)
        if depths_m[0] <= 0:
            return 0.0
        too_near = np.flatnonzero(depths_m < depths_m[0] - _NO_CLOSER_M)
        return float(cumulative_length_m(path_m)[too_near[0] - 1]) if len(too_near) else math.inf

    def drawn_on(self, space: FreeSpace) -> FreeSpace:
        """With all that is forbidden as an obstacle, from which a planner keeps `margin_m` as from any other."""
        # The error widens it, but never so far that the robot would be shut in where it stands.
        here_m = float(self.depth_m(space.pose.position_m[None], self.margin_m + self.error_m)[0])
        wider_m = max(here_m - self.margin_m, 0.0)
        centre_m, reach_m = self._inverse.place(space.pose.position_m), 1.5 * space.reach_m + wider_m
        window = shapely.box(*(centre_m - reach_m), *(centre_m + reach_m))
        forbidden = window.difference(self.region.allowed).buffer(wider_m)

        cells = space.cells.copy()
        for polygon in shapely.get_parts(forbidden):
            rings_m = [self.origin.place(shapely.get_coordinates(ring)) for ring in shapely.get_rings(polygon)]
            rings = [(space.pose.to_local(ring_m) / CELL_M + space.size // 2) * 2**_SUBCELL_BITS for ring_m in rings_m]
            corners = [np.rint(ring).astype(np.int32) for ring in rings]
            cv2.fillPoly(cells, corners, (int(Cell.BLOCKED),), shift=_SUBCELL_BITS)
        return replace(space, cells=cells)

    @cached_property
    def _inverse(self) -> Pose:
        return self.origin.inverse()
