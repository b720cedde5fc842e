"""Cutting a place out of a frame."""

import numpy as np

from preact_nav_core.geometry import Camera, Floats

Window = tuple[slice, slice]  # rows and columns

BACKGROUND_GREY = 127  # zero, once SigLIP has normalised it
_SMALLEST_SHARE = 0.06  # of the image's width: a few of SigLIP's patches


def window(camera: Camera, centre_m: Floats, side_m: float) -> Window | None:
    """A square round a local (right, forward, up) point; None if it is out of view."""
    centre, top = camera.project([centre_m, centre_m + np.array([0, 0, side_m / 2])])
    if not (np.isfinite([centre, top]).all() and 0 <= centre[0] < camera.width):
        return None
    wanted_px = max(2 * (centre[1] - top[1]), _SMALLEST_SHARE * camera.width)
    side = int(min(wanted_px, camera.width, camera.height))
    corner = np.clip(centre - side / 2, 0, [camera.width - side, camera.height - side])
    left, upper = corner.astype(int).tolist()
    return slice(upper, upper + side), slice(left, left + side)
