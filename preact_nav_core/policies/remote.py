"""A policy in another process or environment, such as OmniVLA 7B. docs/extending.md gives the protocol."""

import base64
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from preact_nav_core.geometry import WAYPOINTS, Action, Image
from preact_nav_core.harness.records import Proposal
from preact_nav_core.observation import Goal, GoalKind, Observation
from preact_nav_core.pictures import jpeg
from preact_nav_core.policies.history import History
from preact_nav_core.settings import Settings
from preact_nav_core.web import Server


class _Info(BaseModel):
    protocol: Literal[1]
    goal_kinds: frozenset[GoalKind] = Field(min_length=1)
    frames: int = Field(default=1, ge=1, le=64)
    frame_period_s: float = Field(default=1.0, ge=0.05, le=60)
    fov_deg: tuple[FiniteFloat, FiniteFloat] | None = None


class _Answer(BaseModel):
    waypoints_m: list[tuple[FiniteFloat, FiniteFloat]] = Field(min_length=WAYPOINTS, max_length=WAYPOINTS)
    stop_score: float | None = Field(default=None, ge=0, le=1)


class HttpPolicy:
    """The history is kept here, so the server needs no state and can serve several robots."""

    def __init__(self, settings: Settings) -> None:
        self._server = Server("policy", settings.policy.url, settings.policy.deadline_s)
        info = self._server.ask(_Info, "GET", "/info")
        self.goal_kinds, self.fov_deg = info.goal_kinds, info.fov_deg
        self.frame_period_s = info.frame_period_s if info.frames > 1 else None
        self._history = History[str](info.frames, info.frame_period_s)
        self._own_stop = settings.policy.own_stop

    def reset(self) -> None:
        self._history.clear()

    def propose(self, observation: Observation, goal: Goal) -> Proposal:
        now = observation.frame
        self._history.update(observation)
        frames = [
            {
                "image": image,
                "age_s": now.stamp_s - frame.stamp_s,
                "position_m": now.pose.to_local(frame.pose.position_m).tolist(),
            }
            for frame, image in zip(self._history.frames, self._history.features(_encoded), strict=True)
        ]
        wanted = {
            "text": goal.text if "text" in goal.kinds else None,
            "position_m": None if goal.position_m is None else now.pose.to_local(goal.position_m).tolist(),
            "image": None if goal.image is None else _encoded(goal.image),
        }
        answer = self._server.ask(_Answer, "POST", "/propose", json={"frames": frames, "goal": wanted})
        action = Action(np.array(answer.waypoints_m), now.pose, now.stamp_s)
        return Proposal(action, answer.stop_score if self._own_stop else None)


def _encoded(rgb: Image) -> str:
    return base64.b64encode(jpeg(rgb, 95)).decode()
