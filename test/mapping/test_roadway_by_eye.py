"""Roads and crossings from pictures alone. The surface head's answers are scripted from a plan of the street."""

import math

import numpy as np
import pytest

from preact_nav_core.geometry import Camera, Mount, Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m
from preact_nav_core.mapping.funnel import sides_of_mouths
from preact_nav_core.mapping.roadway import Roadway
from preact_nav_core.perception.measurement import Measurement
from preact_nav_core.perception.road_evidence import RoadEvidence
from preact_nav_core.perception.roads import Surface, without_depth
from preact_nav_core.perception.surfaces import Named, Patches

CAMERA = Camera.from_fov(160, 90, 90, Mount(height_m=0.8))
NORTH = math.pi / 2
MARGIN_M = 0.45


def street(points_m, half_width_m=1.5):
    """Pavement up to y = 0, and then a road with a crossing at x = 0."""
    x_m, y_m = np.moveaxis(points_m, -1, 0)
    return np.select([y_m < 0, np.abs(x_m) < half_width_m], [Named.PAVEMENT, Named.CROSSING], Named.ROAD)


def seen(pose, plan, stamp_s=0.0):
    ground_m = CAMERA.ground_points(CAMERA.pixels)
    labels = np.where(np.isfinite(ground_m[..., 0]), plan(pose.to_world(np.nan_to_num(ground_m))), Named.OTHER)
    level = FreeSpace.unknown(12.0, pose, stamp_s)
    level.cells[:] = Cell.FREE
    evidence = RoadEvidence.of(level, Patches(CAMERA, 0, None, None), np.eye(4, dtype=np.float32)[labels])
    space, roads = without_depth(level, evidence, CAMERA)
    return Measurement(space, roads=roads)


def cell_at(measurement, x_m, y_m):
    space = measurement.free_space
    return space.at(space.pose.to_local([x_m, y_m]))


def with_a_patch_of(surface):
    return lambda points_m: np.where(np.abs(points_m - [0, 6]).max(axis=-1) < 1.5, surface, Named.PAVEMENT)


@pytest.mark.parametrize(("near", "far", "cell"), [("ROAD", "PAVEMENT", Cell.DROP), ("PAVEMENT", "ROAD", Cell.FREE)])
@pytest.mark.parametrize("order", [1, -1])
def test_one_near_view_outweighs_many_far_ones(near, far, cell, order):
    views = [seen(Pose(0, 3.5, NORTH), with_a_patch_of(Named[near]))]
    views += [seen(Pose(0, 1, NORTH), with_a_patch_of(Named[far]))] * 20
    roadway = Roadway()
    for view in views[::order]:
        last = roadway.add(view)
    assert cell_at(last, 0, 6) == cell


def test_an_old_near_view_does_not_vouch_for_ground_that_now_looks_like_road():
    roadway = Roadway()
    roadway.add(seen(Pose(0, 3.5, NORTH), with_a_patch_of(Named.PAVEMENT)))
    assert cell_at(roadway.add(seen(Pose(0, 1, NORTH), with_a_patch_of(Named.ROAD), 120.0)), 0, 6) == Cell.DROP


def test_no_road_is_lost_by_joining_views_at_a_slant():
    roadway, view = Roadway(), seen(Pose(0, -3, NORTH / 2), street)
    roadway.add(view)
    is_lost = (view.free_space.cells == Cell.DROP) & (roadway.add(view).free_space.cells != Cell.DROP)
    assert is_lost.sum() < 0.01 * (view.free_space.cells == Cell.DROP).sum()


def test_a_dark_stripe_that_looks_like_road_does_not_shut_its_crossing():
    def with_a_dark_stripe(points_m):
        return np.where(np.abs(points_m[..., 1] - 2.7) < 0.25, Named.ROAD, street(points_m))

    roadway = Roadway()
    roadway.add(seen(Pose(0, -0.5, NORTH), street))
    last = roadway.add(seen(Pose(0, 1.2, NORTH), with_a_dark_stripe))
    assert [cell_at(last, 0, 2.7), cell_at(last, 2, 4)] == [Cell.FREE, Cell.DROP]


def closed_sides(half_width_m, post_m=None):
    points_m = cell_centres_m(121) - [0, 2]
    labels = street(points_m, half_width_m)
    space = FreeSpace(np.where(labels == Named.ROAD, Cell.DROP, Cell.FREE).astype(np.uint8), Pose(), 0.0)
    if post_m:
        space.mark(np.add([post_m], [0, 2]), Cell.BLOCKED)
    surfaces = np.array([Surface.PAVEMENT, Surface.CROSSING, Surface.ROAD], np.uint8)[labels]
    is_closed = sides_of_mouths(space, FreeSpace(surfaces, Pose(), 0.0), MARGIN_M)
    return points_m[is_closed]


def test_a_mouth_is_closed_by_its_corners_and_only_there():
    x_m, y_m = closed_sides(1.5).T
    assert 0.6 < np.abs(x_m).min() < 0.9
    assert np.abs(x_m).max() < 2.6
    assert np.abs(y_m).max() < 1.1


@pytest.mark.parametrize("half_width_m", [0.6, 0.8, 1.1, 2.5])
def test_a_mouth_that_the_robot_fits_is_never_shut(half_width_m):
    assert np.abs(closed_sides(half_width_m)[:, 0]).min() > MARGIN_M


def test_a_way_is_left_past_a_post_in_the_mouth():
    assert np.linalg.norm(closed_sides(1.5, post_m=[0, 0.3]) - [0.75, 0.3], axis=1).min() > MARGIN_M


def test_with_depth_no_mouth_is_narrowed():
    by_eye = seen(Pose(0, -3, NORTH), street)
    with_depth = Measurement(by_eye.free_space, roads=by_eye.roads._replace(by_eye=None))
    roadway, cells = Roadway(), []
    for measurement in (by_eye, with_depth):
        space = roadway.funnelled(roadway.add(measurement).free_space, MARGIN_M)
        cells.append(space.at(space.pose.to_local([1.0, -0.1])))
    assert cells == [Cell.DROP, Cell.FREE]
