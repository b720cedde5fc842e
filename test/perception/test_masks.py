import numpy as np
from builders import CAMERA, ORIGIN, action_to

from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.perception import masks
from preact_nav_core.perception.level_ground import from_ground_labels
from preact_nav_core.planning.clearance import Clearance
from preact_nav_core.settings import Settings

FORWARD_M = np.nan_to_num(CAMERA.ground_points(CAMERA.pixels)[..., 1], nan=np.inf)


def test_a_hole_is_filled_only_if_it_has_the_colour_of_the_ground():
    rgb, ground = np.full((60, 160, 3), 150, np.uint8), np.ones((60, 160), bool)
    rgb[:20], ground[:20] = 40, False
    ground[30:45, 20:40] = ground[30:45, 100:120] = False
    rgb[30:45, 100:120] = 90
    ground[3:12, 60:80] = True  # on the wall
    expected = rgb[..., 0] == 150
    assert (masks.tidied(ground, rgb, 40) == expected).all()


def limit_ahead(labels):
    space = from_ground_labels(labels.astype(np.uint8), CAMERA, ORIGIN, 0.0, 8.0)
    return Clearance(space, Settings()).check(action_to(0, 2.8).path_m).limit


def test_a_crossing_is_drivable_even_from_a_dark_stripe_and_a_road_is_not():
    dark = (np.minimum(FORWARD_M, 99) + 0.1) % 1.0 < 0.5
    assert limit_ahead(np.where(dark, Cell.DROP, Cell.FREE)) is None
    assert limit_ahead(np.where(FORWARD_M < 5, Cell.DROP, Cell.FREE)) == "drop"


def test_a_black_border_is_no_obstacle_and_only_a_shallow_one_is_assumed_free():
    rgb, labels = np.full((60, 160, 3), 150, np.uint8), np.full((60, 160), Cell.FREE, np.uint8)
    rgb[52:, :60] = rgb[:, 100:] = 0
    labels[rgb[..., 0] == 0] = Cell.BLOCKED
    assert masks.without_border(labels, rgb)[-1, [30, 80, 130]].tolist() == [Cell.ASSUMED, Cell.FREE, Cell.UNKNOWN]
