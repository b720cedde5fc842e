"""What the guard remembers of the ground near the robot.

A camera cannot see the ground at the robot's feet, so an obstacle that slips below the view is kept for as long
as the robot is near: time alone never clears it. A person who has left must not hold the robot for ever, though.
They are told from a bollard in two ways: they stood on ground that was once seen bare, or they vanished from
view while the robot stood still.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from preact_nav_core.geometry import Floats, Mask, Pose, wrap_angle
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m, cell_ranges_m
from preact_nav_core.geometry.rolling_grid import RollingGrid
from preact_nav_core.settings import Settings

_BARE_CELLS = 2  # free all round by this much, so that a pole's flicker between cells never counts as bare
_BARE_RANGE_M = 3.0  # farther off, thin things are missed
_PERSON_CELLS = 6
_MOVING_S = 0.8
_PASSER_S = 2.0
_ASSUMED_SPREAD = 0.3  # widening of the trusted strip per metre ahead
_STILL_M, _STILL_RAD, _SETTLE_S = 0.01, 0.01, 0.3


@dataclass(frozen=True, eq=False)
class Hazards:
    """Centres of cells, in the odometry frame."""

    obstacles_m: Floats
    moving_m: Floats
    drops_m: Floats
    unseen_m: Floats


class _Watch(NamedTuple):
    """Where the robot stands, and the obstacles that it has seen from there."""

    pose: Pose
    grid: Pose
    since_s: float
    seen: Mask


class LocalCostmap:
    def __init__(self, settings: Settings, reach_m: float) -> None:
        self._reach_m, self._radius_m, guard = reach_m, settings.robot.radius_m, settings.guard
        self._memory_s, self._passer_s = guard.memory_s, _PASSER_S
        if guard.range_source == "camera":  # measured once per decision, too seldom to forget anyone sooner
            self._memory_s = self._passer_s = guard.camera_memory_s
        self._ground, self._passers, self._bare, self._lately_bare = (RollingGrid(reach_m) for _ in range(4))
        self._watch: _Watch | None = None

    def add(self, measured: FreeSpace) -> None:
        space = self._on_odometry_grid(measured)
        blocked, free = space.cells == Cell.BLOCKED, space.cells == Cell.FREE
        passing = blocked & (self._bare.seen_from(space.pose, self._reach_m).cells == Cell.FREE)
        passing |= self._left_behind(measured.pose, space, blocked & ~passing)
        self._passers.add(_only(space, (space.cells == Cell.FREE, Cell.FREE), (passing, Cell.BLOCKED)))
        space.cells[passing] = Cell.FREE
        self._ground.add(space)

        near = cell_ranges_m(space.size) < _BARE_RANGE_M
        bare = _only(space, (near & ~_grown(~free, _BARE_CELLS), Cell.FREE))
        self._bare.add(bare)
        self._lately_bare.add(bare)

    def hazards(self, pose: Pose, now_s: float) -> Hazards:
        for kind in (Cell.FREE, Cell.ASSUMED):
            self._ground.forget(kind, now_s - self._memory_s)
        self._passers.forget(Cell.BLOCKED, now_s - self._passer_s)
        self._lately_bare.forget(Cell.FREE, now_s - _MOVING_S)
        centre = _grid_pose(pose)
        ground, passers, lately = (
            each.seen_from(centre, self._reach_m).cells for each in (self._ground, self._passers, self._lately_bare)
        )
        points_m = centre.position_m + cell_centres_m(len(ground))
        passing = passers == Cell.BLOCKED
        return Hazards(
            obstacles_m=points_m[passing | (ground == Cell.BLOCKED)],
            moving_m=points_m[passing & (lately == Cell.FREE)],
            drops_m=points_m[ground == Cell.DROP],
            unseen_m=points_m[ground == Cell.UNKNOWN],
        )

    def _on_odometry_grid(self, measured: FreeSpace) -> FreeSpace:
        """Resample once, so that all the maps share their cells, and trust assumed ground only straight ahead."""
        centres_m = cell_centres_m(measured.size)
        aside = np.abs(centres_m[..., 0]) > self._radius_m + CELL_M + _ASSUMED_SPREAD * centres_m[..., 1]
        cells = np.where(aside & (measured.cells == Cell.ASSUMED), Cell.UNKNOWN, measured.cells).astype(np.uint8)
        return replace(measured, cells=cells).seen_from(_grid_pose(measured.pose), self._reach_m)

    def _left_behind(self, pose: Pose, space: FreeSpace, standing: Mask) -> Mask:
        """The remembered cells of something that was seen from this very spot and has gone, so it can move."""
        if self._watch is None or not _same_spot(self._watch.pose, pose):
            self._watch = _Watch(pose, space.pose, space.stamp_s, np.zeros_like(standing))
        watch, nothing = self._watch, np.zeros_like(standing)
        # In the last centimetre of braking, a low thing can still slip out of view.
        if space.stamp_s - watch.since_s < _SETTLE_S or space.pose != watch.grid:
            return nothing
        watch.seen[standing] = True
        blocked = space.cells == Cell.BLOCKED
        gone = watch.seen & (space.cells != Cell.UNKNOWN) & ~_grown(blocked, _BARE_CELLS)
        if not gone.any():
            return nothing
        remembered = self._ground.seen_from(space.pose, self._reach_m).cells == Cell.BLOCKED
        return np.asarray(remembered & ~blocked & _grown(watch.seen, _BARE_CELLS) & _grown(gone, _PERSON_CELLS))


def _grid_pose(pose: Pose) -> Pose:
    return Pose(round(pose.x_m / CELL_M) * CELL_M, round(pose.y_m / CELL_M) * CELL_M, math.pi / 2)


def _same_spot(one: Pose, other: Pose) -> bool:
    turned_rad = abs(wrap_angle(one.yaw_rad - other.yaw_rad))
    return one.distance_to(other.position_m) < _STILL_M and turned_rad < _STILL_RAD


def _grown(mask: Mask, cells: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * cells + 1, 2 * cells + 1))
    return cv2.dilate(mask.astype(np.uint8), disc).astype(bool)


def _only(space: FreeSpace, *layers: tuple[Mask, Cell]) -> FreeSpace:
    cells = np.zeros_like(space.cells)
    for mask, kind in layers:
        cells[mask] = kind
    return replace(space, cells=cells)
