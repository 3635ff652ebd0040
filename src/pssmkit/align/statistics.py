"""E-values as BLAST+ computes them for BLOSUM62 with gap costs of 11 and 1."""

import math
from typing import NamedTuple

import numpy as np

from pssmkit.core.alphabet import BACKGROUND
from pssmkit.msa.tables import LAMBDA
from pssmkit.runtime.jit import kernel

GAPPED_LAMBDA, GAPPED_K, UNGAPPED_K = 0.267, 0.041, 0.1337

# The mean, variance and covariance of a chance alignment's lengths grow in step with its score.
_MEAN, _VARIANCE, _COVARIANCE = 1.9, 42.6028, 43.6362
_UNGAPPED_MEAN, _UNGAPPED_VARIANCE = 0.7916, 4.96466
_TWO_GAPS = 24


class Statistics(NamedTuple):
    """Of one query against a database of ``residues``."""

    length: int
    residues: int
    k: float = GAPPED_K

    def log_evalues(self, scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Natural logarithms, for subjects of these lengths, with the finite-size correction (Park et al. 2012)."""
        out = np.empty(len(scores))
        _log_evalues(scores.astype(float), lengths.astype(float), self.length, self.k * self.residues, out)
        return out

    def needed(self, evalue: float, lengths: np.ndarray, unit: int = 1) -> np.ndarray:
        """The least score, in parts of which ``unit`` make one, that reaches the E-value at each length."""
        distinct, places = np.unique(lengths, return_inverse=True)
        out = np.empty(len(distinct), np.int64)
        _needed(math.log(evalue), distinct.astype(float), self.length, self.k * self.residues, unit, out)
        return out[places]


def karlin_altschul(scores: np.ndarray) -> tuple[float, float]:
    """The ungapped lambda and the gapped K of whole scores (rows x 20), by Karlin and Altschul (1990)."""
    if not scores.size or scores.max() <= 0 or (scores * BACKGROUND).sum() >= 0:
        return LAMBDA, GAPPED_K
    lowest = int(scores.min())
    chances = np.bincount((scores - lowest).astype(np.intp).ravel(), np.tile(BACKGROUND, len(scores)))
    chances = chances / chances.sum()
    values = np.arange(len(chances)) + lowest
    scale = 1.0
    for _ in range(100):  # Newton's method, from above the root
        terms = chances * np.exp(scale * values)
        step = math.log(terms.sum()) * terms.sum() / (terms * values).sum()
        scale -= step
        if abs(step) < 1e-9:
            break
    walk, series = np.ones(1), 0.0
    for steps in range(1, 101):
        walk = np.convolve(walk, chances)
        term = (walk * np.exp(scale * np.minimum(np.arange(len(walk)) + steps * lowest, 0))).sum() / steps
        series += term
        if term <= 1e-4:
            break
    k = math.exp(-2 * series) / ((terms * values).sum() * -math.expm1(-scale))
    return (scale, k * GAPPED_K / UNGAPPED_K) if scale > 0 and k > 0 else (LAMBDA, GAPPED_K)


@kernel
def _room(score: float, length: float) -> tuple[float, float]:
    """The expected number of places where an alignment with this score can start, and the chance of any."""
    spare = length - _MEAN * score - _TWO_GAPS * (_UNGAPPED_MEAN - _MEAN)
    variance = _VARIANCE * max(2 / GAPPED_LAMBDA, score + _TWO_GAPS * (_UNGAPPED_VARIANCE / _VARIANCE - 1))
    fits = math.erfc(-spare / math.sqrt(2 * variance)) / 2
    return spare * fits + math.sqrt(variance / math.tau) * math.exp(-spare * spare / (2 * variance)), fits


@kernel
def _log_evalue(score: float, subject: float, query: float, weight: float) -> float:
    (rows, rows_fit), (letters, letters_fit) = _room(score, query), _room(score, subject)
    shared = _COVARIANCE * max(2 / GAPPED_LAMBDA, score + _TWO_GAPS * (_UNGAPPED_VARIANCE / _COVARIANCE - 1))
    area = max(rows * letters + shared * rows_fit * letters_fit, 1e-300)
    return math.log(area * weight / subject) - GAPPED_LAMBDA * score


@kernel
def _log_evalues(scores: np.ndarray, lengths: np.ndarray, query: int, weight: float, out: np.ndarray) -> None:
    for k in range(len(scores)):
        out[k] = _log_evalue(scores[k], lengths[k], float(query), weight)


@kernel
def _needed(limit: float, lengths: np.ndarray, query: int, weight: float, unit: int, out: np.ndarray) -> None:
    for k in range(len(lengths)):
        low, high = 0, 4096 * unit
        while high - low > 1:
            middle = (low + high) // 2
            enough = _log_evalue(middle / unit, lengths[k], float(query), weight) <= limit
            low, high = (low, middle) if enough else (middle, high)
        out[k] = high
