"""Whether a sandbox moves the view the way it is asked to, judged by optical flow. `preact-nav doctor` runs it."""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from preact_nav_core.geometry import WAYPOINTS, Action, Image, Mask
from preact_nav_core.harness.seams import Sandbox
from preact_nav_core.observation import Observation

_SIZE = (256, 192)
_FORWARD_M, _TURNING_M, _TURN_RAD = 1.5, 0.4, math.radians(25)
_LEAST_GROWTH, _LEAST_TURN_RAD = 0.02, math.radians(5)


@dataclass(frozen=True)
class MotionCheck:
    name: str
    ok: bool
    detail: str


def check_motion(sandbox: Sandbox, observation: Observation) -> list[MotionCheck]:
    """Three rollouts from a view that has some texture."""
    growth, _ = _motion(sandbox, observation, _FORWARD_M, 0.0)
    moved = growth > _LEAST_GROWTH
    detail = f"Asked for {_FORWARD_M} m forward, the view grew by {growth:.0%}."
    advice = " Use a view with texture and things nearby; for cosmos3, raise sandbox.translation_scale."
    checks = [MotionCheck("forward", moved, detail if moved else detail + advice)]
    for name, sign in (("left", -1), ("right", 1)):
        _, bearing_rad = _motion(sandbox, observation, _TURNING_M, sign * _TURN_RAD)
        turned = sign * bearing_rad > _LEAST_TURN_RAD
        detail = (
            f"Asked to turn {math.degrees(_TURN_RAD):.0f} degrees {name}, the view turned "
            f"{abs(math.degrees(bearing_rad)):.0f} degrees {'right' if bearing_rad > 0 else 'left'}."
        )
        advice = " Its previews would mislead the reasoner: choose another sandbox.name or sandbox.model."
        checks.append(MotionCheck(name, turned, detail if turned else detail + advice))
    return checks


def _motion(sandbox: Sandbox, observation: Observation, length_m: float, turn_rad: float) -> tuple[float, float]:
    """How much the view grows along an arc, and how far it turns to the right."""
    frame = observation.frame
    bearings_rad = turn_rad * np.arange(1, WAYPOINTS + 1) / WAYPOINTS
    steps_m = length_m / WAYPOINTS * np.column_stack([np.sin(bearings_rad), np.cos(bearings_rad)])
    rollout = sandbox.predict(observation, Action(steps_m.cumsum(axis=0), frame.pose, frame.stamp_s))
    known = rollout.known or [None] * len(rollout.frames)
    views = pairwise([frame.rgb, *rollout.frames])
    growth, shift = np.sum([_flow(*pair, mask) for pair, mask in zip(views, known, strict=True)], axis=0)
    return float(growth), -math.atan(shift * frame.camera.width / frame.camera.fx)


def _flow(before: Image, after: Image, known: Mask | None) -> tuple[float, float]:
    """The growth, and the shift to the right as a share of the width, that best explain the flow."""
    first, second = (cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), _SIZE) for rgb in (before, after))
    # From the later view, whose known pixels are given.
    flow = -cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(second, first, None)  # type: ignore[call-overload]
    used = np.ones(second.shape, bool) if known is None else cv2.resize(known.astype(np.uint8), _SIZE) > 0
    if not used.any():
        return 0.0, 0.0
    across = np.argwhere(used)[:, 1] - (_SIZE[0] - 1) / 2
    (growth, shift), *_ = np.linalg.lstsq(np.column_stack([across, np.ones_like(across)]), flow[used, 0], rcond=None)
    return float(growth), float(shift / _SIZE[0])
