"""Later goals in a street that the robot has seen. A scripted perception sees the things, and recalls them."""

import math
from dataclasses import replace

import pytest
from builders import frame
from hypothesis import given
from hypothesis import strategies as st
from street import Street

from preact_nav_core.geometry import Pose, length_m
from preact_nav_core.mapping.album import Album
from preact_nav_core.perception.measurement import Recollection, View


def view_from(pose, stamp_s):
    return View(pose, stamp_s, b"", None, True, None, None)


class Remembering(Street):
    def measure(self, now, search):
        recalled = []
        for view in search.earlier if search else ():
            things, self.things = self.things, self.things_then[view.stamp_s]
            recalled.append(Recollection(view, super().measure(frame(view.stamp_s, view.pose), search).detections))
            self.things = things
        self.things_then[now.stamp_s] = self.things
        return replace(super().measure(now, search), view=view_from(now.pose, now.stamp_s), recalled=tuple(recalled))


def at_the_mill(*things, **changes):
    street = Remembering(("mill", 24, -1.8), *things)
    street.things_then = {}
    assert street.drive("the mill", **changes).outcome == "stopped"
    return street


def test_a_thing_that_was_passed_on_the_way_is_driven_straight_to():
    street = at_the_mill(("gate", 5, -1.8))
    first = len(street.trail) - 1
    assert street.drive_on("the gate").outcome == "stopped"
    assert street.trail[-1].distance_to((5, -1.8)) < 1.3
    assert length_m([pose.position_m for pose in street.trail[first:]]) < 20


def test_a_thing_that_has_gone_is_not_arrived_at():
    street = at_the_mill(("van", 12, -1.8), harness__search_m=24)
    street.things, first = street.things[:1], len(street.trail)
    assert street.drive_on("the van").outcome != "stopped"
    assert min(pose.distance_to((12, -1.8)) for pose in street.trail[first:]) < 1.5


@pytest.mark.parametrize("text", ["the next gate", "the gate on the right"])
def test_words_about_the_way_ahead_do_not_mean_what_was_passed(text):
    street = at_the_mill(("gate", 15, -1.8))
    street.drive_on(text, max_decisions=1)
    assert street.decisions[-1].context.observation.percept.sightings == ()


def test_what_was_seen_too_long_ago_is_forgotten():
    street = at_the_mill(("gate", 5, -1.8), harness__remember_s=3)
    street.drive_on("the gate", max_decisions=1)
    assert street.decisions[-1].context.observation.percept.sightings == ()


@given(st.lists(st.builds(Pose, st.floats(-30, 30), st.floats(-3, 3), st.floats(-math.pi, math.pi)), max_size=60))
def test_the_album_holds_no_two_views_of_one_scene_and_ends_with_the_latest_scene(poses):
    album = Album()
    for stamp_s, pose in enumerate(poses):
        album.add(view_from(pose, stamp_s))
        assert album.views[-1].pose.distance_to(pose.position_m) < 1.5
    for index, view in enumerate(album.views):
        for other in album.views[:index]:
            turn_rad = abs(math.remainder(view.pose.yaw_rad - other.pose.yaw_rad, math.tau))
            assert view.pose.distance_to(other.pose.position_m) >= 1.5 or turn_rad > 0.5
