"""The small grey pictures, free of distortion, in which motion is measured."""

from dataclasses import replace

import cv2
import numpy as np

from preact_nav_core.geometry import Camera, Floats, Image

_LONGEST_PX = 640


class Lens:
    def __init__(self, camera: Camera) -> None:
        scale = min(_LONGEST_PX / max(camera.width, camera.height), 1)
        small = camera.resized(round(camera.width * scale), round(camera.height * scale))
        self.pinhole = replace(small, model="plumb_bob", distortion=())
        self._sources = None
        if small != self.pinhole:
            self._sources = small.project(self.pinhole.rays(small.pixels) + small.mount.position_m).astype(np.float32)

    def grey(self, bgr: Image) -> Image:
        size = self.pinhole.width, self.pinhole.height
        grey = cv2.resize(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)
        if self._sources is not None:
            columns, rows = cv2.split(self._sources)
            grey = cv2.remap(grey, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(grey, np.uint8)


def optical_rays(camera: Camera, pixels: Floats) -> Floats:
    """(right, down, 1)."""
    return np.asarray(camera.rays(pixels) @ camera.mount.local_from_optical)
