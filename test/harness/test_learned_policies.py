"""What a learned policy is told, and when it is overruled. It is scripted, to force each branch."""

import math

import numpy as np
import pytest
from street import Street, with_side_streets

from preact_nav_core.benchmark.faulty_policy import FaultyPolicy
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action
from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.harness.records import Proposal
from preact_nav_core.policies.straight import Straight
from preact_nav_core.policies.zero_shot import ZeroShot

LEARNED = {"policy__name": "urbannav"}


def scripted(kinds, propose):
    goals = []

    class Policy(Straight):
        goal_kinds = frozenset(kinds)

        def propose(self, observation, goal):
            goals.append(goal)
            frame = observation.frame
            return propose(frame, goal) or Proposal(super().propose(observation, goal).action, 0.0)

    return Policy, goals


def test_it_gets_each_steps_words_and_its_turn_stands():
    def propose(frame, goal):
        if "turn" in goal.text and frame.pose.x_m > 9 and frame.pose.yaw_rad > -1:
            return Proposal(Action.turn(math.pi / 2, frame.pose, frame.stamp_s), 0.0)
        if "turn" not in goal.text and frame.pose.yaw_rad > -1 and frame.pose.x_m > 8:
            return Proposal(Action.turn(math.pi / 2, frame.pose, frame.stamp_s), 0.0)
        return Proposal(Action.turn(0, frame.pose, frame.stamp_s), 1.0) if frame.pose.y_m < -9 else None

    policy, goals = scripted({"text"}, propose)
    street = Street(ground=with_side_streets)
    assert (
        street.drive("Turn right at the corner and stop at the gate", policy, (10, -12), **LEARNED).outcome == "stopped"
    )
    assert ("gate" in goals[0].text, "turn" in goals[-1].text) == (False, False)
    assert all(goal.position_m is None for goal in goals)
    turns = [each for each in street.decisions if each.attempts and not each.proposed.length_m]
    assert turns
    assert all(each.attempts[0].review.verdict == "SUPPORTED" for each in turns)


def test_no_frontier_overrules_a_policy_that_has_read_the_words():
    def back(frame, goal):
        if abs(frame.pose.yaw_rad) < 1:
            return Proposal(Action.turn(math.pi, frame.pose, frame.stamp_s), 0.0)
        return Proposal(Action.turn(0, frame.pose, frame.stamp_s), 1.0) if frame.pose.x_m < -8 else None

    street = Street()
    assert street.drive("the gate", scripted({"text"}, back)[0], **LEARNED).outcome == "stopped"
    assert not any(each.held or each.executed_index for each in street.decisions)


def test_words_become_positions_for_a_policy_that_takes_only_those():
    class ToPositions(ZeroShot):
        goal_kinds = frozenset({"position"})

        def propose(self, observation, goal):
            assert goal.exact_position_m
            return Proposal(super().propose(observation, goal).action, 1.0)

    street = Street(("gate", 14, -1.5))
    assert street.drive("the gate", ToPositions, policy__name="citywalker").outcome == "stopped"
    assert street.trail[-1].distance_to((14, -1.5)) < 3
    with pytest.raises(PreactError, match="does not take a goal's text"):
        Street().drive("the gate", ToPositions, harness__mode="paper")


def test_the_harness_mends_a_faulty_policys_turns_and_early_stops():
    street = Street(("gate", 40, -1.5))
    faults = {"bench__drift": 0.3, "bench__wrong_turns": 0.3, "bench__early_stops": 0.5}
    ending = street.drive("the gate", lambda settings: FaultyPolicy(settings, ZeroShot(settings)), (40, 0), **faults)
    assert ending.outcome == "stopped"
    assert street.trail[-1].x_m > 20
    assert any(each.executed_index for each in street.decisions)
    assert any(each.stop_score == 1 and not each.stopped for each in street.decisions)


def test_one_stop_does_not_end_step_after_step():
    policy, _ = scripted({"text"}, lambda frame, goal: Proposal(Action.turn(0, frame.pose, frame.stamp_s), 0.9))
    street = Street()
    ending = street.drive("go to the bench, then the postbox, then the gate", policy, **LEARNED)
    assert ending.outcome != "stopped" or street.trail[-1].distance_to((0, 0)) > 1


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("degrees", [25, 60, 90])
def test_a_clear_arc_to_the_side_that_the_words_ask_for_is_never_contradicted(side, degrees):
    def square(pose, stamp_s):
        return FreeSpace(np.full((161, 161), Cell.FREE, np.uint8), pose, stamp_s)

    def propose(frame, goal):
        bearings_rad = np.linspace(0, math.radians(degrees if side == "right" else -degrees), 8)
        steps_m = 0.3 * np.column_stack([np.sin(bearings_rad), np.cos(bearings_rad)])
        return Proposal(Action(steps_m.cumsum(axis=0), frame.pose, frame.stamp_s), float(frame.stamp_s > 1))

    street = Street(("gate", 8, 0), ground=square)
    street.drive(f"Turn {side} and stop at the gate", scripted({"text"}, propose)[0], **LEARNED)
    first = street.decisions[0]
    assert (first.attempts[0].review.verdict, first.released) == ("SUPPORTED", first.proposed)
