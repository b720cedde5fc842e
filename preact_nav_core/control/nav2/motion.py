"""How the robot really moves, from its odometry. Nav2's controller need not keep to the path."""

import math
from collections import deque

import numpy as np

from preact_nav_core.control.pursuit import STEP_M
from preact_nav_core.geometry import Floats, Pose, wrap_angle

_WINDOW_S = 0.2  # long enough to even out jitter in the stamps
_MOST_POSES = 400
_MOST_TURN_RAD = math.pi / 2


class Motion:
    def __init__(self) -> None:
        self._poses: deque[tuple[Pose, float]] = deque(maxlen=_MOST_POSES)
        self.speed_mps = self.left_radps = 0.0
        self._bearing_rad = 0.0  # of travel: a robot may reverse, or go sideways

    def add(self, pose: Pose, stamp_s: float) -> None:
        self._poses.append((pose, stamp_s))
        while len(self._poses) > 1 and stamp_s - self._poses[1][1] >= _WINDOW_S:
            self._poses.popleft()
        before, then_s = self._poses[0]
        if (passed_s := stamp_s - then_s) < _WINDOW_S / 2:
            return
        turn_rad = wrap_angle(pose.yaw_rad - before.yaw_rad)
        self.speed_mps, self.left_radps = before.distance_to(pose.position_m) / passed_s, turn_rad / passed_s
        self._bearing_rad = before.bearing_to(pose.position_m) + turn_rad / 2

    def course_m(self, length_m: float) -> Floats:
        """Local points that a robot which moves will pass if it goes on like this."""
        along_m = np.arange(0.0, length_m, STEP_M)
        turns_rad = along_m * self.left_radps / self.speed_mps
        bearings_rad = self._bearing_rad - turns_rad[np.abs(turns_rad) <= _MOST_TURN_RAD]
        steps_m = STEP_M * np.column_stack([np.sin(bearings_rad), np.cos(bearings_rad)])
        return np.vstack([np.zeros(2), np.cumsum(steps_m, axis=0)])
