"""Paths on which the odometry may have jumped, as it does from zero to UTM at the first satellite fix."""

from itertools import pairwise

import numpy as np

from preact_nav_core.geometry import Floats, resample

# Longer than a street block, and so than any straight leg of a route or gap between the frames of a walk.
LONGEST_LEG_M = 250.0


def stretches_of(path_m: Floats, longest_step_m: float = LONGEST_LEG_M) -> list[slice]:
    """The runs of points between jumps."""
    steps_m = np.hypot(*np.diff(path_m, axis=0).T)
    starts = np.flatnonzero(steps_m > longest_step_m) + 1
    return [slice(*ends) for ends in pairwise([0, *starts.tolist(), len(path_m)])]


def resample_between_jumps(path_m: Floats, spacing_m: float) -> Floats:
    """A jump stays one step, however far it goes."""
    return np.vstack([resample(path_m[stretch], spacing_m) for stretch in stretches_of(path_m)])
