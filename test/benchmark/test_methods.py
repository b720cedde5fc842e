import json
import random

import numpy as np
import pytest
from builders import Blind as NoPerception
from builders import action_to, frame, observation

from preact_nav_core.benchmark import baselines
from preact_nav_core.benchmark.baselines.chooser import in_words, viewpoints
from preact_nav_core.benchmark.cache import CachedChat, ReplyStore
from preact_nav_core.benchmark.controls import Blind, Guesses, random_instance
from preact_nav_core.benchmark.methods import METHODS, read_methods
from preact_nav_core.benchmark.probes import Probes
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action, Pose
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.harness.records import Feedback, Proposal, Review, Revision, Rollout, Subgoal
from preact_nav_core.observation import Goal
from preact_nav_core.policies.straight import Straight
from preact_nav_core.reasoners.paper.replies import ReviewReply, SubgoalReply
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import ChatError, Reply
from preact_nav_core.vlm.replies import parse, schema_of

SETTINGS = Settings()


class Picks:
    """Chooses the given viewpoints in turn, and the last one from then on. Other fields are random."""

    def __init__(self, *labels):
        self.labels = list(labels)

    def complete(self, message, schema, max_tokens):
        reply = random_instance(schema, random.Random(0))
        if "viewpoint" in reply:
            reply["viewpoint"] = self.labels.pop(0) if len(self.labels) > 1 else self.labels[0]
        if "note" in reply:
            reply["note"] = "a noted thing"
        return Reply(json.dumps(reply))


def decide(kind, chat, steps=3):
    settings = SETTINGS.changed(METHODS["navgpt"].changes)
    parts = Parts(NoPerception(), Straight(settings), kind(settings, chat), None)
    harness = Harness(parts, settings.harness, Goal("the red door"), "offline")
    return [harness.decide(frame(step, Pose(step))) for step in range(steps)]


def test_blind_always_runs_and_groups_expand():
    assert read_methods("Full, open-nav", SETTINGS) == ["blind", "open_nav", "full"]
    apart = "harness_subgoal,oracle_vlm,oracle_sandbox"
    assert len(read_methods(f"baselines,ablations,controls,{apart}", SETTINGS)) == len(METHODS)
    with pytest.raises(PreactError, match="Did you mean 'full'"):
        read_methods("ful", SETTINGS)
    with pytest.raises(PreactError, match=r"'full' cannot run with harness\.mode=off"):
        read_methods("full", SETTINGS.changed({"harness.mode": "off"}))


def test_blind_goes_straight_and_stops_with_the_policy():
    class Turns(Straight):
        def propose(self, observation, goal):
            return Proposal(action_to(1, 1), 0.9)

    proposal = Blind(SETTINGS, Turns(SETTINGS)).propose(observation(), Goal("a door"))
    assert (proposal.action.waypoints_m[-1].tolist(), proposal.stop_score) == ([0, 2], 0.9)


def test_viewpoints_lie_round_the_proposal_and_are_valid_revisions():
    assert [in_words(action) for action in viewpoints(action_to(0, 2), 10).values()] == [
        "2.0 m, straight ahead",
        "2.0 m, 30 degrees left",
        "2.0 m, 15 degrees left",
        "2.0 m, 15 degrees right",
        "2.0 m, 30 degrees right",
    ]
    assert list(viewpoints(action_to(2, 0.7), 10)) == ["A", "B", "C", "D"]
    turning = viewpoints(Action.turn(-1.0, Pose(), 0), 10)
    assert (in_words(turning["A"]), len(turning)) == ("stay and face 57 degrees left", 5)


@pytest.mark.parametrize(
    ("kind", "operations"),
    [
        (baselines.DirectVlm, "direct_choose"),
        (baselines.NavGpt, "describe_scene navgpt_history navgpt_act"),
        (baselines.OpenNav, "describe_scene locate_objects estimate_progress navigate_by_plan"),
        (
            baselines.DiscussNav,
            "describe_scene locate_objects summarise_trajectory estimate_progress" + " navigate_by_plan" * 3,
        ),
        (
            baselines.EvoNav,
            "describe_scene locate_objects draw_lesson predict_future estimate_progress navigate_by_plan",
        ),
    ],
)
def test_each_baseline_asks_its_own_questions_and_its_choice_is_executed(kind, operations):
    last = decide(kind, Picks("E"))[-1]
    calls = last.context.calls
    assert " ".join(call.operation for call in calls) == operations
    assert calls[0].images == 3
    assert "the red door" in calls[-1].prompt
    assert ("a noted thing" in calls[-1].prompt) == (kind is not baselines.DirectVlm)
    assert (last.executed_index, in_words(last.released)) == (1, "2.0 m, 30 degrees right")
    assert decide(kind, Picks("A"), 1)[0].executed_index == 0


def test_discussnav_tests_only_the_viewpoints_that_its_panel_disagrees_on():
    (decision,) = decide(baselines.DiscussNav, Picks("A", "B", "A", "B"), 1)
    assert decision.context.calls[-1].operation == "test_decision"
    assert "\nE: " not in decision.context.calls[-1].prompt
    assert in_words(decision.released) == "2.0 m, 30 degrees left"


def test_a_baseline_with_an_unreadable_choice_executes_the_policy():
    (decision,) = decide(baselines.DirectVlm, Picks("Z"), 1)
    assert (decision.released, decision.attempts[0].review.failure) == (decision.proposed, "unreadable")


def test_the_random_vlm_is_valid_varied_and_repeatable():
    for model in (ReviewReply, SubgoalReply):
        replies = [Guesses().complete([str(n % 20)], schema_of(model), 99).text for n in range(40)]
        assert replies[:20] == replies[20:]
        assert len({str(parse(reply, model)) for reply in replies}) > 10


class Counts:
    def __init__(self, failure=None):
        self.asked, self.failure = 0, failure

    def choose(self, message, options):
        self.asked += 1
        if self.failure:
            raise ChatError(self.failure, "no")
        return Reply(options[0], 5, 1, {options[0]: 0.7, options[1]: 0.3})


def test_replies_are_cached_by_content_and_model(tmp_path):
    model, image = Counts(), np.zeros((4, 6, 3), np.uint8)

    def ask(message, options=("Yes", "No"), **changes):
        return CachedChat(SETTINGS.changed(changes), ReplyStore(tmp_path), model).choose(message, options)

    assert ask(["a", image]) == ask(["a", image.copy()], **{"reasoner.url": "http://127.0.0.1:9/v1"})
    assert model.asked == 1
    for message in (["b", image], [image, "a"], ["a", image + 1], ["a", image.reshape(6, 4, 3)]):
        ask(message)
    ask(["a", image], ("No", "Yes"))
    ask(["a", image], **{"reasoner.model": "other"})
    assert model.asked == 7


@pytest.mark.parametrize(("failure", "asked"), [("unreadable", 1), ("late", 2), ("dead", 2)])
def test_only_the_models_own_failures_are_cached(tmp_path, failure, asked):
    model = Counts(failure)
    for _ in range(2):
        with pytest.raises(ChatError) as raised:
            CachedChat(SETTINGS, ReplyStore(tmp_path), model).choose(["a"], ("Yes", "No"))
        assert raised.value.failure == failure
    assert model.asked == asked


def test_probes_change_one_input_at_a_time():
    class Sensitive:
        """Objects once it has feedback or a preview, and revises farther right with a preview."""

        def reset(self):
            pass

        def establish(self, context):
            return Subgoal("", "", "", "", "")

        def assess(self, context, transition):
            return Feedback("SUPPORTED")

        def review(self, context, action, earlier, rollout):
            return Review("CONTRADICTED" if rollout or context.subgoal.latest_feedback else "SUPPORTED")

        def revise(self, context, contradicted, earlier):
            return Revision(action_to(1.5 if contradicted.rollout else 1, 1), "HIGH")

        def predict(self, observation, action, progress=None):
            return Rollout(())

    both = Sensitive()
    harness = Harness(Parts(NoPerception(), Straight(SETTINGS), both, None), SETTINGS.harness, Goal("a"), "offline")
    probes = Probes(SETTINGS.changed({"bench.probe_every": 1}), both, both)
    first, second, third = (probes.measure(harness.decide(frame(step))) for step in range(3))
    assert first == {"revised_without": 0, "revised_with": 100, "revised_difference": 100}
    assert (second["memory_assessment"], second["memory_request"], second["endpoint_change_m"]) == (100, 100, 0.5)
    assert third["memory_assessment"] == 0
