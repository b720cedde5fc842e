"""Poses from messages, and the pose at the time of an image."""

import bisect
import math
from array import array
from typing import Any

import numpy as np

from preact_nav_core.geometry import Floats, Pose, wrap_angle
from preact_nav_core.observation import Tilt

_NO_TILT = Tilt(math.nan, math.nan)


def matrix_from(place: Any) -> Floats:
    """The 4x4 matrix of a geometry_msgs Pose or Transform."""
    position, turn = (
        (place.position, place.orientation) if hasattr(place, "position") else (place.translation, place.rotation)
    )
    matrix = rotation_from(turn)
    matrix[:3, 3] = position.x, position.y, position.z
    return matrix


def rotation_from(turn: Any) -> Floats:
    """The 4x4 matrix of a Quaternion."""
    x, y, z, w = turn.x, turn.y, turn.z, turn.w
    s = 2 / (x * x + y * y + z * z + w * w or 1.0)  # a quaternion left at zero is no rotation
    # Written out because the follower does this for every odometry message, and starts sooner without SciPy.
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), 0.0],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), 0.0],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), 0.0],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def has_optical_axes(transform: Floats) -> bool:
    """Whether a frame is more upright with y down than with z up. Names are no guide: drivers use both for both."""
    return bool(-transform[2, 1] > transform[2, 2])


def planar(transform: Floats) -> Pose:
    """Visual odometry gives the pose of an optical frame, which faces along z."""
    forward = transform[:, 2 if has_optical_axes(transform) else 0]
    return Pose(float(transform[0, 3]), float(transform[1, 3]), math.atan2(forward[1], forward[0]))


def pose_from(message: Any) -> Pose:
    """From Odometry, PoseStamped, PoseWithCovarianceStamped or a bare Pose."""
    return planar(matrix_from(bare_pose(message)))


def bare_pose(message: Any) -> Any:
    while hasattr(message, "pose"):
        message = message.pose
    return message


class PoseHistory:
    """The poses of the last `keep_s` seconds. Not safe to share between threads without a lock."""

    def __init__(self, keep_s: float = math.inf) -> None:
        self._keep_s = keep_s
        self._columns = tuple(array("d") for _ in range(6))  # stamp, x, y, yaw, roll, pitch

    def __len__(self) -> int:
        return len(self._columns[0])

    @property
    def columns(self) -> tuple[Floats, ...]:
        """Copies of the stamps, x, y and yaw."""
        return tuple(np.array(column) for column in self._columns[:4])

    def add(self, stamp_s: float, pose: Pose, tilt: Tilt | None = None) -> None:
        """Poses may come out of order. One replaces another of its stamp, and one that is not finite is left out."""
        place = (stamp_s, pose.x_m, pose.y_m, pose.yaw_rad)
        if not math.isfinite(sum(place)):
            return
        stamps_s = self._columns[0]
        first, after = bisect.bisect_left(stamps_s, stamp_s), bisect.bisect_right(stamps_s, stamp_s)
        for column, value in zip(self._columns, (*place, *(tilt or _NO_TILT)), strict=True):
            column[first:after] = array("d", [value])
        self._drop(bisect.bisect_left(stamps_s, stamps_s[-1] - self._keep_s))

    def clear(self) -> None:
        """For when the clock goes backwards or the odometry jumps."""
        self._drop(len(self))

    def at(self, stamp_s: float, tolerance_s: float) -> Pose | None:
        """Interpolated, and held past the ends. None if no pose is within `tolerance_s` of the stamp."""
        if (around := self._around(stamp_s, tolerance_s)) is None:
            return None
        before, after, share = around
        x_m, y_m, yaw_rad = (column[before] for column in self._columns[1:4])
        dx_m, dy_m, turn_rad = (column[after] - column[before] for column in self._columns[1:4])
        return Pose(x_m + share * dx_m, y_m + share * dy_m, wrap_angle(yaw_rad + share * wrap_angle(turn_rad)))

    def tilt_at(self, stamp_s: float, tolerance_s: float) -> Tilt | None:
        """The same for the tilt, where the poses have one."""
        if (around := self._around(stamp_s, tolerance_s)) is None:
            return None
        before, after, share = around
        between = Tilt(*(column[before] + share * (column[after] - column[before]) for column in self._columns[4:]))
        nearest = Tilt(*(column[after if share > 0.5 else before] for column in self._columns[4:]))
        return next((tilt for tilt in (between, nearest) if math.isfinite(sum(tilt))), None)

    def _around(self, stamp_s: float, tolerance_s: float) -> tuple[int, int, float] | None:
        """The rows before and after a stamp, and its share of the way between them."""
        stamps_s = self._columns[0]
        index = bisect.bisect_left(stamps_s, stamp_s)
        before, after = max(index - 1, 0), min(index, len(self) - 1)
        if not stamps_s or min(abs(stamps_s[each] - stamp_s) for each in (before, after)) > tolerance_s:
            return None
        share = (stamp_s - stamps_s[before]) / (stamps_s[after] - stamps_s[before]) if before < after else 0.0
        return before, after, share

    def _drop(self, count: int) -> None:
        for column in self._columns:
            del column[:count]
