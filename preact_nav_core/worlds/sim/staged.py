"""Views of a simulated town whose right answers are known, for grading a VLM."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from preact_nav_core.geometry import Action, Floats, Pose, resample
from preact_nav_core.geometry.arcs import ARC_STEP_M, FAN_M
from preact_nav_core.observation import Frame, Goal
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.ground import ROUTE_CLEARANCE_M, Ground
from preact_nav_core.worlds.sim.simulator import Simulator
from preact_nav_core.worlds.sim.town import Place

_PATHS_M = FAN_M[:, : round(3.0 / ARC_STEP_M) + 1]
_WIDEST_RAD = math.radians(35)  # both paths end well inside the picture
_ASIDE_RAD = math.radians(25)
_EARLIER_M = (0.6, 0.3, 0.0)
_NEAR_M, _FAR_M, _MOVE_M = 2.5, 7.0, 2.0


@dataclass(frozen=True, eq=False)
class Stage:
    """Poses are in the town's frame. The town is level and bare and nobody walks about, so the answers hold."""

    goal: Goal
    ground: Ground
    frames: tuple[Frame, ...]  # where the robot could take either path
    clear: Action
    blocked: Action  # ends in an obstacle or on the road
    goal_m: tuple[float, float]
    look_alike_m: tuple[float, float]
    arriving: tuple[Frame, Frame]  # before and after a move that ends in front of the goal
    still_far: tuple[Frame, Frame]
    at_look_alike: Frame
    aside: Frame  # a few steps from the goal, which is off the middle of the picture

    def is_drivable(self, action: Action, radius_m: float) -> bool:
        return bool(self.ground.clearance_m(resample(action.world_path_m, ARC_STEP_M)).min() >= radius_m)


def stages(settings: Settings, first_seed: int) -> Iterator[Stage]:
    """One for each town from this seed on that has room for every view."""
    settings = settings.changed({"sim.people": False, "sim.depth": False, "sim.rough": False, "sim.clutter": False})
    for seed in count(first_seed):
        with closing(Simulator(settings, seed)) as simulator:
            stage = _stage(simulator)
        if stage:
            yield stage


def _stage(simulator: Simulator) -> Stage | None:
    scenario = simulator.scenario
    town, ground = scenario.town, scenario.ground
    fork = _fork(ground, resample(scenario.reference_m, 0.5), np.random.default_rng(scenario.seed))
    near, far = (_facing(town.goal, away_m, ground) for away_m in (_NEAR_M, _FAR_M))
    other = _facing(town.look_alike, _NEAR_M, ground)
    if not (fork and near and far and other):
        return None

    def view(pose: Pose, back_m: float = 0.0) -> Frame:
        x_m, y_m = pose.to_world([0.0, -back_m]).tolist()
        simulator.pose = simulator.odometry = Pose(x_m, y_m, pose.yaw_rad)
        return simulator.frame()

    pose, clear_m, blocked_m = fork
    return Stage(
        goal=Goal(scenario.text),
        ground=ground,
        frames=tuple(view(pose, back_m) for back_m in _EARLIER_M),
        clear=Action.along(clear_m, pose, 0.0),
        blocked=Action.along(blocked_m, pose, 0.0),
        goal_m=town.goal.pen.origin_m,
        look_alike_m=town.look_alike.pen.origin_m,
        arriving=(view(near, _MOVE_M), view(near)),
        still_far=(view(far, _MOVE_M), view(far)),
        at_look_alike=view(other),
        aside=view(replace(near.moved([0.0, -_MOVE_M]), yaw_rad=near.yaw_at((-1) ** scenario.seed * _ASIDE_RAD))),
    )


def _fork(ground: Ground, route_m: Floats, rng: np.random.Generator) -> tuple[Pose, Floats, Floats] | None:
    """A pose on the route with one plainly clear path and one plainly blocked, each as straight as can be had."""
    bearings_rad = np.abs(np.arctan2(*_PATHS_M[:, -1].T))
    paths_m = _PATHS_M[[index for index in bearings_rad.argsort() if bearings_rad[index] < _WIDEST_RAD]]
    for index in rng.permutation(len(route_m) - 1):
        (x_m, y_m), (next_x_m, next_y_m) = route_m[index : index + 2].tolist()
        pose = Pose(x_m, y_m, math.atan2(next_y_m - y_m, next_x_m - x_m) + rng.uniform(-0.6, 0.6))
        room_m = ground.clearance_m(pose.to_world(paths_m))
        clear, blocked = room_m.min(axis=1) >= ROUTE_CLEARANCE_M, (room_m[:, -5:] < 0).all(axis=1)
        if clear.any() and blocked.any() and _came_freely(pose, _EARLIER_M[0], ground):
            return pose, paths_m[clear.argmax()], paths_m[blocked.argmax()]
    return None


def _facing(place: Place, away_m: float, ground: Ground) -> Pose | None:
    """A pose on the pavement that looks at the place, as squarely as there is room for."""
    for degrees in (0, 30, -30, 50, -50, 65, -65, 75, -75):
        slant_rad = math.radians(degrees)
        x_m, y_m = place.pen.point(away_m * math.sin(slant_rad), -away_m * math.cos(slant_rad))
        pose = Pose(x_m, y_m, math.atan2(place.pen.origin_m[1] - y_m, place.pen.origin_m[0] - x_m))
        if _came_freely(pose, _MOVE_M, ground) and ground.is_clear(pose.position_m, place.stand_m, 0.2):
            return pose
    return None


def _came_freely(pose: Pose, from_m: float, ground: Ground) -> bool:
    return ground.is_clear(pose.to_world([0.0, -from_m]), pose.position_m, 0.3)
