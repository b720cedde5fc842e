"""The obstacles near the robot, as points. Time never clears one: it is forgotten only when its place is seen empty."""

import numpy as np

from preact_nav_core.geometry import Floats, Mask
from preact_nav_core.geometry.free_space import CELL_M, Cell
from preact_nav_core.perception.ranges import RangeView

_LOW_M = 0.3  # anything so low hides the ground that it stands on
_LAYER_M = 0.2  # a low thing keeps a point of its own when someone steps over it
_LONGEST_BLIND_RANGE_M = 0.6  # of depth cameras for robots
_NO_NEARER_M = 0.03


class Obstacles:
    def __init__(self, reach_m: float) -> None:
        self._reach_m = reach_m
        self._points_m: Floats = np.empty((0, 3))  # odometry (x, y), and height over the ground
        self._seen_from_m: Floats = np.empty(0)  # how far off each was when it was last measured

    @property
    def places_m(self) -> Floats:
        return self._points_m[:, :2]

    def add(self, view: RangeView) -> None:
        pose = view.space.pose
        local_m = np.column_stack([pose.to_local(self.places_m), self._points_m[:, 2]])
        kept = ~self._seen_empty(local_m, view) & (np.abs(local_m[:, :2]).max(axis=1, initial=0) < 2 * self._reach_m)

        new_m = np.column_stack([pose.to_world(view.obstacles_m[:, :2]), view.obstacles_m[:, 2]])
        points_m = np.vstack([new_m, self._points_m[kept]])
        seen_from_m = np.concatenate([np.linalg.norm(view.obstacles_m[:, :2], axis=1), self._seen_from_m[kept]])
        _, newest = np.unique(np.rint(points_m / [CELL_M, CELL_M, _LAYER_M]), axis=0, return_index=True)
        self._points_m, self._seen_from_m = points_m[newest], seen_from_m[newest]

    def _seen_empty(self, local_m: Floats, view: RangeView) -> Mask:
        empty = (view.space.at(local_m[:, :2]) == Cell.FREE) & (local_m[:, 2] < _LOW_M)
        if view.sight is None or not len(local_m):
            return np.asarray(empty)
        trusted_from_m = np.minimum(self._seen_from_m - _NO_NEARER_M, _LONGEST_BLIND_RANGE_M)
        return np.asarray(empty | view.sight.passes(local_m, trusted_from_m))
