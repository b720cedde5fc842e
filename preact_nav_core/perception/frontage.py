"""Which shop front a sign belongs to. One that stands out from the wall often hangs at the very end of its own."""

import numpy as np

from preact_nav_core.geometry import Floats, Image, Mask, ranges_of
from preact_nav_core.perception.shots import Shot
from preact_nav_core.perception.walls import Wall

_HALF_A_FRONT_M = 2.5
_HEIGHTS_M = np.linspace(0.3, 1.9, 9)  # below the sign itself
_AROUND_PIXELS = 8
_HIDDEN = 0.8  # of the wall's range
# Of chromaticity, which shade does not change.
_SAME_COLOUR, _COLOURED = 0.09, 0.1
_LEAST_SHARE, _CLEARLY_MORE = 0.2, 2.5


def front_of(shot: Shot, wall: Wall, sign_m: Floats, pixel: Floats) -> Floats | None:
    """The middle of the front, if the wall has the sign's colour on one side of it alone."""
    column, row = np.rint(pixel).astype(int)
    patch = shot.rgb[
        max(row - _AROUND_PIXELS, 0) : row + _AROUND_PIXELS, max(column - _AROUND_PIXELS, 0) : column + _AROUND_PIXELS
    ]
    colours = _chromaticity(patch).reshape(-1, 3)
    colours = colours[np.linalg.norm(colours - 1 / 3, axis=1) > _COLOURED]  # not the letters
    if len(colours) < patch[..., 0].size / 4:
        return None
    colour, sign_along_m = np.median(colours, axis=0), float((sign_m - wall.foot_m) @ wall.along)

    def share(direction: int) -> float:
        along_m, up_m = np.meshgrid(sign_along_m + direction * np.linspace(0.3, _HALF_A_FRONT_M, 16), _HEIGHTS_M)
        points_m = wall.points_m(along_m, up_m - wall.foot_m[2])
        front = wall.picture(shot.rgb, shot.camera, points_m)[_is_in_plain_view(shot, points_m)]
        is_alike = np.linalg.norm(_chromaticity(front) - colour, axis=-1) < _SAME_COLOUR
        return float(is_alike.sum() / max(len(front), along_m.size / 4))

    (less, _), (more, direction) = sorted((share(each), each) for each in (-1, 1))
    if more < max(_LEAST_SHARE, _CLEARLY_MORE * less):
        return None
    return wall.points_m(np.array(sign_along_m + direction * _HALF_A_FRONT_M), np.array(sign_m[2] - wall.foot_m[2]))


def _is_in_plain_view(shot: Shot, points_m: Floats) -> Mask:
    grid = shot.camera.resized(*shot.scene.measured.shape[::-1])
    pixels = grid.project(points_m)
    inside = grid.contains(pixels)
    columns, rows = np.moveaxis(np.rint(np.where(inside[..., None], pixels, 0)).astype(np.intp), -1, 0)
    is_hidden = ranges_of(shot.scene.points_m[rows, columns]) < _HIDDEN * ranges_of(points_m)
    return np.asarray(inside & ~(is_hidden & shot.scene.measured[rows, columns]))


def _chromaticity(rgb: Image) -> Floats:
    levels = rgb + 1.0
    return np.asarray(levels / levels.sum(axis=-1, keepdims=True))
