"""A live robot's whole tree of transforms: its joints, and the frames of the world around it."""

import math
from collections.abc import Callable

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Mount, Pose
from preact_nav_core.messages.axes import ROS, named_convention, turn_of
from preact_nav_core.messages.extrinsics import Extrinsics, is_base_name
from preact_nav_core.messages.links import MovingLinks
from preact_nav_core.messages.odometry import Odometer
from preact_nav_core.messages.poses import planar
from preact_nav_core.settings import Settings

JOINT_LAG_S = 0.15  # a little over the period of joint_state_publisher, the slowest in common use
_POST_DATED_S = 10.0  # AMCL and slam_toolbox stamp a correction ahead, by their tolerance
_LEVEL = 0.7  # the cosine of 45 degrees
_FRAMES_LISTED = 8


class TransformTree:
    """`pose_at` gives the odometry's pose at a stamp."""

    def __init__(self, settings: Settings, pose_at: Callable[[float], Pose | None]) -> None:
        self.fixed, self.links = Extrinsics(settings), MovingLinks()
        self.odometer = Odometer(self.fixed)
        self._timeout_s, self._pose_at = settings.watchdog.transform_timeout_s, pose_at

    def mountings(self, stamp_s: float | None = None) -> Extrinsics:
        """With the joints as they were then, or as last heard. Asking across one that is not known then raises."""
        if not self.links.parents:
            return self.fixed

        def joint(child: str) -> Floats:
            if stamp_s is None:
                return self.links.at(child, math.inf)
            lag_s = stamp_s - self.links.newest_s(child)
            is_late = lag_s > JOINT_LAG_S and (lag_s > self._timeout_s or self.links.is_moving(child))
            if is_late and self.links.has_ever_moved(child):
                raise PreactError(
                    f"The joint that carries '{child}' was last on /tf {lag_s:.1f} s before this data. "
                    "Check that its joint states are published, and stamped by the same clock."
                )
            return self.links.at(child, stamp_s)

        # Without the link that carries the robot, no sensor is placed by way of a map that may jump.
        joints = dict(self.links.parents)
        joints.pop(self._root(), None)
        return self.fixed.with_joints(joints, joint)

    def placed_until_s(self, frame: str) -> float:
        """The stamp up to which every joint that is moving this frame has been heard. Infinite if none is."""
        between = self.mountings().links_between(self.odometer.base_frame, frame) or []
        moving = [child for child in between if child in self.links.parents and self.links.is_moving(child)]
        return min(map(self.links.newest_s, moving), default=math.inf)

    def is_on_the_robot(self, frame: str) -> bool:
        if frame == self.odometer.frame:
            return False
        return frame in (self.odometer.base_frame, "base_link") or self._root() in self._whole().ancestors(frame)

    def has(self, frame: str) -> bool:
        """Whether transforms join it to the robot, however old they are."""
        whole, ends = self._whole(), (self.odometer.base_frame, self.odometer.frame)
        return any(whole.links_between(frame, end) is not None for end in ends)

    def origin_of(self, frame: str, now_s: float) -> Pose:
        """Where a level frame lies in the odometry frame, by the newest correction. `now_s` is the odometry's stamp."""
        if frame == self.odometer.frame:
            return Pose()
        frame_from_base, pose = self.base_in(frame, now_s)
        if frame_from_base[2, 2] < _LEVEL:
            raise PreactError(f"The frame '{frame}' does not have z up. Use one whose x and y lie on the ground.")
        return pose.compose(planar(frame_from_base).inverse())

    def base_in(self, frame: str, now_s: float) -> tuple[Floats, Pose]:
        """The base's 4x4 pose in a frame, and its pose by the odometry at the same moment.

        The way is through the base, because the `odom` of /tf is often a filter's and that of the topic the wheels'.
        """
        base, odom, root = self.odometer.base_frame, self.odometer.frame, self._root()
        stamp_s = min(now_s, self.links.newest_s(root)) if root in self.links.parents else now_s
        whole = self.fixed.with_joints(
            self.links.parents, lambda child: self._fresh(child, stamp_s if child == root else math.inf, now_s)
        )
        from_base = whole.transform(frame, base)
        if from_base is not None:
            from_base = from_base @ turn_of(named_convention(base) or ROS)
        elif frame == "base_link":  # whatever the base is called
            from_base = np.eye(4)
        from_odom = whole.transform(frame, odom) if from_base is None else None
        pose = self._pose_at(stamp_s) or self._pose_at(now_s)
        if pose is None:
            raise PreactError(f"The frame '{frame}' cannot be placed until odometry has arrived.")
        if from_odom is not None:
            from_base = from_odom @ Mount(pose.x_m, pose.y_m, 0.0, yaw_rad=pose.yaw_rad).transform(optical=False)
        if from_base is None:
            known = [name for name in whole.frames() if self.has(name) and not self.is_on_the_robot(name)]
            names = ", ".join(f"'{name}'" for name in list(dict.fromkeys([odom, base, *known]))[:_FRAMES_LISTED])
            raise PreactError(
                f"No transform on /tf or /tf_static joins the frame '{frame}' to the robot. "
                f"Start the localisation that publishes it, or use one of: {names}."
            )
        return from_base, pose

    def _fresh(self, child: str, stamp_s: float, now_s: float) -> Floats:
        age_s = now_s - self.links.newest_s(child)
        if math.isfinite(now_s) and not -_POST_DATED_S <= age_s <= self._timeout_s:
            when = f"{age_s:.1f} s old" if age_s > 0 else f"{-age_s:.1f} s in the future"
            raise PreactError(
                f"The transform from '{self.links.parents[child]}' to '{child}' is {when}. "
                "Check the node that publishes it and its clock, or raise watchdog.transform_timeout_s."
            )
        return self.links.at(child, stamp_s)

    def _whole(self) -> Extrinsics:
        return self.fixed.with_joints(self.links.parents, lambda child: self.links.at(child, math.inf))

    def _root(self) -> str:
        """The robot's topmost frame. On a legged robot even the link from the footprint to the base moves."""
        root, *above = self._whole().ancestors(self.odometer.base_frame)
        for parent in above:
            if parent == self.odometer.frame or (root in self.links.parents and not is_base_name(parent)):
                break
            root = parent
        return root
