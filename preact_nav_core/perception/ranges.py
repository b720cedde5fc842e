"""Free space from a depth image or a laser scan. No torch: the follower's guard uses this."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Camera, Floats, Pose
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace
from preact_nav_core.observation import Depth, Scan
from preact_nav_core.perception.projection import project_to_grid
from preact_nav_core.settings.robot import RobotSettings

_DEPTH_COLUMNS = 160  # a 5 cm pole still fills a column at 4 m
_RAMP_SLOPE = 0.1  # a little steeper than a wheelchair ramp's 1:12
_HEIGHT_NOISE_PER_M = 0.003  # by trial, with the simulator's depth noise
_HEADROOM_M = 0.1  # one cell
_TOO_CLOSE_M = 0.05  # where a reading of -inf is placed


def from_depth(depth: Depth, robot: RobotSettings, pose: Pose, stamp_s: float, reach_m: float) -> FreeSpace:
    points_m, camera = depth_points(depth, _DEPTH_COLUMNS)
    range_m = np.hypot(points_m[..., 0], points_m[..., 1])
    labels, above_m = _follow_ground(points_m[..., 2], range_m, robot.max_step_m + _HEIGHT_NOISE_PER_M * range_m)
    standing = labels == Cell.BLOCKED
    # The foot of a wall is as low as the ground, but says nothing of the ground behind it.
    for rows in (1, 2):
        foot = standing[:-rows] & (np.abs(range_m[:-rows] - range_m[rows:]) < 0.05 * range_m[rows:])
        labels[rows:][foot] = Cell.UNKNOWN
    labels[standing] = Cell.UNKNOWN

    space = project_to_grid(labels, camera, FreeSpace.unknown(reach_m, pose, stamp_s))
    in_the_way = standing & (above_m < max(robot.height_m, camera.mount.height_m) + _HEADROOM_M)
    space.mark(points_m[in_the_way][:, :2], Cell.BLOCKED)
    return space


def from_scan(scan: Scan, pose: Pose, stamp_s: float, reach_m: float) -> FreeSpace:
    space = FreeSpace.unknown(reach_m, pose, stamp_s)
    ranges_m = np.nan_to_num(scan.ranges_m, nan=0.0, posinf=scan.max_range_m, neginf=_TOO_CLOSE_M)
    beams = np.column_stack([np.cos(scan.angles_rad), np.sin(scan.angles_rad)])
    origin_m = scan.mount.position_m[:2]
    ends_m = origin_m + (beams @ scan.mount.local_from_body[:2, :2].T) * np.minimum(ranges_m, 2 * reach_m)[:, None]
    # An invalid beam has no length, so it cuts a notch of unknown ground into the outline.
    outline = np.vstack([origin_m, ends_m]) / CELL_M + space.size // 2
    cv2.fillPoly(space.cells, [np.rint(outline).astype(np.int32)], int(Cell.FREE))
    space.mark(ends_m[(ranges_m > 0) & (ranges_m < scan.max_range_m)], Cell.BLOCKED)
    return space


def depth_points(depth: Depth, columns: int) -> tuple[Floats, Camera]:
    """Local points of a depth image thinned to at most `columns`, NaN where it has none, and their camera."""
    camera = depth.camera.at_most(columns)
    metres = cv2.resize(depth.metres, (camera.width, camera.height), interpolation=cv2.INTER_NEAREST_EXACT)
    metres = np.nan_to_num(metres, nan=np.nan, posinf=np.nan, neginf=_TOO_CLOSE_M)
    return camera.mount.position_m + pixel_rays(camera) * np.where(metres > 0, metres, np.nan)[..., None], camera


@lru_cache(maxsize=8)
def pixel_rays(camera: Camera) -> Floats:
    """`Camera.rays` of every pixel. Do not write to it."""
    return camera.rays(camera.pixels).astype(np.float32)


def _follow_ground(height_m: Floats, range_m: Floats, tolerance_m: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Each pixel's label and its height over the ground, which is followed up the image so that ramps stay ground."""
    level_m, last_m = np.zeros((2, height_m.shape[1]), np.float32)
    fallen = np.zeros(height_m.shape[1], bool)
    labels, above_m = np.zeros(height_m.shape, np.uint8), np.empty_like(height_m)
    for row in reversed(range(len(height_m))):
        above = above_m[row] = height_m[row] - level_m
        # Far off, noise is as large as a kerb. Ground that has fallen away must come well back up to count again.
        drop = above < -tolerance_m[row] * np.where(fallen, 0.5, 1.0)
        ground = ~drop & (above <= tolerance_m[row])
        labels[row] = ground * Cell.FREE + drop * Cell.DROP + (above > tolerance_m[row]) * Cell.BLOCKED
        fallen = drop | (fallen & ~ground)
        # The cap stops the level from jumping across ground that an obstacle hid.
        rise_m = _RAMP_SLOPE * np.minimum(np.maximum(range_m[row] - last_m, 0.0), 0.5)
        level_m += np.where(ground, np.minimum(np.maximum(above, -rise_m), rise_m), 0.0)
        # The median keeps one column from climbing a pole's foot or a dropped reading.
        level_m = np.asarray(cv2.medianBlur(level_m[None], 5)[0], np.float32)
        last_m = np.where(ground, np.maximum(range_m[row], last_m), last_m)
    return labels, above_m
