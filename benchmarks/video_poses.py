"""How far the poses that `convert` estimates from a video are from the known ones.

python benchmarks/video_poses.py FOLDER [--tuning] [--fov-error DEG]

It needs ffmpeg with libx264, and PREACT_NAV_TEST_DATA for the real walks. The videos are kept in FOLDER for the next
run. The odometry was tuned on the `--tuning` videos, so only the others say how good it is.
"""

import argparse
import math
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Floats, Image, Mount, Pose, length_m, points_along, resample
from preact_nav_core.observation import Tilt
from preact_nav_core.recordings.convert import Options, convert
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.body import Stance
from preact_nav_core.worlds.sim.renderer import Renderer
from preact_nav_core.worlds.sim.scenario import make_scenario

Shots = Iterator[tuple[Image, Pose]]

SIM_RATE_HZ, SIM_HEIGHT_M, WALK_MPS, STEP_HZ = 15, 1.5, 1.3, 1.8
SIM_S, PAUSE_S = 20, (8, 11)
# Two sine waves on each of roll, pitch and yaw: the gait, and the hand's tremor.
SHAKE_DEG, SHAKE_HZ = (1.0, 0.3), ((0.9, 1.8, 0.9), (3.1, 4.3, 3.7))
BOB_M, SWAY_M, LOOK_ROUND_DEG = 0.02, 0.02, 50


def town(seed: int, camera: Camera, pitch_deg: float) -> Shots:
    """A walk along the task's route among people, with a pause to look to one side."""
    scenario, rng = make_scenario(seed, held_out=seed >= 100), np.random.default_rng(seed)
    times_s = np.arange(SIM_S * SIM_RATE_HZ) / SIM_RATE_HZ
    paused = np.clip((times_s - PAUSE_S[0]) / np.ptp(PAUSE_S), 0, 1)
    pace = gaussian_filter1d((paused % 1 == 0).astype(float), 3)
    route_m = gaussian_filter1d(resample(scenario.reference_m, 0.1), 8, axis=0, mode="nearest")
    along_m = np.cumsum(pace) * WALK_MPS / SIM_RATE_HZ
    places_m = points_along(route_m, along_m)
    ahead_m = points_along(route_m, along_m + 0.5) - points_along(route_m, along_m - 0.5)
    yaws_rad = np.arctan2(ahead_m[:, 1], ahead_m[:, 0]) + math.radians(LOOK_ROUND_DEG) * np.sin(math.pi * paused) ** 2
    phases = rng.uniform(0, math.tau, (2, 3))
    with closing(Renderer(scenario, scenario.people, (), camera)) as renderer:
        for time_s, place_m, yaw_rad, walking in zip(times_s, places_m, yaws_rad, pace, strict=True):
            if math.dist(place_m, route_m[-1]) < 1:
                return
            shake_rad = np.radians(SHAKE_DEG) @ np.sin(math.tau * np.array(SHAKE_HZ) * time_s + phases)
            gait_rad = math.tau * STEP_HZ * time_s
            pose = Pose(*place_m, yaw_rad + shake_rad[2])
            swayed = Pose(*pose.to_world([SWAY_M * math.sin(gait_rad / 2), 0]), pose.yaw_rad)
            ground_m = float(scenario.terrain.height_m(place_m[None])[0])
            tilt = Tilt(shake_rad[0], math.radians(pitch_deg) + shake_rad[1])
            for person in scenario.people:
                person.step(1 / SIM_RATE_HZ, place_m, 0.3)
            stance = Stance(swayed, ground_m + SIM_HEIGHT_M + walking * BOB_M * math.sin(gait_rad), tilt)
            yield renderer.colour(stance, time_s), pose


def real(name: str, part: slice) -> Shots:
    with tempfile.TemporaryDirectory() as scratch:
        convert(Path(os.environ["PREACT_NAV_TEST_DATA"], "walks", name), Path(scratch, "walk.mcap"), Options())
        recording = Recording(Path(scratch, "walk.mcap"), Settings())
        for frame in map(recording.frame, range(len(recording.trajectory))[part]):
            yield frame.rgb, frame.pose


def cases(*, tuning: bool) -> Iterator[tuple[str, Callable[[], Shots], float, Options]]:
    """Name, frames, their rate, and what the user would give."""
    wide, tall = Camera.from_fov(640, 360, 65, Mount()), Camera.from_fov(360, 640, 40, Mount())
    towns = (
        [(0, wide, 5), (1, tall, 12)] if tuning else [(101, wide, 0), (102, wide, 15), (103, tall, 0), (104, tall, 20)]
    )
    for seed, camera, pitch_deg in towns:
        options = Options(height_m=SIM_HEIGHT_M, fov_deg=math.degrees(camera.horizontal_fov_rad))
        yield f"town_{seed}", partial(town, seed, camera, pitch_deg), SIM_RATE_HZ, options
    if "PREACT_NAV_TEST_DATA" not in os.environ:
        print("PREACT_NAV_TEST_DATA is not set, so there are no real walks.")
        return
    half, part = ("first", slice(38)) if tuning else ("second", slice(38, None))
    yield f"oxford_{half}_half", partial(real, "oxford_campus_walk", part), 1.5, Options(height_m=1.7, fov_deg=91.7)
    if not tuning:
        yield "kitti", partial(real, "kitti_straight_street", slice(None)), 10, Options(height_m=1.65, fov_deg=81.8)
        yield "lund", partial(real, "lund_street_walk", slice(None)), 0.2, Options(height_m=1.3, fov_deg=52.6)


def encode(shots: Shots, rate_hz: float, video: Path) -> None:
    """H.264, with the true poses in a file beside it."""
    images, poses = zip(*shots, strict=True)
    height, width = images[0].shape[:2]
    command = f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {rate_hz} -i - -pix_fmt yuv420p"
    command += " -c:v libx264 -preset veryfast -crf 20 -threads 1"
    subprocess.run([*command.split(), video], input=np.array(images).tobytes(), check=True)
    np.savetxt(video.with_suffix(".txt"), [astuple(pose) for pose in poses])


def errors(recording: Recording, truth: Floats, rate_hz: float) -> str:
    """Both routes start from the same pose. Nothing else is fitted."""
    route = recording.trajectory
    truth = truth[np.rint((route.stamps_s - 1) * rate_hz).astype(int)]
    true_m, found_m = Pose(*truth[0]).to_local(truth[:, :2]), route.pose(0).to_local(route.positions_m)
    turned_rad = np.unwrap(route.yaws_rad - truth[:, 2])
    heading_deg = np.abs(np.degrees(turned_rad - turned_rad[0]))
    drift = np.linalg.norm(found_m[-1] - true_m[-1]) / length_m(true_m)
    pitches_rad = [recording.frame(index).camera.mount.pitch_rad for index in range(len(route))]
    return (
        f"{length_m(true_m):.0f} m | {length_m(found_m) / length_m(true_m) - 1:+.1%} | {drift:.1%} | "
        f"{heading_deg.mean():.1f}, {heading_deg.max():.1f} | {math.degrees(np.mean(pitches_rad)):.1f} | "
        f"{len(route.stretches) - 1}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--fov-error", type=float, default=0, help="degrees added to the true field of view")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    print("| Video | Path | Length error | End-point drift | Heading error: mean, worst (deg) | Tilt (deg) | Breaks |")
    for name, shots, rate_hz, options in cases(tuning=arguments.tuning):
        video = arguments.folder / f"{name}.mp4"
        if not video.with_suffix(".txt").exists():
            encode(shots(), rate_hz, video)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                convert(
                    video, Path(scratch, "walk.mcap"), replace(options, fov_deg=options.fov_deg + arguments.fov_error)
                )
            except PreactError as error:
                print(f"| {name} | {error} |")
                continue
            recording = Recording(Path(scratch, "walk.mcap"), Settings())
            print(f"| {name} | {errors(recording, np.loadtxt(video.with_suffix('.txt')), rate_hz)} |")


if __name__ == "__main__":
    main()
