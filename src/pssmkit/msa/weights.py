"""Weighted residue frequencies, from Henikoff weights within each column's block."""

from typing import NamedTuple

import numpy as np

from pssmkit.msa.cells import ABSENT, GAP, X
from pssmkit.runtime.jit import kernel


class Columns(NamedTuple):
    """One entry per query position. A column's block is the interval that all of its rows span."""

    frequencies: np.ndarray
    """The weight on each letter and on the gap; zero where only the query is present."""
    rows: np.ndarray
    """The number of rows present, query included."""
    top_distinct: np.ndarray
    """The mean number of distinct letters in the more varied half of the block."""
    mean_distinct: np.ndarray
    """The number of distinct symbols, summed over the block and divided by its known query residues."""


def weigh(cells: np.ndarray) -> Columns:
    count, length = cells.shape
    by_column = np.ascontiguousarray(cells.T)
    present = by_column != ABSENT
    columns = Columns(np.zeros((length, GAP + 1)), present.sum(axis=1), np.zeros(length), np.zeros(length))
    # Between two boundaries the same rows are present, so they share one block and one set of weights.
    boundaries = np.flatnonzero(np.r_[True, (present[1:] != present[:-1]).any(axis=1), True])
    runs, counts = np.zeros((3, count), np.int64), np.zeros((length, GAP + 1), np.int64)
    _weigh(cells, by_column, boundaries, runs, counts, np.empty(count), np.empty((2, GAP + 1)), *columns)
    return columns


@kernel
def _weigh(
    cells: np.ndarray,
    by_column: np.ndarray,
    boundaries: np.ndarray,
    runs: np.ndarray,
    counts: np.ndarray,
    weights: np.ndarray,
    work: np.ndarray,
    frequencies: np.ndarray,
    present: np.ndarray,
    top_distinct: np.ndarray,
    mean_distinct: np.ndarray,
) -> None:
    """``counts`` holds the symbols of the runs that span the current column, and changes only as they do."""
    since, until, members = runs[0], runs[1], runs[2]
    shares, variety = work[0], work[1]
    for boundary in range(len(boundaries) - 1):
        start, end = boundaries[boundary], boundaries[boundary + 1]
        first, last, size = 0, cells.shape[1], 0
        for row in range(len(cells)):
            if start and until[row] == start:
                for column in range(since[row], start):
                    counts[column, cells[row, column]] -= 1
            if by_column[start, row] == ABSENT:
                continue
            if until[row] <= start:
                since[row] = until[row] = start
                while until[row] < cells.shape[1] and cells[row, until[row]] != ABSENT:
                    counts[until[row], cells[row, until[row]]] += 1
                    until[row] += 1
            first, last = max(first, since[row]), min(last, until[row])
            members[size], weights[size] = row, 0
            size += 1
        if present[start] == 1:
            continue
        symbols = known = 0
        for letters in range(len(variety)):
            variety[letters] = 0
        for column in range(first, last):
            own, distinct = counts[column], 0
            for symbol in range(GAP + 1):
                distinct += own[symbol] > 0
            for symbol in range(GAP + 1):
                shares[symbol] = 1 / (own[symbol] * distinct)
            for place in range(size):
                weights[place] += shares[by_column[np.uint64(column), np.uint64(members[place])]]
            symbols, known = symbols + distinct, known + (cells[0, column] != X)
            variety[min(20, distinct - (own[GAP] > 0) - (own[X] > 0))] += 1
        total, top = 0.0, _upper_half_mean(variety, last - first)
        for place in range(size):
            total += weights[place]
        for column in range(start, end):
            top_distinct[column], mean_distinct[column] = top, symbols / max(1, known)
            for place in range(size):
                frequencies[column, by_column[column, members[place]]] += weights[place] / total


@kernel
def _upper_half_mean(histogram: np.ndarray, count: int) -> float:
    wanted = (count + 1) // 2
    left, total = float(wanted), 0.0
    for value in range(len(histogram) - 1, -1, -1):
        taken = min(left, histogram[value])
        left, total = left - taken, total + taken * value
    return total / wanted
