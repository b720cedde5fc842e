"""The footprint guard: how fast the robot may go along a course, given what has been measured."""

import math
from typing import Literal, NamedTuple

import numpy as np

from preact_nav_core.control.local_costmap import Hazards, LocalCostmap
from preact_nav_core.geometry import Floats, Pose, cumulative_length_m
from preact_nav_core.geometry.free_space import CELL_M, FreeSpace
from preact_nav_core.settings import Settings

Hazard = Literal["obstacle", "moving_obstacle", "drop", "unseen_ground"]

_STOP_SHORT_M = 0.12
_REACTION_S = 0.5  # covers the age of a measurement and the base's own lag
_REFRESH_S = 0.25


class FreeRun(NamedTuple):
    distance_m: float  # that may still be driven; infinite if the whole course is clear
    hazard: Hazard | None = None


class Guard:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._radius_m = settings.guard, settings.robot.radius_m
        self._braking_mps2 = settings.follower.max_acceleration_mps2
        speed_mps = settings.follower.max_speed_mps
        self.horizon_m = _STOP_SHORT_M + speed_mps * _REACTION_S + speed_mps**2 / (2 * self._braking_mps2) + 0.3
        self.reach_m = max(_REFRESH_S * speed_mps + self.horizon_m + self._radius_m + 1.0, 3.0)
        self._costmap = LocalCostmap(settings, self.reach_m)
        self._hazards: tuple[float, Hazards] | None = None

    def see(self, measured: FreeSpace) -> None:
        self._costmap.add(measured)
        self._hazards = None

    def clearance(self, course_m: Floats, pose: Pose, now_s: float) -> FreeRun:
        """`course_m` is closely spaced local points, the robot's own first."""
        if self._hazards is None or not 0 <= now_s - self._hazards[0] < _REFRESH_S:
            self._hazards = now_s, self._costmap.hazards(pose, now_s)
        hazards, margin_m = self._hazards[1], self._settings.margin_m
        checks: tuple[tuple[Hazard, Floats, float], ...] = (
            ("obstacle", hazards.obstacles_m, margin_m),
            ("moving_obstacle", hazards.moving_m, self._settings.moving_margin_m),
            ("drop", hazards.drops_m, margin_m),
            ("unseen_ground", hazards.unseen_m, -CELL_M / 2),
        )
        along_m, nearest = cumulative_length_m(course_m), FreeRun(math.inf)
        for hazard, world_m, gap_m in checks:
            keep_m = self._radius_m + gap_m
            points_m = pose.to_local(world_m)
            ranges_m = np.hypot(points_m[:, 0], points_m[:, 1])
            matter = ranges_m < along_m[-1] + keep_m
            if hazard == "unseen_ground":
                matter &= (ranges_m > keep_m) & (points_m[:, 1] > 0)  # the robot stands on the rest
            if not matter.any():
                continue
            offsets_m = course_m[:, None] - points_m[matter]
            gaps_m = np.hypot(offsets_m[..., 0], offsets_m[..., 1]).min(axis=1)
            # From inside the margin, any course that comes no closer is a way out.
            touching = np.flatnonzero(gaps_m < min(keep_m, gaps_m[0]) - 1e-4)
            if len(touching):
                distance_m = max(float(along_m[touching[0]]) - _STOP_SHORT_M, 0.0)
                if distance_m < nearest.distance_m:
                    nearest = FreeRun(distance_m, hazard)
        return nearest

    def speed_limit_mps(self, clearance: FreeRun) -> float:
        """The speed from which the robot can still react, and then brake, within the clear distance."""
        lag_mps = self._braking_mps2 * _REACTION_S
        return math.sqrt(lag_mps**2 + 2 * self._braking_mps2 * clearance.distance_m) - lag_mps
