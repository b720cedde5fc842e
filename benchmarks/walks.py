"""Frames for the benchmarks to share: a walk through a simulated town, and a real one."""

import os
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Action, resample
from preact_nav_core.observation import Frame, Goal
from preact_nav_core.recordings.convert import Options, convert
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.replay.open_loop import decision_frames
from preact_nav_core.worlds.sim.world import SimWorld


class Walk(NamedTuple):
    name: str
    goal: Goal
    frames: list[Frame]


def walks(settings: Settings, seed: int, count: int, spacing_m: float) -> list[Walk]:
    """At most `count` frames of each. The real walk is left out unless PREACT_NAV_TEST_DATA is set."""
    found = [_simulated(settings, seed, count, spacing_m)]
    if data := os.environ.get("PREACT_NAV_TEST_DATA"):
        return [*found, _real(settings, Path(data) / "walks/oxford_campus_walk", count, spacing_m)]
    print("PREACT_NAV_TEST_DATA is not set, so there is no real walk.")
    return found


def _simulated(settings: Settings, seed: int, count: int, spacing_m: float) -> Walk:
    with closing(SimWorld(settings.changed({"sim.step_m": spacing_m}), seed)) as world:
        simulator, route_m = world.simulator, resample(world.reference_m, 0.1)
        goal, frames = simulator.goal(), [simulator.frame()]
        while len(frames) < count and simulator.pose.distance_to(route_m[-1]) > 2 * spacing_m:
            nearest = np.linalg.norm(route_m - simulator.pose.position_m, axis=1).argmin()
            ahead_m = simulator.pose.to_local(route_m[nearest + 2 :][:30])
            world.execute(Action.along(np.vstack([[0, 0], ahead_m]), simulator.odometry, simulator.time_s))
            frames.append(simulator.frame())
    return Walk(f"town {seed}", goal, frames)


def _real(settings: Settings, folder: Path, count: int, spacing_m: float) -> Walk:
    with tempfile.TemporaryDirectory() as scratch:
        convert(folder, Path(scratch, "walk.mcap"), Options(height_m=1.7, fov_deg=92, rate_hz=1.5))
        recording = Recording(Path(scratch, "walk.mcap"), settings)
        chosen = decision_frames(recording.trajectory, recording.trajectory.stretches[0], spacing_m)[:count]
        return Walk("Oxford", Goal("a row of parked bicycles"), [recording.frame(index) for index in chosen])
