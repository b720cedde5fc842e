"""Free space from a ground mask, for a camera without depth. The ground is taken to be level."""

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Camera, Mask, Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.perception.projection import grid_view, project_to_grid

_MASK_RANGE_HEIGHTS = 6.0  # by trial on development towns


def from_ground_labels(
    labels: NDArray[np.uint8], camera: Camera, pose: Pose, stamp_s: float, reach_m: float
) -> FreeSpace:
    """From an image of `Cell` values. What is BLOCKED is taken to stand on the ground at its lowest pixel."""
    camera = camera.resized(labels.shape[1], labels.shape[0])
    standing = labels == Cell.BLOCKED
    space = project_to_grid(labels * ~standing, camera, FreeSpace.unknown(reach_m, pose, stamp_s))
    nothing_below = np.vstack([~standing[1:], np.ones_like(standing[:1])])
    feet_m = camera.ground_points(camera.pixels[standing & nothing_below])
    # Farther off, one patch spans metres, and the end of the mask is as likely the limit of sight as a wall.
    space.mark(feet_m[np.linalg.norm(feet_m, axis=1) < mask_range_m(camera)], Cell.BLOCKED)
    return space


def hidden_ground(labels: NDArray[np.uint8], camera: Camera, space: FreeSpace) -> Mask:
    """The cells of `space` that are in view, but behind something."""
    view = grid_view(camera.resized(labels.shape[1], labels.shape[0]), space.size)
    hidden = np.zeros_like(view.visible)
    hidden[view.visible] = labels[view.pixel_rows, view.pixel_columns] == Cell.BLOCKED
    return hidden


def mask_range_m(camera: Camera) -> float:
    """How far a ground mask can place things."""
    return _MASK_RANGE_HEIGHTS * camera.mount.height_m
