"""Finds out before any goal is accepted whether the VLM takes the largest request that a run will send."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from preact_nav_core.geometry import Action, Camera, Image, Mount, Pose
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.records import (
    PREVIEW_FRAMES,
    Attempt,
    Context,
    Experience,
    Feedback,
    Review,
    Rollout,
    Subgoal,
)
from preact_nav_core.observation import Frame, Goal, Observation, Percept
from preact_nav_core.reasoners.paper import PaperReasoner
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.asking import Asker
from preact_nav_core.vlm.protocol import Chat, ChatError
from preact_nav_core.vlm.templates import Templates

_PHRASE = "follow the paved walkway past the parked bicycles until the entrance on the left comes into view"
_GOAL = Goal(_PHRASE)


def preflight(settings: Settings, chat: Chat, goal: Goal = _GOAL) -> str:
    """One line on what was sent and how long it took. Raises `ChatError` with the cause if the VLM failed.

    In paper mode a goal's picture is one more image, so pass the goal if there is one.
    """
    harness = settings.harness
    context = _fullest_context(settings, goal)
    if harness.mode == "paper":
        action = _action()
        rollout = Rollout(tuple(_image(settings, -index) for index in PREVIEW_FRAMES)) if harness.sandbox else None
        attempt = Attempt(action, (Review("CONTRADICTED", _PHRASE, _PHRASE, question=_PHRASE),), rollout)
        reasoner = PaperReasoner(settings, chat)
        if not reasoner.review(context, action, [attempt] * (harness.budget - 1), rollout).failure:
            # Its schema is the likeliest to be refused. A bad path is the model's fault, not the set-up's.
            reasoner.revise(context, attempt, [attempt] * (harness.budget - 2))
    else:
        templates = Templates(Path(__file__).parent / "prompts", settings.reasoner.prompts_dir)
        view = [context.observation.frame.rgb]
        Asker(settings, chat, templates).confident_choice(context.calls, "preflight", view, ("yes", "no"))
    for call in context.calls:
        if call.failure and (call.operation, call.failure) != ("revise", "unreadable"):
            raise ChatError(call.failure, call.error)
    largest = context.calls[0]
    images = f"{largest.images} image{'s' * (largest.images != 1)}"
    tokens = f" and {largest.prompt_tokens} tokens" if largest.prompt_tokens else ""
    return f"{settings.reasoner.model} answered a request of {images}{tokens} in {largest.seconds:.1f} s"


def _fullest_context(settings: Settings, goal: Goal) -> Context:
    harness, side_px = settings.harness, settings.reasoner.max_image_px
    camera = Camera.from_fov(side_px, side_px * 3 // 4, 90, Mount())
    frames = tuple(Frame(step, Pose(), _image(settings, step), camera) for step in range(harness.observed_frames))
    context = Context(goal, Observation(frames, Percept(FreeSpace.unknown(4.0, Pose(), 0.0))), step=0)
    if not harness.memory:
        return context
    feedback = Feedback("UNRESOLVED", _PHRASE)
    records = tuple(Experience(step, _action(), 1.23, _PHRASE, feedback) for step in range(harness.experience_records))
    subgoal = Subgoal(_PHRASE, _PHRASE, _PHRASE, _PHRASE, _PHRASE, latest_feedback=feedback)
    return replace(context, experience=records, subgoal=subgoal)


def _action() -> Action:
    return Action.along(np.array([[0.0, 0.0], [-1.37, 2.91]]), Pose(), 0.0)


def _image(settings: Settings, number: int) -> Image:
    """Each has its own shade, so that no cache makes the request cheaper than a real one."""
    side_px = settings.reasoner.max_image_px
    return np.full((side_px * 3 // 4, side_px, 3), 100 + number, np.uint8)
