"""One picture with its geometry, and how a point in it becomes a detection."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image, Pose, ranges_of
from preact_nav_core.perception.boxes import Box
from preact_nav_core.perception.crops import Window
from preact_nav_core.perception.measurement import Detection, View
from preact_nav_core.perception.ranging import Range, ranged
from preact_nav_core.perception.scene import Scene
from preact_nav_core.perception.walls import Wall, find_wall
from preact_nav_core.pictures import decode, jpeg, shrink

_KEPT_PIXELS = 640  # the longer side of a kept view, and of a detection's picture


class Spot(NamedTuple):
    position_m: Floats  # local (right, forward, up)
    measured: bool  # by the depth camera
    interest: float = 0.0
    box: Box | None = None  # round the thing there, if a detector gave one


@dataclass(frozen=True, eq=False)
class Shot:
    rgb: Image
    camera: Camera
    has_depth: bool
    scene: Scene

    @classmethod
    def of(cls, view: View) -> "Shot":
        rgb = decode(view.jpeg)
        assert rgb is not None
        return cls(rgb, view.camera, view.has_depth, Scene(view.scene.points_m.astype(float), view.scene.measured))

    @cached_property
    def wall(self) -> Wall | None:
        return find_wall(self.scene, self.camera, has_depth=self.has_depth)

    def packed(self, pose: Pose, stamp_s: float) -> View:
        rgb = shrink(self.rgb, _KEPT_PIXELS)
        camera = self.camera.resized(rgb.shape[1], rgb.shape[0])
        scene = Scene(self.scene.points_m.astype(np.float16), self.scene.measured)
        return View(pose, stamp_s, jpeg(rgb, quality=92), camera, self.has_depth, scene)

    def spot_at(self, pixel: Floats) -> Spot:
        """The median in range of the points round it, as one may be a false match or the edge of something nearer."""
        scene = self.scene
        size = np.array(scene.measured.shape[::-1])
        column, row = np.minimum(pixel * size / [self.camera.width, self.camera.height], size - 1).astype(int)
        around = np.s_[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
        points_m, measured = scene.points_m[around].reshape(-1, 3), scene.measured[around].ravel()
        middle = np.argsort(ranges_of(points_m))[len(points_m) // 2]
        return Spot(points_m[middle], bool(measured[middle]))

    def detection(self, position_m: Floats, estimate: Range, area: Window, log_odds: float) -> Detection:
        right_m, forward_m, up_m = position_m.tolist()
        rows, columns = area
        box_px = columns.start, rows.start, columns.stop, rows.stop
        picture = shrink(self.rgb[area], _KEPT_PIXELS).copy()  # or it would keep the whole frame
        return Detection(box_px, math.atan2(right_m, forward_m), *estimate, up_m, log_odds, picture=picture)


def range_of(spot: Spot, camera: Camera, has_depth: bool) -> Range:
    return ranged(math.hypot(*spot.position_m[:2]), camera, has_depth=has_depth, measured=spot.measured)
