"""What rough ground does to the robot: it tilts, it bounces, and its wheels slip."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.observation import Tilt
from preact_nav_core.worlds.sim.terrain import Terrain

WHEELS = np.array([[-0.7, 0.0], [0.7, 0.0], [0.0, 0.7]])  # in robot radii: two driven, one caster
STILL = Tilt(0.0, 0.0)
# Not measured on a robot: chosen so that rolling and braking together reach about 2 degrees.
_MOST_BOUNCE_RAD = math.radians(2.0)
_ROLLING_PITCH_RAD, _ROLLING_ROLL_RAD = math.radians(1.2), math.radians(0.7)
_FULL_BOUNCE_MPS = 0.5
_PITCH_WAVES_M, _ROLL_WAVES_M = (0.61, 0.27), (0.83, 0.37)  # with no common period, so that it never repeats
_PITCH_RAD_PER_MPS2 = math.radians(1.0)
_SETTLE_S = 0.15
# Nor are these measured: a slip costs 2 to 10 cm, which is within the guard's default margin.
_BETWEEN_SLIPS_M, _SLIP_M, _SLIP_SHARE = 12.0, (0.15, 0.3), (0.15, 0.33)
_SLIP_RAD_PER_M = math.radians(5.0)
_MOST_LOST = 0.9  # however high `sim.noise` is


class Stance(NamedTuple):
    """The base in three dimensions."""

    pose: Pose
    height_m: float
    tilt: Tilt

    @property
    def origin_m(self) -> Floats:
        return np.array([self.pose.x_m, self.pose.y_m, self.height_m])

    @property
    def town_from_local(self) -> Floats:
        """Turns the body's (right, forward, up) into the town's axes."""
        cos_roll, sin_roll = math.cos(self.tilt.roll_rad), math.sin(self.tilt.roll_rad)
        cos_pitch, sin_pitch = math.cos(self.tilt.pitch_rad), math.sin(self.tilt.pitch_rad)
        rolled: Floats = np.array([[cos_roll, 0, sin_roll], [0, 1, 0], [-sin_roll, 0, cos_roll]])
        pitched: Floats = np.array([[1, 0, 0], [0, cos_pitch, sin_pitch], [0, -sin_pitch, cos_pitch]])
        turned = np.eye(3)
        turned[:2, :2] = self.pose.axes.T
        return np.asarray(turned @ pitched @ rolled)


def stand(terrain: Terrain, pose: Pose, radius_m: float, bounce: Tilt = STILL) -> Stance:
    """On the plane through the three wheels."""
    wheels_m = WHEELS * radius_m
    left_m, right_m, front_m = terrain.height_m(pose.to_world(wheels_m)).tolist()
    height_m = (left_m + right_m) / 2
    roll_rad = math.atan2(left_m - right_m, wheels_m[1, 0] - wheels_m[0, 0])
    pitch_rad = math.atan2(height_m - front_m, wheels_m[2, 1])
    return Stance(pose, height_m, Tilt(roll_rad + bounce.roll_rad, pitch_rad + bounce.pitch_rad))


class Suspension:
    """The body rocks over the paving, rears as it speeds up, and dives as it brakes."""

    def __init__(self) -> None:
        self.bounce = STILL
        self._rolled_m = self._settled_mps = 0.0

    def roll(self, forward_m: float, step_s: float) -> None:
        self._rolled_m += forward_m
        change_mps = (forward_m / step_s - self._settled_mps) * -math.expm1(-step_s / _SETTLE_S)
        self._settled_mps += change_mps
        strength = min(abs(self._settled_mps) / _FULL_BOUNCE_MPS, 1.0)
        pitch_rad = strength * _ROLLING_PITCH_RAD * self._wave(_PITCH_WAVES_M)
        pitch_rad -= _PITCH_RAD_PER_MPS2 * change_mps / step_s
        roll_rad = strength * _ROLLING_ROLL_RAD * self._wave(_ROLL_WAVES_M)
        self.bounce = Tilt(roll_rad, min(max(pitch_rad, -_MOST_BOUNCE_RAD), _MOST_BOUNCE_RAD))

    def _wave(self, lengths_m: tuple[float, ...]) -> float:
        return sum(math.sin(math.tau * self._rolled_m / length_m) for length_m in lengths_m) / len(lengths_m)


class Grip:
    """Now and then, for a short way, the robot goes less far than its wheels turn, and veers."""

    def __init__(self, rng: Generator, scale: float) -> None:
        self._rng, self._scale = rng, scale
        self._await_slip()

    def driven(self, forward_m: float, turn_rad: float) -> tuple[float, float]:
        """The true motion for this motion of the wheels, forwards or backwards."""
        self._until_m -= abs(forward_m)
        slipped_m = min(abs(forward_m), max(-self._until_m, 0.0), self._left_m)
        self._left_m -= slipped_m
        forward_m -= math.copysign(slipped_m * self._lost, forward_m)
        turn_rad += slipped_m * self._veer_rad_per_m
        if self._left_m <= 0:
            self._await_slip()
        return forward_m, turn_rad

    def _await_slip(self) -> None:
        rng = self._rng
        self._until_m: float = rng.exponential(_BETWEEN_SLIPS_M)
        self._left_m: float = rng.uniform(*_SLIP_M)
        self._lost: float = min(rng.uniform(*_SLIP_SHARE) * self._scale, _MOST_LOST)
        self._veer_rad_per_m: float = rng.uniform(-1, 1) * _SLIP_RAD_PER_M * self._scale
