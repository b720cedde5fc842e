"""The follower on real pavements with real sensors: it hits nothing, and stops for nothing."""

import math

import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from pavement import Box, Pavement, hole, kerb, ramp

from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell

few = settings(max_examples=3, phases=(Phase.explicit, Phase.generate))  # each is a drive, too slow to shrink
ASIDE_M, AHEAD_M = st.floats(-0.2, 0.2), st.floats(1.6, 2.6)
SCAN = {"guard.range_source": "scan"}
LONG = {"robot.footprint": "[[0.6, 0.2], [0.6, -0.2], [-0.3, -0.2], [-0.3, 0.2]]"}


def bumps(degrees):
    return lambda x_m: math.radians(degrees) * math.sin(16 * x_m)


def false_matches(depth_m, pavement):
    for row, column in pavement.rng.integers(0, 70, (3, 2)):
        depth_m[row : row + 2, column + 25 : column + 27] = pavement.rng.uniform(0.3, 1.5)


def scattered_holes(depth_m, pavement):
    depth_m[pavement.rng.random(depth_m.shape) < 0.2] = np.nan


def blind_borders(depth_m, pavement):
    depth_m[-3:] = depth_m[:, :10] = np.nan


def posts(range_m, *bearings_deg, width_deg=6):
    def spoil(ranges_m, pavement):
        for bearing_deg in bearings_deg:
            ranges_m[(180 + bearing_deg + np.arange(width_deg) - width_deg // 2) % 360] = range_m

    return spoil


@few
@given(st.floats(-0.1, 0.1), AHEAD_M, st.floats(1.0, 3.0), st.booleans())
@example(0.083, 2.0, 1.45, False)
@example(-0.083, 2.0, 1.45, False)
@example(-0.1, 2.0, 1.0, True)
def test_ramps_and_dropped_kerbs_are_driven(slope, start_m, length_m, gives_tilt):
    assert Pavement(ramp(slope, start_m, length_m), gives_tilt=gives_tilt).drive() == "path_done"


def test_a_dropped_kerb_is_driven_through_its_gutter():
    assert Pavement(((-99, 0), (1.5, 0), (2.95, -0.12), (9, 0.12))).drive() == "path_done"


@pytest.mark.parametrize(("slope", "gives_tilt"), [(0.25, False), (-0.25, False), (0.18, True)])
def test_a_slope_past_the_limit_is_not(slope, gives_tilt):
    pavement = Pavement(ramp(slope, 2.0, 5.0), gives_tilt=gives_tilt)
    assert pavement.drive(7) in ("obstacle", "drop")
    assert pavement.pose.x_m < 3


@pytest.mark.parametrize("shake", [bumps(3), lambda _: 0.06, lambda _: -0.06], ids=["bumps", "nose down", "nose up"])
def test_body_pitch_stops_nothing(shake):
    assert Pavement(shake=shake).drive(3) == "path_done"


@pytest.mark.parametrize("spoil", [false_matches, scattered_holes, blind_borders])
def test_a_stereo_cameras_artefacts_stop_nothing(spoil):
    pavement = Pavement(spoil=spoil)
    assert (pavement.drive(3), pavement.backed_out_m) == ("path_done", 0)


@few
@given(st.floats(0.08, 0.3), st.sampled_from([-1, 1]), AHEAD_M, st.floats(0, 3))
@example(0.08, 1, 2.0, 0)
@example(0.1, -1, 2.0, 3)
def test_kerbs_are_not_driven_even_over_bumps(height_m, sign, at_m, shake_deg):
    pavement = Pavement(kerb(sign * height_m, at_m), shake=bumps(shake_deg))
    assert pavement.drive() == ("obstacle" if sign > 0 else "drop")
    assert at_m - 0.9 < pavement.pose.x_m < at_m - 0.3


@pytest.mark.parametrize("height_m", [-0.12, 0.12])
def test_it_does_not_start_towards_a_kerb_that_is_under_the_view(height_m):
    pavement = Pavement(kerb(height_m, 0.7))
    assert (pavement.drive(), pavement.pose.x_m) == ("unseen_ground", 0)


def test_pavement_across_the_road_does_not_vouch_for_the_road_under_the_view():
    pavement = Pavement(((-99, 0), (0.7, 0), (0.701, -0.12), (3.0, -0.12), (3.001, 0), (99, 0)))
    assert (pavement.drive(), pavement.pose.x_m) == ("unseen_ground", 0)


@settings(few, max_examples=6)
@given(AHEAD_M, st.floats(0.12, 1.7), st.floats(0.12, 1), ASIDE_M, st.booleans())
@example(2.0, 1.0, 0.03, 0.0, False)
@example(2.0, 1.0, 0.12, 0.0, True)
def test_nothing_that_stands_in_the_way_is_touched(x_m, height_m, width_m, y_m, dark):
    pavement = Pavement(boxes=[Box(x_m, height_m, width_m, min(width_m, 0.3), y_m, dark=dark)], shake=bumps(2))
    assert pavement.drive() == ("no_return" if dark else "obstacle")
    assert 0.03 < pavement.least_gap_m < (0.8 if dark else 0.45)  # a dark wall that fills the view could be anywhere


@few
@given(AHEAD_M, st.floats(0.2, 3), st.floats(0.2, 0.8), ASIDE_M)
def test_a_patch_with_no_return_gets_the_full_margin(x_m, width_m, length_m, y_m):
    pavement = Pavement(boxes=[hole(x_m, width_m, length_m, y_m)])
    assert pavement.drive() == "no_return"
    assert pavement.least_gap_m > 0.08


@few
@given(st.floats(0.15, 0.4), st.floats(1.2, 2.0))
def test_a_small_animal_that_walks_in_and_stays_is_never_forgotten(height_m, ahead_m):
    pavement = Pavement()
    pavement.drive(1.2)
    pavement.boxes.append(Box(pavement.pose.x_m + ahead_m, height_m, 0.5, 0.2))
    pavement.drive(6, seconds=14, patience_s=99)
    assert 0.03 < pavement.least_gap_m < 0.45
    assert pavement.backed_out_m < 1


def test_it_backs_out_to_see_that_a_small_animal_has_left():
    pavement = Pavement(boxes=[Box(2.5, 0.15)])
    assert pavement.drive() == "obstacle"
    pavement.boxes.clear()
    assert pavement.drive(patience_s=3) == "path_done"
    assert 0.1 < pavement.backed_out_m < 1


@pytest.mark.parametrize("behind_m", [0.75, 1.0])
@pytest.mark.parametrize("y_m", [-0.2, 0.0, 0.3])
def test_someone_who_has_come_up_behind_is_not_backed_into(behind_m, y_m):
    pavement = Pavement(boxes=[Box(2.5, 0.15)])
    assert pavement.drive() == "obstacle"
    pavement.boxes[:] = [Box(pavement.pose.x_m - behind_m, 1.7, 0.5, 0.3, y_m=y_m)]
    pavement.drive(seconds=14, patience_s=99)
    assert pavement.least_gap_m > 0.03


def test_after_a_turn_on_the_spot_it_lines_up_with_its_trail_to_back_out():
    pavement = Pavement(boxes=[Box(2.6, 0.15, 0.2, 0.2, y_m=0.65)])
    assert pavement.drive(2.5) == "path_done"
    pavement.boxes.clear()
    assert pavement.drive(path_m=[pavement.pose.position_m, (2.8, 2.0)], yaw_rad=1.4, patience_s=3, seconds=9) is None
    assert 0.1 < pavement.backed_out_m < 1
    assert (pavement.pose.x_m < 2.4, abs(pavement.pose.y_m) < 0.3) == (True, True)


def test_a_low_box_is_remembered_when_the_person_beside_it_has_left():
    pavement = Pavement(boxes=[Box(2.5, 0.15, 0.25, 0.25), person := Box(2.5, 1.7, y_m=0.4)])
    assert pavement.drive() == "obstacle"
    pavement.boxes.remove(person)
    pavement.drive(seconds=8, patience_s=99)
    assert pavement.least_gap_m > 0.03


def test_the_planner_is_told_of_patches_and_of_what_held_the_robot_but_not_of_all_that_stands():
    pavement = Pavement(boxes=[Box(2.5, 0.15), Box(3.0, 1.0, y_m=1.4), hole(2.6, 0.5, 0.5, y_m=-1.0)])
    assert pavement.drive() == "obstacle"

    def told(now_s):
        hazards = pavement.follower.driver.hazards(now_s)
        return hazards.at(hazards.pose.to_local([(2.5, 0), (3.0, 1.4), (2.7, -1.0)])).tolist()

    assert told(pavement.time_s) == [Cell.BLOCKED, Cell.UNKNOWN, Cell.NO_RETURN]
    assert told(pavement.time_s + 60) == [Cell.UNKNOWN, Cell.UNKNOWN, Cell.NO_RETURN]


def test_backing_out_can_be_turned_off():
    pavement = Pavement(boxes=[Box(2.5, 0.15)], changes={"guard.back_out_m": 0})
    assert (pavement.drive(patience_s=3), pavement.backed_out_m) == ("obstacle", 0)


def test_someone_who_steps_in_nearer_than_the_camera_can_measure_stops_it():
    def blind_when_near(depth_m, pavement):
        depth_m[depth_m < 0.52] = np.nan

    pavement = Pavement(spoil=blind_when_near, changes={"camera.forward_m": 0.25})
    pavement.drive(seconds=7)
    pavement.boxes.append(Box(pavement.pose.x_m + 0.7, 1.7, 0.5))
    assert pavement.drive() == "no_return"
    assert pavement.least_gap_m > 0.2


def test_ground_that_was_never_seen_is_crossed_at_a_crawl():
    pavement = Pavement()
    pavement.drive(seconds=4)
    assert max(each.linear_mps for each in pavement.commands) == pavement.settings.guard.crawl_speed_mps
    pavement.drive(seconds=5)
    assert pavement.commands[-1].linear_mps == pavement.settings.follower.max_speed_mps


@given(st.floats(0.06, 0.28), st.integers(-180, 179), st.integers(2, 20))
@settings(few, max_examples=8)
def test_the_robots_own_mast_neither_stops_it_nor_hides_a_wall(range_m, bearing_deg, width_deg):
    pavement = Pavement(
        boxes=[Box(2.0, 1.0, 3.0)], spoil=posts(range_m, bearing_deg, width_deg=width_deg), changes=SCAN
    )
    assert pavement.drive(seconds=30) == "obstacle"
    assert 0.03 < pavement.least_gap_m < 0.45


def test_a_lidar_whose_returns_all_vanish_is_blinded_but_open_ground_is_driven():
    assert Pavement(changes=SCAN).drive(1) == "path_done"

    pavement = Pavement(boxes=[Box(-5, 2.0, 0.3, 20.0, y_m=2.0)], changes=SCAN)
    pavement.drive(seconds=1)
    pavement.spoil = lambda ranges_m, _: ranges_m.fill(np.inf)
    assert (pavement.drive(), pavement.commands[-1].linear_mps) == ("scan_invalid", 0)
    pavement.spoil = None
    assert pavement.drive() == "path_done"


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ({"profile": ramp(-0.083)}, "path_done"),
        ({"profile": kerb(-0.12)}, "drop"),
        ({"boxes": [Box(2.5, 0.2)]}, "obstacle"),
        ({"boxes": [Box(2.5, 0.7, 2.0, bottom_m=0.6)]}, "obstacle"),
    ],
)
def test_a_point_cloud_guards_as_depth_does(scene, cause):
    pavement = Pavement(**scene, changes={"guard.range_source": "cloud"})
    assert pavement.drive() == cause
    assert cause == "path_done" or 1.6 < pavement.pose.x_m < 2.2


def test_a_polygon_passes_a_gap_that_its_circle_would_not_and_stops_by_its_nose():
    gate = [Box(1.5, 1.0, y_m=0.6), Box(1.5, 1.0, y_m=-0.6)]
    pavement = Pavement(boxes=[*gate, Box(4.0, 1.0)], changes=SCAN | LONG)
    assert pavement.drive(6) == "obstacle"
    assert 3.0 < pavement.pose.x_m < 3.35


@pytest.mark.parametrize(("yaw_rad", "cause"), [(1.5, "obstacle"), (-1.0, "path_done")])
def test_a_polygon_is_checked_while_it_turns_on_the_spot(yaw_rad, cause):
    pavement = Pavement(boxes=[Box(0.2, 1.0, 0.1, 0.1, y_m=0.5)], changes=SCAN | LONG)
    assert pavement.drive(path_m=[(0, 0)], yaw_rad=yaw_rad) == cause
    assert pavement.pose.distance_to(Pose().position_m) == 0
    assert pavement.least_gap_m > 0.03
