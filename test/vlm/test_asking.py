from contextlib import suppress

import numpy as np
import pytest
from builders import observation

from preact_nav_core.harness.records import Context
from preact_nav_core.observation import Goal
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.asking import Asker, Backoff
from preact_nav_core.vlm.protocol import ChatError, Reply
from preact_nav_core.vlm.templates import Templates

IMAGE = np.zeros((9, 16, 3), np.uint8)


class Leaning:
    """Says yes with one probability to the real picture, and with another to the grey one."""

    def __init__(self, real, blank=0.5):
        self.real, self.blank, self.messages = real, blank, []

    def choose(self, message, options):
        self.messages.append(message)
        yes = self.real if message[0] is IMAGE else self.blank
        if isinstance(yes, Exception):
            raise yes
        if isinstance(yes, str):
            return Reply(yes)
        return Reply("yes" if yes > 0.5 else "no", probabilities={"yes": yes, "no": 1 - yes})


@pytest.fixture
def context():
    return Context(Goal("a door"), observation(), 0)


@pytest.fixture
def asking(tmp_path, context):
    (tmp_path / "sees.jinja").write_text("Is {{ thing }} within {{ range_m }} m? {{ options | join('/') }}")

    def build(chat, mode="grounded"):
        asker = Asker(Settings().changed({"harness.mode": mode}), chat, Templates(tmp_path))
        return lambda thing="a door", range_m=2.5: asker.confident_choice(
            context.calls, "sees", [IMAGE], ("yes", "no"), thing=thing, range_m=range_m
        )

    return build


@pytest.mark.parametrize(
    ("real", "blank", "wanted"),
    [
        (0.9, 0.5, "yes"),
        (0.7, 0.5, None),
        (0.9, 0.85, None),  # it says so of anything
        (0.99, 0.85, "yes"),
        (0.1, 0.85, "no"),
        (0.4, 1e-6, None),  # less sure of "no" than on a blank is not a "yes"
        (1e-4, 1e-9, "no"),  # a strong model may agree with its blank answer
        (0.9, ChatError("late", "slow"), None),
        ("no", 0.5, "no"),  # no probabilities: taken at its word
        ("perhaps", 0.5, None),
    ],
)
def test_a_choice_counts_only_when_confident(asking, real, blank, wanted):
    assert asking(Leaning(real, blank))() == wanted


def test_images_go_first_and_the_blank_is_asked_once(asking, context):
    chat = Leaning(0.95)
    ask = asking(chat)
    assert [ask(), ask("a tree", 4.0)] == ["yes", "yes"]
    assert [text for _, text in chat.messages] == [
        "Is a door within 2.5 m? yes/no",
        "Is N/A within 0.0 m? yes/no",
        "Is a tree within 4.0 m? yes/no",
    ]
    assert [(call.operation, call.images) for call in context.calls] == [("sees", 1), ("sees (blank)", 1), ("sees", 1)]


@pytest.mark.parametrize(
    ("mode", "failure", "sent"),
    [("grounded", "dead", 1), ("grounded", "late", 1), ("grounded", "unreadable", 3), ("paper", "dead", 3)],
)
def test_only_grounded_mode_leaves_a_lost_vlm_alone(asking, context, mode, failure, sent):
    chat = Leaning(ChatError(failure, "the cause"))
    ask = asking(chat, mode)
    assert [ask(), ask(), ask()] == [None] * 3
    assert len(chat.messages) == sent
    assert [(call.failure, "the cause" in call.error) for call in context.calls] == [(failure, True)] * 3


def test_the_pause_grows_and_ends_when_the_vlm_is_back():
    now_s, tried_s = 0, []
    backoff = Backoff(lambda: now_s)

    def send():
        nonlocal now_s
        tried_s.append(now_s)
        if now_s < 200 or now_s == 312:
            now_s += 10
            raise ChatError("late", "slow")
        return Reply("yes")

    while now_s < 363:
        with suppress(ChatError):
            backoff.call(send)
        now_s += 1
    assert tried_s == [0, 50, 140, 310, 311, 312, 362]
