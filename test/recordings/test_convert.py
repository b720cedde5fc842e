import math
import pickle
from dataclasses import astuple

import datasets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

from preact_nav_core.cli import app
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Mount, length_m
from preact_nav_core.recordings.convert import Options, convert
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.recordings.sources.levelling import is_optical, levelled, on_the_ground
from preact_nav_core.recordings.sources.pose_tables import read_poses
from preact_nav_core.settings import Settings

ROUTE = datasets.route(12)
PLACES = np.array([astuple(pose) for pose in ROUTE])
CLEAN = "image,x,y,yaw\n0.png,0.0,0.5,0.25\n1.png,1.5,-0.5,0.5\n"
SIZE, MATRIX = "image_width: 64\nimage_height: 48\n", "camera_matrix: {data: [50, 0, 30, 0, 50, 20, 0, 0, 1]}\n"


@pytest.fixture
def walk(tmp_path):
    return datasets.walk(tmp_path / "walk", len(ROUTE))


def converted(source, **options):
    convert(source, source.with_name("out"), Options(**options))
    return Recording(source.with_name("out"), Settings())


def places(recording):
    return np.column_stack([recording.trajectory.positions_m, recording.trajectory.yaws_rad])


def test_a_walk_needs_no_option_and_says_what_was_assumed(walk, tmp_path):
    said = CliRunner().invoke(app, ["convert", str(walk), str(tmp_path / "a.mcap")]).stdout
    for assumed in ("rate: 1.2 Hz", "camera height: 0.8 m", "field of view: 90 degrees"):
        assert f"Assumed {assumed}" in said
    recording = Recording(tmp_path / "a.mcap", Settings())
    np.testing.assert_allclose(places(recording), PLACES, atol=1e-9)
    np.testing.assert_array_equal(recording.frame(10).rgb, datasets.picture(10))
    assert (recording.warnings, len(recording.notes.assumptions)) == ([], 4)


def test_options_travel_in_the_bag(walk):
    options = {"intrinsics": (50, 51, 30, 20), "height_m": 1.7, "pitch_deg": 10, "rate_hz": 4, "scale": 0.5}
    recording = converted(walk, **options, goal="the gate")
    frame = recording.frame(1)
    assert astuple(frame.camera)[2:6] == (50, 51, 30, 20)
    assert (frame.camera.mount.height_m, frame.camera.mount.pitch_rad) == pytest.approx((1.7, math.radians(10)))
    assert (frame.stamp_s - recording.frame(0).stamp_s, frame.pose.x_m) == (0.25, 0.5)
    assert (recording.notes.labels[0].text, recording.notes.assumptions) == ("the gate", [])


def test_a_ros_calibration_file_is_scaled_to_the_images(walk):
    (walk / "camera.yaml").write_text(
        "image_width: 128\nimage_height: 96\ncamera_matrix: {data: [100, 0, 60, 0, 100, 40, 0, 0, 1]}\n"
        "distortion_model: equidistant\ndistortion_coefficients: {data: [0.1, 0, 0, 0]}\n"
    )
    camera = converted(walk).frame(0).camera
    assert (camera.fx, camera.model, camera.distortion) == (50, "equidistant", (0.1, 0, 0, 0))


def test_a_kalibr_file_in_the_folder_is_found(walk):
    (walk / "camchain-walk.yaml").write_text(
        "cam0: {intrinsics: [100, 100, 60, 40], resolution: [128, 96], distortion_model: equidistant, "
        "distortion_coeffs: [0.1, 0, 0, 0]}"
    )
    camera = converted(walk).frame(0).camera
    assert (camera.fx, camera.model, camera.distortion) == (50, "equidistant", (0.1, 0, 0, 0))


def test_tum_poses_are_paired_by_time_and_each_frame_keeps_its_tilt(tmp_path):
    source, lines = tmp_path / "tum", ["# ground truth", "# timestamp tx ty tz qx qy qz qw"]
    for index, pose in enumerate(ROUTE):
        lines.append(datasets.tum_line(1305031102 + index, datasets.camera_pose(pose, 0.03, 0.01 * index)))
        if index % 2:
            datasets.save_picture(source / f"rgb/{1305031102.01 + index:.2f}.png", index)
    (source / "groundtruth.txt").write_text("\n".join(lines))
    recording = converted(source)
    np.testing.assert_allclose(places(recording), PLACES[1::2], atol=1e-6)
    for index in (4, 1):
        mount = Mount(height_m=1.6, roll_rad=0.03, pitch_rad=0.01 * (2 * index + 1))
        assert astuple(recording.frame(index).camera.mount) == pytest.approx(astuple(mount), abs=1e-6)


def test_kitti_poses_turn_left_in_ros_axes(walk):
    first = np.linalg.inv(datasets.camera_pose(ROUTE[0]))
    (walk / "poses.csv").unlink()
    np.savetxt(walk / "poses.txt", [(first @ datasets.camera_pose(pose))[:3].ravel() for pose in ROUTE])
    (walk / "calib.txt").write_text("P0: 70 0 31 0 0 70 22 0 0 0 1 0\n")
    recording = converted(walk)
    np.testing.assert_allclose(places(recording), PLACES, atol=1e-6)
    assert (recording.frame(0).camera.fx, recording.frame(0).camera.mount.height_m) == (70, 1.65)


@given(st.floats(-0.5, 0.7), st.floats(0, 120), st.floats(0.01, 5))
def test_the_tilt_of_the_first_camera_of_visual_odometry_is_recovered(pitch_rad, turn_deg, unit):
    cameras = np.array([datasets.camera_pose(pose, 0, pitch_rad) for pose in datasets.route(20, 1 / unit, turn_deg)])
    relative = np.linalg.inv(cameras[0]) @ cameras
    assert is_optical(relative)
    poses, tilts_rad = on_the_ground(levelled(relative, optical=True), unit, optical=True)
    assert poses[-1].yaw_rad == pytest.approx(math.radians(turn_deg), abs=1e-3)
    np.testing.assert_allclose(tilts_rad, [[0, pitch_rad]] * 20, atol=2e-3)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        "Image;X (m);Y (m);Yaw [rad]\n0.png;0,0;0,5;0,25\n1.png;1,5;-0,5;0,5\n",
        f"image,x,y,Yaw (degrees)\n0.png,0,0.5,{math.degrees(0.25)}\n1.png,1.5,-0.5,{math.degrees(0.5)}",
        'image,x,y,yaw,note\n0.png,0,0.5,0.25,"two\nlines"\n1.png,1.5,-0.5,0.5,\n',
        "My walk, 2 May,,\n,,,\n" + CLEAN.replace("\n", "\n\n") + ",,,\n",
        f'note,yaw_deg,y,x,file\n"a, b",{math.degrees(0.25)},0.5,0,0.png\n,{math.degrees(0.5)},-0.5,1.5,1.png',
    ],
)
def test_a_pose_table_as_people_save_it_reads_like_a_clean_one(text, tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    (tmp_path / "b.csv").write_bytes(text.encode())
    clean, saved = read_poses(tmp_path / "a.csv"), read_poses(tmp_path / "b.csv")
    np.testing.assert_allclose(saved.transforms, clean.transforms)
    assert saved.images == clean.images


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("1.5", "abc"), "line 3: x is 'abc', not a number"),
        (CLEAN.replace("1.5", "1,5"), "line 3: there are 5 cells"),
        (CLEAN.replace("1.5", "nan"), "line 3: the pose is not finite"),
        (CLEAN.replace("0.25", "45"), "yaw_deg"),
        (CLEAN.replace("1.png", "gone.png"), "no image 'gone.png'"),
        (CLEAN.replace("1.png", "0.png"), "two poses"),
        (CLEAN.replace("image,x", "image,east"), "no header row"),
        (CLEAN.replace("yaw", "qw"), "qx, qy, qz"),
        ("x,y\n0,0\n", "1 poses for 12 images"),
        ("1 2 3 4\n", "neither TUM"),
        ("1 2 3 4 5 6 7 8\n", "not a rotation"),
        ("1 0 0 0 0 0 0 1x\n2 0 0 0 0 0 0 1\n", "line 1: qw is '1x'"),
        ('image,x,y,note\n0.png,0,0,"open\n1.png,1,0,\n', "line 2: a quote is not closed"),
        ("t,x,y\n" + "1,0,0\n" * 12, "does not increase"),
        ("caf\xe9", "not UTF-8"),
    ],
)
def test_a_faulty_pose_table_is_refused_with_the_cause(text, cause, walk):
    (walk / "poses.csv").write_bytes(text.encode("latin-1"))
    with pytest.raises(PreactError, match=cause):
        converted(walk)


def test_times_may_spell_out_their_unit(tmp_path):
    (tmp_path / "a.csv").write_text("x,y,Time (sec)\n0,0,1.5\n")
    assert read_poses(tmp_path / "a.csv").times_s.tolist() == [1.5]


def test_a_first_row_with_typeset_minus_signs_is_no_title(tmp_path):
    (tmp_path / "a.txt").write_text("1 -2 -3 0 0 0 0 1\n2 0 0 0 0 0 0 1\n".replace("-", "\N{MINUS SIGN}"), "utf-8")
    assert read_poses(tmp_path / "a.txt").transforms[:, 0, 3].tolist() == [-2, 0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("camera.yaml", "", "no 'key: value' lines"),
        ("camera.yaml", SIZE, "neither camera_matrix nor intrinsics"),
        ("camera.yaml", SIZE + "camera_matrix: [50, 0, 30, 0, 50, 20]", "camera_matrix has 6 numbers, not 9"),
        ("camera.yaml", SIZE + MATRIX + "distortion_coefficients: {data: [.nan]}", "coefficients .* not finite"),
        ("calib.txt", "50 0 30\n0 50 20\n0 0 1\n", "3 numbers, not the 12"),
        ("calib.txt", "", "0 numbers"),
    ],
)
def test_a_faulty_calibration_is_refused_with_the_cause(name, text, cause, walk):
    (walk / name).write_text(text)
    with pytest.raises(PreactError, match=cause):
        converted(walk)


def test_a_calibration_of_another_shape_is_reported(walk):
    (walk / "camera.yaml").write_text("image_width: 48\nimage_height: 64\n" + MATRIX)
    assert "48x64 stretched to 64x48" in converted(walk).notes.assumptions[-1]


def test_a_folder_is_no_pose_file(walk):
    with pytest.raises(PreactError, match="is a folder"):
        converted(walk, poses=walk)


@pytest.mark.parametrize("name", ["a.bag", "a.db3", "a.MCAP"])
def test_a_name_that_promises_another_format_is_refused(name, walk, tmp_path):
    with pytest.raises(PreactError, match=r"ends in \.mcap"):
        convert(walk, tmp_path / name, Options())


def test_a_failure_half_way_leaves_nothing(walk, tmp_path):
    path = walk / "images/7.png"
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(PreactError, match=r"7\.png could not be read"):
        converted(walk)
    assert list(tmp_path.iterdir()) == [walk]


def test_a_photo_on_its_side_is_stood_up(tmp_path):
    source, exif = tmp_path / "phone", Image.Exif()
    source.mkdir()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(datasets.picture(0))).save(source / "a.JPG", exif=exif, quality=95)
    (source / "poses.csv").write_text("x,y,yaw\n0,0,0\n")
    np.testing.assert_allclose(converted(source).frame(0).rgb[2, 2].astype(int), [255, 0, 0], atol=8)


def test_urbannav_clips_keep_labels_splits_and_an_assumed_scale(tmp_path):
    source, out = datasets.urbannav(tmp_path / "urbannav"), tmp_path / "out"
    cut, broken, published = datasets.URBANNAV_CLIPS
    lines = (source / cut / "traj_data.txt").read_text().splitlines()
    (source / cut / "traj_data.txt").write_text("\n".join([*lines[:130], "0" + " nan" * 7, *lines[131:]]))
    (source / broken / "label.json").write_text("[")
    warnings = []
    done = convert(source, out, Options(), warnings.append)
    assert (done.bags, done.frames, done.skipped) == (2, 26 + 30, 1)
    assert ["4 of 30 frames" in warnings[0], "label.json" in warnings[1]] == [True, True]

    recording = Recording(out / published, Settings())
    assert (recording.notes.source, recording.notes.split) == ("jklmnopqrst", "test_seen")
    assert [label.text for label in recording.notes.labels] == list(datasets.URBANNAV_GOALS.values())
    assert length_m(recording.trajectory.positions_m) == pytest.approx(29 * 1.2)
    assert recording.trajectory.yaws_rad[-1] == pytest.approx(math.radians(30), abs=0.01)
    assert recording.frame(5).camera.mount.pitch_rad == pytest.approx(0.1, abs=0.005)
    slower = Recording(out / published, Settings().changed({"replay.walking_speed_mps": 0.5}))
    assert length_m(slower.trajectory.positions_m) == pytest.approx(29 * 0.5)

    split = source / "data_splits/urbannav_test_seen_data.pkl"
    convert(source, tmp_path / "seen", Options(split=split))
    assert [path.name for path in (tmp_path / "seen").iterdir()] == [published]
    for content, cause in (([print], "would run builtins.print"), (["../up"], "flat list")):
        split.write_bytes(pickle.dumps(content))
        with pytest.raises(PreactError, match=cause):
            convert(source, tmp_path / "refused", Options(split=split))


def test_citywalker_faces_away_from_its_lidar_and_names_what_is_missing(tmp_path):
    source, warnings = datasets.citywalker(tmp_path / "citywalker", len(ROUTE), 90), []
    (source / "pose_label/pose_traj_09.txt").unlink()
    convert(source, tmp_path / "out", Options(), warnings.append)
    recording = Recording(tmp_path / "out/traj_10", Settings())
    np.testing.assert_allclose(places(recording), PLACES, atol=1e-9)
    assert (recording.notes.split, "pose_traj_09.txt" in warnings[0]) == ("test", True)


@pytest.mark.parametrize(
    ("name", "frames", "route_m", "focal_px"),
    [
        ("oxford_campus_walk", 76, 59, 259),
        ("lund_street_walk", 29, 193, 1035),
        ("kitti_straight_street", 20, 22.7, 707),
    ],
)
def test_real_walks(name, frames, route_m, focal_px, shared_data, tmp_path):
    convert(shared_data / "walks" / name, tmp_path / "out", Options())
    recording = Recording(tmp_path / "out", Settings())
    assert (len(recording.trajectory), recording.warnings) == (frames, [])
    measured = length_m(recording.trajectory.positions_m), recording.frame(0).camera.fx
    assert measured == pytest.approx((route_m, focal_px), rel=0.02)
