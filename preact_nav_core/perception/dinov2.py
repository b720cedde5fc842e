"""DINOv2: a feature for every patch of an image, alike for patches of one surface."""

import numpy as np

from preact_nav_core.devices import Placement, pretrained, torch, transformers
from preact_nav_core.geometry import Floats, Image
from preact_nav_core.pictures import IMAGENET, normalised, resized

_PATCH = 14
_LAYER_SHARES = (2 / 3, 5 / 6, 1)


class PatchEncoder:
    def __init__(self, name: str, placement: Placement) -> None:
        self._model = pretrained(transformers.AutoModel, name, dtype=placement.dtype).to(placement.device).eval()
        self._placement = placement
        self._layers = [round(share * self._model.config.num_hidden_layers) for share in _LAYER_SHARES]
        self.features_per_patch = len(self._layers) * self._model.config.hidden_size

    def __call__(self, rgb: Image, rows: int, columns: int) -> Floats:
        """Unit features, as rows x columns x layers x width. The last layer knows most of what a thing is."""
        small = resized(rgb, columns * _PATCH, rows * _PATCH)
        pixels = torch.from_numpy(normalised(small, IMAGENET))
        with torch.inference_mode():
            states = self._model(pixels.to(*self._placement), output_hidden_states=True).hidden_states
            tokens = self._model.layernorm(torch.stack([states[layer][0] for layer in self._layers], dim=1))
            features = torch.nn.functional.normalize(tokens[-rows * columns :].float(), dim=-1)
        return np.asarray(features.cpu().numpy().reshape(rows, columns, len(self._layers), -1))
