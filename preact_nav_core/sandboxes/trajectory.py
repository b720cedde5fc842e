"""Appendix D.3: the camera's poses along an action, and when they are reached."""

from dataclasses import replace

import numpy as np

from preact_nav_core.geometry import Action, Floats, Pose, cumulative_length_m
from preact_nav_core.harness.records import PREVIEW_FRAMES, ROLLOUT_FRAMES
from preact_nav_core.settings.robot import FollowerSettings

_INSTANT_S = 1e-3  # keeps apart the poses of a last turn on the spot


def camera_trajectory(action: Action) -> tuple[Floats, Floats]:
    """61 local positions and bearings: the current view, then one for each predicted frame."""
    path_m = action.path_m
    bearings_rad = [0.0]
    for right_m, forward_m in np.diff(path_m, axis=0):
        moved = np.hypot(right_m, forward_m) > 1e-6
        bearings_rad.append(float(np.arctan2(right_m, forward_m)) if moved else bearings_rad[-1])
    if not action.length_m:
        bearings_rad = np.linspace(0.0, action.end_bearing_rad or 0.0, len(path_m)).tolist()
    elif action.end_bearing_rad is not None:
        bearings_rad[-1] = action.end_bearing_rad
    knots = np.arange(len(path_m))
    at = np.linspace(0, knots[-1], ROLLOUT_FRAMES + 1)
    positions_m = np.column_stack([np.interp(at, knots, axis) for axis in path_m.T])
    return positions_m, np.interp(at, knots, np.unwrap(bearings_rad))


def preview_times_s(action: Action, limits: FollowerSettings) -> list[float]:
    """How long after the action's picture each of `PREVIEW_FRAMES` is reached."""
    return [float(each) for each in _times_s(action, limits)[list(PREVIEW_FRAMES)]]


def pose_after(action: Action, after_s: float, limits: FollowerSettings) -> Pose:
    positions_m, bearings_rad = camera_trajectory(action)
    times_s = _times_s(action, limits)
    right_m, forward_m, bearing_rad = (np.interp(after_s, times_s, each) for each in (*positions_m.T, bearings_rad))
    return replace(action.pose.moved([right_m, forward_m]), yaw_rad=action.pose.yaw_at(float(bearing_rad)))


def _times_s(action: Action, limits: FollowerSettings) -> Floats:
    """Of each pose of the trajectory, for a robot at its limits."""
    positions_m, bearings_rad = camera_trajectory(action)
    if not action.length_m:
        return np.asarray(np.abs(bearings_rad) / limits.max_turn_rate_radps)
    driving_s = cumulative_length_m(positions_m) / limits.max_speed_mps
    return np.asarray(driving_s + np.linspace(0.0, _INSTANT_S, len(driving_s)))
