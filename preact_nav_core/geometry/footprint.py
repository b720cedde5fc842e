"""The robot's outline, seen from above."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from preact_nav_core.geometry.arrays import Floats
from preact_nav_core.geometry.polar import ranges_of


@dataclass(frozen=True, eq=False)
class Footprint:
    """A circle round the base, or a polygon that `radius_m` holds."""

    radius_m: float
    corners_m: Floats | None = None  # local (right, forward)

    @classmethod
    def polygon(cls, corners_m: Floats) -> "Footprint":
        return cls(float(np.linalg.norm(corners_m, axis=1).max()), corners_m)

    @property
    def is_round(self) -> bool:
        return self.corners_m is None

    def gap_m(self, points_m: Floats) -> Floats:
        """From the outline to local (right, forward) points; negative inside it."""
        if self.corners_m is None:
            return np.asarray(ranges_of(points_m) - self.radius_m)
        offsets_m: Floats = points_m[..., None, :] - self.corners_m
        edges_m = self._edges_m
        shares: Floats = (offsets_m * edges_m).sum(axis=-1) / np.square(edges_m).sum(axis=-1)
        apart_m: Floats = offsets_m - shares.clip(0, 1)[..., None] * edges_m
        distance_m = np.linalg.norm(apart_m, axis=-1).min(axis=-1)

        # A point is inside if a ray from it, to the right, crosses an odd number of edges.
        is_behind = offsets_m[..., 1] < 0
        spans = is_behind != np.roll(is_behind, -1, axis=-1)
        side: Floats = edges_m[:, 0] * offsets_m[..., 1] - edges_m[:, 1] * offsets_m[..., 0]
        crossings = (spans & ((side > 0) == (edges_m[:, 1] > 0))).sum(axis=-1)
        return np.asarray(np.where(crossings % 2 == 1, -distance_m, distance_m))

    @cached_property
    def _edges_m(self) -> Floats:
        assert self.corners_m is not None
        return np.asarray(np.roll(self.corners_m, -1, axis=0) - self.corners_m)
