"""Cutting long proteins into overlapping windows, and grouping sequences of like length."""

import math
from collections.abc import Sequence
from typing import NamedTuple

# Both are part of what models.POOLING names: stored models depend on them.
LONGEST_WINDOW = 1022
_OVERLAP_SHARE = 8

_LEAST_FILLED = 0.9  # padding costs as much as residues do


class Window(NamedTuple):
    """The residues that the model reads at once, and those among them whose values are kept."""

    read: slice
    kept: slice


def windows(length: int, longest: int) -> list[Window]:
    """The fewest windows of like size that cover a protein. Each keeps the near half of an overlap."""
    margin = math.ceil(longest / _OVERLAP_SHARE / 2)
    inner = length - 2 * margin
    count = 1 if length <= longest else math.ceil(inner / (longest - 2 * margin))
    cuts = [margin + inner * number // count for number in range(1, count)]
    return [
        Window(slice(max(0, start - margin), min(length, end + margin)), slice(start, end))
        for start, end in zip([0, *cuts], [*cuts, length], strict=True)
    ]


def batches_by_length(lengths: Sequence[int], most_residues: int) -> list[list[int]]:
    """Positions, longest first, in batches that hold at most ``most_residues`` when padded, or one sequence."""
    batches: list[list[int]] = []
    for position in sorted(range(len(lengths)), key=lambda position: -lengths[position]):
        padded = lengths[batches[-1][0]] if batches else math.inf
        if lengths[position] >= _LEAST_FILLED * padded and (len(batches[-1]) + 1) * padded <= most_residues:
            batches[-1].append(position)
        else:
            batches.append([position])
    return batches
