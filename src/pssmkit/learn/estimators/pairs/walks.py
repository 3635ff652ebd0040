"""Weighted counts of the walks between two proteins, over several kinds of link."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pssmkit.runtime.jit import kernel

_SOURCES_AT_ONCE = 64
_STEPS_WORTH_SAVING = 30_000_000  # sources times links: some hundredths of a second


class Walks:
    """Walks are traced from a source to all proteins at once, so each pair is traced from its busier end."""

    def __init__(self, links: Sequence[sparse.csr_array]) -> None:
        self._kinds = len(links)
        self._forwards, self._backwards = _stacked(links), _stacked([link.T.tocsr() for link in links])

    def count(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """For each pair, ``(X @ Z.T)[a, b]`` for all links X, Z, then ``(X @ Y @ Z.T)[a, b]`` for all X, Y, Z."""
        kinds = self._kinds
        two = np.arange(kinds**2).reshape(kinds, kinds)
        three = two.size + np.arange(kinds**3).reshape(kinds, kinds, kinds)
        walks = np.zeros((len(a), two.size + three.size))
        from_b, a, b = _busier_end_is_b(a, b), a.astype(np.int64), b.astype(np.int64)
        for rows, sources, targets, middle, columns in (
            (np.flatnonzero(~from_b), a, b, self._forwards, (two, three)),
            (np.flatnonzero(from_b), b, a, self._backwards, (two.T, three.T)),
        ):
            rows = rows[np.argsort(sources[rows])]
            _walk(
                *self._forwards,
                *middle,
                kinds,
                sources,
                targets,
                rows,
                np.concatenate(columns, axis=None),
                walks,
            )
        return walks


class LongWalks:
    """The same along one symmetric link.

    Single precision rounds a count differently from its two ends, and trees grown on a small network, where many
    counts are equal, split on such rounding. So pairs are turned only where that saves most of a long job.
    """

    def __init__(self, link: sparse.csr_array, lengths: range) -> None:
        self._linked, self._lengths = np.diff(link.indptr) > 0, lengths
        self._link = link[self._linked][:, self._linked].astype(np.float32)

    def count(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """For each pair, ``matrix_power(link, n)[a, b]`` for each of the lengths."""
        link, lengths, number = self._link, self._lengths, self._linked.cumsum() - 1
        walks = np.zeros((len(a), len(lengths)), np.float32)
        rows = np.flatnonzero(self._linked[a] & self._linked[b])
        turned = np.where(_busier_end_is_b(a, b), (b, a), (a, b))
        before, after = (np.count_nonzero(np.bincount(ends[rows])) for ends in (a, turned[0]))
        if before > 4 * after and before * link.nnz > _STEPS_WORTH_SAVING:
            a, b = turned
        rows = rows[np.argsort(a[rows])]
        sources, column = np.unique(number[a[rows]], return_inverse=True)
        for start in range(0, len(sources), _SOURCES_AT_ONCE):
            part = slice(*np.searchsorted(column, [start, start + _SOURCES_AT_ONCE]))
            cells = number[b[rows[part]]], column[part] - start
            reach = link[sources[start : start + _SOURCES_AT_ONCE]].T.toarray(order="C")
            for length in range(2, lengths.stop):
                reach = link @ reach
                if length in lengths:
                    walks[rows[part], lengths.index(length)] = reach[cells]
        return walks


def _busier_end_is_b(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    pairs = np.bincount(np.r_[a, b])
    return pairs[b] > pairs[a]


def _stacked(links: Sequence[sparse.csr_array]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    stacked = sparse.vstack(links, format="csr")
    return stacked.indptr.astype(np.int64), stacked.indices.astype(np.uint32), stacked.data


@kernel
def _walk(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    middle_starts: np.ndarray,
    middle_ends: np.ndarray,
    middle_weights: np.ndarray,
    kinds: int,
    a: np.ndarray,
    b: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    walks: np.ndarray,
) -> None:
    count = (len(starts) - 1) // kinds
    routes = kinds + kinds * kinds
    reach = np.zeros((count, routes))  # from the current source, by each route of one or two steps
    sums = np.empty(routes)
    source = -1
    for pair in rows:
        if a[pair] != source:
            source = a[pair]
            reach[:] = 0
            for x in range(kinds):
                for first in range(starts[x * count + source], starts[x * count + source + 1]):
                    middle, weight = ends[first], weights[first]
                    reach[middle, x] += weight
                    for y in range(kinds):
                        for k in range(
                            middle_starts[y * count + middle], middle_starts[y * count + middle + 1]
                        ):
                            reach[middle_ends[k], kinds + x * kinds + y] += weight * middle_weights[k]
        for z in range(kinds):
            sums[:] = 0
            for last in range(starts[z * count + b[pair]], starts[z * count + b[pair] + 1]):
                reached, weight = reach[ends[last]], weights[last]
                for route in range(routes):
                    sums[route] += reached[route] * weight
            for route in range(routes):
                walks[pair, columns[route * kinds + z]] = sums[route]
