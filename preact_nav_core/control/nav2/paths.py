"""Paths in the form that Nav2's controllers expect."""

import math

import numpy as np

from preact_nav_core.control.pursuit import arc_to
from preact_nav_core.geometry import Floats, Pose

_WIDEST_LOOK_RAD = math.pi / 3  # the harness's own sweep; a wider turn takes several decisions


def poses_along(points_m: Floats, end_yaw_rad: float) -> list[Pose]:
    """Each faces the next. A turn on the spot has two, as Lyrical can be set to refuse a path of one."""
    if len(points_m) == 1:
        x_m, y_m = points_m[0].tolist()
        return [Pose(x_m, y_m, end_yaw_rad)] * 2
    steps_m = np.diff(points_m, axis=0)
    yaws_rad = [*np.arctan2(steps_m[:, 1], steps_m[:, 0]).tolist(), end_yaw_rad]
    return [Pose(x_m, y_m, yaw_rad) for (x_m, y_m), yaw_rad in zip(points_m.tolist(), yaws_rad, strict=True)]


def turn_as_arc(pose: Pose, left_rad: float, radius_m: float) -> tuple[Floats, float]:
    """Points and last heading, for a robot that cannot turn on the spot."""
    turn_rad = min(abs(left_rad), _WIDEST_LOOK_RAD)
    end_m = radius_m * np.array([-math.copysign(1 - math.cos(turn_rad), left_rad), math.sin(turn_rad)])
    return pose.to_world(arc_to(end_m)), pose.yaw_at(-math.copysign(turn_rad, left_rad))
