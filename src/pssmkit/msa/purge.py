"""Removing aligned regions that repeat the query or an earlier hit."""

import numpy as np

from pssmkit.msa.cells import ABSENT, X
from pssmkit.runtime.jit import kernel

_NEARLY_IDENTICAL = 0.94
_STRIDE = 64
_BAND = 256  # distances between rows that are screened together
_MOST_COUNTED = 200  # mismatches are counted in bytes


def purge(cells: np.ndarray) -> np.ndarray:
    """The rows that remain, with their redundant regions made absent."""
    cells = cells.copy()
    by_column = np.full((cells.shape[1], _BAND + len(cells)), ABSENT, np.uint8)
    by_column[:, _BAND:] = cells.T
    suspects, misses = np.empty((_BAND, len(cells)), bool), np.empty(_BAND, np.uint8)
    _purge(cells, by_column, np.empty(cells.shape, np.int32), np.empty(len(cells), bool), suspects, misses)
    return cells[(cells != ABSENT).any(axis=1)]


@kernel
def _purge(
    cells: np.ndarray,
    by_column: np.ndarray,
    ends: np.ndarray,
    alive: np.ndarray,
    suspects: np.ndarray,
    misses: np.ndarray,
) -> None:
    """Compare each hit with the query, then with ever more distant earlier hits. Changes apply at once."""
    count = len(cells)
    for row in range(count):
        alive[row] = _find_ends(cells, ends, row)
    for later in range(1, count):
        _purge_pair(cells, ends, alive, np.int64(0), later)
    for nearest in range(1, count - 1, _BAND):
        for step in range(_BAND):
            for later in range(count):
                suspects[step, later] = False
        for later in range(nearest + 1, count):
            _screen(cells[later], ends[later], by_column, later - nearest, misses, suspects[:, later])
        for step in range(_BAND):
            for later in range(nearest + step + 1, count):
                earlier = later - nearest - step
                if not (suspects[step, np.uint64(later)] and alive[earlier] and alive[later]):
                    continue
                if _purge_pair(
                    cells, ends, alive, earlier, later
                ):  # a stub may be left, which was not screened
                    for further in range(step, _BAND):
                        suspects[further, later] = True


@kernel
def _screen(
    row: np.ndarray,
    ends: np.ndarray,
    by_column: np.ndarray,
    nearest: int,
    misses: np.ndarray,
    suspects: np.ndarray,
) -> None:
    """Mark the rows from ``nearest`` upwards that nearly repeat one of this row's runs. No others can purge it."""
    start = 0
    while start < len(row):
        end = abs(ends[start])
        if ends[start] > 0:
            allowed = int((1 - _NEARLY_IDENTICAL) * (end - start) + 1e-6)
            for k in range(_BAND):
                misses[k] = 0
            for column in range(start, end):
                letter, others = row[column], by_column[column, nearest + 1 :]
                if letter == X:
                    continue
                fewest = np.uint8(_MOST_COUNTED)
                for k in range(_BAND):
                    missed = np.uint8(misses[k] + ((others[k] != letter) & (others[k] != X)))
                    misses[k] = min(missed, np.uint8(_MOST_COUNTED))
                    fewest = min(fewest, misses[k])
                if fewest > allowed:
                    break
            else:
                for k in range(_BAND):
                    suspects[_BAND - 1 - k] |= misses[k] <= allowed
        start = end


@kernel
def _purge_pair(cells: np.ndarray, ends: np.ndarray, alive: np.ndarray, earlier: int, later: int) -> bool:
    guide = earlier if earlier else later  # the query is everywhere, so it delimits no region
    needed = _NEARLY_IDENTICAL if earlier else 1.0
    start, length, changed = 0, cells.shape[1], False
    while start < length:
        end = start
        while end < length and max(ends[guide, end], ends[later, end]) > 0:
            end = max(ends[guide, end], ends[later, end])
        if end == start:
            start = -max(ends[guide, start], ends[later, start])
            continue
        if _alike(cells, earlier, later, start, end, needed):
            while start > 0 and (cells[earlier, start] == X or cells[later, start] == X):
                start += 1
            for column in range(start, end):
                cells[later, column] = ABSENT
            alive[later], changed = _find_ends(cells, ends, later), True
        start = end
    return changed


@kernel
def _find_ends(cells: np.ndarray, ends: np.ndarray, row: int) -> bool:
    """Note where each cell's run ends, negated for absent runs. Return whether any cell is present."""
    length = cells.shape[1]
    end, anything = length, False
    for column in range(length - 1, -1, -1):
        present = cells[row, column] != ABSENT
        if column + 1 < length and present != (cells[row, column + 1] != ABSENT):
            end = column + 1
        ends[row, column] = end if present else -end
        anything |= present
    return anything


@kernel
def _alike(cells: np.ndarray, a: int, b: int, start: int, end: int, needed: float) -> bool:
    different = unknown = 0
    for first in range(start, end, _STRIDE):
        # Unsigned indices and byte-wide sums let the compiler use vector instructions.
        differ = skipped = np.uint8(0)
        for column in range(np.uint64(first), np.uint64(min(first + _STRIDE, end))):
            has_x = (cells[a, column] == X) | (cells[b, column] == X)
            skipped = np.uint8(skipped + has_x)
            differ = np.uint8(differ + ((cells[a, column] != cells[b, column]) & ~has_x))
        different += int(differ)
        unknown += int(skipped)
        if different > (1 - needed) * (end - start) + 1:
            return False
    compared = end - start - unknown
    return compared > 0 and (compared - different) / compared >= needed
