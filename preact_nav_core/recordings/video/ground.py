"""The length of a step: that which lays the ground of its first picture on the ground of its second."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Camera, Floats, Image
from preact_nav_core.recordings.video.lens import optical_rays
from preact_nav_core.recordings.video.two_views import Motion

# Lengths are in camera heights. The patch is about the pavement ahead; farther off, tilt counts for more than travel.
_HALF_WIDTH, _REACH = 0.8, 6.0
_SAMPLES, _FEWEST_SAMPLES = 4000, 300
_LEAST_CORRELATION, _LEAST_PROMINENCE = 0.2, 0.1
_TEXTURE_PX, _SURROUND_PX, _NOISE_GREY = 1.0, 4.0, 1.0
_SEARCH_STEP_PX = 1.5


def texture(grey: Image) -> Floats:
    """Fine detail at even contrast, so that faint asphalt counts as much as a shadow's edge or a bollard."""
    fine = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), _TEXTURE_PX)
    detail = fine - cv2.GaussianBlur(fine, (0, 0), _SURROUND_PX)
    return np.asarray(detail / np.sqrt(cv2.blur(detail**2, (15, 15)) + _NOISE_GREY**2))


def step_length(camera: Camera, before: Floats, after: Floats, motion: Motion, up: Floats, longest: float) -> float:
    """In camera heights, from two textures. NaN if no length fits. `up` is in the first camera's optical axes."""
    pixels, rays = _patch(camera, motion.rotation, up)
    if len(pixels) < _FEWEST_SAMPLES:
        return math.nan
    seen = after[pixels[:, 1], pixels[:, 0]]
    descents = -rays @ up
    lengths = _trial_lengths(descents.max(), camera.fy, longest)
    ground_px = np.ascontiguousarray(camera.matrix @ (rays / descents[:, None]).T, np.float32)
    # The second camera is higher or lower than the first by the step's climb.
    shift_px = (ground_px * (motion.direction @ up) + (camera.matrix @ motion.direction)[:, None]).astype(np.float32)

    def correlation(length: float) -> float:
        projected = ground_px + float(length) * shift_px
        columns, rows = projected[:2] / np.maximum(projected[2], 1e-3)
        laid = cv2.remap(before, columns[None], rows[None], cv2.INTER_LINEAR)[0]
        return float(laid @ seen / math.sqrt((laid @ laid + 1) * (seen @ seen + 1)))

    scores = np.array([correlation(length) for length in lengths])
    best = int(scores.argmax())
    # A kerb or a painted line along the way fits any length.
    if scores[best] < max(_LEAST_CORRELATION, np.median(scores) + _LEAST_PROMINENCE) or best == len(scores) - 1:
        return math.nan
    return float(max(np.linspace(lengths[max(best - 1, 0)], lengths[best + 1], 11), key=correlation))


def _trial_lengths(descent: float, focal_px: float, longest: float) -> Floats:
    """Spaced so that the nearest ground, at this slope below the horizon, moves evenly across the picture."""
    most = longest * descent / (1 + longest * descent)
    shares = np.linspace(0, most, 3 + round(most * focal_px * descent / _SEARCH_STEP_PX))
    return np.asarray(shares / (1 - shares) / descent)


def _patch(camera: Camera, rotation: Floats, up: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Pixels of the second picture that should show ground, and their rays in the first camera's axes."""
    pixels = np.mgrid[: camera.width : 3, : camera.height : 3].reshape(2, -1).T
    rays = optical_rays(camera, pixels.astype(float)) @ rotation.T
    descents = -rays @ up
    right = np.cross(rotation[:, 2], up)
    is_near = np.linalg.norm(rays, axis=1) < _REACH * descents
    is_ahead = np.abs(rays @ right) < _HALF_WIDTH * descents * np.linalg.norm(right)
    chosen = np.flatnonzero(is_near & is_ahead)
    chosen = chosen[:: len(chosen) // _SAMPLES + 1]
    return pixels[chosen], rays[chosen]
