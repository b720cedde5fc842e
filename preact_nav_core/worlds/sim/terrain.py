"""The height of the ground, read from the facets that are drawn."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from preact_nav_core.geometry import Floats
from preact_nav_core.worlds.sim.furniture import KERB_M
from preact_nav_core.worlds.sim.sketch import Facet
from preact_nav_core.worlds.sim.streets import Rectangle

_SEAM_M2 = 1e-9  # so that rounding leaves no crack between neighbours


class Terrain:
    """Pavements are level at height 0. `surfaces` bear wheels and feet. `trim` is only drawn: paint and side walls."""

    def __init__(self, pavements: Sequence[Rectangle], surfaces: Sequence[Facet], trim: Sequence[Facet]) -> None:
        self.facets = [*surfaces, *trim]
        level_m = [[(x0, y0, 0), (x1, y0, 0), (x1, y1, 0), (x0, y1, 0)] for x0, y0, x1, y1 in pavements]
        corners_m: Floats = np.concatenate([np.array(level_m), np.array([facet.corners_m for facet in surfaces])])
        edges_m: Floats = np.roll(corners_m, -1, axis=1) - corners_m
        normals: Floats = np.cross(edges_m[:, 0], edges_m[:, 1])
        self._corners_m, self._edges_m = corners_m, edges_m
        self._gradients: Floats = -normals[:, :2] / normals[:, 2:]

    def height_m(self, points_m: ArrayLike) -> Floats:
        """Of the highest surface at each (x, y). Beyond the town there is road."""
        places_m: Floats = np.asarray(points_m, dtype=float)
        offsets_m: Floats = places_m[..., None, None, :] - self._corners_m[..., :2]
        leftward_m2: Floats = self._edges_m[..., 0] * offsets_m[..., 1]
        leftward_m2 -= self._edges_m[..., 1] * offsets_m[..., 0]
        inside = leftward_m2.min(axis=-1) >= -_SEAM_M2
        rises_m: Floats = offsets_m[..., 0, :] * self._gradients
        heights_m: Floats = self._corners_m[:, 0, 2] + rises_m.sum(axis=-1)
        highest_m: Floats = np.where(inside, heights_m, -np.inf).max(axis=-1)
        return np.where(np.isfinite(highest_m), highest_m, -KERB_M)
