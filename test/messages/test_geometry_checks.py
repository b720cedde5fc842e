"""Mountings, lenses, axes and attitude, over sizes and places."""

import math
from dataclasses import astuple, replace

import numpy as np
import pytest
from bags import received
from hypothesis import given
from hypothesis import strategies as st
from sensor_rows import CLOUD, EYE, IMU, INFO, body, cloud, ground_depth_m, imu_rows, rolled

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Mount, Pose
from preact_nav_core.messages import Extrinsics, PoseHistory, decode_rgb, scan_from
from preact_nav_core.messages.attitude import tilt_from_imu
from preact_nav_core.messages.axes import OPTICAL, ROS, Y_UP, Z_DOWN, turn_of
from preact_nav_core.messages.clouds import MOST_POINTS, cloud_from, decode_points_m
from preact_nav_core.messages.lenses import misfit_of, upright
from preact_nav_core.messages.mount_check import measure_stance
from preact_nav_core.messages.odometry import Odometer
from preact_nav_core.messages.sensors import check_scan
from preact_nav_core.observation import Depth, Tilt
from preact_nav_core.recordings import fields
from preact_nav_core.settings import Settings

SCAN = "sensor_msgs/msg/LaserScan"
metres, turns, leans = st.floats(-1, 1), st.floats(-3, 3), st.floats(0.01, 0.3) | st.floats(-0.3, -0.01)
anywhere = st.builds(Mount, metres, metres, metres, turns, st.floats(-1.5, 1.5), turns)


def tree(*edges, **settings):
    extrinsics = Extrinsics(Settings().changed({f"robot.{key}": value for key, value in settings.items()}))
    for edge in edges:
        extrinsics.link(*edge)
    return extrinsics


def following(world, child, *edges):
    odometer = Odometer(tree(*edges))
    odometer.follow(world, child)
    return odometer


@given(anywhere, turns, leans, leans, st.booleans())
def test_odometry_of_a_sensor_gives_the_pose_and_tilt_of_the_base(sensor, yaw, roll, pitch, base_is_parent):
    base, mount = body(4, -2, 0.1, roll, pitch, yaw), sensor.transform(optical=False)
    edge = ("base_link", "tracker", mount) if base_is_parent else ("tracker", "base_link", np.linalg.inv(mount))
    odometer = following("odom", "tracker", edge, ("base_link", "arm_base_link", body(1)))
    pose, tilt = odometer.read(base @ mount)
    assert astuple(pose) == pytest.approx((4, -2, yaw))
    assert tilt is None or tilt == pytest.approx((roll, pitch))
    assert (odometer.base_frame, odometer.doubts()) == ("base_link", [])


@pytest.mark.parametrize(
    ("world", "world_axes", "child", "child_axes"),
    [
        ("odom_ned", Z_DOWN, "base_link_frd", Z_DOWN),
        ("odom_ned", Z_DOWN, "base_link", Z_DOWN),
        ("odom", Z_DOWN, "base_link", ROS),
        ("odom", ROS, "base_link_frd", Z_DOWN),
        ("odom", OPTICAL, "base_link", ROS),
        ("odom", Y_UP, "base_link", ROS),
        ("odom", OPTICAL, "left_optical", OPTICAL),
        ("odom", ROS, "left_optical", OPTICAL),
        ("odom", ROS, "", OPTICAL),
    ],
)
@given(turns)
def test_poses_in_other_axes_are_read_as_ros_has_them(world, world_axes, child, child_axes, yaw):
    odometer = following(world, child)
    pose, _ = odometer.read(turn_of(world_axes) @ body(3, 1, yaw_rad=yaw) @ turn_of(child_axes).T)
    assert astuple(pose) == pytest.approx((3, 1, yaw))
    assert odometer.frame == (world if world_axes == ROS else f"{world}_z_up")


def test_odometry_gives_no_tilt_that_is_planar_unbelievable_or_a_sensors_own():
    assert following("odom", "base_link").read(body(pitch_rad=0.1))[1] == pytest.approx((0, 0.1))
    assert following("odom", "base_link").read(body(yaw_rad=1))[1] is None
    assert following("odom", "base_link").read(body(pitch_rad=0.6))[1] is None
    loose = following("odom", "zed_camera_link")
    assert loose.read(body(pitch_rad=0.1))[1] is None
    assert "follows 'zed_camera_link'" in loose.doubts()[0]


@pytest.mark.parametrize(("step_m", "said"), [((0, 0, 0.3), "up or down"), ((-0.3, 0, 0), "backwards")])
def test_travel_that_disagrees_with_the_heading_is_named(step_m, said):
    odometer = following("odom", "base_link")
    for index in range(8):
        odometer.read(body(*np.multiply(step_m, index)))
    assert said in odometer.doubts()[0]


def test_a_repeated_stamp_replaces_its_pose_and_tilt_is_interpolated():
    history = PoseHistory()
    for stamp_s, x_m, pitch_rad in ((0, 0, 0.0), (1, 9, 0.5), (1, 2, 0.2)):
        history.add(stamp_s, Pose(x_m), Tilt(0.0, pitch_rad))
    assert (len(history), history.at(0.5, 1), history.tilt_at(0.5, 1)) == (2, Pose(1), (0, 0.1))
    assert history.tilt_at(1.5, 0.2) is None


@given(anywhere, turns, leans, leans)
def test_an_imu_gives_the_tilt_of_the_base_however_it_is_mounted(imu, yaw, roll, pitch):
    mount = imu.transform(optical=False)
    message = received(IMU, imu_rows(body(0, 0, 0, roll, pitch, yaw) @ mount)[0][3])
    assert tilt_from_imu(message, mount) == pytest.approx((roll, pitch))


@given(st.sampled_from([0, 90, 180, -90]), st.floats(-10, 10), st.floats(-0.1, 0.6), st.booleans())
def test_a_rolled_camera_is_placed_whatever_its_frame_is_called(roll_deg, askew_deg, pitch, optical):
    mount = Mount(0.2, 0.1, 0.7, math.radians(roll_deg + askew_deg), pitch)
    found = tree(("base_link", "cam", mount.transform(optical=optical))).camera("base_link", "cam")
    np.testing.assert_allclose(found.transform(optical=True), mount.transform(optical=True), atol=1e-9)


@given(
    st.floats(-180, 180),
    st.sampled_from(
        [
            ("plumb_bob", ()),
            ("plumb_bob", (-0.1, 0.02, 0.01, -0.02, 0.0)),
            ("rational_polynomial", (-0.1, 0.02, 0.01, -0.02, 0.0, 0.01, 0.0, 0.0, 0.01, 0.002, -0.02, 0.001)),
            ("equidistant", (0.05, 0.01, 0.0, 0.0)),
        ]
    ),
)
def test_every_pixel_keeps_its_ray_when_a_picture_is_turned_upright(roll_deg, lens):
    camera = replace(rolled(EYE, roll_deg), model=lens[0], distortion=lens[1])
    rays, turned = upright(camera.rays(camera.pixels), camera)
    assert abs(math.degrees(turned.mount.roll_rad)) <= 45.001
    np.testing.assert_allclose(turned.rays(turned.pixels), rays, atol=1e-6)


@given(st.floats(60, 220))
def test_a_fisheye_has_its_field_of_view_and_no_ray_points_backwards(fov_deg):
    half_rad = math.radians(fov_deg) / 2
    focal = 200 / (half_rad * (1 + 0.01 * half_rad**2))
    camera = Camera(400, 400, focal, focal, 199.5, 199.5, Mount(), "equidistant", (0.01, 0.0, 0.0, 0.0))
    assert math.degrees(camera.horizontal_fov_rad) == pytest.approx(fov_deg, abs=0.01)
    right, _, up = camera.rays([[0, 0], [399, 399]]).T
    assert (np.sign(right).tolist(), np.sign(up).tolist()) == ([-1, 1], [1, -1])
    np.testing.assert_allclose(camera.project(camera.rays([260.0, 150.0])), [260, 150], atol=1e-3)


@given(st.integers(160, 1920), st.sampled_from([9 / 16, 3 / 4, 1.0]), st.floats(0.2, 0.7) | st.floats(1.3, 4))
def test_a_calibration_fits_any_resized_image_but_not_with_another_sizes_matrix(width, shape, scale):
    camera = Camera.from_fov(width, round(width * shape), 80, Mount())
    other = camera.resized(round(camera.width * scale), round(camera.height * scale))

    def misfit(told, *size):
        return misfit_of(received(INFO, fields.camera_info(1, "eye", told)), *size, rectified=False)

    assert misfit(camera, other.width, other.height) is None
    assert misfit(replace(other, width=camera.width, height=camera.height), width, camera.height).is_matrix_wrong
    assert misfit(camera, width, round(camera.height * 0.8)).is_shape_wrong


@given(st.floats(0.2, 1.8), st.floats(0, 50), st.floats(-10, 10), st.integers(0, 99))
def test_height_and_tilt_are_measured_past_noise_a_wall_and_a_wrong_mount(height_m, pitch_deg, roll_deg, seed):
    mount = Mount(0, 0, height_m, math.radians(roll_deg), math.radians(pitch_deg))
    camera, rng = Camera.from_fov(128, 96, 87, mount), np.random.default_rng(seed)
    ahead = camera.rays(camera.pixels)[..., 1]
    metres = np.fmin(ground_depth_m(camera), np.where(ahead > 0, (2 + 2.5 * height_m) / ahead, np.nan))
    metres *= rng.normal(1, 0.004, metres.shape)
    metres = np.where(rng.random(metres.shape) < 0.03, rng.uniform(0.2, 5, metres.shape), metres)
    stance = measure_stance(Depth(metres, replace(camera, mount=Mount(height_m=3, pitch_rad=-0.4))))
    assert stance.height_m == pytest.approx(height_m, abs=0.02)
    assert stance[1:] == pytest.approx((pitch_deg, roll_deg), abs=0.5)


@pytest.mark.parametrize("metres", [1.0, np.nan, np.inf])
def test_a_wall_or_nothing_is_not_taken_for_ground(metres):
    assert measure_stance(Depth(np.full((48, 64), metres), EYE)) is None


@given(anywhere, st.sampled_from(["<f4", ">f4", "<f8", ">f8"]), st.sampled_from([1, 2, 3]), st.integers(0, 7))
def test_a_cloud_of_any_layout_is_placed(lidar, kind, rows, padding):
    seen_m = [[2, 0.5, -0.25], [np.nan] * 3, [0, 0, 0], [np.inf, 0, 0], [-1, 3, 1], [0, 0, 4]]
    mount = lidar.transform(optical=False)
    found = cloud_from(received(CLOUD, cloud(seen_m, kind=kind, rows=rows, padding=padding)), mount)
    forward_m, left_m, up_m = mount[:3, :3] @ np.transpose([seen_m[0], *seen_m[4:]]) + mount[:3, 3:]
    np.testing.assert_allclose(found.points_m, np.column_stack([-left_m, forward_m, up_m]), atol=1e-5)
    np.testing.assert_allclose(found.origin_m, [-lidar.left_m, lidar.forward_m, lidar.height_m])


def test_a_large_cloud_is_thinned_without_losing_a_ring():
    rings = np.arange(4 * MOST_POINTS) % 64
    points_m = decode_points_m(received(CLOUD, cloud(np.column_stack([rings + 1, rings, rings]))))
    assert len(points_m) == MOST_POINTS
    assert np.bincount(points_m[:, 2].astype(int), minlength=64).min() > 0.8 * MOST_POINTS / 64


@pytest.mark.parametrize(("change", "said"), [({"fields": []}, "no numeric field 'x'"), ({"width": 9}, "cannot hold")])
def test_a_cloud_that_cannot_be_read_is_refused(change, said):
    with pytest.raises(PreactError, match=said):
        decode_points_m(received(CLOUD, cloud([[1, 2, 3]]) | change))


def test_a_cloud_is_never_placed_by_a_guess():
    for settings in ({}, {"scan_mounted": True}):
        with pytest.raises(PreactError, match="scan_height_m"):
            tree(**settings).cloud("base_link", "lidar")
    declared = tree(scan_mounted=True, scan_height_m=0.7, scan_yaw_deg=90).cloud("base_link", "lidar")
    np.testing.assert_allclose(declared, body(0, 0, 0.7, yaw_rad=math.pi / 2))


def test_an_inverted_lidar_is_mirrored_and_one_on_its_side_is_refused():
    mounts = tree(("base_link", "under", body(roll_rad=math.pi)), ("base_link", "side", body(roll_rad=1.5)))
    np.testing.assert_allclose(mounts.scan("base_link", "under").local_from_body @ [0, 1, 0], [1, 0, 0], atol=1e-9)
    with pytest.raises(PreactError, match="leans 86 degrees"):
        mounts.scan("base_link", "side")


@pytest.mark.parametrize("change", [{"angle_increment": 0.0}, {"angle_increment": 1.0}, {"range_max": 0.0}])
def test_a_scan_whose_beams_cannot_be_placed_is_refused(change):
    sound = {"ranges": [1.0] * 360, "angle_increment": -math.radians(1), "range_max": 10.0}
    check_scan(received(SCAN, sound))
    with pytest.raises(PreactError, match="driver"):
        check_scan(received(SCAN, sound | change))


def test_a_zero_is_clear_only_where_that_is_declared():
    message = received(SCAN, {"ranges": [0.0, 0.05, 2.0], "range_min": 0.1, "range_max": 10.0})
    np.testing.assert_array_equal(scan_from(message, Mount(), zero_is_clear=True).ranges_m, [np.inf, np.nan, 2])


@pytest.mark.parametrize(("form", "data"), [("h264", b"abcd"), ("rgb8; hevc", b"abcd"), ("", b"\0\0\0\1\x67")])
def test_video_is_named_as_video(form, data):
    with pytest.raises(PreactError, match="is video"):
        decode_rgb(received("sensor_msgs/msg/CompressedImage", {"format": form, "data": data}))
