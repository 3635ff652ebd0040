"""What the labels of remote relatives say about a protein, or about the residues aligned to theirs.

A profile recognises relatives that descriptors blur and that sequence searches miss. Each is aligned to the
consensus of every training protein, and those that align far better than chance vote.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from pssmkit.learn.classify._alignment import aligned_letters
from pssmkit.learn.classify.hits import (
    CHANCE_BITS,
    MAX_ALIGNED_LENGTH,
    Hits,
    Survey,
    aligned_scores,
    find_hits,
)
from pssmkit.learn.classify.rows import Rows, starts
from pssmkit.learn.model_file import ensure, stored, within
from pssmkit.options import Compute

# These three give stored models their meaning: change them only under a new stored name.
_MOST_RELATIVES = 50
_CERTAIN_BITS = 24.0
_NEIGHBOURS = np.exp(-(np.arange(-5, 6) ** 2) / 8) / 5


@stored("classify.references")
@dataclass(frozen=True, eq=False)
class References:
    """The training proteins that may vote. A place is one of them or, ``per_residue``, one of their residues."""

    letters: np.ndarray
    """Their consensus sequences end to end, as column numbers."""
    lengths: np.ndarray
    per_residue: bool

    def __post_init__(self) -> None:
        ensure(
            self.letters.ndim == self.lengths.ndim == 1
            and within(self.letters, 20)
            and within(self.lengths - 1, MAX_ALIGNED_LENGTH)
            and self.lengths.sum() == len(self.letters),
            "reference proteins",
        )

    @property
    def places(self) -> int:
        return len(self.letters if self.per_residue else self.lengths)

    def search(self, rows: Rows, compute: Compute) -> sparse.csr_array:
        return self.links(rows, find_hits(rows, self.letters, self.lengths, compute))

    def links(self, rows: Rows, hits: list[Hits]) -> sparse.csr_array:
        """Rows x places: the weight of each vote, up to 1."""
        lengths, bounds = np.minimum(rows.lengths, MAX_ALIGNED_LENGTH), starts(self.lengths)
        first = starts(lengths if self.per_residue else np.ones_like(lengths))
        cells = [(np.zeros(0, np.float32), np.zeros(0, np.intp), np.zeros(0, np.intp))]
        for protein, (found, bits) in enumerate(hits):
            weights = np.square(((bits - CHANCE_BITS) / (_CERTAIN_BITS - CHANCE_BITS)).clip(max=1)).astype(
                np.float32
            )
            # Among many certain relatives, those of the most similar length are kept.
            kept = np.lexsort((np.abs(lengths[protein] - self.lengths[found]), -weights))[:_MOST_RELATIVES]
            if not self.per_residue:
                cells.append((weights[kept], np.full(len(kept), protein), found[kept]))
                continue
            scores = aligned_scores(rows.proteins[protein])
            for weight, relative in zip(weights[kept], found[kept], strict=True):
                partner = aligned_letters(scores, self.letters[bounds[relative] : bounds[relative + 1]])
                paired = np.flatnonzero(partner >= 0)
                cells.append(
                    (weight.repeat(len(paired)), first[protein] + paired, bounds[relative] + partner[paired])
                )
        values, sources, places = map(np.concatenate, zip(*cells, strict=True))
        # The last row is empty, for residues past the aligned length.
        links = sparse.csr_array((values, (sources, places)), shape=(first[-1] + 1, self.places))
        return links[
            rows.protein
            if rows.position is None
            else _places(lengths, rows.protein, rows.position, first[-1])
        ]


@stored("classify.votes")
@dataclass(frozen=True, eq=False)
class Votes:
    references: References
    counts: np.ndarray
    """Places x classes: the training rows there."""

    def __post_init__(self) -> None:
        ensure(self.counts.ndim == 2 and len(self.counts) == self.references.places, "votes")

    @cached_property
    def _ballots(self) -> list[np.ndarray]:
        """Binding sites are patches and alignments slip, so a residue's neighbours vote too."""
        if not self.references.per_residue:
            return [self.counts]
        from scipy.ndimage import convolve1d

        proteins = np.split(self.counts, self.references.lengths.cumsum()[:-1])
        return [
            self.counts,
            np.vstack([convolve1d(p, _NEIGHBOURS, axis=0, mode="constant") for p in proteins]),
        ]

    def decide(self, links: sparse.csr_array) -> tuple[list[np.ndarray], np.ndarray]:
        """Each kind of vote, shaped as a classifier's scores and 0 for a row without relatives; and how much
        evidence each row has, from 0 to 1."""
        shares = self.counts.sum(axis=0, dtype=np.float64) / max(self.counts.sum(dtype=np.float64), 1)
        tallies = [(links @ ballots).astype(np.float64) for ballots in self._ballots]
        totals = [tally.sum(axis=1, keepdims=True) for tally in tallies]
        votes = [(tally - total * shares) / (total + 1) for tally, total in zip(tallies, totals, strict=True)]
        return [vote[:, 1:] if len(shares) == 2 else vote for vote in votes], np.minimum(
            2 * totals[0][:, 0], 1
        )


@dataclass(frozen=True, eq=False)
class Kinship:
    """The links among labelled rows, found once for all folds. No label enters them."""

    references: References
    links: sparse.csr_array
    owner: np.ndarray
    """Each place's protein."""
    place: np.ndarray
    """Each row's own place, or -1 if it is not among the references."""

    @classmethod
    def of(cls, rows: Rows, survey: Survey) -> "Kinship":
        references = References(survey.letters, survey.lengths, rows.position is not None)
        sizes = np.zeros(len(rows.proteins), np.intp)
        sizes[survey.chosen] = survey.lengths if references.per_residue else 1
        place = _places(sizes, rows.protein, 0 if rows.position is None else rows.position, -1)
        return cls(
            references, references.links(rows, survey.hits), np.arange(len(sizes)).repeat(sizes), place
        )

    def votes(self, train: np.ndarray, labels: np.ndarray, classes: int) -> Votes:
        """``labels`` are those of the rows ``train``."""
        counts = np.zeros((self.references.places, classes), np.float32)
        placed = self.place[train] >= 0
        np.add.at(counts, (self.place[train][placed], labels[placed]), 1)
        return Votes(self.references, counts)

    def across(self, group: np.ndarray, protein: np.ndarray) -> sparse.csr_array:
        """The links that leave a group. ``group`` is per protein, and ``protein`` per row."""
        links = self.links.copy()
        links.data[group[protein].repeat(np.diff(links.indptr)) == group[self.owner[links.indices]]] = 0
        links.eliminate_zeros()
        return links


def _places(sizes: np.ndarray, protein: np.ndarray, position: np.ndarray | int, beyond: int) -> np.ndarray:
    return np.where(position < sizes[protein], starts(sizes)[protein] + position, beyond)
