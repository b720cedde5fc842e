"""The simplest policy, for checking a robot and as a floor for benchmarks."""

import numpy as np

from preact_nav_core.geometry import Action
from preact_nav_core.harness.records import Proposal
from preact_nav_core.observation import Goal, GoalKind, Observation
from preact_nav_core.settings import Settings


class Straight:
    """Proposes 2 m ahead and never stops."""

    goal_kinds: frozenset[GoalKind] = frozenset({"text", "position", "image"})
    frame_period_s: float | None = None
    ignores_images = True

    def __init__(self, settings: Settings) -> None:
        pass

    def reset(self) -> None:
        pass

    def propose(self, observation: Observation, goal: Goal) -> Proposal:
        frame = observation.frame
        return Proposal(Action.along(np.array([[0.0, 0.0], [0.0, 2.0]]), frame.pose, frame.stamp_s), 0.0)
