"""Which way is up at each keyframe. It is found anew along the way, so that drift and hills do not tilt the ground."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from preact_nav_core.geometry import Floats

_STRIDE_STEPS = 5
_LEAST_STRAIGHT = 0.7  # the length of a stride's mean direction; a hand that sways on the spot has less
_SPAN_STEPS = 6.0  # long enough to average out a walker's bobbing
_TRUST_IN_THE_GRIP = 2e-3  # only settles a tie: a camera that neither travels nor turns is taken to be level


def ups(orientations: Floats, directions: Floats) -> Floats:
    """For each step, from its first camera's optical axes and its direction of travel, all in one frame.

    As in `levelling`, up is square to the way travelled and to the camera's rows.
    """
    strides = uniform_filter1d(directions, _STRIDE_STEPS, axis=0, mode="reflect")
    travels = np.flatnonzero(np.linalg.norm(strides, axis=1) > _LEAST_STRAIGHT)
    rows = orientations[:, :, 0]
    not_up = _local_spread(rows)
    if len(travels):
        nearest = np.rint(np.interp(np.arange(len(rows)), travels, np.arange(len(travels)))).astype(int)
        not_up += _local_spread(strides[travels])[nearest]
    grip = gaussian_filter1d(-orientations[:, :, 1], _SPAN_STEPS, axis=0)
    found = np.linalg.solve(not_up + _TRUST_IN_THE_GRIP * np.eye(3), grip[..., None])[..., 0]
    return np.asarray(found / np.linalg.norm(found, axis=1, keepdims=True))


def _local_spread(vectors: Floats) -> Floats:
    return np.asarray(gaussian_filter1d(vectors[:, :, None] * vectors[:, None], _SPAN_STEPS, axis=0))
