"""The one resolver of where sensors sit on the robot."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Mount
from preact_nav_core.messages.poses import has_optical_axes, matrix_from
from preact_nav_core.settings import Settings

_LOWEST_CAMERA_M = 0.02


class Extrinsics:
    """A tree of transforms, with the settings behind it. `base` is the odometry's child frame."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._parents: dict[str, tuple[str, Floats]] = {}

    def add(self, message: Any) -> None:
        """Take in a TFMessage. Several publishers each send their own part of the tree."""
        for each in message.transforms:
            self.link(each.header.frame_id, each.child_frame_id, matrix_from(each.transform))

    def plus(self, messages: Iterable[Any]) -> "Extrinsics":
        """A copy that has taken these in too."""
        copy = Extrinsics(self._settings)
        copy._parents = dict(self._parents)
        for message in messages:
            copy.add(message)
        return copy

    def link(self, parent: str, child: str, parent_from_child: Floats) -> None:
        # ROS 1 frames may start with a slash.
        self._parents[child.lstrip("/")] = parent.lstrip("/"), parent_from_child

    def transform(self, target: str, source: str) -> Floats | None:
        """The 4x4 matrix that takes points from `source` to `target`; None if the tree does not join them."""
        above_target, above_source = self.ancestors(target), self.ancestors(source)
        shared = next((frame for frame in above_source if frame in above_target), None)
        return None if shared is None else np.linalg.inv(above_target[shared]) @ above_source[shared]

    def camera_in_tree(self, base: str, frame: str) -> Mount | None:
        """None if the tree does not say. An image stamped with the base's frame says nothing either."""
        transform = self._from_ground(base, frame)
        if transform is None or frame.lstrip("/") == base.lstrip("/"):
            return None
        mount = Mount.from_transform(transform, optical=has_optical_axes(transform) or _is_inverted(frame, transform))
        # Odometry that follows the camera itself has no base on the ground to measure from.
        return mount if mount.height_m > _LOWEST_CAMERA_M else replace(mount, height_m=self._settings.camera.height_m)

    def camera(self, base: str, frame: str) -> Mount:
        """For a colour or a depth camera."""
        return self.camera_in_tree(base, frame) or self._settings.camera.mount

    def scan(self, base: str, frame: str) -> Mount:
        """Raises if nothing says where the lidar is: many face backwards, so a guess could hide what is ahead."""
        transform = self._from_ground(base, frame)
        if transform is not None:
            return Mount.from_transform(transform, optical=False)
        robot = self._settings.robot
        if not robot.scan_mounted:
            raise PreactError(
                f"tf_static does not join the scan's frame '{frame}' to the base '{base}'. Publish that transform, or "
                "set robot.scan_mounted=true with robot.scan_forward_m, robot.scan_left_m and robot.scan_yaw_deg."
            )
        return Mount(robot.scan_forward_m, robot.scan_left_m, yaw_rad=math.radians(robot.scan_yaw_deg))

    def _from_ground(self, base: str, frame: str) -> Floats | None:
        transform = self.transform(base, frame)
        if transform is not None:
            transform[2, 3] += self._base_height_m(base)
        return transform

    def _base_height_m(self, base: str) -> float:
        """base_link is often at the axle. A footprint frame is on the ground (REP 120)."""
        for frame in (base, *self._parents, *(parent for parent, _ in self._parents.values())):
            if frame.endswith("footprint") and (transform := self.transform(frame, base)) is not None:
                return float(transform[2, 3])
        return self._settings.robot.base_height_m

    def ancestors(self, frame: str) -> dict[str, Floats]:
        """The frame and those above it, nearest first, each with the transform into it."""
        frame = frame.lstrip("/")
        found: dict[str, Floats] = {frame: np.eye(4)}
        while frame in self._parents and self._parents[frame][0] not in found:
            parent, step = self._parents[frame]
            found[parent], frame = step @ found[frame], parent
        return found


def _is_inverted(frame: str, transform: Floats) -> bool:
    """An optical frame that is mounted upside down or on its side, which only its name gives away."""
    return "optical" in frame and bool(transform[2, 2] < 0.5)
