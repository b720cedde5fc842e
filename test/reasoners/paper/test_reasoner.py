import json
import math
from dataclasses import replace

import numpy as np
import pytest
from builders import action_to, frame, observation
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.geometry import Action, Pose
from preact_nav_core.harness.records import Attempt, Context, Experience, Feedback, Review, Rollout, Subgoal, Transition
from preact_nav_core.observation import Goal
from preact_nav_core.reasoners.paper import PaperReasoner
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import ChatError, Reply

FRAMES = (frame(0), frame(1), frame(2, Pose(1.0, 1.0, math.pi / 2)))
ROLLOUT = Rollout(tuple(frame(stamp).rgb for stamp in range(10, 14)))
ACTION = action_to(0.5, 2)
CONTRADICTED = Attempt(ACTION, (Review("CONTRADICTED", "a wall"),), ROLLOUT)
REVIEW = {"verdict": "SUPPORTED", "query_useful": False, "question": "NONE", "prediction_quality": "COHERENT"}
APPROVAL = json.dumps(REVIEW | {"reason": "open", "expected": "more paving"})


class Saying:
    def __init__(self, reply, goal=None):
        self.reply = reply
        self.context = Context(goal or Goal("a red door"), observation(*FRAMES), 2)
        self.reasoner = PaperReasoner(Settings().changed({"harness.mode": "paper"}), self)

    def complete(self, message, schema, max_tokens):
        self.message, self.max_tokens = message, max_tokens
        if isinstance(self.reply, Exception):
            raise self.reply
        return Reply(self.reply)

    def review(self, rollout=None, earlier=()):
        return self.reasoner.review(self.context, ACTION, earlier, rollout)

    @property
    def images(self):
        return [id(part) for part in self.message if not isinstance(part, str)]

    @property
    def data(self):
        return next(json.loads(line) for line in self.message[0].splitlines() if line.startswith("{"))


def revision(path):
    return f'{{"decision":"REVISE","confidence":"HIGH","path":{path},"grounding":"g","reason":"r","expected":"e"}}'


def test_text_then_real_frames_then_captioned_predictions():
    vlm, real = Saying(APPROVAL), [id(each.rgb) for each in FRAMES]
    assert vlm.review().prediction_quality == "NOT_PROVIDED"
    assert (vlm.images, len(vlm.message), vlm.max_tokens) == (real, 4, 384)
    assert "0.500 m to the right and 2.000 m ahead" in vlm.message[0]
    assert vlm.review(ROLLOUT).prediction_quality == "COHERENT"
    assert vlm.images == real + [id(each) for each in ROLLOUT.frames]
    assert vlm.message[4::2] == [f"Predicted, not observed: frame {index} of 60." for index in (10, 20, 40, 60)]
    vlm.reasoner.revise(vlm.context, CONTRADICTED, ())
    assert (len(vlm.images), vlm.data["assessment"]["reason"]) == (7, "a wall")


def test_the_context_has_the_papers_fields():
    vlm, feedback = Saying(APPROVAL), Feedback("SUPPORTED", 'a "nearer" café')
    subgoal = Subgoal("i", "a", "o", "c", "q", latest_feedback=feedback)
    vlm.context = replace(vlm.context, experience=(Experience(1, ACTION, 2.0, "cue", feedback),), subgoal=subgoal)
    vlm.review(earlier=(CONTRADICTED,))
    context, (earlier,) = vlm.data["context"], vlm.data["earlier_reviews"]
    assert context["destination_view"] == "a red door"
    assert context["observed_experience"] == [
        {
            "source_step": 1,
            "action_in_source_camera_m": vlm.data["current_action_m"],
            "progress_m": 2.0,
            "expected": "cue",
            "observed_feedback": {"verdict": "SUPPORTED", "reason": 'a "nearer" café'},
        }
    ]
    assert " ".join(context["subgoal"]) == (
        "intent anchor objective completion question status created_step progress_m latest_feedback"
    )
    assert (list(earlier), list(earlier["review"])) == (["action_index", "action_m", "review"], [*json.loads(APPROVAL)])


def test_position_and_image_goals():
    photo = frame(20).rgb
    vlm = Saying(APPROVAL, Goal(position_m=(3.0, 6.0), image=photo))
    vlm.review()
    assert "x=2.0 m, y=5.0 m" in vlm.data["context"]["destination_view"]
    assert vlm.message[1] == "Destination photo:"
    assert vlm.images == [id(photo), *(id(each.rgb) for each in FRAMES)]
    vlm.reasoner.assess(vlm.context, Transition(1, FRAMES[1], ACTION, ""))
    assert vlm.images == [id(each.rgb) for each in FRAMES[1:]]


@pytest.mark.parametrize(
    "form", ["```json\n{}\n```", "```\n{}```", "Here it is:\n```JSON\r\n{}\r\n```\nDone.", " {}\n"]
)
def test_fenced_json_is_read(form):
    assert Saying(form.format(APPROVAL)).review().verdict == "SUPPORTED"


@pytest.mark.parametrize(
    "reply",
    [
        "SUPPORTED",
        '{"verdict": "SUPPORTED"}',
        f"[{APPROVAL}]",
        APPROVAL + APPROVAL,
        APPROVAL.replace("SUPPORTED", "SUPPORTED|CONTRADICTED|UNRESOLVED"),
        APPROVAL.replace("{", '{"verdict": "CONTRADICTED", '),
        APPROVAL.replace("{", '{"score": NaN, '),
        APPROVAL.replace("open", r"\ud800"),
        pytest.param("[" * 100_000, id="deep"),
        ChatError("late", "slow"),
    ],
)
def test_a_bad_reply_is_counted_and_never_approves(reply):
    vlm = Saying(reply)
    review = vlm.review()
    assert (review.verdict, review.query_useful) == ("UNRESOLVED", False)
    assert review.failure == vlm.context.calls[0].failure == getattr(reply, "failure", "unreadable")


@given(st.integers(0, len(APPROVAL) - 1), st.text(" \n", max_size=9))
def test_no_cut_off_reply_approves(length, padding):
    assert Saying(APPROVAL[:length] + padding).review().failure == "unreadable"


@pytest.mark.parametrize(
    "point", ["[-100,180]", "[100,360]", "[0,91]", "[NaN,0]", "[1e999,0]", '["100",0]', "[true,0]", "[100]", "[1,2,3]"]
)
def test_points_that_decoding_would_hide_are_rejected(point):
    vlm = Saying(revision(f"[{point}{',[200,0]' * 7}]"))
    assert vlm.reasoner.revise(vlm.context, CONTRADICTED, ()) is None
    assert vlm.context.calls[0].failure == "unreadable"


@given(st.lists(st.tuples(st.floats(1, 1000), st.floats(-90, 90)).map(list), min_size=8, max_size=8))
def test_a_revision_keeps_its_ranges_and_bearings(path):
    vlm = Saying(revision(path))
    action = vlm.reasoner.revise(vlm.context, CONTRADICTED, ()).action
    right_m, forward_m = action.waypoints_m.T
    polar = np.column_stack([100 * np.hypot(right_m, forward_m), np.degrees(np.arctan2(right_m, forward_m))])
    np.testing.assert_allclose(polar, path, atol=1e-6)
    assert (action.pose, action.stamp_s) == (FRAMES[-1].pose, 2)


def test_a_rough_position_has_its_error_and_an_exact_one_has_none():
    for goal, is_rough in ((Goal("a door", (3.0, 6.0)), True), (Goal(position_m=(3.0, 6.0)), False)):
        vlm = Saying(APPROVAL, goal)
        vlm.review()
        assert ("12 m off" in vlm.data["context"]["destination_view"]) == is_rough


def test_a_turn_is_told_beside_its_eight_points_at_the_origin():
    vlm, turn = Saying(APPROVAL), Action.turn(math.radians(-40), FRAMES[-1].pose, 2.0)
    vlm.reasoner.review(vlm.context, turn, (), None)
    assert vlm.data["current_action_m"] == [[0, 0]] * 8
    assert "The current action is a turn on the spot, by 40 degrees to the left" in vlm.message[0]
    vlm.reasoner.revise(vlm.context, replace(CONTRADICTED, action=turn), ())
    assert "turn on the spot" in vlm.message[0]
    vlm.review(earlier=(replace(CONTRADICTED, action=replace(ACTION, end_bearing_rad=0.5)),))
    assert "Earlier action 0 ends with a turn, to face 29 degrees to the right" in vlm.message[0]


def test_every_operation_hears_of_a_blocked_move_and_of_a_subgoals_age():
    vlm, remark = Saying(APPROVAL), "The ground drops ahead."
    subgoal = Subgoal("i", "a", "the post 8 m ahead", "c", "q", progress_m=6.0, turned_rad=math.pi / 2)
    record = Experience(1, ACTION, 0.0, "", Feedback("UNRESOLVED"), remark)
    context = vlm.context = replace(vlm.context, experience=(record,), subgoal=subgoal)
    vlm.reasoner.establish(context)
    vlm.review()
    vlm.reasoner.revise(context, CONTRADICTED, ())
    vlm.reasoner.assess(context, Transition(1, FRAMES[1], ACTION, "", remark))
    assert len(context.calls) == 4
    for call in context.calls:
        assert call.prompt.count(remark) == 1
        assert "drove 6.0 m and turned 90 degrees to the right" in call.prompt


def test_a_caption_says_how_much_could_not_be_predicted():
    vlm = Saying(APPROVAL)
    vlm.review(replace(ROLLOUT, known=tuple(np.arange(4).reshape(2, 2) >= unknown for unknown in range(4))))
    assert ["grey" in caption for caption in vlm.message[4::2]] == [False, True, True, True]
    assert "75%" in vlm.message[-2]


@pytest.mark.parametrize(
    ("end_m", "words"), [((2, 4), "ends 75% from the left and 54% from the top"), ((4, 1), "outside the newest")]
)
def test_the_end_of_a_move_is_placed_in_the_picture(end_m, words):
    vlm = Saying(APPROVAL)
    vlm.reasoner.review(vlm.context, action_to(*end_m), (), None)
    assert words in vlm.message[0]
