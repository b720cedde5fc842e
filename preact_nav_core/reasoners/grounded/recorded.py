"""What a recording shows. Beyond that it is black, which is evidence neither for a way nor against it."""

import math

import numpy as np

from preact_nav_core.geometry import Action, Floats, bearings_of, wrap_angle
from preact_nav_core.observation import Frame

_ON_M = 2.0
_SAMPLES = 32


def turns_into_the_black(action: Action, frame: Frame) -> bool:
    if not frame.is_recorded or action.length_m:
        return False
    off_rad = wrap_angle((action.end_bearing_rad or 0.0) - _shown_rad(frame))
    return abs(off_rad) > frame.camera.horizontal_fov_rad / 4


def into_the_picture_m(frame: Frame) -> Floats:
    """A short, straight path towards the middle of what is shown."""
    bearing_rad = _shown_rad(frame)
    return np.array([[0.0, 0.0], [_ON_M * math.sin(bearing_rad), _ON_M * math.cos(bearing_rad)]])


def _shown_rad(frame: Frame) -> float:
    camera = frame.camera
    columns = np.linspace(0, camera.width - 1, _SAMPLES).astype(int)
    shown = columns[frame.rgb[:, columns].any(axis=(0, 2))]
    if not len(shown):
        return 0.0
    return float(bearings_of(camera.rays(np.column_stack([shown, np.full(len(shown), camera.cy)]))).mean())
