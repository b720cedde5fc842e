"""What is plainly recognisable, for the default camera: 640 pixels across 90 degrees."""

import math

import numpy as np

from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.worlds.sim.buildings import FASCIA_M
from preact_nav_core.worlds.sim.landmarks import Kind
from preact_nav_core.worlds.sim.sketch import Solids
from preact_nav_core.worlds.sim.town import Place, Town
from preact_nav_core.worlds.sim.trades import Trade

_EYE_M = 0.8
_PLAIN_SIZE_RAD = 0.095  # about 30 pixels
_READABLE_M, _READABLE_SLANT_RAD = 16.0, math.radians(50)
_DOOR_M = (1.2, 0.0, 2.2)


def in_clear_view(place: Place, eye_m: Floats, town: Town, solids: Solids, readable_m: float = _READABLE_M) -> bool:
    """Whether a landmark is large enough, or a shop's main sign readable, with nothing in front of it."""
    pen, distance_m = place.pen, math.dist(eye_m, place.pen.origin_m)
    what, facing = place.use.what, Pose(*pen.origin_m, pen.yaw_rad - math.pi / 2)
    slant_rad = abs(facing.bearing_to(eye_m))
    if isinstance(what, Trade):
        if distance_m > readable_m or slant_rad > _READABLE_SLANT_RAD:
            return False
        crowns_m = np.array([piece.centre_m[:2] for piece in town.pieces if piece.shape == "ball" and piece.top_m > 4])
        sight_line_m = _EYE_M + (FASCIA_M - 0.4 - _EYE_M) * solids.distances_m(eye_m) / distance_m
        solids = solids.chosen(solids.tops_m > sight_line_m).with_circles(crowns_m.reshape(-1, 2), 0.8, FASCIA_M)
        targets_m, own_m = [pen.point(x, -0.2) for x in np.linspace(-2, 2, 9)], 0.0
    else:
        width_m, depth_m, height_m = what.size_m if isinstance(what, Kind) else _DOOR_M
        across_m = max(width_m * math.cos(slant_rad), depth_m)
        if math.sqrt(across_m * height_m) / distance_m < _PLAIN_SIZE_RAD or slant_rad > math.radians(100):
            return False
        solids = solids.chosen(solids.distances_m(np.array(pen.point(0, depth_m / 2))) > width_m / 2)
        targets_m = [pen.point(x * width_m, y * depth_m) for x in (-0.5, 0, 0.5) for y in (0.0, 0.4, 0.8)]
        own_m = 0.1
    rays_m = np.array(targets_m) - eye_m
    lengths_m = np.linalg.norm(rays_m, axis=1)
    return bool((solids.ranges_m(eye_m, rays_m / lengths_m[:, None]) > lengths_m - own_m).all())
