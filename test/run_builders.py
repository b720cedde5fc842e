"""Decisions and run folders for tests of recording and reporting."""

import numpy as np
from builders import ORIGIN, action_to, frame, observation

from preact_nav_core.geometry import Action, Pose
from preact_nav_core.harness.episode import Ending
from preact_nav_core.harness.records import (
    Attempt,
    Belief,
    Candidate,
    Context,
    Decision,
    Experience,
    Feedback,
    Review,
    Revision,
    Rollout,
    Subgoal,
)
from preact_nav_core.observation import Goal
from preact_nav_core.report.writer import RunWriter
from preact_nav_core.runs import episode_snapshot, snapshot
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import ModelCall

STORIES = ("plain", "revised", "plain", "previewed", "held")


def decision(step=0, story="plain", text="the red door", pose=ORIGIN, rgb=None):
    """`text` is the goal, and everything that a model says."""
    now = frame(100.0 + step, pose, rgb)
    ahead, aside = action_to(0, 3, pose), action_to(1.5, 2.5, pose)
    supported, contradicted = Review("SUPPORTED", text, text), Review("CONTRADICTED", text)
    attempts = {
        "plain": [Attempt(ahead, (supported,))],
        "revised": [Attempt(ahead, (contradicted,)), Attempt(aside, (supported,), None, Revision(aside, "HIGH", text))],
        "previewed": [Attempt(ahead, (Review("UNRESOLVED", question=text), supported), Rollout((now.rgb,) * 4))],
        "held": [Attempt(ahead, (contradicted,))],
    }[story]
    feedback, held = Feedback("SUPPORTED", text), story == "held"
    context = Context(
        Goal(text),
        observation(now),
        step,
        (Experience(step - 1, ahead, 1.0, text, feedback),),
        Subgoal(*[text] * 5, place_m=(5.0, 1.0)),
        calls=[ModelCall("review", text, 1, text, 0.2)],
    )
    released = Action.turn(1.0, pose, now.stamp_s) if held else attempts[-1].action
    timings_s = {"perception": 0.1, "review": 0.2}
    return Decision(
        context,
        ahead,
        0.1,
        feedback,
        tuple(attempts),
        len(attempts) - 1,
        released,
        held,
        text * held,
        False,
        0.3,
        timings_s,
        belief=Belief(candidates=(Candidate(0, text, True, (30.0, 1.0), 0.9, "fits", text, (90, 10, 130, 30)),)),
    )


def ended(episode="walk", method="full", outcome="stopped", **extra):
    route_m = np.array([[0.0, 0.0], [4.2, 0.0]])
    given = {"goal": None, "reference_m": route_m, "path_m": route_m} | extra
    return episode_snapshot(episode, source="town", method=method, ending=Ending(outcome, "It ended."), **given)


def add_episode(writer, episode="walk", method="full", outcome="stopped", steps=5, **options):
    for step in range(steps):
        made = decision(step, STORIES[step % len(STORIES)], pose=Pose(step, 0, 0), **options)
        writer.add_decision(snapshot(made, episode, method))
    if outcome:
        writer.add_episode(ended(episode, method, outcome))


def write_run(folder, bag=False, **options):
    with RunWriter(folder, Settings(), "sim", bag=bag) as writer:
        add_episode(writer, **options)
    return folder
