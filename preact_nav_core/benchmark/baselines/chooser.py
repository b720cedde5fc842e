"""What the baselines share: candidate viewpoints, and a choice among them put as a review and a revision."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, create_model

from preact_nav_core.geometry import Action
from preact_nav_core.harness.records import Attempt, Context, Feedback, Review, Revision, Rollout, Transition
from preact_nav_core.harness.revision import MIN_ADVANCE_M, objection
from preact_nav_core.reasoners.paper.message import destination, images
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.asking import Asker
from preact_nav_core.vlm.protocol import Chat, ChatError
from preact_nav_core.vlm.templates import Templates

Thought = Annotated[str, Field(json_schema_extra={"maxLength": 240})]

POLICY_LABEL = "A"
_TURNS_DEG = {"B": -30, "C": -15, "D": 15, "E": 30}
_FROM_STANDSTILL_M = np.array([[0.0, 0.0], [0.0, 1.0]])


class ViewpointChoice(BaseModel):
    thought: Thought
    viewpoint: str


@cache
def _choice_among(labels: tuple[str, ...]) -> type[ViewpointChoice]:
    offered: Any = Literal[labels]
    return create_model("Choice", __base__=ViewpointChoice, viewpoint=(offered, ...))


def viewpoints(proposal: Action, max_range_m: float) -> dict[str, Action]:
    """The proposal, and the same path turned to either side. Each is a revision that the harness would accept."""
    base = proposal
    if proposal.length_m < MIN_ADVANCE_M:
        base = Action.along(_FROM_STANDSTILL_M, proposal.pose, proposal.stamp_s)
    base = base.cut(max_range_m)
    actions = {POLICY_LABEL: proposal}
    for label, turn_deg in _TURNS_DEG.items():
        cos, sin = math.cos(math.radians(turn_deg)), math.sin(math.radians(turn_deg))
        turned = Action(base.waypoints_m @ np.array([[cos, -sin], [sin, cos]]), base.pose, base.stamp_s)
        if not objection(Revision(turned, "HIGH"), actions.values(), max_range_m):
            actions[label] = turned
    return actions


def in_words(action: Action) -> str:
    right_m, forward_m = action.waypoints_m[-1]
    range_m = math.hypot(right_m, forward_m)
    degrees = round(math.degrees(action.end_bearing_rad or math.atan2(right_m, forward_m)))
    side = f"{abs(degrees)} degrees {'right' if degrees > 0 else 'left'}" if degrees else "straight ahead"
    return f"{range_m:.1f} m, {side}" if range_m >= MIN_ADVANCE_M else f"stay and face {side}"


class Step:
    """One decision's questions. Every template gets `destination` and `viewpoints`. A failed call raises."""

    def __init__(self, asker: Asker, context: Context, actions: dict[str, Action], goal: str) -> None:
        self._asker, self._context, self._goal = asker, context, goal
        self.viewpoints = {label: in_words(action) for label, action in actions.items()}

    def ask[Model: BaseModel](
        self, operation: str, model: type[Model], *, sees: bool = False, **fields: object
    ) -> Model:
        fields = {"destination": self._goal, "viewpoints": self.viewpoints} | fields
        shown = images(self._context) if sees else []
        answer = self._asker.ask(self._context.calls, operation, shown, model, **fields)
        if isinstance(answer, ChatError):
            raise answer
        return answer

    def choose(
        self, operation: str, among: Sequence[str] = (), *, sees: bool = False, **fields: object
    ) -> ViewpointChoice:
        offered = {label: words for label, words in self.viewpoints.items() if label in among or not among}
        return self.ask(operation, _choice_among(tuple(offered)), sees=sees, viewpoints=offered, **fields)


class Chooser(ABC):
    """A Reasoner without memory tool or sandbox. Stopping stays the policy's, as it does for every method."""

    def __init__(self, settings: Settings, chat: Chat) -> None:
        templates = Templates(Path(__file__).parent / "prompts", settings.reasoner.prompts_dir)
        self._settings, self._asker = settings, Asker(settings, chat, templates)
        self._max_range_m = settings.harness.max_revision_range_m
        self._chosen: Revision | None = None
        self.reset()

    @abstractmethod
    def choose(self, step: Step) -> ViewpointChoice: ...

    def reset(self) -> None:
        self._chosen = None

    def review(self, context: Context, action: Action, earlier: Sequence[Attempt], rollout: Rollout | None) -> Review:
        if earlier:
            return Review("SUPPORTED", "It is the chosen viewpoint.")
        actions = viewpoints(action, self._max_range_m)
        try:
            choice = self.choose(Step(self._asker, context, actions, destination(context, self._settings)))
        except ChatError as error:
            return Review("UNRESOLVED", str(error), failure=error.failure)
        self._chosen = Revision(actions[choice.viewpoint], "HIGH", reason=choice.thought)
        return Review("SUPPORTED" if choice.viewpoint == POLICY_LABEL else "CONTRADICTED", choice.thought)

    def revise(self, context: Context, contradicted: Attempt, earlier: Sequence[Attempt]) -> Revision | None:
        return self._chosen

    def establish(self, context: Context) -> None:
        return None

    def assess(self, context: Context, transition: Transition) -> Feedback:
        return Feedback("UNRESOLVED")
