"""DINOv2: a feature for every patch of an image, alike for patches of one surface."""

from preact_nav_core.geometry import Floats, Image
from preact_nav_core.perception.networks.runtime import Network
from preact_nav_core.pictures import IMAGENET, normalised, resized

_PATCH = 14


class PatchEncoder:
    def __init__(self, network: Network) -> None:
        self._network = network
        self.features_per_patch: int = network.facts["features_per_patch"]

    def __call__(self, rgb: Image, rows: int, columns: int) -> Floats:
        """Unit features, as rows x columns x layers x width. The last layer knows most of what a thing is."""
        [tokens] = self._network.run("features", normalised(resized(rgb, columns * _PATCH, rows * _PATCH), IMAGENET))
        return tokens[-rows * columns :].reshape(rows, columns, *tokens.shape[1:])
