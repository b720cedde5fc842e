"""Depth images and point clouds in one form: a grid of rays, each with how far along it something was met."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Camera, Floats, Mask
from preact_nav_core.observation import Cloud, Depth, Tilt

_COLUMNS = 160  # a 5 cm pole still fills a column at 4 m
_CLOUD_STEP_RAD = math.radians(1)
_CLOUD_COLUMNS, _CLOUD_ROWS = 360, 120
_CLOUD_TOP_RAD = math.radians(45)


@dataclass(frozen=True, eq=False)
class RangeImage:
    """Rows run from the bottom up, so a column crosses level ground from near to far."""

    origin_m: Floats  # local (right, forward, up)
    rays: Floats  # rows x columns x 3
    readings: Floats  # multiples of each ray, with REP 117's special values
    locate: Callable[[Floats], tuple[Floats, Floats]]  # local points to (column, row), and to the reading at them
    tilt: Tilt | None
    is_dense: bool  # every ray was tried, so one without a reading means something

    @classmethod
    def of_depth(cls, depth: Depth, most_rows: int) -> "RangeImage":
        camera = depth.camera.resized(min(depth.camera.width, _COLUMNS), min(depth.camera.height, most_rows))
        metres = cv2.resize(depth.metres, (camera.width, camera.height), interpolation=cv2.INTER_NEAREST_EXACT)
        readings = np.where((metres > 0) | np.isinf(metres), metres, np.nan).astype(np.float32)
        mount = camera.mount

        def locate(points_m: Floats) -> tuple[Floats, Floats]:
            pixels = camera.project(points_m)
            pixels[:, 1] = camera.height - 1 - pixels[:, 1]
            return pixels, (points_m - mount.position_m) @ mount.local_from_optical[:, 2]

        return cls(mount.position_m, pixel_rays(camera)[::-1], readings[::-1], locate, depth.tilt, is_dense=True)

    @classmethod
    def of_cloud(cls, cloud: Cloud) -> "RangeImage":
        """All round the sensor. Each pixel takes its nearest point, and that point's own direction."""

        def locate(points_m: Floats) -> tuple[Floats, Floats]:
            right_m, forward_m, up_m = (points_m - cloud.origin_m).T
            level_m = np.hypot(right_m, forward_m)
            columns = (np.arctan2(right_m, forward_m) + math.pi) / _CLOUD_STEP_RAD - 0.5
            rows = (np.arctan2(up_m, level_m) - _CLOUD_TOP_RAD) / _CLOUD_STEP_RAD + _CLOUD_ROWS
            return np.column_stack([columns, rows]), np.hypot(level_m, up_m)

        pixels, ranges_m = locate(cloud.points_m)
        columns, rows = np.rint(pixels).astype(np.intp).T
        kept = np.flatnonzero((rows >= 0) & (rows < _CLOUD_ROWS) & (ranges_m > 0))
        kept = kept[np.argsort(-ranges_m[kept])]
        at = rows[kept], columns[kept] % _CLOUD_COLUMNS

        readings = np.full((_CLOUD_ROWS, _CLOUD_COLUMNS), np.nan, np.float32)
        rays = np.full((*readings.shape, 3), np.nan, np.float32)
        readings[at] = ranges_m[kept]
        rays[at] = (cloud.points_m[kept] - cloud.origin_m) / ranges_m[kept, None]
        return cls(cloud.origin_m, rays, readings, locate, cloud.tilt, is_dense=False)

    @cached_property
    def points_m(self) -> Floats:
        """Local; NaN where there is no finite reading."""
        finite = np.where(np.isfinite(self.readings), self.readings, np.nan)
        return np.asarray(self.origin_m.astype(np.float32) + self.rays * finite[..., None])


@lru_cache(maxsize=8)
def pixel_rays(camera: Camera) -> Floats:
    """`Camera.rays` of every pixel. Do not write to it."""
    return camera.rays(camera.pixels).astype(np.float32)


def last_at_or_below(mask: Mask) -> NDArray[np.intp]:
    """For each pixel, the row of the nearest such pixel down its column; -1 if there is none."""
    rows = np.arange(len(mask))[:, None]
    return np.asarray(np.maximum.accumulate(np.where(mask, rows, -1), axis=0))
