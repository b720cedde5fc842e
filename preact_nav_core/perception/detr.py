"""DETR: boxes round the everyday things that it was taught, such as people, cars and benches."""

from itertools import product
from typing import Any

import numpy as np
from scipy.special import logit

from preact_nav_core.devices import Placement, pretrained, torch, transformers
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Image
from preact_nav_core.perception.boxes import Box, corners_of
from preact_nav_core.pictures import IMAGENET, normalised, resized

_WORTH_KEEPING = 0.3
# COCO's list of 91 has these too, but none of its pictures was labelled with them.
_NEVER_TAUGHT = {"street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window", "desk", "door", "blender"}


class KnownThings:
    def __init__(self, name: str, placement: Placement) -> None:
        config = pretrained(transformers.AutoConfig, name)
        if config.model_type != "detr":
            raise PreactError(f"perception.detector_model must name a DETR, but '{name}' is a {config.model_type}.")
        options = _without_timm(config) | {"config": config, "dtype": placement.dtype}
        self._model = pretrained(transformers.DetrForObjectDetection, name, **options).to(placement.device).eval()
        self._placement, self._names = placement, config.id2label
        self.kinds = frozenset(self._names.values()) - _NEVER_TAUGHT

    def __call__(self, rgb: Image, longer_side: int) -> tuple[Box, ...]:
        """A picture that is wider than 16:9 is given more columns, up to twice as many, so as to keep its rows."""
        size = np.array(rgb.shape[1::-1])
        scale = longer_side / size.max() * np.clip(size.max() / size.min() * 9 / 16, 1, 2)
        width, height = np.maximum(np.rint(size * scale), 1).astype(int).tolist()
        pixels = torch.from_numpy(normalised(resized(rgb, width, height), IMAGENET))
        with torch.inference_mode():
            found = self._model(pixels.to(*self._placement))
        probabilities = found.logits[0].float().softmax(dim=-1)[:, :-1].cpu().numpy()  # the last is for nothing
        corners = corners_of(found.pred_boxes[0].float().cpu().numpy())
        return tuple(
            Box(corners[query], float(logit(min(probabilities[query, label], 1 - 1e-4))), self._names[label])
            for query, label in np.argwhere(probabilities > _WORTH_KEEPING).tolist()
        )


def _without_timm(config: Any) -> dict[str, Any]:
    """The published weights are named for timm, which needs torchvision. transformers has the same ResNet."""
    if getattr(config.backbone_config, "backbone", None) != "resnet50":
        return {}
    config.backbone_config = transformers.ResNetConfig(out_features=["stage4"])
    names = {r"model\.conv1\.": "model.embedder.embedder.convolution."}
    names[r"model\.bn1\."] = "model.embedder.embedder.normalization."
    for stage, (index, (old, new)) in product(range(4), enumerate([("conv", "convolution"), ("bn", "normalization")])):
        before, after = rf"layer{stage + 1}\.(\d)", rf"encoder.stages.{stage}.layers.\1"
        names[rf"{before}\.downsample\.{index}\."] = f"{after}.shortcut.{new}."
        names |= {rf"{before}\.{old}{layer + 1}\.": f"{after}.layer.{layer}.{new}." for layer in range(3)}
    return {"key_mapping": names}
