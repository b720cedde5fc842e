"""Goals, paths, fences and places in the map and on the earth, through real nodes."""

import json
import time

import pytest
from outdoors import SITE, write_boxes
from ros_rig import PATIENCE_S, Rig, until
from stand_in_localiser import HEAD_HEIGHT_M, StandInLocaliser, tilt_rad

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose

KEEP_OUT_M = (101.5, -0.4, 102.0, 0.4)  # far from the cases that have no use for it
BY_THE_ZONE = Pose(100, 0)


@pytest.fixture(scope="module")
def shared_rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    pairs = (
        "policy.name=straight",
        "harness.sandbox=false",
        "guard.range_source=scan",
        "watchdog.unplaced_goal_s=10",
        "fence.frame=map",
        f"fence.keep_in={write_boxes(folder / 'in.geojson', (-20, -20, 120, 20))}",
        f"fence.keep_out={write_boxes(folder / 'out.geojson', KEEP_OUT_M)}",
        f"places.file={folder / 'places.json'}",
    )
    with Rig(folder / "run", pairs) as rig:
        rig.localiser, rig.places = StandInLocaliser(rig.robot), folder / "places.json"
        yield rig


@pytest.fixture
def rig(shared_rig):
    shared_rig.localiser.in_map, shared_rig.localiser.on_earth = Pose(), None
    shared_rig.localiser.is_nodding = False
    shared_rig.reset()
    return shared_rig


def start(rig, **goal):
    """A refusal is tried again, as a node may not yet have heard what places the goal."""

    def is_taken():
        rig.decisions.clear()
        rig.client.start(**goal)
        result = until(lambda: rig.client.result(0.1) or rig.client.feedback.episode)
        rig.refusal = result.error_msg if getattr(result, "outcome", "") == "refused" else ""
        return not rig.refusal

    until(is_taken, lambda: rig.refusal)


def localise(rig, origin):
    rig.localiser.in_map = origin
    time.sleep(1.0)


def lines(rig):
    return [json.loads(decision.record.json) for decision in list(rig.decisions)]


def arrives(rig, origin, point_m):
    result = rig.result()
    assert result.outcome == "stopped", result.error_msg
    rig.wait_until_left_alone()
    return origin.compose(rig.localiser.pose).distance_to(point_m) < 1.1


def test_a_goal_in_the_map_follows_a_correction_and_is_recorded_as_given(rig):
    localise(rig, Pose(10, 0))
    start(rig, position_m=(14.5, 0.0), frame="map")
    rig.wait_until_moving()
    rig.localiser.in_map = corrected = Pose(10, -2.5, 0.1)
    assert arrives(rig, corrected, (14.5, 0))
    first, *_, last = (line["goal"] for line in lines(rig))
    assert first["position_m"] == pytest.approx([4.5, 0], abs=0.05)
    assert last["position_m"] == pytest.approx(corrected.inverse().place((14.5, 0)), abs=0.05)
    assert first["given"] == last["given"] == {"frame": "map", "x_m": 14.5, "y_m": 0}


def test_a_rough_position_follows_too_and_a_camera_that_nods_is_placed_at_each_image(rig):
    rig.localiser.is_nodding = True
    localise(rig, Pose())
    start(rig, text="the green door", position_m=(9.0, 0.0), frame="map")
    until(lambda: rig.decisions, rig.describe)
    rig.localiser.in_map = Pose(0, 3)
    until(lambda: lines(rig)[-1]["goal"]["position_m"] == pytest.approx([9, -3], abs=0.05), rig.describe)
    for line in lines(rig):
        mount = line["camera"]["mount"]
        assert mount["height_m"] == pytest.approx(HEAD_HEIGHT_M)
        assert mount["pitch_rad"] == pytest.approx(tilt_rad(line["stamp_s"]), abs=0.06)


def test_a_gps_goal_finds_north_by_driving_and_waits_out_a_lost_fix(rig):
    rig.localiser.on_earth, goal = Pose(0, 0, 2.0), SITE.moved(1.0, 4.0)
    start(rig, lat_lon_deg=(goal.latitude_deg, goal.longitude_deg))
    rig.wait_until_moving()
    rig.localiser.has_fix = False
    until(lambda: rig.client.result(0.1) or "has no fix" in rig.client.feedback.summary, rig.describe)
    assert rig.client.result(0) is None
    until(lambda: rig.robot.last.is_zero, rig.describe)
    rig.localiser.has_fix = True
    assert arrives(rig, rig.localiser.on_earth, (1, 4))
    assert lines(rig)[-1]["goal"]["given"]["latitude_deg"] == goal.latitude_deg


def test_the_planner_goes_round_a_keep_out_zone_and_no_goal_lies_in_it(rig):
    localise(rig, BY_THE_ZONE)
    rig.client.start(position_m=(1.8, 0.0))
    assert "in a keep-out zone" in rig.result().error_msg
    start(rig, position_m=(104.0, 0.0), frame="map")
    beside_m = []
    while rig.client.result(0.05) is None:
        beside_m += [abs(rig.robot.y)] if 1.5 < rig.robot.x < 2.0 else []
    assert arrives(rig, BY_THE_ZONE, (104, 0))
    assert min(beside_m) > 0.7


def test_the_guard_holds_any_path_at_the_fence_and_holds_the_robot_outside_or_without_it(rig):
    localise(rig, BY_THE_ZONE)
    rig.robot.send_path([(100, 0), (104, 0)], frame="map")
    rig.wait_for_stop("geofence")
    assert 0.5 < rig.robot.x < 1.25
    for origin, cause in ((Pose(100, 50), "outside_geofence"), (None, "geofence_unplaced")):
        rig.localiser.in_map = origin
        rig.wait_for_stop(cause)
        rig.robot.send_path([(0, 0), (-3, 0)])
        assert rig.stays_still()


def test_a_path_in_the_map_moves_with_a_correction(rig):
    localise(rig, Pose(5, 5))
    rig.robot.send_path([(5, 5), (7.5, 5)], frame="map")
    rig.wait_until_moving()
    rig.localiser.in_map = Pose(5, 4.4)
    rig.wait_for_stop("path_done")
    assert rig.distance_to(2.5, 0.6) < 0.25


def test_a_saved_place_outlasts_a_restart_with_another_odometry_and_a_damaged_file_is_kept(rig):
    localise(rig, Pose(8, 3))
    assert f"saved in {rig.places}" in rig.client.name_spot("dock", PATIENCE_S)
    rig.restart("harness")
    localise(rig, restarted := Pose(5.5, 3))
    rig.client.wait_until_ready(3 * PATIENCE_S)  # it loads its models again
    start(rig, text="go back to the dock")
    assert arrives(rig, restarted, (8, 3))

    rig.places.write_text(damaged := rig.places.read_text()[:-9])
    with pytest.raises(PreactError, match="are damaged"):
        rig.client.name_spot("gate", PATIENCE_S)
    assert rig.places.read_text() == damaged
    rig.places.unlink()
