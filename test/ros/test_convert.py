from dataclasses import astuple, replace

import numpy as np
import pytest
from builders import CAMERA, action_to, frame, observation
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message

from preact_nav_core.geometry import Mount, Pose
from preact_nav_core.observation import Depth, Percept, Scan, Sighting
from preact_nav_ros import convert

metres, radians = st.floats(-50, 50), st.floats(-3, 3)


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


@given(st.builds(Pose, metres, metres, radians), st.floats(-3, 3), st.floats(0.1, 3), st.none() | radians)
def test_an_action_survives_both_of_its_messages(pose, right_m, forward_m, end_bearing_rad):
    action = replace(action_to(right_m, forward_m, pose, 1.8e9), end_bearing_rad=end_bearing_rad)
    move = sent(convert.move_to(action, "odom"))
    assert (move.waypoints[-1].x, move.waypoints[-1].y) == pytest.approx((forward_m, -right_m))
    assert astuple(convert.move_from(move).end_pose) == pytest.approx(astuple(action.end_pose), abs=1e-9)
    points_m, yaw_rad = convert.path_from(sent(convert.path_to(action, convert.header(0, "odom"))), Pose())
    assert (*points_m[-1], yaw_rad) == pytest.approx(astuple(action.end_pose), abs=1e-9)


@given(st.builds(Mount, radians, radians, st.floats(0.1, 2), st.floats(-0.5, 0.5), st.floats(-1, 1), radians))
def test_an_observation_survives_its_message(mount):
    camera = replace(CAMERA, mount=mount, model="equidistant", distortion=(0.1, 0.0, 0.0, 0.0))
    readings = np.array([1.5, np.nan, np.inf, -np.inf], np.float32)
    depth, scan = Depth(np.resize(readings, (90, 160)), camera), Scan(readings, np.linspace(-1, 1, 4), 8.0, mount)
    before = observation(frame(2.5, Pose(1, 2, 3), camera=camera, depth=depth, scan=scan), between=[frame(2.0)])
    sighting = Sighting((3.0, 4.0), 0.7, 1.5, id=2, variance_m2=9.0, guessed=True, confirmed=True)
    before = replace(before, percept=Percept(before.percept.free_space, (sighting,)))
    after = convert.observation_from(sent(convert.observation_to(before, "odom")))

    np.testing.assert_array_equal(after.frame.rgb, before.frame.rgb)
    np.testing.assert_array_equal(after.frame.depth.metres, depth.metres)
    np.testing.assert_array_equal(after.frame.scan.ranges_m, readings)
    for part in (after.frame.camera, after.frame.depth.camera, after.frame.scan):
        assert astuple(part.mount) == pytest.approx(astuple(mount), abs=1e-9)
    assert replace(after.frame.camera, mount=mount) == camera
    assert after.percept.sightings == (sighting,)
    assert (after.between[0].stamp_s, after.between[0].depth) == (2.0, None)
