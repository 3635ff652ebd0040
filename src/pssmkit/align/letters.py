"""Many sequences as one array of bytes, cut into pages that no sequence straddles.

Every limit of the seed search applies to a page, so results do not depend on how pages are grouped.
A subject is known by the position of its first letter.
"""

from collections.abc import Iterable

import numpy as np

from pssmkit.align.masking import MASKED, low_complexity
from pssmkit.msa.cells import encode
from pssmkit.runtime.jit import kernel

END = 31
"""Stands before and after each sequence, and fills the rest of a page. Letters are those of ``msa.cells``."""
PAGE_BITS = 18
PAGE = 1 << PAGE_BITS
LONGEST = PAGE - 3
"""Three ENDs lie between two pages, which is more than the spaces in a word can step over."""


def layout(lengths: np.ndarray, used: int = 1) -> np.ndarray:
    """Where each sequence starts, when ``used`` bytes come before the first."""
    starts = np.empty(len(lengths), np.int64)
    _lay_out(lengths, used, starts)
    return starts


def gather(source: np.ndarray, origins: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Stretches of ``source`` as pages of their own, and where each starts."""
    starts = layout(lengths)
    letters = np.full(starts[-1] + lengths[-1] + 1 if len(starts) else 1, END, np.uint8)
    copy_stretches(source, np.ascontiguousarray(origins), lengths, letters, starts)
    return letters, starts


def pack(sequences: Iterable[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The masked letters of some sequences, and the start and length of each."""
    texts = [sequence[:LONGEST] for sequence in sequences]
    lengths = np.array([len(text) for text in texts], np.int64)
    letters, starts = gather(encode("".join(texts)), lengths.cumsum() - lengths, lengths)
    letters[low_complexity(letters, starts, lengths)] |= MASKED
    return letters, starts, lengths


@kernel
def _lay_out(lengths: np.ndarray, used: int, starts: np.ndarray) -> None:
    for k in range(len(lengths)):
        if used % PAGE == 0 or used % PAGE + lengths[k] > LONGEST + 1:
            used = (used + PAGE - 1) // PAGE * PAGE + 1
        starts[k] = used
        used += lengths[k] + 1


@kernel
def copy_stretches(
    source: np.ndarray, origins: np.ndarray, lengths: np.ndarray, target: np.ndarray, starts: np.ndarray
) -> None:
    for k in range(len(lengths)):
        old, new = source[origins[k] :], target[starts[k] :]
        for offset in range(lengths[k]):
            new[offset] = old[offset]
