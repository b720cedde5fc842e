"""SigLIP: words, crops and every patch of an image, in one embedding space."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from preact_nav_core.geometry import Floats, Image
from preact_nav_core.perception.networks.runtime import Network
from preact_nav_core.pictures import normalised, resized

PATCH = 16
_CROP_PIXELS = 160  # half the work of the native 224, and signs stay readable
_STATISTICS = (0.5,) * 3, (0.5,) * 3


class Embedder:
    """All embeddings have unit length. `scale` times a cosine, plus `bias`, is SigLIP's own logit."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.scale: float = network.facts["scale"]
        self.bias: float = network.facts["bias"]
        self._thing = lru_cache(maxsize=1024)(self._embedded)
        self.vocabulary = lru_cache(maxsize=16)(self._vocabulary)

    def things(self, phrases: tuple[str, ...]) -> Floats:
        return np.array([self._thing(phrase) for phrase in phrases])

    def crops(self, images: Sequence[Image]) -> Floats:
        tokens = np.vstack([self._tokens(image, _CROP_PIXELS, _CROP_PIXELS) for image in images])
        return self._network.run("pooled", tokens)[0]

    def patches(self, image: Image, rows: int, columns: int) -> Floats:
        """Rows x columns x width. The pooling head, given one patch at a time, says what that patch shows."""
        [tokens] = self._tokens(image, columns * PATCH, rows * PATCH)
        return self._network.run("pooled", tokens[:, None])[0].reshape(rows, columns, -1)

    def _vocabulary(self, phrases: tuple[str, ...]) -> Floats:
        """As `things`, but kept on disk: hundreds of phrases take a CPU a minute."""
        path = self._network.folder / f"words-{hashlib.sha256(repr(phrases).encode()).hexdigest()[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):
            kept: Floats = np.load(path)
            return kept
        embeddings = np.array([self._embedded(phrase) for phrase in phrases])
        with suppress(OSError):  # a robot's disk may be read-only
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, embeddings)
        return embeddings

    def _embedded(self, phrase: str) -> Floats:
        return np.asarray(self._network.run("text", self._network.tokens(f"a photo of a {phrase}."))[0][0])

    def _tokens(self, image: Image, width: int, height: int) -> Floats:
        return self._network.run("tokens", normalised(resized(image, width, height), _STATISTICS))[0]
