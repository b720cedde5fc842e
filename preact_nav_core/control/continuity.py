"""Whether what was remembered in the odometry's frame still lies where it did."""

import math

from preact_nav_core.geometry import Pose, wrap_angle
from preact_nav_core.settings import Settings

# Between goals a person may drive, and faster than the follower would.
_FASTEST_MPS, _FASTEST_RADPS = 3.0, math.pi


class Continuity:
    def __init__(self, settings: Settings) -> None:
        self._limits = settings.watchdog
        self._last: tuple[Pose, float] | None = None

    def is_broken_by(self, pose: Pose, stamp_s: float) -> bool:
        last, self._last = self._last, (pose, stamp_s)
        if last is None:
            return False
        before, gap_s = last[0], stamp_s - last[1]
        if gap_s < 0:
            return True
        if gap_s > 2 * self._limits.odom_timeout_s:
            gap_s = 0.0  # the driver may have restarted, so a silence explains no motion
        allowed_m = self._limits.max_jump_m + _FASTEST_MPS * gap_s
        allowed_rad = math.radians(self._limits.max_jump_deg) + _FASTEST_RADPS * gap_s
        turn_rad = abs(wrap_angle(pose.yaw_rad - before.yaw_rad))
        return before.distance_to(pose.position_m) > allowed_m or turn_rad > allowed_rad
