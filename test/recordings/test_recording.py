from dataclasses import astuple

import cv2
import numpy as np
import pytest
from bags import CAMERA, IMAGE, ODOMETRY, TF, drive, image, transforms, write_mcap
from datasets import picture

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Mount, Pose
from preact_nav_core.recordings import fields
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.settings import Settings

STAMPS_S = range(100, 110)


@pytest.fixture
def opened(tmp_path):
    def open_rows(rows, **replay):
        settings = Settings().changed({f"replay.{key}": value for key, value in replay.items()})
        return Recording(write_mcap(tmp_path / "a.mcap", sorted(rows, key=lambda row: row[2])), settings)

    return open_rows


def without(*topics):
    return [row for row in drive() if row[0] not in topics]


def test_late_images_are_aligned_by_header_stamp(opened):
    np.testing.assert_allclose(opened(drive(delay_s=3.0)).trajectory.positions_m[:, 0], np.arange(10) / 2)


def test_poses_are_interpolated_and_images_without_one_are_counted(opened):
    poses = [("/odom", ODOMETRY, s + 0.5, fields.odometry(s + 0.5, Pose(s - 100.0))) for s in STAMPS_S[2:]]
    recording = opened(without("/odom") + poses)
    assert (recording.frame(0).stamp_s, recording.frame(0).pose.x_m) == (103, 2.5)
    assert recording.warnings == ["3 of 10 images have no pose, and were left out."]


def test_poses_come_from_a_pose_topic_or_from_tf(opened):
    def stamped(topic, s):
        content = {"header": fields.header(s, "map"), "pose": fields.pose(Pose(s - 100.0))}
        return topic, "geometry_msgs/msg/PoseStamped", s, content

    edges = [("map", "odom", Pose(9)), ("base_link", "wheel", Pose(1))]
    tf = [("/tf", TF, s, transforms(s, *edges, ("odom", "base_link", Pose(s - 100.0)))) for s in STAMPS_S]
    for rows in ([stamped("/goal_pose", 100), *(stamped("/slam/pose", s) for s in STAMPS_S)], tf):
        frame = opened(without("/odom") + rows).frame(4)
        assert (frame.pose, frame.camera.mount.height_m) == (Pose(4.0), 0.9)
    assert opened(drive() + tf, pose_topic="odom:base_link").frame(4).pose == Pose(4.0)


def test_the_user_chooses_only_among_different_cameras(opened):
    def camera(topic):
        data = cv2.imencode(".png", picture(77)[..., ::-1])[1].tobytes()
        return [
            (topic, "sensor_msgs/msg/CompressedImage", s, fields.compressed_image(s, "eye", data)) for s in STAMPS_S
        ]

    twin, rear = camera("/front/image_raw/compressed"), camera("/rear/compressed")
    assert len(opened(drive() + twin + camera("/views/decision")).trajectory) == 10
    only_compressed = opened(without("/front/image_raw") + twin).frame(0)
    assert (only_compressed.rgb[0, 0].tolist(), only_compressed.camera.fy) == ([255, 0, 0], 51)
    with pytest.raises(PreactError, match=r"replay.camera_topic=NAME among: /front/image_raw, /rear"):
        opened(drive() + rear)
    for name in ("rear", "/rear/compressed"):
        assert opened(drive() + rear, camera_topic=name).frame(0).rgb[0, -1, 1] == 77


def test_depth_and_scan_join_the_frames_of_their_moment(opened):
    depth, laser = np.full((24, 32), 2000, np.uint16), Mount(0.3, yaw_rad=3.0)
    rows = [("/tf_static", TF, 100, transforms(100, ("base_link", "laser", laser.transform(optical=False))))]
    for s in STAMPS_S[:5]:
        scan = {"header": fields.header(s - 0.05, "laser"), "ranges": [s - 99.0], "range_max": 20.0}
        rows += [("/d", IMAGE, s, image(depth, "16UC1", s + 0.02)), ("/scan", "sensor_msgs/msg/LaserScan", s, scan)]
    recording = opened(drive() + rows)
    frame = recording.frame(3)
    assert (frame.depth.metres[0, 0], frame.depth.camera.fx, frame.scan.ranges_m[0]) == (2, CAMERA.fx / 2, 4)
    assert astuple(frame.scan.mount) == pytest.approx(astuple(laser))
    assert recording.frame(6).depth is recording.frame(6).scan is None
    assert opened(drive() + rows, depth_topic="none").frame(3).depth is None
    unplaced = opened(drive() + rows[1:])
    assert (unplaced.frame(3).scan, unplaced.warnings[0][:17]) == (None, "/scan is left out")


def test_fallbacks_are_reported(opened):
    recording = opened(without("/tf_static", "/front/camera_info"))
    assert recording.frame(0).camera.mount == Settings().camera.mount
    assert ["horizontal_fov_deg" in recording.warnings[0], "height_m" in recording.warnings[1]] == [True, True]


def test_a_reset_of_the_odometry_splits_the_track_but_a_fast_car_does_not(opened):
    assert opened(drive(40, 0.1, place=lambda i: Pose(0.1 * (i % 25)))).trajectory.stretches == (
        range(25),
        range(25, 40),
    )
    assert opened(drive(40, 0.1, place=lambda i: Pose(3.0 * i))).trajectory.stretches == (range(40),)


def test_a_clock_that_is_reset_keeps_the_recorded_order(opened):
    again = [(topic, kind, logged_s + 10, content) for topic, kind, logged_s, content in drive()]
    recording = opened(drive() + again)
    assert [recording.frame(index).rgb[0, -1, 1] for index in range(20)] == [*range(10)] * 2
    assert "run backwards" in recording.warnings[0]


def test_a_damaged_pose_is_counted(opened):
    assert "1 damaged message(s) on /odom" in opened([*drive(), ("/odom", ODOMETRY, 104.5, b"\0\1\0\0")]).warnings[0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (without("/front/image_raw"), "no colour camera"),
        (without("/odom"), "has no poses"),
        ([*without("/odom"), ("/odom", ODOMETRY, 100, fields.odometry(5, Pose()))], "use_sim_time"),
    ],
)
def test_what_is_missing_is_named(opened, rows, cause):
    with pytest.raises(PreactError, match=cause):
        opened(rows)
