"""One round of PSI-BLAST on given subjects. Engines differ in how they pick the subjects."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from pssmkit.align.composition import count_residues
from pssmkit.align.gapped import END_POSITION, END_ROW, FINE, FIRST_POSITION, FIRST_ROW, extend_seeds
from pssmkit.align.letters import PAGE
from pssmkit.align.masking import MASKED
from pssmkit.align.probes import BLAST_SHAPE, blast_probe
from pssmkit.align.query import TRIGGER, Query
from pssmkit.align.seeds import SCORE, SUBJECT, SUBJECT_END, find_seeds
from pssmkit.align.tracing import trace
from pssmkit.align.words import index_words

MOST_SUBJECTS = 1050
"""PSI-BLAST corrects the scores of at most this many subjects, and builds its matrix from no others."""

Read = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From subjects and their lengths to their letters, as pages, and where each starts."""

_LETTERS_AT_ONCE = 4 * PAGE
_SEEDS_TRIED, _ROWS_PER_FURTHER_SEED = 12, 50  # for each subject; repeats offer thousands
_PLAIN_LENIENCE = 5  # an adjusted matrix can raise a score, so the first cut is wider
_NEARLY_IDENTICAL_SCORE = 4.5  # 1.74 bits a position
_CONTENDER = np.dtype([("subject", "i8"), ("rough", "f8"), ("log_evalue", "f8"), ("score", "i8")])


class Round:
    """Subjects may be added in any number of steps. They are numbers that rise in the database's order."""

    def __init__(self, query: Query, evalue: float, most: int = MOST_SUBJECTS) -> None:
        self.query, self.evalue, self.most = query, evalue, most
        self.tried = np.empty(0, np.int64)
        self.contenders = np.empty(0, _CONTENDER)
        """The subjects that are significant before correction. Those that stay so have a score above 0."""
        self._cells = np.empty((0, len(query.letters)), np.uint8)

    def hits(self) -> tuple[np.ndarray, np.ndarray]:
        """The significant contenders, best first, and their rows of cells."""
        found = self.contenders
        order = _ranking(found["log_evalue"], found["score"], found["subject"])
        order = order[found["score"][order] > 0]
        return found[order], self._cells[order]

    def add(self, subjects: np.ndarray, lengths: np.ndarray, read: Read) -> None:
        """Align the subjects that have not been tried yet."""
        new = ~np.isin(subjects, self.tried)
        subjects, lengths = subjects[new], lengths[new]
        self.tried = np.r_[self.tried, subjects]
        cuts = np.flatnonzero(np.diff(lengths.cumsum() // _LETTERS_AT_ONCE, prepend=-1))
        for first, last in pairwise([*cuts, len(subjects)]):
            letters, starts = read(subjects[first:last], lengths[first:last])
            alignments = self._rough_alignments(letters, lengths[first:last])
            if len(alignments):
                self._admit(
                    letters, alignments, subjects[first:last][starts.searchsorted(alignments[:, SUBJECT])]
                )

    def _rough_alignments(self, letters: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Those that are significant with uncorrected scores, by subject and best first."""
        query = self.query
        limit = self.evalue * (_PLAIN_LENIENCE if query.plain else 1)
        least = int(query.statistics.needed(limit, np.array([lengths.min(), lengths.max(), 150])).min())
        index = index_words(letters, BLAST_SHAPE, masked_too=True)
        seeds = find_seeds(index, blast_probe(query.scores, min(TRIGGER, least)))
        found = extend_seeds(
            letters, query.scores, seeds, least, _SEEDS_TRIED + len(query.letters) // _ROWS_PER_FURTHER_SEED
        )
        found = found[self._log_evalues(found) <= math.log(limit)]
        return found[np.lexsort((-found[:, SCORE], found[:, SUBJECT]))]

    def _log_evalues(self, alignments: np.ndarray) -> np.ndarray:
        lengths = alignments[:, SUBJECT_END] - alignments[:, SUBJECT]
        return self.query.statistics.log_evalues(alignments[:, SCORE], lengths)

    def _admit(self, letters: np.ndarray, alignments: np.ndarray, subjects: np.ndarray) -> None:
        """Keep the best of the old and new contenders, and correct the scores of the new ones."""
        _, firsts, owners = np.unique(alignments[:, SUBJECT], return_index=True, return_inverse=True)
        new = np.zeros(len(firsts), _CONTENDER)
        new["subject"], new["rough"] = subjects[firsts], self._log_evalues(alignments[firsts])
        everyone = np.concatenate([self.contenders, new])
        kept = np.zeros(len(everyone), bool)
        kept[np.lexsort((-everyone["subject"], everyone["rough"]))[: self.most]] = True
        stay, enter = np.split(kept, [len(self.contenders)])
        new, best = new[enter], alignments[firsts[enter]]
        lengths = best[:, SUBJECT_END] - best[:, SUBJECT]
        masks = ~self._nearly_identical(letters, best)
        counts = count_residues(letters, best[:, SUBJECT], best[:, SUBJECT_END], masks)
        scores, statistics = self.query.corrected(counts, lengths)
        needed = statistics.needed(self.evalue, lengths, FINE)
        new["score"], cells = trace(letters, alignments[enter[owners]], scores, masks, needed)
        new["log_evalue"] = statistics.log_evalues(new["score"] / FINE, lengths)
        self.contenders = np.concatenate([self.contenders[stay], new])
        self._cells = np.vstack([self._cells[stay], cells])

    def _nearly_identical(self, letters: np.ndarray, alignments: np.ndarray) -> np.ndarray:
        """Subjects that are over 95% identical to the query are not masked."""
        spans = np.minimum(
            alignments[:, END_ROW] - alignments[:, FIRST_ROW],
            alignments[:, END_POSITION] - alignments[:, FIRST_POSITION],
        )
        query = self.query.letters
        close = (alignments[:, SCORE] >= _NEARLY_IDENTICAL_SCORE * spans) & (spans + 1 >= min(50, len(query)))
        for k in np.flatnonzero(close):
            row, end_row, position, end_position = alignments[k, FIRST_ROW:]
            ours, theirs, span = query[row:end_row], letters[position:end_position], spans[k]
            if theirs.max() >= MASKED:  # compared from both ends, which allows for one gap
                theirs = theirs % MASKED
                close[k] = ((ours[:span] == theirs[:span]) | (ours[-span:] == theirs[-span:])).mean() > 0.95
            else:
                close[k] = False
        return close


def _ranking(log_evalues: np.ndarray, scores: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """PSI-BLAST takes all E-values under 1e-180 to be equal."""
    return np.lexsort((-subjects, -scores, np.maximum(log_evalues, math.log(1e-180))))
