"""The ground around the robot as a grid."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from preact_nav_core.geometry.arrays import Floats, Mask
from preact_nav_core.geometry.pose import Pose

CELL_M = 0.1
_NONE_NEAR_CELLS = 1000  # larger than any grid, and small enough to do sums with


class Cell(IntEnum):
    UNKNOWN = 0
    FREE = 1
    BLOCKED = 2
    DROP = 3  # lower than the pavement: the road past a kerb, stairs going down
    ASSUMED = 4  # too near for the camera to see, and the first ground seen beyond it is free
    NO_RETURN = 5  # in view, but it gives no depth: something black, water, or a hole


@lru_cache(maxsize=8)
def cell_centres_m(size: int) -> Floats:
    """(right, forward) of every cell of a square grid, as size x size x 2. Do not write to it."""
    offsets_m = (np.arange(size) - size // 2) * CELL_M
    return np.stack(np.meshgrid(offsets_m, offsets_m), axis=-1)


@lru_cache(maxsize=8)
def cell_ranges_m(size: int) -> Floats:
    """Each cell's distance from the middle one. Do not write to it."""
    return np.asarray(np.linalg.norm(cell_centres_m(size), axis=-1))


def distance_from(cells: Mask) -> Floats:
    """Metres from every cell to the nearest of these."""
    distance = cv2.distanceTransform((~cells).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(np.minimum(distance, _NONE_NEAR_CELLS) * CELL_M, np.float32)


def cell_transform(source: Pose, source_size: int, target: Pose, target_size: int) -> Floats:
    """The affine map from a (column, row) of one square grid, the target, to that of another."""
    turn = source.axes @ target.axes.T
    shift = source.to_local(target.position_m) / CELL_M + source_size // 2 - turn.sum(axis=1) * (target_size // 2)
    return np.column_stack([turn, shift])


def grid_pose(pose: Pose) -> Pose:
    """The nearest whose grid lies along the odometry's axes. Between two of these, cells move whole."""
    return Pose(round(pose.x_m / CELL_M) * CELL_M, round(pose.y_m / CELL_M) * CELL_M, math.pi / 2)


@dataclass(frozen=True, eq=False)
class FreeSpace:
    """A square grid of `Cell` values with `pose` on its middle cell. Rows run forward and columns to the right."""

    cells: NDArray[np.uint8]
    pose: Pose
    stamp_s: float

    @classmethod
    def unknown(cls, reach_m: float, pose: Pose, stamp_s: float) -> "FreeSpace":
        size = 2 * round(reach_m / CELL_M) + 1
        return cls(np.zeros((size, size), np.uint8), pose, stamp_s)

    @property
    def size(self) -> int:
        return len(self.cells)

    @property
    def reach_m(self) -> float:
        return self.size // 2 * CELL_M

    def index(self, local_m: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]:
        """Rows and columns of local points, held to the grid, and which of the points are on it."""
        exact = np.rint(np.asarray(local_m, float) / CELL_M) + self.size // 2
        held = np.fmax(np.fmin(exact, self.size - 1), 0)
        is_same = exact == held
        columns, rows = held[..., 0].astype(np.intp), held[..., 1].astype(np.intp)
        return rows, columns, np.asarray(is_same[..., 0] & is_same[..., 1])

    def at(self, local_m: ArrayLike) -> NDArray[np.uint8]:
        rows, columns, inside = self.index(local_m)
        return np.where(inside, self.cells[rows, columns], Cell.UNKNOWN).astype(np.uint8)

    def mark(self, local_m: ArrayLike, cell: Cell) -> None:
        rows, columns, inside = self.index(local_m)
        self.cells[rows[inside], columns[inside]] = cell

    def seen_from(self, pose: Pose, reach_m: float) -> "FreeSpace":
        """The same ground on a grid centred on another pose."""
        view = FreeSpace.unknown(reach_m, pose, self.stamp_s)
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        transform = cell_transform(self.pose, self.size, pose, view.size)
        cells = cv2.warpAffine(self.cells, transform, view.cells.shape, flags=flags)
        view = replace(view, cells=np.asarray(cells, np.uint8))
        # Sampling a turned grid skips some cells, and a pole may be only one.
        if (blocked := cv2.findNonZero((self.cells == Cell.BLOCKED).view(np.uint8))) is not None:
            blocked_m = pose.to_local(self.pose.to_world((blocked.reshape(-1, 2) - self.size // 2) * CELL_M))
            kept = cv2.dilate((view.cells == Cell.BLOCKED).view(np.uint8), np.ones((3, 3), np.uint8))
            view.mark(blocked_m[kept[view.index(blocked_m)[:2]] == 0], Cell.BLOCKED)
        return view
