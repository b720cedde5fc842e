"""Acting on a verdict while its reply is still being written, with the real reasoner and a scripted back end."""

import json
import threading
import time

import pytest
from builders import Blind, frame

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.harness.episode import EpisodeOver, navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.harness.records import Rollout
from preact_nav_core.observation import Goal
from preact_nav_core.policies.straight import Straight
from preact_nav_core.reasoners.paper import PaperReasoner
from preact_nav_core.reasoners.paper.replies import SubgoalReply
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import ChatError, Reply

REVISION = {"decision": "REVISE", "confidence": "HIGH", "path": [[20 * n, 30] for n in range(1, 9)]}
OTHER_REPLIES = {
    "intent": dict.fromkeys(SubgoalReply.model_fields, "on"),
    "decision": REVISION | dict.fromkeys(("grounding", "reason", "expected"), "free"),
    "verdict": {"verdict": "SUPPORTED", "reason": "nearer"},
}
DOOR = Goal("a red door")


def review(verdict, useful=False):
    fields = {"verdict": verdict, "query_useful": useful, "question": "NONE", "prediction_quality": "COHERENT"}
    return json.dumps(fields | {"reason": "open", "expected": "a door"})


class Rig:
    """The back end, the sandbox and the world. Reviews are written a character at a time."""

    def __init__(self, *reviews, real_time=True, driven=1.0):
        self._reviews, self.real_time, self._driven, self._pose = list(reviews), real_time, driven, Pose()
        self.written, self.moves, self.messages, self.prefills, self.previews = "", [], [], [], []

    def run(self, count=1, use="driving", goal=DOOR, checkpoint=None, **reasoner):
        changes = {f"reasoner.{key}": value for key, value in reasoner.items()}
        settings, decisions = Settings().changed({"harness.mode": "paper"} | changes), []
        parts = Parts(Blind(), Straight(settings), PaperReasoner(settings, self), self)
        self.ending = navigate(self, Harness(parts, settings.harness, goal, use, checkpoint), count, decisions.append)
        return decisions

    def complete(self, message, schema, max_tokens):
        return self.stream(message, schema, max_tokens, lambda _: True)

    def stream(self, message, schema, max_tokens, reader):
        self.messages.append(message)
        if "query_useful" not in schema["properties"]:
            return Reply(json.dumps(OTHER_REPLIES[schema["required"][0]]))
        text = self._reviews.pop(0) if len(self._reviews) > 1 else self._reviews[0]
        self.written, acted = "", False
        for character in text:
            if character == "!":
                raise ChatError("dead", "the connection was lost")
            self.written += character
            acted = acted or reader(self.written)
        return Reply(text)

    def prefill(self, beginning):
        self.prefills.append(beginning)

    def predict(self, observation, action, progress):
        self.previews.append(threading.current_thread())
        return Rollout((observation.frame.rgb,) * 4)

    def observe(self):
        return [frame(len(self.moves), self._pose)]

    def execute(self, action):
        self.moves.append((round(action.length_m, 1), self.written))
        self._pose = action.cut(action.length_m * self._driven).end_pose

    def stop(self):
        pass


@pytest.mark.parametrize(
    ("reviews", "length_m", "written"),
    [
        ([review("SUPPORTED", useful=True)], 2, '{"verdict": "SUPPORTED"'),
        ([f"```json\n{review('SUPPORTED')}\n```"], 2, '```json\n{"verdict": "SUPPORTED"'),
        ([review("UNRESOLVED")], 2, '{"verdict": "UNRESOLVED", "query_useful": false'),
        ([review("UNRESOLVED", useful=True)] * 2, 2, '{"verdict": "UNRESOLVED"'),
        ([review("CONTRADICTED"), review("SUPPORTED")], 1.6, '{"verdict": "SUPPORTED"'),
        ([review("CONTRADICTED"), review("UNRESOLVED")], 0, review("UNRESOLVED")),
        ([review("UNRESOLVED", useful=True), review("CONTRADICTED")], 0, review("CONTRADICTED")),
        (["I think " + review("SUPPORTED")], 0, "I think " + review("SUPPORTED")),
        ([review("SUPPORTED?")], 0, review("SUPPORTED?")),
    ],
)
def test_the_robot_starts_once_and_as_soon_as_the_selection_is_settled(reviews, length_m, written):
    rig, waiting = Rig(*reviews), Rig(*reviews, real_time=False)
    (decision,), (sequential,) = rig.run(), waiting.run()
    assert rig.moves == [(length_m, written)]
    assert waiting.moves == [(length_m, reviews[-1])]
    assert [each.reviews for each in decision.attempts] == [each.reviews for each in sequential.attempts]


@pytest.mark.parametrize("use", ["driving", "offline"])
def test_only_a_driving_robot_cuts_short_a_review_that_has_asked_for_a_preview(use):
    rig = Rig(review("UNRESOLVED", useful=True), review("SUPPORTED"))
    written = []
    rig.predict = lambda *arguments: written.append(rig.written) or Rig.predict(rig, *arguments)
    (decision,) = rig.run(use=use)
    assert written[0].endswith('"query_useful": true' if use == "driving" else "}")
    assert [(call.operation, call.failure) for call in decision.context.calls[1:]] == [
        ("review", None),
        ("review_rollout", None),
    ]


def test_without_its_preview_a_review_that_was_cut_short_is_asked_for_whole():
    class NoSandbox(Rig):
        def predict(self, *_):
            raise PreactError("it is down")

    rig = NoSandbox(review("UNRESOLVED", useful=True), review("CONTRADICTED"))
    (decision,) = rig.run()
    assert decision.attempts[0].review.verdict == "CONTRADICTED"
    assert decision.held


@pytest.mark.parametrize("rest", [', "query_use!', ', "reason": "cut', ', "verdict": "CONTRADICTED"}'])
def test_a_reply_that_breaks_off_after_the_release_holds(rest):
    rig, frozen = (Rig('{"verdict": "SUPPORTED"' + rest, real_time=each) for each in (True, False))
    for (decision,) in (rig.run(), frozen.run()):
        assert decision.held
        assert "The VLM was" in decision.warnings[0]
    assert [length_m for length_m, _ in rig.moves] == [2, 0]
    assert [length_m for length_m, _ in frozen.moves] == [0]


@pytest.mark.parametrize("real_time", [True, False])
def test_time_to_act_ends_when_the_world_is_given_the_action(real_time):
    class Slow(Rig):
        def stream(self, *arguments):
            reply = super().stream(*arguments)
            time.sleep(0.2 * bool(self.written))
            return reply

    (decision,) = Slow(review("SUPPORTED"), real_time=real_time).run()
    assert decision.started_early == real_time
    assert (decision.time_to_act_s < sum(decision.timings_s.values())) == real_time


def test_a_robot_that_gives_up_is_not_started_again():
    rig = Rig(review("SUPPORTED"), driven=0)
    rig.run(20)
    assert (rig.ending.outcome, len(rig.moves)) == ("blocked", Settings().harness.max_holds)


def test_a_goal_can_be_cancelled_in_the_middle_of_a_reply():
    def cancel():
        if rig.written:
            raise EpisodeOver("cancelled", "by the user")

    rig = Rig(review("SUPPORTED"))
    rig.run(checkpoint=cancel)
    assert (rig.ending.outcome, rig.written, rig.moves) == ("cancelled", "{", [])


@pytest.mark.parametrize("use", ["offline", "open_loop"])
def test_offline_runs_stay_sequential(use):
    rig = Rig(review("SUPPORTED"))
    rig.run(2, use, preview_early=True)
    assert (rig.moves, rig.prefills, rig.previews) == ([(2, review("SUPPORTED"))] * 2, [], [])


@pytest.mark.parametrize("goal", [DOOR, Goal("a red door", (50.0, 3.0))])
def test_what_is_read_ahead_is_how_the_next_questions_begin(goal):
    rig = Rig(review("SUPPORTED"))
    rig.run(6, goal=goal)
    (assess, reviewing), (asked_assess, asked_review) = rig.prefills[-4:-2], rig.messages[-2:]
    assert asked_assess[0].startswith(assess[0])
    assert "executed_action_m" in assess[0]
    assert [image is asked_assess[1] for image in assess[1:]] == [True] * (goal is DOOR)
    assert asked_review[0].startswith(reviewing[0])
    assert reviewing[0].count("action_in_source_camera_m") == 4


@pytest.mark.parametrize(("use", "remembered_m"), [("driving", 1.0), ("offline", 2.0)])
def test_memory_keeps_the_part_that_was_really_driven(use, remembered_m):
    (record,) = Rig(review("SUPPORTED"), driven=0.5).run(2, use)[-1].context.experience
    assert record.action.length_m == pytest.approx(remembered_m, abs=0.05)


def test_an_early_preview_is_used_when_it_is_wanted():
    rig = Rig(review("UNRESOLVED", useful=True), review("SUPPORTED"))
    (decision,) = rig.run(preview_early=True)
    assert decision.attempts[0].review.source == "preview"
    assert [thread is threading.current_thread() for thread in rig.previews] == [False]


def test_an_unwanted_preview_is_cancelled_and_has_ended_before_the_next_begins():
    class Endless(Rig):
        def predict(self, observation, action, progress):
            self.previews.append("begun")
            try:
                for _ in range(3000):
                    progress(0.0)
                    time.sleep(0.01)
            except Exception:
                self.previews.append("cancelled")
                raise

    rig = Endless(review("CONTRADICTED"), review("SUPPORTED"))
    (decision,) = rig.run(preview_early=True)
    assert rig.previews == ["begun", "cancelled"] * 2
    assert (decision.executed_index, decision.warnings) == (1, ())
    assert not any(attempt.rollout for attempt in decision.attempts)
