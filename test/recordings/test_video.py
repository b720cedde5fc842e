import json
import math
import struct
import tempfile
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from preact_nav_core.cli import app
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Mount, length_m
from preact_nav_core.recordings.convert import Options, convert
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.settings import Settings

RATE_HZ, HEIGHT_M, FOV_DEG, PITCH_DEG = 5, 1.4, 65, 12
CAMERA = Camera.from_fov(320, 200, FOV_DEG, Mount())
YARD_M = np.array([[-6.0, -4.0, 0.0], [14.0, 6.0, 30.0]])  # two corners
WALK = tuple((0.25 * index, 0.0, 0.0) for index in range(12))
BLACK, GREY = (np.full((200, 320), grey, np.uint8) for grey in (0, 128))


@cache
def paint(seed):
    noise = np.random.default_rng(seed).normal(size=(512, 512))
    blotches = sum(cv2.GaussianBlur(noise, (0, 0), size_px) * size_px for size_px in (2, 6))
    return np.clip(128 + 100 * blotches, 0, 255).astype(np.uint8)


@cache
def view(x_m, y_m, yaw_rad, camera=CAMERA, *, bare_ground=False):
    """A walled yard, from a hand that shakes."""
    roll_deg, pitch_deg = np.sin(np.array([7.0, 11.0]) * (x_m + yaw_rad))
    mount = Mount(x_m, y_m, HEIGHT_M, math.radians(roll_deg), math.radians(PITCH_DEG + pitch_deg), yaw_rad)
    transform = mount.transform(optical=True)
    rays = camera.rays(camera.pixels) @ Mount().local_from_optical @ transform[:3, :3].T + 1e-9
    ranges = (np.where(rays > 0, YARD_M[1], YARD_M[0]) - transform[:3, 3]) / rays
    x, y, z = (transform[:3, 3] + rays * ranges.min(axis=2, keepdims=True)).transpose(2, 0, 1).astype(np.float32)
    is_ground = z < 1e-3
    columns, rows = np.where(is_ground, 40 * x, 20 * (x + y)), np.where(is_ground, 40 * y, 20 * z)
    grey = cv2.remap(paint(0), columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return np.where(is_ground, GREY, grey) if bare_ground else grey


def film(path, frames):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), RATE_HZ, frames[0].shape[::-1])
    for frame in frames:
        writer.write(cv2.cvtColor(np.ascontiguousarray(frame), cv2.COLOR_GRAY2BGR))
    writer.release()
    return path


def views(places, **options):
    return [view(*place, **options) for place in places]


def converted(video, **options):
    convert(video, video.with_name("bag"), Options(**options))
    return Recording(video.with_name("bag"), Settings())


def mean_pitch_deg(recording):
    frames = map(recording.frame, range(len(recording.trajectory)))
    return math.degrees(np.mean([frame.camera.mount.pitch_rad for frame in frames]))


def test_a_bend_is_found_with_its_length_and_tilt_and_called_rough(tmp_path):
    bend = [(5 * math.sin(yaw_rad), 5 - 5 * math.cos(yaw_rad), yaw_rad) for yaw_rad in np.arange(14) * 0.05]
    video = film(tmp_path / "Walk ü.MOV", views(bend))
    result = CliRunner().invoke(app, ["convert", str(video), str(tmp_path / "bag"), "--goal", "the wall"])
    recording = Recording(tmp_path / "bag", Settings())
    route = recording.trajectory
    assert np.column_stack([route.positions_m, route.yaws_rad]) == pytest.approx(np.array(bend), abs=0.2)
    assert route.yaws_rad[-1] == pytest.approx(0.65, abs=0.02)
    assert mean_pitch_deg(recording) == pytest.approx(PITCH_DEG, abs=1.5)
    for words in ("poses: estimated from the video, and rough", "height: 1.4 m", "view: 65 degrees", "degrees down"):
        assert words in result.output
        assert words in " ".join(recording.notes.assumptions)
    assert recording.notes.labels[0].stamp_s == pytest.approx(route.stamps_s[-1])
    assert sorted(each.name for each in tmp_path.iterdir()) == [video.name, "bag"]


def test_height_scales_the_route_and_a_given_tilt_and_rate_replace_the_videos(tmp_path):
    recording = converted(film(tmp_path / "walk.mp4", views(WALK)), height_m=0.7, pitch_deg=3, rate_hz=4)
    assert length_m(recording.trajectory.positions_m) == pytest.approx(2.75 / 2, rel=0.1)
    assert mean_pitch_deg(recording) == pytest.approx(3, abs=0.01)
    assert np.diff(recording.trajectory.stamps_s) == pytest.approx(0.25)


def test_a_portrait_video_is_turned_upright_by_its_metadata(tmp_path):
    tall = replace(CAMERA.turned_clockwise(), mount=Mount())
    video = film(tmp_path / "walk.mp4", [np.rot90(frame) for frame in views(WALK, camera=tall)])
    data = bytearray(video.read_bytes())
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -1 << 16, 0)  # the display matrix
    video.write_bytes(data)
    recording = converted(video)
    assert recording.frame(0).rgb.shape == (320, 200, 3)
    assert recording.frame(0).camera.fx == pytest.approx(CAMERA.fx)
    assert recording.trajectory.positions_m[-1] == pytest.approx([2.75, 0], abs=0.25)


def test_a_calibration_takes_the_distortion_out(tmp_path):
    lens = Camera(320, 200, 180, 180, 160, 100, Mount(), "equidistant", (0, 0, 0, 0))
    (tmp_path / "lens.yaml").write_text(
        "camera_matrix: {data: [180, 0, 160, 0, 180, 100, 0, 0, 1]}\n"
        "distortion_model: equidistant\ndistortion_coefficients: {data: [0, 0, 0, 0]}\n"
    )
    recording = converted(film(tmp_path / "walk.mp4", views(WALK, camera=lens)), calibration=tmp_path / "lens.yaml")
    assert recording.trajectory.positions_m[-1] == pytest.approx([2.75, 0], abs=0.25)


def test_turning_on_the_spot_is_no_travel(tmp_path):
    route = converted(film(tmp_path / "turn.mp4", views((0, 0, -0.12 * index) for index in range(14)))).trajectory
    assert not route.positions_m.any()
    assert route.yaws_rad[-1] == pytest.approx(-1.56, abs=0.03)


def test_standing_with_a_swaying_hand_while_somebody_passes_is_no_travel(tmp_path):
    frames = [view(0.02 * math.sin(index), 0.02 * math.cos(index), 0).copy() for index in range(14)]
    for index, frame in enumerate(frames):
        frame[20:180, 15 * index : 15 * index + 110] = paint(1)[:160, :110]
    recording = converted(film(tmp_path / "stand.mp4", frames))
    assert not recording.trajectory.positions_m.any()
    assert np.abs(recording.trajectory.yaws_rad).max() < 0.03
    assert "a guess, as the camera hardly travels" in recording.notes.assumptions[-1]


def test_a_covered_moment_is_bridged(tmp_path):
    frames = views(WALK)
    frames[5:7] = BLACK, BLACK
    route = converted(film(tmp_path / "walk.mp4", frames)).trajectory
    assert route.stretches == (range(10),)
    assert route.positions_m[-1] == pytest.approx([2.75, 0], abs=0.25)


def test_lost_tracking_is_named_with_its_times_and_splits_the_route(tmp_path):
    frames = views(WALK)
    recording = converted(film(tmp_path / "walk.mp4", [*frames[:6], *[BLACK] * 9, *frames[6:]]))
    assert recording.trajectory.stretches == (range(6), range(6, 12))
    lost = "no motion from 1.0 to 3.0 s, where tracking was lost: the video is too dark"
    assert lost in recording.notes.assumptions


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (lambda: [BLACK] * 5, "too dark"),
        (lambda: [GREY] * 5, "blank or blurred"),
        (lambda: [paint(seed)[:200, :320] for seed in range(4)], "changing too much"),
        (lambda: views([(0.5 * index, 0, 0) for index in range(4)], bare_ground=True), "without ground"),
        (lambda: views(WALK[:1]), "too short"),
    ],
)
def test_a_video_that_cannot_be_tracked_is_refused_with_the_cause(tmp_path, frames, cause):
    with pytest.raises(PreactError, match=cause):
        converted(film(tmp_path / "bad.mp4", frames()))
    assert [each.name for each in tmp_path.iterdir()] == ["bad.mp4"]


def test_too_low_a_frame_rate_is_named(tmp_path):
    with pytest.raises(PreactError, match=r"frames are 5\.0 s apart"):
        converted(film(tmp_path / "slides.mp4", [paint(seed)[:100, :160] for seed in range(3)]), rate_hz=0.2)


def test_a_missing_or_cut_file_and_options_for_poses_are_refused(tmp_path):
    with pytest.raises(PreactError, match="There is no video"):
        converted(tmp_path / "walk.mp4")
    video = film(tmp_path / "walk.mp4", views(WALK))
    with pytest.raises(PreactError, match="--scale does not apply to a video"):
        converted(video, scale=2)
    video.write_bytes(video.read_bytes()[:5000])
    with pytest.raises(PreactError, match="cut short"):
        converted(video)


def test_replay_takes_a_video_and_keeps_what_was_assumed(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    video = film(tmp_path / "walk.mp4", views(WALK[:6]))
    command = ["replay", str(video), "--out", str(tmp_path / "run"), "--height", "1.5", "--set=harness.mode=off"]
    command.append("--set=policy.name=straight")
    assert "has no goal" in str(CliRunner().invoke(app, command).exception)
    result = CliRunner().invoke(app, [*command, "--position", "5", "0", "--max-decisions", "1"])
    assert result.exit_code == 0, result.exception
    assert "Assumed poses: estimated" in result.output
    assert "camera height" not in result.output
    assert json.loads((tmp_path / "run/open_loop.json").read_text())["recording"] == str(video)
    assert not list((tmp_path / "scratch").glob("preact_nav_*"))
