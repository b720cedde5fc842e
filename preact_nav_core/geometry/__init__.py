"""Frames, actions and the camera model.

Local points are in the paper's frame: x right, y forward, z up, in metres from the robot's base on the
ground, with bearings positive to the right. Poses and world points are in the odometry frame, as ROS has it.
`Pose` and `Mount` are the only places that convert between the two.
"""

from preact_nav_core.geometry.action import WAYPOINTS, Action
from preact_nav_core.geometry.arrays import Floats, Image, Mask
from preact_nav_core.geometry.camera import Camera, Mount
from preact_nav_core.geometry.paths import cumulative_length_m, length_m, points_along, resample
from preact_nav_core.geometry.polar import bearings_of, ranges_of
from preact_nav_core.geometry.pose import Pose, wrap_angle

__all__ = [
    "WAYPOINTS",
    "Action",
    "Camera",
    "Floats",
    "Image",
    "Mask",
    "Mount",
    "Pose",
    "bearings_of",
    "cumulative_length_m",
    "length_m",
    "points_along",
    "ranges_of",
    "resample",
    "wrap_angle",
]
