"""The obstacles near the robot, as points. Time never clears one: it is forgotten only when its place is seen empty."""

import numpy as np
from scipy.spatial import KDTree

from preact_nav_core.geometry import Floats, Mask, ranges_of
from preact_nav_core.geometry.free_space import CELL_M, Cell
from preact_nav_core.perception.ranges import RangeView

_LOW_M = 0.3  # anything so low hides the ground that it stands on
_LAYER_M = 0.2  # a low thing keeps a point of its own when someone steps over it
_LONGEST_BLIND_RANGE_M = 0.6  # of depth cameras for robots
_NO_NEARER_M = 0.03
_FOOT_M, _STRIDE_M = 0.15, 0.5  # how far a shoe reaches past the body, standing and walking


class Obstacles:
    """A foot is soon under the view, where nothing clears it. So it also goes when the leg above it is seen gone."""

    def __init__(self, reach_m: float) -> None:
        self._reach_m = reach_m
        self._points_m: Floats = np.empty((0, 3))  # odometry (x, y), and height over the ground
        self._tops_m: Floats = np.empty((0, 3))  # for each, the higher point that it belongs to, or else itself
        self._stamps_s: Floats = np.empty(0)
        self._eye_m: Floats | None = None
        self._seen_from_m: Floats = np.empty(0)  # how far off each was when it was last measured

    @property
    def places_m(self) -> Floats:
        return self._points_m[:, :2]

    def add(self, view: RangeView, has_just_come: Mask) -> None:
        """`has_just_come` marks those of the view's obstacles that stand where the ground was bare a moment ago."""
        pose, new_m = view.space.pose, view.obstacles_m
        self._eye_m = self._eye_m if view.eye_m is None else view.eye_m
        gone = self._seen_empty(self._points_m, view) | self._seen_empty(self._tops_m, view) | self._seen_past(view)
        near = np.abs(pose.to_local(self.places_m)).max(axis=1, initial=0) < 2 * self._reach_m
        # Perception takes time, so its free space may be older than what the pictures since have shown.
        kept = near & ~(gone & (self._stamps_s <= view.space.stamp_s))

        points_m = np.vstack([view.in_odometry(new_m), self._points_m[kept]])
        new_tops_m = _tops_of(new_m, has_just_come) if view.tops_m is None else view.tops_m
        tops_m = np.vstack([view.in_odometry(new_tops_m), self._tops_m[kept]])
        seen_from_m = np.concatenate([ranges_of(new_m), self._seen_from_m[kept]])
        stamps_s = np.concatenate([np.full(len(new_m), view.space.stamp_s), self._stamps_s[kept]])

        # Of those in one cell and layer the newest stays, unless that is a foot set down by a low thing.
        voxels = np.rint(points_m / [CELL_M, CELL_M, _LAYER_M])
        is_foot = tops_m[:, 2] > points_m[:, 2]
        _, newest = np.unique(np.column_stack([voxels, is_foot]), axis=0, return_index=True)
        self._points_m, self._tops_m, self._seen_from_m = points_m[newest], tops_m[newest], seen_from_m[newest]
        self._stamps_s = stamps_s[newest]

    def _seen_past(self, view: RangeView) -> Mask:
        """Without depth, a leg is gone when the ground that it would hide is seen."""
        if self._eye_m is None or view.sight:
            return np.zeros(len(self._tops_m), bool)
        eye_m, heights_m = self._eye_m, self._tops_m[:, 2:]
        sights_m = view.space.pose.to_local(self._tops_m[:, :2]) - eye_m[:2]
        hidden_m = eye_m[:2] + sights_m * eye_m[2] / np.maximum(eye_m[2] - heights_m, CELL_M)
        return np.asarray(view.space.at(hidden_m) == Cell.FREE)

    def _seen_empty(self, points_m: Floats, view: RangeView) -> Mask:
        is_on_free_ground = view.space.at(view.space.pose.to_local(points_m[:, :2])) == Cell.FREE
        empty = is_on_free_ground & (points_m[:, 2] < _LOW_M)
        if view.sight is None:
            return np.asarray(empty)
        trusted_from_m = np.minimum(self._seen_from_m - _NO_NEARER_M, _LONGEST_BLIND_RANGE_M)
        return np.asarray(empty | view.shows_empty(points_m, trusted_from_m))


def _tops_of(points_m: Floats, has_just_come: Mask) -> Floats:
    tall = points_m[:, 2] > _LOW_M + _LAYER_M
    if tall.all() or not tall.any():
        return points_m
    tall_m = points_m[tall]
    apart_m, nearest = KDTree(tall_m[:, :2]).query(points_m[:, :2])
    is_foot = ~tall & (apart_m < np.where(has_just_come, _STRIDE_M, _FOOT_M))
    return np.asarray(np.where(is_foot[:, None], tall_m[nearest], points_m))
