"""The fan of drivable paths that `zero_shot` and grounded revisions choose from."""

import numpy as np

from preact_nav_core.geometry.arrays import Floats

ARC_LENGTH_M = 4.5  # well past the ground that a camera at eye height cannot see
ARC_STEP_M = 0.1

# By trial on development towns.
_TURNS_DEG = (5, 10, 17, 25, 35, 47, 60, 80)
_BEND_WITHIN_M = (0.5, 1.5, 4.0)
_SIDESTEP_WITHIN_M = 2.0


def _fan() -> Floats:
    along_m = np.arange(ARC_STEP_M / 2, ARC_LENGTH_M, ARC_STEP_M)
    turns_rad = np.radians([0, *(side * degrees for degrees in _TURNS_DEG for side in (-1, 1))])
    bends = [np.minimum(along_m / within_m, 1.0) for within_m in _BEND_WITHIN_M]
    # A sidestep ends parallel to the start, as when passing someone on a pavement.
    bends.append(np.sin(np.pi * np.minimum(along_m / _SIDESTEP_WITHIN_M, 1.0)))
    bearings_rad = np.concatenate([np.outer(turns_rad, bend) for bend in bends])
    steps_m = ARC_STEP_M * np.stack([np.sin(bearings_rad), np.cos(bearings_rad)], axis=-1)
    return np.pad(np.cumsum(steps_m, axis=1), ((0, 0), (1, 0), (0, 0)))


FAN_M = _fan()  # arcs x points x (right, forward), each from the origin with a point every ARC_STEP_M
