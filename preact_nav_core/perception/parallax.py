"""Obstacles from two pictures a short way apart, with no network: what does not move like the ground stands on it.

The earlier picture predicts the later one, as in the sandbox, but with all of it taken for level ground. Optical flow
measures where that prediction fails. It only ever adds obstacles, as a plain surface shows no flow.
"""

from collections import deque
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from preact_nav_core.geometry import Camera, Floats, Image, Mask, Pose, ranges_of, wrap_angle
from preact_nav_core.observation import Frame
from preact_nav_core.perception.masks import without_specks
from preact_nav_core.perception.range_image import pixel_rays
from preact_nav_core.pictures import resized

COLUMNS = 256
_STEP_HEIGHTS, _KEPT = 0.15, 2  # a picture is compared with the oldest that is kept
_LONGEST_BASELINE_HEIGHTS = 0.6  # more changes the view too much
_MOST_TURN_RAD, _OLDEST_S = 0.35, 3.0
_STANDING_S = 0.6  # someone may walk up to a robot that is only setting off
_FAR_M = 50.0
_WALKING_MPS = 1.4
_NOTHING: Floats = np.empty((0, 3))

# By trial on development towns.
_REACH_HEIGHTS, _FITTED_HEIGHTS = 3.5, 7.0  # nearer to the horizon, sway cannot be told from parallax
_SAME_THING_M = 0.3
_CHANGED_GREYS = 20.0
_FEWEST_COLUMNS = 10  # of a walker
_NEARER = 0.8  # the lowest pixel that is seen to move is seldom the foot itself
_STANDS_OUT, _WALKER_HEIGHTS, _TALL_HEIGHTS, _KNEE_HEIGHTS = 0.15, 0.3, 0.5, 0.65  # of the camera's height
_STANDING_PX, _MOVING_PX = 0.8, 3.0  # of flow that the ground does not explain
_EXPLAINS_GREYS, _EXPLAINED_SHARE = 1.5, 0.5  # how much better the flow must predict the picture than the ground does
_SPECK_PIXELS, _BORDER_PIXELS, _WINDOW = 30, 6, (7, 7)
_GROUND_PX, _FIT_ROUNDS, _FIT_STEP = 0.3, 8, 7


class Found(NamedTuple):
    """Local points. The third column is a height that the thing is known to reach there, or zero."""

    obstacles_m: Floats
    steps_m: Floats  # of someone who was a stride away in the comparison before


class _Seen(NamedTuple):
    grey: Image
    pose: Pose
    stamp_s: float


class Parallax:
    def __init__(self, tallest_m: float) -> None:
        self._tallest_m = tallest_m
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        self._earlier: deque[_Seen] = deque(maxlen=_KEPT)
        self._suspects_m: Floats = np.empty((0, 2))  # from the last comparison, in the odometry frame
        self._feet_m: Floats = np.empty((0, 2))  # those of them that moved by themselves
        self._steps_m: Floats = np.empty((0, 2))  # and those that were taken for a walker's
        self._height_m = 0.0

    def wants(self, pose: Pose, stamp_s: float) -> bool:
        """Whether a picture from here is worth decoding."""
        if not (self._earlier and self._can_follow(last := self._earlier[-1], pose, stamp_s)):
            return True
        has_moved = last.pose.distance_to(pose.position_m) >= _STEP_HEIGHTS * self._height_m
        return has_moved or stamp_s - last.stamp_s >= _STANDING_S

    def look(self, frame: Frame) -> Found:
        """What this frame and the one before it both show. A lone comparison errs on stripes."""
        camera, pose = frame.camera.at_most(COLUMNS), frame.pose
        grey = np.asarray(cv2.cvtColor(resized(frame.rgb, camera.width, camera.height), cv2.COLOR_RGB2GRAY), np.uint8)
        now, self._height_m = _Seen(grey, pose, frame.stamp_s), camera.mount.height_m
        alike = (each for each in self._earlier if each.grey.shape == grey.shape)
        earlier = next((each for each in alike if self._can_follow(each, pose, frame.stamp_s)), None)
        since_s = frame.stamp_s - self._earlier[-1].stamp_s if earlier else 0.0
        self._earlier.append(now)

        stands_m, feet_m = self._compared(earlier, now, camera) if earlier else (_NOTHING, _NOTHING)
        found_m = np.vstack([stands_m, feet_m])
        before_m, self._suspects_m = self._suspects_m, pose.to_world(found_m[:, :2])
        is_still_there = _is_near(self._suspects_m, before_m, _SAME_THING_M)

        stride_m = _SAME_THING_M + _WALKING_MPS * min(since_s, _STANDING_S)
        before_m, self._feet_m = self._feet_m, pose.to_world(feet_m[:, :2])
        is_step = _is_near(self._feet_m, before_m, stride_m) & ~is_still_there[len(stands_m) :]
        # Once their feet are under the view, a walker seems to come no nearer.
        is_step |= _is_near(self._feet_m, self._steps_m, stride_m)
        self._steps_m = self._feet_m[is_step] if is_step.sum() >= _FEWEST_COLUMNS else np.empty((0, 2))
        return Found(found_m[is_still_there], feet_m[is_step] if len(self._steps_m) else _NOTHING)

    def _can_follow(self, last: _Seen, pose: Pose, stamp_s: float) -> bool:
        is_near = last.pose.distance_to(pose.position_m) < _LONGEST_BASELINE_HEIGHTS * self._height_m
        is_in_line = abs(wrap_angle(pose.yaw_rad - last.pose.yaw_rad)) < _MOST_TURN_RAD
        return is_near and is_in_line and 0 < stamp_s - last.stamp_s < _OLDEST_S

    def _compared(self, last: _Seen, now: _Seen, camera: Camera) -> tuple[Floats, Floats]:
        """What stands on the ground, and the feet of what moves by itself."""
        rays, height_m = pixel_rays(camera), camera.mount.height_m
        level = np.maximum(-rays[..., 2] / height_m, 1 / _FAR_M)  # the inverse depth of the ground

        def seen_earlier_px(inverse: Floats) -> Floats:
            points_m = camera.mount.position_m + rays / inverse[..., None]
            points_m[..., :2] = last.pose.to_local(now.pose.to_world(points_m[..., :2]))
            return np.asarray(np.nan_to_num(camera.project(points_m), nan=-1.0), np.float32)

        lookup_px = seen_earlier_px(level)
        predicted = _exposed_like(_sampled(last.grey, lookup_px), now.grey)
        flow_px = np.asarray(self._flow.calc(now.grey, predicted, None))  # type: ignore[call-overload]
        is_near_ground = _well_inside(camera.contains(lookup_px)) & (level > 1 / (_FITTED_HEIGHTS * height_m))
        if is_near_ground.sum() < _SPECK_PIXELS * _FIT_STEP:
            return _NOTHING, _NOTHING
        sway_px = _of_a_plane(flow_px, is_near_ground)
        own_px = flow_px - sway_px

        by_ground, by_flow = (_mismatch(now.grey, predicted, camera.pixels + each) for each in (sway_px, flow_px))
        is_explained = is_near_ground & (
            by_ground - by_flow > np.maximum(_EXPLAINS_GREYS, _EXPLAINED_SHARE * by_ground)
        )

        step = 0.1 / height_m
        per_inverse_px = (seen_earlier_px(level + step) - lookup_px) / step
        nearer = (own_px * per_inverse_px).sum(axis=-1) / np.maximum((per_inverse_px**2).sum(axis=-1), 1e-6)
        aside_px = ranges_of(own_px - per_inverse_px * nearer.clip(min=0)[..., None])
        points_m = camera.mount.position_m + rays / np.maximum(level + nearer, 1 / _FAR_M)[..., None]

        is_high = (points_m[..., 2] > _STANDS_OUT * height_m) & (points_m[..., 2] < self._tallest_m)
        stands = is_high & (ranges_of(own_px) > _STANDING_PX) & (aside_px < _STANDING_PX)
        stands &= ranges_of(points_m) < _REACH_HEIGHTS * height_m
        # Someone who steps in was not in the earlier picture, so no flow explains them.
        moves = (is_explained & (aside_px > _MOVING_PX)) | (is_near_ground & (by_ground > _CHANGED_GREYS))
        feet_m = _feet_m(without_specks(moves, _SPECK_PIXELS), camera)
        return _with_tops(points_m[without_specks(is_explained & stands, _SPECK_PIXELS)], height_m), feet_m


def _with_tops(points_m: Floats, eye_m: float) -> Floats:
    """A walker's legs can pass for something that stands. Given their height, they go when ground shows behind them.

    A low thing gets none, as it may be the very one that the ground's mask cannot see.
    """
    tall_m = points_m[points_m[:, 2] > _TALL_HEIGHTS * eye_m]
    is_tall = _is_near(points_m[:, :2], tall_m[:, :2], _SAME_THING_M)
    return np.column_stack([points_m[:, :2], is_tall * _KNEE_HEIGHTS * eye_m])


def _is_near(points_m: Floats, others_m: Floats, within_m: float) -> Mask:
    apart_m, _ = KDTree(others_m).query(points_m, distance_upper_bound=within_m)
    return np.asarray(np.isfinite(apart_m))


def _feet_m(moves: Mask, camera: Camera) -> Floats:
    """The flow of what moves by itself tells nothing of its range, but its lowest pixel does."""
    is_lowest = moves & (np.cumsum(moves[::-1], axis=0)[::-1] == 1)
    feet_px = camera.pixels[is_lowest]
    feet_m, height_m = camera.ground_points(feet_px), camera.mount.height_m
    tall_m = moves.sum(axis=0)[feet_px[:, 0].astype(int)] * feet_m[:, 1] / camera.fy  # an error on a stripe is flat
    is_walker = (ranges_of(feet_m) < _REACH_HEIGHTS * height_m) & (tall_m > _WALKER_HEIGHTS * height_m)
    knees_m = np.minimum(_NEARER * tall_m, _KNEE_HEIGHTS * height_m)
    return np.asarray(np.column_stack([_NEARER * feet_m, knees_m])[is_walker])


def _of_a_plane(flow_px: Floats, on_it: Mask) -> Floats:
    """The flow that most of these pixels share. It takes in the body's sway, a slope and the odometry's error."""
    terms, sampled = _plane_terms(*on_it.shape), np.flatnonzero(on_it)[::_FIT_STEP]
    given, wanted = terms.reshape(-1, 2, 8)[sampled].reshape(-1, 8), flow_px.reshape(-1, 2)[sampled]
    errors_px = ranges_of(wanted - np.median(wanted, axis=0))
    for _ in range(_FIT_ROUNDS):
        weighted = given.T / (1 + (errors_px.repeat(2) / _GROUND_PX) ** 2)
        fitted = np.linalg.lstsq(weighted @ given, weighted @ wanted.ravel())[0]
        errors_px = ranges_of((given @ fitted).reshape(-1, 2) - wanted)
    return np.asarray((terms @ fitted).reshape(flow_px.shape))


@lru_cache(maxsize=2)
def _plane_terms(rows: int, columns: int) -> Floats:
    """A row for each pixel's flow across and then down, and a column for each of a plane's eight parameters."""
    y, x = (np.mgrid[:rows, :columns] - np.array([rows, columns])[:, None, None] / 2) / columns
    one, zero = np.ones_like(x), np.zeros_like(x)
    across = np.dstack([one, x, y, zero, zero, zero, x * x, x * y])
    down = np.dstack([zero, zero, zero, one, x, y, x * y, y * y])
    return np.stack([across, down], axis=2).reshape(-1, 8)


def _exposed_like(grey: Image, other: Image) -> Image:
    gain = float(np.median((other + 1.0) / (grey + 1.0)))
    return np.asarray(cv2.convertScaleAbs(grey, alpha=gain), np.uint8)


def _sampled(grey: Image, pixels: Floats) -> Image:
    lookup = pixels.astype(np.float32)
    return np.asarray(cv2.remap(grey, lookup, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), np.uint8)


def _mismatch(grey: Image, other: Image, pixels: Floats) -> Floats:
    return np.asarray(cv2.blur(cv2.absdiff(grey, _sampled(other, pixels)).astype(np.float32), _WINDOW))


def _well_inside(inside: Mask) -> Mask:
    square = np.ones((2 * _BORDER_PIXELS + 1,) * 2, np.uint8)
    return np.asarray(cv2.erode(inside.astype(np.uint8), square, borderValue=0) > 0)
