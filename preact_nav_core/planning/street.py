"""What the costmap says of the street that a place is in. Points and directions are in the odometry frame."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Floats, resample
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m

_AROUND_M = 10.0
_SMOOTHING_CELLS = 3.0  # so that a wall's steps from cell to cell do not count as corners
_CLEAR_AXIS = 0.2  # 0 for edges in all directions, and 1 for parallel ones
_ROAD_M = 1.5  # half a lane


def street_axis(space: FreeSpace, place_m: Floats) -> Floats | None:
    """A unit vector along the walls and kerbs there, either way. None if they show no one direction."""
    across_rad = _mean_direction_rad(_edge_normals(space, place_m), 2)  # a pavement's two sides face opposite ways
    if across_rad is None:
        return None
    return np.asarray(np.array([-math.sin(across_rad), math.cos(across_rad)]) @ space.pose.axes)


def skew_rad(space: FreeSpace) -> float | None:
    """How far the grid must turn left for the edges round its middle to run along or across it."""
    return _mean_direction_rad(_edge_normals(space, space.pose.position_m), 4)


def _edge_normals(space: FreeSpace, place_m: Floats) -> NDArray[np.complex128]:
    """Of walls and kerbs, as right + i forward."""
    edges = np.isin(space.cells, (Cell.FREE, Cell.ASSUMED)).astype(np.float32)
    edges = np.asarray(cv2.GaussianBlur(edges, (0, 0), _SMOOTHING_CELLS))
    hazards = np.isin(space.cells, (Cell.BLOCKED, Cell.DROP)).astype(np.uint8)
    counted = cv2.dilate(hazards, np.ones((3, 3), np.uint8)) > 0  # the edge of a view is no wall
    counted &= np.linalg.norm(cell_centres_m(space.size) - space.pose.to_local(place_m), axis=-1) < _AROUND_M
    gradients: Floats = np.array(np.gradient(edges))
    forward, right = gradients[:, counted]
    return np.asarray(right + 1j * forward, np.complex128)


def _mean_direction_rad(normals: NDArray[np.complex128], symmetry: int) -> float | None:
    """Directions that differ by a turn divided by `symmetry` count as one."""
    weights = np.abs(normals) ** 2
    total = (weights * np.exp(1j * symmetry * np.angle(normals))).sum()
    return float(np.angle(total)) / symmetry if abs(total) > _CLEAR_AXIS * weights.sum() else None


def right_of_m(direction: Floats, offset_m: Floats) -> float:
    return float(direction[1] * offset_m[0] - direction[0] * offset_m[1])


def is_across(space: FreeSpace, axis: Floats, first_m: Floats, second_m: Floats) -> bool | None:
    """Whether the road lies between them. None if too little of the ground there has been seen."""
    line_m = resample(np.array([first_m, second_m]), CELL_M)
    cells = space.at(space.pose.to_local(line_m))
    # By its width, so that a side road between two places on one pavement does not count.
    width_m = abs(right_of_m(axis, second_m - first_m))
    road_m = width_m * float(np.mean(cells == Cell.DROP))
    if road_m >= _ROAD_M:
        return True
    unseen_m = width_m * float(np.mean(cells == Cell.UNKNOWN))
    return False if road_m + unseen_m < _ROAD_M else None
