"""Quicker attention for one new token on a CPU."""

from types import SimpleNamespace
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_NAME = "sdpa_folded"
_UNGROUPED: Any = SimpleNamespace(is_causal=False)


def fold_attention(model: Any) -> None:
    text = getattr(model.config, "text_config", None)
    if model.device.type == "cpu" and text and text._attn_implementation == "sdpa":
        AttentionInterface.register(_NAME, _folded)
        AttentionMaskInterface.register(_NAME, sdpa_mask)
        model.set_attn_implementation({"text_config": _NAME})


def _folded(module: Any, query: torch.Tensor, key: torch.Tensor, *rest: Any, **options: Any) -> tuple[Any, None]:
    """Heads that share keys are passed as several queries of one head. torch's bfloat16 kernel is slow for one."""
    batch, heads, length, width = query.shape
    if length > 1 or options.get("position_bias") is not None:
        return sdpa_attention_forward(module, query, key, *rest, **options)[0], None
    folded = query.reshape(batch, key.shape[1], -1, width)
    options["is_causal"] = False
    output, _ = sdpa_attention_forward(_UNGROUPED, folded, key, *rest, **options)
    return output.transpose(1, 2).reshape(batch, 1, heads, -1), None
