"""Which way is up and which is forward, in frames that do not follow REP 103's x forward and z up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Floats

ROS, OPTICAL, Z_DOWN, Y_UP = "z up", "y down", "z down", "y up"
# Columns: forward, left and up, in each convention's own axes.
_TURNS: dict[str, Floats] = {
    ROS: np.eye(3),
    OPTICAL: np.array([[0.0, -1.0, 0.0], [0.0, 0.0, -1.0], [1.0, 0.0, 0.0]]),
    Z_DOWN: np.diag([1.0, -1.0, -1.0]),  # NED and FRD, as in PX4
    Y_UP: np.array([[0.0, -1.0, 0.0], [0.0, 0.0, 1.0], [-1.0, 0.0, 0.0]]),  # OpenGL and ARKit, which face along -z
}
_Z_DOWN_NAME = re.compile(r"(^|[/_])(ned|frd)$", re.IGNORECASE)  # REP 103's suffix, and MAVROS's
# Cosines. A base stays within 45 degrees of level, and a camera may look 65 degrees down.
_UPRIGHT_BASE, _UPRIGHT_CAMERA = 0.7, 0.42
_LOOKS_UP_A_LITTLE, _LOOKS_UP = 0.2, 0.5  # sines of 12 and 30 degrees
_AHEAD = 0.8  # the cosine of 37 degrees


def turn_of(convention: str) -> Floats:
    """The 4x4 transform from ROS axes to a convention's."""
    matrix = np.eye(4)
    matrix[:3, :3] = _TURNS[convention]
    return matrix


def named_convention(frame: str) -> str | None:
    if "optical" in frame:
        return OPTICAL
    return Z_DOWN if _Z_DOWN_NAME.search(frame) else None


class Axes(NamedTuple):
    """The conventions of a pose's world, and of the frame that it follows."""

    world: str = ROS
    body: str = ROS

    def as_ros(self, transforms: Floats) -> Floats:
        """One 4x4 pose, or a stack of them."""
        if self == (ROS, ROS):
            return transforms
        return np.asarray(turn_of(self.world).T @ transforms @ turn_of(self.body))

    def is_upright(self, transforms: Floats) -> bool:
        least = _UPRIGHT_CAMERA if self.body == OPTICAL else _UPRIGHT_BASE
        return bool(np.median(self.as_ros(transforms)[..., 2, 2]) > least)


def likely_axes(world_frame: str, body: str | None) -> Iterator[Axes]:
    """Every reading of a pose, the likeliest first. `body` is the convention that its child frame claims, if any."""
    named = named_convention(world_frame)
    worlds = [named] if named else list(_TURNS)
    if body:
        yield from (Axes(world, body) for world in worlds)
    yield from (Axes(world, each) for world in worlds for each in _TURNS)
    yield from (Axes(world, each) for world in _TURNS for each in _TURNS)


def is_optical_frame(frame: str, base_from_frame: Floats, parent_from_frame: Floats) -> bool:
    """Whether a camera's frame looks along z, and not along x. Drivers stamp images with both kinds."""
    (x_ahead, _, z_ahead), _, (_, y_up, z_up) = base_from_frame[:3, :3].tolist()
    hangs_as_optical = np.allclose(parent_from_frame[:3, :3], _TURNS[OPTICAL].T, atol=0.05)
    if (named_convention(frame) == OPTICAL or hangs_as_optical) and z_up < _LOOKS_UP:
        return True
    if z_up > max(_LOOKS_UP_A_LITTLE, -y_up):
        return False
    # It is rolled, or optical, or both. A camera to drive by looks ahead.
    if -y_up > _LOOKS_UP_A_LITTLE:
        return bool(x_ahead < _AHEAD)
    return bool(z_ahead > x_ahead)
