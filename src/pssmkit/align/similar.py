"""Listing the words that score well against some rows of a profile."""

import numpy as np

from pssmkit.runtime.jit import kernel


@kernel
def similar_words(scores: np.ndarray, shape: np.ndarray, threshold: int, work: np.ndarray) -> int:
    """Put in ``work[0]`` the words that reach the threshold: each first half, with the best second halves."""
    half = len(shape) // 2
    slack = -threshold
    for offset in shape:
        slack += _highest(scores[offset])
    if slack < 0:
        return 0
    words, ranked, reach = work[0], work[1], work[2]
    heads, head_losses, tails, tail_losses = work[4], work[5], work[6], work[7]
    head_count = _part_words(scores, shape[:half], slack, heads, head_losses, work[1], work[2])
    tail_count = _part_words(scores, shape[half:], slack, tails, tail_losses, work[1], work[2])
    for loss in range(slack + 2):
        reach[loss] = 0
    for k in range(tail_count):
        reach[tail_losses[k] + 1] += 1
    for loss in range(slack):
        reach[loss + 1] += reach[loss]
    for k in range(tail_count):
        ranked[reach[tail_losses[k]]] = tails[k]
        reach[tail_losses[k]] += 1
    count, base = 0, 20 ** (len(shape) - half)
    for k in range(head_count):
        more, head, free = (
            min(reach[slack - head_losses[k]], len(words) - count),
            heads[k] * base,
            words[count:],
        )
        for tail in range(more):
            free[tail] = head + ranked[tail]
        count += more
    return count


@kernel
def _highest(scores: np.ndarray) -> int:
    top = -128
    for score in scores:
        top = max(top, score)
    return top


@kernel
def _part_words(
    scores: np.ndarray,
    offsets: np.ndarray,
    slack: int,
    words: np.ndarray,
    losses: np.ndarray,
    shorter: np.ndarray,
    shorter_losses: np.ndarray,
) -> int:
    """List the words on ``offsets`` that score within ``slack`` of the best, and what each loses."""
    words[0], losses[0], count = 0, 0, 1
    for offset in offsets:
        row, before = scores[offset], count
        top, count = _highest(row), 0
        for k in range(before):
            shorter[k], shorter_losses[k] = words[k], losses[k]
        for letter in range(20):
            if top - row[letter] <= slack:
                for k in range(before):
                    loss = shorter_losses[k] + top - row[letter]
                    words[np.uint64(count)], losses[np.uint64(count)] = shorter[k] * 20 + letter, loss
                    count += loss <= slack
    return count
