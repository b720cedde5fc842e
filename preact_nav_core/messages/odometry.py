"""Odometry as the pose of the base in ROS axes, whichever frame it follows and whichever axes it has."""

import math
import re
from collections import deque

import numpy as np

from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.messages.attitude import is_believable, is_planar, tilt_of
from preact_nav_core.messages.axes import OPTICAL, ROS, Z_DOWN, Axes, likely_axes, named_convention
from preact_nav_core.messages.extrinsics import Extrinsics, is_base_name
from preact_nav_core.messages.poses import has_optical_axes
from preact_nav_core.observation import Tilt

_SENSOR_NAME = re.compile(
    r"camera|cam\b|cam[_\d]|optical|tracker|pose_frame|lidar|laser|velodyne|livox|sensor|(^|_)(zed|t265|imu|gps|gnss)"
)
_STEP_M = 0.2  # travel is judged in steps that are well above odometry's jitter
_JUMP_M = 50.0  # no travel, even between the poses of a sparse recording
_STEPS_KEPT = 500
_POSES_SAMPLED = 2000  # of a recording, to see which way up they are
_STEPS_TO_JUDGE = 6  # farther than the follower ever backs out
_ALONG, _ACROSS = 0.8, 0.5  # mean cosines of travel with an axis: within 37 degrees of it, and over 60 off


class Odometer:
    """Call `follow` with a message's frames, then `read` with its pose."""

    def __init__(self, extrinsics: Extrinsics) -> None:
        self._extrinsics = extrinsics
        self._world, self._child, self._revision = "odom", "base_link", -1
        self.base_frame = "base_link"
        self._child_from_base: Floats = np.eye(4)
        self._axes, self._are_axes_known, self._are_axes_fixed = Axes(), False, False
        self._travel = _Travel()

    @property
    def frame(self) -> str:
        """A world that had to be turned gets another name, as its coordinates are no longer the publisher's."""
        return self._world if self._axes.world == ROS else f"{self._world}_z_up"

    @property
    def follows_a_sensor(self) -> bool:
        """With no transform from it to a base."""
        return bool(_SENSOR_NAME.search(self.base_frame.lower().rpartition("/")[2]))

    def follow(self, world: str, child: str) -> None:
        """`child` is empty for a pose that does not say what it is the pose of."""
        world, child = world.lstrip("/") or self._world, child.lstrip("/")
        if (world, child, self._extrinsics.revision) == (self._world, self._child, self._revision):
            return
        before = (self._world, self._child, self.base_frame)
        self._world, self._child, self._revision = world, child, self._extrinsics.revision
        self.base_frame = self._extrinsics.base_of(child) if child else "base_link"
        child_from_base = self._extrinsics.transform(child, self.base_frame)
        self._child_from_base = np.eye(4) if child_from_base is None else child_from_base
        if (world, child, self.base_frame) != before:
            self._are_axes_known, self._travel = False, _Travel()

    def settle_axes(self, transforms: Floats) -> None:
        """For a recording, whose travel shows the axes where one pose cannot: a camera that starts as its own world."""
        poses = transforms @ self._child_from_base
        upright = self._upright_axes(poses[:: math.ceil(len(poses) / _POSES_SAMPLED)])
        self._axes, self._are_axes_fixed = upright[0], True
        if _Travel.of(upright[0].as_ros(poses)).is_vertical:
            self._axes = next((each for each in upright if _Travel.of(each.as_ros(poses)).is_forward), upright[0])

    def read(self, transform: Floats) -> tuple[Pose, Tilt | None]:
        """The pose is not finite if the transform is not."""
        if not math.isfinite(transform.sum()):
            return Pose(math.nan, math.nan, math.nan), None
        pose: Floats = transform @ self._child_from_base
        if not (self._are_axes_fixed or (self._are_axes_known and self._is_upright(pose))):
            self._axes, self._are_axes_known = self._upright_axes(pose)[0], True
        pose = self._axes.as_ros(pose)
        self._travel.add(pose)
        place = Pose(float(pose[0, 3]), float(pose[1, 3]), math.atan2(pose[1, 0], pose[0, 0]))
        # The tilt of a sensor that nothing joins to the base is mostly its own mounting.
        is_of_base = self._child and not self.follows_a_sensor and self._axes.body in (ROS, Z_DOWN)
        tilt = tilt_of(pose[2, :3])
        return place, tilt if is_of_base and not is_planar(transform) and is_believable(tilt) else None

    def doubts(self) -> list[str]:
        """What may be wrong with the poses so far, each with its fix."""
        found = []
        if self.follows_a_sensor:
            found.append(
                f"The odometry follows '{self._child}', which no transform joins to base_link, so that sensor is taken "
                "as the robot's centre and heading. Publish the transform on tf_static."
            )
        if self._axes.world != ROS:
            found.append(
                f"The odometry's frame '{self._world}' has {self._axes.world}, so it is turned to have z up. "
                f"Give positions in the turned frame, '{self.frame}', or in '{self.base_frame}'."
            )
        if self._travel.is_vertical:
            found.append("The odometry travels up or down, not along the ground. Publish it with x forward and z up.")
        elif self._travel.is_askew:
            found.append(
                "The odometry travels sideways or backwards. Unless the robot did, publish the pose of a frame that "
                "has x forward, or join its child frame to base_link on tf_static."
            )
        return found

    def _is_upright(self, pose: Floats) -> bool:
        """The usual case is spelt out, because the follower comes here with every message."""
        return bool(self._axes == (ROS, ROS) and pose[2, 2] > _ALONG) or self._axes.is_upright(pose)

    def _upright_axes(self, poses: Floats) -> list[Axes]:
        """The readings that keep the robot on its wheels, the likeliest first. There is always one."""
        claimed = ROS if self._child and is_base_name(self.base_frame) else named_convention(self.base_frame)
        readings = dict.fromkeys(likely_axes(self._world, claimed))
        fallback = Axes(body=OPTICAL if has_optical_axes(poses.reshape(-1, 4, 4)[0]) else ROS)
        return [axes for axes in readings if axes.is_upright(poses)] or [fallback]


class _Travel:
    """Which way poses in ROS axes move, as they themselves see it."""

    def __init__(self) -> None:
        self._last_m: Floats | None = None
        self._steps: deque[tuple[float, float]] = deque(maxlen=_STEPS_KEPT)  # shares ahead, and up or down

    @classmethod
    def of(cls, poses: Floats) -> "_Travel":
        travel = cls()
        for pose in poses:
            travel.add(pose)
        return travel

    def add(self, pose: Floats) -> None:
        if self._last_m is None:
            self._last_m = pose[:3, 3].copy()
        step_m = pose[:3, 3] - self._last_m
        if (length_m := math.hypot(*step_m)) > _JUMP_M:
            self._last_m = pose[:3, 3].copy()
        elif length_m >= _STEP_M:
            self._steps.append((float(step_m @ pose[:3, 0]) / length_m, abs(float(step_m[2])) / length_m))
            self._last_m = pose[:3, 3].copy()

    @property
    def is_forward(self) -> bool:
        return self._mean(0) > _ALONG and not self.is_vertical

    @property
    def is_vertical(self) -> bool:
        return len(self._steps) > 1 and self._mean(1) > _ACROSS  # one step may be a legged robot standing up

    @property
    def is_askew(self) -> bool:
        return len(self._steps) >= _STEPS_TO_JUDGE and self._mean(0) < _ACROSS / 2

    def _mean(self, column: int) -> float:
        steps = list(self._steps)  # another thread may be adding to them
        return sum(step[column] for step in steps) / max(len(steps), 1)
