"""Where a thing is, from one view or several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from preact_nav_core.geometry import Floats
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace
from preact_nav_core.perception.measurement import RangeSource

_SAME_BEARING_RAD = math.radians(8)
_ASIDE_M = 0.5  # the error of a line of sight: two views seldom pick the same point of a thing
_NEAREST_GUESS_M = 3.0
_MOST_MOVED_M, _A_CAR_M, _ITS_FOOT_M = 10.0, 2.5, 0.8


@dataclass(frozen=True, eq=False)
class Fix:
    """Where a thing is, in the odometry frame."""

    position_m: Floats
    height_m: float
    variance_m2: float  # along the line of sight
    source: RangeSource
    seen_from_m: Floats

    @property
    def nearest_m(self) -> float:
        """From where it was seen, it can hardly be nearer than this."""
        return math.dist(self.position_m, self.seen_from_m) - 2 * math.sqrt(self.variance_m2)

    def is_in_line_with(self, point_m: Floats) -> bool:
        own_m, other_m = self.position_m - self.seen_from_m, point_m - self.seen_from_m
        return bool(own_m @ other_m >= math.cos(_SAME_BEARING_RAD) * np.linalg.norm(own_m) * np.linalg.norm(other_m))

    def may_be_at(self, point_m: Floats) -> bool:
        return self.is_in_line_with(point_m) and math.dist(point_m, self.seen_from_m) > self.nearest_m

    def past_the_ground(self, space: FreeSpace) -> "Fix":
        """Moved along its line of sight to where pavement and road end, past whatever stands in the road."""
        sight = (self.position_m - self.seen_from_m) / math.dist(self.position_m, self.seen_from_m)
        along_m = np.arange(-_ITS_FOOT_M, _MOST_MOVED_M, CELL_M)
        cells = space.at(space.pose.to_local(self.position_m + along_m[:, None] * sight))
        moved_m, road_m = 0.0, -math.inf
        for at_m, cell in zip(along_m.tolist(), cells.tolist(), strict=True):
            is_a_wall = cell == Cell.BLOCKED and at_m - road_m > _ITS_FOOT_M
            if is_a_wall or at_m - moved_m > _A_CAR_M:
                break
            road_m = at_m if cell == Cell.DROP else road_m
            moved_m = max(at_m, moved_m) if cell in (Cell.FREE, Cell.DROP) else moved_m
        return replace(self, position_m=self.position_m + moved_m * sight)

    def fused(self, newer: "Fix", ageing: float = 1.0, weight: float = 1.0) -> "Fix":
        """A Kalman update. `ageing` multiplies the old variance, and `weight` divides the new one."""
        old_m2 = self.variance_m2 * ageing
        gain = old_m2 / (old_m2 + newer.variance_m2 / weight)
        return Fix(
            self.position_m + gain * (newer.position_m - self.position_m),
            self.height_m + gain * (newer.height_m - self.height_m),
            (1 - gain) * old_m2,
            newer.source,
            newer.seen_from_m,
        )


def triangulated(guesses: Sequence[Fix]) -> Fix:
    """Where their lines of sight cross. Guesses share their error in range, so only the newest one's counts."""
    newest = guesses[-1]
    information, weighted_m = np.zeros((2, 2)), np.zeros(2)
    for guess in guesses:
        sight = guess.position_m - guess.seen_from_m
        sight = sight / np.linalg.norm(sight)
        along = np.outer(sight, sight)
        own = (np.eye(2) - along) / _ASIDE_M**2 + along * (guess is newest) / guess.variance_m2
        information += own
        weighted_m += own @ guess.position_m
    covariance_m2 = np.linalg.inv(information)
    position_m = covariance_m2 @ weighted_m
    if (position_m - newest.seen_from_m) @ sight < min(_NEAREST_GUESS_M, newest.nearest_m):
        return newest  # the lines are of different things
    return replace(newest, position_m=position_m, variance_m2=float(sight @ covariance_m2 @ sight))
