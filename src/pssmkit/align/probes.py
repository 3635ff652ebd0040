"""Which words of a profile to look for: PSI-BLAST's among a few subjects, and rarer ones in a database."""

import numpy as np

from pssmkit.align.composition import WIDTH
from pssmkit.align.letters import END, PAGE
from pssmkit.align.seeds import Probe
from pssmkit.align.words import Shape
from pssmkit.core.alphabet import BACKGROUND
from pssmkit.runtime.jit import kernel

BLAST_SHAPE = (0, 1, 2)

_BLAST_THRESHOLD, _BLAST_WINDOW = 11, 40
_UNIT = 2  # word scores are in quarter bits, for a finer choice of threshold
_LOWEST, _HIGHEST = -16, 31
_BIAS_WINDOW = 41
_WINDOW = 64
_MOST_PER_ROW = 5  # times the mean number of words
_ROWS_PER_PAIRING = 400


def blast_probe(scores: np.ndarray, trigger: int) -> Probe:
    """For whole scores, rows x 32."""
    thresholds = np.full(len(scores), _BLAST_THRESHOLD)
    words = np.ascontiguousarray(scores[:, :20], np.int8)
    return Probe(words, thresholds, _by_byte(scores, scores), trigger, 3, _BLAST_WINDOW - 1, 2 * PAGE)


def identity_probe(letters: np.ndarray, least: int) -> Probe:
    """For diagonals on which at least ``least`` of these letters are identical."""
    scores = (letters[:, None] == np.arange(WIDTH)) & (letters[:, None] < 20)
    thresholds = np.full(len(letters), len(BLAST_SHAPE))
    return Probe(
        scores[:, :20].astype(np.int8), thresholds, _by_byte(scores, scores), least, 1, _WINDOW, PAGE // 4
    )


def index_probe(scores: np.ndarray, shape: Shape, chance: float, trigger: int, *, mask: bool = True) -> Probe:
    """The best words of the profile: as many as give a random word this chance of matching a row."""
    words = np.rint(_UNIT * _unbiased(scores[:, :20])).clip(_LOWEST, _HIGHEST).astype(np.int8)
    span = len(shape) * (_HIGHEST - _LOWEST) + 1
    total, limits = np.zeros(span), np.zeros(len(words), np.int64)
    _word_chances(words, np.array(shape), _MOST_PER_ROW * chance, total, limits, np.empty((2, span)))
    starts = max(1, len(words) - shape[-1])
    threshold = np.count_nonzero(total[::-1].cumsum() > chance * starts)
    thresholds = np.maximum(limits, threshold) + len(shape) * _LOWEST
    return Probe(
        words,
        thresholds,
        _by_byte(scores, -1 if mask else scores),
        trigger,
        1,
        _WINDOW,
        page_capacity(chance),
    )


def page_capacity(chance: float) -> int:
    return max(4096, int(PAGE * chance * _ROWS_PER_PAIRING))


def _by_byte(scores: np.ndarray, masked: np.ndarray | int) -> np.ndarray:
    table = np.empty((len(scores), 2 * WIDTH), np.int8)
    table[:, :WIDTH], table[:, WIDTH:], table[:, END] = scores, masked, -128
    return table


def _unbiased(scores: np.ndarray) -> np.ndarray:
    """Less each letter's mean nearby, where that is positive, or biased regions would flood the search."""
    sums = np.vstack([np.zeros(20), scores.cumsum(axis=0)])
    rows = np.arange(len(scores))
    low, high = (rows - _BIAS_WINDOW // 2).clip(0), (rows + _BIAS_WINDOW // 2 + 1).clip(max=len(scores))
    means = (sums[high] - sums[low]) / (high - low)[:, None]
    return scores - np.maximum(0, means)


@kernel
def _word_chances(
    scores: np.ndarray,
    shape: np.ndarray,
    most: float,
    total: np.ndarray,
    limits: np.ndarray,
    work: np.ndarray,
) -> None:
    """Sum over rows the distribution of a random word's score, from the limit that keeps a row under ``most``.

    Scores count from the lowest possible.
    """
    for row in range(len(scores) - shape[-1]):
        old, new = work[0], work[1]
        old[0], low, high = 1.0, 0, 1
        for offset in shape:
            own = scores[row + offset]
            least, top = _HIGHEST, _LOWEST
            for score in own:
                least, top = min(least, score), max(top, score)
            for score in range(high - low + top - least):
                new[score] = 0
            for letter in range(20):
                shifted = new[own[letter] - least :]
                for score in range(high - low):
                    shifted[score] += BACKGROUND[letter] * old[score]
            old, new, low, high = new, old, low + least - _LOWEST, high + top - _LOWEST
        tail, limit = 0.0, high
        while limit > low and tail + old[limit - low - 1] <= most:
            limit -= 1
            tail += old[limit - low]
            total[limit] += old[limit - low]
        limits[row] = limit
