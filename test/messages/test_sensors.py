import math
from dataclasses import astuple, replace

import numpy as np
import pytest
from bags import CAMERA, ODOMETRY, TF, received, transforms
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Mount, Pose
from preact_nav_core.messages import Extrinsics, PoseHistory, camera_from, pose_from, scan_from
from preact_nav_core.recordings import fields
from preact_nav_core.settings import Settings


def info(camera=CAMERA, **changes):
    return received("sensor_msgs/msg/CameraInfo", fields.camera_info(1, "eye", camera) | changes)


def tree(*edges, **settings):
    mounts = Extrinsics(Settings().changed(settings))
    for edge in edges:  # each from a publisher of its own
        mounts.add(received(TF, transforms(0, edge)))
    return mounts


def body(*place, **angles):
    return Mount(*place, **angles).transform(optical=False)


def test_calibration_follows_the_image_through_binning_cropping_and_rectifying():
    fisheye = replace(CAMERA, model="equidistant", distortion=(0.1, 0.0, 0.0, 0.0))
    assert camera_from(info(fisheye), 64, 48, CAMERA.mount, 90) == fisheye
    assert camera_from(info(fisheye), 64, 48, CAMERA.mount, 90, rectified=True) == CAMERA
    assert camera_from(info(binning_x=2, binning_y=2), 32, 24, CAMERA.mount, 90).fx == 25
    cropped = camera_from(info(roi={"x_offset": 10, "width": 40, "height": 48}), 40, 48, CAMERA.mount, 90)
    assert (cropped.fx, cropped.cx) == (50, 20)


def test_an_uncalibrated_camera_gets_the_fallback_and_an_unknown_lens_is_refused():
    for message in (None, info(k=np.zeros(9))):
        assert camera_from(message, 64, 48, CAMERA.mount, 70) == Camera.from_fov(64, 48, 70, CAMERA.mount)
    with pytest.raises(PreactError, match="double_sphere"):
        camera_from(info(distortion_model="double_sphere", d=[0.1]), 64, 48, CAMERA.mount, 90)


def test_scan_readings_outside_the_limits_are_never_distances():
    ranges = [0.0, 0.05, 2.0, 11.0, np.inf, -np.inf, np.nan]
    content = {"ranges": ranges, "range_min": 0.1, "range_max": 10.0, "angle_min": -1.5, "angle_increment": 0.5}
    scan = scan_from(received("sensor_msgs/msg/LaserScan", content), Mount())
    np.testing.assert_array_equal(scan.ranges_m, [np.nan, np.nan, 2, np.inf, np.inf, -np.inf, np.nan])
    np.testing.assert_allclose(scan.angles_rad[[0, -1]], [-1.5, 1.5])


@given(st.floats(-0.3, 0.3), st.floats(-0.6, 1.3), st.floats(-3, 3), st.booleans())
def test_a_camera_is_placed_whether_or_not_its_frame_is_optical(roll, pitch, yaw, optical):
    mount = Mount(0.2, -0.1, 0.9, roll, pitch, yaw)
    mounts = tree(
        ("head", "eye", Mount().transform(optical=optical)), ("/base", "head", mount.transform(optical=False))
    )
    assert astuple(mounts.camera("base", "/eye")) == pytest.approx(astuple(mount), abs=1e-6)


def test_an_upside_down_optical_frame_is_known_by_its_name():
    mounts = tree(("base", "eye_optical", Mount(height_m=1, roll_rad=3.1).transform(optical=True)))
    assert mounts.camera("base", "eye_optical").roll_rad == pytest.approx(3.1)


def test_height_is_measured_from_the_footprint():
    eye = ("base_link", "eye", body(0, 0, 0.5))
    above, below = ("base_footprint", "base_link", body(0, 0, 0.2)), ("base_link", "base_footprint", body(0, 0, -0.2))
    for mounts in (tree(eye, above), tree(eye, below)):
        for base in ("base_link", "base_footprint"):
            assert mounts.camera(base, "eye").height_m == pytest.approx(0.7)
    assert tree(eye, **{"robot.base_height_m": 0.1}).camera("base_link", "eye").height_m == pytest.approx(0.6)


def test_settings_place_a_camera_that_the_tree_does_not():
    mounts = tree(("a", "b", body()), ("b", "a", body()), **{"camera.height_m": 1.3, "camera.pitch_deg": 0})
    assert mounts.camera("base", "a") == mounts.camera("base", "base") == Mount(height_m=1.3)


def test_a_lidar_is_never_guessed():
    mounts = tree(("base", "laser", body(0.1, yaw_rad=3.0)))
    assert mounts.scan("base", "laser").yaw_rad == pytest.approx(3.0)
    assert mounts.scan("base", "base") == Mount()
    with pytest.raises(PreactError, match="'other'"):
        mounts.scan("base", "other")
    declared = tree(**{"robot.scan_mounted": True, "robot.scan_forward_m": 0.2, "robot.scan_yaw_deg": 180})
    assert declared.scan("base", "other") == Mount(0.2, yaw_rad=math.pi)


@given(st.floats(-3.1, 3.1))
def test_heading_comes_from_a_base_or_from_an_optical_frame(yaw):
    assert astuple(pose_from(received(ODOMETRY, fields.odometry(1, Pose(1, 2, yaw))))) == pytest.approx((1, 2, yaw))
    turn = fields.transform(1, "", "", Mount(pitch_rad=0.3, yaw_rad=yaw).transform(optical=True))["transform"]
    message = received("geometry_msgs/msg/PoseStamped", {"pose": {"orientation": turn["rotation"]}})
    assert pose_from(message).yaw_rad == pytest.approx(yaw, abs=1e-9)


def test_poses_are_interpolated_the_short_way_round_and_old_ones_are_dropped():
    history = PoseHistory(keep_s=5)
    assert history.at(0, 1) is None
    for stamp_s, pose in ((0, Pose()), (11, Pose(2, 0, -3)), (10, Pose(0, 0, 3)), (10.5, Pose(math.nan))):
        history.add(stamp_s, pose)
    middle = history.at(10.5, 1)
    assert (middle.x_m, abs(middle.yaw_rad)) == pytest.approx((1, math.pi))
    assert history.at(11.1, 0.2) == Pose(2, 0, -3)
    assert history.at(10.5, 0.2) is history.at(0, 1) is None
