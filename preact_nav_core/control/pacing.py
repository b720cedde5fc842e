"""Thinking while driving: when to start the next decision, and whether its answer still fits."""

import numpy as np

from preact_nav_core.geometry import Action, Pose, resample
from preact_nav_core.settings import Settings

_OFF_PATH_M = 0.4
_LEFT_M = 0.1


def lead_m(action: Action, decision_s: float, settings: Settings) -> float:
    """How much of the action should be left when the next decision starts. Zero waits for its end."""
    speed_mps, length_m = settings.follower.max_speed_mps, action.length_m
    if settings.guard.range_source == "camera":
        speed_mps = min(speed_mps, settings.guard.camera_speed_mps)
    thinking_m = speed_mps * decision_s
    # A decision that outlasts the whole path ends at a standstill anyway, and gains most by looking from its end.
    if not settings.ros.think_while_driving or action.end_bearing_rad is not None or thinking_m > length_m:
        return 0.0
    braking_m = speed_mps**2 / settings.follower.max_acceleration_mps2
    replan_m = min(settings.ros.replan_m, action.renew_after_m)
    # Past half, each decision would be overtaken by the next before the robot had gained anything from it.
    return max(min(1.5 * thinking_m + braking_m, length_m / 2), length_m - replan_m)


def is_overtaken(action: Action, pose: Pose) -> bool:
    """Whether the robot has left the action's path or passed its end. Joining it would cross unreviewed ground."""
    moved_m = action.pose.distance_to(pose.position_m)
    if moved_m < _LEFT_M or not action.length_m:
        return False
    gaps_m = np.linalg.norm(resample(action.world_path_m, _LEFT_M) - pose.position_m, axis=1)
    return bool(gaps_m.min() > _OFF_PATH_M or gaps_m.argmin() == len(gaps_m) - 1)
