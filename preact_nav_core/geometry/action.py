"""An action: eight waypoints, tied to the pose and time of the image they were made from."""

import math
from dataclasses import dataclass, replace

import numpy as np

from preact_nav_core.geometry.arrays import Floats
from preact_nav_core.geometry.paths import length_m, points_along
from preact_nav_core.geometry.pose import Pose

WAYPOINTS = 8
_FRACTIONS = np.arange(1, WAYPOINTS + 1) / WAYPOINTS


@dataclass(frozen=True, eq=False)
class Action:
    waypoints_m: Floats  # 8 x (right, forward) from `pose`
    pose: Pose
    stamp_s: float
    end_bearing_rad: float | None = None  # where to face afterwards; None is along the last segment
    wait_s: float = 0.0  # for one that stands still: how long until the next decision
    renew_after_m: float = math.inf  # the next decision is due after this much, if the world would not ask sooner

    @classmethod
    def along(cls, path_m: Floats, pose: Pose, stamp_s: float) -> "Action":
        """Evenly spaced waypoints on a local path that starts at the robot."""
        return cls(points_along(path_m, _FRACTIONS * length_m(path_m)), pose, stamp_s)

    @classmethod
    def turn(cls, bearing_rad: float, pose: Pose, stamp_s: float) -> "Action":
        """A turn on the spot."""
        return cls(np.zeros((WAYPOINTS, 2)), pose, stamp_s, bearing_rad)

    @classmethod
    def wait(cls, wait_s: float, pose: Pose, stamp_s: float) -> "Action":
        return cls(np.zeros((WAYPOINTS, 2)), pose, stamp_s, 0.0, wait_s)

    @property
    def path_m(self) -> Floats:
        """The robot's position, then the waypoints."""
        return np.vstack([np.zeros(2), self.waypoints_m])

    @property
    def world_path_m(self) -> Floats:
        return self.pose.to_world(self.path_m)

    @property
    def length_m(self) -> float:
        return length_m(self.path_m)

    @property
    def end_pose(self) -> Pose:
        """Where a perfect robot would stand afterwards."""
        bearing_rad = self.end_bearing_rad
        if bearing_rad is None:
            steps_m = [step for step in np.diff(self.path_m, axis=0) if np.hypot(*step) > 1e-6]
            bearing_rad = math.atan2(*steps_m[-1]) if steps_m else 0.0
        x_m, y_m = self.pose.to_world(self.waypoints_m[-1])
        return Pose(float(x_m), float(y_m), self.pose.yaw_at(bearing_rad))

    def cut(self, limit_m: float) -> "Action":
        """At most the first `limit_m` of this action."""
        if limit_m >= self.length_m:
            return self
        return replace(self, waypoints_m=points_along(self.path_m, _FRACTIONS * limit_m), end_bearing_rad=None)
