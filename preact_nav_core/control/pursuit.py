"""Pure pursuit: progress along a path, and the arc that leads back onto it."""

import math

import numpy as np

from preact_nav_core.geometry import Floats, Pose, cumulative_length_m, resample, wrap_angle

STEP_M = 0.05
_SEARCH_M = 1.0  # how far progress may jump in one step, so that a path that doubles back is not cut short
_NEAR_END_M = 0.15


class TrackedPath:
    """A path in the odometry frame, and how far along it the robot has come."""

    def __init__(self, path_m: Floats, end_yaw_rad: float) -> None:
        self.end_yaw_rad = end_yaw_rad
        self._points_m = resample(path_m, STEP_M)
        self._along_m = cumulative_length_m(self._points_m)
        self._index = 0
        self._joined = False
        self._ended = bool(self._along_m[-1] < STEP_M)
        self.remaining_m = 0.0 if self._ended else float(self._along_m[-1])

    def advance(self, pose: Pose) -> None:
        """The first call joins the path at its nearest point: the robot has moved since the path was made."""
        if self._ended:
            return
        window = slice(self._index, self._index + round(_SEARCH_M / STEP_M) if self._joined else None)
        gaps_m = np.linalg.norm(self._points_m[window] - pose.position_m, axis=1)
        # The slight preference for earlier points settles a path that ends where it starts.
        self._index += int(np.argmin(gaps_m + 0.05 * self._along_m[window]))
        self._joined = True
        left_m = float(self._along_m[-1] - self._along_m[self._index])
        end_m = pose.to_local(self._points_m[-1])
        distance_m = float(np.hypot(*end_m))
        passed = end_m[1] < 0 or (end_m[1] < STEP_M / 2 and distance_m < _NEAR_END_M)
        self._ended = bool(left_m < 1.5 * STEP_M and passed)
        self.remaining_m = 0.0 if self._ended else max(left_m, distance_m)

    def move(self, correction: Pose) -> None:
        """With its frame. Progress is kept."""
        self._points_m = correction.place(self._points_m)
        self.end_yaw_rad = wrap_angle(self.end_yaw_rad + correction.yaw_rad)

    def ahead(self, pose: Pose, from_m: float, to_m: float) -> Floats:
        """Local points of the path between these distances ahead; at least its end."""
        first, last = (self._index + round(distance_m / STEP_M) for distance_m in (from_m, to_m))
        return pose.to_local(self._points_m[min(first, len(self._points_m) - 1) : max(first, last) + 1])


def curvature_to(target_m: Floats) -> float:
    """Of the arc that leaves straight ahead and meets a local point. Positive turns left, as in ROS."""
    return float(-2 * target_m[0] / max(float(target_m @ target_m), 1e-6))


def arc_to(target_m: Floats) -> Floats:
    """That arc as local points, from the robot to a target that is not behind it."""
    half_turn_rad, chord_m = math.atan2(*target_m), float(np.hypot(*target_m))
    arc_m = chord_m / np.sinc(half_turn_rad / math.pi)
    fractions = np.linspace(0, 1, math.ceil(arc_m / STEP_M) + 1)
    bearings_rad = half_turn_rad * fractions
    chords_m = arc_m * fractions * np.sinc(bearings_rad / math.pi)
    return np.column_stack([chords_m * np.sin(bearings_rad), chords_m * np.cos(bearings_rad)])
