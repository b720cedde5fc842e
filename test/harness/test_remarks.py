"""What memory keeps of a move beside its waypoints."""

import math

import pytest
from builders import Blind, action_to, frame

from preact_nav_core.geometry import Action, Pose
from preact_nav_core.harness.episode import navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.harness.records import Feedback, Proposal, Review, Subgoal
from preact_nav_core.observation import Goal
from preact_nav_core.settings import Settings

GUARD = "An obstacle is in the way. (obstacle)"
SUPPORTED = Review("SUPPORTED")


class Trip:
    """The world, the policy and the reasoner of one move, which ends at `reached`."""

    goal_kinds = frozenset({"text"})
    frame_period_s = None

    def __init__(self, reached, *, review=SUPPORTED, turn_rad=None, guard="", use="driving"):
        self.poses, self.verdict, self.turn_rad, self.guard = [Pose(), reached], review, turn_rad, guard
        settings, decisions = Settings().changed({"harness.mode": "paper"}).harness, []
        navigate(self, Harness(Parts(Blind(), self, self, None), settings, Goal("a door"), use), 2, decisions.append)
        self.context = decisions[-1].context
        (record,) = self.context.experience
        self.remark = record.remark
        assert self.assessed.remark == self.remark

    def reset(self): ...
    def stop(self): ...
    def execute(self, action): ...
    def guard_hazards(self): ...
    def revise(self, *_): ...

    def held_by(self):
        return self.guard

    def observe(self):
        return [frame(pose=self.poses.pop(0))]

    def propose(self, observation, goal):
        pose = observation.frame.pose
        return Proposal(Action.turn(self.turn_rad, pose, 0.0) if self.turn_rad else action_to(0, 2, pose), 0.0)

    def establish(self, context):
        return Subgoal(*"iaocq")

    def review(self, *_):
        return self.verdict

    def assess(self, context, transition):
        self.assessed = transition
        return Feedback("UNRESOLVED")


@pytest.mark.parametrize(("reached", "guard"), [(Pose(2, 0, 0), ""), (Pose(1, 0, 0), ""), (Pose(2, 0, 0), GUARD)])
def test_a_move_that_went_as_its_waypoints_say_has_no_remark(reached, guard):
    assert Trip(reached, guard=guard).remark == ""


@pytest.mark.parametrize("use", ["driving", "offline"])
def test_a_blocked_move_has_the_guards_reason(use):
    assert Trip(Pose(), guard=GUARD, use=use).remark.endswith(f"did not complete the 2.0 m. {GUARD}")


def test_offline_the_real_end_is_told_as_the_whole_action_is_shown():
    assert "ended at x=-0.3 m, y=1.0 m" in Trip(Pose(1.0, 0.3, 0.0), use="offline").remark


def test_a_turn_is_told_as_it_was_made_and_the_subgoal_counts_it():
    trip = Trip(Pose(yaw_rad=math.radians(58)), turn_rad=math.radians(-60), guard=GUARD)
    assert trip.remark == "It was a turn on the spot, by 58 degrees to the left."
    assert trip.context.subgoal.turned_rad == pytest.approx(math.radians(-58))


def test_a_hold_has_its_reason_but_never_a_servers_error():
    looked = Pose(yaw_rad=math.radians(-60))
    assert "contradicted: a wall." in Trip(looked, review=Review("CONTRADICTED", "a wall")).remark
    failed = Trip(looked, review=Review("UNRESOLVED", "The server at gpu-box failed.", failure="dead"))
    assert failed.remark.endswith("The proposed move was not made, as it could not be reviewed.")
