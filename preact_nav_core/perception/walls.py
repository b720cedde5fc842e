"""The wall that runs beside the robot, and a picture of it as if seen from in front."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image, ranges_of
from preact_nav_core.perception.level_ground import mask_range_m
from preact_nav_core.perception.scene import Scene

_ABOVE_M = 1.2  # most of what stands before a wall is lower
_CELL_M = 0.2
_THICK_M = 0.15
_SHORTEST_M = 1.6
_NEAREST_M = 0.5
_DIRECTIONS_RAD = np.radians(np.arange(-60, 60.1, 1.0))  # one that faces the camera more needs no straightening
_RUNS_OUT, _GOES_ON_M = 0.7, 5.0
_GREY = (127, 127, 127)


@dataclass(frozen=True, eq=False)
class Wall:
    """In the local frame."""

    foot_m: Floats  # its point that is nearest to the camera, at the camera's height
    along: Floats  # a level unit vector, away from the robot
    distance_m: float
    is_left: bool
    seen_to_m: float  # along it, from its foot
    depth_ends_m: float  # the farthest that the camera measured anything

    def points_m(self, along_m: Floats, up_m: Floats) -> Floats:
        """From its foot."""
        return np.asarray(self.foot_m + along_m[..., None] * self.along + up_m[..., None] * np.array([0, 0, 1]))

    def gaps_m(self, points_m: Floats) -> Floats:
        return np.asarray(np.abs((points_m - self.foot_m)[..., :2] @ [self.along[1], -self.along[0]]))

    def may_go_on_to(self, point_m: Floats) -> bool:
        """Whether it was seen for as far as depth reaches, and this point of its plane is not much farther."""
        along_m = float((point_m - self.foot_m) @ self.along)
        return _RUNS_OUT * self.depth_ends_m < self.seen_to_m and -1 < along_m - self.seen_to_m < _GOES_ON_M

    def picture(self, rgb: Image, camera: Camera, points_m: Floats) -> Image:
        pixels = np.nan_to_num(camera.project(points_m), nan=-camera.width).astype(np.float32)
        return np.asarray(cv2.remap(rgb, pixels[..., 0], pixels[..., 1], cv2.INTER_CUBIC, borderValue=_GREY), np.uint8)


def find_wall(scene: Scene, camera: Camera, *, has_depth: bool) -> Wall | None:
    """The straight line that most tall things stand on: a Hough transform. Without depth, their feet place them."""
    is_placed = scene.measured if has_depth else ranges_of(scene.points_m) < mask_range_m(camera)
    eye_m = camera.mount.position_m
    tall_m = scene.points_m[is_placed & (scene.points_m[..., 2] > _ABOVE_M)][:, :2] - eye_m[:2]
    cells_m = np.unique(np.rint(tall_m / _CELL_M), axis=0) * _CELL_M
    best, wall = _SHORTEST_M / _CELL_M - 1, None
    for direction_rad in _DIRECTIONS_RAD.tolist() if len(cells_m) else ():
        along, right = np.array(
            [[math.sin(direction_rad), math.cos(direction_rad)], [math.cos(direction_rad), -math.sin(direction_rad)]]
        )
        offsets_m = np.sort(cells_m @ right)
        counts = np.searchsorted(offsets_m, offsets_m + 2 * _THICK_M) - np.arange(len(offsets_m))
        first = int(counts.argmax())
        offset_m = float(np.median(offsets_m[first : first + counts[first]]))
        if counts[first] > best and abs(offset_m) > _NEAREST_M:
            best, wall = counts[first], (along, right, offset_m)
    if wall is None:
        return None
    along, right, offset_m = wall
    on_it_m = tall_m[np.abs(tall_m @ right - offset_m) < 2 * _THICK_M]
    slope, offset_m = np.polyfit(on_it_m @ along, on_it_m @ right, 1).tolist()
    along, right = (each / math.hypot(1, slope) for each in (along + slope * right, right - slope * along))
    foot_m, depth_ends_m = eye_m + np.append(offset_m * right, 0), float(scene.points_m[is_placed][:, 1].max())
    seen_to_m = float(np.percentile(on_it_m @ along, 99))
    return Wall(foot_m, np.append(along, 0), abs(offset_m), offset_m < 0, seen_to_m, depth_ends_m)
