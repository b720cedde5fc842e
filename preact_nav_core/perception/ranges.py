"""Free space and obstacles from a depth image, a point cloud or a laser scan. No torch: the follower uses this."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Floats, Mask, Pose, bearings_of, ranges_of
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace
from preact_nav_core.observation import Cloud, Depth, Ranges, Scan
from preact_nav_core.perception.ground_plane import fit_ground
from preact_nav_core.perception.range_image import RangeImage
from preact_nav_core.perception.sight import Sight
from preact_nav_core.perception.terrain import Terrain, label_terrain
from preact_nav_core.settings.robot import RobotSettings

_ROWS_PER_M, _FEWEST_ROWS, _MOST_ROWS = 15, 90, 180  # far ground is seen edge-on, and needs more of them
_HEADROOM_M = 0.1  # one cell
_SAMPLE_M = 0.7 * CELL_M  # a line sampled so finely misses no cell
_BRIDGED_M, _BRIDGED_ROWS = 0.25, 3  # over scattered holes
_BETWEEN_RINGS_M = 1.0  # of a 3-D lidar. As the robot moves, the rings sweep the ground between them.
_BLIND_SLACK_M = 0.25
_GROUND = (Cell.FREE, Cell.ASSUMED)
_AHEAD_RAD = math.radians(25)
_TOO_CLOSE_SHARE = 0.3  # of the bearings ahead: a leg at half a metre
_SHADOW_ASSUMED_M = 1.0  # behind the robot's own mast


@dataclass(frozen=True, eq=False)
class RangeView:
    """One measurement, with what the guard needs to remember its obstacles and to forget them."""

    space: FreeSpace
    obstacles_m: Floats  # N x (right, forward, height over the ground); 0 where the height is not known
    sight: Sight | None = None
    too_close: bool = False  # something ahead may be nearer than the sensor can measure
    doubtful: Mask | None = None  # cells that show a drop whose edge is not in view
    tops_m: Floats | None = None  # for each obstacle, a point of it higher up, where the measurement says so
    eye_m: Floats | None = None  # the camera's local position, if it has no depth

    @classmethod
    def of_cells(cls, space: FreeSpace) -> "RangeView":
        rows, columns = np.nonzero(space.cells == Cell.BLOCKED)
        places_m = (np.column_stack([columns, rows]) - space.size // 2) * CELL_M
        return cls(space, np.column_stack([places_m, np.zeros(len(rows))]))

    def in_odometry(self, local_m: Floats) -> Floats:
        """The points keep their heights."""
        return np.column_stack([self.space.pose.to_world(local_m[:, :2]), local_m[:, 2]])

    def shows_empty(self, points_m: Floats, trusted_from_m: Floats | float = 0.0) -> Mask:
        """Whether it looks through these points, given as odometry (x, y) and height. See `Sight.passes`."""
        places_m = self.space.pose.to_local(points_m[:, :2])
        if self.sight is None or not len(points_m):
            return np.asarray(self.space.at(places_m) == Cell.FREE)
        return self.sight.passes(np.column_stack([places_m, points_m[:, 2]]), trusted_from_m)


def view_of(ranges: Ranges, robot: RobotSettings, pose: Pose, stamp_s: float, reach_m: float) -> RangeView:
    space = FreeSpace.unknown(reach_m, pose, stamp_s)
    match ranges:
        case Depth():
            rows = int(np.clip(_ROWS_PER_M * reach_m, _FEWEST_ROWS, _MOST_ROWS))
            return _from_image(RangeImage.of_depth(ranges, rows), robot, space)
        case Cloud():
            return _from_image(RangeImage.of_cloud(ranges), robot, space)
        case Scan():
            return _from_scan(ranges, robot, space)


def _from_image(image: RangeImage, robot: RobotSettings, space: FreeSpace) -> RangeView:
    points_m = image.points_m
    usable = np.isfinite(points_m[..., 0])
    close = usable & (ranges_of(points_m) < robot.outline.radius_m)
    usable[close] = robot.outline.gap_m(points_m[close][:, :2]) > 0  # the rest are of the robot itself

    plane = fit_ground(image, usable, robot)
    terrain = label_terrain(image, usable, plane, robot)
    _paint_ground(space, terrain, image.is_dense)

    top_m = max(robot.height_m, float(image.origin_m[2])) + _HEADROOM_M
    in_the_way = (terrain.labels == Cell.BLOCKED) & (terrain.above_m < top_m)
    space.mark(points_m[in_the_way][:, :2], Cell.BLOCKED)
    _assume_under_the_view(space, terrain)

    sight = Sight(image, plane)
    obstacles_m = _one_for_each_cell(image, in_the_way, terrain, sight, space)
    too_close = image.is_dense and _is_blinded_ahead(image)
    return RangeView(space, obstacles_m, sight, too_close, _doubtful_cells(space, terrain))


def _doubtful_cells(space: FreeSpace, terrain: Terrain) -> Mask | None:
    if not terrain.doubtful.any():
        return None

    def around(rays: Mask) -> Mask:
        marked = FreeSpace.unknown(space.reach_m, space.pose, space.stamp_s)
        marked.mark(terrain.on_ground_m[rays], Cell.DROP)
        return np.asarray(cv2.dilate(marked.cells, np.ones((3, 3), np.uint8)) > 0)

    sure = (terrain.labels == Cell.DROP) & ~terrain.doubtful
    return np.asarray((space.cells == Cell.DROP) & around(terrain.doubtful) & ~around(sure))


def _paint_ground(space: FreeSpace, terrain: Terrain, is_dense: bool) -> None:
    """Each labelled ray marks its own place, and half the way to those above and below it."""
    labels, places_m = terrain.labels, terrain.on_ground_m
    farthest_m = space.reach_m + _BETWEEN_RINGS_M
    on_grid = (np.abs(places_m[..., 0]) < farthest_m) & (np.abs(places_m[..., 1]) < farthest_m)
    flat = on_grid & (labels != Cell.UNKNOWN) & (labels != Cell.BLOCKED)

    # Column by column, so that each ray follows the labelled one below it.
    labelled = (labels != Cell.UNKNOWN).T
    columns = np.nonzero(labelled)[0]
    is_flat, own_kinds = flat.T[labelled], labels.T[labelled]
    own_m = np.column_stack([places_m[..., 0].T[labelled], places_m[..., 1].T[labelled]])
    steps_m = own_m[1:] - own_m[:-1]
    gaps_m = ranges_of(steps_m)
    longest_m = np.full(len(gaps_m), _BETWEEN_RINGS_M)
    if is_dense:
        longest_m = np.maximum(_BRIDGED_M, _BRIDGED_ROWS * terrain.pixel_m.T[labelled][1:])
    joined = is_flat[1:] & is_flat[:-1] & (columns[1:] == columns[:-1])
    lower = np.flatnonzero(joined & (gaps_m > _SAMPLE_M) & (gaps_m <= longest_m))

    counts = (gaps_m[lower] // _SAMPLE_M).astype(np.intp)
    numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    shares = (numbers + 1) / np.repeat(counts + 1, counts)
    lower = np.repeat(lower, counts)
    samples_m = np.vstack([own_m[is_flat], own_m[lower] + shares[:, None] * steps_m[lower]])
    kinds = np.concatenate([own_kinds[is_flat], own_kinds[lower + (shares >= 1 / 2)]])

    grid_rows, grid_columns, inside = space.index(samples_m)
    for kind in (Cell.FREE, Cell.ASSUMED, Cell.NO_RETURN, Cell.DROP):
        chosen = inside & (kinds == kind)
        painted = np.zeros_like(space.cells)
        painted[grid_rows[chosen], grid_columns[chosen]] = 1
        # Far off, neighbouring columns lie more than a cell apart.
        between = cv2.morphologyEx(painted, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        space.cells[(painted > 0) | ((between > 0) & (space.cells == Cell.UNKNOWN))] = kind


def _assume_under_the_view(space: FreeSpace, terrain: Terrain) -> None:
    """Straight ahead, as far as the first ground seen, if that is free and is the nearest that can be seen."""
    free = np.isin(terrain.labels, _GROUND)
    # Not the first that has a label: from a kerb's edge, that may be the pavement across the road.
    placed = np.isfinite(terrain.on_ground_m[..., 0])
    first = placed.argmax(axis=0), np.arange(placed.shape[1])
    starts_free: Mask = free[first]
    if not starts_free.any():
        return
    starts_m: Floats = terrain.on_ground_m[first]
    ranges_m = ranges_of(starts_m[starts_free])
    blind_m = float(np.median(ranges_m)) + _BLIND_SLACK_M

    ahead = space.cells[space.size // 2 :]
    first_rows = (ahead != Cell.UNKNOWN).argmax(axis=0)
    opens_on_free = np.isin(ahead[first_rows, np.arange(space.size)], _GROUND) & (first_rows * CELL_M <= blind_m)
    ahead[opens_on_free & (np.arange(len(ahead))[:, None] < first_rows)] = Cell.ASSUMED


def _one_for_each_cell(image: RangeImage, standing: Mask, terrain: Terrain, sight: Sight, space: FreeSpace) -> Floats:
    """The point that will stay in view the longest as the robot comes near: the one most level with the sensor."""
    rows, columns = np.nonzero(standing)
    points_m: Floats = np.column_stack([image.points_m[standing][:, :2], terrain.above_m[standing]]).astype(float)
    at_the_edge = ~sight.well_inside(np.column_stack([columns, rows]).astype(float))
    order = np.lexsort([np.abs(points_m[:, 2] - image.origin_m[2]), at_the_edge])

    grid_rows, grid_columns, inside = space.index(points_m[order, :2])
    _, firsts = np.unique((grid_rows * space.size + grid_columns)[inside], return_index=True)
    on_grid: NDArray[np.intp] = order[inside]
    chosen: NDArray[np.intp] = on_grid[firsts]
    return np.asarray(points_m[chosen])


def _is_blinded_ahead(image: RangeImage) -> bool:
    """Whether much of the view ahead has no reading from the horizon down, or reads as too close."""
    rays = image.rays
    ahead = _is_ahead(rays[len(rays) // 2])
    downward = rays[..., 2] < 0
    blank = (np.isfinite(image.readings) & downward).sum(axis=0) == 0
    too_close = np.isneginf(image.readings).mean(axis=0) > _TOO_CLOSE_SHARE / 2
    return bool(ahead.any() and (blank | too_close)[ahead].mean() > _TOO_CLOSE_SHARE)


def _is_ahead(rays: Floats) -> Mask:
    return np.abs(bearings_of(rays)) < _AHEAD_RAD


def _from_scan(scan: Scan, robot: RobotSettings, space: FreeSpace) -> RangeView:
    beams = np.column_stack([np.cos(scan.angles_rad), np.sin(scan.angles_rad)]) @ scan.mount.local_from_body[:2, :2].T
    origin_m = scan.mount.position_m[:2]
    ranges_m = np.nan_to_num(scan.ranges_m, nan=0.0, posinf=scan.max_range_m, neginf=0.0)
    ends_m = origin_m + beams * np.minimum(ranges_m, 2 * space.reach_m)[:, None]
    hits = (ranges_m > 0) & (ranges_m < scan.max_range_m)
    own = hits & (robot.outline.gap_m(ends_m) < 0)

    # A beam without a reading has no length, so it cuts a notch of unknown ground into the outline.
    behind_own_m = origin_m + beams * (robot.outline.radius_m + _SHADOW_ASSUMED_M)
    for kind, outline_m in ((Cell.ASSUMED, behind_own_m), (Cell.FREE, origin_m)):
        rim_m: Floats = np.where(own[:, None], outline_m, ends_m)
        corners = np.vstack([origin_m, rim_m]) / CELL_M + space.size // 2
        cv2.fillPoly(space.cells, [np.rint(corners).astype(np.int32)], int(kind))
    space.mark(ends_m[hits & ~own], Cell.BLOCKED)

    ahead = _is_ahead(beams)
    too_close = bool(ahead.any() and np.isneginf(scan.ranges_m[ahead]).mean() > _TOO_CLOSE_SHARE)
    return replace(RangeView.of_cells(space), too_close=too_close)
