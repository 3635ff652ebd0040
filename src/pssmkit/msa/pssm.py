"""From an alignment's cells to scores, percentages, information and relative weights."""

from functools import cached_property

import numpy as np

from pssmkit.core.alphabet import BACKGROUND
from pssmkit.core.profile import Origin, Profile
from pssmkit.msa.cells import ABSENT, GAP, X, encode
from pssmkit.msa.purge import purge
from pssmkit.msa.tables import BLOSUM_BACKGROUND, EXPECTED_DISTINCT, LAMBDA, RATIOS
from pssmkit.msa.weights import weigh

FINE = 200  # scores are held at this many times their final scale until they are rescaled
_LARGER = (1.05, 1.1, 1.2, 1.4, 1.8, 2.6, 4.2)
_SMALLER = (0.95, 0.9, 0.8, 0.6, 0.2)


class Estimate:
    """What the hits say about each position of a query, before it is rounded to scores.

    ``hits`` holds one row of cells (see ``cells``) per homologue, best first.
    """

    def __init__(self, sequence: str, hits: np.ndarray | None = None) -> None:
        self.sequence = sequence
        self.query = query = encode(sequence)
        self.hits = np.empty((0, len(query)), np.uint8) if hits is None else hits
        self.used = np.zeros(len(query), bool)
        """Where homologues contribute. Odds and relative weights are zero elsewhere."""
        self.observed, self.odds = np.zeros((2, len(query), 20))
        self.relative_weight = np.zeros(len(query))
        if not len(self.hits):
            return
        columns = weigh(purge(np.vstack([query, self.hits])))
        self.used = used = (columns.rows > 1) & (query != X)
        self.observed = columns.frequencies[:, :20].copy()  # under an X these are printed, though not used
        observed, gaps = np.hsplit(columns.frequencies[used], [GAP])
        observed[:, :20] += gaps * BACKGROUND
        independent = np.interp(columns.top_distinct[used], EXPECTED_DISTINCT, np.arange(400), right=400)
        alpha = np.maximum(0, np.minimum(independent, columns.rows[used]) - 1)
        self.observed[used] = observed[:, :20]
        self.odds[used], beta = _odds(observed, alpha[:, None])
        self.relative_weight[used] = ((1 - gaps) / beta)[:, 0] * (columns.mean_distinct[used] - 1)

    @cached_property
    def scores(self) -> np.ndarray:
        fine = rounded(2 * FINE * np.log2(RATIOS[self.query]))
        fine[self.used] = rounded(FINE * np.log(self.odds[self.used]) / LAMBDA)
        return _rescaled(fine, self.query != X).astype(np.int8)

    def profile(self, id: str = "protein", origin: Origin | None = None) -> Profile:
        """The profile that PSI-BLAST would write; without hits, its no-homologue matrix."""
        odds = self.odds[self.used]
        information = np.zeros(len(self.query))
        information[self.used] = (odds * BACKGROUND * np.log2(odds)).sum(axis=1)
        return Profile(
            self.scores,
            id=id,
            sequence=self.sequence,
            percentages=rounded(100 * self.observed),
            information=information.round(2),
            relative_weight=self.relative_weight.round(2),
            origin=origin,
            hits=len(self.hits),
            depth=np.count_nonzero(self.hits != ABSENT) / len(self.query),
        )


def rounded(values: np.ndarray) -> np.ndarray:
    """Halves go away from zero, unlike in NumPy."""
    return np.trunc(values + np.copysign(0.5, values))


def _odds(observed: np.ndarray, alpha: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies mixed with pseudocounts, over the background; and the number of pseudocounts.

    Conserved columns get fewer pseudocounts.
    """
    smoothed = alpha * observed[:, :20] + 5.5 * BLOSUM_BACKGROUND
    smoothed /= smoothed.sum(axis=1, keepdims=True)
    terms = np.where(smoothed > 0.0001, smoothed * np.log(smoothed / BLOSUM_BACKGROUND), 0)
    share = 0.0457 / np.maximum(0.0001, terms.sum(axis=1, keepdims=True)) ** 0.8
    informative = share < 0.9999
    beta = np.where(informative, 500 * share / np.maximum(1 - share, 0.0001), 30)
    alpha = alpha * informative
    return (alpha * observed[:, :20] / BACKGROUND + beta * (observed @ RATIOS)) / (alpha + beta), beta


def _rescaled(fine: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Whole scores, scaled so that their lambda is BLOSUM62's."""
    values, places = np.unique(fine[known], return_inverse=True)
    shares = np.bincount(places.ravel(), np.tile(BACKGROUND, known.sum())) / max(1, known.sum())

    def too_flat(factor: float) -> bool:
        # The scores' own lambda is above LAMBDA exactly when this mean is below 1; no root is needed.
        return bool(shares @ np.exp(LAMBDA * rounded(factor * values / FINE)) < 1)

    flat = too_flat(1)
    bound = next((factor for factor in (_LARGER if flat else _SMALLER) if too_flat(factor) != flat), None)
    factor = 1.0
    if bound is not None:  # otherwise no scale has that lambda, as when no score is positive
        low, high = sorted((1.0, bound))
        for _ in range(10):
            factor = (low + high) / 2
            low, high = (factor, high) if too_flat(factor) else (low, factor)
    return rounded(factor * fine / FINE)
