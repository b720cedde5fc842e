"""Goals by latitude and longitude."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outdoors import SITE, Outdoors, header

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Mount, Pose
from preact_nav_core.geometry.geodesy import InFrame, LatLon, read_lat_lon
from preact_nav_core.localisation.destination import Destination
from preact_nav_core.localisation.naming import anchors_here, best_anchor
from preact_nav_core.observation import Goal

seeded = settings(derandomize=True, deadline=None, max_examples=25)
sites = st.builds(LatLon, st.floats(-80, 80), st.floats(-180, 180))
headings = st.floats(-math.pi, math.pi)


def going_to(robot, east_m, north_m, text=""):
    return Destination(Goal(text, (0.0, 0.0)), robot.site.moved(east_m, north_m), robot.locator, None)


def miss_m(robot, east_m, north_m):
    return math.dist(robot.true_position_m(going_to(robot, east_m, north_m).position_m), (east_m, north_m))


def test_degrees_have_the_ellipsoids_lengths_across_the_date_line_too():
    assert LatLon(0, 179.9995).offset_m(LatLon(0.001, -179.9995)) == pytest.approx([111.319, 110.574], abs=1e-3)


@seeded
@given(site=sites)
def test_degrees_are_read_as_maps_give_them(site):
    north, east = site.latitude_deg, site.longitude_deg
    lettered = f"{abs(north):.9f}°{'NS'[north < 0]}", f"{abs(east):.9f} {'ew'[east < 0]}"
    for texts in ((f"{north:.9f},", f"{east:+.9f}"), lettered):
        assert read_lat_lon(*texts).distance_m(site) < 1e-3


@pytest.mark.parametrize(
    "texts", [("48,85", "2,29"), ("2.29E", "48.85N"), ("-3S", "1"), ("151.2", "-33.8"), ("nan", "1")]
)
def test_degrees_that_could_be_misread_are_refused(texts):
    with pytest.raises(PreactError, match="decimal degrees"):
        read_lat_lon(*texts)


@seeded
@given(site=sites, heading_rad=headings, left_rad=st.floats(-2, 2))
def test_driving_shows_where_north_is_wherever_the_antenna_sits(site, heading_rad, left_rad):
    robot = Outdoors(heading_rad, site=site)
    robot.antenna_m = (-0.6, 0.3)
    robot.tree.fixed.link("base_link", "gps", Mount(-0.6, 0.3, 1.0).transform(optical=False))
    robot.drive(4.0, left_rad)
    assert miss_m(robot, *robot.truth.position_m) < 0.1
    assert miss_m(robot, 20, -10) < 1.0


def test_until_north_is_known_the_goal_lies_ahead_at_its_true_distance():
    robot = Outdoors()
    robot.drive(0.0)
    assert going_to(robot, 30, 40).position_m == pytest.approx((50, 0), abs=0.1)


def by_utm(robot):
    """Zone 32 is widened to hold this site. Its easting, northing and convergence are PROJ's."""
    robot.link("utm", "base_link", Pose(297230.2, 6700510.2, robot.truth.yaw_rad + math.radians(-3.2005)))


def by_earth(robot):
    north, east = math.radians(SITE.latitude_deg), math.radians(SITE.longitude_deg)
    up = [math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)]
    eastward = [-math.sin(east), math.cos(east), 0]
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([eastward, np.cross(up, eastward), up, np.multiply(up, 6.36e6)])
    robot.tree.fixed.link("earth", "map", matrix)
    robot.link("map", "odom", robot.truth)


def by_imu(robot):
    """It is mounted backwards, and reads 0 at north."""
    robot.tree.fixed.link("base_link", "imu", Mount(yaw_rad=math.pi).transform(optical=False))
    half_rad = (robot.truth.yaw_rad + math.pi / 2) / 2
    turn = SimpleNamespace(x=0, y=0, z=math.sin(half_rad), w=math.cos(half_rad))
    robot.imu = SimpleNamespace(header=header(100, "imu"), orientation=turn, orientation_covariance=[0.01] * 9)


@pytest.mark.parametrize(
    ("tell", "changes"),
    [
        (by_utm, {}),
        (by_earth, {}),
        (lambda robot: robot.link("map", "odom", robot.truth), {"gps.east_frame": "map"}),
        (by_imu, {"gps.heading": "imu", "gps.imu_yaw_offset_deg": 90}),
    ],
)
def test_a_frame_or_an_imu_tells_north_before_any_move(tell, changes):
    robot = Outdoors(**changes)
    tell(robot)
    robot.drive(0.0)
    assert miss_m(robot, 300, 400) < 0.2


def test_the_track_overrules_a_compass_that_is_wrong():
    robot = Outdoors(sigma_m=1.0, **{"gps.heading": "imu", "gps.imu_yaw_offset_deg": -90})
    by_imu(robot)
    robot.drive(8.0)
    assert miss_m(robot, 0, 40) < 10


@pytest.mark.parametrize("seed", range(6))
def test_a_plain_receiver_and_drifting_wheels_arrive_within_what_is_promised(seed):
    robot, goal_m = Outdoors(seed, sigma_m=1.5, seed=seed), (25, 15)
    robot.drift_rad_per_m = 0.005
    robot.drive(0.0)
    destination = going_to(robot, *goal_m)
    for _ in range(100):
        located = destination.locate()
        if located.is_sure and robot.pose.distance_to(located.position_m) <= robot.settings.harness.goal_radius_m:
            break
        robot.drive(0.0, -robot.pose.bearing_to(located.position_m))
        robot.drive(1.0 * located.is_sure)
    else:
        pytest.fail("It never arrived.")
    assert robot.truth.distance_to(goal_m) < robot.settings.harness.goal_radius_m + robot.settings.gps.max_error_m


@pytest.mark.parametrize(
    ("sigma_m", "fix", "cause"),
    [
        (0.1, {"status": -1}, "has no fix"),
        (0.1, {"status": -2}, "status -2"),
        (0.1, {"covariance_type": 0}, "gps.unstated_error_m"),
        (0.1, {"late_s": 18}, "robot's clock"),
        (0.1, {"place": SimpleNamespace(latitude_deg=math.nan, longitude_deg=0)}, "no place on the earth"),
        (0.1, {"place": LatLon(SITE.longitude_deg, SITE.latitude_deg)}, "order and the signs"),
        (4.0, {}, "good to .* m, and 5 m is needed"),
    ],
)
def test_a_goal_that_the_fix_cannot_back_is_refused(sigma_m, fix, cause):
    robot = Outdoors(sigma_m=sigma_m)
    robot.drive(0.0, **fix)
    with pytest.raises(PreactError, match=cause):
        going_to(robot, 0, 0)


@pytest.mark.parametrize(
    ("fix", "cause"), [({"status": -1}, "old. The receiver has no fix"), ({"place": SITE}, "stays the same")]
)
def test_a_fix_that_is_lost_or_frozen_holds_a_goal_but_not_a_rough_position(fix, cause):
    robot = Outdoors()
    robot.drive(2.0)
    exact, rough = going_to(robot, 0, 9), going_to(robot, 0, 9, "the gate")
    robot.drive(4.0, **fix)
    assert cause in exact.why_lost()
    assert (exact.locate().is_sure, rough.why_lost()) == (False, "")
    robot.drive(0.5)
    assert exact.locate().is_sure


def test_a_poor_fix_will_do_to_steer_by_and_not_to_arrive_by():
    robot = Outdoors()
    robot.drive(3.0)
    far, near = going_to(robot, 100, 0), going_to(robot, *robot.truth.place((2, 0)))
    robot.sigma_m = 5.0
    robot.drive(2.0)
    assert (far.locate().is_sure, near.locate().is_sure) == (True, False)


def test_one_fix_that_leaps_to_the_goal_is_no_arrival():
    robot = Outdoors(sigma_m=1.0)
    robot.drive(8.0)
    destination = going_to(robot, 30, 0)
    robot.drive(0.0, place=SITE.moved(30, 0))
    located = destination.locate()
    assert not located.is_sure or robot.pose.distance_to(located.position_m) > 20


def test_a_spot_is_found_by_the_map_checked_by_gps_and_by_gps_without_the_map():
    robot = Outdoors()
    robot.drive(2.0)
    robot.link("map", "odom", Pose(10, 0))
    anchors, _ = anchors_here(robot.locator)
    assert best_anchor("dock", anchors, robot.locator) == InFrame("map", 12, 0)
    robot.link("map", "odom", Pose(60, 0))
    with pytest.raises(PreactError, match="50 m away by the frame 'map', and 0 m by GPS"):
        best_anchor("dock", anchors, robot.locator)
    assert best_anchor("dock", anchors, Outdoors().locator).distance_m(SITE.moved(*robot.truth.position_m)) < 0.1
