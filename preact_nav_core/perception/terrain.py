"""Labels each ray of a range image: ground, something standing on it, a drop, or a patch that gives no return."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Floats, Mask, ranges_of
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.perception.ground_plane import GroundPlane, level_gradient, steepest_slope
from preact_nav_core.perception.range_image import RangeImage, last_at_or_below
from preact_nav_core.settings.robot import RobotSettings

# Of a height, from 0.8 m up: a stereo camera's usual error of 0.004 z^2, and the worst that its makers allow.
_NOISE_PER_M = (0.003, 0.008)
_NOISE_SIGMAS = 2.0
_SLOPE_OVER_M = 0.6  # half of a dropped kerb
_FARTHEST_GUESS_M = 1.0  # a slope is not carried on any farther over hidden ground
_NEIGHBOUR_COLUMNS = 5
_FOOT_SHARE = 0.05  # of the range: pixels this close to a wall's own range are its foot

# A false stereo match is a pixel or a few. At 1 m, ten pixels are 4 cm square.
_SPECK_PIXELS, _SPARSE_SPECK_PIXELS = 10, 3
_SPARSE_NEIGHBOURS = np.ones((5, 3), np.uint8)  # a lidar's rings are up to 3 degrees apart
_SAME_SURFACE = 0.15  # share of the range by which neighbours on one thing may differ

_NO_RETURN_SHAPES = (np.ones((3, 3), np.uint8), np.ones((9, 1), np.uint8))  # a patch or a pole; not scattered holes
_TRUSTED_M = 4.0  # stereo cameras lose plain ground at a grazing angle beyond this
_SHORT_OF_FARTHEST_M = 0.3
_NO_RETURN_DEPTH_M = 0.6  # of a patch's shadow, only this much can be the thing itself
# A stereo camera has no depth in a band at one side, and often none in its lowest rows.
_SIDE_BAND, _BOTTOM_BAND = 0.12, 0.08
_EDGE_PIXELS = 4  # a sliver thinner than this is no patch


class Terrain(NamedTuple):
    labels: NDArray[np.uint8]  # `Cell` values
    above_m: Floats  # each point's height over the ground there
    on_ground_m: Floats  # (right, forward): the point itself, or where a ray without one crosses the ground
    pixel_m: Floats  # how much level ground one row spans there
    doubtful: Mask  # drops whose edge is under the view, and that a ramp would explain as well


def label_terrain(image: RangeImage, usable: Mask, plane: GroundPlane, robot: RobotSettings) -> Terrain:
    points_m = np.where(usable[..., None], image.points_m, np.nan)
    range_m = ranges_of(points_m)
    height_m = points_m[..., 2] - plane.height_m(points_m)
    pixel_m = _row_spacing_m(image)

    # Where the slope changes, the first row past the change is off by that much.
    noise_per_m = float(np.clip(_NOISE_SIGMAS * plane.noise_per_m, *_NOISE_PER_M))
    tolerance_m = robot.max_step_m + noise_per_m * range_m + robot.max_slope * np.minimum(pixel_m, range_m / 16)
    labels, above_m, level_m = _follow_ground(height_m, range_m, tolerance_m, _slope_bounds(image, plane, robot))
    if plane.doubtful_m is not None:
        labels[np.abs(height_m - plane.doubtful_m) < tolerance_m] = Cell.UNKNOWN
    _drop_specks(labels, image)
    _drop_feet(labels, range_m)
    _doubt_far_ground_past_a_drop(labels, range_m)

    crossing = _ground_crossing(image, plane, level_m)
    crossing_m = image.origin_m[:2].astype(np.float32) + image.rays[..., :2] * crossing[..., None]
    if image.is_dense:
        labels[_no_return(image, crossing, crossing_m)] = Cell.NO_RETURN
        _doubt_the_edges(labels)
    has_no_point = (labels == Cell.DROP) | (labels == Cell.NO_RETURN)
    on_ground_m: Floats = np.where(has_no_point[..., None], crossing_m, points_m[..., :2])
    within_a_ramp = points_m[..., 2] > -robot.max_step_m - robot.max_slope * range_m
    return Terrain(labels, above_m, on_ground_m, pixel_m, _drops_without_an_edge(labels) & within_a_ramp)


def _drops_without_an_edge(labels: NDArray[np.uint8]) -> Mask:
    past_ground = np.logical_or.accumulate(labels == Cell.FREE, axis=0)
    return np.asarray((labels == Cell.DROP) & ~past_ground)


def _row_spacing_m(image: RangeImage) -> Floats:
    """Infinite at and above the horizon."""
    descent = -image.rays[..., 2] / ranges_of(image.rays)
    if not image.is_dense:
        return np.full(descent.shape, np.inf, np.float32)
    range_m = np.float32(image.origin_m[2]) / np.where(descent > 0, descent, np.nan)
    return np.asarray(np.nan_to_num(np.abs(np.diff(range_m, axis=0, prepend=range_m[1:2])), nan=np.inf, posinf=np.inf))


def _slope_bounds(image: RangeImage, plane: GroundPlane, robot: RobotSettings) -> tuple[Floats, Floats]:
    """For each column, the least and the greatest slope, over the plane's own, that can be driven."""
    directions = np.nansum(image.rays[..., :2], axis=0)
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-6)
    limit = steepest_slope(image, robot)
    # Without a tilt, a plane that passes under the robot is the body's own pitch, and so as good as level.
    is_pitch = image.tilt is None and abs(plane.offset_m) < robot.max_step_m
    used = directions @ (np.zeros(2) if is_pitch else plane.gradient - level_gradient(image))
    return (-limit - used).astype(np.float32), (limit - used).astype(np.float32)


def _follow_ground(
    height_m: Floats, range_m: Floats, tolerance_m: Floats, slope_bounds: tuple[Floats, Floats]
) -> tuple[NDArray[np.uint8], Floats, Floats]:
    """Goes up all columns at once, with each one's ground level and slope, so that ramps stay ground and steps do not.

    Gives each pixel's label, its height over the ground, and the ground's level there.
    """
    least, greatest = slope_bounds
    columns = height_m.shape[1]
    level_m: Floats = np.zeros(columns, np.float32)
    slope: Floats = np.zeros(columns, np.float32)
    reached_m: Floats = np.full(columns, np.nan, np.float32)
    fallen: Mask = np.zeros(columns, bool)
    levels_m, drops = np.zeros_like(height_m), np.zeros(height_m.shape, bool)

    # Higher rows hold only the sky, and things too tall to be ground.
    may_be_ground = (height_m < tolerance_m + greatest * range_m).any(axis=1)
    last_row = len(height_m) - int(may_be_ground[::-1].argmax())
    for row in range(last_row):
        out_m: Floats = range_m[row]
        run_m: Floats = np.fmax(out_m - reached_m, 0)
        run_m = np.fmin(run_m, _FARTHEST_GUESS_M)
        levels_m[row] = level_m + slope * run_m
        above_m: Floats = height_m[row] - levels_m[row]
        allowed_m: Floats = tolerance_m[row]
        # Far off, noise is as large as a kerb. Ground that has fallen away must come well back up to count again.
        drops[row] = above_m < np.where(fallen, -allowed_m / 2, -allowed_m)
        ground: Mask = (above_m <= allowed_m) & ~drops[row]
        fallen = drops[row] | (fallen & ~ground)
        if not ground.any():
            continue

        run_m = np.where(ground, run_m, 0)
        wanted_m: Floats = np.where(ground, height_m[row] - level_m, 0)
        rise_m: Floats = np.maximum(wanted_m, least * run_m)
        rise_m = np.minimum(rise_m, greatest * run_m)
        surprise_m: Floats = rise_m - slope * run_m
        slope = _like_neighbours(slope + surprise_m / (run_m + _SLOPE_OVER_M))
        level_m = _like_neighbours(level_m + rise_m)
        np.fmax(out_m, reached_m, out=reached_m, where=ground)

    levels_m[last_row:] = level_m
    heights_m = height_m - levels_m
    kinds = [drops, heights_m > tolerance_m, np.isfinite(heights_m)]
    return np.select(kinds, [Cell.DROP, Cell.BLOCKED, Cell.FREE], Cell.UNKNOWN).astype(np.uint8), heights_m, levels_m


def _like_neighbours(values: Floats) -> Floats:
    """Keeps one column from climbing a pole's foot, or following a false reading."""
    return np.asarray(cv2.medianBlur(values[None], _NEIGHBOUR_COLUMNS)[0], np.float32)


def _drop_specks(labels: NDArray[np.uint8], image: RangeImage) -> None:
    """A hazard counts only as part of a patch of like readings."""
    hazard = (labels == Cell.BLOCKED) | (labels == Cell.DROP)
    if not hazard.any():
        return
    if image.is_dense:
        # Cut round whatever is nearer than its neighbours, or a false near reading would join the wall behind it.
        readings = np.where(hazard, image.readings, np.float32(np.inf))
        counted = hazard & (readings / (1 + _SAME_SURFACE) < cv2.erode(readings, np.ones((3, 3), np.uint8)))
        joined, least = counted.view(np.uint8), _SPECK_PIXELS
    else:
        counted = hazard
        joined, least = np.asarray(cv2.dilate(hazard.view(np.uint8), _SPARSE_NEIGHBOURS)), _SPARSE_SPECK_PIXELS
    count, patches = cv2.connectedComponents(joined, connectivity=8)
    numbers = np.asarray(patches, np.int32)
    is_large = np.bincount(numbers[counted], minlength=count) >= least
    labels[hazard & ~(counted & is_large[numbers])] = Cell.UNKNOWN


def _drop_feet(labels: NDArray[np.uint8], range_m: Floats) -> None:
    """The foot of a wall is as low as the ground, but says nothing of the ground behind it."""
    standing = labels == Cell.BLOCKED
    for rows in (1, 2):
        same_range = np.abs(range_m[rows:] - range_m[:-rows]) < _FOOT_SHARE * range_m[:-rows]
        labels[:-rows][standing[rows:] & same_range & ~standing[:-rows]] = Cell.UNKNOWN


def _doubt_far_ground_past_a_drop(labels: NDArray[np.uint8], range_m: Floats) -> None:
    """Far off, the tolerance is as large as a kerb, so the road would pass for pavement."""
    past_a_drop = np.logical_or.accumulate(labels == Cell.DROP, axis=0)
    labels[past_a_drop & (labels == Cell.FREE) & (range_m > _TRUSTED_M)] = Cell.UNKNOWN


def _doubt_the_edges(labels: NDArray[np.uint8]) -> None:
    """A small hazard that is leaving the view shows as a speck at last, and the ground beside it must not erase it."""
    first_row = int((labels != Cell.UNKNOWN).any(axis=1).argmax())
    rows, columns = first_row + _EDGE_PIXELS, _EDGE_PIXELS
    for edge in (labels[:rows], labels[:, :columns], labels[:, labels.shape[1] - columns :]):
        edge[edge == Cell.FREE] = Cell.ASSUMED


def _ground_crossing(image: RangeImage, plane: GroundPlane, level_m: Floats) -> Floats:
    """The reading that each ray would have if it met the ground; NaN if it would not."""
    eye_m: Floats = np.float32(image.origin_m[2] - plane.height_m(image.origin_m)) - level_m
    descent: Floats = image.rays[..., :2] @ plane.gradient.astype(np.float32) - image.rays[..., 2]
    return np.asarray(eye_m / np.where(descent > 0, descent, np.nan))


def _no_return(image: RangeImage, crossing: Floats, crossing_m: Floats) -> Mask:
    """The near edge of each patch where the ground should have given a reading."""
    missing = np.isnan(image.readings)
    farthest = float(image.readings.max(where=np.isfinite(image.readings), initial=0.0))
    if np.isposinf(image.readings).any():
        farthest = np.inf
    expected = crossing < min(_TRUSTED_M, farthest - _SHORT_OF_FARTHEST_M)
    missing &= ~_blind_border(missing)

    patches = np.zeros_like(missing)
    for shape in _NO_RETURN_SHAPES:
        patches |= cv2.morphologyEx(missing.view(np.uint8), cv2.MORPH_OPEN, shape, borderValue=(0,)) > 0
    patches &= expected
    if not patches.any():
        return patches

    range_m = ranges_of(crossing_m)
    first_rows = np.minimum(last_at_or_below(~patches) + 1, len(patches) - 1)
    return np.asarray(patches & (range_m - np.take_along_axis(range_m, first_rows, axis=0) < _NO_RETURN_DEPTH_M))


def _blind_border(missing: Mask) -> Mask:
    rows, columns = missing.shape
    border = np.logical_and.accumulate(missing, axis=0)
    shallow = border.sum(axis=0) <= _BOTTOM_BAND * rows
    border &= shallow & ((border & shallow).mean(axis=1, keepdims=True) > 1 / 2)
    side = round(_SIDE_BAND * columns)
    for band in (np.s_[:, :side], np.s_[:, : -side - 1 : -1]):
        border[band] |= np.logical_and.accumulate(missing[band], axis=1)
    return np.asarray(border)
