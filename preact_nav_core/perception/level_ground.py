"""Free space from a ground mask, for a camera without depth. The ground is taken to be level."""

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Camera, Pose
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace, cell_centres_m, distance_from
from preact_nav_core.perception.masks import without_specks
from preact_nav_core.perception.projection import GridView, assume_below, grid_view, project_to_grid

_LINE_M = 0.3  # painted lines are narrower, and a crossing's stripes wider
_STRIPE_GAP_M = 0.6  # stripes lie about half a metre apart
_KERB_M = 0.15  # a high kerb

# By trial on development towns.
_SPECK_M2 = 0.15
_ROAD_DOUBT_M = 0.22  # how wrong the road's outline may be
_MASK_RANGE_HEIGHTS = 6.0


def from_ground_labels(
    labels: NDArray[np.uint8], camera: Camera, pose: Pose, stamp_s: float, reach_m: float
) -> FreeSpace:
    """From an image of `Cell` values. What is BLOCKED is taken to stand on the ground at its lowest pixel."""
    camera = camera.resized(labels.shape[1], labels.shape[0])
    standing = labels == Cell.BLOCKED
    space = project_to_grid(labels * ~standing, camera, FreeSpace.unknown(reach_m, pose, stamp_s))
    _bridge_stripes(space, grid_view(camera, space.size))
    _widen_road(space, camera)
    nothing_below = np.vstack([~standing[1:], np.ones_like(standing[:1])])
    feet_m = camera.ground_points(camera.pixels[standing & nothing_below])
    # Farther off, one patch spans metres, and the end of the mask is as likely the limit of sight as a wall.
    space.mark(feet_m[np.linalg.norm(feet_m, axis=1) < mask_range_m(camera)], Cell.BLOCKED)
    return space


def mask_range_m(camera: Camera) -> float:
    """How far a ground mask can place things."""
    return _MASK_RANGE_HEIGHTS * camera.mount.height_m


def _bridge_stripes(space: FreeSpace, view: GridView) -> None:
    """The dark gaps between a crossing's stripes are no road. A painted line is too thin to count as a stripe."""
    thick = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(_LINE_M / CELL_M),) * 2)
    stripes = cv2.morphologyEx((space.cells == Cell.FREE).view(np.uint8), cv2.MORPH_OPEN, thick).astype(np.uint8)
    # A gap is bridged in most directions. The corner of road between a crossing and a kerb is, in half at most.
    bridged = sum(cv2.morphologyEx(stripes, cv2.MORPH_CLOSE, bridge) for bridge in _BRIDGES)
    space.cells[(bridged > len(_BRIDGES) // 2) & (space.cells == Cell.DROP)] = Cell.FREE
    # The stripe before the nearest gap is too close to see. As an assumption, this yields to what was seen earlier.
    one_gap = np.ones((round(_STRIPE_GAP_M / CELL_M) | 1, 1), np.uint8)
    nearest = cv2.morphologyEx(stripes | view.below, cv2.MORPH_CLOSE, one_gap)
    space.cells[(nearest > 0) & (space.cells == Cell.DROP)] = Cell.ASSUMED
    assume_below(space, view)


def _widen_road(space: FreeSpace, camera: Camera) -> None:
    road = space.cells == Cell.DROP
    wide = without_specks(road, _SPECK_M2 / CELL_M**2)
    space.cells[road & ~wide] = Cell.ASSUMED
    # The road lies lower than the plane it was laid on, so the kerb beyond it is farther off than it seems.
    eye_m, road_m = camera.mount.position_m[:2], cell_centres_m(space.size)[wide]
    for share in (0.5, 1.0):
        space.mark(eye_m + (road_m - eye_m) * (1 + share * _KERB_M / camera.mount.height_m), Cell.DROP)
    space.cells[distance_from(space.cells == Cell.DROP) <= _ROAD_DOUBT_M] = Cell.DROP


def _bridge(bearing_rad: float) -> NDArray[np.uint8]:
    half = round(_STRIPE_GAP_M / CELL_M)  # long enough to cross a gap at 60 degrees
    direction = np.sin(bearing_rad), np.cos(bearing_rad)
    columns, rows = np.rint(np.outer(direction, np.arange(-half, half + 1))).astype(int)
    line = np.zeros((2 * half + 1,) * 2, np.uint8)
    line[half + rows, half + columns] = 1
    return line


_BRIDGES = [_bridge(bearing_rad) for bearing_rad in np.arange(8) * np.pi / 8]
