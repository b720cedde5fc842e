"""Ground from pictures alone, which runs on under a wall that is far off."""

import numpy as np
from builders import CAMERA

from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.mapping.costmap import Costmap
from preact_nav_core.perception.level_ground import from_ground_labels, hidden_ground, mask_range_m
from preact_nav_core.perception.measurement import ByEye

FORWARD_M = np.nan_to_num(CAMERA.ground_points(CAMERA.pixels)[..., 1], nan=np.inf)


def look(costmap, x_m, wall_x_m, stamp_s, scanned_m=()):
    labels = np.where(wall_x_m - x_m > FORWARD_M, Cell.FREE, Cell.BLOCKED).astype(np.uint8)
    space = from_ground_labels(labels, CAMERA, Pose(x_m), stamp_s, 12.0)
    space.mark(np.reshape(scanned_m, (-1, 2)), Cell.BLOCKED)
    costmap.add(space, by_eye=ByEye(mask_range_m(CAMERA), hidden_ground(labels, CAMERA, space)))


def cells_along(costmap, from_m, to_m):
    return set(costmap.seen_from(Pose()).at([[0, each_m] for each_m in np.arange(from_m, to_m, 0.1)]).tolist())


def test_a_wall_that_was_put_too_far_off_stays_where_it_was_then_seen_well():
    costmap = Costmap()
    look(costmap, 0, 9, 0.0)
    look(costmap, 4, 6, 10.0)
    look(costmap, -20, -15, 60.0)
    assert Cell.BLOCKED in cells_along(costmap, 5.7, 6.4)
    assert cells_along(costmap, 6.5, 9) == {Cell.UNKNOWN}


def test_ground_that_was_seen_well_is_kept_when_someone_hides_it():
    costmap = Costmap()
    look(costmap, 0, 9, 0.0)
    look(costmap, 0, 2, 1.0)
    assert cells_along(costmap, 2.5, 4.5) == {Cell.FREE}


def test_what_a_scan_shows_far_off_outranks_older_ground():
    costmap = Costmap()
    look(costmap, 0, 9, 0.0)
    look(costmap, -3, 9, 1.0, scanned_m=[0, 6])
    assert Cell.BLOCKED in cells_along(costmap, 2.8, 3.3)
