"""Every profile against the consensus of every reference protein. This is the costly step, so folds share it."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from pssmkit.align.exhaustive import CEILING, HIGHEST_SCORE, best_segments
from pssmkit.core.profile import Profile
from pssmkit.learn.samples import Samples, starts
from pssmkit.options import Compute
from pssmkit.runtime.parallel import ordered_map
from pssmkit.runtime.progress import track

MAX_REFERENCE_RESIDUES = 1_000_000
# These two give stored models their meaning: change them only under a new stored name.
MAX_ALIGNED_LENGTH = 5000
CHANCE_BITS = 7.0
_MOST_HITS = 1000  # enough that any fold's references hold the best that a vote needs
_RESIDUES_PER_JOB = 6000  # their running scores stay in the first-level cache


@dataclass(frozen=True, eq=False)
class Hits:
    """The rows whose relatives are wanted, with what has been found ahead. No label enters it."""

    samples: Samples
    bits: sparse.csr_array | None = None
    """Proteins x the consensus sequences of ``column``."""
    column: dict[bytes, int] = field(default_factory=dict)

    def take(self, rows: Any) -> "Hits":
        bits = None if self.bits is None else self.bits[np.unique(self.samples.protein[rows])]
        return replace(self, samples=self.samples.take(rows), bits=bits)

    def references(self) -> dict[int, np.ndarray]:
        """The consensus of each protein or, past the limit, of an arbitrary part of them."""
        best = [
            p.compact_scores[:MAX_ALIGNED_LENGTH].argmax(axis=1).astype(np.int8)
            for p in self.samples.proteins
        ]
        # An order by content lets different folds choose mostly the same proteins.
        order = np.argsort([zlib.crc32(letters.tobytes()) for letters in best], kind="stable")
        fitting = np.cumsum([len(best[k]) for k in order]) <= MAX_REFERENCE_RESIDUES
        return {k: best[k] for k in np.sort(order[fitting]).tolist()}

    def found_ahead(self, trainings: Iterable[np.ndarray], compute: Compute) -> "Hits":
        """With the hits among the references of each of these sets of rows."""
        wanted = {
            each.tobytes(): each for rows in trainings for each in self.take(rows).references().values()
        }
        bits = _scan(self.samples, list(wanted.values()), compute)
        return Hits(self.samples, bits, {key: k for k, key in enumerate(wanted)})

    def against(self, references: list[np.ndarray], compute: Compute) -> sparse.csr_array:
        """Proteins x references: the bits of each alignment that is better than chance."""
        if self.bits is None:
            return _scan(self.samples, references, compute)
        return self.bits[:, [self.column[letters.tobytes()] for letters in references]].sorted_indices()


def aligned_scores(profile: Profile) -> np.ndarray:
    scores = np.round(profile.compact_scores[:MAX_ALIGNED_LENGTH])
    return np.ascontiguousarray(scores.clip(-CEILING, HIGHEST_SCORE), np.int8)


def _scan(samples: Samples, references: list[np.ndarray], compute: Compute) -> sparse.csr_array:
    job = starts(np.minimum(samples.lengths, MAX_ALIGNED_LENGTH))[:-1] // _RESIDUES_PER_JOB
    bounds = [0, *(np.flatnonzero(np.diff(job)) + 1), len(job)]
    jobs = ([aligned_scores(samples.proteins[k]) for k in range(*part)] for part in pairwise(bounds))
    scan = partial(_best, np.concatenate(references), np.array(list(map(len, references))))
    parts = []
    with track("Aligning profiles", len(job)) as advance:
        for part in ordered_map(scan, jobs, compute, threads=True):
            parts.append(part)
            advance(part.shape[0])
    return sparse.vstack(parts, format="csr")


def _best(letters: np.ndarray, lengths: np.ndarray, matrices: list[np.ndarray]) -> sparse.csr_array:
    """An unrelated pair scores b bits about once in 2^b."""
    sizes, barrier = np.array(list(map(len, matrices))), np.full((1, 20), -CEILING, np.int8)
    columns = np.ascontiguousarray(np.vstack([part for matrix in matrices for part in (matrix, barrier)]).T)
    scores = best_segments(columns, starts(sizes + 1), letters, starts(lengths))
    bits = scores / 2 - np.log2(np.outer(sizes, lengths))
    bits[bits <= CHANCE_BITS] = 0
    for row in np.flatnonzero(np.count_nonzero(bits, axis=1) > _MOST_HITS):
        bits[row, np.argsort(-bits[row], kind="stable")[_MOST_HITS:]] = 0
    return sparse.csr_array(bits)
