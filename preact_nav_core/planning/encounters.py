"""Whether the robot, driving a path at its usual speed, comes too near to something that moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Floats, Pose, length_m, points_along, ranges_of
from preact_nav_core.observation import FORECAST_TIMES_S, Forecast
from preact_nav_core.settings import Settings

# By trial on development towns.
_SLACK_M = 0.15  # the guard stops short of its margin
_LATE_S = 0.75  # the robot may have to speed up or turn first
_LOOK_AHEAD_M = 0.1
_BRUSHING_M = 0.15


class Encounter(NamedTuple):
    in_s: float
    now_m: Floats  # where the mover is in the current frame, local
    gap_m: float  # the least between it and the robot


class Encounters:
    """Paths are local. Only a robot that drives towards a mover has to brake for it."""

    def __init__(self, forecasts: Sequence[Forecast], pose: Pose, settings: Settings) -> None:
        self._movers_m = pose.to_local(np.reshape([each.path_m for each in forecasts], (-1, len(FORECAST_TIMES_S), 2)))
        self._touching_m = settings.robot.outline.radius_m + np.array([each.radius_m for each in forecasts])[:, None]
        self._margin_m = settings.guard.moving_margin_m + _SLACK_M
        self._speed_mps = settings.follower.max_speed_mps

    def first_on(self, path_m: Floats, after_s: float = 0.0, wider_m: float = 0.0) -> Encounter | None:
        """For a robot that sets off so much later, and keeps so much more than the guard's margin."""
        gaps_m = np.minimum(self._gaps_ahead_m(path_m, after_s), self._gaps_ahead_m(path_m, after_s + _LATE_S))
        times, movers = np.nonzero(gaps_m.transpose() < self._margin_m + wider_m)
        if not len(times):
            return None
        mover = movers[0]
        return Encounter(float(FORECAST_TIMES_S[times[0]]), self._movers_m[mover, 0], float(gaps_m[mover].min()))

    def ends_in_the_way(self, path_m: Floats) -> bool:
        """Whether somebody would have to stop or swerve for a robot that stands at the path's end."""
        gaps_m = ranges_of(self._movers_m - path_m[-1]) - self._touching_m
        return bool((gaps_m[:, length_m(path_m) <= self._speed_mps * FORECAST_TIMES_S] < _BRUSHING_M).any())

    def _gaps_ahead_m(self, path_m: Floats, after_s: float) -> Floats:
        """Movers x times. Infinite while the robot stands, or drives away from the mover."""
        driven_m = self._speed_mps * (FORECAST_TIMES_S - after_s)
        gaps_m, next_gaps_m = (
            ranges_of(self._movers_m - points_along(path_m, driven_m.clip(min=0) + on_m)) - self._touching_m
            for on_m in (0.0, _LOOK_AHEAD_M)
        )
        return np.where((driven_m >= 0) & (next_gaps_m < gaps_m), gaps_m, np.inf)
