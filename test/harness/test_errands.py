"""Whole sentences through the loop."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from street import Street, ground, with_side_streets

from preact_nav_core.assembly import check_words
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell, cell_centres_m
from preact_nav_core.perception.trades import ANY_FRONT, ANY_TRADE
from preact_nav_core.planning.street import street_axis
from preact_nav_core.policies.straight import Straight
from preact_nav_core.runs import snapshot
from preact_nav_core.settings import Settings

TWINS = ("gate", 6, -1.8), ("gate", 20, -1.8)


@pytest.mark.parametrize(
    ("text", "others", "place_m"),
    [
        ("the gate", [], (6, -1.8)),
        ("the gate next to the pond", [("pond", 22, -1.8)], (20, -1.8)),
        ("the gate after the pond", [("pond", 12, -1.8)], (20, -1.8)),
        ("the gate before the pond", [("pond", 9, -1.8)], (6, -1.8)),
        ("the gate between the pond and the mill", [("pond", 16, -1.8), ("mill", 24, -1.8)], (20, -1.8)),
        ("the gate opposite the pond", [("pond", 21, 6.5)], (20, -1.8)),
        ("go past the pond and stop at the gate", [("pond", 13, -1.8)], (20, -1.8)),
        ("go to the gate, then to the next gate", [], (20, -1.8)),
        ("the second gate", [], (20, -1.8)),
        ("the second gate on the right", [("gate", 13, 1.5)], (20, -1.8)),
        ("the second gate after the pond", [("pond", 8, -1.8), ("gate", 13.5, -1.8)], (20, -1.8)),
        ("the gate that is not next to the pond", [("pond", 9, -1.8)], (20, -1.8)),
        ("the gate behind the pond", [("pond", 19, -0.6)], (20, -1.8)),
        ("the gate to the left of the pond", [("pond", 13, -1.8)], (20, -1.8)),
    ],
)
def test_of_two_twins_it_stops_at_the_one_that_the_words_mean(text, others, place_m):
    assert Street(*TWINS, *others).stops_at(text) == place_m


@pytest.mark.parametrize(("side", "place_m"), [("left", (16, 1.5)), ("right", (6, -1.8))])
def test_sides(side, place_m):
    assert Street(("gate", 6, -1.8), ("gate", 16, 1.5)).stops_at(f"the gate on the {side}") == place_m


@pytest.mark.parametrize(("where", "place_m"), [("across the street", (8, 8)), ("on this side of the road", (7, -1.8))])
def test_the_street_is_crossed_only_for_what_is_across_it(where, place_m):
    assert Street(("gate", 7, -1.8), ("gate", 8, 8)).stops_at(f"the gate {where}") == place_m


@pytest.mark.parametrize("text", ["the mill", "the mill near the gate", "the gate next to the mill"])
def test_what_is_not_there_is_not_found(text):
    assert Street(TWINS[0]).stops_at(text) == "not_found"


@pytest.mark.parametrize(
    ("text", "things", "place_m"),
    [
        ("Turn around and stop at the gate", [("gate", 6, -1.8), ("gate", -12, -1.8)], (-12, -1.8)),
        (
            "Go past the pond and stop at the gate",
            [("gate", 12.5, -1.8), ("pond", 15, -1.8), ("gate", 24, -1.8)],
            (24, -1.8),
        ),
        ("the shop next to Rossi's", [("shop", 10, -1.8), ("rossi's", 10, -1.8), ("shop", 17, -1.8)], (17, -1.8)),
    ],
)
def test_a_nearer_thing_of_the_kind_is_not_taken_for_the_one_meant(text, things, place_m):
    assert Street(*things).stops_at(text) == place_m


@pytest.mark.parametrize(
    ("text", "gates_m"),
    [("the second gate", [(4, -1.8), (9, -7), (26, -1.8)]), ("the gate before the junction", [(19, -1.8), (33, -1.8)])],
)
def test_a_side_street_and_a_far_corner_are_not_on_the_way(text, gates_m):
    assert Street(*(("gate", *each) for each in gates_m), ground=with_side_streets).stops_at(text, 40) == gates_m[-1]


def test_a_count_that_runs_out_is_not_found():
    assert Street(*TWINS).stops_at("the third gate") == "not_found"


ROUND_EVERY_CORNER = [("gate", x_m + 0.2, y_m) for x_m in (8, 36) for y_m in (-10, 18)] + [("gate", 30, -1.8)]


@pytest.mark.parametrize(
    ("text", "place_m"),
    [
        ("Turn right at the junction and stop at the gate", (8.2, -10)),
        ("Take the next left, then go to the gate", (8.2, 18)),
        ("Take the second right and stop at the gate", (36.2, -10)),
        ("Turn right at the pond and stop at the gate", (36.2, -10)),
        ("Turn right before the pond and stop at the gate", (8.2, -10)),
        ("Go through the junction, turn left, and stop at the gate", (36.2, 18)),
    ],
)
def test_a_route_leads_to_the_twin_down_the_street_that_it_names(text, place_m):
    street = Street(*ROUND_EVERY_CORNER, ("pond", 33, -1.8), ground=with_side_streets)
    assert street.stops_at(text, search_m=50) == place_m


@pytest.mark.parametrize(
    ("text", "place_m"),
    [
        ("stop at the corner", (10, 0)),
        ("stop 3 m after the pond", (7, -0.3)),
        ("turn right at the junction and stop after 6 metres", (10, -6)),
        ("go past the pond and drive 5 metres", (9, 0)),
        ("turn around and drive 4 metres", (-4, 0)),
    ],
)
def test_a_step_may_end_at_a_point(text, place_m):
    street = Street(("pond", 4, -1.8), ground=with_side_streets)
    assert street.drive(text).outcome == "stopped"
    assert street.trail[-1].distance_to(place_m) < 1.5


def test_finishing_a_step_is_what_the_assessment_reports():
    street = Street(*ROUND_EVERY_CORNER, ground=with_side_streets)
    street.drive("Turn right at the junction and stop at the gate")
    assert "turn right at the junction" in street.decisions[0].context.subgoal.intent
    assert any(each.feedback and "The step is done: turn right" in each.feedback.reason for each in street.decisions)


@pytest.mark.parametrize(
    ("place_m", "signs", "outcome"),
    [
        ((13, -1.8), [ANY_FRONT], "ambiguous"),
        ((13, -1.8), [ANY_FRONT, ANY_TRADE], "stopped"),
        ((7, -1.8), [ANY_FRONT], "stopped"),  # of the first one that was counted
        ((13, 7), [ANY_FRONT], "stopped"),
        ((26, -1.8), [ANY_FRONT], "stopped"),
    ],
)
def test_a_count_is_unsure_past_a_shop_whose_trade_was_not_read(place_m, signs, outcome):
    street = Street(*TWINS, *((each.subject, *place_m) for each in signs))
    ending = street.drive("the second gate")
    assert (ending.outcome, "could not be read" in ending.reason) == (outcome, outcome == "ambiguous")
    assert street.trail[-1].distance_to(TWINS[1][1:]) < 3


SIDE_BY_SIDE = ("gate", 10, -1.8), ("gate", 16.5, -1.8)


def test_of_two_that_fit_alike_both_are_looked_at_and_neither_is_taken():
    street = Street(*SIDE_BY_SIDE)
    ending = street.drive("the gate")
    assert (ending.outcome, "the gate fits this place" in ending.reason) == ("ambiguous", True)
    assert all(min(pose.distance_to(gate[1:]) for pose in street.trail) < 1.3 for gate in SIDE_BY_SIDE)


@pytest.mark.parametrize("text", ["Go to the gate, then to the pond", "stop 2 m before the gate"])
def test_an_earlier_stop_or_a_landmark_to_stop_by_can_be_ambiguous_too(text):
    gates = ("gate", 7.5, 1.5), ("gate", 7.5, -1.8 - 3), ("pond", 30, -1.8)
    assert Street(*(SIDE_BY_SIDE if "pond" in text else gates)).drive(text).outcome == "ambiguous"


@pytest.mark.parametrize("text", ["Go to a gate", "the nearest gate"])
def test_words_that_allow_either_are_not_ambiguous(text):
    assert Street(*SIDE_BY_SIDE).stops_at(text) in [gate[1:] for gate in SIDE_BY_SIDE]


def test_stops_are_made_in_their_order():
    street = Street(("gate", 3, -1.8), ("pond", 9, -1.8))
    assert street.stops_at("First go to the pond, then to the gate") == (3, -1.8)
    assert min(pose.distance_to((9, -1.8)) for pose in street.trail) < 1.3


def test_a_distance_is_driven_and_no_more():
    street = Street()
    assert street.drive("Drive forward six metres and stop").outcome == "stopped"
    assert street.trail[-1].distance_to((6, 0)) < 0.4


@pytest.mark.parametrize(("key", "limit"), [("search_m", 5), ("search_s", 3), ("search_radius_m", 5)])
def test_a_search_ends_at_each_limit_and_names_it(key, limit):
    street = Street()
    ending = street.drive("the mill", **{f"harness__{key}": limit})
    assert (ending.outcome, f"harness.{key}" in ending.reason, "the mill" in ending.reason) == ("not_found", True, True)
    assert len(street.trail) < 6


def test_the_way_to_a_rough_position_is_no_search():
    ending = Street(("gate", 30, -1.8)).drive("the gate", position_m=(30.0, 0.0), harness__search_m=12)
    assert ending.outcome == "stopped"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Turn right and drive three metres", "turn on the spot"),
        ("Turn left at the second lights and stop at the gate", "second lights"),
        ("the last gate", "last gate"),
        ("Turn right at the roundabout and stop at the gate", "roundabout"),
        ("the gate after the lights", "lights"),
        ("stop at the corner on the left", "corner on the left"),
        ("the gate 10 m after the pond", "10 m"),
        ("stop between the pond and the mill", "between"),
        ("the gate around the corner", "around the corner"),
        ("stop behind the gate", "behind the gate"),
        ("go to the gate if it is open", "if it is open"),
    ],
)
def test_what_cannot_be_checked_is_refused_before_any_move(text, words):
    street = Street(*TWINS)
    ending = street.drive(text)
    assert (ending.outcome, words in ending.reason, len(street.trail)) == ("error", True, 1)
    with pytest.raises(PreactError, match=words):
        check_words(Settings(), text)


def test_a_policy_with_a_stop_of_its_own_gets_any_words():
    street = Street()
    assert street.drive("Gira a la derecha", Straight, harness__search_m=5).outcome == "out_of_decisions"


def test_the_record_says_what_was_understood_and_what_was_not_used():
    street = Street(*TWINS)
    street.drive("A gate stands in front of a brick building.")
    assert snapshot(street.decisions[0], "").line["understood"] == 'Stop at the gate. Not used: "the brick building".'


@given(st.floats(-math.pi, math.pi), st.floats(-1.5, 1.5))
def test_the_streets_axis_is_found_whichever_way_the_robot_faces(yaw_rad, y_m):
    assert abs(street_axis(ground(Pose(0, y_m, yaw_rad)), np.array([2.0, -1.8]))[0]) > math.cos(math.radians(3))


def test_it_stops_abreast_of_a_thing_and_not_at_its_near_end():
    street = Street(("gate", 12, -1.0))
    assert street.stops_at("the gate") == (12, -1.0)
    assert street.trail[-1].x_m > 11


def test_a_number_is_sought_in_short_steps():
    street = Street()
    street.drive("number 12", harness__search_m=6)
    assert 1 < max(each.released.length_m for each in street.decisions) < 1.2


def test_a_goal_beyond_a_road_is_reached_by_a_crossing_that_is_out_of_sight():
    def cut_off(pose, stamp_s=0.0):
        space = ground(pose, stamp_s)
        x, y = np.moveaxis(pose.to_world(cell_centres_m(space.size)), -1, 0)
        cells = np.select([y > 2, (x > 5) & (x < 8) & (y > -14)], [Cell.BLOCKED, Cell.DROP], Cell.FREE)
        return replace(space, cells=cells.astype(np.uint8))

    street = Street(ground=cut_off)
    ending = street.drive("", position_m=(9.5, 0.0))
    assert (ending.outcome, min(pose.y_m for pose in street.trail) < -14) == ("stopped", True)


def test_a_neighbours_side_is_the_things_own():
    things = ("gate", 6, -1.8), ("pond", 8, -1.8), ("gate", 16, 1.5), ("pond", 18, 1.5)
    assert Street(*things).stops_at("the gate in front of the pond on the left") == (16, 1.5)


@pytest.mark.parametrize("text", ["A gate opens onto a garden on the right.", "A gate is set into the wall."])
def test_the_verb_of_a_view_only_places_its_subject(text):
    assert Street(TWINS[0]).stops_at(text) == (6, -1.8)


@pytest.mark.parametrize(("others", "place_m"), [([("bin", 17, -1.8)], (17, -1.8)), ([], (6, -1.8))])
def test_an_object_far_short_of_its_neighbour_is_taken_only_if_none_is_nearer(others, place_m):
    street = Street(("bin", 6, -1.8), ("pond", 13.5, -1.8), *others)
    street.are_wide = False
    assert street.stops_at("the bin next to the pond") == place_m
