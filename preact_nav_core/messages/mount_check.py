"""Measures a depth camera's height and tilt from the ground that it sees, and compares them with what was told."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Floats, Mount
from preact_nav_core.messages.attitude import tilt_of
from preact_nav_core.messages.extrinsics import Extrinsics
from preact_nav_core.observation import Depth
from preact_nav_core.settings import Settings

_COLUMNS = 64
_REACH_M = 6.0  # stereo noise grows with the square of range, and far ground is seldom the plane underfoot
_TRIALS = 400  # finds a plane with a third of the points, but for one time in a million
_NOISE_M, _NOISE_PER_M = 0.01, 0.004  # by trial; it finds KITTI's camera to a few centimetres
_FEWEST_POINTS, _LEAST_SHARE = 80, 0.25
_LEAST_SPREAD_M = 0.05  # a strip any narrower leaves the plane free to turn about it
# What ground can look like in an upright picture, within camera.pitch_deg's range. A wall ahead lies outside this.
_PITCHES_RAD, _MOST_ROLL_RAD = np.radians([-35.0, 80.0]), math.radians(45.0)
_LOWEST_M = 0.02
# An error of 4 cm, or of 2 degrees at 1.5 m, is about the default robot.max_step_m.
_HEIGHT_SLACK_M, _HEIGHT_SLACK_SHARE = 0.04, 0.05
_PITCH_SLACK_DEG, _ROLL_SLACK_DEG = 2.0, 3.0  # pavements fall 1.5 degrees sideways


class Stance(NamedTuple):
    """A camera over the ground, with ROS angles: positive pitch looks down."""

    height_m: float
    pitch_deg: float
    roll_deg: float

    @classmethod
    def of(cls, mount: Mount) -> "Stance":
        return cls(mount.height_m, math.degrees(mount.pitch_rad), math.degrees(mount.roll_rad))

    def __str__(self) -> str:
        return f"{self.height_m:.2f} m high and {self.pitch_deg:z.1f} degrees down"


class MountCheck(NamedTuple):
    measured: Stance
    told: Stance
    fixes: list[str]  # none if the two agree
    changes: dict[str, float]  # those of the fixes that are settings

    def __str__(self) -> str:
        facts = f"By the ground in its depth the camera is {self.measured}"
        if not self.fixes:
            return f"{facts}, as it was told."
        return f"{facts}, but it was told {self.told}. If the ground there is flat, {' and '.join(self.fixes)}."


def check_mount(
    depths: Iterable[Depth], extrinsics: Extrinsics, base: str, frames: Iterable[str], settings: Settings
) -> MountCheck | None:
    """`frames` are the depth's and the colour camera's. None if no depth image shows enough ground."""
    pairs = [(found, Stance.of(depth.camera.mount)) for depth in depths if (found := measure_stance(depth))]
    if not pairs:
        return None
    # A camera may move on the robot, so it is the errors that are pooled.
    errors = np.array([np.subtract(*pair) for pair in pairs])
    told = pairs[0][1]
    error = Stance(*np.median(errors, axis=0).tolist())
    measured = Stance(*np.add(told, error).tolist())
    placed = next((frame for frame in frames if extrinsics.camera_in_tree(base, frame)), None)

    fixes = []
    changes: dict[str, float] = {}
    if abs(error.height_m) > max(_HEIGHT_SLACK_M, _HEIGHT_SLACK_SHARE * measured.height_m):
        fix, changes = _height_fix(measured.height_m, extrinsics, base, placed, settings)
        fixes.append(fix)
    if abs(error.pitch_deg) > _PITCH_SLACK_DEG:
        by_setting = f"set camera.pitch_deg={measured.pitch_deg:z.1f}"
        fixes.append(f"correct the pitch of '{placed}' in tf_static" if placed else by_setting)
        changes |= {} if placed else {"camera.pitch_deg": round(measured.pitch_deg, 1)}
    if abs(error.roll_deg) > _ROLL_SLACK_DEG:
        fixes.append(f"give it its roll of {measured.roll_deg:z.0f} degrees in tf_static")
    return MountCheck(measured, told, fixes, changes)


def measure_stance(depth: Depth) -> Stance | None:
    """From an upright depth image and its lens alone: the mount is not looked at."""
    points_m = _points_m(depth)
    if len(points_m) < _FEWEST_POINTS:
        return None
    slack_m = _NOISE_M + _NOISE_PER_M * np.linalg.norm(points_m, axis=1)
    plane = _likeliest_ground(points_m, slack_m)
    if plane is None:
        return None
    up, height_m = plane
    for _ in range(3):
        ground_m = points_m[np.abs(points_m @ up + height_m) < slack_m]
        if len(ground_m) < max(_FEWEST_POINTS, _LEAST_SHARE * len(points_m)):
            return None
        variances_m2, directions = np.linalg.eigh(np.cov(ground_m.T))
        if variances_m2[1] < _LEAST_SPREAD_M**2:
            return None
        up = directions[:, 0] * np.sign(directions[:, 0] @ up)
        height_m = -float(ground_m.mean(axis=0) @ up)
    tilt = tilt_of(up)
    return Stance(height_m, math.degrees(tilt.pitch_rad), math.degrees(tilt.roll_rad))


def _points_m(depth: Depth) -> Floats:
    """(forward, left, up), as the camera itself faces."""
    camera = replace(depth.camera, mount=Mount())
    step = math.ceil(camera.width / _COLUMNS)
    metres = depth.metres[::step, ::step]
    rays = camera.rays(np.stack(np.meshgrid(np.arange(0, camera.width, step), np.arange(0, camera.height, step)), -1))
    valid = np.isfinite(metres) & (metres > 0)
    if not valid.any():
        return np.empty((0, 3))
    # From a car's roof, the nearest ground is itself about as far as the usual reach.
    near = valid & (metres < max(_REACH_M, 2 * float(np.percentile(metres[valid], 10))))
    return np.asarray((rays[near] * metres[near][:, None]) @ Mount().local_from_body)


def _likeliest_ground(points_m: Floats, slack_m: Floats) -> tuple[Floats, float] | None:
    """RANSAC: the upward normal and the camera's height, of the plane with most points on it and fewest under it."""
    first_m, second_m, third_m = points_m[np.random.default_rng(0).integers(len(points_m), size=(3, _TRIALS))]
    ups = np.cross(second_m - first_m, third_m - first_m)
    ups /= np.maximum(np.linalg.norm(ups, axis=1, keepdims=True), 1e-12)
    heights_m = -(ups * first_m).sum(axis=1)
    ups, heights_m = ups * np.sign(heights_m)[:, None], np.abs(heights_m)

    pitches_rad, rolls_rad = -np.arcsin(ups[:, 0].clip(-1, 1)), np.arctan2(ups[:, 1], ups[:, 2])
    possible = (pitches_rad > _PITCHES_RAD[0]) & (pitches_rad < _PITCHES_RAD[1])
    possible &= (np.abs(rolls_rad) < _MOST_ROLL_RAD) & (heights_m > _LOWEST_M)
    if not possible.any():
        return None
    ups, heights_m = ups[possible], heights_m[possible]
    above_m = ups @ points_m.T + heights_m[:, None]
    scores = (np.abs(above_m) < slack_m).sum(axis=1) - (above_m < -3 * slack_m).sum(axis=1) / 2
    best = int(scores.argmax())
    return ups[best], float(heights_m[best])


def _height_fix(
    height_m: float, extrinsics: Extrinsics, base: str, placed: str | None, settings: Settings
) -> tuple[str, dict[str, float]]:
    by_setting = f"set camera.height_m={height_m:.2f}", {"camera.height_m": round(height_m, 2)}
    transform = extrinsics.from_ground(base, placed) if placed else None
    if placed is None or transform is None:
        return by_setting
    base_height_m = settings.robot.base_height_m + height_m - float(transform[2, 3])
    if extrinsics.footprint_depth_m(base) is None and base_height_m > -_HEIGHT_SLACK_M:
        base_height_m = round(max(base_height_m, 0.0), 2)
        fix = f"set robot.base_height_m={base_height_m:.2f}, the height of '{base}' above the ground"
        return fix, {"robot.base_height_m": base_height_m}
    if extrinsics.gives_height(base, placed):
        return f"correct the height of '{placed}' in tf_static", {}
    return by_setting
