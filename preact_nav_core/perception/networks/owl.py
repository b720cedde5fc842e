"""OWL-ViT: a box and an embedding for each part of a picture, in which any words can then be looked up."""

from functools import lru_cache

import numpy as np

from preact_nav_core.geometry import Floats, Image
from preact_nav_core.perception.boxes import Proposals, corners_of
from preact_nav_core.perception.networks.runtime import Network
from preact_nav_core.pictures import CLIP, normalised, resized


class AnyThings:
    def __init__(self, network: Network) -> None:
        self._network = network
        self.query = lru_cache(maxsize=64)(self._query)

    def __call__(self, rgb: Image) -> Proposals:
        """The picture keeps its shape, which saves the work on a square's padding."""
        side, patch = self._network.facts["image_size"], self._network.facts["patch_size"]
        patches = np.rint(np.array(rgb.shape[1::-1]) / max(rgb.shape) * side / patch)
        width, height = (patches.clip(min=2).astype(int) * patch).tolist()
        boxes, weights, bias = self._network.run("boxes", normalised(resized(rgb, width, height), CLIP))
        return Proposals(corners_of(boxes), weights.astype(np.float16), bias)

    def _query(self, phrase: str) -> Floats:
        return np.asarray(self._network.run("text", self._network.tokens(f"a photo of a {phrase}"))[0][0])
