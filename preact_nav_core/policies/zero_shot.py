"""A policy that needs no navigation training: the clear arc that best approaches the goal."""

import math

import numpy as np

from preact_nav_core.geometry import Action, Floats
from preact_nav_core.geometry.arcs import ARC_STEP_M, FAN_M
from preact_nav_core.geometry.free_space import CELL_M, Cell, cell_centres_m
from preact_nav_core.harness.briefing import STRAIGHT_ON_M, WORTH_FOLLOWING
from preact_nav_core.harness.records import Proposal
from preact_nav_core.observation import Goal, GoalKind, Observation
from preact_nav_core.planning.clearance import Clearance
from preact_nav_core.settings import Settings

# All by trial on development towns.
_SHORTEST_ARC_M = 0.7
_ROOMY_M = 0.9
_TURN_RAD = math.radians(55)
_ASIDE_RAD = math.radians(5)
_OPEN_M2 = 1.0
_BEHIND_RAD = math.radians(110)
_ROUGH_POSITION_REACHED_M = 5.0
_LENGTH_WEIGHT, _CROWDING_WEIGHT = 0.5, 2.0  # against a metre nearer to the target


class ZeroShot:
    """Its networks run in perception, whose free space and sightings come with the observation."""

    goal_kinds: frozenset[GoalKind] = frozenset({"text", "position", "image"})
    frame_period_s: float | None = None
    ignores_images = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.reset()

    def reset(self) -> None:
        self._turning = 0.0  # sign of a turn away from an obstacle, kept until there is a way on
        self._position_spent = False

    def propose(self, observation: Observation, goal: Goal) -> Proposal:
        frame = observation.frame
        target_m = self._target_m(observation, goal)
        bearing_rad = math.atan2(*target_m)
        if abs(bearing_rad) > _BEHIND_RAD and not self._turning:
            return Proposal(Action.turn(bearing_rad, frame.pose, frame.stamp_s), None)

        clearance = Clearance(observation.percept.free_space, self._settings)
        # No arc goes on past its closest approach to a target that is near.
        range_m = float(np.linalg.norm(target_m))
        steps = np.minimum(clearance.clear_steps(FAN_M), max(round(range_m / ARC_STEP_M), 1))
        usable = steps * ARC_STEP_M >= min(_SHORTEST_ARC_M, range_m - ARC_STEP_M)
        if not usable.any():
            return Proposal(Action.turn(self._turn_rad(clearance, bearing_rad), frame.pose, frame.stamp_s), None)
        self._turning = 0.0

        ends_m = FAN_M[np.arange(len(FAN_M)), steps]
        driven = np.arange(FAN_M.shape[1]) <= steps[:, None]
        crowding_m = np.maximum(_ROOMY_M - clearance.room_m(FAN_M), 0.0).mean(axis=1, where=driven)
        left_m = np.linalg.norm(ends_m - target_m, axis=1)
        score = _LENGTH_WEIGHT * steps * ARC_STEP_M - _CROWDING_WEIGHT * crowding_m - left_m
        best = int(np.where(usable, score, -np.inf).argmax())
        return Proposal(Action.along(FAN_M[best, : steps[best] + 1], frame.pose, frame.stamp_s), None)

    def _turn_rad(self, clearance: Clearance, bearing_rad: float) -> float:
        """First face the open ground in view. After that keep turning one way, so as not to dither."""
        if self._turning:
            return self._turning * _TURN_RAD
        space = clearance.space
        open_m = cell_centres_m(space.size)[(space.cells == Cell.FREE) & (clearance.to_hazard_m > clearance.margin_m)]
        open_rad = float(np.median(np.arctan2(*open_m.T))) if len(open_m) * CELL_M**2 > _OPEN_M2 else 0.0
        turn_rad = open_rad if abs(open_rad) > _ASIDE_RAD else math.copysign(_TURN_RAD, bearing_rad)
        self._turning = math.copysign(1.0, turn_rad)
        return turn_rad

    def _target_m(self, observation: Observation, goal: Goal) -> Floats:
        """A sighting, else the goal's position, else straight on."""
        pose, sightings = observation.frame.pose, observation.percept.sightings
        if sightings and sightings[0].probability >= WORTH_FOLLOWING:
            return pose.to_local(sightings[0].position_m)
        if goal.position_m is not None and not self._position_spent:
            is_rough = goal.exact_position_m is None
            self._position_spent = is_rough and pose.distance_to(goal.position_m) < _ROUGH_POSITION_REACHED_M
            return pose.to_local(goal.position_m)
        return np.array([0.0, STRAIGHT_ON_M])
