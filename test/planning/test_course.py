import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from street import ground, with_side_streets

from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m
from preact_nav_core.mapping.fixes import Fix, triangulated
from preact_nav_core.planning.clearance import Clearance
from preact_nav_core.planning.course import Course
from preact_nav_core.planning.kerb_line import find_kerb_line
from preact_nav_core.planning.routes import Routes
from preact_nav_core.settings import Settings


def followed(street, y_m=0.0, yaw_rad=0.0):
    course = Course(Pose(0, y_m, yaw_rad))
    for x_m in range(0, 50, 2):
        course.update(street(Pose(x_m, y_m, yaw_rad)))
    return course


@settings(max_examples=10)
@given(st.floats(-1.2, 1.2), st.floats(-0.5, 0.5))
def test_the_course_finds_the_middle_of_the_pavement_and_each_junction_once(y_m, yaw_rad):
    course = followed(with_side_streets, y_m, yaw_rad)
    assert (course.pose.y_m, course.pose.yaw_rad) == pytest.approx((0, 0), abs=0.3)
    assert [point_m[0] for point_m in course.junctions_m] == pytest.approx([10, 38], abs=1)
    assert (course.is_across((25, 8)), course.is_across((25, 1.5))) == (True, False)


def laid_out(cells_at):
    def street(pose):
        return FreeSpace(cells_at(*np.moveaxis(pose.to_world(cell_centres_m(161)), -1, 0)).astype(np.uint8), pose, 0.0)

    return street


@pytest.mark.parametrize(("gap_m", "junctions"), [(3, 0), (8, 1)])
def test_a_wide_gap_in_a_street_without_a_road_is_a_junction_and_a_passage_is_none(gap_m, junctions):
    street = laid_out(lambda x, y: np.where((abs(y) < 2.5) | ((x > 20) & (x < 20 + gap_m)), Cell.FREE, Cell.BLOCKED))
    assert len(followed(street).junctions_m) == junctions


def test_a_crossing_in_the_middle_of_a_block_is_no_junction():
    assert not followed(ground).junctions_m


def test_a_route_goes_back_to_a_crossing_and_not_over_far_road_that_looks_level():
    def cells_at(x, y):
        is_road = (y > 2) & (y < 5) & (x < 4) & ((x < -7) | (x > -4))
        return np.select([y < -2, is_road], [Cell.BLOCKED, Cell.DROP], Cell.FREE)

    pose = Pose()
    space = FreeSpace(cells_at(*np.moveaxis(pose.to_world(cell_centres_m(301)), -1, 0)).astype(np.uint8), pose, 0.0)

    def crosses_at_m(kerb):
        routes = Routes(Clearance(space, Settings()), None, kerb)
        route_m = pose.to_world(routes.to_cheapest(routes.distance_m(pose.to_local((8, 7)))))
        return route_m[np.abs(route_m[:, 1] - 2.7).argmin(), 0]

    assert crosses_at_m(None) > 4
    assert -7 < crosses_at_m(find_kerb_line(space, None)) < -4


@given(st.floats(8, 14), st.floats(15, 25))
def test_guesses_from_along_the_way_cross_at_the_thing(aside_m, ahead_m):
    thing_m = np.array([ahead_m, aside_m])
    eyes_m = [np.array([x_m, 0.0]) for x_m in (0, 2, 4, 6, 8)]
    guesses = [
        Fix(eye_m + 12 * (thing_m - eye_m) / math.dist(thing_m, eye_m), 1, 16, "guess", eye_m) for eye_m in eyes_m
    ]
    fix = triangulated(guesses)
    assert math.dist(fix.position_m, thing_m) <= 2 * math.sqrt(fix.variance_m2)
    assert (fix.source, fix.variance_m2 < 16) == ("guess", True)
