"""PSI-BLAST's corrections for biased composition, which decide most of its faint hits.

A profile's scores are scaled to each subject (Schäffer et al. 2001). A plain sequence mostly gets a
matrix of its own for each subject (Altschul et al. 2005; Yu and Altschul 2005).
"""

from typing import NamedTuple

import numpy as np

from pssmkit.msa.cells import LETTERS, X
from pssmkit.msa.tables import BLOSUM_BACKGROUND, LAMBDA, RATIOS
from pssmkit.runtime.jit import kernel

WIDTH = 32
"""The columns of a table of scores: one for each letter, and some to spare."""

_PSEUDOCOUNTS, _RELATIVE_ENTROPY = 20, 0.44
_FACTORS = np.linspace(0.5, 1, 11)
_STANDS_FOR = {"B": "ND", "Z": "QE", "J": "IL", "U": "C"}
_LOG_RATIOS = np.log(RATIOS[:20])


class Corrected(NamedTuple):
    """Subject k scores ``factors[k] * tables[k, letter, rows[row]]``. One table may serve them all."""

    rows: np.ndarray
    tables: np.ndarray
    factors: np.ndarray
    compositions: np.ndarray


def widened(scores: np.ndarray) -> np.ndarray:
    """Scores for the 20 amino acids, on the last axis, with those of the other letters added."""
    table = np.full((*scores.shape[:-1], WIDTH), -1, np.float32)
    table[..., :20] = scores
    table[..., LETTERS.index("*")] = -4
    for letter, meanings in _STANDS_FOR.items():
        table[..., LETTERS.index(letter)] = sum(scores[..., LETTERS.index(m)] for m in meanings) / len(
            meanings
        )
    return table


def count_residues(
    letters: np.ndarray, starts: np.ndarray, ends: np.ndarray, masks: np.ndarray
) -> np.ndarray:
    """Subjects x 20. Masked residues are left out where ``masks`` says so."""
    counts = np.zeros((len(starts), 2, WIDTH), np.int64)
    _count(letters, starts.copy(), ends.copy(), counts.reshape(len(starts), 2 * WIDTH))
    return counts[:, 0, :20] + counts[:, 1, :20] * ~masks[:, None]


class Scaling:
    """How far the lambda of some scores falls short of ``standard`` for subjects of other compositions."""

    def __init__(self, scores: np.ndarray, standard: float) -> None:
        self._means = np.array([np.exp(factor * standard * scores).mean(axis=0) for factor in _FACTORS])

    def factors(self, compositions: np.ndarray) -> np.ndarray:
        """From 0.5 to 1."""
        # This is zero at the subject's lambda, and nearly straight.
        slopes = np.log(np.einsum("sa,fa->sf", compositions, self._means)) / _FACTORS
        above = (slopes < 0).sum(axis=1).clip(1, len(_FACTORS) - 1)
        low, high = (slopes[np.arange(len(slopes)), above - side] for side in (1, 0))
        share = (-low / np.maximum(high - low, 1e-12)).clip(0, 1)
        return _FACTORS[above - 1] + share * (_FACTORS[1] - _FACTORS[0])


def shares(counts: np.ndarray, pseudocounts: float = 1e-9) -> np.ndarray:
    counts = counts + pseudocounts * BLOSUM_BACKGROUND
    return counts / counts.sum(axis=-1, keepdims=True)


def sequence_corrections(
    query: np.ndarray, scaling: Scaling, counts: np.ndarray, lengths: np.ndarray
) -> Corrected:
    """A matrix for each subject of a plain sequence."""
    query_counts = np.bincount(query, minlength=20)[:20]
    adjusted = ~_only_scaled(shares(query_counts), len(query), shares(counts), lengths)
    ours = shares(query_counts, _PSEUDOCOUNTS)
    theirs = np.where(adjusted[:, None], shares(counts, _PSEUDOCOUNTS), shares(counts))
    matrices = np.tile(_LOG_RATIOS / LAMBDA, (len(counts), 1, 1))
    matrices[adjusted] = adjusted_matrices(ours, theirs[adjusted])
    tables = np.ascontiguousarray(widened(matrices).swapaxes(1, 2))
    if (query >= 20).any():
        tables = widened(tables)
        tables[..., X] = np.minimum(np.einsum("a,sba->sb", ours, tables[..., :20]), -1 / 32)
    return Corrected(query.astype(np.int64), tables, np.where(adjusted, 1, scaling.factors(theirs)), theirs)


def _only_scaled(ours: np.ndarray, length: int, theirs: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Pairs of very different lengths, biased in different directions, keep BLOSUM62."""

    def distance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        terms = a * np.log(2 * a / (a + b)) + b * np.log(2 * b / (a + b))
        return np.sqrt(np.maximum(terms.sum(axis=-1) / 2, 1e-18))

    def two_letters_dominate(composition: np.ndarray, size: np.ndarray | int) -> np.ndarray:
        return (size > 50) & (np.sort(composition)[..., -2:].sum(axis=-1) > 0.4)

    query, subject = distance(ours, BLOSUM_BACKGROUND), distance(theirs, BLOSUM_BACKGROUND)
    apart = distance(ours, theirs)
    wide_angle = (query**2 + subject**2 - apart**2) / (2 * query * subject) < np.cos(np.radians(70))
    unequal = np.maximum(length, lengths) > 3 * np.minimum(length, lengths)
    extreme = two_letters_dominate(ours, length) | two_letters_dominate(theirs, lengths)
    return (apart > 0.16) & unequal & wide_angle & ~extreme


def adjusted_matrices(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """For each row of ``theirs``, the scores nearest to BLOSUM62 that fit both compositions.

    The optimum's odds are BLOSUM62's raised to a power, times a factor for each row and each column.
    The factors give it the two compositions as margins, and the power sets its relative entropy.
    """
    matrices = np.empty((len(theirs), 20, 20))
    _adjust(ours, theirs, matrices, np.empty((20, 20)), np.empty((3, 20)))
    return matrices / LAMBDA


@kernel
def _adjust(
    ours: np.ndarray, theirs: np.ndarray, out: np.ndarray, odds: np.ndarray, work: np.ndarray
) -> None:
    rows, columns, sums = work[0], work[1], work[2]
    for k in range(len(theirs)):
        for a in range(20):
            columns[a] = theirs[k, a]
        power, slope, last_power, last_miss = 1.05, 2.2, 1.0, 0.0
        for attempt in range(12):
            for a in range(20):
                for b in range(a + 1):
                    odds[a, b] = odds[b, a] = np.exp(power * _LOG_RATIOS[a, b])
            for _ in range(200):
                _fit_margin(odds, columns, ours, rows, sums)
                if _fit_margin(odds, rows, theirs[k], columns, sums) < 1e-5:
                    break
            entropy = 0.0
            for b in range(20):
                sums[b] = np.log(columns[b] / theirs[k, b])
            for a in range(20):
                own, part = np.log(rows[a] / ours[a]), 0.0
                for b in range(20):
                    out[k, a, b] = power * _LOG_RATIOS[a, b] + own + sums[b]
                    part += odds[a, b] * columns[b] * out[k, a, b]
                entropy += rows[a] * part
            miss = np.log(max(entropy, 1e-6) / _RELATIVE_ENTROPY)
            if abs(miss) < 3e-5:
                break
            if attempt:
                slope = max(0.3, (miss - last_miss) / np.log(power / last_power))
            last_power, last_miss = power, miss
            power *= np.exp(max(-0.5, min(0.5, -miss / slope)))


@kernel
def _fit_margin(
    odds: np.ndarray, others: np.ndarray, wanted: np.ndarray, factors: np.ndarray, sums: np.ndarray
) -> float:
    """Set the factors that give one margin of the symmetric odds. Return how far off it was."""
    for b in range(20):
        sums[b] = 0
    for a in range(20):
        for b in range(20):
            sums[b] += others[a] * odds[a, b]
    error = 0.0
    for b in range(20):
        error += abs(factors[b] * sums[b] - wanted[b])
        factors[b] = wanted[b] / sums[b]
    return error


@kernel
def _count(letters: np.ndarray, starts: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> None:
    for k in range(len(starts)):
        for letter in letters[starts[k] : ends[k]]:
            counts[k, letter] += 1
