"""What pictures say of road and crossing at each cell. A near view outweighs any number of far ones."""

from dataclasses import dataclass

import cv2
import numpy as np

from preact_nav_core.geometry import Floats, Mask, Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_ranges_m, cell_transform
from preact_nav_core.perception.projection import grid_view
from preact_nav_core.perception.surfaces import PATCH_COLUMNS, Named, Patches

# By trial on development towns and photographs.
_SMOOTHING_PATCHES = 0.3
_LOWEST_M = 0.6  # a lower camera counts as this high, or ground within the guard's reach would be called coarse
_HALF_LIFE_S, _FORGOTTEN = 10.0, 1e-4  # odometry drifts, and a view may have been wrong
_FINEST_M = 0.3  # a view from closer is no better: it shows too little round each patch
_POWER = 3


@dataclass(frozen=True, eq=False)
class RoadEvidence:
    """On the cells of a `FreeSpace` with this pose."""

    layers: Floats  # size x size x 3: the shares of road and of crossing, each times the weight, and the weight
    pose: Pose
    stamp_s: float

    @classmethod
    def of(
        cls, level: FreeSpace, patches: Patches, named: Floats, smoothing: float = _SMOOTHING_PATCHES
    ) -> "RoadEvidence":
        camera, view = patches.camera, grid_view(patches.camera, level.size)
        named = patches.enlarged(cv2.GaussianBlur(named, (5, 5), smoothing))
        shares = named[..., [Named.ROAD, Named.CROSSING]] / np.maximum(1 - named[..., [Named.OTHER]], 1e-6)

        patch_rad = camera.width / PATCH_COLUMNS / camera.fy
        patch_m = patch_rad * cell_ranges_m(level.size)[view.visible] ** 2 / max(camera.mount.height_m, _LOWEST_M)
        weights = np.maximum(patch_m, _FINEST_M) ** -_POWER
        weights *= np.isin(level.cells[view.visible], (Cell.FREE, Cell.DROP))

        layers = np.zeros((level.size, level.size, 3), np.float32)
        layers[view.visible] = np.column_stack(
            [shares[view.pixel_rows, view.pixel_columns] * weights[:, None], weights]
        )
        return cls(np.nan_to_num(layers), level.pose, level.stamp_s)

    @property
    def shares(self) -> tuple[Floats, Floats]:
        """Of road and of crossing, or zeros where nothing has been seen."""
        weights = np.maximum(self.layers[..., 2], 1e-9)
        return self.layers[..., 0] / weights, self.layers[..., 1] / weights

    def is_coarser_than(self, patch_m: float) -> Mask:
        """Where even the best view had this much ground in one patch."""
        return np.asarray(self.layers[..., 2] < patch_m**-_POWER)

    def seen_from(self, pose: Pose) -> "RoadEvidence":
        size = len(self.layers)
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        layers = cv2.warpAffine(self.layers, cell_transform(self.pose, size, pose, size), (size, size), flags=flags)
        return RoadEvidence(np.asarray(layers), pose, self.stamp_s)

    def joined(self, earlier: "RoadEvidence") -> "RoadEvidence":
        """On this one's cells. Weights do not add up, as a view that is taken again has the same errors."""
        theirs = earlier.seen_from(self.pose).layers * 0.5 ** (abs(self.stamp_s - earlier.stamp_s) / _HALF_LIFE_S)
        theirs[theirs[..., 2] < _FORGOTTEN] = 0
        layers = self.layers + theirs
        layers *= (np.maximum(self.layers[..., 2], theirs[..., 2]) / np.maximum(layers[..., 2], 1e-9))[..., None]
        return RoadEvidence(layers, self.pose, self.stamp_s)
