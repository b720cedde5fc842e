"""Reverses a little along the robot's own trail, to see again a hazard that has slipped under the view."""

import math
from collections import deque

import numpy as np

from preact_nav_core.control.guard import FreeRun
from preact_nav_core.control.local_costmap import LocalCostmap
from preact_nav_core.geometry import Floats, Pose, length_m
from preact_nav_core.settings.robot import GuardSettings

_TRAIL_STEP_M = 0.05
_WAIT_S = 1.0  # less than the harness waits before it looks for another way
_AGAIN_S, _SAME_HAZARD_M = 20.0, 0.5  # what was still there may be an animal, and leave later
_HIDDEN_BY_M = 0.3  # a hazard in view this near to the remembered one is the same thing
_WELL_IN_VIEW_M = 0.15
_AIM_M = 0.2
_RETRACED_M = 0.08  # more than a step of the trail, and than the robot strays from it


class BackOut:
    def __init__(self, settings: GuardSettings) -> None:
        self._trail_m: deque[Floats] = deque()
        self._longest_m = settings.back_out_m
        self._blocked_since_s = math.inf
        self._hazard_m: Floats | None = None  # the one that is being looked for
        self._in_view_from: Pose | None = None
        self._last_look: tuple[Floats, float] | None = None

    def driving(self, pose: Pose) -> None:
        """Call it whenever the robot goes forward."""
        self._blocked_since_s = math.inf
        if not self._trail_m or pose.distance_to(self._trail_m[-1]) >= _TRAIL_STEP_M:
            self._trail_m.append(pose.position_m)
        while self._trail_m and length_m(np.array([*self._trail_m, pose.position_m])) > self._longest_m:
            self._trail_m.popleft()

    def blocked(self, run: FreeRun, costmap: LocalCostmap, now_s: float) -> None:
        """Call it whenever the guard holds the robot. It starts to back out if a second look could change that."""
        self._blocked_since_s = min(self._blocked_since_s, now_s)
        hazard_m = run.hazard_m
        if hazard_m is None or now_s - self._blocked_since_s < _WAIT_S or self._was_looked_at(hazard_m, now_s):
            return
        if not costmap.is_in_view(hazard_m, _HIDDEN_BY_M):
            self._hazard_m, self._in_view_from = hazard_m, None

    def course_m(self, pose: Pose, costmap: LocalCostmap, now_s: float) -> Floats | None:
        """Local points back along the trail, from the one to steer at. None when it is not backing out."""
        if self._hazard_m is None:
            return None
        if self._in_view_from is None and costmap.is_in_view(self._hazard_m, _TRAIL_STEP_M):
            self._in_view_from = pose
        self._drop_retraced(pose)

        has_seen = self._in_view_from and self._in_view_from.distance_to(pose.position_m) > _WELL_IN_VIEW_M
        if self._trail_m and not has_seen:
            behind_m = pose.to_local(np.array(self._trail_m)[::-1])
            return behind_m[min(round(_AIM_M / _TRAIL_STEP_M), len(behind_m) - 1) :]
        self._last_look = self._hazard_m, now_s
        self.cancel()
        return None

    def cancel(self) -> None:
        self._hazard_m, self._blocked_since_s = None, math.inf

    def _drop_retraced(self, pose: Pose) -> None:
        nearest_m = min((pose.distance_to(point_m) for point_m in self._trail_m), default=0.0)
        while self._trail_m and pose.distance_to(self._trail_m[-1]) > nearest_m:
            self._trail_m.pop()
        while self._trail_m and pose.distance_to(self._trail_m[-1]) < _RETRACED_M:
            self._trail_m.pop()

    def _was_looked_at(self, hazard_m: Floats, now_s: float) -> bool:
        if self._last_look is None:
            return False
        place_m, then_s = self._last_look
        return math.dist(place_m, hazard_m) < _SAME_HAZARD_M and now_s - then_s < _AGAIN_S
