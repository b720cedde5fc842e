"""Steps of a network, in forms with the same results that ONNX Runtime runs faster."""

from contextlib import AbstractContextManager
from typing import Any
from unittest import mock

from preact_nav_core.devices import torch, transformers

_BATCH_NORM_EPSILON = 1e-5
_interpolate = torch.nn.functional.interpolate


def resizing_by_matrices() -> AbstractContextManager[Any]:
    """For position embeddings, whose hundreds of channels can share two small matrices."""
    return mock.patch.object(torch.nn.functional, "interpolate", _by_matrices)


def fuse_attention(module: torch.nn.Module) -> None:
    """Each of its tokens must attend to all the others."""
    transformers.AttentionInterface.register("fused_for_onnx", _fused)
    if config := getattr(module, "config", None):
        config._attn_implementation = "fused_for_onnx"


def fold_batch_norms(module: torch.nn.Module) -> None:
    """Into a ResNet's convolutions. The runtime cannot fold DETR's own kind, nor fuse anything that follows one."""
    layers: list[Any] = [each for each in module.modules() if hasattr(each, "convolution")]
    for layer in layers:
        convolution, norm = layer.convolution, getattr(layer, "normalization", None)
        if norm and hasattr(norm, "running_var"):
            statistics = norm.running_mean, norm.running_var, _BATCH_NORM_EPSILON
            convolution.weight, convolution.bias = torch.nn.utils.fuse_conv_bn_weights(
                convolution.weight, convolution.bias, *statistics, norm.weight, norm.bias
            )
            layer.normalization = torch.nn.Identity()


def _by_matrices(grid: torch.Tensor, size: Any = None, **options: Any) -> torch.Tensor:
    if size is None or options.get("mode") != "bicubic":
        resized: torch.Tensor = _interpolate(grid, size, **options)
        return resized
    down, across = (
        _interpolate(torch.eye(before)[None, None], (after, before), **options)[0, 0]
        for before, after in zip(grid.shape[2:], size, strict=True)
    )
    rows = down @ grid.permute(0, 2, 3, 1).flatten(2)
    return torch.matmul(across, rows.unflatten(2, (grid.shape[3], -1))).permute(0, 3, 1, 2)


def _fused(
    _: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    *__: Any,
    scaling: float,
    **___: Any,
) -> tuple[torch.Tensor, None]:
    heads = query.shape[1]
    joined = [each.transpose(1, 2).flatten(2) for each in (query, key, value)]
    attended = torch.onnx.ops.symbolic(
        "com.microsoft::MultiHeadAttention",
        joined,
        {"num_heads": heads, "scale": scaling},
        dtype=torch.float32,
        shape=joined[0].shape,
        version=1,
    )
    return attended.unflatten(2, (heads, -1)), None
