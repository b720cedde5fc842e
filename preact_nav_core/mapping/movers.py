"""What moves, and how fast, from two range measurements a moment apart. No network has to recognise it."""

import math
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from preact_nav_core.geometry import Floats
from preact_nav_core.geometry.free_space import CELL_M, Cell
from preact_nav_core.observation import Frame, Mover, RangeShot
from preact_nav_core.perception.ranges import RangeView, view_of
from preact_nav_core.settings import Settings

_SPEED_MPS = (0.35, 2.5)  # from an amble to a jog
_WIDEST_M = 1.5  # two people side by side
_RADIUS_M = (0.15, 0.6)
# By trial on development towns.
_SAME_THING_M = 0.25
_FEWEST_POINTS = 3
_SEEN_EMPTY_SHARE = 0.15
_COASTS_S = 6.0
_SAME_MOVER_M = 1.5
_BUSY_S = 15.0  # after a mover was last seen
_BUSY_STEP_S = 2.0  # of driving between decisions


class _Blob(NamedTuple):
    middle_m: Floats  # odometry frame
    radius_m: float
    is_gone_from_the_other: bool  # the other measurement shows its place empty


class Movers:
    """One that has left the view is carried on for a while, as the robot turns its camera away to go round it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.tracks: tuple[Mover, ...] = ()
        self._seen_s = -math.inf

    def trusted_m(self, stamp_s: float) -> float:
        """How far to drive on a forecast. Where some have been seen, others come, and one who meets the robot turns."""
        is_busy = 0 <= stamp_s - self._seen_s < _BUSY_S
        return _BUSY_STEP_S * self._settings.follower.max_speed_mps if is_busy else math.inf

    def update(self, frame: Frame) -> None:
        earlier, ranges = frame.earlier, frame.ranges_like(frame.earlier and frame.earlier.ranges)
        if earlier is None or ranges is None:
            self.tracks = ()
            return
        before, now = self._view(earlier), self._view(RangeShot(frame.stamp_s, frame.pose, ranges))
        seen = movers_between(before, now)
        if seen:
            self._seen_s = frame.stamp_s
        coasting = [each.at(frame.stamp_s) for each in self.tracks if 0 < frame.stamp_s - each.seen_s < _COASTS_S]
        self.tracks = (*seen, *(each for each in coasting if _is_out_of_sight(each, seen, now)))

    def _view(self, shot: RangeShot) -> RangeView:
        return view_of(shot.ranges, self._settings.robot, shot.pose, shot.stamp_s, self._settings.perception.reach_m)


def movers_between(before: RangeView, now: RangeView) -> list[Mover]:
    """A thing that is seen from a new side shifts a little too. So one of its two places must be seen empty."""
    stamp_s, apart_s = now.space.stamp_s, now.space.stamp_s - before.space.stamp_s
    olds, news = _blobs(before, now), _blobs(now, before)
    if not (olds and news and apart_s > 0):
        return []
    speeds_mps = np.array([[math.dist(old.middle_m, new.middle_m) / apart_s for new in news] for old in olds])
    movers = []
    for row, column in zip(*linear_sum_assignment(np.minimum(speeds_mps, _SPEED_MPS[1])), strict=True):
        old, new = olds[row], news[column]
        has_moved = old.is_gone_from_the_other or new.is_gone_from_the_other
        if has_moved and _SPEED_MPS[0] < speeds_mps[row, column] < _SPEED_MPS[1]:
            (x_m, y_m), (x_mps, y_mps) = new.middle_m.tolist(), ((new.middle_m - old.middle_m) / apart_s).tolist()
            movers.append(Mover((x_m, y_m), (x_mps, y_mps), new.radius_m, stamp_s, seen_s=stamp_s))
    return movers


def _blobs(view: RangeView, other: RangeView) -> list[_Blob]:
    points_m, pose = view.obstacles_m, view.space.pose
    groups = DisjointSet(range(len(points_m)))
    for first, second in KDTree(points_m[:, :2]).query_pairs(_SAME_THING_M):
        groups.merge(first, second)
    blobs = []
    for group in groups.subsets():
        local_m = points_m[sorted(group)]
        if len(local_m) < _FEWEST_POINTS or np.hypot(*np.ptp(local_m[:, :2], axis=0)) > _WIDEST_M:
            continue
        face_m = local_m[:, :2].mean(axis=0)
        away = face_m / max(float(np.linalg.norm(face_m)), CELL_M)
        radius_m = float(np.clip((np.ptp(local_m[:, :2] @ [away[1], -away[0]]) + CELL_M) / 2, *_RADIUS_M))
        is_gone = bool(other.shows_empty(view.in_odometry(local_m)).mean() >= _SEEN_EMPTY_SHARE)
        blobs.append(_Blob(pose.to_world(face_m), radius_m, is_gone))
    return blobs


def _is_out_of_sight(track: Mover, seen: list[Mover], now: RangeView) -> bool:
    if any(math.dist(track.position_m, each.position_m) < _SAME_MOVER_M for each in seen):
        return False
    return bool(now.space.at(now.space.pose.to_local(track.position_m)) in (Cell.UNKNOWN, Cell.ASSUMED))
