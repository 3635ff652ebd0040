"""The three kinds of evidence that two proteins of a set are related."""

import math
from functools import partial

import numpy as np

from pssmkit.align.candidates import Sieve
from pssmkit.align.composition import widened
from pssmkit.align.letters import gather, pack
from pssmkit.align.probes import BLAST_SHAPE, blast_probe, identity_probe, index_probe
from pssmkit.align.query import Query
from pssmkit.align.round import Round
from pssmkit.align.seeds import SCORE, SUBJECT, find_seeds
from pssmkit.align.words import index_words, shape_for
from pssmkit.core.alphabet import AMINO_ACIDS
from pssmkit.msa.cells import encode
from pssmkit.msa.pssm import Estimate

Links = tuple[np.ndarray, np.ndarray]
"""One protein's relatives, and the strength of each link."""

_NONE: Links = (np.empty(0, np.intp), np.empty(0))
_HITS_PER_ROW = 150  # by chance, in the whole set
_MOST_BY_SEQUENCE, _MOST_BY_PROFILE = 500, 200
_PEPTIDE_LENGTHS, _PEPTIDE_IDENTITY = range(8, 51), 0.8
_HIGHEST_SCORE, _BIASED_BITS = 16, 10.0


class _Indexed:
    def __init__(self, sequences: list[str], evalue: float) -> None:
        self.sequences, self.evalue = sequences, evalue
        self.letters, self.starts, self.lengths = pack(sequences)
        self.residues = max(1, int(self.lengths.sum()))
        self.index = index_words(self.letters, shape_for(self.residues))
        self.chance = float(np.clip(_HITS_PER_ROW / self.residues, 6e-5, 2e-3))


class BySequence(_Indexed):
    """Alignments as PSI-BLAST's first round finds them, to later proteins only. Put the shortest first."""

    def links(self, protein: int) -> Links:
        query = Query(Estimate(self.sequences[protein]), self.residues)
        sieve = Sieve(query, self.index.shape, self.chance, self.evalue / 100, after=self.starts[protein])
        sieve.sift(self.index)
        candidates = sieve.best[: 2 * _MOST_BY_SEQUENCE]
        round = Round(query, self.evalue, _MOST_BY_SEQUENCE)
        round.add(candidates["subject"], candidates["length"], partial(gather, self.letters))
        hits, _ = round.hits()
        return self.starts.searchsorted(hits["subject"]), hits["score"]


class ByIdentity:
    """Peptides are too short or too biased for E-values, so one that is 80% identical to a stretch is linked."""

    def __init__(self, proteins: BySequence) -> None:
        self.proteins = proteins
        self.index = index_words(proteins.letters, BLAST_SHAPE, masked_too=True)

    def links(self, protein: int) -> Links:
        letters = encode(self.proteins.sequences[protein])
        if len(letters) not in _PEPTIDE_LENGTHS:
            return _NONE
        known = max(int(np.count_nonzero(letters < 20)), _PEPTIDE_LENGTHS.start)
        seeds = find_seeds(self.index, identity_probe(letters, math.ceil(_PEPTIDE_IDENTITY * known)))
        found, scores = _best_of_each(
            seeds[seeds[:, SUBJECT] > self.proteins.starts[protein]], self.proteins.starts
        )
        return _strongest(found, scores / known, _MOST_BY_SEQUENCE)


class ByProfile(_Indexed):
    """Ungapped alignments of each profile to the best-scoring residues of the others."""

    def __init__(self, matrices: list[np.ndarray], evalue: float) -> None:
        super().__init__([best_residues(matrix) for matrix in matrices], evalue)
        self.matrices = matrices
        self.needed = math.log2(max(1, len(matrices)) / self.evalue)

    def links(self, protein: int) -> Links:
        scores = widened(np.rint(self.matrices[protein]).clip(-_HIGHEST_SCORE, _HIGHEST_SCORE))
        trigger = int(2 * (self.needed + math.log2(len(scores) * self.lengths.min())))
        probe = index_probe(scores, self.index.shape, self.chance / 2, trigger, mask=False)
        found, sums = _best_of_each(find_seeds(self.index, probe), self.starts)
        bits = self._bits(sums, len(scores), found)
        strong = (bits >= self.needed) & (found != protein)
        found, bits = _strongest(found[strong], bits[strong], _MOST_BY_PROFILE)
        if not len(found):
            return _NONE
        # What aligns as well when read backwards shares only its composition.
        lengths = self.lengths[found]
        letters = encode("".join(self.sequences[k][::-1] for k in found))
        backwards, starts = gather(letters, lengths.cumsum() - lengths, lengths)
        seeds = find_seeds(index_words(backwards, BLAST_SHAPE, masked_too=True), blast_probe(scores, 30))
        chance_sums = np.zeros(len(found))
        biased, sums = _best_of_each(seeds, starts)
        chance_sums[biased] = sums
        bias = self._bits(chance_sums, len(scores), found)
        real = (bias < _BIASED_BITS) & (bits - bias >= self.needed)
        return found[real], bits[real]

    def _bits(self, sums: np.ndarray, rows: int, subjects: np.ndarray) -> np.ndarray:
        """An unrelated pair scores b about once in 2^b."""
        return sums / 2 - np.log2(rows * self.lengths[subjects])


def best_residues(scores: np.ndarray) -> str:
    return np.frombuffer(AMINO_ACIDS.encode(), np.uint8)[scores.argmax(axis=1)].tobytes().decode()


def _best_of_each(seeds: np.ndarray, starts: np.ndarray) -> Links:
    subjects, firsts = np.unique(seeds[:, SUBJECT], return_index=True)
    return starts.searchsorted(subjects), seeds[firsts, SCORE]


def _strongest(found: np.ndarray, strengths: np.ndarray, most: int) -> Links:
    order = np.argsort(-strengths, kind="stable")[:most]
    return found[order], strengths[order]
