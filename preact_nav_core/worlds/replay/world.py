"""A recording as a closed-loop world. The agent keeps its own pose, and is never put back on the route."""

import math
from collections.abc import Sequence

import numpy as np

from preact_nav_core.geometry import Action, Floats, Pose, cumulative_length_m, points_along
from preact_nav_core.harness.episode import EpisodeOver
from preact_nav_core.observation import Frame
from preact_nav_core.runs.jumps import resample_between_jumps
from preact_nav_core.worlds.replay.episodes import Episode, open_recording
from preact_nav_core.worlds.replay.views import seen_from

_CHECK_M = 0.05  # spacing of the points at which straying is checked
_SHORTEST_MOVE_S = 1.0  # a turn on the spot takes time too
MAX_BETWEEN = 16  # more history than any policy keeps


class ReplayWorld:
    """Only scoring and reports may read its truth. Its odometry frame is the recording's."""

    def __init__(self, episode: Episode, frame_period_s: float | None = None) -> None:
        self._protocol, self._period_s = episode.protocol, frame_period_s
        self._recording = open_recording(episode.path, episode.settings)
        self.reference_m = episode.reference_m
        trajectory = self._recording.trajectory
        start, end = (int(np.abs(trajectory.stamps_s - each).argmin()) for each in (episode.start_s, episode.end_s))
        stop = max(next(stretch.stop for stretch in trajectory.stretches if start in stretch), end + 1)
        run_out = np.searchsorted(cumulative_length_m(trajectory.positions_m[end:stop]), self._protocol.run_out_m)
        self._frames = slice(start, min(end + int(run_out) + 1, stop))
        self._route_m = resample_between_jumps(trajectory.positions_m[self._frames], _CHECK_M)
        self._pose, self._stamp_s = trajectory.pose(start), episode.start_s
        self._path_m = [self._pose.position_m]
        self._passed: list[tuple[Pose, float]] = []

    @property
    def path_m(self) -> Floats:
        return np.array(self._path_m)

    def observe(self) -> Sequence[Frame]:
        moments, self._passed = [*self._passed, (self._pose, self._stamp_s)], []
        return [self._view(*moment) for moment in moments]

    def execute(self, action: Action) -> None:
        action = action.cut(self._protocol.max_step_m or math.inf)
        path_m = action.world_path_m
        along_m = cumulative_length_m(path_m)
        strayed_m = self._strays_at_m(path_m, float(along_m[-1]))
        if strayed_m is not None:
            self._path_m += [*path_m[1:][along_m[1:] < strayed_m], points_along(path_m, strayed_m)]
            raise EpisodeOver("off_route", f"Strayed over {self._protocol.max_stray_m:g} m from the recorded route.")
        self._path_m += list(path_m[1:])
        seconds = max(action.length_m / self._protocol.speed_mps, _SHORTEST_MOVE_S)
        if self._period_s:
            # Counted back from the end of the move, so that the history is evenly spaced up to the current frame.
            times_s = np.arange(seconds - self._period_s, 1e-6, -self._period_s)[:MAX_BETWEEN][::-1].tolist()
            self._passed = [(action.cut(along_m[-1] * s / seconds).end_pose, self._stamp_s + s) for s in times_s]
        self._pose, self._stamp_s = action.end_pose, self._stamp_s + seconds

    def stop(self) -> None:
        pass

    def _strays_at_m(self, path_m: Floats, total_m: float) -> float | None:
        """The whole move is checked, so that a long action cannot cut across a block and rejoin."""
        at_m = 0.0
        while True:
            room_m = self._protocol.max_stray_m - np.hypot(*(self._route_m - points_along(path_m, at_m)).T).min()
            if room_m < 0:
                return at_m
            if at_m >= total_m:
                return None
            at_m = min(at_m + max(float(room_m), _CHECK_M), total_m)

    def _view(self, pose: Pose, stamp_s: float) -> Frame:
        trajectory = self._recording.trajectory
        distances_m = np.hypot(*(trajectory.positions_m[self._frames] - pose.position_m).T)
        turns_rad = np.abs(np.angle(np.exp(1j * (trajectory.yaws_rad[self._frames] - pose.yaw_rad))))
        # Where the recording turned on the spot or came back, the frame that faces the agent's way is nearest.
        nearest = int((distances_m + self._protocol.heading_cost_m_per_rad * turns_rad).argmin())
        return seen_from(self._recording.frame(self._frames.start + nearest), pose, stamp_s)
