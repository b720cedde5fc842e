"""The footprint guard: how fast the robot may go along a course, given what has been measured."""

import math
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from preact_nav_core.control.local_costmap import Hazards, LocalCostmap
from preact_nav_core.geometry import Floats, Pose, bearings_of, cumulative_length_m, ranges_of
from preact_nav_core.geometry.free_space import CELL_M, FreeSpace
from preact_nav_core.perception.ranges import RangeView
from preact_nav_core.settings import Settings

if TYPE_CHECKING:
    from preact_nav_core.geometry.fence import Fence

Hazard = Literal["obstacle", "moving_obstacle", "drop", "no_return", "unseen_ground", "geofence"]

_STOP_SHORT_M = 0.12  # a cell, and one step of a course
_REACTION_S = 0.5  # covers the age of a measurement and the base's own lag
_REFRESH_S = 0.25
_PAST_BRAKING_M = 0.3
_SPARE_REACH_M, _LEAST_REACH_M = 1.0, 3.0  # so that ground is seen several times before it is needed
_TURN_STEP_RAD = 0.05  # 5 cm at a corner 1 m out
_NO_CLOSER_M = 1e-4


class FreeRun(NamedTuple):
    distance_m: float  # that may still be driven; infinite if the whole course is clear
    hazard: Hazard | None = None
    hazard_m: Floats | None = None  # where it is, in the odometry frame
    seen_m: float = math.inf  # how much of the course crosses only ground that has been seen


class _Course(NamedTuple):
    """Closely spaced local poses, the robot's own first."""

    points_m: Floats
    bearings_rad: Floats


class Guard:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._outline = settings.guard, settings.robot.outline
        self._braking_mps2 = settings.follower.max_acceleration_mps2
        speed_mps = settings.follower.max_speed_mps
        stopping_m = speed_mps * _REACTION_S + speed_mps**2 / (2 * self._braking_mps2)
        self.horizon_m = _STOP_SHORT_M + stopping_m + _PAST_BRAKING_M
        needed_m = _REFRESH_S * speed_mps + self.horizon_m + self._outline.radius_m
        self.reach_m = max(needed_m + _SPARE_REACH_M, _LEAST_REACH_M)
        self.costmap = LocalCostmap(settings, self.reach_m)
        self.fence: Fence | None = None
        self._kept: tuple[float, Hazards] | None = None

    def see(self, view: RangeView) -> None:
        self.costmap.add(view)
        self._kept = None

    def add_obstacles(self, local_m: Floats, eye_m: Floats, pose: Pose, stamp_s: float) -> None:
        """From pictures, which say nothing of the rest of the ground. Each has a height that it reaches, or zero."""
        space = FreeSpace.unknown(self.reach_m, pose, stamp_s)
        self.costmap.add_obstacles(RangeView(space, local_m * [1, 1, 0], tops_m=local_m, eye_m=eye_m))
        self._kept = None

    def add_steps(self, local_m: Floats, pose: Pose, stamp_s: float) -> None:
        """From pictures: where somebody has just stepped, each with a height."""
        steps_m = np.column_stack([pose.to_world(local_m[:, :2]), local_m[:, 2]])
        self.costmap.walkers.add(steps_m, stamp_s)
        self._kept = None

    def clearance(self, course_m: Floats, pose: Pose, now_s: float) -> FreeRun:
        """`course_m` is closely spaced local points, the robot's own first."""
        if self.costmap.too_close:
            return FreeRun(0.0, "no_return")
        hazards = self._hazards(pose, now_s)
        course = _Course(course_m, _bearings_rad(course_m))
        free_m = np.maximum(cumulative_length_m(course_m) - _STOP_SHORT_M, 0.0)

        nearest = FreeRun(math.inf)
        if self.fence and math.isfinite(clear_m := self.fence.clear_m(pose.to_world(course_m))):
            nearest = FreeRun(max(clear_m - _STOP_SHORT_M, 0.0), "geofence")
        for hazard, world_m, gap_m in self._solid(hazards):
            touch = self._first_touch(course, pose.to_local(world_m), gap_m)
            if touch and free_m[touch[0]] < nearest.distance_m:
                nearest = FreeRun(float(free_m[touch[0]]), hazard, world_m[touch[1]])

        if (touch := self._first_on(course, pose, hazards.unseen_m)) and free_m[touch[0]] < nearest.distance_m:
            nearest = FreeRun(float(free_m[touch[0]]), "unseen_ground")
        if touch := self._first_on(course, pose, hazards.assumed_m):
            nearest = nearest._replace(seen_m=float(free_m[touch[0]]))
        return nearest

    def turn_clearance(self, left_rad: float, pose: Pose, now_s: float) -> tuple[float, Hazard | None]:
        """How much of a turn on the spot may be made, and what stops the rest. A round robot sweeps nothing."""
        clear_rad: float = abs(left_rad)
        blocker: Hazard | None = None
        if self._outline.is_round:
            return clear_rad, blocker
        turns_rad = np.arange(0.0, abs(left_rad) + _TURN_STEP_RAD, _TURN_STEP_RAD)
        course = _Course(np.zeros((len(turns_rad), 2)), -math.copysign(1, left_rad) * turns_rad)
        for hazard, world_m, gap_m in self._solid(self._hazards(pose, now_s)):
            touch = self._first_touch(course, pose.to_local(world_m), gap_m)
            if touch and turns_rad[touch[0] - 1] < clear_rad:
                clear_rad, blocker = float(turns_rad[touch[0] - 1]), hazard
        return clear_rad, blocker

    def speed_limit_mps(self, run: FreeRun) -> float:
        """Ground that has never been seen is crossed at a crawl."""
        over_assumed_mps = max(self._stopping_speed_mps(run.seen_m), self._settings.crawl_speed_mps)
        return min(self._stopping_speed_mps(run.distance_m), over_assumed_mps)

    def _stopping_speed_mps(self, distance_m: float) -> float:
        """The speed from which the robot can still react, and then brake, within this distance."""
        lag_mps = self._braking_mps2 * _REACTION_S
        return math.sqrt(lag_mps**2 + 2 * self._braking_mps2 * distance_m) - lag_mps

    def _hazards(self, pose: Pose, now_s: float) -> Hazards:
        if self._kept is None or not 0 <= now_s - self._kept[0] < _REFRESH_S:
            self._kept = now_s, self.costmap.hazards(pose, now_s)
        return self._kept[1]

    def _solid(self, hazards: Hazards) -> tuple[tuple[Hazard, Floats, float], ...]:
        """Each kind that is kept at a distance, with that distance."""
        margin_m = self._settings.margin_m
        return (
            ("obstacle", hazards.obstacles_m, margin_m),
            ("moving_obstacle", hazards.moving_m, self._settings.moving_margin_m),
            ("drop", hazards.drops_m, margin_m),
            ("no_return", hazards.no_return_m, margin_m),
        )

    def _first_on(self, course: _Course, pose: Pose, cells_m: Floats) -> tuple[int, int] | None:
        """Where the course first covers one of these cells. The robot stands on some already."""
        local_m = pose.to_local(cells_m)
        local_m = local_m[local_m[:, 1] > 0]
        return self._first_touch(course, local_m, -CELL_M / 2, only_new=True)

    def _first_touch(
        self, course: _Course, points_m: Floats, gap_m: float, *, only_new: bool = False
    ) -> tuple[int, int] | None:
        """The first pose of the course that comes within `gap_m` of one of the local points, and that point."""
        farthest_m = np.linalg.norm(course.points_m, axis=1).max() + self._outline.radius_m + gap_m
        near = np.flatnonzero(ranges_of(points_m) < farthest_m)
        if not len(near):
            return None
        offsets_m: Floats = points_m[near] - course.points_m[:, None]
        if not self._outline.is_round:
            cos, sin = np.cos(course.bearings_rad), np.sin(course.bearings_rad)
            offsets_m = offsets_m @ np.moveaxis(np.array([[cos, sin], [-sin, cos]]), -1, 0)
        gaps_m = self._outline.gap_m(offsets_m)

        # From inside the margin, any course that comes no closer is a way out. Each point is judged by itself, or
        # one that is very near would excuse all the others.
        limits_m = np.minimum(gaps_m[0], gap_m) - _NO_CLOSER_M
        if only_new:
            limits_m[gaps_m[0] < gap_m] = -math.inf
        poses, points = np.nonzero(gaps_m < limits_m)
        return (int(poses[0]), int(near[points[0]])) if len(poses) else None


def _bearings_rad(course_m: Floats) -> Floats:
    """Where the robot faces at each point."""
    return np.concatenate([[0.0], bearings_of(np.diff(course_m, axis=0))])
