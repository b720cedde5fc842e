"""The loop on recorded frames, which show nothing more for turning or for going nearer."""

import math
from dataclasses import replace

import numpy as np
import pytest
from street import Street

from preact_nav_core.geometry import Action
from preact_nav_core.harness.records import Proposal
from preact_nav_core.policies.zero_shot import ZeroShot


class Recorded(Street):
    """The left third of its picture is black."""

    def observe(self):
        [frame] = super().observe()
        rgb = np.full_like(frame.rgb, 99)
        rgb[:, : rgb.shape[1] // 3] = 0
        return [replace(frame, rgb=rgb, is_recorded=True)]


def proposing(action_of):
    class Policy(ZeroShot):
        def propose(self, observation, goal):
            return Proposal(action_of(observation.frame), None)

    return Policy


def test_it_stops_where_the_thing_is_seen_from():
    street = Recorded(("gate", 20, -1.8))
    assert street.drive("the gate").outcome == "stopped"
    assert 3.5 < street.trail[-1].distance_to((20, -1.8)) <= 6.5


@pytest.mark.parametrize(("world", "verdict"), [(Street, "CONTRADICTED"), (Recorded, "SUPPORTED")])
def test_a_search_overrules_a_clear_path_only_where_it_could_see_more(world, verdict):
    street = world()
    back = proposing(lambda frame: Action.along(np.array([[0, 0], [1.0, 0.1]]), frame.pose, frame.stamp_s))
    street.drive("the gate", back, harness__search_m=0.5)
    assert street.decisions[0].attempts[0].review.verdict == verdict


def test_a_turn_into_the_black_becomes_a_move_into_the_picture():
    street = Recorded()
    turn = proposing(lambda frame: Action.turn(-math.radians(55), frame.pose, frame.stamp_s))
    street.drive("the gate", turn, harness__search_m=0.5)
    first = street.decisions[0]
    assert "shows nothing" in first.attempts[0].review.reason
    assert (first.released.waypoints_m[-1] > [0, 1.5]).all()
