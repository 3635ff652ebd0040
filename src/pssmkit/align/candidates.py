"""The subjects in a word index that may be homologues of a query."""

import numpy as np

from pssmkit.align.gapped import extend_seeds
from pssmkit.align.probes import index_probe
from pssmkit.align.query import TRIGGER, Query
from pssmkit.align.seeds import SCORE, SUBJECT, SUBJECT_END, Probe, find_seeds
from pssmkit.align.words import Shape, WordIndex

CANDIDATE = np.dtype([("subject", "i8"), ("length", "i8"), ("score", "i8")])

_LARGE_TRIGGER = 45  # only large databases get words of six letters, and their hits must score more
_LENIENCE = 10_000  # a round finds better seeds than these, and may score them with another profile
_MOST_CANDIDATES = 2500


class Sieve:
    """Keeps a query's best candidates, from any number of indexes in any order."""

    def __init__(self, query: Query, shape: Shape, chance: float, evalue: float, after: int = 0) -> None:
        """Only subjects that start ``after`` some position are considered."""
        self.query, self.after = query, after
        needed = query.statistics.needed(min(_LENIENCE * evalue, max(evalue, 100)), np.array([300]))
        self.least = int(needed[0])
        trigger = _LARGE_TRIGGER if len(shape) > 5 else TRIGGER
        self.probe: Probe = index_probe(query.scores, shape, chance, min(trigger, self.least))
        self.best = np.empty(0, CANDIDATE)
        self.reached = 0
        """The position in the database at which the last index ended."""

    def sift(self, index: WordIndex, offset: int = 0) -> None:
        """``offset`` is where the index's letters start in the database."""
        seeds = find_seeds(index, self.probe)
        seeds = seeds[np.unique(seeds[:, SUBJECT], return_index=True)[1]]
        seeds = seeds[seeds[:, SUBJECT] + offset > self.after]
        sure = seeds[:, SCORE] >= self.least
        aligned = extend_seeds(index.letters, self.query.scores, seeds[~sure], self.least, 1, mask=True)
        passed = np.vstack([seeds[sure], aligned[:, : SCORE + 1]])
        new = np.empty(len(passed), CANDIDATE)
        new["subject"], new["length"] = (
            passed[:, SUBJECT] + offset,
            passed[:, SUBJECT_END] - passed[:, SUBJECT],
        )
        new["score"] = passed[:, SCORE]
        self.best = strongest(np.concatenate([self.best, new]), _MOST_CANDIDATES)
        self.reached = offset + len(index.letters)


def strongest(candidates: np.ndarray, most: int | None = None) -> np.ndarray:
    """Each subject once, best first."""
    ranked = candidates[np.lexsort((candidates["subject"], -candidates["score"]))]
    return ranked[np.sort(np.unique(ranked["subject"], return_index=True)[1])[:most]]
