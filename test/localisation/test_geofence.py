"""The fence: its file, its place, and how it binds the guard, the planner and goals."""

import json
import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from outdoors import SITE, Outdoors, write_boxes
from pavement import Pavement

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose, resample
from preact_nav_core.geometry.fence import Fence, Region
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m
from preact_nav_core.geometry.geodesy import InFrame, LatLon
from preact_nav_core.localisation.destination import Destination
from preact_nav_core.localisation.fence_watch import load_geofence, watch
from preact_nav_core.localisation.geojson import read_polygons
from preact_nav_core.observation import Goal
from preact_nav_core.settings import Settings

seeded = settings(derandomize=True, deadline=None, max_examples=40)
near = st.floats(-6, 6)
poses = st.builds(Pose, near, near, st.floats(-math.pi, math.pi))
YARD = Region(shapely.box(-5, -5, 5, 5) - shapely.box(1, -2, 1.02, 2) - shapely.Point(-3, 0).buffer(1))
SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]


@seeded
@given(origin=poses, start=poses, end=poses)
def test_what_is_clear_of_a_path_never_comes_closer_than_the_margin_or_its_start(origin, start, end):
    fence, own_m = Fence(YARD, origin, 0.4, 0.1), resample(np.array([start.position_m, end.position_m]), 0.05)
    clear_m = fence.clear_m(origin.place(own_m))
    driven = shapely.points(own_m[np.linalg.norm(own_m - own_m[0], axis=1) <= clear_m + 1e-9])
    apart_m = shapely.distance(driven, YARD.edges)
    if YARD.allowed.contains(driven[0]) and apart_m[0] > 1e-6:
        assert shapely.contains(YARD.allowed, driven).all()
        assert apart_m.min() > min(apart_m[0], 0.5) - 1e-3
        assert math.isinf(clear_m) or apart_m[-1] < 0.56
    elif apart_m[0] > 1e-6:
        assert clear_m == 0


@seeded
@given(origin=poses, pose=poses)
def test_the_planner_is_shown_all_that_is_forbidden_and_little_else(origin, pose):
    fence = Fence(YARD, origin, 0.4)
    blocked = fence.drawn_on(FreeSpace.unknown(4.0, pose, 0.0)).cells == Cell.BLOCKED
    depths_m = fence.depth_m(pose.to_world(cell_centres_m(len(blocked)).reshape(-1, 2)), 1.0).reshape(blocked.shape)
    assert blocked[depths_m < -CELL_M / 2].all()
    assert not blocked[depths_m > 2 * CELL_M].any()


def test_the_guard_stops_short_of_a_thin_zone_and_lets_the_robot_leave_its_margin():
    pavement = Pavement(changes={"guard.range_source": "scan"})
    pavement.follower.driver.keep_within(Fence(YARD, Pose(1, 0), 0.4))
    assert pavement.drive() == "geofence"
    assert 1.3 < pavement.pose.x_m < 1.6
    pavement.follower.driver.keep_within(Fence(YARD, Pose(0.65, 0), 0.4))
    assert pavement.drive(0.0, yaw_rad=math.pi) == "path_done"


def fenced(tmp_path, site=None, **options):
    files = {
        "fence.keep_in": write_boxes(tmp_path / "in.geojson", (-20, -20, 20, 20), site=site),
        "fence.keep_out": write_boxes(tmp_path / "out.geojson", (5, -2, 9, 2), site=site),
    }
    robot = Outdoors(**files, **{"fence.frame": "wgs84" if site else "map"}, **options)
    return robot, load_geofence(robot.settings)


def test_a_fence_on_the_earth_holds_the_robot_until_there_is_a_fix_and_a_heading(tmp_path):
    robot, geofence = fenced(tmp_path, SITE)
    assert "No NavSatFix" in watch(geofence, robot.locator)[1].reason
    robot.drive(0.0)
    assert "where north is" in watch(geofence, robot.locator)[1].reason
    robot.drive(3.0)
    fence, fault = watch(geofence, robot.locator)
    points_m = robot.pose.compose(robot.truth.inverse()).place([(4, 0), (7, 0), (0, 21)])
    assert (fault, list(fence.depth_m(points_m, 5))) == (None, pytest.approx([1, -2, -1], abs=0.15))
    robot.drive(2.0, status=-1)
    assert watch(geofence, robot.locator)[1].cause == "geofence_unplaced"


def test_a_zone_with_its_numbers_swapped_holds_the_robot(tmp_path):
    swapped = write_boxes(tmp_path / "out.geojson", (5, -2, 9, 2), site=LatLon(SITE.longitude_deg, SITE.latitude_deg))
    robot = Outdoors(**{"fence.keep_out": swapped})
    robot.drive(3.0)
    assert "longitude first" in watch(load_geofence(robot.settings), robot.locator)[1].reason


def test_a_fence_in_the_odometry_frame_is_lost_with_it(tmp_path):
    robot = Outdoors(**{"fence.keep_out": write_boxes(tmp_path / "out.geojson", (5, -2, 9, 2)), "fence.frame": "odom"})
    geofence = load_geofence(robot.settings)
    assert watch(geofence, robot.locator)[1] is None
    robot.locator.note_jump()
    assert "has jumped" in watch(geofence, robot.locator)[1].reason


@pytest.mark.parametrize(
    ("at_m", "text", "x_m", "cause"),
    [
        (0, "", 7, "goal .* in a keep-out"),
        (0, "", 21, "goal .* outside"),
        (0, "the gate", 90, "goal .* outside"),
        (0, "the gate", 21, None),
        (0, "", 19, None),
        (7, "", 0, "robot is outside"),
    ],
)
def test_a_goal_out_of_reach_is_refused(tmp_path, at_m, text, x_m, cause):
    robot, geofence = fenced(tmp_path)
    robot.link("map", "odom", Pose(at_m))
    arguments = Goal(text, (0.0, 0.0)), InFrame("map", x_m, 0), robot.locator, geofence
    if cause is None:
        assert Destination(*arguments).position_m == pytest.approx((x_m, 0))
        return
    with pytest.raises(PreactError, match=cause):
        Destination(*arguments)


def polygon(*rings, **more):
    return {"type": "Polygon", "coordinates": list(rings), **more}


def test_polygons_are_read_with_their_holes_and_heights_from_any_nesting(tmp_path):
    outer = [[-1, -1, 9], [2, -1, 9], [2, 2, 9], [-1, 2, 9]]
    parts = [{"type": "MultiPolygon", "coordinates": [[outer, SQUARE]]}, polygon(SQUARE)]
    content = {"type": "Feature", "geometry": {"type": "GeometryCollection", "geometries": parts}}
    (file := tmp_path / "fence.json").write_text(json.dumps(content), "utf-8-sig")
    assert [each.area for each in read_polygons(file, in_degrees=False)] == [8, 1]


@pytest.mark.parametrize(
    ("content", "frame", "cause"),
    [
        ({"type": "LineString", "coordinates": SQUARE}, "map", "type LineString"),
        ({"type": "FeatureCollection", "features": []}, "map", "no polygon"),
        (polygon(*SQUARE), "map", "needs rings"),
        (polygon([[0, 0], [1, 1], [1, 0], [0, 1]]), "map", "Self-intersection"),
        (polygon([[5, 60], [5.001, 60], [5, 60.001]]), "map", "fence.frame=wgs84"),
        (polygon([[0, 0], [20, 0], [20, 20]]), "wgs84", "in metres, set fence.frame"),
        (polygon(SQUARE, crs={"properties": {"name": "EPSG:25832"}}), "wgs84", "Export it in WGS 84"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(tmp_path, content, frame, cause):
    (file := tmp_path / "fence.geojson").write_text(json.dumps(content))
    with pytest.raises(PreactError, match=cause):
        load_geofence(Settings().changed({"fence.keep_out": str(file), "fence.frame": frame}))


_leaves = st.none() | st.floats() | st.integers() | st.text(max_size=2) | st.just(SQUARE)
_kinds = st.sampled_from(["Polygon", "MultiPolygon", "Feature", "FeatureCollection", "Point"])


def _nested(inner):
    members = dict.fromkeys(("coordinates", "geometry", "features"), inner)
    return st.lists(inner, max_size=4) | st.fixed_dictionaries({"type": _kinds}, optional=members)


@settings(seeded, max_examples=150)
@given(content=st.recursive(_leaves, _nested, max_leaves=10))
def test_any_json_gives_valid_polygons_or_a_message(tmp_path_factory, content):
    (file := tmp_path_factory.getbasetemp() / "any.geojson").write_text(json.dumps(content))
    try:
        is_sound = all(each.is_valid and each.area for each in read_polygons(file, in_degrees=False))
    except PreactError as error:
        is_sound = str(file) in str(error)
    assert is_sound
