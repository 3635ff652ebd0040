"""Weighted counts of the walks between two proteins, over several kinds of link."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pssmkit.runtime.jit import kernel

_SOURCES_AT_ONCE = 64


def count_walks(links: Sequence[sparse.csr_array], a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each pair, ``(X @ Z.T)[a, b]`` for all links X, Z, then ``(X @ Y @ Z.T)[a, b]`` for all X, Y, Z."""
    stacked = sparse.vstack(links, format="csr")
    starts, ends = stacked.indptr.astype(np.int64), stacked.indices.astype(np.int64)
    return _walk(
        starts, ends, stacked.data, len(links), a.astype(np.int64), b.astype(np.int64), np.argsort(a)
    )


def count_long_walks(link: sparse.csr_array, a: np.ndarray, b: np.ndarray, lengths: range) -> np.ndarray:
    """For each pair, ``matrix_power(link, n)[a, b]`` for each of the lengths."""
    walks = np.zeros((len(a), len(lengths)), np.float32)
    linked = np.diff(link.indptr) > 0
    number = linked.cumsum() - 1
    link = link[linked][:, linked].astype(np.float32)
    rows = np.flatnonzero(linked[a] & linked[b])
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


@kernel
def _walk(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    kinds: int,
    a: np.ndarray,
    b: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    count = (len(starts) - 1) // kinds
    routes = kinds + kinds * kinds
    walks = np.zeros((len(a), routes * kinds))
    reach = np.zeros(
        (count, routes)
    )  # of every protein from the current source, by each route of one or two steps
    source = -1
    for pair in order:
        if a[pair] != source:
            source = a[pair]
            reach[:] = 0
            for x in range(kinds):
                for first in range(starts[x * count + source], starts[x * count + source + 1]):
                    middle = ends[first]
                    reach[middle, x] += weights[first]
                    for y in range(kinds):
                        for second in range(starts[y * count + middle], starts[y * count + middle + 1]):
                            reach[ends[second], kinds + x * kinds + y] += weights[first] * weights[second]
        for z in range(kinds):
            for last in range(starts[z * count + b[pair]], starts[z * count + b[pair] + 1]):
                for route in range(routes):
                    walks[pair, route * kinds + z] += reach[ends[last], route] * weights[last]
    return walks
