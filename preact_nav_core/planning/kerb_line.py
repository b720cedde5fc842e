"""The kerb beside the robot, taken to run on straight.

A kerb is as small as a stereo camera's error a few metres off, so the road beyond that looks like pavement. Without
this, every route would cross it there, and pass the real crossing by.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from preact_nav_core.geometry import Floats, Mask, Pose, ranges_of
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m
from preact_nav_core.planning.street import street_axis
from preact_nav_core.planning.verge import VIEW_M, Verge

_STRIP_M = (0.3, 1.1)  # past the kerb
_TRUSTED_M = 3.5
_MOUTH_M, _MOST = 0.4, 0.5  # a crossing begins where most of a square this wide is level
_ROAD_M = 8.0
_FROM_THE_WALL_M, _FROM_THE_KERB_M = 2.3, 1.3
_KEPT_WITHIN_M = (12.0, 30.0)  # across and along


class KerbLine(NamedTuple):
    pose: Pose  # on it, with the road to its right
    pavement_m: float

    def past_m(self, points_m: ArrayLike) -> Floats:
        """How far these points of the odometry frame are beyond it."""
        return np.asarray(self.pose.to_local(points_m)[..., 0])

    def in_doubt(self, space: FreeSpace, points_m: Floats) -> Mask:
        """Which of these local points are just past it, where no crossing has been seen."""
        past_m, along_m = self._place(space, points_m)
        cells = space.at(points_m)
        in_strip = (past_m > _STRIP_M[0]) & (past_m < _STRIP_M[1])
        road_m = along_m[in_strip & (cells == Cell.DROP)]
        is_between_road = (along_m > road_m.min(initial=math.inf)) & (along_m < road_m.max(initial=-math.inf))
        is_level = np.isin(cells, (Cell.FREE, Cell.ASSUMED))
        return np.asarray(in_strip & ~(is_level & (is_between_road | (ranges_of(points_m) < _TRUSTED_M))))

    def by_the_wall_m(self, space: FreeSpace, points_m: Floats) -> Floats:
        """How much nearer to the wall these local points are than a camera needs to see along it."""
        best_m = max(self.pavement_m - _FROM_THE_WALL_M, _FROM_THE_KERB_M)
        from_kerb_m = -self._place(space, points_m)[0]
        return np.asarray(np.where(from_kerb_m < self.pavement_m, np.maximum(from_kerb_m - best_m, 0), 0))

    def with_crossings_open(self, space: FreeSpace, seen_close: Mask) -> FreeSpace:
        """Seen from its side, a crossing at the foot of a ramp is a drop. Only a look from close by can tell."""
        points_m = cell_centres_m(space.size)
        past_m, along_m = self._place(space, points_m)
        at_mouth = (past_m > _STRIP_M[0]) & (past_m < _STRIP_M[0] + _MOUTH_M) & ~self.in_doubt(space, points_m)
        rows = np.floor(along_m / _MOUTH_M).astype(np.intp)
        rows -= rows.min()
        is_mouth = np.bincount(rows[at_mouth], minlength=rows.max() + 1) > _MOST * (_MOUTH_M / CELL_M) ** 2
        is_doubted = is_mouth[rows] & (past_m > 0) & (past_m < _ROAD_M) & (space.cells == Cell.DROP) & ~seen_close
        return replace(space, cells=np.where(is_doubted, np.uint8(Cell.UNKNOWN), space.cells))

    def _place(self, space: FreeSpace, points_m: Floats) -> tuple[Floats, Floats]:
        """How far past it, and how far along."""
        offsets_m = self.pose.to_local(space.pose.to_world(points_m))
        return offsets_m[..., 0], offsets_m[..., 1]


def find_kerb_line(space: FreeSpace, last: KerbLine | None) -> KerbLine | None:
    """A kerb with a wall opposite. On a crossing or at a corner there is none, and the last one still holds."""
    robot, near = space.pose, space.seen_from(space.pose, VIEW_M)
    if (axis := street_axis(near, robot.position_m)) is not None:
        for sign in (1, -1):
            street = near.seen_from(Pose(robot.x_m, robot.y_m, math.atan2(sign * axis[1], sign * axis[0])), VIEW_M)
            left, right = Verge(street, "left"), Verge(street, "right")
            if right.kerb_m and left.wall_m and not left.kerb_m:
                return KerbLine(street.pose.moved([right.kerb_m, 0.0]), left.wall_m + right.kerb_m)
    return last if last and (np.abs(last.pose.to_local(robot.position_m)) < _KEPT_WITHIN_M).all() else None
