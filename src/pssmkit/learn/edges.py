"""Labelled pairs of protein numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pssmkit.learn.model_file import ensure, stored, within

_CELLS_AT_ONCE = 1 << 21


@stored("ppi.edges")
@dataclass(frozen=True, eq=False)
class Edges:
    proteins: int
    """How many there are; not all need occur."""
    a: np.ndarray
    b: np.ndarray
    labels: np.ndarray

    def __post_init__(self) -> None:
        ensure(
            self.a.shape == self.b.shape == self.labels.shape == (len(self.a),)
            and within(self.a, self.proteins)
            and within(self.b, self.proteins)
            and within(self.labels, 2),
            "pairs",
        )

    def __len__(self) -> int:
        return len(self.a)

    def __getitem__(self, rows: Any) -> "Edges":
        return Edges(self.proteins, self.a[rows], self.b[rows], self.labels[rows])

    @staticmethod
    def concatenate(parts: Iterable["Edges"]) -> "Edges":
        listed = list(parts)
        columns = (np.concatenate([getattr(part, name) for part in listed]) for name in ("a", "b", "labels"))
        return Edges(listed[0].proteins, *columns)

    @cached_property
    def keys(self) -> np.ndarray:
        return pair_keys(self.a, self.b)

    @cached_property
    def degrees(self) -> np.ndarray:
        """2 x proteins: how often each occurs in negative pairs, and in positive pairs."""
        cells = np.r_[self.a, self.b] + self.proteins * np.tile(self.labels.astype(np.int64), 2)
        return np.bincount(cells, minlength=2 * self.proteins).reshape(2, -1)

    @cached_property
    def seen(self) -> np.ndarray:
        return self.degrees.sum(axis=0) > 0

    @property
    def has_both_labels(self) -> bool:
        return 0 < self.labels.sum() < len(self)

    def new_proteins(self, others: "Edges") -> np.ndarray:
        """How many proteins of each other pair occur in none of these: 0 is C1, 1 is C2 and 2 is C3."""
        return 2 - self.seen[others.a].astype(np.intp) - self.seen[others.b]

    def distinct(self) -> "Edges":
        """Without repeats; a pair that carries both labels keeps one row of each."""
        return self[np.sort(np.unique(2 * self.keys + self.labels, return_index=True)[1])]


def pair_keys(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """One number per unordered pair."""
    return (np.minimum(a, b).astype(np.int64) << 30) + np.maximum(a, b)


class PairedDots:
    """``left[a[i]] @ right[b[i]]`` for each i: by one matrix product, if the pairs fill enough of it."""

    def __init__(self, a: np.ndarray, b: np.ndarray) -> None:
        self._a, self._b = a, b
        (self._rows, row), (self._columns, column) = (np.unique(ends, return_inverse=True) for ends in (a, b))
        dense = len(self._rows) * len(self._columns) <= min(30 * len(a), 8 * _CELLS_AT_ONCE)
        self._cells = row * len(self._columns) + column if dense else None

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        if self._cells is not None:
            return (left[self._rows] @ right[self._columns].T).take(self._cells)
        dots = np.empty(len(self._a))
        step = max(1, (1 << 16) // max(left.shape[1], 1))  # stays in the processor's cache
        for start in range(0, len(dots), step):
            rows = slice(start, start + step)
            dots[rows] = np.vecdot(left[self._a[rows]], right[self._b[rows]])
        return dots


def find_keys(ordered: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The position of each key in a sorted array, or -1."""
    positions = np.searchsorted(ordered, keys)
    return np.where(np.r_[ordered, -1][positions] == keys, positions, -1)
