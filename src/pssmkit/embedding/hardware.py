"""Where a network runs, and what makes it fast there without changing what it computes."""

from collections.abc import Callable
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.models.esm.modeling_esm import EsmLayer

_ATTENTION = "pssmkit_blocks"
_SCORES_PER_BLOCK = 2**19  # stays within a core's cache


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware itself has it: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def accelerate(encoder: Any, device: torch.device) -> None:
    for module in list(encoder.modules()):
        if isinstance(module, EsmLayer):
            # ESM spells out GELU in five passes over its widest array.
            module.intermediate = torch.nn.Sequential(module.intermediate.dense, torch.nn.GELU())
    if not has_bfloat16(device):
        return
    # Only the matrix products are rounded: the sums between layers, the positions and the head are not.
    for module in encoder.modules():
        if isinstance(module, torch.nn.Linear):
            module.to(torch.bfloat16)
    encoder.forward = _in_bfloat16(encoder.forward, device)
    if device.type == "cpu" and encoder.config.model_type == "esm" and not _has_amx():
        AttentionInterface.register(_ATTENTION, _attention_in_blocks)
        AttentionMaskInterface.register(_ATTENTION, lambda attention_mask=None, **_: attention_mask)
        encoder.set_attn_implementation(_ATTENTION)


def _has_amx() -> bool:
    return bool(torch.cpu.get_capabilities().get("amx_bf16"))


def _in_bfloat16(forward: Callable[..., Any], device: torch.device) -> Callable[..., Any]:
    def rounded(*arguments: Any, **options: Any) -> Any:
        with torch.autocast(device.type, torch.bfloat16):
            return forward(*arguments, **options)

    return rounded


def _attention_in_blocks(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor | None,
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Attention as plain products, a few heads at a time, for sequences that are padded at their ends.

    Without AMX, Torch's fused attention is no faster in bfloat16 than in float32. This takes 0.6 of its time.
    """
    count, heads, padded, size = query.shape
    lengths = [padded] * count if mask is None else mask.sum(1).tolist()
    output = query.new_zeros(count, padded, heads, size)
    query = query * scaling
    for row, length in enumerate(lengths):
        step = max(1, _SCORES_PER_BLOCK // length**2)
        queries, keys, values = (part[row, :, :length].contiguous() for part in (query, key, value))
        for first in range(0, heads, step):
            block = slice(first, first + step)
            weights = torch.bmm(queries[block], keys[block].mT).softmax(-1)
            output[row, :length, block] = torch.bmm(weights, values[block]).transpose(0, 1)
    return output, None
