"""Where a network runs, and what makes it fast there without changing what it computes."""

import math
from collections.abc import Callable
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.models.esm.modeling_esm import EsmLayer

_ATTENTION = "pssmkit_blocks"
_SCORES_PER_BLOCK = 2**18  # stays within a core's cache
_LARGEST_TOTAL = 1e30  # safely within bfloat16's range, as is its inverse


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
    """Attention as plain products, a few heads at a time. ``mask`` is true for tokens, and false for padding.

    Without AMX, Torch's fused attention is no faster in bfloat16 than in float32; this takes half its time.
    Most of the gain is in the softmax, which here neither subtracts a row's maximum nor divides the row.
    """
    count, heads, length, size = query.shape
    # Beside the weighted sums, a column of ones gives the totals of the weights.
    extended = torch.nn.functional.pad(value, (0, 1), value=1.0)
    if mask is not None:
        extended *= mask[:, None, :, None]
    parts = [part.flatten(0, 1) for part in (query, key, extended)]
    sums = torch.empty_like(parts[-1])
    step = max(1, _SCORES_PER_BLOCK // length**2)
    block = query.new_empty(min(step, count * heads), length, length)
    for queries, keys, values, target in zip(*(part.split(step) for part in (*parts, sums)), strict=True):
        scores = block[: len(queries)].baddbmm_(queries, keys.mT, beta=0, alpha=scaling / math.log(2))
        torch.bmm(scores.exp2_(), values, out=target)
    totals = sums[..., size:]
    if totals.min() > 1 / _LARGEST_TOTAL and totals.max() < _LARGEST_TOTAL:
        output = (sums[..., :size] / totals).view(query.shape)
    else:
        visible = None if mask is None else mask[:, None, None, :].bool()
        output = torch.nn.functional.scaled_dot_product_attention(query, key, value, visible, scale=scaling)
    return output.transpose(1, 2), None
