"""Runs a definition as it is: on a GPU, or where ONNX Runtime is not wanted or not to be had."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.devices import Placement, torch
from preact_nav_core.geometry import Floats
from preact_nav_core.perception.networks import definitions
from preact_nav_core.perception.networks.runtime import Role, assets_folder


class InTorch:
    def __init__(self, role: Role, name: str, placement: Placement) -> None:
        self._definition: definitions.Definition = getattr(definitions, role)(name, placement.dtype)
        self._definition.model.to(placement.device).eval()
        self._placement, self.facts = placement, self._definition.facts

    @property
    def folder(self) -> Path:
        samples = [each.flatten()[:16].tolist() for each in self._definition.model.parameters()]
        return assets_folder() / f"weights-{hashlib.sha256(repr(samples).encode()).hexdigest()[:16]}"

    def load(self) -> None:
        """It is loaded whole."""

    def run(self, graph: str, given: NDArray[Any]) -> list[Floats]:
        device, dtype = self._placement
        tensor = torch.from_numpy(given)
        with torch.inference_mode():
            outputs = self._definition.graphs[graph].forward(
                tensor.to(device, dtype if tensor.is_floating_point() else None)
            )
            return [each.float().cpu().numpy() for each in outputs]

    def tokens(self, text: str) -> NDArray[np.int64]:
        return np.array([self._definition.tokenizer.encode(text).ids], np.int64)
