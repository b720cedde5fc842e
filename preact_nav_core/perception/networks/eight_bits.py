"""Linear layers in eight bits, for export to ONNX Runtime. They need no pictures to be calibrated on.

A few channels and a few tokens of a vision transformer are far larger than the rest, which one scale would round to
nothing. So each token gets a scale of its own, and a rotation spreads each channel over many, as in QuaRot (Ashkboos et
al., 2024).
"""

import scipy.linalg

from preact_nav_core.devices import torch

_ROTATED_TOGETHER = 32
_LARGEST_WEIGHT = 64  # without VNNI, x86 adds two products in 16 bits


class EightBitLinear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.rotation = torch.nn.Buffer(
            torch.tensor(scipy.linalg.hadamard(_ROTATED_TOGETHER) / _ROTATED_TOGETHER**0.5, dtype=torch.float32)
        )
        weights = self._rotated(linear.weight.detach())
        self.scales = torch.nn.Buffer(weights.abs().amax(dim=1).clamp(min=1e-12) / _LARGEST_WEIGHT)
        self.weights = torch.nn.Buffer((weights.T / self.scales).round().to(torch.int8).contiguous())
        self.bias = linear.bias

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        tokens = self._rotated(tokens)
        sizes = tokens.abs().amax(dim=-1, keepdim=True) + 1e-12
        product = torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (tokens / sizes, self.weights, self.scales),
            dtype=torch.float32,
            shape=(*tokens.shape[:-1], len(self.scales)),
            version=1,
        )
        return product * sizes if self.bias is None else product * sizes + self.bias

    def _rotated(self, rows: torch.Tensor) -> torch.Tensor:
        return (rows.reshape(-1, _ROTATED_TOGETHER) @ self.rotation).reshape(rows.shape)


def put_in_eight_bits(module: torch.nn.Module) -> None:
    for name, layer in [*module.named_modules()]:
        if isinstance(layer, torch.nn.Linear) and layer.in_features % _ROTATED_TOGETHER == 0:
            module.set_submodule(name, EightBitLinear(layer))
