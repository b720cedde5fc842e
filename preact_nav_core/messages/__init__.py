"""ROS messages to the core's types, for live topics and for bags.

Messages are read by their fields alone, so those of rclpy and of rosbags (ROS 1 too) all fit, and no ROS is imported.
"""

from preact_nav_core.messages.extrinsics import Extrinsics
from preact_nav_core.messages.frames import FrameBuilder
from preact_nav_core.messages.images import decode_depth_m, decode_rgb, is_depth
from preact_nav_core.messages.poses import PoseHistory, pose_from
from preact_nav_core.messages.sensors import camera_from, depth_from, scan_from, stamp_of

__all__ = [
    "Extrinsics",
    "FrameBuilder",
    "PoseHistory",
    "camera_from",
    "decode_depth_m",
    "decode_rgb",
    "depth_from",
    "is_depth",
    "pose_from",
    "scan_from",
    "stamp_of",
]
