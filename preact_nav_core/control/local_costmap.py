"""What the guard remembers of the robot's surroundings: the ground as a grid, and obstacles as points."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial import KDTree

from preact_nav_core.control.obstacles import Obstacles
from preact_nav_core.control.walkers import Walkers
from preact_nav_core.geometry import Floats, Mask, Pose, ranges_of
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m, cell_ranges_m, grid_pose
from preact_nav_core.geometry.rolling_grid import RollingGrid
from preact_nav_core.perception.ranges import RangeView
from preact_nav_core.settings import Settings

_BARE_CELLS = 2  # free all round by this much, so that a pole's flicker between cells never counts as bare
_BARE_RANGE_M = 3.0  # farther off, thin things are missed
_MOVING_S = 0.8  # a walker leaves a place in less
_BESIDE_M, _PASSED_S = 1.0, 6.0  # ground beside the robot was last in view so long ago
_KNEE_M = 0.4  # a lower thing may have been missed from farther off
_NEW_THING_M = 0.3  # from all that is remembered
_ASSUMED_SPREAD = 0.3  # widening of the trusted strip per metre ahead
_HOLES_IN_A_ROW = 3  # scattered holes seldom fall on one cell so often
_SAME_THING_CELLS = 6
_HAZARDS = (Cell.BLOCKED, Cell.DROP, Cell.NO_RETURN)


@dataclass(frozen=True, eq=False)
class Hazards:
    """Points in the odometry frame."""

    obstacles_m: Floats
    moving_m: Floats
    drops_m: Floats
    no_return_m: Floats
    unseen_m: Floats
    assumed_m: Floats


class LocalCostmap:
    def __init__(self, settings: Settings, reach_m: float) -> None:
        guard = settings.guard
        self._reach_m, self._radius_m = reach_m, settings.robot.outline.radius_m
        self._memory_s = guard.camera_memory_s if guard.range_source == "camera" else guard.memory_s
        self._obstacles = Obstacles(reach_m)
        self.walkers = Walkers()
        self._ground = RollingGrid(reach_m, holes_in_a_row=_HOLES_IN_A_ROW)
        self._bare_ground = RollingGrid(reach_m)
        self._latest = FreeSpace.unknown(reach_m, Pose(), -math.inf)
        self.too_close = False

    def add_obstacles(self, view: RangeView) -> None:
        self._obstacles.add(view, self._was_bare(view.space.pose.to_world(view.obstacles_m[:, :2]), view.space.stamp_s))

    def add(self, view: RangeView) -> None:
        self.walkers.see(view)
        if view.sight:
            self.walkers.add(self._come_alongside_m(view), view.space.stamp_s)
        self.add_obstacles(view)
        self._latest, self.too_close = view.space, view.too_close

        space = self._on_odometry_grid(self._ground.without_doubts(view.space, view.doubtful))
        self._bare_ground.add(self._bare(space))

        space.cells[space.cells == Cell.BLOCKED] = Cell.UNKNOWN  # a thing says nothing of the ground under it
        self._ground.add(space)

    def hazards(self, pose: Pose, now_s: float) -> Hazards:
        for kind in (Cell.FREE, Cell.ASSUMED):
            self._ground.forget(kind, now_s - self._memory_s)

        centre = grid_pose(pose)
        ground = self._ground.seen_from(centre, self._reach_m).cells
        points_m = centre.position_m + cell_centres_m(len(ground))
        obstacles_m = self._obstacles.places_m
        return Hazards(
            obstacles_m=obstacles_m,
            moving_m=np.vstack([obstacles_m[self._was_bare(obstacles_m, now_s)], self.walkers.places_m(now_s)]),
            drops_m=points_m[ground == Cell.DROP],
            no_return_m=points_m[ground == Cell.NO_RETURN],
            unseen_m=points_m[ground == Cell.UNKNOWN],
            assumed_m=points_m[ground == Cell.ASSUMED],
        )

    def hazards_to_plan_round(self, held_at_m: Floats) -> FreeSpace:
        """Patches without a return, and what stands or drops near these places. Other cells are unknown.

        Other obstacles are left out: many are of someone who has walked out of view.
        """
        centre = grid_pose(self._latest.pose)
        space = self._ground.seen_from(centre, self._reach_m)
        space.mark(centre.to_local(self._obstacles.places_m), Cell.BLOCKED)

        held_at = FreeSpace.unknown(self._reach_m, centre, space.stamp_s)
        held_at.mark(centre.to_local(held_at_m), Cell.BLOCKED)
        is_near = _grown(held_at.cells == Cell.BLOCKED, _SAME_THING_CELLS)
        kept = (space.cells == Cell.NO_RETURN) | (is_near & np.isin(space.cells, _HAZARDS))
        space.cells[~kept] = Cell.UNKNOWN
        return space

    def is_in_view(self, world_m: Floats, within_m: float) -> bool:
        """Whether the latest measurement shows the ground at this point, or a hazard this near to it."""
        local_m = self._latest.pose.to_local(world_m)
        around_m = local_m + cell_centres_m(2 * round(within_m / CELL_M) + 1)
        return bool(self._latest.at(local_m) == Cell.FREE or np.isin(self._latest.at(around_m), _HAZARDS).any())

    def _come_alongside_m(self, view: RangeView) -> Floats:
        """Someone who overtakes enters the view at its edge, close by, and only a hand may show."""
        is_beside = (ranges_of(view.obstacles_m) < _BESIDE_M) & (view.obstacles_m[:, 2] > _KNEE_M)
        points_m = view.in_odometry(view.obstacles_m[is_beside])
        points_m = points_m[self._bare_ground.at(points_m[:, :2], view.space.stamp_s - _PASSED_S) == Cell.FREE]
        if not len(points_m):
            return points_m
        to_known_m, _ = KDTree(self._obstacles.places_m).query(points_m[:, :2])  # ground shows under a table, too
        return np.asarray(points_m[to_known_m > _NEW_THING_M])

    def _was_bare(self, world_m: Floats, now_s: float) -> Mask:
        return np.asarray(self._bare_ground.at(world_m, now_s - _MOVING_S) == Cell.FREE)

    def _bare(self, space: FreeSpace) -> FreeSpace:
        """Assumed ground counts, as someone who walks at the robot crosses that last."""
        remembered = FreeSpace.unknown(space.reach_m, space.pose, space.stamp_s)
        remembered.mark(space.pose.to_local(self._obstacles.places_m), Cell.BLOCKED)
        is_open = (space.cells == Cell.FREE) | ((space.cells == Cell.ASSUMED) & (remembered.cells == Cell.UNKNOWN))
        is_near = cell_ranges_m(space.size) < _BARE_RANGE_M
        is_bare = is_near & ~_grown(~is_open, _BARE_CELLS)
        return replace(space, cells=is_bare * np.uint8(Cell.FREE))

    def _on_odometry_grid(self, measured: FreeSpace) -> FreeSpace:
        """Resample once, so that all the grids share their cells, and trust assumed ground only straight ahead."""
        right_m, forward_m = np.moveaxis(cell_centres_m(measured.size), -1, 0)
        aside = np.abs(right_m) > self._radius_m + CELL_M + _ASSUMED_SPREAD * forward_m
        cells = np.where(aside & (measured.cells == Cell.ASSUMED), Cell.UNKNOWN, measured.cells).astype(np.uint8)
        return replace(measured, cells=cells).seen_from(grid_pose(measured.pose), self._reach_m)


def _grown(mask: Mask, cells: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * cells + 1, 2 * cells + 1))
    return cv2.dilate(mask.astype(np.uint8), disc).astype(bool)
