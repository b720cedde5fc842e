"""Goes a little way back along the robot's own trail, to see again a hazard that has slipped under the view.

The robot turns round to do so. In reverse it would not see someone who has come up behind it.
"""

import math
from collections import deque

import numpy as np

from preact_nav_core.control.guard import FreeRun
from preact_nav_core.control.local_costmap import LocalCostmap
from preact_nav_core.control.pursuit import TrackedPath
from preact_nav_core.geometry import Floats, Pose, length_m
from preact_nav_core.settings.robot import GuardSettings

_TRAIL_STEP_M = 0.05
_SHORTEST_M = 0.15
_WAIT_S = 1.0  # less than the harness waits before it looks for another way
_AGAIN_S, _SAME_HAZARD_M = 20.0, 0.5  # what was still there may be an animal, and leave later
_HIDDEN_BY_M = 0.3  # a hazard in view this near to the remembered one is the same thing


class BackOut:
    def __init__(self, settings: GuardSettings) -> None:
        self.path: TrackedPath | None = None  # while it is under way; it ends facing the hazard
        self._trail_m: deque[Floats] = deque()
        self._longest_m = settings.back_out_m
        self._blocked_since_s = math.inf
        self._last_look: tuple[Floats, float] | None = None

    def driving(self, pose: Pose) -> None:
        """Call it whenever the robot goes forward."""
        if self.path:
            return
        self._blocked_since_s = math.inf
        if not self._trail_m or pose.distance_to(self._trail_m[-1]) >= _TRAIL_STEP_M:
            self._trail_m.append(pose.position_m)
        while self._trail_m and length_m(np.array([*self._trail_m, pose.position_m])) > self._longest_m:
            self._trail_m.popleft()

    def blocked(self, run: FreeRun, costmap: LocalCostmap, pose: Pose, now_s: float) -> None:
        """Call it whenever the guard holds the robot. It starts to back out if a second look could change that."""
        self._blocked_since_s = min(self._blocked_since_s, now_s)
        hazard_m = None if run.hazard == "moving_obstacle" else run.hazard_m  # waiting clears that
        if hazard_m is None or now_s - self._blocked_since_s < _WAIT_S or self._was_looked_at(hazard_m, now_s):
            return
        path_m = np.array([pose.position_m, *reversed(self._trail_m)])
        if length_m(path_m) < _SHORTEST_M or costmap.is_in_view(hazard_m, _HIDDEN_BY_M):
            return
        x_m, y_m = hazard_m - path_m[-1]
        self.path = TrackedPath(path_m, end_yaw_rad=math.atan2(y_m, x_m))
        self._last_look = hazard_m, now_s
        self._trail_m.clear()

    def end(self) -> None:
        self.path, self._blocked_since_s = None, math.inf

    def _was_looked_at(self, hazard_m: Floats, now_s: float) -> bool:
        if self._last_look is None:
            return False
        place_m, then_s = self._last_look
        return math.dist(place_m, hazard_m) < _SAME_HAZARD_M and now_s - then_s < _AGAIN_S
