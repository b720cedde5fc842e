"""Tells pavement, crossing and road apart, by a small head on DINOv2's patches.

The head is fitted to simulated streets alone, by `scripts/fit_surfaces`.
"""

from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Floats, Image

if TYPE_CHECKING:
    from preact_nav_core.perception.networks.dinov2 import PatchEncoder

BUILT_IN_HEAD = Path(__file__).with_name("surface_head.npz")
PATCH_COLUMNS, _LABEL_COLUMNS = 36, 160
_SKYLINE = 0.12  # of the image's height kept above the horizon: the ground is known by what stands beside it


class Named(IntEnum):
    """The head's outputs."""

    PAVEMENT = 0
    CROSSING = 1
    ROAD = 2
    OTHER = 3


class Patches(NamedTuple):
    """The part of a picture that may show ground. `camera` is a small copy, and that part is its rows from `top` on."""

    camera: Camera
    top: int
    rgb: Image
    features: Floats  # rows x columns x layers x width

    def enlarged(self, values: ArrayLike) -> Floats:
        """From patches to the pixels of `camera`, with zeros above `top`."""
        below = cv2.resize(np.asarray(values, np.float32), (self.camera.width, self.camera.height - self.top))
        return np.concatenate([np.zeros((self.top, *below.shape[1:]), np.float32), below])


def patches_of(rgb: Image, camera: Camera, encoder: "PatchEncoder") -> Patches | None:
    """None if the camera sees no ground."""
    camera = camera.at_most(_LABEL_COLUMNS)
    shows_ground = np.isfinite(camera.ground_points(camera.pixels)[..., 0]).any(axis=1)
    if not shows_ground.any():
        return None
    top = max(int(shows_ground.argmax() - _SKYLINE * camera.height), 0)
    rgb = rgb[top * len(rgb) // camera.height :]
    rows = max(round(PATCH_COLUMNS * rgb.shape[0] / rgb.shape[1]), 2)
    return Patches(camera, top, rgb, encoder(rgb, rows, PATCH_COLUMNS))


class SurfaceHead:
    """A perceptron with one hidden layer."""

    def __init__(self, path: Path, inputs: int) -> None:
        try:
            with np.load(path) as file:
                self._hidden_weights, self._hidden_bias = file["hidden_weights"], file["hidden_bias"]
                self._weights, self._bias = file["weights"], file["bias"]
        except (OSError, ValueError, KeyError, EOFError, TypeError, BadZipFile) as error:
            raise PreactError(f"perception.surface_head: '{path}' cannot be read as a head: {error}") from error
        if (len(self._hidden_weights), len(self._bias)) != (inputs, len(Named)):
            raise PreactError(
                f"The surface head '{path}' was fitted to another perception.ground_model. "
                "Fit one with scripts/fit_surfaces, and name it in perception.surface_head."
            )

    def __call__(self, features: Floats) -> Floats:
        """Each patch's probability of each `Named` surface."""
        hidden = features.reshape(*features.shape[:2], -1) @ self._hidden_weights + self._hidden_bias
        return np.asarray(softmax(hidden.clip(min=0) @ self._weights + self._bias, axis=-1))


@cache
def surface_head(name: str, inputs: int) -> SurfaceHead:
    return SurfaceHead(Path(name).expanduser() if name else BUILT_IN_HEAD, inputs)
