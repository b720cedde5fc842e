"""A stand-in for a leading VLM that answers from the simulator's truth. Its figures are upper bounds.

It knows the shortest route, even to a goal that it cannot see. Its wrong answers are independent and at random, where a
real model's would repeat.
"""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np

from preact_nav_core.benchmark.controls import Abstains
from preact_nav_core.benchmark.oracles import Oracle
from preact_nav_core.geometry import Floats, resample
from preact_nav_core.harness.episode import has_visited
from preact_nav_core.planning.lead import Kind
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.points import Points
from preact_nav_core.vlm.protocol import Part, Reply
from preact_nav_core.worlds.sim.simulator import Simulator

_STEP_M = 0.25
_POINTS_AHEAD_M = (2.5, 9.0)
_ARRIVED_M, _RECOGNISED_M = 2.0, 9.0
_GOAL_HEIGHT_M = 0.7
_ON_IT_M = 1.0  # between the goal and what the camera shows at its pixel
_ROOM_M = 0.1
_STREAM = 21


class OracleVlm(Oracle, Abstains):
    """It must be asked at the moment of its picture."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def watch(self, simulator: Simulator) -> None:
        self._simulator, self._route_m = simulator, resample(simulator.scenario.reference_m, _STEP_M)
        self._rng = np.random.default_rng([simulator.scenario.seed, _STREAM])

    def complete(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int) -> Reply:
        is_wrong = self._rng.random() < self._settings.bench.oracle_errors
        kind, shares, turn_deg = self._guess() if is_wrong else self._truth()
        height, width = next(part for part in message if not isinstance(part, str)).shape[:2]
        point = None if shares is None else Points.of(self._settings.reasoner, width, height).written(shares)
        return Reply(json.dumps({"note": "", "action": kind, "point": point, "turn_deg": turn_deg}))

    def _guess(self) -> tuple[str, Floats | None, float | None]:
        return str(self._rng.choice(get_args(Kind))), self._rng.random(2), round(self._rng.uniform(-180, 180))

    def _truth(self) -> tuple[str, Floats | None, float | None]:
        simulator = self._simulator
        scenario, pose = simulator.scenario, simulator.pose
        if scenario.is_absent:
            return "keep_on", None, None
        ahead_m = self._route_ahead_m()
        if has_visited(simulator.path_m, scenario.stops_m):
            if len(ahead_m) * _STEP_M < _RECOGNISED_M and (shares := self._goal_in_view()) is not None:
                return "goal_here", shares, None
            if pose.distance_to(self._route_m[-1]) < _ARRIVED_M:
                return "arrived", None, None

        nearest, farthest = (round(each_m / _STEP_M) for each_m in _POINTS_AHEAD_M)
        ahead_m = ahead_m[min(nearest, len(ahead_m) - 1) : farthest]
        for point_m in ahead_m[::-1]:
            shares = self._shares(np.append(pose.to_local(point_m), 0.0))
            if shares is not None and scenario.ground.is_clear(pose.position_m, point_m, _ROOM_M):
                return "go_by", shares, None
        turn_rad = pose.bearing_to(ahead_m[0])
        is_in_view = abs(turn_rad) < simulator.camera.horizontal_fov_rad / 3
        return ("keep_on", None, None) if is_in_view else ("turn", None, round(math.degrees(turn_rad)))

    def _route_ahead_m(self) -> Floats:
        """From the point nearest to the robot, to the next stop that is still to be made."""
        route_m, simulator, first = self._route_m, self._simulator, 0
        stops_m = simulator.scenario.stops_m
        for count, stop_m in enumerate(stops_m, 1):
            index = first + int(np.linalg.norm(route_m[first:] - stop_m, axis=1).argmin())
            if not has_visited(simulator.path_m, stops_m[:count]):
                route_m = route_m[: index + 1]
                break
            first = index
        route_m = route_m[first:]
        return route_m[np.linalg.norm(route_m - simulator.pose.position_m, axis=1).argmin() :]

    def _goal_in_view(self) -> Floats | None:
        simulator = self._simulator
        local_m = np.append(simulator.pose.to_local(self._route_m[-1]), 0.0)
        thing_m = np.append(simulator.pose.to_local(simulator.scenario.town.goal.pen.origin_m), _GOAL_HEIGHT_M)
        is_a_thing = math.dist(thing_m[:2], local_m[:2]) < _ARRIVED_M + _ON_IT_M
        is_in_sight = simulator.scenario.ground.is_clear(simulator.pose.position_m, self._route_m[-1], _ROOM_M)
        return self._shares(thing_m if is_a_thing else local_m) if is_in_sight else None

    def _shares(self, local_m: Floats) -> Floats | None:
        camera = self._simulator.camera
        pixel = camera.project(local_m)
        return np.asarray(pixel / [camera.width, camera.height]) if camera.contains(pixel) else None
