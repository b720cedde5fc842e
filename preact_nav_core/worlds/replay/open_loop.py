"""A recording as it was driven, whatever is decided."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action, wrap_angle
from preact_nav_core.harness.episode import EpisodeOver, navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.harness.records import Decision
from preact_nav_core.observation import Frame, Goal
from preact_nav_core.recordings.recording import Recording
from preact_nav_core.recordings.trajectory import Trajectory
from preact_nav_core.runs.jumps import resample_between_jumps
from preact_nav_core.runs.snapshots import PATH_SPACING_M
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.replay.open_loop_errors import OpenLoopErrors
from preact_nav_core.worlds.replay.world import MAX_BETWEEN

# A robot that turns on the spot, or waits, sees something new too.
_TURN_RAD = math.radians(30)
_WAIT_S = 5.0


def decision_frames(trajectory: Trajectory, stretch: range, spacing_m: float) -> list[int]:
    chosen = [stretch.start]
    for index in stretch[1:]:
        last = chosen[-1]
        if (
            math.dist(trajectory.positions_m[index], trajectory.positions_m[last]) >= spacing_m - 1e-6
            or abs(wrap_angle(trajectory.yaws_rad[index] - trajectory.yaws_rad[last])) >= _TURN_RAD
            or trajectory.stamps_s[index] - trajectory.stamps_s[last] >= _WAIT_S
        ):
            chosen.append(index)
    return chosen


class OpenLoopWorld:
    """Shows `frames` in turn. A damaged one is reported to `warn` and passed over."""

    def __init__(
        self, recording: Recording, frames: Sequence[int], frame_period_s: float | None, warn: Callable[[str], None]
    ) -> None:
        self._recording, self._ahead, self._period_s, self._warn = recording, iter(frames), frame_period_s, warn
        self.index = frames[0]  # of the frame last shown

    def observe(self) -> Sequence[Frame]:
        for index in self._ahead:
            if frame := self._read(index):
                between = [each for each in map(self._read, self._between(index)) if each]
                self.index = index
                return [*between, frame]
        raise EpisodeOver("out_of_decisions", "The recording ended.")

    def execute(self, action: Action) -> None:
        pass

    def stop(self) -> None:
        pass

    def _between(self, index: int) -> list[int]:
        if not self._period_s:
            return []
        stamps_s = self._recording.trajectory.stamps_s
        wanted_s = stamps_s[index] - self._period_s * np.arange(1, MAX_BETWEEN + 1)
        return [each for each in np.unique(np.searchsorted(stamps_s, wanted_s)).tolist() if self.index < each < index]

    def _read(self, index: int) -> Frame | None:
        try:
            return self._recording.frame(index)
        except PreactError as error:
            self._warn(f"Frame {index} is passed over. {error}")
            return None


class OpenLoop:
    """One goal along a whole recording. Without a goal, the recording's first label is taken."""

    def __init__(
        self, recording: Recording, settings: Settings, goal: Goal | None, goal_frame: str, limit: int | None
    ) -> None:
        self._recording, self._settings, self._trajectory = recording, settings, recording.trajectory
        self.goal = _in_odometry_frame(goal, goal_frame, recording) if goal else _labelled_goal(recording)
        stretches = self._trajectory.stretches
        if self.goal.position_m and len(stretches) > 1:
            recording.warnings.append("Replay ends at the first jump, after which the goal's position means nothing.")
            stretches = stretches[:1]
        self._plan = {each: decision_frames(self._trajectory, each, settings.replay.spacing_m) for each in stretches}
        planned = sum(map(len, self._plan.values()))
        self.total, self.decided, self.stops = min(planned, limit or planned), 0, 0
        self._errors = {"policy": OpenLoopErrors(), "selected": OpenLoopErrors()}

    def run(self, parts: Parts, on_decision: Callable[[Decision, str], None], warn: Callable[[str], None]) -> None:
        """Each stretch between jumps of the odometry is an episode, with a memory of its own."""

        def count(world: OpenLoopWorld, stretch: range, episode: str, decision: Decision) -> None:
            self.decided += 1
            self.stops += decision.stopped
            future_m = self._trajectory.positions_m[world.index : stretch.stop]
            self._errors["policy"].add(decision.proposed, future_m)
            self._errors["selected"].add(decision.actions[decision.executed_index], future_m)
            on_decision(decision, episode)

        for number, (stretch, frames) in enumerate(self._plan.items(), 1):
            world = OpenLoopWorld(self._recording, frames, parts.policy.frame_period_s, warn)
            harness = Harness(parts, self._settings.harness, self.goal, "open_loop")
            episode = "replay" if len(self._plan) == 1 else f"replay-{number}"
            ending = navigate(world, harness, self.total - self.decided, partial(count, world, stretch, episode))
            if ending.outcome == "error":
                raise PreactError(ending.reason)
        if not self.decided:
            raise PreactError("No frame of the recording could be read. The warnings above say why.")

    def summary(self) -> dict[str, Any]:
        stretches_m = (self._trajectory.positions_m[each.start : each.stop] for each in self._trajectory.stretches)
        route_m = np.vstack([resample_between_jumps(each, PATH_SPACING_M) for each in stretches_m])
        return {
            "route_m": route_m.round(3).tolist(),
            "errors": {name: errors.summary() for name, errors in self._errors.items()},
        }


def _labelled_goal(recording: Recording) -> Goal:
    if not recording.notes.labels:
        raise PreactError(
            "There is no goal, and the bag has no label. Give --goal TEXT, --position X Y or --image FILE."
        )
    return Goal(recording.notes.labels[0].text)


def _in_odometry_frame(goal: Goal, frame: str, recording: Recording) -> Goal:
    """A position in the base's frame is measured from where the recording starts, x forward and y left."""
    frame = frame.lstrip("/")
    if goal.position_m is None or frame in ("", recording.odometry_frame):
        return goal
    if frame not in (recording.base_frame, "base_link"):
        raise PreactError(
            f"The bag has no frame '{frame}' for a goal. Give '{recording.odometry_frame}' or '{recording.base_frame}'."
        )
    forward_m, left_m = goal.position_m
    x_m, y_m = recording.trajectory.pose(0).to_world([-left_m, forward_m]).tolist()
    return replace(goal, position_m=(x_m, y_m))
