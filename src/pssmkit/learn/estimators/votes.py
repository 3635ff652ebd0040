"""What the labels of remote relatives say about a protein, or about the residues aligned to theirs.

A profile recognises relatives that descriptors blur and that sequence searches miss. Each is aligned to the
consensus of every training protein, and those that align far better than chance vote.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from pssmkit.align.exhaustive import aligned_letters
from pssmkit.learn.estimators.hits import CHANCE_BITS, MAX_ALIGNED_LENGTH, Hits, aligned_scores
from pssmkit.learn.model_file import ensure, stored, within
from pssmkit.learn.samples import Samples, Sites, starts
from pssmkit.options import Compute

# These four give stored models their meaning: change them only under a new stored name.
_MOST_CANDIDATES = 200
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

    def links(self, hits: Hits, compute: Compute) -> sparse.csr_array:
        """Rows x places: the weight of each vote, up to 1."""
        samples, bounds = hits.samples, starts(self.lengths)
        sequences = np.split(self.letters, bounds[1:-1])
        found = hits.against(sequences, compute)
        lengths = np.minimum(samples.lengths, MAX_ALIGNED_LENGTH)
        sizes = lengths if self.per_residue else np.ones_like(lengths)
        first = starts(sizes)
        cells = [(np.zeros(0, np.float32), np.zeros(0, np.intp), np.zeros(0, np.intp))]
        for protein, (start, stop) in enumerate(pairwise(found.indptr)):
            relatives, weights = self._best(
                found.indices[start:stop], found.data[start:stop], lengths[protein]
            )
            if not self.per_residue:
                cells.append((weights, np.full(len(weights), protein), relatives))
                continue
            scores = aligned_scores(samples.proteins[protein])
            for weight, relative in zip(weights, relatives, strict=True):
                partner = aligned_letters(scores, sequences[relative])
                paired = np.flatnonzero(partner >= 0)
                cells.append(
                    (weight.repeat(len(paired)), first[protein] + paired, bounds[relative] + partner[paired])
                )
        values, sources, places = map(np.concatenate, zip(*cells, strict=True))
        # The last row is empty, for residues past the aligned length.
        links = sparse.csr_array((values, (sources, places)), shape=(first[-1] + 1, self.places))
        return links[_places(sizes, samples, beyond=first[-1])]

    def _best(self, found: np.ndarray, bits: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        candidates = np.argsort(-bits, kind="stable")[:_MOST_CANDIDATES]
        found, bits = found[candidates], bits[candidates]
        weights = np.square(((bits - CHANCE_BITS) / (_CERTAIN_BITS - CHANCE_BITS)).clip(max=1)).astype(
            np.float32
        )
        # Among many certain relatives, those of the most similar length are kept.
        kept = np.lexsort((np.abs(length - self.lengths[found]), -weights))[:_MOST_RELATIVES]
        return found[kept], weights[kept]


@stored("classify.votes")
@dataclass(frozen=True, eq=False)
class Votes:
    references: References
    ballots: np.ndarray
    """For each place, the sum of its training rows' encoded labels, and then their number."""

    def __post_init__(self) -> None:
        ensure(self.ballots.ndim == 2 and len(self.ballots) == self.references.places, "votes")

    @classmethod
    def fit(cls, hits: Hits, encoded: np.ndarray, compute: Compute) -> tuple["Votes", sparse.csr_array]:
        """The votes, and the training rows' links to proteins other than their own."""
        samples, chosen = hits.samples, hits.references()
        lengths = np.array(list(map(len, chosen.values())))
        references = References(np.concatenate(list(chosen.values())), lengths, isinstance(samples, Sites))
        sizes = np.zeros(len(samples.proteins), np.intp)
        sizes[list(chosen)] = lengths if references.per_residue else 1
        place = _places(sizes, samples, beyond=-1)
        ballots = np.zeros((references.places, encoded.shape[1] + 1), np.float32)
        np.add.at(ballots, place[place >= 0], np.column_stack([encoded, np.ones(len(place))])[place >= 0])
        links = references.links(hits, compute)
        voter = samples.copy.repeat(sizes)[links.indices]
        links.data[voter == samples.copy[samples.protein].repeat(np.diff(links.indptr))] = 0
        links.eliminate_zeros()
        return cls(references, ballots), links

    @cached_property
    def _kinds(self) -> list[np.ndarray]:
        """Binding sites are patches and alignments slip, so a residue's neighbours vote too."""
        if not self.references.per_residue:
            return [self.ballots]
        from scipy.ndimage import convolve1d

        proteins = np.split(self.ballots, self.references.lengths.cumsum()[:-1])
        spread = [convolve1d(protein, _NEIGHBOURS, axis=0, mode="constant") for protein in proteins]
        return [self.ballots, np.vstack(spread)]

    def decide(self, links: sparse.csr_array) -> tuple[list[np.ndarray], np.ndarray]:
        """Each kind of vote, shaped as a learner's scores and 0 for a row without relatives; and how much
        evidence each row has, from 0 to 1."""
        overall = self.ballots.sum(axis=0, dtype=np.float64)
        mean = overall[:-1] / max(overall[-1], 1)
        tallies = [np.hsplit((links @ ballots).astype(np.float64), [-1]) for ballots in self._kinds]
        votes = [(sums - count * mean) / (count + 1) for sums, count in tallies]
        return votes, np.minimum(2 * tallies[0][1][:, 0], 1)


def _places(sizes: np.ndarray, samples: Samples, beyond: int) -> np.ndarray:
    position = samples.position if isinstance(samples, Sites) else 0
    return np.where(position < sizes[samples.protein], starts(sizes)[samples.protein] + position, beyond)
