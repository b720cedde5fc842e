"""Makes a good policy err as learned ones do, so that what the harness mends can be measured without one."""

import math

import numpy as np

from preact_nav_core.benchmark.cache import fingerprint
from preact_nav_core.geometry import WAYPOINTS, Action, cumulative_length_m
from preact_nav_core.harness.records import Proposal
from preact_nav_core.harness.seams import Policy
from preact_nav_core.observation import Goal, Observation
from preact_nav_core.settings import Settings

_DRIFT_RAD_PER_M = math.radians(6)
_WRONG_TURN_RAD = (math.radians(60), math.radians(150))


class FaultyPolicy:
    """The first picture seeds its faults, so every method meets them at the same decisions."""

    def __init__(self, settings: Settings, policy: Policy) -> None:
        self._policy = policy
        self._rates = settings.bench.drift, settings.bench.wrong_turns, settings.bench.early_stops
        self.goal_kinds, self.frame_period_s = policy.goal_kinds, policy.frame_period_s
        self._rng: np.random.Generator | None = None

    def reset(self) -> None:
        self._policy.reset()
        self._rng = None

    def propose(self, observation: Observation, goal: Goal) -> Proposal:
        rng = self._rng = self._rng or np.random.default_rng(list(fingerprint([observation.frame.rgb], ()).encode()))
        drifts, turns, stops = rng.random(3) < self._rates
        sign, turn_rad = float(rng.choice([-1, 1])), rng.uniform(*_WRONG_TURN_RAD)
        proposal = self._policy.propose(observation, goal)
        action = proposal.action
        if turns:
            action = Action.turn(sign * turn_rad, action.pose, action.stamp_s)
        elif drifts and action.length_m:
            angles_rad = sign * _DRIFT_RAD_PER_M * cumulative_length_m(action.path_m)[-WAYPOINTS:]
            bent_m = (action.waypoints_m @ [1, 1j]) * np.exp(1j * angles_rad)
            action = Action(np.column_stack([bent_m.real, bent_m.imag]), action.pose, action.stamp_s)
        return Proposal(action, 1.0 if stops else proposal.stop_score)
