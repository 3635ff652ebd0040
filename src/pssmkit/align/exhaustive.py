"""Exhaustive alignment of a profile to sequences, for the votes of relatives. Scores are int8 half-bits.

Unlike a seeded search, it finds hits near chance and does not depend on the other sequences. Stored models rely on
its results, tie-breaking included.
"""

import numpy as np

from pssmkit.runtime.jit import kernel

HIGHEST_SCORE = 16
CEILING = 127 - HIGHEST_SCORE
"""Ungapped scores stop here, so that they fit the bytes of which a processor adds most at once."""
_OPEN, _EXTEND = 12, 1  # BLAST's 11 + 1 per residue
_STOP, _PAIR, _SKIP_ROW, _SKIP_LETTER = range(4)
_ROW_GAP_OPENS, _LETTER_GAP_OPENS = 4, 8


@kernel
def best_segments(
    columns: np.ndarray, ends: np.ndarray, letters: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """[profile, sequence]: the score of their best alignment without gaps.

    ``columns`` holds the profiles end to end as 20 x L, each followed by a position that scores -CEILING.
    """
    width = columns.shape[1]
    out = np.zeros((len(ends) - 1, len(bounds) - 1), np.int8)
    best = np.zeros(width, np.int8)
    for sequence in range(len(bounds) - 1):
        own = letters[bounds[sequence] : bounds[sequence + 1]]
        diagonals = np.zeros(width + len(own), np.int8)
        best[:] = 0
        for i in range(len(own)):
            scores, running = columns[own[i]], diagonals[len(own) - i :]
            for j in range(width):
                total = min(max(np.int8(running[j] + scores[j]), np.int8(0)), np.int8(CEILING))
                running[j] = total
                best[j] = max(best[j], total)
        for profile in range(len(ends) - 1):
            part, top = best[ends[profile] : ends[profile + 1]], np.int8(0)
            for j in range(len(part)):
                top = max(top, part[j])
            out[profile, sequence] = top
    return out


@kernel
def aligned_letters(scores: np.ndarray, letters: np.ndarray) -> np.ndarray:
    """For each row of the profile, the letter that the best local alignment with gaps gives it, or -1."""
    moves = np.zeros((len(scores), len(letters)), np.uint8)
    above, row_gaps = np.zeros(len(letters), np.int32), np.zeros(len(letters), np.int32)
    best, row, letter = 0, -1, -1
    for i in range(len(scores)):
        diagonal = left = letter_gap = 0
        for j in range(len(letters)):
            flags = _ROW_GAP_OPENS * (above[j] - _OPEN >= row_gaps[j] - _EXTEND)
            flags += _LETTER_GAP_OPENS * (left - _OPEN >= letter_gap - _EXTEND)
            row_gaps[j] = row_gap = max(above[j] - _OPEN, row_gaps[j] - _EXTEND)
            letter_gap = max(left - _OPEN, letter_gap - _EXTEND)
            paired = diagonal + scores[i, letters[j]]
            left = max(0, paired, row_gap, letter_gap)
            move = _PAIR if left == paired else _SKIP_ROW if left == row_gap else _SKIP_LETTER
            moves[i, j] = flags + (move if left else _STOP)
            diagonal, above[j] = above[j], left
            if left > best:
                best, row, letter = left, i, j
    partner = np.full(len(scores), -1, np.int64)
    gap = _STOP
    while row >= 0 and letter >= 0:
        cell = moves[row, letter]
        move = gap if gap else cell & 3
        if move == _STOP:
            break
        if move == _PAIR:
            partner[row] = letter
            row, letter = row - 1, letter - 1
        elif move == _SKIP_ROW:
            gap, row = _STOP if cell & _ROW_GAP_OPENS else move, row - 1
        else:
            gap, letter = _STOP if cell & _LETTER_GAP_OPENS else move, letter - 1
    return partner
