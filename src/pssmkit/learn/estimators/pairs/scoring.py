"""Applying a fitted interaction model to many pairs."""

from typing import ClassVar, Protocol

import numpy as np

from pssmkit.learn.edges import pair_keys

PAIRS_AT_ONCE = 1 << 20


class Scorer(Protocol):
    proteins_at_once: ClassVar[int]

    def probabilities(
        self, values: np.ndarray, known: np.ndarray, a: np.ndarray, b: np.ndarray
    ) -> np.ndarray:
        """For pairs of rows of ``values``; ``known`` has each row's number in training, or -1."""


def score_pairs(
    scorer: Scorer, symmetric: bool, values: np.ndarray, known: np.ndarray, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    """Probabilities for pairs of rows of ``values``, a bounded number of pairs and proteins at a time."""
    if symmetric:
        a, b = np.minimum(a, b), np.maximum(a, b)
    cells, repeats = np.unique(a.astype(np.int64) * len(values) + b, return_inverse=True)
    a, b = np.divmod(cells, len(values))
    scores = np.zeros(len(cells))
    tiles = pair_keys(a // scorer.proteins_at_once, b // scorer.proteins_at_once)
    for tile in np.unique(tiles):
        inside = np.flatnonzero(tiles == tile)
        for rows in np.array_split(inside, -(-len(inside) // PAIRS_AT_ONCE)):
            used, ends = np.unique([a[rows], b[rows]], return_inverse=True)
            scores[rows] = scorer.probabilities(values[used], known[used], *ends.reshape(2, -1))
    return scores[repeats]
