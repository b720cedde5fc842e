"""Tells from a topic's type and name which of our inputs it can be.

The names are those of realsense-ros, depthai-ros, zed-ros2-wrapper, OrbbecSDK_ROS2, usb_cam, ros_gz, Nav2,
TurtleBot 4 and Clearpath.
"""

import re
from typing import NamedTuple


class Role(NamedTuple):
    """The patterns are searched for in a topic's name."""

    kinds: tuple[str, ...]
    needs: str = ""
    never: str = "^$"
    better: tuple[str, ...] = ()  # the weightiest first
    worse: str = "^$"

    def fits(self, topic: str) -> bool:
        return bool(re.search(self.needs, topic)) and not re.search(self.never, topic)

    def merit(self, topic: str) -> tuple[bool, ...]:
        return not re.search(self.worse, topic), *(bool(re.search(each, topic)) for each in self.better)


def _words(*words: str) -> str:
    """Any of them as a whole word: `ir`, and not `chair`."""
    return rf"(?i:(?<![a-z])(?:{'|'.join(words)})(?![a-z]))"


# In the last two parts, as a robot may call its whole RGB-D camera `depth_camera`. OAK's depth is its `stereo` image.
_DEPTH = r"(?i:/[^/]*depth[^/]*$|/(?![^/]*cam)[^/]*depth[^/]*/[^/]+$)|/stereo/image(_raw|_rect|_rect_raw)?$"
_DERIVED = _words("views", "confidence", "disparity", "passthrough", "nn", "mask", "segmentation", "debug", "colorized")
_NOT_AHEAD = _words("rear", "back", "wrist", "arm", "gripper", "down")
_IMAGES = ("Image", "CompressedImage")

ROLES = {
    "odom": Role(
        ("Odometry",),
        # These jump, or are a simulator's truth.
        never=_words("gps", "global", "map", "ground_?truth", "truth", "true"),
        better=(r"/(odom|odometry)/(filtered|local)$", r"/(odom|odometry)$"),
        worse=_words("zed[a-z]*", "camera", "visual", "vio"),
    ),
    "cmd_vel": Role(
        ("Twist", "TwistStamped"),
        # diff_drive_controller's input is `reference` once it is chained.
        needs=r"cmd_vel|/reference$",
        # These would outrank the joystick, or skip a smoother.
        never=_words("teleop", "joy", "joystick", "marker", "key", "keyboard", "shadow", "out", "smoothed"),
        better=(r"/cmd_vel_nav$", r"/cmd_vel$"),
        worse=r"/platform/|controller/",  # behind a multiplexer and its e-stop, if there is one
    ),
    "camera/image_raw": Role(
        _IMAGES,
        never=f"{_DEPTH}|{_DERIVED}|/stereo/|{_words('infra', 'ir', 'thermal')}",
        better=(_words("color", "colour", "rgb"), _words("rgb"), r"^(?!.*preview)", _words("front"), _words("rect")),
        worse=f"{_NOT_AHEAD}|{_words('gray', 'mono', 'right')}",
    ),
    "camera/depth": Role(
        _IMAGES,
        needs=_DEPTH,
        never=_DERIVED,
        # Depth that is aligned to the colour image needs no transform between the lenses.
        better=(r"aligned_depth_to_color|registered", r"^(?!.*(aligned_depth_to_infra|unaligned))"),
        worse=_NOT_AHEAD,
    ),
    "scan": Role(("LaserScan",), better=(_words("merged", "filtered"), _words("front")), worse=_NOT_AHEAD),
    "points": Role(
        ("PointCloud2",),
        never=_words("map", "costmap", "cost", "fused", "voxel", "labeled"),
        better=(_words("lidar[0-9a-z]*", "velodyne", "ouster", "livox"),),
    ),
    "imu": Role(
        ("Imu",),
        never=r"/sample$|/data_raw$",  # no orientation
        better=(r"/data$",),
        worse=_words("camera", "oak[a-z]*", "zed[a-z]*"),
    ),
    "gps/fix": Role(("NavSatFix",), worse=_words("filtered")),  # robot_localization's is made from the odometry
    "e_stop": Role(("Bool",), needs=r"/(e_?stop|emergency_stop)$"),
    "tf": Role(("TFMessage",), needs=r"/tf$"),
    "tf_static": Role(("TFMessage",), needs=r"/tf_static$"),
    "/clock": Role(("Clock",)),
}


def raw_topic_of(compressed: str, suffix: str, raw_topics: set[str]) -> str:
    """The raw topic that a compressed one stands for, or "". usb_cam and Clearpath put it beside that, not below."""
    parent, _, last = compressed.rpartition("/")
    if f"/{last}" not in (suffix, f"/image_{suffix[1:]}"):
        return ""
    beside = raw_topics & {f"{parent}/image", f"{parent}/image_raw"}
    return min(beside) if beside and parent not in raw_topics else parent
