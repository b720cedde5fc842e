"""Leads a robot without depth onto a crossing at its middle.

The road comes to a point at each side of a crossing's mouth. A picture loses the last half metre of that point, and
it is under the view when the robot gets there. So the mouth is narrowed from its sides, but never shut.
"""

import cv2
import numpy as np

from preact_nav_core.geometry import Floats, Mask
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, distance_from
from preact_nav_core.perception.masks import without_specks
from preact_nav_core.perception.roads import Surface

# By trial on development towns.
_MOUTH_M = 1.0  # to either side of the kerb's line
_NARROWED_M = 0.8  # at most, from each side
_SPARE_M = 0.2  # left on each side of the robot's own margin
_SPECK_M2 = 0.5
_RIDGE_SLOPE, _RIDGE_CELLS = 0.5, 5


def sides_of_mouths(space: FreeSpace, surfaces: FreeSpace, margin_m: float) -> Mask:
    """The cells to keep off. The grids have one pose and size, and `margin_m` is from the robot's centre."""
    crossing = _plainly(surfaces.cells == Surface.CROSSING)
    if not crossing.any():
        return crossing
    by_crossing = distance_from(crossing) < _MOUTH_M
    at_mouth = by_crossing & (distance_from(_plainly(surfaces.cells == Surface.PAVEMENT)) < _MOUTH_M)
    may_be_road = _plainly(np.isin(space.cells, (Cell.DROP, Cell.UNKNOWN))) & by_crossing
    room_m = distance_from(may_be_road | (space.cells == Cell.BLOCKED))
    is_needed = distance_from(_midway(room_m) & (room_m > margin_m)) < margin_m + _SPARE_M
    return np.asarray(at_mouth & (distance_from(may_be_road) < _NARROWED_M) & (room_m > 0) & ~is_needed)


def _midway(room_m: Floats) -> Mask:
    """Between two sides. Everywhere else, the room grows by a metre for each metre."""
    slopes = np.gradient(cv2.blur(room_m, (_RIDGE_CELLS, _RIDGE_CELLS)), CELL_M)
    return np.asarray(np.hypot(*slopes) < _RIDGE_SLOPE)


def _plainly(cells: Mask) -> Mask:
    return without_specks(cells, _SPECK_M2 / CELL_M**2)
