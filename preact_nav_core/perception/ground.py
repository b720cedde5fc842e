"""Finds the ground in an RGB image: what the surface head calls so, and what looks like the ground already driven.

The head knows only the obstacles of our simulator, so it is trusted alone only where it is sure.
"""

from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Floats, Mask
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.perception import masks
from preact_nav_core.perception.surfaces import Named, Patches
from preact_nav_core.pictures import resized

# All by trial, on development towns and photographs.
_SAMPLE_HALF_WIDTH_M, _SAMPLE_ROWS = 0.5, 2
_SURFACES_KEPT = 24
_ALIKE, _STILL_GROUND, _SAME_WALL = 0.5, 0.45, 0.62  # cosine similarities of DINOv2 patches
_SURELY_GROUND, _MAYBE_GROUND = 0.85, 0.45  # the head's probabilities
_SPECK_PATCHES = 2.5


class GroundFinder:
    """Remembers the surfaces of one trip."""

    def __init__(self) -> None:
        self._surfaces: deque[Floats] = deque(maxlen=_SURFACES_KEPT)

    def __call__(self, patches: Patches, named: Floats) -> NDArray[np.uint8]:
        """An image of `Cell` values for `patches.camera`: FREE for any ground, and BLOCKED for what stands on it."""
        camera, top, features = patches.camera, patches.top, patches.features[:, :, -1]
        on_ground_m = camera.ground_points(camera.pixels)
        patch_m = cv2.resize(on_ground_m[top:], features.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        ahead = np.abs(patch_m[..., 0]) <= _SAMPLE_HALF_WIDTH_M
        ahead[:-_SAMPLE_ROWS] = False

        odds = 1 - named[..., Named.OTHER]
        may_be_ground = (odds > _MAYBE_GROUND) & ~self._upright(features, np.isnan(patch_m[..., 0]))
        self._learn(features[ahead & may_be_ground])
        ground = may_be_ground & ((self._likeness(features) > _ALIKE) | (odds > _SURELY_GROUND))
        ground |= named[..., Named.CROSSING] > _MAYBE_GROUND  # stripes are like nothing else that has been driven

        small = resized(patches.rgb, camera.width, camera.height - top)
        speck_pixels = _SPECK_PATCHES * (camera.width / features.shape[1]) ** 2
        level = masks.tidied(patches.enlarged(ground)[top:] > 0.5, small, speck_pixels)
        labels = np.zeros((camera.height, camera.width), np.uint8)
        labels[top:] = masks.without_border(np.where(level, Cell.FREE, Cell.BLOCKED).astype(np.uint8), small)
        return np.asarray(labels * np.isfinite(on_ground_m[..., 0]))

    def _likeness(self, features: Floats) -> Floats:
        """To the ground that the robot has stood before."""
        if not self._surfaces:
            return np.zeros(features.shape[:-1])
        return np.asarray((features @ np.array(self._surfaces).T).max(axis=-1))

    def _upright(self, features: Floats, above_horizon: Mask) -> Mask:
        """From close by, a stone wall looks like paving. But it goes on above the horizon, and ground does not."""
        likeness = (features @ features[above_horizon].T).max(axis=-1, initial=0.0)
        return np.asarray(likeness > np.maximum(self._likeness(features), _SAME_WALL))

    def _learn(self, samples: Floats) -> None:
        """Take the patches just ahead as ground, unless they are unlike any ground so far."""
        if self._surfaces:
            samples = samples[self._likeness(samples) > _STILL_GROUND]
        if len(samples):
            # The half that agrees best: the rest may be the edge of something standing there.
            agreement = samples @ samples.mean(axis=0)
            surface = samples[agreement >= np.median(agreement)].mean(axis=0)
            self._surfaces.append(surface / np.linalg.norm(surface))
