"""Where in a picture to look closer, by SigLIP's word on each patch."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from preact_nav_core.geometry import Floats, bearings_of
from preact_nav_core.perception.match import Match
from preact_nav_core.perception.measurement import Band, Revisit
from preact_nav_core.perception.scene import Scene
from preact_nav_core.perception.shots import Shot, Spot

if TYPE_CHECKING:
    from preact_nav_core.perception.networks.siglip import Embedder

SCENE_COLUMNS = 160
_STANDING_M = (0.25, 4.5)  # from above a kerb to the top of a shop's sign

# By trial on development towns.
_PATCH_COLUMNS = 26  # more find no more buildings, and 20 miss a third
_BAND_AT_M = 5.0  # the searched band holds things of the standing heights at this distance
_LOOKS = 2  # crops for each frame
_INTERESTING = -7.0  # a patch's logit for the goal, less that for everything else
_SMOOTHING_PATCHES = 0.7
_FOREGROUND_SHARE = 1 / 6  # of a patch's points, the nearest first
THING_M = 1.5  # patches this near to each other show one thing


def band_of(shot: Shot, embedder: "Embedder") -> Band | None:
    scene = shot.scene
    grid = shot.camera.resized(*scene.measured.shape[::-1])
    side = max(grid.width // _PATCH_COLUMNS, 1)
    bottom, top = np.nan_to_num(grid.project([[0, _BAND_AT_M, up_m] for up_m in _STANDING_M])[:, 1])
    first, last = np.clip([top // side, bottom // side + 1], 0, grid.height // side).astype(int)
    rows, columns = last - first, grid.width // side
    if rows < 1:
        return None

    height, width = shot.rgb.shape[:2]
    band = shot.rgb[first * side * height // grid.height : last * side * height // grid.height]
    patches = embedder.patches(band[:, : columns * side * width // grid.width], rows, columns)
    in_band = np.s_[first * side : last * side, : columns * side]
    return Band(patches, _foreground(Scene(scene.points_m[in_band], scene.measured[in_band]), side))


def standing_out(band: Band | None, matches: list[Match]) -> list[Spot]:
    if band is None:
        return []
    raw = np.mean([match.interest(band.patches) for match in matches], axis=0, dtype=np.float32)
    interest = cv2.GaussianBlur(np.maximum(raw, np.median(raw)), (3, 3), _SMOOTHING_PATCHES)
    return _peaks(np.asarray(interest), band.scene)


def in_plain_view(revisit: Revisit, shot: Shot) -> Spot | None:
    scene = shot.scene
    grid = shot.camera.resized(*scene.measured.shape[::-1])
    pixel = grid.project(revisit.position_m)
    if not grid.contains(pixel):
        return None
    column, row = np.rint(pixel).astype(int)
    seen = Spot(scene.points_m[row, column], bool(scene.measured[row, column]))
    if np.linalg.norm(seen.position_m[:2]) < revisit.nearest_m - THING_M:
        return None
    # The map's position must not come back to it as a measurement, unless it was one and the camera reaches there.
    if shot.has_depth and (revisit.guessed or not seen.measured):
        return seen
    return Spot(revisit.position_m, seen.measured)


def _foreground(scene: Scene, side: int) -> Scene:
    """One point for each patch. A patch on a thing's outline is about that thing, not the wall behind it."""
    rows, columns = np.array(scene.measured.shape) // side
    values = np.dstack([scene.points_m, scene.measured])
    by_patch = values.reshape(rows, side, columns, side, -1).swapaxes(1, 2).reshape(rows, columns, side * side, -1)
    by_distance = np.linalg.norm(by_patch[..., :3], axis=-1).argsort(axis=-1)
    near = by_distance[..., int(side * side * _FOREGROUND_SHARE)]
    chosen = np.take_along_axis(by_patch, near[..., None, None], axis=2)[:, :, 0]
    return Scene(chosen[..., :3], chosen[..., 3] > 0)


def _peaks(interest: Floats, patches: Scene) -> list[Spot]:
    heights_m = patches.points_m[..., 2]
    standing = (heights_m > _STANDING_M[0]) & (heights_m < _STANDING_M[1])
    interest, points_m, measured = interest[standing], patches.points_m[standing], patches.measured[standing]
    bearings_rad = bearings_of(points_m)

    peaks: list[Spot] = []
    while len(peaks) < _LOOKS and interest.max(initial=-np.inf) > _INTERESTING:
        peak = interest.argmax()
        apart_m = np.linalg.norm(points_m[:, :2] - points_m[peak, :2], axis=1)
        weights = np.exp((interest - interest[peak]) / 2) * (apart_m < THING_M)
        # Glass and dark paint give no depth, but the frame round them does.
        is_measured = bool(weights[measured].sum() > weights[~measured].sum() / 2)
        weights *= measured == is_measured
        peaks.append(Spot(np.average(points_m, axis=0, weights=weights), is_measured, float(interest[peak])))

        aside_m = np.abs(bearings_rad - bearings_rad[peak]) * np.linalg.norm(points_m[peak, :2])
        interest = np.where((apart_m < 2 * THING_M) | (aside_m < THING_M / 2), -np.inf, interest)
    return peaks
