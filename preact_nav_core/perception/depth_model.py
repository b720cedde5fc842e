"""Depth Anything, of either version, relative or metric."""

import numpy as np

from preact_nav_core.devices import Placement, pretrained, torch, transformers
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Image
from preact_nav_core.pictures import IMAGENET, normalised, resized

_PATCH_COLUMNS = 37  # 518 pixels, as in its training


class DepthModel:
    def __init__(self, name: str, placement: Placement) -> None:
        if (kind := pretrained(transformers.AutoConfig, name).model_type) != "depth_anything":
            raise PreactError(f"perception.depth_model must name a Depth Anything model, but '{name}' is a {kind}.")
        model = pretrained(transformers.DepthAnythingForDepthEstimation, name, dtype=placement.dtype)
        self._model, self._placement = model.to(placement.device).eval(), placement

    def __call__(self, rgb: Image) -> Floats:
        """Inverse depth, of no known scale or offset."""
        config = self._model.config
        rows = max(round(_PATCH_COLUMNS * rgb.shape[0] / rgb.shape[1]), 2)
        pixels = normalised(resized(rgb, _PATCH_COLUMNS * config.patch_size, rows * config.patch_size), IMAGENET)
        with torch.inference_mode():
            depth = self._model(torch.from_numpy(pixels).to(*self._placement)).predicted_depth[0].float().cpu().numpy()
        return np.asarray(1 / depth.clip(min=1e-2) if config.depth_estimation_type == "metric" else depth)
