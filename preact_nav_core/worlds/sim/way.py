"""The lots and junctions that someone passes who sets off along a street."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.language.steps import Side
from preact_nav_core.worlds.sim.furniture import pick
from preact_nav_core.worlds.sim.streets import ROAD_M
from preact_nav_core.worlds.sim.town import Site

_STREET_AHEAD_M = 45.0  # the least that is left before the street's dead end
_BEFORE_A_CORNER_M = 8.0


@dataclass(frozen=True, eq=False)
class Way:
    """`pose` is in the middle of a pavement and faces along it. Lots are indices into the site's, the nearest first."""

    site: Site
    pose: Pose
    wall_side: Side

    @property
    def kerb_side(self) -> Side:
        return "left" if self.wall_side == "right" else "right"

    def ahead_m(self, lot: int) -> float:
        return float(self.pose.to_local(self.site.lots[lot].pen.origin_m)[1])

    def own(self, nearest_m: float, farthest_m: float) -> list[int]:
        return self._row(self.site.streets.pavement_m / 2, nearest_m, farthest_m)

    def across(self, nearest_m: float, farthest_m: float) -> list[int]:
        return self._row(-ROAD_M - 1.5 * self.site.streets.pavement_m, nearest_m, farthest_m)

    def line_m(self, length_m: float) -> Floats:
        return self.pose.to_world([[0.0, ahead_m] for ahead_m in np.arange(0, length_m)])

    def junctions_m(self) -> list[float]:
        """How far ahead each side street's first building line is."""
        lines = (
            self.pose.to_local(road.pen.origin_m)[1]
            for road in self.site.streets.roads
            if self._crosses(road.pen.yaw_rad)
        )
        half_m = ROAD_M / 2 + self.site.streets.pavement_m
        return sorted(float(line_m - half_m) for line_m in lines if line_m > half_m)

    def turned(self, junction_m: float, side: Side) -> "Way":
        """Along the nearer pavement of that side street, from where its buildings begin."""
        pavement_m, sign = self.site.streets.pavement_m, 1 if side == "right" else -1
        aside_m = pavement_m / 2 if side == self.wall_side else ROAD_M + 1.5 * pavement_m
        x_m, y_m = self.pose.to_world([sign * aside_m, junction_m + pavement_m / 2]).tolist()
        return replace(self, pose=Pose(x_m, y_m, self.pose.yaw_rad - sign * math.pi / 2), wall_side=side)

    def _crosses(self, yaw_rad: float) -> bool:
        return abs(math.cos(yaw_rad - self.pose.yaw_rad)) < 0.5

    def _row(self, towards_wall_m: float, nearest_m: float, farthest_m: float) -> list[int]:
        right_m = towards_wall_m if self.wall_side == "right" else -towards_wall_m
        in_row = [
            index
            for index, lot in enumerate(self.site.lots)
            if abs(self.pose.to_local(lot.pen.origin_m)[0] - right_m) < 0.1 and not self._crosses(lot.pen.yaw_rad)
        ]
        return sorted((lot for lot in in_row if nearest_m <= self.ahead_m(lot) <= farthest_m), key=self.ahead_m)


def set_off(site: Site, rng: Generator) -> Way:
    """From anywhere along a block that has a good length of street ahead."""
    while True:
        side, is_reversed = pick(rng, site.streets.sides), bool(rng.random() < 0.5)
        along_m = rng.uniform(1.0, side.length_m - _BEFORE_A_CORNER_M)
        x_m, y_m = side.pen.point(side.length_m - along_m if is_reversed else along_m, -site.streets.pavement_m / 2)
        pose = Pose(x_m, y_m, math.remainder(side.pen.yaw_rad + math.pi * is_reversed, math.tau))
        way = Way(site, pose, "right" if is_reversed else "left")
        if way.own(_STREET_AHEAD_M, math.inf):
            return way
