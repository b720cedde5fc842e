"""Cleaning up a ground mask that was made patch by patch, with the help of the image's own pixels."""

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Floats, Image, Mask
from preact_nav_core.geometry.free_space import Cell

# By trial on development towns and real walks.
_SAME_COLOUR = 12.0  # Lab units
_GROWTH_PIXELS, _BORDER_PIXELS = 2, 4
_DEEPEST_BORDER = 0.3  # of the rows
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def tidied(ground: Mask, rgb: Image, speck_pixels: float) -> Mask:
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB).astype(np.float32)
    ground = ~without_specks(~_joined_to_the_robot(ground), speck_pixels)
    return _grown(_without_false_holes(ground, lab), lab)


def without_border(labels: NDArray[np.uint8], rgb: Image) -> NDArray[np.uint8]:
    """Rectifying or turning an image leaves a pure black border. It shows nothing, like the ground below the view."""
    black = cv2.dilate((rgb == 0).all(axis=-1).astype(np.uint8), _NEIGHBOURS) > 0
    border = np.logical_and.accumulate(black[::-1], axis=0)[::-1]
    rows = border.sum(axis=0)
    # The patch along the border is half black, so the label is taken from a little above it.
    above = labels[np.maximum(len(labels) - rows - _BORDER_PIXELS, 0), np.arange(labels.shape[1])]
    opens_on_free = (above == Cell.FREE) & (rows < _DEEPEST_BORDER * len(labels))
    border |= (rows > 0) & (np.arange(len(labels))[:, None] > len(labels) - rows - _BORDER_PIXELS)
    return np.where(border, np.where(opens_on_free, Cell.ASSUMED, Cell.UNKNOWN), labels).astype(np.uint8)


def without_specks(mask: Mask, speck_pixels: float) -> Mask:
    _, regions, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)
    return np.asarray(mask & (stats[:, cv2.CC_STAT_AREA] > speck_pixels)[regions.astype(int)])


def _joined_to_the_robot(ground: Mask) -> Mask:
    """A patch of stone wall can look like paving, but no ground leads to it. A kerb's edge may leave a thin gap."""
    _, regions = cv2.connectedComponents(cv2.dilate(ground.astype(np.uint8), _NEIGHBOURS))
    return np.asarray(ground & np.isin(regions, regions[-len(regions) // 4 :]))


def _without_false_holes(ground: Mask, lab: Floats) -> Mask:
    """DINOv2 keeps the image's summary in some patches of any plain surface. Such a hole has the colour of its rim."""
    count, regions = cv2.connectedComponents((~ground).astype(np.uint8), connectivity=4)
    filled = ground.copy()
    for region in set(range(1, count)) - set(regions[0].tolist()):
        hole = regions == region
        rim = (cv2.dilate(hole.astype(np.uint8), _NEIGHBOURS) > 0) & ground
        if np.linalg.norm(lab[hole] - np.median(lab[rim], axis=0), axis=1).mean() < _SAME_COLOUR:
            filled |= hole
    return filled


def _grown(ground: Mask, lab: Floats) -> Mask:
    """A patch that holds the foot of a wall counts as wall, which would narrow every gap by a patch."""
    for _ in range(_GROWTH_PIXELS):
        weight = ground.astype(np.float32)
        share = cv2.blur(weight, (3, 3))
        beside = cv2.blur(lab * weight[..., None], (3, 3)) / np.maximum(share, 1e-6)[..., None]
        ground = ground | ((share > 0.1) & (np.linalg.norm(lab - beside, axis=-1) < _SAME_COLOUR))
    return ground
