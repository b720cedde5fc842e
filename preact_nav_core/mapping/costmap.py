"""The ground that the robot has measured, kept in the odometry frame."""

from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING

import cv2
import numpy as np

from preact_nav_core.geometry import Floats, Mask, Pose
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_ranges_m
from preact_nav_core.geometry.rolling_grid import RollingGrid
from preact_nav_core.perception.measurement import ByEye

if TYPE_CHECKING:
    from preact_nav_core.geometry.fence import Fence

# The cost of a route search grows with the square of these.
_VIEW_M = 30.0
_KEPT_M = 40.0

# By trial on development towns.
_NEAR_M = 7.0  # nearer than this, the goal would have been recognised, and ground is measured well
_CLOSE_M = 3.0  # so near, a kerb is never taken for level ground
_RECENT_M = 12.0
_BESIDE_SEARCHED_M = 0.4  # what stands at the edge of searched ground was searched too
_UNDERFOOT_M = 1.0
_PLAINLY_FREE_M = 0.2
_PASSER_BY_S = 5.0
_NO_RETURN_S, _SPECK_M2 = 20.0, 0.1
_UNSEEN_OBSTACLE_S = 30.0
_MOST_UNSEEN_OBSTACLES = 16


class Costmap:
    def __init__(self) -> None:
        self._ground = RollingGrid(_KEPT_M)
        self._near = RollingGrid(_KEPT_M)  # measured from close by, which a distant view must not overrule
        self._close = RollingGrid(_KEPT_M)
        self._once_free = RollingGrid(_KEPT_M)
        self._searched = RollingGrid(_KEPT_M)
        self._recent = RollingGrid(_RECENT_M)
        self._unseen_obstacles: deque[tuple[Floats, float]] = deque(maxlen=_MOST_UNSEEN_OBSTACLES)
        self.guard_hazards: FreeSpace | None = None  # the follower's latest, which outrank all that is kept here
        self.fence: Fence | None = None

    def begin_search(self) -> None:
        """The ground stays known, but none of it has been searched for the new thing."""
        self._searched = RollingGrid(_KEPT_M)
        self._unseen_obstacles.clear()

    def add(self, measured: FreeSpace, doubtful: Mask | None = None, by_eye: ByEye | None = None) -> None:
        measured = _without_specks(self._close.without_doubts(measured, doubtful))
        self._close.add(measured.seen_from(measured.pose, _CLOSE_M))
        self._ground.add(measured)
        self._recent.add(measured)
        self._recent.forget(Cell.BLOCKED, measured.stamp_s - _PASSER_BY_S)

        near = measured.seen_from(measured.pose, _NEAR_M)
        well_seen = self._well_seen(measured, by_eye) if by_eye else near
        self._near.add(well_seen)
        # It may have been a hole in one image. The guard, which sees many, keeps the real ones.
        for grid in (self._ground, self._near):
            grid.forget(Cell.NO_RETURN, measured.stamp_s - _NO_RETURN_S)
        self._once_free.add(_free_at(well_seen, ~_grown(well_seen.cells != Cell.FREE, _PLAINLY_FREE_M)))

        ranges_m = cell_ranges_m(near.size)
        free = np.isin(near.cells, (Cell.FREE, Cell.ASSUMED)) & (ranges_m <= _NEAR_M)
        self._searched.add(_free_at(near, _grown(free, _BESIDE_SEARCHED_M) | (ranges_m < _UNDERFOOT_M)))

    def _well_seen(self, measured: FreeSpace, by_eye: ByEye) -> FreeSpace:
        """Without depth. What a far picture showed as ground is dropped once something is seen in front of it."""
        self._ground.erase(Cell.FREE, _free_at(measured, by_eye.hidden))
        is_placed_well = cell_ranges_m(measured.size) < by_eye.placed_well_m
        is_placed_well |= measured.cells == Cell.BLOCKED  # farther off, only a scan gives those
        return replace(measured, cells=measured.cells * is_placed_well).seen_from(measured.pose, _NEAR_M)

    def add_unseen_obstacle(self, world_m: Floats, stamp_s: float) -> None:
        """Seeing free ground there does not clear it."""
        self._unseen_obstacles.append((world_m, stamp_s))

    def clear_hazards(self, before_s: float) -> None:
        for grid in (self._ground, self._near):
            for kind in (Cell.BLOCKED, Cell.DROP):
                grid.forget(kind, before_s)

    def seen_from(self, pose: Pose, reach_m: float = _VIEW_M) -> FreeSpace:
        space = self._ground.seen_from(pose, reach_m)
        near = self._near.seen_from(pose, reach_m).cells
        np.copyto(space.cells, near, where=near != Cell.UNKNOWN)

        # Something that came to stand on open ground, and has not been seen lately, is taken to have moved on.
        was_free = self._once_free.seen_from(pose, reach_m).cells == Cell.FREE
        seen_lately = self._recent.seen_from(pose, reach_m).cells == Cell.BLOCKED
        space.cells[(space.cells == Cell.BLOCKED) & was_free & ~seen_lately] = Cell.ASSUMED

        if self.guard_hazards:
            guarded = self.guard_hazards.seen_from(pose, reach_m).cells
            np.copyto(space.cells, guarded, where=guarded != Cell.UNKNOWN)
        for world_m, stamp_s in self._unseen_obstacles:
            if space.stamp_s - stamp_s < _UNSEEN_OBSTACLE_S:
                space.mark(pose.to_local([world_m]), Cell.BLOCKED)
        return space

    def fenced(self, space: FreeSpace) -> FreeSpace:
        """For routes. It is left out of `seen_from`, where it would pass for a street's wall."""
        return self.fence.drawn_on(space) if self.fence else space

    def seen_close(self, pose: Pose) -> Mask:
        """The cells of `seen_from` that have been measured from so near that a kerb is never mistaken."""
        return np.asarray(self._close.seen_from(pose, _VIEW_M).cells != Cell.UNKNOWN)

    def searched(self, pose: Pose) -> Mask:
        """The cells of `seen_from` where the goal would have been recognised."""
        return np.asarray(self._searched.seen_from(pose, _VIEW_M).cells == Cell.FREE)


def _without_specks(space: FreeSpace) -> FreeSpace:
    """A small hole in one depth image would close a gap for good. The guard reports any that last."""
    _, holes, sizes, _ = cv2.connectedComponentsWithStats((space.cells == Cell.NO_RETURN).astype(np.uint8))
    is_speck = (holes > 0) & (np.take(sizes[:, cv2.CC_STAT_AREA], np.asarray(holes, np.intp)) * CELL_M**2 < _SPECK_M2)
    return replace(space, cells=np.where(is_speck, np.uint8(Cell.ASSUMED), space.cells))


def _free_at(space: FreeSpace, cells: Mask) -> FreeSpace:
    return replace(space, cells=cells.astype(np.uint8) * np.uint8(Cell.FREE))


def _grown(cells: Mask, by_m: float) -> Mask:
    side = 2 * round(by_m / CELL_M) + 1
    return np.asarray(cv2.dilate(cells.astype(np.uint8), np.ones((side, side), np.uint8)) > 0)
