"""The word index: every position of some pages, filed under the word that starts there."""

from typing import NamedTuple

import numpy as np

from pssmkit.align.masking import MASKED
from pssmkit.runtime.jit import kernel

Shape = tuple[int, ...]
"""The offsets of a word's letters. Spaces make the words of neighbouring positions less alike."""

_RUN = 2048  # positions at a time, so that their cache misses overlap


class WordIndex(NamedTuple):
    letters: np.ndarray
    shape: Shape
    bounds: np.ndarray
    """The positions of word w, a number in base 20, are ``positions[bounds[w] : bounds[w + 1]]``."""
    positions: np.ndarray


def shape_for(residues: int) -> Shape:
    """Longer words pay once there are a few positions for each."""
    if residues < 2_000_000:
        return (0, 1, 3, 4)
    return (0, 1, 3, 5, 6) if residues < 40_000_000 else (0, 1, 3, 5, 8, 9)


def index_bytes(shape: Shape, letters: int) -> int:
    return 4 * 20 ** len(shape) + 5 * letters


def index_words(letters: np.ndarray, shape: Shape, *, masked_too: bool = False) -> WordIndex:
    bounds = np.zeros(20 ** len(shape) + 3, np.uint32)
    positions = np.zeros(len(letters) + 1, np.uint32)
    kept_bits = MASKED - 1 if masked_too else 255
    _file(letters, np.array(shape), kept_bits, bounds, positions, np.empty((3, _RUN), np.uint32))
    return WordIndex(letters, shape, bounds, positions)


@kernel
def _file(
    letters: np.ndarray,
    shape: np.ndarray,
    kept_bits: int,
    bounds: np.ndarray,
    positions: np.ndarray,
    work: np.ndarray,
) -> None:
    """A counting sort. Words with an unusual letter all go to one spare slot, past the last word."""
    words, highest, slots = work[0], work[1], work[2]
    unusual = len(bounds) - 3
    starts = len(letters) - shape[-1]
    for filing in range(2):
        tallies = bounds[2 - filing :]
        for first in range(0, starts, _RUN):
            count = min(_RUN, starts - first)
            for k in range(count):
                words[k] = highest[k] = 0
            for offset in shape:
                shifted = letters[first + offset :]
                for k in range(count):
                    letter = np.uint32(shifted[k] & kept_bits)
                    words[k] = words[k] * 20 + letter
                    highest[k] = max(highest[k], letter)
            for k in range(count):
                words[k] = words[k] if highest[k] < 20 else unusual
            for k in range(count):
                slots[k] = tallies[words[k]]
                tallies[words[k]] += words[k] != unusual
            if filing:
                for k in range(count):
                    positions[slots[k]] = first + k
        if not filing:
            for word in range(2, len(bounds)):
                bounds[word] += bounds[word - 1]
