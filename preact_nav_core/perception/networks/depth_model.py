"""Depth Anything, of either version, relative or metric."""

from preact_nav_core.geometry import Floats, Image
from preact_nav_core.perception.networks.runtime import Network
from preact_nav_core.pictures import IMAGENET, normalised, resized

_PATCH_COLUMNS = 37  # 518 pixels, as in its training


class DepthModel:
    def __init__(self, network: Network) -> None:
        self._network = network

    def __call__(self, rgb: Image) -> Floats:
        """Inverse depth, of no known scale or offset."""
        patch = self._network.facts["patch_size"]
        rows = max(round(_PATCH_COLUMNS * rgb.shape[0] / rgb.shape[1]), 2)
        [depth] = self._network.run("depth", normalised(resized(rgb, _PATCH_COLUMNS * patch, rows * patch), IMAGENET))
        return 1 / depth.clip(min=1e-2) if self._network.facts["is_metric"] else depth
