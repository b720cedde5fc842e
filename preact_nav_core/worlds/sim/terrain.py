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
        # Rows of (a, b, c), for a x + b y + c: how far inside each edge a point is, and each surface's height.
        inward_m: Floats = np.stack([-edges_m[..., 1], edges_m[..., 0]], axis=-1)
        self._edges = _through(corners_m[..., :2], inward_m, np.zeros(1)).transpose(1, 2, 0).copy()
        gradients: Floats = -normals[:, :2] / normals[:, 2:]
        self._planes = _through(corners_m[:, 0, :2], gradients, corners_m[:, 0, 2]).T

    def height_m(self, points_m: ArrayLike) -> Floats:
        """Of the highest surface at each of N x 2 points. Beyond the town there is road."""
        places_m: Floats = np.asarray(points_m, dtype=float)
        places = np.column_stack([places_m, np.ones(len(places_m))])
        inside_m2: Floats = places @ self._edges
        heights_m: Floats = places @ self._planes
        heights_m[inside_m2.min(axis=0) < -_SEAM_M2] = -np.inf
        highest_m: Floats = heights_m.max(axis=1)
        return np.where(np.isfinite(highest_m), highest_m, -KERB_M)


def _through(points_m: Floats, gradients: Floats, values: Floats) -> Floats:
    """The linear functions with these gradients, and these values at these points."""
    products: Floats = points_m * gradients
    constants: Floats = values - products.sum(axis=-1)
    return np.concatenate([gradients, constants[..., None]], axis=-1)
