"""A mover's pixels, as a flat figure that can be stood anywhere and always faces the camera."""

from typing import NamedTuple

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image, Mask, Pose, ranges_of
from preact_nav_core.observation import Mover
from preact_nav_core.perception.range_image import pixel_rays

_AROUND_M = 0.25  # a stride, and the depth's error
_HEIGHTS_M = (0.06, 2.2)  # above the ground's own unevenness, and below an awning
_NEAREST_M = 0.2
_OUTLINE = np.ones((3, 3), np.uint8)


class Cutout(NamedTuple):
    mover: Mover
    seen_from: Pose
    pixels: Mask  # of the current picture

    @classmethod
    def of(cls, mover: Mover, pose: Pose, points_m: Floats, camera: Camera) -> "Cutout":
        """`points_m` has a local point for each pixel of the picture, at any size."""
        is_near = ranges_of(points_m[..., :2] - pose.to_local(mover.position_m)) < mover.radius_m + _AROUND_M
        stands = is_near & (points_m[..., 2] > _HEIGHTS_M[0]) & (points_m[..., 2] < _HEIGHTS_M[1])
        whole = cv2.morphologyEx(stands.astype(np.uint8) * 255, cv2.MORPH_CLOSE, _OUTLINE)
        return cls(mover, pose, np.asarray(cv2.resize(whole, (camera.width, camera.height)) > 127))

    def drawn(self, rgb: Image, camera: Camera, later: Pose, stamp_s: float) -> tuple[Image, Floats]:
        """The view of it at that time, and its depth: infinite where it is not."""
        lens_m, rays = camera.mount.position_m, pixel_rays(camera)
        place_m = later.to_local(self.mover.at(stamp_s).position_m) - lens_m[:2]
        away, range_m = _direction(place_m), max(float(np.linalg.norm(place_m)), _NEAREST_M)
        depth_m = range_m / np.maximum(rays[..., :2] @ away, 1e-3)
        across_m = depth_m * (rays[..., :2] @ _right_of(away))
        inside = (np.abs(across_m) < self.mover.radius_m + _AROUND_M) & (rays[..., :2] @ away > 1e-3)

        was_m = self.seen_from.to_local(self.mover.position_m)
        ground_m = was_m + across_m[inside][:, None] * _right_of(_direction(was_m - lens_m[:2]))
        heights_m = lens_m[2] + (depth_m * rays[..., 2])[inside]
        lookup = np.full((*inside.shape, 2), -1, np.float32)
        lookup[inside] = np.nan_to_num(camera.project(np.column_stack([ground_m, heights_m])), nan=-1.0)
        shows = cv2.remap(self.pixels.astype(np.uint8), lookup, None, cv2.INTER_NEAREST) > 0
        return np.asarray(cv2.remap(rgb, lookup, None, cv2.INTER_LINEAR), np.uint8), np.where(shows, depth_m, np.inf)


def _direction(offset_m: Floats) -> Floats:
    return np.asarray(offset_m / max(float(np.linalg.norm(offset_m)), 1e-6))


def _right_of(direction: Floats) -> Floats:
    return np.array([direction[1], -direction[0]])
