"""The picture by which SigLIP judges one spot."""

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Image
from preact_nav_core.perception.crops import BACKGROUND_GREY, Window
from preact_nav_core.perception.shots import Shot, Spot
from preact_nav_core.perception.spots import THING_M

CROP_M = 2.8  # by trial on development towns
_IN_THE_WALL_M = 0.25
_WALL_CROP_M, _WALL_CROP_PIXELS = (2.2, 2.6), 160  # a doorway with its frame
_SLANTED = 1.2  # along the wall, over the distance to it


def close_up(shot: Shot, spot: Spot, area: Window) -> Image:
    """With depth, whatever is nearer or farther is greyed out, so that a neighbour's colour does not count."""
    if not shot.has_depth:
        return shot.rgb[area]
    if (straightened := _from_in_front(shot, spot)) is not None:
        return straightened
    belongs = np.linalg.norm(shot.scene.points_m[..., :2] - spot.position_m[:2], axis=-1) < 1.5 * THING_M
    mask = cv2.resize(cv2.dilate(belongs.astype(np.uint8), np.ones((3, 3))), shot.rgb.shape[1::-1])
    return np.where(mask[area][..., None] > 0, shot.rgb[area], np.uint8(BACKGROUND_GREY))


def share_in_view(camera: Camera, spot: Spot) -> float:
    """Of a line across a thing at this spot."""
    across_m = np.linspace(-THING_M / 2, THING_M / 2, 7)[:, None] * [1, 0, 0]
    return float(camera.contains(camera.project(spot.position_m + across_m)).mean())


def _from_in_front(shot: Shot, spot: Spot) -> Image | None:
    """A door that is seen along its wall is a sliver."""
    wall = shot.wall
    if not (wall and spot.measured and wall.gaps_m(spot.position_m) < _IN_THE_WALL_M):
        return None
    middle_m = float((spot.position_m - wall.foot_m) @ wall.along)
    if middle_m < _SLANTED * wall.distance_m:
        return None
    width_m, height_m = _WALL_CROP_M
    foot_m = max(float(spot.position_m[2]) - 0.75 * height_m, 0.0) - float(wall.foot_m[2])
    across = np.linspace(-0.5, 0.5, _WALL_CROP_PIXELS)
    along_m, up_m = np.meshgrid(middle_m + width_m * (across if wall.is_left else -across), (0.5 - across) * height_m)
    return wall.picture(shot.rgb, shot.camera, wall.points_m(along_m, foot_m + up_m))
