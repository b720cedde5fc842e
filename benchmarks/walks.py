"""Frames for the benchmarks to share: a walk through a simulated town, and a real one."""

import os
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Action, resample
from preact_nav_core.observation import Frame, Goal
from preact_nav_core.recordings import fields
from preact_nav_core.recordings.convert import Options, convert
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.recordings.writer import BagWriter
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.replay.open_loop import decision_frames
from preact_nav_core.worlds.sim.world import SimWorld


class Walk(NamedTuple):
    name: str
    goal: Goal
    frames: list[Frame]


def walks(settings: Settings, seed: int, count: int, spacing_m: float) -> list[Walk]:
    """At most `count` frames of each. The real walk is left out unless PREACT_NAV_TEST_DATA is set."""
    found = [simulated_walk(settings, seed, count, spacing_m)]
    if data := os.environ.get("PREACT_NAV_TEST_DATA"):
        return [*found, _real(settings, Path(data), count, spacing_m)]
    print("PREACT_NAV_TEST_DATA is not set, so there is no real walk.")
    return found


def simulated_walk(settings: Settings, seed: int, count: int, spacing_m: float) -> Walk:
    with closing(SimWorld(settings.changed({"sim.step_m": spacing_m}), seed)) as world:
        simulator, route_m = world.simulator, resample(world.reference_m, 0.1)
        goal, frames = simulator.goal(), [simulator.frame()]
        while len(frames) < count and simulator.pose.distance_to(route_m[-1]) > 2 * spacing_m:
            nearest = np.linalg.norm(route_m - simulator.pose.position_m, axis=1).argmin()
            ahead_m = simulator.pose.to_local(route_m[nearest + 2 :][:30])
            world.execute(Action.along(np.vstack([[0, 0], ahead_m]), simulator.odometry, simulator.time_s))
            frames.append(simulator.frame())
    return Walk(f"town {seed}", goal, frames)


def write_with_depth(frames: list[Frame], path: Path) -> None:
    with BagWriter(path) as bag:
        for frame in frames:
            stamp_s = 1 + frame.stamp_s
            bag.write("/odom", "nav_msgs/msg/Odometry", stamp_s, fields.odometry(stamp_s, frame.pose))
            mount = fields.transform(stamp_s, "base_link", "eye", frame.camera.mount.transform(optical=True))
            bag.write("/tf_static", "tf2_msgs/msg/TFMessage", stamp_s, {"transforms": [mount]}, latched=True)
            for topic, camera, pixels, encoding in (
                ("/camera/depth", frame.depth.camera, frame.depth.metres.astype(np.float32), "32FC1"),
                ("/camera", frame.camera, frame.rgb, "rgb8"),
            ):
                rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(camera.height, -1)
                image = {"header": fields.header(stamp_s, "eye"), "height": camera.height, "width": camera.width}
                image |= {"encoding": encoding, "step": rows.shape[1], "data": rows}
                info = fields.camera_info(stamp_s, "eye", camera)
                bag.write(f"{topic}/camera_info", "sensor_msgs/msg/CameraInfo", stamp_s, info)
                bag.write(f"{topic}/image_raw", "sensor_msgs/msg/Image", stamp_s, image)


def convert_real_walk(data: Path, bag: Path) -> None:
    convert(data / "walks/oxford_campus_walk", bag, Options(height_m=1.7, fov_deg=92, rate_hz=1.5))


def _real(settings: Settings, data: Path, count: int, spacing_m: float) -> Walk:
    with tempfile.TemporaryDirectory() as scratch:
        convert_real_walk(data, Path(scratch, "walk.mcap"))
        recording = Recording(Path(scratch, "walk.mcap"), settings)
        chosen = decision_frames(recording.trajectory, recording.trajectory.stretches[0], spacing_m)[:count]
        goal = Goal("the red post box")  # there is none: on arrival, nothing would be reviewed
        return Walk("Oxford", goal, [recording.frame(index) for index in chosen])
