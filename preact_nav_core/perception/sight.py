"""Whether a range image shows that a remembered point is empty."""

import math

import cv2
import numpy as np

from preact_nav_core.geometry import Floats, Mask, ranges_of
from preact_nav_core.perception.ground_plane import GroundPlane
from preact_nav_core.perception.range_image import RangeImage, last_at_or_below

_EDGE_SHARE = 0.04  # of the image. A small error in the pose would otherwise look past a thing just out of view.
_BEYOND_M, _BEYOND_SHARE = 0.1, 0.05  # a cell, and a stereo camera's error
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Sight:
    """Points are local, with their heights over the ground."""

    def __init__(self, image: RangeImage, plane: GroundPlane) -> None:
        self._image, self._plane = image, plane
        # Most cameras give no reading for what is too far. Such a ray goes at least as far as the one below it.
        has_reading = ~np.isnan(image.readings)
        rows = last_at_or_below(has_reading)
        reached = np.where(rows >= 0, np.take_along_axis(image.readings, rows, axis=0), 0)
        self._reached = np.asarray(cv2.erode(reached.astype(np.float32), _NEIGHBOURS), np.float32)
        self._has_reading = has_reading | (not image.is_dense)

    def passes(self, points_m: Floats, trusted_from_m: Floats | float) -> Mask:
        """Nearer than `trusted_from_m`, a ray without a reading may have met something too close to measure."""
        in_body_m = points_m.copy()
        in_body_m[:, 2] += self._plane.height_m(points_m)
        pixels, readings = self._image.locate(in_body_m)
        inside = self.well_inside(pixels)
        columns, rows = np.rint(np.where(inside[:, None], pixels, 0)).astype(np.intp).T
        at = rows, columns % self._reached.shape[1]

        goes_beyond = self._reached[at] > readings * (1 + _BEYOND_SHARE) + _BEYOND_M
        is_trusted = self._has_reading[at] | (ranges_of(points_m) >= trusted_from_m)
        return np.asarray(inside & goes_beyond & is_trusted)

    def well_inside(self, pixels: Floats) -> Mask:
        size = np.array(self._reached.shape[::-1])
        edge = _EDGE_SHARE * size
        if not self._image.is_dense:
            edge[0] = -math.inf  # a cloud's columns go all the way round
        return np.asarray(((pixels >= edge) & (pixels <= size - 1 - edge)).all(axis=-1))
