"""What the policies that run a published network have in common."""

from abc import ABC, abstractmethod

import numpy as np

from preact_nav_core.devices import placement
from preact_nav_core.geometry import Action, Floats
from preact_nav_core.harness.records import Proposal
from preact_nav_core.observation import Frame, Goal, GoalKind, Observation
from preact_nav_core.policies.history import History
from preact_nav_core.policies.networks import Tensor, torch
from preact_nav_core.settings import Settings


class FrozenPolicy(ABC):
    goal_kinds: frozenset[GoalKind]
    frame_period_s: float | None
    fov_deg: tuple[float, float]  # the horizontal fields of view that resemble its training data

    def __init__(self, settings: Settings, *, frames: int, period_s: float, step_m: float) -> None:
        self.placement = placement(settings)
        self.device = self.placement.device
        if self.device.type == "cuda":
            # By default, cuDNN rounds a float32 convolution's inputs to 10 bits. The switch is for the whole process.
            torch.backends.cudnn.allow_tf32 = False
        self.frame_period_s = period_s
        self.step_m = settings.policy.step_m or step_m
        self.history = History[Tensor](frames, period_s)
        self._own_stop = settings.policy.own_stop

    def reset(self) -> None:
        self.history.clear()

    def propose(self, observation: Observation, goal: Goal) -> Proposal:
        frame = observation.frame
        self.history.update(observation)
        with torch.inference_mode():
            steps, stop_logit = self.predict(frame, goal)
        stop_score = float(stop_logit.double().sigmoid()) if stop_logit is not None and self._own_stop else None
        return Proposal(Action(steps.double().cpu().numpy() * self.step_m, frame.pose, frame.stamp_s), stop_score)

    def tensor(self, values: Floats) -> Tensor:
        return torch.tensor(np.asarray(values), dtype=torch.float32, device=self.device)

    @abstractmethod
    def predict(self, frame: Frame, goal: Goal) -> tuple[Tensor, Tensor | None]:
        """Eight (right, forward) positions in steps, and the logit of stopping if there is one."""


def from_forward_left(positions: Tensor) -> Tensor:
    return torch.stack([-positions[:, 1], positions[:, 0]], dim=1)
