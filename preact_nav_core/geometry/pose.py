"""The robot's planar pose, and the conversion between local and odometry points."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from preact_nav_core.geometry.arrays import Floats


def wrap_angle(angle_rad: float) -> float:
    """The same direction, from -pi to pi."""
    return math.remainder(angle_rad, math.tau)


@dataclass(frozen=True)
class Pose:
    """Position in the odometry frame, and heading counter-clockwise from its x axis."""

    x_m: float = 0.0
    y_m: float = 0.0
    yaw_rad: float = 0.0

    @property
    def position_m(self) -> Floats:
        return np.array([self.x_m, self.y_m])

    @property
    def axes(self) -> Floats:
        """Rows: the robot's right and forward directions in the odometry frame."""
        cos, sin = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        return np.array([[sin, -cos], [cos, sin]])

    def to_world(self, local_m: ArrayLike) -> Floats:
        """(right, forward) points to odometry (x, y)."""
        return np.asarray(np.asarray(local_m, dtype=float) @ self.axes + self.position_m)

    def to_local(self, world_m: ArrayLike) -> Floats:
        """Odometry (x, y) points to (right, forward)."""
        return np.asarray((np.asarray(world_m, dtype=float) - self.position_m) @ self.axes.T)

    def moved(self, local_m: ArrayLike) -> "Pose":
        """At this local point, with the same heading."""
        x_m, y_m = self.to_world(local_m).tolist()
        return Pose(x_m, y_m, self.yaw_rad)

    def place(self, points_m: ArrayLike) -> Floats:
        """Points of a ROS frame that lies here, x forward and y left, to odometry (x, y)."""
        return self.to_world(Pose().to_local(points_m))

    def compose(self, inner: "Pose") -> "Pose":
        """A pose that is given in a ROS frame that lies here."""
        x_m, y_m = self.place(inner.position_m).tolist()
        return Pose(x_m, y_m, wrap_angle(self.yaw_rad + inner.yaw_rad))

    def inverse(self) -> "Pose":
        """Where the odometry frame lies in a ROS frame that lies here."""
        x_m, y_m = Pose(yaw_rad=-self.yaw_rad).place(-self.position_m).tolist()
        return Pose(x_m, y_m, -self.yaw_rad)

    def distance_to(self, world_m: ArrayLike) -> float:
        return float(np.linalg.norm(np.asarray(world_m) - self.position_m))

    def bearing_to(self, world_m: ArrayLike) -> float:
        """Radians to the right of straight ahead."""
        return math.atan2(*self.to_local(world_m))

    def yaw_at(self, bearing_rad: float) -> float:
        """The odometry heading of a bearing."""
        return wrap_angle(self.yaw_rad - bearing_rad)
