"""A shop that a picture alone has put on the road, at the foot of a parked car."""

import numpy as np
import pytest

from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m
from preact_nav_core.mapping import Map
from preact_nav_core.perception.measurement import ByEye, Detection, Measurement
from preact_nav_core.settings import Settings


def shop_after(rows, range_m):
    """`rows` has the cell that lies from each distance ahead."""
    space = FreeSpace.unknown(12.0, Pose(), 0.0)
    for from_m, cell in rows:
        space.cells[cell_centres_m(space.size)[..., 1] >= from_m] = cell
    sign = Detection((0, 0, 1, 1), 0.0, range_m, 2.0, "guess", 2.0, 2.5, text="CHEESE")
    known = Map(Settings())
    by_eye = ByEye(5.0, np.zeros(space.cells.shape, bool))
    known.update(Measurement(space, detections=(sign,), by_eye=by_eye), None)
    return known.places.sightings[0]


def test_it_moves_past_the_car_and_the_far_pavement_and_is_still_a_guess():
    shop = shop_after([(0, Cell.DROP), (4, Cell.BLOCKED), (4.3, Cell.UNKNOWN), (6, Cell.FREE), (9, Cell.UNKNOWN)], 4.0)
    assert shop.position_m == pytest.approx((9, 0), abs=0.2)
    assert shop.guessed


def test_one_on_a_wall_stays_there_though_ground_lies_behind():
    shop = shop_after([(0, Cell.FREE), (4, Cell.BLOCKED), (4.3, Cell.UNKNOWN), (6, Cell.FREE)], 4.0)
    assert shop.position_m == pytest.approx((4, 0), abs=0.2)
    assert not shop.guessed


@pytest.mark.parametrize(("log_odds", "is_placed"), [(-0.5, False), (1.0, True)])
def test_a_front_on_the_way_takes_the_place_of_a_far_sign_only_if_it_matches(log_odds, is_placed):
    places = Map(Settings()).places
    places.update([Detection((0, 0, 1, 1), 0.0, 11.0, 14.0, "guess", 2.0, 2.5, text="TOYS")], Pose(), 0.0)
    places.update([Detection((0, 0, 1, 1), 0.0, 4.0, 0.4, "ground", 1.0, log_odds)], Pose(4.0), 1.0)
    [shop] = places.sightings
    assert (shop.guessed, shop.position_m[0]) == (not is_placed, 8.0 if is_placed else 11.0)
