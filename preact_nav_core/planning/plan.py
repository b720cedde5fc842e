"""One decision's route, and how well an action follows it."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from preact_nav_core.geometry import Action, Floats, Pose, length_m, points_along, resample, wrap_angle
from preact_nav_core.geometry.arcs import ARC_LENGTH_M, ARC_STEP_M, FAN_M
from preact_nav_core.planning.clearance import SLACK_M, Clearance
from preact_nav_core.planning.glance import Glances
from preact_nav_core.planning.kerb_line import KerbLine
from preact_nav_core.planning.targets import Target

# By trial on development towns.
_LONGEST_LEG_M, _SHORTEST_LEG_M = 8.0, 1.0
_SETTING_OFF_M, _PIECES_M = 0.4, (2.0, 1.0, 0.5)
_JUDGED_M = 3.0  # the next decision replaces the rest of an action
_ENOUGH_ADVANCE = 0.65  # of the distance driven
_SAME_WAY_RAD = math.radians(35)
_PASSES_WITHIN_M = 2.0
_NEARER_THE_WALL_M = 0.45

_SIGHT_LINE_POINTS = 40  # every second cell, on the longest leg


@dataclass(frozen=True, eq=False)
class Plan:
    pose: Pose
    clearance: Clearance
    targets: list[Target]  # the one being followed first
    kerb: KerbLine | None = None
    glances: Glances = field(default_factory=Glances)
    look_rad: float | None = None  # a bearing to face before anything else
    chosen_by_vlm: bool = False
    leads: bool = True  # if not, it contradicts nothing, and only says which way to go round a conflict

    @property
    def target(self) -> Target | None:
        return self.targets[0] if self.targets else None

    @cached_property
    def route_m(self) -> Floats:
        """With no target, straight on."""
        if self.target:
            return self.target.route_m
        return resample(np.array([[0.0, 0.0], [0.0, _LONGEST_LEG_M]]), ARC_STEP_M)

    @cached_property
    def leg_end_m(self) -> Floats:
        """The route's next corner: its farthest point that can be reached in a straight line."""
        points_m = self.route_m[: round(_LONGEST_LEG_M / ARC_STEP_M) + 1]
        lines_m = points_m[:, None] * np.linspace(0, 1, _SIGHT_LINE_POINTS)[:, None]
        in_sight = self.clearance.room_m(lines_m).min(axis=1) >= self.clearance.needed_m - ARC_STEP_M
        in_sight[: round(_SHORTEST_LEG_M / ARC_STEP_M)] = True
        return np.asarray(points_m[np.logical_and.accumulate(in_sight)][-1])

    @cached_property
    def way_rad(self) -> float:
        """The bearing to face before driving on. Close to an obstacle, the route first leads away from its corner."""
        if self.look_rad is not None:
            return self.look_rad
        first_m = resample(np.array([[0.0, 0.0], self.leg_end_m]), ARC_STEP_M)[: round(_SHORTEST_LEG_M / ARC_STEP_M)]
        is_tight = self.clearance.room_m(first_m).min() < self.clearance.needed_m - SLACK_M
        return math.atan2(*(points_along(self.route_m, _SETTING_OFF_M) if is_tight else self.leg_end_m))

    def clear_paths_m(self) -> list[Floats]:
        """The clear part of each arc, and of the route itself for gaps that no arc fits. The best comes first."""
        route_m = points_along(self.route_m, np.arange(FAN_M.shape[1]) * ARC_STEP_M)
        paths_m = np.concatenate([FAN_M, route_m[None]])
        steps = self.clearance.clear_steps(paths_m)
        clear_m = [path_m[: count + 1] for path_m, count in zip(paths_m, steps, strict=True)]
        # Eight waypoints cut the corners of a long route, but follow a short piece closely.
        clear_m += [clear_m[-1][: round(piece_m / ARC_STEP_M) + 1] for piece_m in _PIECES_M]
        return sorted(clear_m, key=self.gain_m, reverse=True)

    def is_advanced_by(self, action: Action) -> bool:
        if not self.leads or (self.target is None and self.look_rad is None):
            return True
        if not action.length_m:
            return _is_like(action.end_bearing_rad or 0.0, self.way_rad)
        if self.look_rad is not None:
            return False
        path_m = self.judged_part_m(action)
        return self.gain_m(path_m) >= _ENOUGH_ADVANCE * length_m(path_m) and not self.strays_to_the_wall(path_m)

    def judged_part_m(self, action: Action) -> Floats:
        return action.cut(min(_JUDGED_M, max(length_m(self.route_m), _SHORTEST_LEG_M))).path_m

    def leads_past(self, local_m: Floats) -> bool:
        """Whether the route sets off towards this point, and passes near it."""
        nearest_m = float(np.linalg.norm(self.route_m - local_m, axis=1).min())
        return _is_like(math.atan2(*local_m), math.atan2(*self.leg_end_m)) and nearest_m < _PASSES_WITHIN_M

    def strays_to_the_wall(self, path_m: Floats) -> bool:
        """From there, a search would pass signs and doors without seeing them."""
        if self.kerb is None or (self.target and self.target.kind in ("position", "pointed")):
            return False
        ends_m = np.array([path_m[-1], points_along(self.route_m, length_m(path_m))])
        own_m, routes_m = self.kerb.by_the_wall_m(self.clearance.space, ends_m)
        return bool(own_m - routes_m > _NEARER_THE_WALL_M)

    def gain_m(self, path_m: Floats) -> float:
        return gain_along_m(self.route_m, path_m)


def gain_along_m(route_m: Floats, path_m: Floats) -> float:
    """Metres gained along a route with a point every `ARC_STEP_M`, less how far the path ends from it."""
    off_m = np.linalg.norm(route_m[: round(2 * ARC_LENGTH_M / ARC_STEP_M)] - path_m[-1], axis=1)
    return float(off_m.argmin() * ARC_STEP_M - off_m.min())


def _is_like(bearing_rad: float, other_rad: float) -> bool:
    return abs(wrap_angle(bearing_rad - other_rad)) < _SAME_WAY_RAD
