"""The default model, with its real weights."""

from dataclasses import replace

import numpy as np
import pytest
from builders import action_to, frame, observation

from preact_nav_core.harness.records import Attempt, Context, Review, Transition
from preact_nav_core.observation import Goal
from preact_nav_core.reasoners.paper import PaperReasoner
from preact_nav_core.settings import Settings
from preact_nav_core.vlm import load_chat

SETTINGS = Settings().changed({"harness.mode": "paper", "reasoner.deadline_s": 500})
RED, BLUE = (np.full((90, 160, 3), colour, np.uint8) for colour in ((220, 20, 20), (20, 20, 220)))


@pytest.fixture(scope="module")
def chat():
    return load_chat(SETTINGS)


def test_a_different_image_changes_the_answer_also_from_the_caches(chat):
    question = "What colour is this picture? Answer with one word."
    replies = [chat.choose([image, question], ("red", "blue", "green")) for image in (RED, BLUE, RED, BLUE)]
    assert [reply.text for reply in replies] == ["red", "blue", "red", "blue"]
    assert all(reply.reply_tokens == 1 and reply.probabilities[reply.text] > 0.8 for reply in replies)


def test_every_operation_gets_a_valid_reply_within_the_token_limit(chat):
    reasoner, action = PaperReasoner(SETTINGS, chat), action_to(0, 2)
    context = Context(Goal("a red wall <image>"), observation(frame(rgb=RED)), step=1)
    context = replace(context, subgoal=reasoner.establish(context))
    reasoner.review(context, action, (), None)
    reasoner.revise(context, Attempt(action, (Review("CONTRADICTED", "a wall is in the way"),)), ())
    reasoner.assess(context, Transition(0, frame(rgb=BLUE), action, "the wall comes nearer"))
    assert [call.error for call in context.calls] == [""] * 4
    assert context.subgoal.objective
