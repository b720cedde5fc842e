"""Obstacles from a depth model for single pictures. The level ground gives its depths their scale.

It only ever adds obstacles: such a model smooths over a kerb, so it cannot vouch for ground.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Camera, Floats
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.perception.level_ground import mask_range_m
from preact_nav_core.perception.range_image import pixel_rays

_FEWEST_PIXELS, _FITTED_PIXELS = 100, 400
_LEAST_CORRELATION = 0.7  # an obstacle that was taken for ground lowers it
_STANDS_OUT = 0.25  # of the camera's height; less is within such a model's error


def standing_m(nearness: Floats, labels: NDArray[np.uint8], camera: Camera, tallest_m: float) -> Floats:
    """Local points of what stands above the ground. `nearness` is inverse depth, of any scale and offset.

    There are none if the model does not see the ground of `labels` as a level plane.
    """
    nearness = np.asarray(cv2.resize(nearness, labels.shape[::-1], interpolation=cv2.INTER_AREA), float)
    rays, height_m, range_m = pixel_rays(camera), camera.mount.height_m, mask_range_m(camera)
    level = -rays[..., 2] / height_m  # the inverse depth of the ground
    is_ground = (labels == Cell.FREE) & (level > 1 / range_m) & np.isfinite(nearness)
    step = max(int(is_ground.sum()) // _FITTED_PIXELS, 1)
    given, true = nearness[is_ground][::step], level[is_ground][::step]
    if is_ground.sum() < _FEWEST_PIXELS or not (given.std() and true.std()):
        return np.empty((0, 2))

    from scipy.stats import theilslopes  # half a second of every start, for an option

    scale, offset, *_ = theilslopes(true, given, method="joint")
    if np.corrcoef(given, true)[0, 1] < _LEAST_CORRELATION:
        return np.empty((0, 2))
    inverse = scale * nearness + offset
    is_near = (inverse > 1 / range_m) & (labels != Cell.ASSUMED)
    points_m = camera.mount.position_m + rays[is_near] / inverse[is_near][:, None]
    return np.asarray(points_m[(points_m[:, 2] > _STANDS_OUT * height_m) & (points_m[:, 2] < tallest_m), :2])
