import math

import numpy as np
import pytest
from street import ground

from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell, cell_centres_m
from preact_nav_core.mapping.places import Places
from preact_nav_core.perception.measurement import Detection
from preact_nav_core.planning.glance import Glances
from preact_nav_core.planning.guidance import Lane
from preact_nav_core.settings import Settings

LANE = Lane(Pose(), -2.0)


def place_at(bearing_rad, log_odds, source="depth", range_m=4.0):
    places = Places(Settings().perception)
    places.update([Detection((0, 0, 9, 9), bearing_rad, range_m, 0.25, source, 1.0, log_odds)], Pose(), 0.0)
    return places


@pytest.mark.parametrize(
    ("log_odds", "source", "range_m", "looks"),
    [(-1, "depth", 4, True), (3, "depth", 4, False), (-2.9, "depth", 4, False), (-1, "depth", 9, False),
     (3, "guess", 4, True), (-1, "guess", 4, False)],
)  # fmt: skip
def test_a_near_place_at_the_edge_of_the_view_gets_a_look_if_that_can_settle_it(log_odds, source, range_m, looks):
    places = place_at(0.7, log_odds, source, range_m)
    look_rad = Glances().noting(Pose(), None, places).at_place_rad(Pose(), places)
    assert look_rad == (pytest.approx(0.7) if looks else None)


def test_a_place_is_looked_at_once():
    places = place_at(0.7, -1)
    assert Glances().noting(Pose(yaw_rad=-0.7), None, places).at_place_rad(Pose(), places) is None


@pytest.mark.parametrize(
    ("last", "is_searched", "looks"),
    [(Pose(yaw_rad=math.pi / 2), True, True), (Pose(-9), False, True), (Pose(-9), True, False),
     (Pose(-1), False, False)],
)  # fmt: skip
def test_it_looks_along_a_new_lane_and_along_one_that_it_has_come_back_to(last, is_searched, looks):
    space = ground(Pose(yaw_rad=1.0))
    look_rad = Glances(along_from=last).along_rad(LANE, space, np.full(space.cells.shape, is_searched))
    assert look_rad == (pytest.approx(1.0) if looks else None)


@pytest.mark.parametrize(
    ("y_m", "watches", "on_m", "side"),
    [(0, False, 8, None), (0, True, 8, -1), (0, True, 3, None), (11, False, 8, 1), (5, True, 8, None)],
)
def test_it_looks_over_the_road_now_and_then_if_something_is_sought_there(y_m, watches, on_m, side):
    glances = Glances()
    for pose in (Pose(0, y_m), Pose(on_m, y_m)):
        lane = Lane(Pose(pose.x_m), -2.0, watches)
        glances = glances.noting(pose, lane, Places(Settings().perception))
    look_rad = glances.across_rad(lane, pose)
    assert (look_rad and np.sign(look_rad)) == side


@pytest.mark.parametrize(
    ("watches", "is_hidden", "looks"), [(True, True, True), (True, False, False), (False, True, False)]
)
def test_a_count_looks_once_at_a_stretch_of_wall_that_was_hidden(watches, is_hidden, looks):
    lane, space = Lane(Pose(), -2.0, watches_wall=watches), ground(Pose())
    if is_hidden:
        space.cells[:, space.size // 2 + 12 :] = Cell.UNKNOWN
    look_rad = Glances().at_wall_rad(lane, space)
    assert look_rad == (pytest.approx(1.0, abs=0.2) if looks else None)
    turned = Pose(yaw_rad=-1.0)
    assert Glances().noting(turned, lane, Places(Settings().perception)).at_wall_rad(lane, space) is None


@pytest.mark.parametrize(("from_x_m", "looks"), [(0.0, True), (-30.0, False)])
def test_it_turns_to_a_detached_building_but_not_to_a_terrace(from_x_m, looks):
    space = ground(Pose())
    x_m, y_m = np.moveaxis(Pose().to_world(cell_centres_m(space.size)), -1, 0)
    space.cells[y_m < 2] = Cell.FREE
    space.cells[(y_m < -3) & (x_m > from_x_m)] = Cell.UNKNOWN
    space.cells[(np.abs(y_m + 3) < 0.1) & (x_m > from_x_m)] = Cell.BLOCKED
    assert Glances().at_front_rad(LANE, space) == (pytest.approx(math.pi / 2) if looks else None)
    assert Glances(front_from=Pose(-2.0)).at_front_rad(LANE, space) is None
