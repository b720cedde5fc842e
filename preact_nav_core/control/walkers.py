"""Where people and animals have lately been seen to step. A camera soon loses one who is beside the robot."""

import math
from collections import deque

import numpy as np
from scipy.spatial import KDTree

from preact_nav_core.geometry import Floats, Mask
from preact_nav_core.perception.ranges import RangeView

# By trial on development towns.
_COMPARED_S = 0.5  # a walker has left their own outline by then, and the odometry has hardly drifted
_FEWEST_POINTS, _SAME_BODY_M = 4, 0.3  # fewer are the edge of something that stands
_LINGERS_S = 3.0  # one who meets the robot hesitates, and may then step either way
_AROUND_S = 15.0  # long enough to turn back and overtake


class Walkers:
    """A step is a point that an earlier measurement looked through. Unlike bare ground, that shows at close range."""

    def __init__(self) -> None:
        self._earlier: deque[RangeView] = deque()
        self._points_m: Floats = np.empty((0, 3))  # odometry (x, y), and height over the ground
        self._stamps_s: Floats = np.empty(0)
        self._last_step_s = -math.inf

    def places_m(self, now_s: float) -> Floats:
        """Where somebody may still be, in the odometry frame."""
        return self._points_m[now_s - self._stamps_s < _LINGERS_S, :2]

    def are_around(self, now_s: float) -> bool:
        return now_s - self._last_step_s < _AROUND_S

    def see(self, view: RangeView) -> None:
        if view.sight is None:
            return
        stamp_s = view.space.stamp_s
        while len(self._earlier) > 1 and stamp_s - self._earlier[0].space.stamp_s > _COMPARED_S:
            self._earlier.popleft()
        self._keep(~view.shows_empty(self._points_m))
        if self._earlier:
            points_m = view.in_odometry(view.obstacles_m)
            self.add(_of_a_body(points_m[self._earlier[0].shows_empty(points_m)]), stamp_s)
        self._earlier.append(view)

    def add(self, steps_m: Floats, stamp_s: float) -> None:
        """Points of something that has just moved: odometry (x, y), and height."""
        self._keep(stamp_s - self._stamps_s < _LINGERS_S)
        if len(steps_m):
            self._points_m = np.vstack([self._points_m, steps_m])
            self._stamps_s = np.concatenate([self._stamps_s, np.full(len(steps_m), stamp_s)])
            self._last_step_s = stamp_s

    def _keep(self, kept: Mask) -> None:
        self._points_m, self._stamps_s = self._points_m[kept], self._stamps_s[kept]


def _of_a_body(points_m: Floats) -> Floats:
    places_m = points_m[:, :2]
    neighbours = KDTree(places_m).query_ball_point(places_m, _SAME_BODY_M, return_length=True)
    return np.asarray(points_m[neighbours >= _FEWEST_POINTS])
