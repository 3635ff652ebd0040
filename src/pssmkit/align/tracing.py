"""The final alignments: with scores that are corrected for each subject, and traced back to cells."""

import numpy as np

from pssmkit.align.composition import WIDTH, Corrected
from pssmkit.align.gapped import (
    AS_MASKED,
    AS_WRITTEN,
    END_ROW,
    FINE,
    FIRST_ROW,
    GAP_EXTEND,
    GAP_OPEN,
    MARGIN,
    grow,
    workspace,
)
from pssmkit.align.masking import MASKED
from pssmkit.align.seeds import POSITION, ROW, SCORE, SUBJECT
from pssmkit.msa.cells import ABSENT, GAP, X
from pssmkit.runtime.jit import kernel


def trace(
    letters: np.ndarray, alignments: np.ndarray, scores: Corrected, masks: np.ndarray, needed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Align again, with each subject's own scores. Return each subject's best FINE score and its row of cells.

    The row holds the alignments that score ``needed``; where they overlap, the better one has the cell.
    """
    best = np.zeros(len(needed), np.int64)
    cells = np.full((len(needed), len(scores.rows)), ABSENT, np.uint8)
    readings = np.where(masks[:, None], AS_MASKED, AS_WRITTEN)
    claims, means = np.empty((2, len(scores.rows)), np.int32), np.empty(scores.tables.shape[2], np.float32)
    work = workspace(len(scores.rows), alignments)
    _trace(letters, readings, *scores, alignments.copy(), needed, best, cells, claims, means, *work)
    return best, cells


@kernel
def _trace(
    letters: np.ndarray,
    readings: np.ndarray,
    rows: np.ndarray,
    tables: np.ndarray,
    factors: np.ndarray,
    compositions: np.ndarray,
    alignments: np.ndarray,
    needed: np.ndarray,
    best: np.ndarray,
    cells: np.ndarray,
    claims: np.ndarray,
    means: np.ndarray,
    table: np.ndarray,
    best_to: np.ndarray,
    bands: np.ndarray,
    inserted: np.ndarray,
) -> None:
    claimed, path = claims[0], claims[1]
    subject = -1
    for k in range(len(alignments)):
        own = alignments[k]
        if k == 0 or own[SUBJECT] != alignments[k - 1, SUBJECT]:
            subject += 1
            scores = tables[min(subject, len(tables) - 1)]
            _fine_scores(scores, rows, factors[subject], compositions[subject], means, table)
            for row in range(len(rows)):
                claimed[row] = 0
        weakest = 1 << 30
        for row in range(own[FIRST_ROW], own[END_ROW]):
            weakest = min(weakest, claimed[row])
        if weakest > FINE * own[SCORE]:  # better alignments have all its cells
            continue
        total, reading = 0, readings[subject]
        for side in range(2):
            step = 2 * side - 1
            score, i, j = grow(letters, reading, own, step, np.int64(FINE), table, best_to, bands, inserted)
            total += score
            own[FIRST_ROW + side] = own[ROW] + 1 + step * i
            _walk_back(letters, reading, own, step, i, j, table, best_to, bands, path)
        if total >= needed[subject]:
            best[subject] = max(best[subject], total)
            start, end = own[FIRST_ROW], own[END_ROW]
            while path[start] == GAP:
                start += 1
            while path[end - 1] == GAP:
                end -= 1
            for row in range(start, end):
                if total > claimed[row]:
                    claimed[row], cells[subject, row] = total, path[row]


@kernel
def _fine_scores(
    scores: np.ndarray,
    rows: np.ndarray,
    factor: float,
    composition: np.ndarray,
    means: np.ndarray,
    table: np.ndarray,
) -> None:
    """X scores as the subject's average residue does, but always below 0."""
    scale, stripe, kinds = np.float32(FINE * factor), len(table) // WIDTH, scores.shape[1]
    for kind in range(kinds):
        means[kind] = 0
    for letter in range(GAP):
        source, out = scores[letter], table[letter * stripe + MARGIN :]
        share = np.float32(composition[letter] if letter < 20 else 0) * scale
        if letter == X:
            for row in range(len(rows)):
                out[row] = min(np.int32(np.rint(means[rows[row]])), -1)
        elif kinds == len(rows) > WIDTH:  # a profile
            for row in range(len(rows)):
                out[row] = np.int32(np.rint(scale * source[row]))
        else:
            for row in range(len(rows)):
                out[row] = np.int32(np.rint(scale * source[np.uint64(rows[row])]))
        for kind in range(kinds):
            means[kind] += share * source[kind]


@kernel
def _walk_back(
    letters: np.ndarray,
    reading: np.ndarray,
    alignment: np.ndarray,
    step: int,
    i: int,
    j: int,
    table: np.ndarray,
    best_to: np.ndarray,
    bands: np.ndarray,
    path: np.ndarray,
) -> None:
    """Write the subject's letter, or a gap, for each row that ``grow`` aligned. Ties go to a pair."""
    row_0, position_0 = alignment[ROW] + (step < 0), alignment[POSITION] + (step < 0)
    while i > 0:
        score, row, letter = best_to[bands[j, 0] + i], row_0 + step * i, letters[position_0 + step * j]
        if j > 0 and bands[j - 1, 1] < i <= bands[j - 1, 2]:
            gain = table[reading[letter] * (len(table) // WIDTH) + MARGIN + row]
            if score == best_to[bands[j - 1, 0] + i - 1] + gain:
                path[row] = letter % MASKED
                i, j = i - 1, j - 1
                continue
        deleted = i
        for gap in range(1, max(i, j) + 1):
            before = score + FINE * (GAP_OPEN + gap * GAP_EXTEND)
            if i - gap >= bands[j, 1] and best_to[bands[j, 0] + i - gap] == before:
                deleted = gap
                break
            in_band = gap <= j and bands[j - gap, 1] <= i < bands[j - gap, 2]
            if in_band and best_to[bands[j - gap, 0] + i] == before:
                j, deleted = j - gap, 0
                break
        for skipped in range(deleted):
            path[row - step * skipped] = GAP
        i -= deleted
