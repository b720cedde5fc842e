"""Local points as ranges and bearings. A third coordinate, the height, is left out."""

import numpy as np

from preact_nav_core.geometry.arrays import Floats


def ranges_of(points: Floats) -> Floats:
    right, forward = _level_axes(points)
    return np.asarray(np.hypot(right, forward))


def bearings_of(points: Floats) -> Floats:
    """In radians, positive to the right."""
    right, forward = _level_axes(points)
    return np.asarray(np.arctan2(right, forward))


def _level_axes(points: Floats) -> tuple[Floats, Floats]:
    return points[..., 0], points[..., 1]
