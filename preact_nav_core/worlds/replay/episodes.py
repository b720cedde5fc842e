"""A closed-loop episode of a recording, and the rules that it runs under."""

import math
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from preact_nav_core.geometry import Floats
from preact_nav_core.harness.episode import SUCCESS_RADIUS_M
from preact_nav_core.observation import Goal
from preact_nav_core.recordings.notes import Notes
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.runs.jumps import stretches_of
from preact_nav_core.settings import Settings

_OPENING = threading.Lock()


@dataclass(frozen=True)
class ReplayProtocol:
    """The paper gives the radius and the limits of decisions and steps. The rest is ours: see docs/recordings.md."""

    max_decisions: int
    max_step_m: float | None  # None executes the whole action
    max_stray_m: float
    speed_mps: float  # the agent's, which spaces a policy's frame history
    episodes: str  # how starts and goals were chosen
    assumptions: tuple[str, ...] = ()  # about the recording
    success_radius_m: float = SUCCESS_RADIUS_M
    run_out_m: float = 10.0  # of the recording past the goal, where an agent that overshoots is still on the route
    heading_cost_m_per_rad: float = 1.0  # in choosing the nearest frame
    view: str = "the nearest recorded frame, turned to the agent's heading; black where it shows nothing"
    name: str = "preact_nav replay 1, not the paper's evaluator"


@dataclass(frozen=True, eq=False)
class Episode:
    """Small and picklable: it names its bag, and holds no image."""

    id: str
    source: str  # the video
    goal: Goal
    reference_m: Floats
    start_s: float
    end_s: float
    protocol: ReplayProtocol
    path: Path
    settings: Settings


def open_recording(path: Path, settings: Settings) -> Recording:
    """Episodes of one bag share its index."""
    status = path.stat()
    with _OPENING:
        # Only these settings matter, so methods that differ in others share it too.
        read_by = Settings(replay=settings.replay, camera=settings.camera, robot=settings.robot)
        return _opened(path, read_by, (os.getpid(), status.st_ino, status.st_mtime_ns))


@lru_cache(maxsize=16)
def _opened(path: Path, settings: Settings, _identity: tuple[int, ...]) -> Recording:
    return Recording(path, settings)


class Route:
    """A recording's stamps and positions, from which episodes are cut."""

    def __init__(self, path: Path, name: str, notes: Notes, settings: Settings, warn: Callable[[str], None]) -> None:
        self.path, self.name, self.notes, self.settings = path.resolve(), name, notes, settings
        if notes.route:
            rows = np.array(notes.route)
            self.stamps_s, self.positions_m = (
                rows[:, 0],
                rows[:, 1:] * notes.scale_at(settings.replay.walking_speed_mps),
            )
            self.stretches: tuple[range, ...] = (range(len(rows)),)
        else:
            recording = open_recording(self.path, settings)
            for warning in recording.warnings:
                warn(f"{name}: {warning}")
            trajectory = recording.trajectory
            self.stamps_s, self.positions_m, self.stretches = (
                trajectory.stamps_s,
                trajectory.positions_m,
                trajectory.stretches,
            )
        # A labelled route has not been searched for jumps, and in a short recording one passes for the usual speed.
        self.stretches = tuple(
            whole[part] for whole in self.stretches for part in stretches_of(self.positions_m[whole.start : whole.stop])
        )

    def index_at(self, stamp_s: float) -> int:
        return int(np.abs(self.stamps_s - stamp_s).argmin())

    def is_unbroken(self, start: int, end: int) -> bool:
        return any(start in stretch and end in stretch for stretch in self.stretches)

    def is_worth_going(self, start: int, end: int) -> bool:
        return math.dist(self.positions_m[start], self.positions_m[end]) > ReplayProtocol.success_radius_m

    def episode(self, start: int, end: int, text: str, choice: str) -> Episode:
        """Without words, the goal is the position of frame `end`."""
        replay, assumptions = self.settings.replay, tuple(self.notes.assumptions)
        if self.notes.assumed_speed_mps:
            assumptions += (f"scale: a mean speed of {replay.walking_speed_mps:g} m/s (replay.walking_speed_mps)",)
        x_m, y_m = self.positions_m[end].tolist()
        decisions, step_m = (25, None) if text else (100, 2.0)
        return Episode(
            id=f"{self.name}:{start}-{end}",
            source=self.notes.source or self.name,
            goal=Goal(text) if text else Goal(position_m=(x_m, y_m)),
            reference_m=self.positions_m[start : end + 1].copy(),
            start_s=float(self.stamps_s[start]),
            end_s=float(self.stamps_s[end]),
            protocol=ReplayProtocol(
                decisions, step_m, replay.max_stray_m, replay.walking_speed_mps, choice, assumptions
            ),
            path=self.path,
            settings=self.settings,
        )
