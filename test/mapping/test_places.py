"""Places, and arrival at them, from scripted detections with the real variances."""

import math
from dataclasses import replace

import numpy as np
import pytest
from builders import CAMERA, frame
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.geometry import Pose
from preact_nav_core.mapping.places import Places
from preact_nav_core.observation import Depth, Goal
from preact_nav_core.perception.lettering import ANOTHER_NUMBER
from preact_nav_core.perception.measurement import Detection
from preact_nav_core.perception.ranging import ranged
from preact_nav_core.planning.goal_checker import GoalChecker
from preact_nav_core.planning.progress import Progress
from preact_nav_core.settings import Settings

RGB = frame()
WITH_DEPTH = replace(RGB, depth=Depth(np.ones((CAMERA.height, CAMERA.width)), CAMERA))


def seen(right_m, forward_m, log_odds, measured=True, view=WITH_DEPTH):
    has_depth = view is WITH_DEPTH
    estimate = ranged(math.hypot(right_m, forward_m), view.camera, has_depth=has_depth, measured=measured and has_depth)
    return Detection((0, 0, 9, 9), math.atan2(right_m, forward_m), *estimate, 1.0, log_odds)


class Trip:
    """Along the x axis."""

    def __init__(self, hint_m=None):
        settings = Settings()
        self.places = Places(settings.perception, hint_m)
        self.checker = GoalChecker(settings.harness, Goal("a door", hint_m), Progress(settings.harness, None))

    def look(self, x_m, *detections, policy_score=None):
        pose = Pose(x_m, 0)
        self.places.update(detections, pose, x_m)
        self.sightings = self.places.sightings
        return self.checker.check(pose, self.places, policy_score).arrived


def test_a_place_is_kept_out_of_view_and_reached_by_odometry():
    trip = Trip()
    assert not trip.look(0, seen(0, 6, 3.0))
    assert trip.look(5)
    assert [each.position_m for each in trip.sightings] == [pytest.approx((6, 0))]


def test_a_robot_that_is_held_near_the_place_first_looks_for_a_way_round():
    trip = Trip()
    trip.look(0, seen(0, 6, 4.0))
    assert [trip.look(3.8) for _ in range(4)] == [False, False, False, True]


def test_near_enough_allows_for_the_error_of_the_place():
    trip = Trip()
    trip.look(0, seen(0, 6, 4.0))
    assert not any(trip.look(3.2) for _ in range(5))


def test_reaching_a_poorer_match_is_no_arrival():
    trip = Trip()
    trip.look(0, seen(0, 6, 1.0), seen(7, 6, 4.0))
    assert not trip.look(5)


def test_a_match_far_from_the_rough_position_is_doubted():
    near, far = Trip((15.0, 0.0)), Trip((35.0, 0.0))
    for trip in (near, far):
        trip.look(0, seen(0, 6, 3.0))
    assert near.sightings[0].probability > 0.8 > 0.1 > far.sightings[0].probability


def test_without_depth_a_thing_in_front_of_the_goal_does_not_end_the_trip():
    trip = Trip()
    assert not trip.look(0, seen(0, 1, 3.0, view=RGB))
    assert not trip.look(1, seen(0, 10, 3.0, view=RGB))
    assert [each.position_m for each in trip.sightings] == [pytest.approx((11, 0))]


@given(st.floats(2, 25), st.floats(0, 5), st.integers(1, 6))
def test_a_guessed_range_never_arrives_however_often_it_is_seen(range_m, log_odds, views):
    trip = Trip()
    for _ in range(views):
        assert not trip.look(0, seen(0, range_m, log_odds, measured=False))
    trip.places.label(trip.sightings[0], is_goal=True)
    assert not any(trip.look(x_m) for x_m in (range_m - 1, range_m, range_m))


@given(st.floats(3, 10), st.floats(11, 30), st.floats(0.5, 2))
def test_a_goal_past_the_depths_range_is_reached_where_it_is(limit_m, goal_m, step_m):
    trip, x_m = Trip(), 0.0
    while not trip.look(x_m, seen(0, min(goal_m - x_m, limit_m), 4.0, measured=goal_m - x_m <= limit_m)):
        assert x_m < goal_m - 1, "it never arrived"
        x_m = min(x_m + step_m, goal_m - 0.9)
    assert goal_m - x_m < 1.3


def test_a_far_match_does_not_vouch_for_a_near_thing_in_line_with_it():
    trip = Trip()
    for _ in range(5):
        trip.look(0, seen(0, 12, 5.0, measured=False), seen(0, 3.9, -2.0))
    assert not trip.look(3)


def test_the_nearer_of_two_views_counts_for_more():
    trip = Trip()
    trip.look(0, seen(0, 12, 3.0))
    far_m2 = trip.sightings[0].variance_m2
    trip.look(6, seen(0, 4, 3.0))
    (sighting,) = trip.sightings
    assert sighting.position_m[0] == pytest.approx(10, abs=0.3)
    assert sighting.variance_m2 < far_m2 / 4


@pytest.mark.parametrize(("is_goal", "policy_score"), [(True, 0.0), (False, 1.0)])
def test_a_vlms_word_on_the_place_outranks_the_policys_score(is_goal, policy_score):
    trip = Trip()
    trip.look(0, seen(0, 6, 0.0))
    trip.places.label(trip.sightings[0], is_goal=is_goal)
    assert trip.look(5, policy_score=policy_score) == is_goal


def test_a_rejected_look_alike_does_not_hide_the_goal():
    trip = Trip()
    trip.look(0, seen(0, 6, 1.0), seen(7, 6, 4.0))
    trip.places.label(trip.sightings[0], is_goal=False)
    assert trip.look(5)


def read(right_m, forward_m, log_odds, **options):
    return replace(seen(right_m, forward_m, log_odds, **options), text="A SIGN")


def test_a_sign_that_was_read_from_afar_is_not_erased_by_near_views_without_it():
    trip = Trip()
    trip.look(0, read(0, 7, 4.0))
    for x_m in (2, 4):
        trip.look(x_m, seen(0, 7 - x_m, -5.0))
    assert trip.look(6)


def test_a_like_name_does_not_become_the_goal_by_being_read_again_and_again():
    trip = Trip()
    assert not any(trip.look(x_m, read(0, 7 - x_m, -0.7)) for x_m in range(7))


def test_a_doubtful_number_is_believed_on_a_second_reading_unless_another_was_read_there():
    for between, arrives in (((), True), ((read(0, 5, ANOTHER_NUMBER),), False)):
        trip = Trip()
        trip.look(0, read(0, 7, -0.1))
        trip.look(2, *between)
        trip.look(4, read(0, 3, -0.1))
        assert trip.look(6) == arrives


def test_two_small_things_are_not_taken_for_the_ends_of_one_building():
    for is_wide, count in ((True, 1), (False, 2)):
        trip = Trip()
        trip.look(0, *(replace(seen(0, forward_m, 3.0), is_wide=is_wide) for forward_m in (3, 7.5)))
        assert len(trip.sightings) == count


@pytest.mark.parametrize("shows_the_whole", [True, False])
def test_a_view_of_a_whole_front_outlasts_near_views_of_its_parts(shows_the_whole):
    places = Places(Settings().perception)
    far = Detection((0, 0, 9, 9), 0.0, 12.0, 1.0, "depth", 2.0, 3.0, shows_the_whole=shows_the_whole)
    places.update([far], Pose(), 0.0)
    for x_m in (6.0, 8.0):
        places.update([Detection((0, 0, 9, 9), 0.0, 12 - x_m, 0.25, "depth", 2.0, -4.0)], Pose(x_m), x_m)
    assert (places.sightings[0].probability > 0.5) == shows_the_whole


@pytest.mark.parametrize(("second", "arrives"), [(3.0, True), (-1.2, False)])
def test_without_depth_a_place_needs_a_second_view_that_matches(second, arrives):
    """A far sign over a near barrier is put at the barrier's foot."""
    trip = Trip()
    trip.look(0, replace(seen(0, 5, 2.5, view=RGB), text="PETS"))
    trip.look(1, seen(0, 4, second, view=RGB))
    assert trip.look(4) == arrives


@pytest.mark.parametrize("gives_way", [True, False])
def test_waiting_for_a_passer_by_is_not_being_as_near_as_one_can_get(gives_way):
    trip = Trip()
    trip.look(0, seen(0, 6, 3.0))
    trip.look(3.6, seen(0, 2.4, 3.0))
    trip.checker.has_given_way = gives_way
    assert any(trip.look(3.6) for _ in range(4)) != gives_way


@pytest.mark.parametrize("forward_m", [4, 11])
def test_one_fair_box_makes_an_object_likely_at_any_range(forward_m):
    trip = Trip()
    trip.look(0, replace(seen(0, forward_m, 0.5, view=RGB), is_wide=False))
    assert 0.5 < trip.places.sightings[0].probability < 0.6
