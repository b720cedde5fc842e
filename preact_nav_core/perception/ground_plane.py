"""Fits the ground just ahead, which the body's pitch and a ramp both tilt away from where the mounting puts it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Floats, Mask, ranges_of
from preact_nav_core.perception.range_image import RangeImage
from preact_nav_core.settings.robot import RobotSettings

# How much steeper than `robot.max_slope` the ground may seem. Against gravity, only noise adds to it. Against the
# body, so does the slope that the robot stands on, as at the gutter of a dropped kerb.
_SLACK_WITH_TILT, _SLACK_WITHOUT_TILT = 1.2, 1.5
_NEAR_HEIGHTS = 1.5  # the fit reaches this many sensor heights past the nearest ground in view
_STEEPEST = 0.3  # anything steeper is the side of a thing
_FLAT_OVER_POINTS = 2
_SHORTEST_PAIR_M = 0.05
_PAIR_SHARE = 1 / 6  # of a row or column: few such pairs straddle a kerb
_MOST_PAIRS, _FEWEST_POINTS = 800, 30
_REWEIGHTINGS, _SMALLEST_ERROR_M = 6, 0.002
_REFITS, _ON_IT_SHARE = 4, 0.7  # of `robot.max_step_m`, so that the far side of a kerb stays out
_ENOUGH_OF_THE_WIDTH = 0.15
_ERROR_PER_M = 0.005  # of a height, from the sensor's noise and calibration
_MAD_TO_SIGMA = 1.4826


class GroundPlane(NamedTuple):
    gradient: Floats  # rise per metre to the right, and forward
    offset_m: float = 0.0  # its height at the robot's base
    noise_per_m: float = 0.0  # of heights over it: the standard deviation for each metre of range
    # Ground is in view this far above the plane, and nothing shows whether a step or a short ramp leads to it.
    doubtful_m: float | None = None

    def height_m(self, points_m: Floats) -> Floats:
        rightward, forward = self.gradient.tolist()
        return np.asarray(points_m[..., 0] * rightward + points_m[..., 1] * forward + self.offset_m)


def steepest_slope(image: RangeImage, robot: RobotSettings) -> float:
    return robot.max_slope * (_SLACK_WITH_TILT if image.tilt else _SLACK_WITHOUT_TILT)


def level_gradient(image: RangeImage) -> Floats:
    """Of ground that is truly level, as the robot sees it."""
    if image.tilt is None:
        return np.zeros(2)
    return np.array([math.tan(image.tilt.roll_rad), math.tan(image.tilt.pitch_rad)])


def fit_ground(image: RangeImage, usable: Mask, robot: RobotSettings) -> GroundPlane:
    """The plane that the robot's own ground runs on into. With none in view, the mounting's."""
    points_m = image.points_m
    range_m = ranges_of(points_m)
    low = usable & (image.rays[..., 2] < 0) & (np.abs(points_m[..., 2]) < 2 * robot.max_step_m + _STEEPEST * range_m)
    first_m = _first_flat_points_m(points_m, low)
    if low.sum() < _FEWEST_POINTS or not len(first_m):
        return GroundPlane(np.zeros(2))
    first_range_m = ranges_of(first_m)
    near = low & (range_m < np.median(first_range_m) + _NEAR_HEIGHTS * image.origin_m[2])

    gradient = _commonest_gradient(image, near, robot)
    if gradient is None or np.linalg.norm(gradient - level_gradient(image)) > steepest_slope(image, robot):
        return GroundPlane(np.zeros(2))

    heights_m = first_m[:, 2]
    offsets_m = heights_m - first_m[:, :2] @ gradient
    slack_m = robot.max_step_m / 2 + _ERROR_PER_M * first_range_m
    under_the_robot = np.abs(offsets_m) < robot.max_step_m
    # A ramp that starts under the view meets the robot's ground somewhere between the two.
    meets_it = (np.minimum(offsets_m, heights_m) < slack_m) & (np.maximum(offsets_m, heights_m) > -slack_m)
    for joined in (under_the_robot, meets_it):
        if joined.mean() > _ENOUGH_OF_THE_WIDTH:
            return _with_noise(GroundPlane(gradient, float(np.median(offsets_m[joined]))), points_m[near], robot)

    within_a_ramp = np.abs(heights_m) < robot.max_step_m + robot.max_slope * first_range_m
    if within_a_ramp.mean() > 1 / 2:
        return GroundPlane(gradient, doubtful_m=float(np.median(offsets_m[within_a_ramp])))
    return GroundPlane(np.zeros(2))


def _first_flat_points_m(points_m: Floats, low: Mask) -> Floats:
    """The nearest of each column, unless it lies on the face of a kerb, which would pass for ground a little higher."""
    counts = np.cumsum(low, axis=0, dtype=np.int16)
    columns = np.flatnonzero(counts[-1] > _FLAT_OVER_POINTS)
    first_m, next_m = (
        points_m[(counts > skipped).argmax(axis=0)[columns], columns] for skipped in (0, _FLAT_OVER_POINTS)
    )
    steps_m = next_m - first_m
    return np.asarray(first_m[np.abs(steps_m[:, 2]) < 2 * _STEEPEST * ranges_of(steps_m)])


def _commonest_gradient(image: RangeImage, near: Mask, robot: RobotSettings) -> Floats | None:
    """First from pairs of neighbours, so that a kerb across the view cannot tilt it as it would one plane."""
    points_m = image.points_m[near]
    rows, columns = np.nonzero(near)
    by_column = np.argsort(columns, kind="stable")
    steps_m = np.vstack([_steps_along(rows, points_m), _steps_along(columns[by_column], points_m[by_column])])
    lengths_m = ranges_of(steps_m)
    steps_m = steps_m[(lengths_m > _SHORTEST_PAIR_M) & (np.abs(steps_m[:, 2]) < _STEEPEST * lengths_m)]
    if len(steps_m) < _FEWEST_POINTS:
        return None

    # Reweighted least squares tends to the least absolute error, which outliers hardly move.
    runs_m, rises_m = steps_m[:, :2], steps_m[:, 2]
    gradient: Floats = np.zeros(2)
    for _ in range(_REWEIGHTINGS):
        weighted_m = runs_m.T / np.maximum(np.abs(rises_m - runs_m @ gradient), _SMALLEST_ERROR_M)
        gradient = np.linalg.lstsq(weighted_m @ runs_m, weighted_m @ rises_m)[0]

    every = slice(None, None, len(points_m) // _MOST_PAIRS + 1)
    return _unbiased(gradient, points_m[every], image.rays[near][every], image.readings[near][every], robot)


def _unbiased(gradient: Floats, points_m: Floats, rays: Floats, readings: Floats, robot: RobotSettings) -> Floats:
    """Noise moves a point along its ray, which tilts any fit to points. A plane is also linear in inverse range."""
    for _ in range(_REFITS):
        offsets_m = points_m[:, 2] - points_m[:, :2] @ gradient
        on_it = np.abs(offsets_m - np.percentile(offsets_m, 50, method="nearest")) < robot.max_step_m * _ON_IT_SHARE
        normal, _, rank, _ = np.linalg.lstsq(rays[on_it].astype(float), 1 / readings[on_it].astype(float))
        if on_it.sum() < _FEWEST_POINTS or rank < len(normal):
            break
        gradient = -normal[:2] / normal[2]
    return gradient


def _steps_along(lines: NDArray[np.intp], values_m: Floats) -> Floats:
    """From some of the points to another one on the same line. `lines` is each point's row or column, in order."""
    counts = np.bincount(lines)
    apart = max(round(_PAIR_SHARE * float(np.median(counts[counts > 0]))), 1)
    starts = np.flatnonzero(lines[:-apart] == lines[apart:])
    starts = starts[:: len(starts) // _MOST_PAIRS + 1]
    return np.asarray(values_m[starts + apart] - values_m[starts], float)


def _with_noise(plane: GroundPlane, near_m: Floats, robot: RobotSettings) -> GroundPlane:
    on_it_m = near_m[np.abs(near_m[:, 2] - plane.height_m(near_m)) < robot.max_step_m].astype(float)
    if len(on_it_m) < _FEWEST_POINTS:
        return plane
    ranges_m = ranges_of(on_it_m)
    errors_m = on_it_m[:, 2] - plane.height_m(on_it_m)
    noise_per_m = _MAD_TO_SIGMA * float(np.median(np.abs(errors_m) / ranges_m))
    return plane._replace(noise_per_m=noise_per_m)
