"""DINOv2: a feature for every patch of an image, alike for patches of one surface."""

import cv2
import numpy as np

from preact_nav_core.devices import Placement, pretrained, torch, transformers
from preact_nav_core.geometry import Floats, Image

_PATCH = 14
# ImageNet's, as in its training.
_MEAN, _STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


class PatchEncoder:
    def __init__(self, name: str, placement: Placement) -> None:
        self._model = pretrained(transformers.AutoModel, name, dtype=placement.dtype).to(placement.device).eval()
        self._placement = placement

    def __call__(self, rgb: Image, rows: int, columns: int) -> Floats:
        """Unit features, as rows x columns x width."""
        small = cv2.resize(rgb, (columns * _PATCH, rows * _PATCH), interpolation=cv2.INTER_AREA)
        pixels = torch.from_numpy((small / 255 - _MEAN) / _STD).permute(2, 0, 1)[None]
        with torch.inference_mode():
            tokens = self._model(pixels.to(*self._placement)).last_hidden_state[0, -rows * columns :]
            features = torch.nn.functional.normalize(tokens.float(), dim=-1)
        return np.asarray(features.cpu().numpy().reshape(rows, columns, -1))
