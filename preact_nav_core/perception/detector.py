"""Finds the goal in one frame: the patches say where to look, and a closer look says whether it is the goal."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image, bearings_of
from preact_nav_core.observation import Frame
from preact_nav_core.perception.appearance import Appearance
from preact_nav_core.perception.crops import Window, window
from preact_nav_core.perception.match import Match, PictureMatch, WordMatch
from preact_nav_core.perception.measurement import Band, Detection, Measurement, Recollection, Revisit, Search, View
from preact_nav_core.perception.neighbours import given_to_the_better_fit
from preact_nav_core.perception.ranging import Range, ranged
from preact_nav_core.perception.scene import Scene, scene_of
from preact_nav_core.pictures import decode, jpeg, shrink

if TYPE_CHECKING:
    from preact_nav_core.perception.siglip import Embedder

_PATCH_COLUMNS = 40  # a 640 pixel image at its own size
_POINTS_PER_PATCH = 4  # along each side
_STANDING_M = (0.25, 4.5)  # from above a kerb to the top of a shop's sign
_BACKGROUND_GREY = 127  # zero, once SigLIP has normalised it

# By trial on development towns.
_BAND_AT_M = 5.0  # the searched band holds things of the standing heights at this distance
_LOOKS = 2  # crops for each frame
_INTERESTING = -7.0  # a patch's logit for the goal, less that for everything else
_SMOOTHING_PATCHES = 0.7
_FOREGROUND_SHARE = 1 / 6  # of a patch's points, the nearest first
_THING_M = 1.5  # patches this near to each other show one thing
_CROP_M = 2.8
_RECALLED_VIEWS = 6

_KEPT_PIXELS = 640  # the longer side of a kept view, and of a detection's picture


class _Spot(NamedTuple):
    position_m: Floats  # local (right, forward, up)
    measured: bool  # by the depth camera
    interest: float = 0.0


class _Shot(NamedTuple):
    """What crops are taken from."""

    rgb: Image
    camera: Camera
    has_depth: bool
    scene: Scene


class Detector:
    def __init__(self, embedder: "Embedder") -> None:
        self._embedder = embedder
        self._picture_match: PictureMatch | None = None

    def __call__(self, frame: Frame, ground: Measurement, search: Search) -> Measurement:
        scene = scene_of(frame, ground.free_space, _PATCH_COLUMNS * _POINTS_PER_PATCH)
        shot = _Shot(frame.rgb, frame.camera, frame.depth is not None, scene)
        band = self._band(frame, scene)
        matches = self._matches(search)
        spots = _standing_out(band, matches)
        again = search.revisit and _in_plain_view(search.revisit, frame, scene)
        if again and all(math.dist(again.position_m[:2], each.position_m[:2]) > 2 * _THING_M for each in spots):
            spots.append(again)
        detections = self._look_closer(shot, spots, matches)

        sought: list[tuple[Appearance | None, list[Match]]] = [(None, matches)]
        for other in search.others:
            matches = [WordMatch(self._embedder, other)]
            seen = self._look_closer(shot, _standing_out(band, matches), matches)
            detections += [replace(each, other=other) for each in seen]
            sought.append((other, matches))
        recalled = tuple(each for thing in sought for each in self._recall(search.earlier, *thing))
        view = _packed(frame, shot, band) if band else None
        return replace(
            ground, detections=given_to_the_better_fit(detections, search.wanted), view=view, recalled=recalled
        )

    def _recall(self, views: Sequence[View], other: Appearance | None, matches: list[Match]) -> Iterator[Recollection]:
        """The patches are kept, so only the crops of the likeliest views cost a network's time."""
        promising = [(view, spots) for view in views if (spots := _ranged_spots(view, matches))]
        promising.sort(key=lambda each: -each[1][0].interest)
        for view, spots in promising[:_RECALLED_VIEWS]:
            seen = self._look_closer(_unpacked(view), spots, matches)
            yield Recollection(view, tuple(replace(each, other=other) for each in seen))

    def _look_closer(self, shot: _Shot, spots: list[_Spot], matches: list[Match]) -> list[Detection]:
        looks = [(spot, area) for spot in spots if (area := window(shot.camera, spot.position_m, _CROP_M))]
        if not looks:
            return []
        crops = self._embedder.crops([_close_up(shot, spot, area) for spot, area in looks])
        log_odds = np.mean([match.log_odds(crops) for match in matches], axis=0).tolist()
        return [_detection(shot, *look, each) for look, each in zip(looks, log_odds, strict=True)]

    def _matches(self, search: Search) -> list[Match]:
        matches: list[Match] = []
        if search.wanted:
            matches.append(WordMatch(self._embedder, search.wanted))
        if search.picture is not None:
            if self._picture_match is None or self._picture_match.picture is not search.picture:
                self._picture_match = PictureMatch(self._embedder, search.picture)
            matches.append(self._picture_match)
        return matches

    def _band(self, frame: Frame, scene: Scene) -> Band | None:
        grid = frame.camera.resized(*scene.measured.shape[::-1])
        side = max(grid.width // _PATCH_COLUMNS, 1)
        bottom, top = np.nan_to_num(grid.project([[0, _BAND_AT_M, up_m] for up_m in _STANDING_M])[:, 1])
        first, last = np.clip([top // side, bottom // side + 1], 0, grid.height // side).astype(int)
        rows, columns = last - first, grid.width // side
        if rows < 1:
            return None

        height, width = frame.rgb.shape[:2]
        band = frame.rgb[first * side * height // grid.height : last * side * height // grid.height]
        patches = self._embedder.patches(band[:, : columns * side * width // grid.width], rows, columns)
        in_band = np.s_[first * side : last * side, : columns * side]
        return Band(patches, _foreground(Scene(scene.points_m[in_band], scene.measured[in_band]), side))


def _standing_out(band: Band | None, matches: list[Match]) -> list[_Spot]:
    if band is None:
        return []
    raw = np.mean([match.interest(band.patches) for match in matches], axis=0, dtype=np.float32)
    interest = cv2.GaussianBlur(np.maximum(raw, np.median(raw)), (3, 3), _SMOOTHING_PATCHES)
    return _peaks(np.asarray(interest), band.scene)


def _packed(frame: Frame, shot: _Shot, band: Band) -> View:
    rgb = shrink(shot.rgb, _KEPT_PIXELS)
    camera = shot.camera.resized(rgb.shape[1], rgb.shape[0])
    scene = Scene(shot.scene.points_m.astype(np.float16), shot.scene.measured)
    band = Band(band.patches.astype(np.float16), band.scene)
    return View(frame.pose, frame.stamp_s, jpeg(rgb, quality=92), camera, shot.has_depth, scene, band)


def _unpacked(view: View) -> _Shot:
    rgb = decode(view.jpeg)
    assert rgb is not None
    return _Shot(rgb, view.camera, view.has_depth, Scene(view.scene.points_m.astype(float), view.scene.measured))


def _ranged_spots(view: View, matches: list[Match]) -> list[_Spot]:
    """A mere direction, from a place that the robot has left, is not worth driving back for."""
    spots = _standing_out(Band(view.band.patches.astype(np.float32), view.band.scene), matches)
    return [spot for spot in spots if _range_of(spot, view.camera, view.has_depth).source != "guess"]


def _range_of(spot: _Spot, camera: Camera, has_depth: bool) -> Range:
    return ranged(math.hypot(*spot.position_m[:2]), camera, has_depth=has_depth, measured=spot.measured)


def _detection(shot: _Shot, spot: _Spot, area: Window, log_odds: float) -> Detection:
    right_m, forward_m, up_m = spot.position_m.tolist()
    rows, columns = area
    box_px = columns.start, rows.start, columns.stop, rows.stop
    estimate = _range_of(spot, shot.camera, shot.has_depth)
    picture = shrink(shot.rgb[area], _KEPT_PIXELS).copy()  # or it would keep the whole frame
    return Detection(box_px, math.atan2(right_m, forward_m), *estimate, up_m, log_odds, picture=picture)


def _in_plain_view(revisit: Revisit, frame: Frame, scene: Scene) -> _Spot | None:
    grid = frame.camera.resized(*scene.measured.shape[::-1])
    pixel = grid.project(revisit.position_m)
    if not grid.contains(pixel):
        return None
    column, row = np.rint(pixel).astype(int)
    seen = _Spot(scene.points_m[row, column], bool(scene.measured[row, column]))
    if np.linalg.norm(seen.position_m[:2]) < revisit.nearest_m - _THING_M:
        return None
    # The map's position must not come back to it as a measurement, unless it was one and the camera reaches there.
    if frame.depth and (revisit.guessed or not seen.measured):
        return seen
    return _Spot(revisit.position_m, seen.measured)


def _foreground(scene: Scene, side: int) -> Scene:
    """One point for each patch. A patch on a thing's outline is about that thing, not the wall behind it."""
    rows, columns = np.array(scene.measured.shape) // side
    values = np.dstack([scene.points_m, scene.measured])
    by_patch = values.reshape(rows, side, columns, side, -1).swapaxes(1, 2).reshape(rows, columns, side * side, -1)
    by_distance = np.linalg.norm(by_patch[..., :3], axis=-1).argsort(axis=-1)
    near = by_distance[..., int(side * side * _FOREGROUND_SHARE)]
    chosen = np.take_along_axis(by_patch, near[..., None, None], axis=2)[:, :, 0]
    return Scene(chosen[..., :3], chosen[..., 3] > 0)


def _peaks(interest: Floats, patches: Scene) -> list[_Spot]:
    heights_m = patches.points_m[..., 2]
    standing = (heights_m > _STANDING_M[0]) & (heights_m < _STANDING_M[1])
    interest, points_m, measured = interest[standing], patches.points_m[standing], patches.measured[standing]
    bearings_rad = bearings_of(points_m)

    peaks: list[_Spot] = []
    while len(peaks) < _LOOKS and interest.max(initial=-np.inf) > _INTERESTING:
        peak = interest.argmax()
        apart_m = np.linalg.norm(points_m[:, :2] - points_m[peak, :2], axis=1)
        weights = np.exp((interest - interest[peak]) / 2) * (apart_m < _THING_M)
        # Glass and dark paint give no depth, but the frame round them does.
        is_measured = bool(weights[measured].sum() > weights[~measured].sum() / 2)
        weights *= measured == is_measured
        peaks.append(_Spot(np.average(points_m, axis=0, weights=weights), is_measured, float(interest[peak])))

        aside_m = np.abs(bearings_rad - bearings_rad[peak]) * np.linalg.norm(points_m[peak, :2])
        interest = np.where((apart_m < 2 * _THING_M) | (aside_m < _THING_M / 2), -np.inf, interest)
    return peaks


def _close_up(shot: _Shot, spot: _Spot, area: Window) -> Image:
    """With depth, whatever is nearer or farther is greyed out, so that a neighbour's colour does not count."""
    if not shot.has_depth:
        return shot.rgb[area]
    belongs = np.linalg.norm(shot.scene.points_m[..., :2] - spot.position_m[:2], axis=-1) < 1.5 * _THING_M
    mask = cv2.resize(cv2.dilate(belongs.astype(np.uint8), np.ones((3, 3))), shot.rgb.shape[1::-1])
    return np.where(mask[area][..., None] > 0, shot.rgb[area], np.uint8(_BACKGROUND_GREY))
