"""The same points in two pictures: followed by optical flow, or found again by their looks."""

import cv2
import numpy as np

from preact_nav_core.geometry import Floats, Image

_CELL_PX, _CORNERS_PER_CELL = 80, 10
_LEAST_CORNER = 3e-5  # of cornerMinEigenVal; what is weaker is noise or the codec's blocks
_FLOW_WINDOW_PX, _FLOW_LEVELS = (15, 15), 4
_MOST_ROUND_TRIP_PX = 0.7
_MOST_LIKE_THE_SECOND_BEST = 0.8  # Lowe's ratio


def corners(grey: Image) -> Floats:
    """The best few of each cell, so that one tree or one passer-by does not outvote the rest of the view."""
    strength = cv2.cornerMinEigenVal(grey, 5)
    rows, columns = np.nonzero((strength == cv2.dilate(strength, np.ones((11, 11)))) & (strength > _LEAST_CORNER))
    cells = rows // _CELL_PX * grey.shape[1] + columns // _CELL_PX
    order = np.lexsort((-strength[rows, columns], cells))
    ranks = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    return np.asarray(np.column_stack([columns, rows])[order[ranks < _CORNERS_PER_CELL]], float)


def followed(before: Image, after: Image, pixels: Floats) -> Floats:
    """Where the pixels went. NaN for those that left the picture, or do not lead back to where they were."""
    if not len(pixels):
        return pixels
    there = _flow(before, after, pixels)
    is_sure = np.linalg.norm(_flow(after, before, np.nan_to_num(there)) - pixels, axis=1) < _MOST_ROUND_TRIP_PX
    is_inside = ((there >= 0) & (there < after.shape[::-1])).all(axis=1)
    return np.where((is_sure & is_inside)[:, None], there, np.nan)


def recognised(before: Image, after: Image) -> tuple[Floats, Floats]:
    """Slower than optical flow, but it bridges a quick turn, a blurred moment or a low frame rate."""
    sift = cv2.SIFT.create(1500, contrastThreshold=0.01)
    (old, old_looks), (new, new_looks) = (sift.detectAndCompute(grey, None) for grey in (before, after))
    pairs = []
    if min(len(old), len(new)) > 1:
        pairs = [
            (old[best.queryIdx].pt, new[best.trainIdx].pt)
            for best, second in cv2.BFMatcher().knnMatch(old_looks, new_looks, k=2)
            if best.distance < _MOST_LIKE_THE_SECOND_BEST * second.distance
        ]
    pixels = np.array(pairs, float).reshape(-1, 2, 2)
    return pixels[:, 0], pixels[:, 1]


def _flow(before: Image, after: Image, pixels: Floats) -> Floats:
    start = pixels.astype(np.float32)
    end, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, start, start.copy(), winSize=_FLOW_WINDOW_PX, maxLevel=_FLOW_LEVELS, minEigThreshold=1e-5
    )
    return np.where(found.reshape(-1, 1), end.reshape(-1, 2), np.nan).astype(float)
