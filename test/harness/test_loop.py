"""What the loop does beyond the conformance cases: what is driven, when it stops, and how it ends."""

import numpy as np
import pytest
from builders import Blind, action_to, frame

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.harness.episode import EpisodeOver, navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.harness.records import Feedback, Proposal, Review, Rollout, Subgoal
from preact_nav_core.observation import Goal
from preact_nav_core.policies.straight import Straight
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import ModelCall

GOAL = Goal("the red door")


class Scripted:
    def __init__(self, review, feedback="SUPPORTED"):
        self._review, self._feedback, self.contexts = review, Feedback(feedback), []

    def reset(self):
        pass

    def establish(self, context):
        return Subgoal("intent", "anchor", "objective", "completion", "NONE")

    def review(self, context, action, earlier, rollout):
        self.contexts.append(context)
        if self._review.failure:
            context.calls.append(ModelCall("review", "", 1, "", 0.0, failure=self._review.failure, error="no server"))
        return self._review

    def revise(self, context, contradicted, earlier):
        return None

    def assess(self, context, transition):
        return self._feedback


class Plane:
    """A robot that drives every action exactly."""

    def __init__(self):
        self.pose, self.actions, self.stops = Pose(), [], 0

    def observe(self):
        return [frame(float(len(self.actions)), self.pose)]

    def execute(self, action):
        self.actions.append(action)
        self.pose = action.end_pose

    def stop(self):
        self.stops += 1


def harness(reasoner, mode="paper", use="driving", goal=GOAL, policy=None, sandbox=None, checkpoint=None):
    settings = Settings().changed({"harness.mode": mode})
    parts = Parts(Blind(), policy or Straight(settings), reasoner, sandbox)
    return Harness(parts, settings.harness, goal, use, checkpoint)


@pytest.mark.parametrize(
    ("verdict", "failure", "mode", "use", "driven_m"),
    [
        ("CONTRADICTED", None, "grounded", "driving", 0),
        ("CONTRADICTED", None, "grounded", "offline", 0),
        ("CONTRADICTED", None, "paper", "driving", 0),
        ("CONTRADICTED", None, "paper", "offline", 2),
        ("UNRESOLVED", None, "grounded", "driving", 1.2),
        ("UNRESOLVED", None, "paper", "driving", 2),
        ("UNRESOLVED", None, "paper", "open_loop", 2),
        ("UNRESOLVED", "dead", "grounded", "driving", 1.2),
        ("UNRESOLVED", "unreadable", "paper", "driving", 0),
        ("UNRESOLVED", "late", "paper", "driving", 0),
        ("UNRESOLVED", "unreadable", "paper", "offline", 2),
    ],
)
def test_what_is_driven_when_nothing_was_supported(verdict, failure, mode, use, driven_m):
    decision = harness(Scripted(Review(verdict, clear_m=1.2, failure=failure)), mode, use).decide(frame())
    assert decision.executed_index == 0
    assert decision.released.length_m == pytest.approx(driven_m)
    assert decision.held == (driven_m == 0)
    assert bool(decision.warnings) == bool(failure)


def test_holding_looks_around_and_then_gives_up_with_the_reason():
    world = Plane()
    ending = navigate(world, harness(Scripted(Review("CONTRADICTED", "a wall"))), 50, lambda _: None)
    assert ending.outcome == "blocked"
    assert "a wall" in ending.reason
    assert len(world.actions) == Settings().harness.max_holds
    assert all(action.length_m == 0 and action.end_bearing_rad for action in world.actions)
    assert world.stops == 1


def test_a_dead_vlm_is_an_error_offline():
    world, decisions = Plane(), []
    ending = navigate(
        world, harness(Scripted(Review("UNRESOLVED", failure="dead")), use="offline"), 5, decisions.append
    )
    assert (ending.outcome, ending.reason) == ("error", "no server")
    assert (len(decisions), world.actions) == (1, [])


def test_an_achieved_subgoal_never_stops_the_robot():
    world = Plane()
    ending = navigate(world, harness(Scripted(Review("SUPPORTED"), "ACHIEVED")), 4, lambda _: None)
    assert ending.outcome == "out_of_decisions"
    assert world.pose.x_m == pytest.approx(8)


def test_a_position_is_reached_on_entering_its_radius_but_a_rough_one_is_not():
    world = Plane()
    assert navigate(world, harness(None, "off", goal=Goal(position_m=(6.5, 0))), 9, lambda _: None).outcome == "stopped"
    assert world.pose.x_m == pytest.approx(6)
    rough = harness(None, "off", goal=Goal("the door", (6.5, 0)))
    assert navigate(Plane(), rough, 9, lambda _: None).outcome == "out_of_decisions"


def test_the_reasoner_sees_the_last_three_real_frames_and_no_predicted_one():
    class Red:
        def predict(self, observation, action, progress=None):
            return Rollout((np.full((9, 16, 3), 255, np.uint8),) * 4)

    reasoner, decisions = Scripted(Review("UNRESOLVED", query_useful=True)), []
    navigate(Plane(), harness(reasoner, sandbox=Red()), 5, decisions.append)
    assert all(decision.attempts[0].rollout for decision in decisions)
    assert [each.stamp_s for each in reasoner.contexts[-1].observation.frames] == [2, 3, 4]


def test_a_dead_sandbox_only_loses_the_preview():
    class Dead:
        def predict(self, observation, action, progress=None):
            raise PreactError("no server")

    decision = harness(Scripted(Review("UNRESOLVED", query_useful=True)), sandbox=Dead()).decide(frame())
    assert decision.released.length_m == pytest.approx(2)
    assert decision.warnings == ("No preview: no server",)


def test_a_policy_that_proposes_nan_ends_the_episode_unmoved():
    class Broken(Straight):
        def propose(self, observation, goal):
            return Proposal(action_to(np.nan, 1), 0.0)

    world = Plane()
    assert navigate(world, harness(None, "off", policy=Broken(Settings())), 3, lambda _: None).outcome == "error"
    assert (world.actions, world.stops) == ([], 1)


def test_a_checkpoint_abandons_the_decision():
    def cancel():
        raise EpisodeOver("cancelled", "by the user")

    world = Plane()
    assert navigate(world, harness(None, "off", checkpoint=cancel), 3, lambda _: None).outcome == "cancelled"
    assert world.actions == []


def test_a_goal_of_the_wrong_kind_is_refused_by_name():
    class WordsOnly(Straight):
        goal_kinds = frozenset({"text"})

    with pytest.raises(PreactError, match="position"):
        harness(None, goal=Goal(position_m=(1, 2)), policy=WordsOnly(Settings()))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"text": " "}, "empty"), ({"text": "x" * 1001}, "1001"), ({"position_m": (np.nan, 0)}, "finite")],
)
def test_bad_goals_are_refused(fields, cause):
    with pytest.raises(PreactError, match=cause):
        Goal(**fields)


def test_the_guard_is_given_the_ground_before_the_goal_is_searched_for():
    events = []

    class InStages(Blind):
        def measure_ground(self, frame, search):
            return self.measure(frame)

        def search(self, frame, ground, search):
            events.append("search")
            return ground

    parts = Parts(InStages(), Straight(Settings()), None, None)
    Harness(parts, Settings().harness, GOAL, "driving", on_free_space=lambda _: events.append("guard")).decide(frame())
    assert events == ["guard", "search"]
