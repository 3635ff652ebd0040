"""Gapped alignment outwards from a seed, until the score drops too far (Altschul et al. 1997).

The table of scores that the kernels take is flat: for each letter, a stripe with its score at every row
of the profile and a margin on both sides.
"""

import numpy as np

from pssmkit.align.composition import WIDTH, Corrected
from pssmkit.align.masking import MASKED
from pssmkit.align.seeds import LENGTH, POSITION, ROW, SCORE, SUBJECT, SUBJECT_END
from pssmkit.msa.cells import ABSENT, GAP, X
from pssmkit.runtime import lanes
from pssmkit.runtime.jit import kernel
from pssmkit.runtime.lanes import LANES

GAP_OPEN, GAP_EXTEND = 11, 1
FINE = 32
"""Scores that are corrected for composition are whole numbers of this many to the unit."""

FIRST_ROW, END_ROW, FIRST_POSITION, END_POSITION = range(6, 10)
"""An alignment has a seed's columns and these. Its POSITION and ROW are the pair that it grew from."""

_FIRST_DROP, _FINAL_DROP = 38, 2077  # 15 bits; and 25 bits, in fine units
_ANCHOR_WINDOW = 11
_MOST_CELLS = 1 << 23  # enough for titin against itself
_MARGIN = 2 * LANES
_NEVER = -(1 << 29)
_AS_WRITTEN = np.arange(2 * MASKED, dtype=np.uint8) % MASKED
_AS_MASKED = np.where(np.arange(2 * MASKED) < MASKED, _AS_WRITTEN, X).astype(np.uint8)


def extend_seeds(
    letters: np.ndarray, scores: np.ndarray, seeds: np.ndarray, least: int, most: int, *, mask: bool = False
) -> np.ndarray:
    """The alignments that score at least ``least``, from at most ``most`` tries for each subject.

    ``scores`` is rows x 32. Seeds within an alignment that was already found are passed over.
    """
    found = np.empty((len(seeds), 10), np.int64)
    table, *work = _workspace(len(scores), seeds)
    table.reshape(WIDTH, -1)[:, _MARGIN:-_MARGIN] = scores.T
    reading = _AS_MASKED if mask else _AS_WRITTEN
    return found[: _extend_seeds(letters, reading, seeds, least, most, found, table, *work)]


def trace(
    letters: np.ndarray, alignments: np.ndarray, scores: Corrected, masks: np.ndarray, needed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Align again, with each subject's own scores. Return each subject's best FINE score and its row of cells.

    The row holds the alignments that score ``needed``; where they overlap, the better one has the cell.
    """
    best = np.zeros(len(needed), np.int64)
    cells = np.full((len(needed), len(scores.rows)), ABSENT, np.uint8)
    readings = np.where(masks[:, None], _AS_MASKED, _AS_WRITTEN)
    claims, means = np.empty((2, len(scores.rows)), np.int32), np.empty(scores.tables.shape[2], np.float32)
    work = _workspace(len(scores.rows), alignments)
    _trace(letters, readings, *scores, alignments.copy(), needed, best, cells, claims, means, *work)
    return best, cells


def _workspace(rows: int, seeds: np.ndarray) -> tuple[np.ndarray, ...]:
    longest, stripe = int((seeds[:, SUBJECT_END] - seeds[:, SUBJECT]).max(initial=0)), rows + 2 * _MARGIN
    return (
        np.full(WIDTH * stripe, _NEVER, np.int32),
        _aligned(min(_MOST_CELLS, longest * stripe) + 3 * stripe),
        np.empty((longest + 1, 3), np.int64),
        _aligned(stripe),
    )


def _aligned(size: int) -> np.ndarray:
    """Memory that starts on a cache line."""
    memory = np.empty(size + LANES, np.int32)
    return memory[-memory.ctypes.data // 4 % LANES :][:size]


@kernel
def _grow(
    letters: np.ndarray,
    reading: np.ndarray,
    alignment: np.ndarray,
    step: int,
    unit: int,
    table: np.ndarray,
    best_to: np.ndarray,
    bands: np.ndarray,
    inserted: np.ndarray,
) -> tuple[int, int, int]:
    """Align leftwards from the anchor (step -1), or rightwards from after it. Return score, rows and letters.

    The best score for i rows and j letters is ``best_to[bands[j, 0] + i]``, for i in ``bands[j, 1:3]``.
    """
    stripe, drop = len(inserted), _FIRST_DROP if unit == 1 else _FINAL_DROP
    row_0, position_0 = alignment[ROW] + (step < 0), alignment[POSITION] + (step < 0)
    rows = row_0 if step < 0 else stripe - 2 * _MARGIN - row_0 - 1
    count = position_0 - alignment[SUBJECT] if step < 0 else alignment[SUBJECT_END] - position_0 - 1
    extend, begin = lanes.filled(unit * GAP_EXTEND), lanes.filled(unit * (GAP_OPEN + GAP_EXTEND))
    slope, whole_slope = lanes.ramp(unit * GAP_EXTEND), lanes.filled(LANES * unit * GAP_EXTEND)
    never, opening = lanes.filled(_NEVER), slope + begin - extend
    best = best_count = low = base = 0
    high = min(rows, drop // unit - GAP_OPEN) // LANES * LANES + LANES
    for i in range(high):
        best_to[i] = -unit * (GAP_OPEN + GAP_EXTEND * i) if i else 0
        inserted[i] = best_to[i] - unit * (GAP_OPEN + GAP_EXTEND)
    bands[0, 0], bands[0, 1], bands[0, 2] = base, low, high
    for j in range(1, count + 1):
        scores = reading[letters[np.uint64(position_0 + step * j)]] * stripe + _MARGIN + row_0
        above, base = base, base + high - low + LANES
        least = lanes.filled(best - drop)
        before = deleted = top = never
        i, old_high, high = low, high, low
        while i <= rows:
            last, insertion = never, never
            if i < old_high:
                last, insertion = lanes.load(best_to, above + i), lanes.load(inserted, i)
            if step > 0:
                gains = lanes.load(table, scores + i)
            else:
                gains = lanes.backwards(lanes.load(table, scores - i - (LANES - 1)))
            score = lanes.larger(lanes.shifted(before, last) + gains, insertion)
            # A deletion's cost grows along the lanes, so with that slope added its best start is a maximum.
            starts = lanes.larger(lanes.running_maximum(score + slope), deleted)
            here = lanes.pruned(lanes.larger(score, starts - opening), least, never)
            lanes.store(best_to, base + i, here)
            lanes.store(inserted, i, lanes.larger(insertion - extend, here - begin))
            before, deleted, top = last, lanes.last_everywhere(starts) - whole_slope, lanes.larger(top, score)
            i += LANES
            if lanes.any_reaches(here, least):
                high = i
            elif high == low:
                low = high = i
            if i >= old_high and not lanes.any_reaches(lanes.larger(deleted - opening, last), least):
                break
        if high == low:
            break
        bands[j, 0], bands[j, 1], bands[j, 2] = base, low, high
        peak = lanes.highest(top)
        best, best_count = max(best, peak), j if peak > best else best_count
        if base + high + stripe > len(best_to):
            break
    i = bands[best_count, 1]
    while best_to[bands[best_count, 0] + i] != best:
        i += 1
    return best, i, best_count


@kernel
def _extend_seeds(
    letters: np.ndarray,
    reading: np.ndarray,
    seeds: np.ndarray,
    least: int,
    most: int,
    found: np.ndarray,
    table: np.ndarray,
    best_to: np.ndarray,
    bands: np.ndarray,
    inserted: np.ndarray,
) -> int:
    count = first = tries = 0
    for k in range(len(seeds)):
        if k and seeds[k, SUBJECT] != seeds[k - 1, SUBJECT]:
            first, tries = count, 0
        if tries == most or _is_within(seeds[k], found[first:count]):
            continue
        tries += 1
        anchor, new = _anchor(letters, reading, table, seeds[k]), found[count]
        new[SUBJECT], new[SUBJECT_END], new[LENGTH], new[SCORE] = (
            seeds[k, SUBJECT],
            seeds[k, SUBJECT_END],
            0,
            0,
        )
        new[POSITION], new[ROW] = seeds[k, POSITION] + anchor, seeds[k, ROW] + anchor
        for side in range(2):
            step = 2 * side - 1
            score, i, j = _grow(letters, reading, new, step, np.int64(1), table, best_to, bands, inserted)
            new[SCORE] += score
            new[FIRST_ROW + side] = new[ROW] + 1 + step * i
            new[FIRST_POSITION + side] = new[POSITION] + 1 + step * j
        count += new[SCORE] >= least
    return count


@kernel
def _is_within(seed: np.ndarray, found: np.ndarray) -> bool:
    for k in range(len(found)):
        rows = found[k, FIRST_ROW] <= seed[ROW] <= found[k, END_ROW] - seed[LENGTH]
        letters = found[k, FIRST_POSITION] <= seed[POSITION] <= found[k, END_POSITION] - seed[LENGTH]
        if rows and letters and seed[SCORE] <= found[k, SCORE]:
            return True
    return False


@kernel
def _anchor(letters: np.ndarray, reading: np.ndarray, table: np.ndarray, seed: np.ndarray) -> int:
    """The middle of the seed's best window."""
    stripe, own, scores = len(table) // WIDTH, letters[seed[POSITION] :], table[_MARGIN + seed[ROW] :]
    anchor, window, top = seed[LENGTH] // 2, 0, 0
    for at in range(seed[LENGTH]):
        window += scores[reading[own[at]] * stripe + at]
        if at >= _ANCHOR_WINDOW:
            window -= scores[reading[own[at - _ANCHOR_WINDOW]] * stripe + at - _ANCHOR_WINDOW]
        if at >= _ANCHOR_WINDOW - 1 and window > top:
            anchor, top = at - _ANCHOR_WINDOW // 2, window
    return anchor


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
            score, i, j = _grow(letters, reading, own, step, np.int64(FINE), table, best_to, bands, inserted)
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
        source, out = scores[letter], table[letter * stripe + _MARGIN :]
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
    """Write the subject's letter, or a gap, for each row that ``_grow`` aligned. Ties go to a pair."""
    row_0, position_0 = alignment[ROW] + (step < 0), alignment[POSITION] + (step < 0)
    while i > 0:
        score, row, letter = best_to[bands[j, 0] + i], row_0 + step * i, letters[position_0 + step * j]
        if j > 0 and bands[j - 1, 1] < i <= bands[j - 1, 2]:
            gain = table[reading[letter] * (len(table) // WIDTH) + _MARGIN + row]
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
