"""Finds the pavement in an RGB image.

DINOv2 tells which patches are one surface, and which look like the ground that the robot stands on. SigLIP names
the surfaces, so that the road is told from the pavement, and a crossing from the road.
"""

from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import softmax

from preact_nav_core.geometry import Floats, Image, Mask
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.observation import Frame
from preact_nav_core.perception import masks
from preact_nav_core.perception.dinov2 import PatchEncoder
from preact_nav_core.perception.siglip import Embedder
from preact_nav_core.perception.vocabulary import ABOVE_GROUND, SURFACES

_PATCH_COLUMNS, _NAMED_COLUMNS, _LABEL_COLUMNS = 36, 32, 160  # about 512 pixels across, for both networks

# All by trial, on development towns and on the real walks of docs/results.md.
_SKYLINE = 0.08  # of the image's height kept above the horizon: walls need some context
_SAMPLE_HALF_WIDTH_M, _SAMPLE_ROWS = 0.5, 2
_SURFACES_KEPT = 24
_ALIKE, _STILL_GROUND, _SAME_WALL = 0.5, 0.45, 0.62  # cosine similarities of DINOv2 patches
_SAME_SURFACE, _SAME_COLOUR = 0.1, 50.0  # how far a name spreads, in cosine and in Lab units
_OWN_AFFINITY = 0.1
_NO_WORD_LOGITS, _NO_WORD_WEIGHTS = (4.1, 9.0), (0.02, 1.0)
_SURELY, _MAYBE = 0.75, 0.12
_CROSSING_WEIGHT = 3  # against asphalt, since a crossing is half asphalt
_DARKER = 0.7
_LIGHT_PERCENTILE = 90
_ROAD_COLOUR = 12.0  # Lab units
_SOME_OF_THE_VIEW = 0.02
_SPECK_PIXELS = 2.5 * (_LABEL_COLUMNS / _PATCH_COLUMNS) ** 2


class GroundFinder:
    """Remembers the surfaces of one trip. The ground just ahead in its first frame is taken to be pavement."""

    def __init__(self, encoder: PatchEncoder, embedder: Embedder) -> None:
        self._encoder, self._embedder = encoder, embedder
        self._surfaces: deque[Floats] = deque(maxlen=_SURFACES_KEPT)
        self._pavement_is_asphalt: bool | None = None
        self._lightness = 0.0  # of the pavement, when it was last in view
        self._road_colour = np.full(3, np.inf)

    def __call__(self, frame: Frame) -> NDArray[np.uint8]:
        """A small image of `Cell` values: FREE for pavement, DROP for the road, BLOCKED for what stands on them."""
        camera = frame.camera.at_most(_LABEL_COLUMNS)
        on_ground_m = camera.ground_points(camera.pixels)
        below_horizon = np.isfinite(on_ground_m[..., 0])
        labels = np.zeros(below_horizon.shape, np.uint8)
        if not below_horizon.any():
            return labels
        top = max(int(below_horizon.any(axis=1).argmax() - _SKYLINE * camera.height), 0)
        rgb = frame.rgb[top * len(frame.rgb) // camera.height :]
        features = self._encoder(rgb, _rows(rgb, _PATCH_COLUMNS), _PATCH_COLUMNS)
        named = self._named(rgb, features)

        patch_m = cv2.resize(on_ground_m[top:], features.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        ahead = np.abs(patch_m[..., 0]) <= _SAMPLE_HALF_WIDTH_M
        ahead[:-_SAMPLE_ROWS] = False
        size = camera.width, camera.height - top
        paving, crossing, asphalt = np.moveaxis(named, -1, 0)
        if self._pavement_is_asphalt is None and ahead.any():
            # Where stripes or plain paving are in view, asphalt just ahead is a crossing or the road.
            other_ground = ((crossing > _SURELY / 2) | (paving > _SURELY)).mean() > 2 * _SOME_OF_THE_VIEW
            self._pavement_is_asphalt = bool(np.median((asphalt + crossing)[ahead]) > _MAYBE and not other_ground)
        if self._pavement_is_asphalt:  # names cannot tell this pavement from the road; only its looks can
            paving, crossing, asphalt = np.zeros((3, *paving.shape))
        upright = self._upright(features, np.isnan(patch_m[..., 0]))
        self._learn(features[ahead & ~upright & (crossing + asphalt < _MAYBE)])

        named_ground = (paving + crossing + asphalt > _SURELY) | (crossing > 2 * _MAYBE)
        ground = ((self._likeness(features) > _ALIKE) | named_ground) & ~upright
        small = np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), np.uint8)
        level = masks.tidied(cv2.resize(ground.astype(np.float32), size) > 0.5, small, _SPECK_PIXELS)
        road = masks.without_specks(self._road(small, paving, crossing, asphalt) & level, _SPECK_PIXELS / 2)
        labels[top:] = np.select([road, level], [Cell.DROP, Cell.FREE], Cell.BLOCKED)
        labels[top:] = masks.without_border(labels[top:], small)
        return np.asarray(labels * below_horizon)

    def _likeness(self, features: Floats) -> Floats:
        """To the ground that the robot has stood before."""
        if not self._surfaces:
            return np.zeros(features.shape[:-1])
        return np.asarray((features @ np.array(self._surfaces).T).max(axis=-1))

    def _upright(self, features: Floats, above_horizon: Mask) -> Mask:
        """From close by, a stone wall looks like paving. But it goes on above the horizon, and ground does not."""
        likeness = (features @ features[above_horizon].T).max(axis=-1, initial=0.0)
        return np.asarray(likeness > np.maximum(self._likeness(features), _SAME_WALL))

    def _road(self, rgb: Image, paving: Floats, crossing: Floats, asphalt: Floats) -> Mask:
        """Names blur at a kerb, so wherever there may be road, what is darker than the pavement counts as road."""
        lightness = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        names = cv2.resize(np.dstack([paving, crossing, asphalt]), lightness.shape[::-1])
        paving, crossing, asphalt = np.moveaxis(np.asarray(names, float), -1, 0)
        if (sure := paving > _SURELY).mean() > _SOME_OF_THE_VIEW:
            self._lightness = float(np.median(lightness[sure]))
        dark = lightness < _DARKER * (self._lightness or float(np.percentile(lightness, _LIGHT_PERCENTILE)))
        lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB).astype(np.float32)
        if (sure := dark & (asphalt + crossing > _SURELY)).mean() > _SOME_OF_THE_VIEW:
            self._road_colour = np.median(lab[sure], axis=0)
        dark &= lab[..., 0] < self._road_colour[0] / _DARKER  # at dusk, paving too is far darker than a stripe
        # A sliver of road at the picture's edge is too small to be named.
        has_road_colour = np.linalg.norm(lab - self._road_colour, axis=-1) < _ROAD_COLOUR
        may_be_road = has_road_colour | (crossing + asphalt > _MAYBE / 2)
        return np.asarray((dark & may_be_road) | (asphalt > paving + _CROSSING_WEIGHT * crossing))

    def _named(self, rgb: Image, features: Floats) -> Floats:
        """Each patch's probabilities of paving, crossing and road. SigLIP's patches are noisy, so they are
        averaged over the patches that are alike to DINOv2 and in colour."""
        words = np.vstack([*map(self._embedder.vocabulary, SURFACES), self._embedder.vocabulary(ABOVE_GROUND)])
        patches = self._embedder.patches(rgb, _rows(rgb, _NAMED_COLUMNS), _NAMED_COLUMNS)
        logits = self._embedder.scale * patches @ words.T
        shares = np.add.reduceat(softmax(logits, axis=-1), np.cumsum([0, *map(len, SURFACES)]), axis=-1)
        # A patch that matches no word holds the image's summary, not what is at its place.
        shares *= np.interp(logits.max(axis=-1, keepdims=True), _NO_WORD_LOGITS, _NO_WORD_WEIGHTS)

        size = features.shape[1::-1]
        flat = features.reshape(-1, features.shape[-1])
        lab = cv2.cvtColor(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2LAB).reshape(-1, 3)
        affinity = np.exp((flat @ flat.T - 1) / _SAME_SURFACE - cdist(lab, lab, "sqeuclidean") / (2 * _SAME_COLOUR**2))
        np.fill_diagonal(affinity, _OWN_AFFINITY)
        spread = cv2.resize(shares.astype(np.float32), size).reshape(len(flat), -1)
        for _ in range(2):
            spread = affinity @ spread / affinity.sum(axis=1, keepdims=True)
        return np.asarray((spread / spread.sum(axis=1, keepdims=True))[:, :-1].reshape(*features.shape[:2], -1))

    def _learn(self, samples: Floats) -> None:
        """Take the patches just ahead as ground, unless they are unlike any ground so far."""
        if self._surfaces:
            samples = samples[self._likeness(samples) > _STILL_GROUND]
        if len(samples):
            # The half that agrees best: the rest may be the edge of something standing there.
            agreement = samples @ samples.mean(axis=0)
            surface = samples[agreement >= np.median(agreement)].mean(axis=0)
            self._surfaces.append(surface / np.linalg.norm(surface))


def _rows(rgb: Image, columns: int) -> int:
    return max(round(columns * rgb.shape[0] / rgb.shape[1]), 2)
