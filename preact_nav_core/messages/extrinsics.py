"""The one resolver of where sensors sit on the robot."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Mount
from preact_nav_core.messages.axes import OPTICAL, ROS, is_optical_frame, named_convention, turn_of
from preact_nav_core.messages.poses import matrix_from
from preact_nav_core.settings import Settings

_LOWEST_CAMERA_M = 0.02
_STEEPEST_SCAN_DEG = 30.0  # a plane that leans more meets the ground, or passes over people, within a few metres
_BASE_NAMES = ("base_link", "base_footprint")  # REP 105 and REP 120


def is_base_name(frame: str) -> bool:
    return frame.endswith(("base_link", "footprint"))


class Extrinsics:
    """A tree of transforms, with the settings behind it. `base` is the frame that `base_of` gives."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._parents: dict[str, tuple[str, Floats]] = {}
        self._joints: Mapping[str, str] = {}
        self._joint: Callable[[str], Floats] = lambda _: np.eye(4)
        self.revision = 0  # counts the changes

    def add(self, message: Any) -> None:
        """Take in a TFMessage. Several publishers each send their own part of the tree."""
        for each in message.transforms:
            self.link(each.header.frame_id, each.child_frame_id, matrix_from(each.transform))

    def with_joints(self, parents: Mapping[str, str], joint: Callable[[str], Floats]) -> "Extrinsics":
        """A copy with links that move, by child. `joint` gives one's transform, and is asked only for those in use."""
        copy = Extrinsics(self._settings)
        copy._parents, copy._joints, copy._joint = self._parents, parents, joint
        return copy

    def link(self, parent: str, child: str, parent_from_child: Floats) -> None:
        """A transform that is not finite places nothing."""
        if np.isfinite(parent_from_child).all():
            # A new dict, as another thread may be reading the old. ROS 1 frames may start with a slash.
            self._parents = self._parents | {child.lstrip("/"): (parent.lstrip("/"), parent_from_child)}
            self.revision += 1

    def transform(self, target: str, source: str) -> Floats | None:
        """The 4x4 matrix that takes points from `source` to `target`; None if the tree does not join them."""
        if (sides := self._below_shared(target, source)) is None:
            return None
        return np.asarray(np.linalg.inv(self._product(sides[0])) @ self._product(sides[1]))

    def links_between(self, one: str, other: str) -> list[str] | None:
        """Each is named by its child. None if the tree does not join the frames."""
        sides = self._below_shared(one, other)
        return None if sides is None else [*sides[0], *sides[1]]

    def base_of(self, child: str) -> str:
        """The base that is fixed to the odometry's child frame, which may be a sensor's. Else that frame itself."""
        # Arms and cameras have frames like arm_base_link, so only the whole name counts, after a robot's prefix.
        named = [frame for name in _BASE_NAMES for frame in self.frames() if frame.rpartition("/")[2] == name]
        if child.rpartition("/")[2] in _BASE_NAMES:
            return child
        footprints = [] if is_base_name(child) else self._footprints()
        return next((frame for frame in (*named, *footprints) if self.transform(child, frame) is not None), child)

    def camera_in_tree(self, base: str, frame: str) -> Mount | None:
        """None if the tree does not say. An image stamped with the base's frame says nothing either."""
        transform, frame = self.from_ground(base, frame), frame.lstrip("/")
        if transform is None or frame == base.lstrip("/"):
            return None
        parent_from_frame = self._product([frame] if self._parent_of(frame) is not None else [])
        mount = Mount.from_transform(transform, optical=is_optical_frame(frame, transform, parent_from_frame))
        # Odometry that follows the camera itself has no base on the ground to measure from.
        return mount if self.gives_height(base, frame) else replace(mount, height_m=self._settings.camera.height_m)

    def gives_height(self, base: str, frame: str) -> bool:
        """Whether the tree puts a camera above the ground."""
        transform = self.from_ground(base, frame)
        return transform is not None and bool(transform[2, 3] > _LOWEST_CAMERA_M)

    def camera(self, base: str, frame: str) -> Mount:
        """For a colour or a depth camera."""
        return self.camera_in_tree(base, frame) or self._settings.camera.mount

    def scan(self, base: str, frame: str) -> Mount:
        """Raises if nothing says where the lidar is: many face backwards, so a guess could hide what is ahead."""
        transform = self.from_ground(base, frame)
        if transform is None:
            return self._declared_lidar("scan", base, frame)
        lean_deg = math.degrees(math.acos(min(abs(transform[2, 2]), 1.0)))  # upside down is level too
        if lean_deg > _STEEPEST_SCAN_DEG:
            raise PreactError(
                f"By tf_static the scan's frame '{frame}' leans {lean_deg:.0f} degrees, so it does not sweep the "
                "ground ahead. Correct that transform, or use a level lidar."
            )
        return Mount.from_transform(transform, optical=False)

    def cloud(self, base: str, frame: str) -> Floats:
        """The transform from a cloud's frame to the ground under the base. It is never guessed, like a scan's."""
        transform = self.from_ground(base, frame)
        if transform is not None:
            return transform
        mount = self._declared_lidar("cloud", base, frame)
        if not mount.height_m:
            raise PreactError(f"Nothing says how high the cloud's frame '{frame}' is. Set robot.scan_height_m.")
        return mount.transform(optical=named_convention(frame) == OPTICAL)

    def from_ground(self, base: str, frame: str) -> Floats | None:
        """The transform from a frame to the ground under the base, in ROS axes."""
        transform, convention = self.transform(base, frame), named_convention(base) or ROS
        if transform is None or convention == OPTICAL:  # a camera says nothing of which way the ground lies
            return None
        transform = np.asarray(turn_of(convention).T @ transform)
        height_m = self.footprint_depth_m(base)
        transform[2, 3] += self._settings.robot.base_height_m if height_m is None else height_m
        return transform

    def footprint_depth_m(self, base: str) -> float | None:
        """base_link is often at the axle. A footprint frame is on the ground (REP 120). None if there is none."""
        for frame in (base, *self._footprints()):
            if frame.endswith("footprint") and (transform := self.transform(frame, base)) is not None:
                return float(transform[2, 3])
        return None

    def ancestors(self, frame: str) -> list[str]:
        """The frame and those above it, nearest first."""
        found = [frame.lstrip("/")]
        while (parent := self._parent_of(found[-1])) is not None and parent not in found:
            found.append(parent)
        return found

    def frames(self) -> list[str]:
        fixed, joints = self._parents, self._joints
        return list(dict.fromkeys([*fixed, *(parent for parent, _ in fixed.values()), *joints, *joints.values()]))

    def _parent_of(self, frame: str) -> str | None:
        if frame in self._joints:
            return self._joints[frame]
        return self._parents[frame][0] if frame in self._parents else None

    def _below_shared(self, one: str, other: str) -> tuple[list[str], list[str]] | None:
        """Each frame's ancestors, short of the first that they share."""
        above_one, above_other = self.ancestors(one), self.ancestors(other)
        shared = next((frame for frame in above_other if frame in above_one), None)
        if shared is None:
            return None
        return above_one[: above_one.index(shared)], above_other[: above_other.index(shared)]

    def _product(self, upwards: list[str]) -> Floats:
        matrix: Floats = np.eye(4)
        for frame in upwards:
            matrix = (self._joint(frame) if frame in self._joints else self._parents[frame][1]) @ matrix
        return matrix

    def _footprints(self) -> list[str]:
        return [frame for frame in self.frames() if frame.endswith("footprint")]

    def _declared_lidar(self, kind: str, base: str, frame: str) -> Mount:
        robot = self._settings.robot
        if not robot.scan_mounted:
            height = "robot.scan_height_m, " if kind == "cloud" else ""
            raise PreactError(
                f"tf_static does not join the {kind}'s frame '{frame}' to the base '{base}'. Publish that transform, "
                f"or set robot.scan_mounted=true with robot.scan_forward_m, robot.scan_left_m, {height}"
                "and robot.scan_yaw_deg."
            )
        yaw_rad = math.radians(robot.scan_yaw_deg)
        return Mount(robot.scan_forward_m, robot.scan_left_m, robot.scan_height_m, yaw_rad=yaw_rad)
