"""How a camera turned between two pictures, and which way it went. How far it went, two pictures cannot tell."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares

from preact_nav_core.geometry import Floats

FEWEST_POINTS = 20
_NOISE_PX, _INLIER_PX = 0.4, 1.5
_LEAST_INLIER_SHARE = 0.4
_HABIT = 1.1  # a flat scene fits two motions, so the one like the last wins unless the other is this much better


class Motion(NamedTuple):
    """In the first camera's optical axes."""

    rotation: Floats  # its columns are the second camera's axes
    direction: Floats  # a unit vector, or zero for a turn on the spot
    parallax_px: float  # the median of the flow that no turn explains


def turn(before: Floats, after: Floats, focal_px: float) -> tuple[Motion, Floats]:
    """The turn on the spot that fits most rays, and by how many pixels it misses each."""
    before, after = (rays / np.linalg.norm(rays, axis=1, keepdims=True) for rays in (before, after))
    weights = np.ones(len(before))
    for _ in range(12):
        left, _, right = np.linalg.svd((before.T * weights) @ after)
        rotation = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
        misses_px = focal_px * np.linalg.norm(after @ rotation.T - before, axis=1)
        weights = 1 / (misses_px**2 + max(np.median(misses_px) / 2, _NOISE_PX) ** 2)
    return Motion(rotation, np.zeros(3), float(np.median(misses_px))), misses_px


def move(before: Floats, after: Floats, focal_px: float, last_direction: Floats) -> Motion | None:
    """None if too few of the rays, each (right, down, 1), agree on one motion."""
    guesses = [(turn(before, after, focal_px)[0].rotation, last_direction)]
    planes = after[:, :2].copy(), before[:, :2].copy()
    essential, _ = cv2.findEssentialMat(*planes, np.eye(3), cv2.USAC_DEFAULT, 0.999, _INLIER_PX / focal_px)
    if essential is not None and essential.shape == (3, 3):
        first, second, offset = cv2.decomposeEssentialMat(essential)
        # The other rotation is half a turn about the line of travel.
        guesses.append((np.asarray(max(first, second, key=np.trace), float), np.asarray(offset, float).ravel()))
    fits = [_refined(*guess, before, after, focal_px) for guess in guesses]
    _, rotation, direction = fits[0] if fits[0][0] <= _HABIT * fits[-1][0] else fits[-1]
    agree = np.abs(_epipolar_misses(rotation, direction, before, after)) * focal_px < _INLIER_PX
    if agree.sum() < max(FEWEST_POINTS, _LEAST_INLIER_SHARE * len(before)):
        return None
    before, after = before[agree], after[agree]
    # Points in front of the camera flow away from where it is going.
    turned = after @ rotation.T
    flow = np.cross(before, turned)
    outward = np.clip(np.einsum("ij,ij->i", np.cross(direction, turned), flow) * focal_px, -1, 1).sum()
    return Motion(rotation, direction * np.copysign(1, outward), turn(before, after, focal_px)[0].parallax_px)


def _refined(
    rotation: Floats, direction: Floats, before: Floats, after: Floats, focal_px: float
) -> tuple[float, Floats, Floats]:
    """Cost, rotation and direction at the nearest best fit."""
    across = np.linalg.svd(direction[None])[2][1:]

    def changed(change: Floats) -> tuple[Floats, Floats]:
        moved = direction + change[3:] @ across
        return rotation @ cv2.Rodrigues(change[:3])[0], moved / np.linalg.norm(moved)

    fit = least_squares(
        lambda change: focal_px * _epipolar_misses(*changed(change), before, after),
        np.zeros(5),
        loss="cauchy",
        f_scale=_NOISE_PX,
        x_scale=[0.01, 0.01, 0.01, 0.3, 0.3],
        ftol=1e-4,
        max_nfev=25,
    )
    return fit.cost, *changed(fit.x)


def _epipolar_misses(rotation: Floats, direction: Floats, before: Floats, after: Floats) -> Floats:
    """Sampson's distances, in focal lengths."""
    x, y, z = direction
    essential = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]) @ rotation
    lines, lines_back = after @ essential.T, before @ essential
    slopes = (lines[:, :2] ** 2 + lines_back[:, :2] ** 2).sum(axis=1)
    return np.asarray(np.einsum("ij,ij->i", before, lines) / np.sqrt(slopes + 1e-12))
