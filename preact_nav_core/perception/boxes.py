"""Boxes round things in a picture, and where those things stand."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image, ranges_of
from preact_nav_core.perception.crops import BACKGROUND_GREY, Window
from preact_nav_core.perception.scene import Scene

_SAME_THING = 0.6  # of the smaller box, that lies in the other
_MARGIN, _SMALLEST_PIXELS = 1.3, 24
_CORE = np.array([0.25, 0.15])  # of its width and height, left out on each side: the corners show what lies behind
_TINY_M = 0.3
_NEAR_SIDE = 0.25  # a quantile of the ranges in a box
_DEEPEST_MIDDLE_M = 0.6  # a door or a hoarding is flat, and must stay within reach
_AT_THE_EDGE = 0.01
_MEASURED_SHARE = 0.3


class Box(NamedTuple):
    corners: Floats  # (left, top) and (right, bottom), as shares of the picture
    logit: float
    kind: str = ""  # if the detector has a class for it

    def holds(self, point: Floats) -> bool:
        return bool((self.corners[0] <= point).all() and (point <= self.corners[1]).all())

    @property
    def is_cut_off(self) -> bool:
        return bool((self.corners[0] < _AT_THE_EDGE).any() or (self.corners[1] > 1 - _AT_THE_EDGE).any())

    def window(self, width: int, height: int) -> Window:
        size = np.array([width, height])
        left, top = np.minimum(self.corners[0] * size, size - 1).astype(int).tolist()
        right, bottom = np.ceil(self.corners[1] * size).astype(int).tolist()
        return slice(top, max(bottom, top + 1)), slice(left, max(right, left + 1))


class Proposals(NamedTuple):
    """A box's logit for some words is its weights times their embedding, plus its bias."""

    corners: Floats
    weights: Floats
    bias: Floats

    def above(self, least_logit: float, query: Floats) -> list[Box]:
        logits = self.weights.astype(np.float32) @ query + self.bias
        return [Box(self.corners[index], float(logits[index])) for index in np.flatnonzero(logits > least_logit)]


def corners_of(centres_and_sizes: Floats) -> Floats:
    centres, sizes = centres_and_sizes[:, :2], centres_and_sizes[:, 2:]
    return np.stack([centres - sizes / 2, centres + sizes / 2], axis=1).clip(0, 1)


def best_apart(boxes: Iterable[Box], count: int) -> list[Box]:
    """The likeliest, with one for each thing."""
    kept: list[Box] = []
    for box in sorted(boxes, key=lambda each: -each.logit):
        if len(kept) < count and all(_overlap(box, each) < _SAME_THING for each in kept):
            kept.append(box)
    return kept


def square_round(rgb: Image, box: Box) -> Image:
    corners_px = box.corners * rgb.shape[1::-1]
    side = int(np.clip(_MARGIN * np.ptp(corners_px, axis=0).max(), _SMALLEST_PIXELS, max(rgb.shape)))
    shift = np.column_stack([np.eye(2), np.rint(side / 2 - corners_px.mean(axis=0))])
    return np.asarray(cv2.warpAffine(rgb, shift, (side, side), borderValue=(BACKGROUND_GREY,) * 3), np.uint8)


def place_of(box: Box, scene: Scene, camera: Camera, *, has_depth: bool) -> tuple[Floats, bool]:
    """The local point of a thing's near side, and whether depth measured it. Without depth, its foot places it."""
    inset = _CORE * np.ptp(box.corners, axis=0)
    core = box._replace(corners=box.corners + np.array([inset, -inset])).window(*scene.measured.shape[::-1])
    ranges_m, measured = ranges_of(scene.points_m[core].astype(float)), scene.measured[core]
    middle_px, foot_px = (
        np.array([box.corners[:, 0].mean(), row]) * [camera.width, camera.height]
        for row in (box.corners[:, 1].mean(), box.corners[1, 1])
    )
    foot_m = float(ranges_of(camera.ground_points(foot_px)))

    # A far thing that shows over a hedge would be tiny, and in mid-air, if it were as near as the hedge.
    size_per_m = float((np.ptp(box.corners, axis=0) * [camera.width / camera.fx, camera.height / camera.fy]).max())
    is_in_front = measured & (ranges_m * size_per_m < _TINY_M) & ~(ranges_m > foot_m / 2)
    if not is_in_front.all():
        ranges_m, measured = ranges_m[~is_in_front], measured[~is_in_front]
    is_measured = bool(measured.mean() > _MEASURED_SHARE)
    range_m = float(np.quantile(ranges_m[measured == is_measured], _NEAR_SIDE if is_measured else 0.5))
    if not has_depth and np.isfinite(foot_m):
        range_m = foot_m
    ray = camera.rays(middle_px)
    return camera.mount.position_m + ray * range_m / ranges_of(ray), is_measured


def middle_of(box: Box, near_side_m: Floats, camera: Camera) -> Floats:
    """A thing is taken to be as deep as it is wide. Or the robot would stop well short of a long one."""
    range_m = float(ranges_of(near_side_m))
    width_m = float(np.ptp(box.corners[:, 0])) * camera.width / camera.fx * abs(float(near_side_m[1]))
    farther = 1 + min(width_m / 2, _DEEPEST_MIDDLE_M) / max(range_m, _DEEPEST_MIDDLE_M)
    return np.asarray(near_side_m * [farther, farther, 1])


def _overlap(first: Box, second: Box) -> float:
    shared = np.minimum(first.corners[1], second.corners[1]) - np.maximum(first.corners[0], second.corners[0])
    smaller = min(np.ptp(each.corners, axis=0).prod() for each in (first, second))
    return float(shared.clip(min=0).prod() / max(smaller, 1e-9))
