"""A grid that moves with the robot and remembers what was measured."""

import math
from collections import deque
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry.arrays import Floats, Mask
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace
from preact_nav_core.geometry.pose import Pose


class RollingGrid:
    """What was last measured in each cell within `reach_m` of the robot. Its size never grows.

    A hole in one depth image may be noise. It takes `holes_in_a_row` of them to mark a cell; with 1, any hole marks
    a cell that has not been measured, and none overrules a measurement.
    """

    def __init__(self, reach_m: float, *, holes_in_a_row: int = 1) -> None:
        # This heading puts the grid's rows and columns along the odometry axes, so it moves by whole cells.
        self._grid = FreeSpace.unknown(reach_m, Pose(yaw_rad=math.pi / 2), 0.0)
        self._seen_s = np.full(self._grid.cells.shape, -np.inf)
        self._recent: deque[FreeSpace] = deque(maxlen=holes_in_a_row - 1)

    def add(self, measured: FreeSpace) -> None:
        self._centre_on(measured)
        new, window = self._laid_on(measured)
        old, seen_s = self._grid.cells[window], self._seen_s[window]

        assumed = new == Cell.ASSUMED
        was_measured = (old != Cell.UNKNOWN) & (old != Cell.ASSUMED)
        taken = (new != Cell.UNKNOWN) & ~(assumed & was_measured)
        if (no_return := new == Cell.NO_RETURN).any():
            taken &= ~no_return | self._believed_holes(was_measured)
        self._recent.append(measured)
        old[taken] = new[taken]
        # Or free ground would be forgotten just before the wheels, only to be assumed at the next measurement.
        seen_s[taken | (assumed & (old == Cell.FREE))] = measured.stamp_s

    def without_doubts(self, measured: FreeSpace, doubtful: Mask | None) -> FreeSpace:
        """The measurement, less those of its doubtful cells that were seen free before."""
        if doubtful is None:
            return measured
        was_free = self.seen_from(measured.pose, measured.reach_m).cells == Cell.FREE
        cells = measured.cells.copy()
        cells[doubtful & was_free] = Cell.UNKNOWN
        return replace(measured, cells=cells)

    def forget(self, cell: Cell, before_s: float) -> None:
        """Make cells of one kind unknown again if they were last seen before this time."""
        self._grid.cells[(self._grid.cells == cell) & (self._seen_s < before_s)] = Cell.UNKNOWN

    def erase(self, cell: Cell, where: FreeSpace) -> None:
        """Make cells of one kind unknown again, at each place that is known in `where`."""
        known, window = self._laid_on(where)
        cells = self._grid.cells[window]
        cells[(known != Cell.UNKNOWN) & (cells == cell)] = Cell.UNKNOWN

    def at(self, world_m: Floats, since_s: float = -math.inf) -> NDArray[np.uint8]:
        """Cells that were last seen before that time count as unknown."""
        rows, columns, inside = self._grid.index(self._grid.pose.to_local(world_m))
        is_known = inside & (self._seen_s[rows, columns] >= since_s)
        return np.where(is_known, self._grid.cells[rows, columns], Cell.UNKNOWN).astype(np.uint8)

    def seen_from(self, pose: Pose, reach_m: float) -> FreeSpace:
        return self._grid.seen_from(pose, reach_m)

    def _laid_on(self, space: FreeSpace) -> tuple[NDArray[np.uint8], tuple[slice, ...]]:
        """Its cells, turned to lie on a window in the middle of this grid."""
        off_m = self._grid.pose.distance_to(space.pose.position_m) // CELL_M * CELL_M
        corner_m = math.sqrt(2) * (space.reach_m + CELL_M) + off_m
        cells = space.seen_from(self._grid.pose, min(corner_m, self._grid.reach_m)).cells
        border = (self._grid.size - len(cells)) // 2
        return cells, (slice(border, border + len(cells)),) * 2

    def _believed_holes(self, was_measured: Mask) -> Mask:
        if not self._recent.maxlen:
            return ~was_measured
        believed = np.full(was_measured.shape, len(self._recent) == self._recent.maxlen)
        for earlier in self._recent:
            believed &= earlier.seen_from(self._grid.pose, len(believed) // 2 * CELL_M).cells == Cell.NO_RETURN
        return believed

    def _centre_on(self, measured: FreeSpace) -> None:
        grid = self._grid
        columns, rows = np.rint((measured.pose.position_m - grid.pose.position_m) / CELL_M).astype(int).tolist()
        pose = replace(grid.pose, x_m=grid.pose.x_m + columns * CELL_M, y_m=grid.pose.y_m + rows * CELL_M)
        cells = grid.cells
        if rows or columns:
            source = _kept(rows, grid.size), _kept(columns, grid.size)
            target = _kept(-rows, grid.size), _kept(-columns, grid.size)
            cells = np.zeros_like(grid.cells)
            cells[target] = grid.cells[source]
            # The stamps left at the edge belong to unknown cells, where they mean nothing.
            self._seen_s[target] = self._seen_s[source]
        self._grid = FreeSpace(cells, pose, measured.stamp_s)


def _kept(shift: int, size: int) -> slice:
    """The indices that stay on a grid that moves by `shift` cells."""
    return slice(shift, size) if shift >= 0 else slice(0, max(size + shift, 0))
