"""Gapped alignment outwards from a seed, until the score drops too far (Altschul et al. 1997).

The table of scores that the kernels take is flat: for each letter, a stripe with its score at every row
of the profile and a margin on both sides.
"""

import numpy as np

from pssmkit.align.composition import WIDTH
from pssmkit.align.masking import MASKED
from pssmkit.align.seeds import LENGTH, POSITION, ROW, SCORE, SUBJECT, SUBJECT_END
from pssmkit.msa.cells import X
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
MARGIN = 2 * LANES
_NEVER = -(1 << 29)
AS_WRITTEN = np.arange(2 * MASKED, dtype=np.uint8) % MASKED
AS_MASKED = np.where(np.arange(2 * MASKED) < MASKED, AS_WRITTEN, X).astype(np.uint8)


def extend_seeds(
    letters: np.ndarray, scores: np.ndarray, seeds: np.ndarray, least: int, most: int, *, mask: bool = False
) -> np.ndarray:
    """The alignments that score at least ``least``, from at most ``most`` tries for each subject.

    ``scores`` is rows x 32. Seeds within an alignment that was already found are passed over.
    """
    found = np.empty((len(seeds), 10), np.int64)
    table, *work = workspace(len(scores), seeds)
    table.reshape(WIDTH, -1)[:, MARGIN:-MARGIN] = scores.T
    reading = AS_MASKED if mask else AS_WRITTEN
    return found[: _extend_seeds(letters, reading, seeds, least, most, found, table, *work)]


def workspace(rows: int, seeds: np.ndarray) -> tuple[np.ndarray, ...]:
    """The last four arguments of ``grow``. The table's stripes are still to be filled."""
    longest, stripe = int((seeds[:, SUBJECT_END] - seeds[:, SUBJECT]).max(initial=0)), rows + 2 * MARGIN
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
def grow(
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
    rows = row_0 if step < 0 else stripe - 2 * MARGIN - row_0 - 1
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
        scores = reading[letters[np.uint64(position_0 + step * j)]] * stripe + MARGIN + row_0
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
            score, i, j = grow(letters, reading, new, step, np.int64(1), table, best_to, bands, inserted)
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
    stripe, own, scores = len(table) // WIDTH, letters[seed[POSITION] :], table[MARGIN + seed[ROW] :]
    anchor, window, top = seed[LENGTH] // 2, 0, 0
    for at in range(seed[LENGTH]):
        window += scores[reading[own[at]] * stripe + at]
        if at >= _ANCHOR_WINDOW:
            window -= scores[reading[own[at - _ANCHOR_WINDOW]] * stripe + at - _ANCHOR_WINDOW]
        if at >= _ANCHOR_WINDOW - 1 and window > top:
            anchor, top = at - _ANCHOR_WINDOW // 2, window
    return anchor
