"""A stereo camera's errors. They are drawn on one grid, so that they look the same at every resolution."""

import cv2
import numpy as np
from numpy.random import Generator

from preact_nav_core.geometry import Floats

_COLUMNS, _ROWS = 160, 90
# At `sim.noise=1`. Not measured on a camera: chosen to be like a small stereo camera's outdoors.
_NOISE_PER_M2, _BLOTCH_CELLS = 0.004, 4
_FALSE_MATCHES, _FALSE_SHARE = 3.0, (0.2, 0.7)  # in a frame, and their depth as a share of the truth
_HOLES, _WIDEST_HOLE_CELLS = 12.0, 4
_FLYING_SHARE = 0.25  # of the cells along an edge
_EDGE_PER_M = 0.05  # a step in inverse depth; level ground makes a third of this from row to row
_BAND_SHARE = 0.04  # of the width: what the right lens does not see
_NEAREST_M = 0.3


def with_stereo_errors(true_m: Floats, range_m: float, noise: float, rng: Generator) -> Floats:
    """`true_m` is infinite beyond `range_m`. A stereo camera cannot tell that from any other failure."""
    if not noise:
        return true_m
    height, width = true_m.shape
    coarse = rng.standard_normal((_ROWS // _BLOTCH_CELLS, _COLUMNS // _BLOTCH_CELLS), np.float32)
    blotches = np.asarray(cv2.resize(coarse, (_COLUMNS, _ROWS), interpolation=cv2.INTER_CUBIC))
    scale = _NOISE_PER_M2 * noise / float(blotches.std())
    errors_per_m2: Floats = np.asarray(cv2.resize(blotches, (width, height))) * scale
    squares_m2: Floats = np.square(np.minimum(true_m, range_m))
    metres: Floats = true_m + errors_per_m2 * squares_m2

    cells_m = _resized(true_m, _COLUMNS, _ROWS)
    faults_m: Floats = np.zeros_like(cells_m)  # 0 where there is none
    _add_flying_pixels(faults_m, cells_m, noise, rng)
    _add_holes(faults_m, noise, rng)
    _add_false_matches(faults_m, np.fmin(cells_m, range_m), noise, rng)
    faults_m[:, : round(_COLUMNS * _BAND_SHARE * noise)] = np.nan
    faults_m = _resized(faults_m, width, height)
    np.copyto(metres, faults_m, where=faults_m != 0)

    too_near = metres < _NEAREST_M * min(noise, 1.0)
    metres[too_near | (metres > range_m)] = np.nan
    return metres


def _resized(image: Floats, width: int, height: int) -> Floats:
    return np.asarray(cv2.resize(image, (width, height), interpolation=cv2.INTER_NEAREST))


def _add_flying_pixels(faults_m: Floats, cells_m: Floats, noise: float, rng: Generator) -> None:
    """At an edge, a reading may lie anywhere between the near surface and the far one."""
    inverse_per_m: Floats = 1 / np.where(np.isfinite(cells_m), cells_m, np.nan)
    for axis in (0, 1):
        steps_per_m: Floats = np.diff(inverse_per_m, axis=axis)
        edges = np.flatnonzero(np.abs(steps_per_m) > _EDGE_PER_M)
        flying = rng.random(len(edges)) < _FLYING_SHARE * noise
        cells = np.unravel_index(edges[flying], steps_per_m.shape)
        shifts_per_m: Floats = steps_per_m[cells] * rng.random(len(cells[0]))
        faults_m[cells] = 1 / (inverse_per_m[cells] + shifts_per_m)


def _add_holes(faults_m: Floats, noise: float, rng: Generator) -> None:
    count = rng.poisson(_HOLES * noise)
    corners = rng.integers((_ROWS, _COLUMNS), size=(count, 2)).tolist()
    sizes = rng.integers(1, _WIDEST_HOLE_CELLS + 1, (count, 2)).tolist()
    for (row, column), (down, across) in zip(corners, sizes, strict=True):
        faults_m[row : row + down, column : column + across] = np.nan


def _add_false_matches(faults_m: Floats, cells_m: Floats, noise: float, rng: Generator) -> None:
    count = rng.poisson(_FALSE_MATCHES * noise)
    corners = rng.integers((_ROWS, _COLUMNS), size=(count, 2)).tolist()
    sizes = rng.integers(1, 3, (count, 2)).tolist()
    for (row, column), (down, across) in zip(corners, sizes, strict=True):
        faults_m[row : row + down, column : column + across] = cells_m[row, column] * rng.uniform(*_FALSE_SHARE)
