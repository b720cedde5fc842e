"""A 3-D point for each pixel: from depth where there is some, else from obstacles standing on the ground."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import grey_closing

from preact_nav_core.geometry import Camera, Floats, Mask, bearings_of, ranges_of
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace
from preact_nav_core.observation import Depth, Frame
from preact_nav_core.perception.range_image import RangeImage, pixel_rays

FAR_M = 40.0  # so far that a step of the robot hardly moves it in the picture
_BEARINGS = 721  # every half degree
_WALL_FOOT_M = 1.0
_POLE_BEARINGS = 14  # 7 degrees: a 25 cm post at 2 m
# Where things past the depth camera's range are put: about as far as a shop's sign can be recognised.
PAST_DEPTH_M, _PAST_DEPTH_FACTOR = 12.0, 1.5
_DEPTH_RAN_OUT = 0.6  # of the farthest reading; ground seen at a grazing angle ends well short of it


class Scene(NamedTuple):
    points_m: Floats  # rows x columns x (right, forward, up)
    measured: Mask  # by the depth camera


def scene_of(frame: Frame, space: FreeSpace, columns: int) -> Scene:
    """For the colour image shrunk to at most `columns`."""
    camera = frame.camera.at_most(columns)
    rays = pixel_rays(camera)
    depth_m = _wall_depth(camera, space, has_depth=frame.depth is not None)
    measured = np.zeros(depth_m.shape, bool)
    if frame.depth:
        measured_m = _registered(frame.depth, camera)
        measured = np.isfinite(measured_m)
        depth_m = _pushed_past(depth_m, float(measured_m.max(where=measured, initial=0.0)))
    ground_m = camera.mount.height_m / np.maximum(-rays[..., 2], 1e-6)
    depth_m = np.minimum(depth_m, ground_m)
    if frame.depth:
        depth_m[measured] = measured_m[measured]
    return Scene(camera.mount.position_m + rays * depth_m[..., None], measured)


def nearest_depth(points_m: Floats, camera: Camera) -> Floats:
    """The depth image of a cloud of local points: infinite where none falls."""
    pixels = np.rint(camera.project(points_m))
    inside = camera.contains(pixels)
    along_m = (points_m[inside] - camera.mount.position_m) @ camera.mount.local_from_optical[:, 2]
    columns, rows = pixels[inside].astype(np.intp).T
    depth_m = np.full(camera.height * camera.width, np.inf)
    np.minimum.at(depth_m, rows * camera.width + columns, along_m)
    return depth_m.reshape(camera.height, camera.width)


def _registered(depth: Depth, camera: Camera) -> Floats:
    """The depth image as the colour camera would see it."""
    points_m = RangeImage.of_depth(depth, round(depth.camera.height * camera.width / depth.camera.width)).points_m
    return nearest_depth(points_m.reshape(-1, 3), camera)


def _wall_depth(camera: Camera, space: FreeSpace, *, has_depth: bool) -> Floats:
    """The depth of an upright wall that stands where the known ground ends along each pixel's bearing."""
    bearings_rad = np.linspace(-np.pi, np.pi, _BEARINGS)
    ranges_m = np.arange(CELL_M, space.reach_m, CELL_M / 2)
    directions = np.column_stack([np.sin(bearings_rad), np.cos(bearings_rad)])
    cells = space.at(camera.mount.position_m[:2] + directions[:, None] * ranges_m[:, None])
    # Not the first obstacle: with ground in view behind it, that is too low to hide what stands farther off.
    ends_m = np.where(cells != Cell.UNKNOWN, ranges_m, 0.0).max(axis=1)
    ends_m = grey_closing(ends_m, _POLE_BEARINGS)  # nor does a pole hide it
    walls_m = np.where((ends_m > 0) & (ends_m < ranges_m[-1]), ends_m, FAR_M)
    if has_depth:  # which would have measured a wall there, as it does not a road behind its kerb
        stands_there = np.isin(cells, (Cell.BLOCKED, Cell.NO_RETURN)) & (ranges_m > ends_m[:, None] - _WALL_FOOT_M)
        walls_m = np.where(stands_there.any(axis=1), walls_m, np.maximum(walls_m, PAST_DEPTH_M))

    rays = pixel_rays(camera)
    wall_m = np.interp(bearings_of(rays), bearings_rad, walls_m)
    return np.asarray(wall_m / ranges_of(rays))


def _pushed_past(wall_m: Floats, farthest_m: float) -> Floats:
    """Ground that ends with the depth camera's range has no wall on it. Whatever is seen there lies beyond."""
    beyond_m = max(PAST_DEPTH_M, _PAST_DEPTH_FACTOR * farthest_m)
    return np.where(wall_m > _DEPTH_RAN_OUT * farthest_m, np.maximum(wall_m, beyond_m), wall_m)
