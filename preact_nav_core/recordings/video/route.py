"""A tracked stretch of video as poses on the ground, in metres."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Camera, Floats, Mount, Pose
from preact_nav_core.recordings.video import ground, vertical
from preact_nav_core.recordings.video.tracking import Shot, Step

_FASTEST_MPS, _LONGEST_HEIGHTS = 20.0, 4.0
_NEIGHBOURS = 9
_MOST_ABOVE_NEIGHBOURS = 1.5
_SWAY_M = 0.1  # a hand moves this far while its owner stands


class Route(NamedTuple):
    shots: list[Shot]
    poses: list[Pose]
    tilts_rad: Floats  # roll and pitch
    moves: int  # steps with parallax
    measured: int  # those of them whose length the ground gave


def route_of(steps: list[Step], camera: Camera, texture_of: Callable[[Shot], Floats], start: Pose) -> Route:
    """`camera.mount` gives the height."""
    orientations = [np.eye(3)]
    for step in steps[:-1]:
        orientations.append(orientations[-1] @ step.motions[-1].rotation)
    keys = np.array(orientations)
    directions = np.einsum("nij,nj->ni", keys, [step.motions[-1].direction for step in steps])
    ups = np.einsum("nji,nj->ni", keys, vertical.ups(keys, directions))  # each in its keyframe's axes
    moves = np.flatnonzero(directions.any(axis=1))
    measured_m = np.array([_measured_m(steps[index], ups[index], camera, texture_of) for index in moves])
    lengths_m = np.zeros(len(steps))
    lengths_m[moves] = _completed_m(measured_m, [steps[index] for index in moves])

    first = _attitude(_level(ups[0], 0.0))
    shots, poses, tilts_rad = [steps[0].start], [start], [(first.roll_rad, first.pitch_rad)]
    position_m = held_m = start.position_m
    for step, up, length_m in zip(steps, ups, lengths_m, strict=True):
        world_from_key, whole = _level(up, poses[-1].yaw_rad), step.motions[-1]
        travel_m = length_m * (world_from_key @ whole.direction)[:2]
        for motion in step.motions:
            # By parallax and not by time, because the camera may have stood for most of the step.
            reached_m = position_m + travel_m * min(motion.parallax_px / max(whole.parallax_px, 1e-9), 1)
            if math.dist(reached_m, held_m) > _SWAY_M:
                held_m = reached_m
            attitude = _attitude(world_from_key @ motion.rotation)
            poses.append(Pose(float(held_m[0]), float(held_m[1]), attitude.yaw_rad))
            tilts_rad.append((attitude.roll_rad, attitude.pitch_rad))
        shots += step.shots
        position_m = position_m + travel_m
    return Route(shots, poses, np.array(tilts_rad), len(moves), int(np.isfinite(measured_m).sum()))


def _measured_m(step: Step, up: Floats, camera: Camera, texture_of: Callable[[Shot], Floats]) -> float:
    height_m, end = camera.mount.height_m, step.shots[-1]
    longest = min(_FASTEST_MPS * (end.time_s - step.start.time_s) / height_m, _LONGEST_HEIGHTS)
    return height_m * ground.step_length(camera, texture_of(step.start), texture_of(end), step.motions[-1], up, longest)


def _completed_m(measured_m: Floats, steps: list[Step]) -> Floats:
    """Where the ground gave no length, or one far too long, the scene's depth and the pace nearby give it."""
    known = np.flatnonzero(np.isfinite(measured_m))
    if not len(known):
        return np.zeros(len(steps))
    # One column for each way to foretell a length: parallax and time.
    clues = np.array(
        [(step.motions[-1].parallax_px + 1e-3, step.shots[-1].time_s - step.start.time_s) for step in steps]
    )
    lengths_m = measured_m.copy()
    for index, length_m in enumerate(measured_m):
        near = known[np.argsort(np.abs(known - index))[:_NEIGHBOURS]]
        expected_m = clues[index] * np.median(measured_m[near, None] / clues[near], axis=0)
        if not length_m <= _MOST_ABOVE_NEIGHBOURS * expected_m.max():
            lengths_m[index] = expected_m.min()
    return lengths_m


def _level(up: Floats, yaw_rad: float) -> Floats:
    """From a camera's optical axes to a world with z up."""
    roll_rad, pitch_rad = math.atan2(-up[0], -up[1]), -math.asin(up[2])
    return Mount(roll_rad=roll_rad, pitch_rad=pitch_rad, yaw_rad=yaw_rad).transform(optical=True)[:3, :3]


def _attitude(world_from_optical: Floats) -> Mount:
    transform = np.eye(4)
    transform[:3, :3] = world_from_optical
    return Mount.from_transform(transform, optical=True)
