"""Bags whose geometry is unusual or wrong: each works, or a warning names its fix."""

import math
from dataclasses import astuple, replace

import numpy as np
import pytest
from bags import IMAGE, TF, image, transforms
from sensor_rows import (
    CLOUD,
    EYE,
    INFO,
    SKY,
    STAMPS_S,
    body,
    cloud,
    colour_rows,
    depth_rows,
    imu_rows,
    mounted,
    odometry_rows,
    quaternion,
    recorded,
    rolled,
    static_rows,
)

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera
from preact_nav_core.messages.axes import OPTICAL, turn_of
from preact_nav_core.recordings import fields

RGBD = colour_rows() + depth_rows()
SOUND = mounted() + odometry_rows() + RGBD
WIDE = Camera.from_fov(64, 48, 100, replace(EYE.mount, left_m=0.03))


def assert_sees_level_ground(depth):
    points_m = depth.camera.mount.position_m + depth.camera.rays(depth.camera.pixels) * depth.metres[..., None]
    assert np.nanmax(np.abs(points_m[..., 2])) < 1e-3


@pytest.mark.parametrize("topic", ["/tf_static", "/tf"])
def test_odometry_that_follows_the_camera_gives_the_base(tmp_path, topic):
    eye = EYE.mount.transform(optical=True)
    rows = [(topic, TF, s, transforms(s, ("eye", "base_link", np.linalg.inv(eye)))) for s in STAMPS_S]
    recording = recorded(tmp_path, rows + odometry_rows(lambda base: base @ eye, child="eye") + RGBD)
    frame = recording.frame(4)
    assert astuple(frame.pose) == pytest.approx((2, 0, 0), abs=1e-9)
    assert astuple(frame.camera.mount) == pytest.approx(astuple(EYE.mount), abs=1e-9)
    assert (recording.base_frame, recording.warnings) == ("base_link", [])


def test_travel_shows_the_axes_of_a_camera_that_starts_as_its_own_world(tmp_path):
    def stamped(stamp_s):
        pose = turn_of(OPTICAL) @ body(stamp_s - 100, 0.5, yaw_rad=0.1) @ turn_of(OPTICAL).T
        place = {"position": dict(zip("xyz", pose[:3, 3], strict=True)), "orientation": quaternion(pose)}
        return {"header": fields.header(stamp_s, "map"), "pose": place}

    poses = [("/slam/pose", "geometry_msgs/msg/PoseStamped", s, stamped(s)) for s in STAMPS_S]
    recording = recorded(tmp_path, mounted() + poses + RGBD)
    assert astuple(recording.frame(4).pose) == pytest.approx((2, 0.5, 0.1))
    assert ["has y down" in warning for warning in recording.warnings] == [True]


def test_repeated_odometry_stamps_lose_no_frame(tmp_path):
    recording = recorded(tmp_path, SOUND + odometry_rows() * 2)
    assert (recording.trajectory.stretches, recording.warnings) == ((range(8),), [])


@pytest.mark.parametrize("roll_deg", [90, 180, -90])
def test_a_rolled_camera_gives_an_upright_picture_and_depth(tmp_path, roll_deg):
    camera = rolled(EYE, roll_deg)
    recording = recorded(tmp_path, mounted(camera) + odometry_rows() + colour_rows(camera) + depth_rows(camera))
    frame = recording.frame(0)
    assert (frame.rgb[0].min(), frame.rgb[-1].max(), recording.warnings) == (SKY, 0, [])
    assert frame.rgb.shape[:2] == frame.depth.metres.shape == (frame.camera.height, frame.camera.width)
    assert np.isnan(frame.depth.metres[0]).all()
    assert_sees_level_ground(frame.depth)


@pytest.mark.parametrize(
    ("edges", "settings", "fix"),
    [
        ([("base_link", "eye", 0.45)], {}, "set robot.base_height_m=0.15"),
        ([("base_link", "eye", -0.1)], {}, "set robot.base_height_m=0.70"),
        ([("base_link", "eye", 0.45)], {"robot__base_height_m": 0.15}, None),
        ([("base_link", "eye", 0.8)], {}, "correct the height of 'eye' in tf_static"),
        ([], {"camera__pitch_deg": 14}, "set camera.height_m=0.60."),
        ([], {"camera__height_m": 0.6}, "set camera.pitch_deg=14.3."),
    ],
)
def test_a_mount_that_the_depth_contradicts_is_named_with_its_setting(tmp_path, edges, settings, fix):
    tf = [(*names, replace(EYE.mount, height_m=up_m).transform(optical=True)) for *names, up_m in edges]
    warnings = recorded(tmp_path, static_rows(*tf) + odometry_rows() + RGBD, **settings).warnings
    assert [fix in each for each in warnings if "By the ground" in each] == ([True] if fix else [])


def test_the_matrix_of_another_size_is_not_used(tmp_path):
    told = replace(EYE.resized(32, 24), width=64, height=48)
    recording = recorded(tmp_path, mounted() + odometry_rows() + colour_rows(told=told) + depth_rows())
    frame = recording.frame(0)
    assert (math.degrees(frame.camera.horizontal_fov_rad), frame.depth) == (pytest.approx(90), None)
    assert ["another size" in warning for warning in recording.warnings] == [True, True]


@pytest.mark.parametrize("info_topic", ["/camera/depth/camera_info", "/stereo/info", None])
def test_depth_is_read_through_its_own_lens_or_not_at_all(tmp_path, info_topic):
    rows = mounted() + mounted(WIDE, "ir") + odometry_rows() + colour_rows() + depth_rows(WIDE, frame="ir")
    if info_topic:
        recording = recorded(tmp_path, [*rows, (info_topic, INFO, 100, fields.camera_info(100, "ir", WIDE))])
        assert_sees_level_ground(recording.frame(0).depth)
        assert recording.warnings == []
    else:
        recording = recorded(tmp_path, rows)
        assert recording.frame(0).depth is None
        assert ["30 mm away" in warning for warning in recording.warnings] == [True]


def test_unplaced_depth_in_another_frame_is_used_with_a_warning(tmp_path):
    recording = recorded(tmp_path, mounted() + odometry_rows() + colour_rows() + depth_rows(frame="ir"))
    assert_sees_level_ground(recording.frame(0).depth)
    assert ["Unless the depth is registered" in warning for warning in recording.warnings] == [True]


def test_rectified_depth_is_read_through_p(tmp_path):
    raw = replace(EYE, fx=55.0, fy=55.0, distortion=(-0.3, 0.1, 0.0, 0.0, 0.0))
    info = fields.camera_info(100, "eye", raw) | {"p": EYE.matrix @ np.eye(3, 4)}
    rows = [*depth_rows(topic="/depth/image_rect"), ("/depth/camera_info", INFO, 100, info)]
    assert_sees_level_ground(recorded(tmp_path, mounted() + odometry_rows() + colour_rows() + rows).frame(0).depth)


def test_depth_that_cannot_be_read_is_left_out_with_one_warning(tmp_path):
    rows = depth_rows()
    for index in (2, 4):  # neither is among those that opening looks at
        short = image(np.zeros((index, 64), np.float32), "32FC1", STAMPS_S[index], height=48)
        rows[index] = ("/camera/depth", IMAGE, STAMPS_S[index], short)
    recording, told = recorded(tmp_path, mounted() + odometry_rows() + colour_rows() + rows), []
    assert [index for index in range(8) if recording.frame(index, told.append).depth is None] == [2, 4]
    assert (len(told), told) == (1, recording.warnings)


@pytest.mark.parametrize(
    ("imu", "pitch_rad", "warned"),
    [
        (imu_rows(body(pitch_rad=0.08) @ body(roll_rad=math.pi)), 0.08, False),
        (imu_rows(body(pitch_rad=0.08) @ body(roll_rad=math.pi), late_s=0.25), 0.03, False),
        (imu_rows(body(roll_rad=3.0), covariance=-1), 0.03, False),
        (imu_rows(body(), covariance=0), 0.03, False),
        (imu_rows(body(pitch_rad=0.08)), 0.03, True),
        (imu_rows(body(pitch_rad=0.08), frame="nowhere"), 0.03, True),
        (imu_rows(body(), "/a/imu", covariance=-1) + imu_rows(body(pitch_rad=-0.05), frame="base_link"), -0.05, False),
        (imu_rows(body(pitch_rad=0.3), frame="base_link"), 0.3, True),
    ],
)
def test_tilt_comes_from_a_believable_imu_or_else_the_odometry(tmp_path, imu, pitch_rad, warned):
    rows = mounted() + static_rows(("base_link", "imu", body(roll_rad=math.pi))) + RGBD + imu
    recording = recorded(tmp_path, rows + odometry_rows(lambda base: base @ body(pitch_rad=0.03)))
    assert recording.frame(3).depth.tilt == pytest.approx((0, pitch_rad), abs=1e-9)
    assert len(recording.warnings) == warned


def test_a_cloud_is_read_only_for_a_guard_that_depends_on_it(tmp_path):
    def points(topic):
        return [(topic, CLOUD, s, cloud([[2, 1, -0.5]], s)) for s in STAMPS_S]

    rows = SOUND + static_rows(("base_link", "lidar", body(0.1, 0, 0.5))) + points("/points")
    plain = recorded(tmp_path, rows + points("/rear")).frame(0)
    assert plain.cloud is plain.depth.tilt is None
    tilted = imu_rows(body(roll_rad=0.05), frame="base_link")
    found = recorded(tmp_path, rows + tilted, guard__range_source="cloud").frame(0).cloud
    np.testing.assert_allclose(found.points_m, [[-1, 2.1, 0]], atol=1e-6)
    assert found.tilt == pytest.approx((0.05, 0))
    with pytest.raises(PreactError, match="cloud_topic=NAME among: /points, /rear"):
        recorded(tmp_path, rows + points("/rear"), guard__range_source="cloud")
    assert (
        "/points is left out" in recorded(tmp_path, SOUND + points("/points"), guard__range_source="cloud").warnings[0]
    )
