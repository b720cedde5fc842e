"""Reads a picture's signs, and says where each one is."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image
from preact_nav_core.perception.appearance import Appearance
from preact_nav_core.perception.crops import window
from preact_nav_core.perception.frontage import front_of
from preact_nav_core.perception.lettering import name_fit, number_fit, trade_fit
from preact_nav_core.perception.measurement import Detection, Sign
from preact_nav_core.perception.ranging import Range
from preact_nav_core.perception.scene import PAST_DEPTH_M
from preact_nav_core.perception.shots import Shot, Spot, range_of
from preact_nav_core.perception.walls import Wall

if TYPE_CHECKING:
    from preact_nav_core.perception.networks.ocr import Line

Read = Callable[[Image], Sequence["Line"]]

_READ_WIDTHS = (960, 1280)  # a narrower picture is enlarged, and a wider one shrunk
_LOWEST_AT_M = (0.0, 4.0, 0.3)  # nothing is read below this point: a board's foot, a few steps ahead
_ALONG_THE_WALL = (0.5, 9.0)  # as multiples of its distance
_ELEVATIONS = (-0.1, 0.75)  # up over along
_DOORS_ALONG_M, _DOORS_UP_M, _DOORS_PIXEL_M = (1.0, 7.0), (0.9, 2.9), 0.01
_ON_THE_WALL_M, _BEFORE_THE_WALL_M = 0.25, 2.0
_OVERHEAD_M = 1.9
_HANGING_M2, _PAST_DEPTH_M2 = 4.0, 1.0  # a sign that stands out may be at either end of its shop
_PICTURE_M = 4.0


def read_signs(shot: Shot, read: Read) -> tuple[Sign, ...]:
    signs = list(_facing(shot, read))
    if shot.wall:
        signs += _on_the_wall(shot.wall, shot, read, _far_along_m(shot.wall, shot.camera))
        signs += _on_the_wall(shot.wall, shot, read, _by_the_doors_m(shot.wall))
    return tuple(signs)


def detections_of(shot: Shot, signs: Sequence[Sign], wanted: Appearance) -> Iterator[Detection]:
    for sign in signs:
        log_odds = fit_of(sign, wanted)
        if log_odds is not None and (detection := detection_at(shot, sign, log_odds)):
            yield detection


def detection_at(shot: Shot, sign: Sign, log_odds: float) -> Detection | None:
    if not (area := window(shot.camera, sign.position_m, _PICTURE_M)):
        return None
    estimate = Range(math.hypot(*sign.position_m[:2]), sign.range_variance_m2, sign.range_source)
    left, top, right, bottom = np.rint(np.tile(shot.rgb.shape[1::-1], 2) * sign.box).astype(int).tolist()
    detection = shot.detection(sign.position_m, estimate, area, log_odds)
    return replace(detection, text=sign.text, box_px=(left, top, right, bottom))


def fit_of(sign: Sign, wanted: Appearance) -> float | None:
    """Two lines count as one only for words that need both. They may be of two signs, one far behind the other."""
    if wanted.number:
        return None if sign.range_source == "guess" else number_fit(wanted.number, sign.text, sign.confidence)
    fit = partial(name_fit, wanted.name) if wanted.name else partial(trade_fit, wanted.kind)
    whole, lines = fit(sign.text), sign.text.splitlines()
    is_no_better = len(lines) > 1 and any((alone := fit(line)) is not None and alone >= (whole or 0) for line in lines)
    return None if is_no_better else whole


def _facing(shot: Shot, read: Read) -> Iterator[Sign]:
    camera = shot.camera
    rows = int(np.clip(np.nan_to_num(camera.project(_LOWEST_AT_M)[1], nan=camera.height), camera.height // 4, None))
    scale = float(np.clip(camera.width, *_READ_WIDTHS)) / camera.width
    method = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
    picture = np.asarray(cv2.resize(shot.rgb[:rows], None, fx=scale, fy=scale, interpolation=method), np.uint8)
    for line in _with_pairs(read(picture)):
        corners_px = line.corners_px / scale
        yield _boxed(_placed(shot, line, corners_px.mean(axis=0)), corners_px, camera)


def _far_along_m(wall: Wall, camera: Camera) -> Floats:
    """From a pavement, the signs on its own wall are seen edge-on, and cannot be read as they are.

    Columns are spaced by the logarithm of the distance along the wall. That gives letters their shape back, and keeps
    the height that they have in the frame.
    """
    step = camera.width / camera.fx / float(np.clip(camera.width, 640, _READ_WIDTHS[1]))
    (nearest, farthest), (lowest, highest) = _ALONG_THE_WALL, _ELEVATIONS
    along = np.exp(np.arange(math.log(nearest), math.log(farthest), step))[:: 1 if wall.is_left else -1]
    along_m, elevation = np.meshgrid(wall.distance_m * along, np.arange(highest, lowest, -step))
    return wall.points_m(along_m, along_m * elevation)


def _by_the_doors_m(wall: Wall) -> Floats:
    """The near part of the wall at one scale, in which the reader finds some door numbers that it otherwise misses."""
    along_m = np.arange(*_DOORS_ALONG_M, _DOORS_PIXEL_M)[:: 1 if wall.is_left else -1]
    up_m = np.arange(*_DOORS_UP_M, _DOORS_PIXEL_M)[::-1] - wall.foot_m[2]
    return wall.points_m(*np.meshgrid(along_m, up_m))


def _on_the_wall(wall: Wall, shot: Shot, read: Read, points_m: Floats) -> Iterator[Sign]:
    """`points_m` has the point of the wall for each pixel of the picture to be read."""
    in_view = shot.camera.contains(shot.camera.project(points_m[::4, ::4])).repeat(4, 0).repeat(4, 1)
    left, top, width, height = cv2.boundingRect(in_view.astype(np.uint8))
    if min(width, height) < 32:
        return
    points_m = points_m[top : top + height, left : left + width]
    for line in _with_pairs(read(wall.picture(shot.rgb, shot.camera, points_m))):
        in_picture_px = np.vstack([line.corners_px.mean(axis=0), line.corners_px])
        columns, rows = np.minimum(in_picture_px, np.array(points_m.shape[1::-1]) - 1).astype(int).T
        pixels = shot.camera.project(points_m[rows, columns])
        if shot.camera.contains(pixels[0]):
            yield _boxed(_placed(shot, line, pixels[0], points_m[rows[0], columns[0]]), pixels, shot.camera)


def _boxed(sign: Sign, pixels: Floats, camera: Camera) -> Sign:
    shares = np.clip(pixels / [camera.width, camera.height], 0, 1)
    left, top, right, bottom = np.concatenate([np.nanmin(shares, axis=0), np.nanmax(shares, axis=0)]).tolist()
    return sign._replace(box=(left, top, right, bottom))


def _with_pairs(lines: Sequence["Line"]) -> Iterator["Line"]:
    """A name may be split over two lines, or be read in two pieces."""
    yield from lines
    for first in (line for line in lines if not line.text.isdigit()):
        (left, top), (right, bottom) = first.corners_px.min(axis=0), first.corners_px.max(axis=0)
        height = math.dist(first.corners_px[0], first.corners_px[3])
        for second in (line for line in lines if line is not first and not line.text.isdigit()):
            column, row = second.corners_px.mean(axis=0)
            is_under = left < column < right and bottom < row < bottom + 1.2 * height
            if is_under or (math.dist(first.corners_px[1], second.corners_px[0]) < height and row > top):
                yield first._replace(text=f"{first.text}\n{second.text}")


def _placed(shot: Shot, line: "Line", pixel: Floats, on_wall_m: Floats | None = None) -> Sign:
    spot = shot.spot_at(pixel)
    if shot.has_depth and not spot.measured:
        spot = Spot(spot.position_m * max(PAST_DEPTH_M / math.hypot(*spot.position_m[:2]), 1), measured=False)
    position_m, (range_m, variance_m2, source) = spot.position_m, range_of(spot, shot.camera, shot.has_depth)
    if spot.measured:
        if (
            position_m[2] > _OVERHEAD_M
            and shot.wall
            and _ON_THE_WALL_M < shot.wall.gaps_m(position_m) < _BEFORE_THE_WALL_M
        ):
            front_m = front_of(shot, shot.wall, position_m, pixel)
            position_m, variance_m2 = (position_m, _HANGING_M2) if front_m is None else (front_m, variance_m2)
    elif on_wall_m is not None and shot.wall and shot.wall.may_go_on_to(on_wall_m):
        position_m, variance_m2 = on_wall_m, _PAST_DEPTH_M2  # still a guess: the wall may end before
    else:
        position_m = position_m * range_m / math.hypot(*position_m[:2])
    return Sign(line.text, line.confidence, position_m, variance_m2, source)
