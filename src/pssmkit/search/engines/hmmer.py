"""HMMER, through pyhmmer, scans every sequence to pick the candidates."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, compress
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyhmmer
from pyhmmer import easel, plan7

from pssmkit.core.alphabet import ALPHABETICAL, AMINO_ACIDS
from pssmkit.core.profile import Profile
from pssmkit.msa.pssm import Estimate
from pssmkit.msa.tables import LAMBDA
from pssmkit.search.engines.base import METHOD, Engine
from pssmkit.search.engines.borrowing import iterate
from pssmkit.search.packed import Packed

_Subject: TypeAlias = "easel.DigitalSequence[easel.AA]"
_AMINO = easel.Alphabet.amino()
_COLUMNS = [AMINO_ACIDS.index(letter) for letter in ALPHABETICAL]
_BLOCK = 2_000_000  # residues of the database in memory at a time
_WINDOW, _OVERLAP = (
    2000,
    300,
)  # long queries go in pieces, as alignment needs memory for every pair of residues
_LONG_SUBJECT = 10_000
_TYPICAL_LENGTH = 400
_MOST_CANDIDATES = 1150
# P-values of the ungapped score: to go on to HMMER's gapped stages, and to be scanned in later rounds.
_WORTH_ALIGNING, _WORTH_RESCANNING = 0.01, 0.15


class Hmmer(Engine):
    batch_size = 12

    @staticmethod
    def version() -> str:
        return f"pyhmmer {pyhmmer.__version__}, method {METHOD}"

    def index(self) -> Path:
        Packed.of(self.database)
        return self.database.fasta()

    def search(self, sequences: list[str], folder: Path) -> Iterator[Profile]:
        windows = [
            [_Window(self, start) for start in range(0, max(1, len(sequence) - _OVERLAP), _WINDOW - _OVERLAP)]
            for sequence in sequences
        ]

        def find(estimates: dict[int, Estimate]) -> dict[int, list[int]]:
            for query, estimate in estimates.items():
                for window in windows[query]:
                    window.aim(estimate)
            for number, block in enumerate(self._blocks()):
                lengths = np.fromiter(map(len, block), np.intp, len(block))
                for query in estimates:
                    for window in windows[query]:
                        window.scan(number, block, lengths)
            found = {query: chain(*(window.homologues() for window in windows[query])) for query in estimates}
            return {query: list(dict.fromkeys(numbers)) for query, numbers in found.items()}

        return iterate(self, sequences, find)

    def _blocks(self) -> Iterator[list[_Subject]]:
        with easel.SequenceFile(self.index(), "fasta", digital=True, alphabet=_AMINO) as file:
            while block := list(file.read_block(residues=_BLOCK)):
                yield block


class _Window:
    """The search with one piece of one query, which for most queries is the whole."""

    def __init__(self, engine: Engine, start: int) -> None:
        self.start = start
        self.small_database = engine.database.residues < _BLOCK
        # HMMER's E-values differ from PSI-BLAST's, which have the last word; so its threshold is a lenient one.
        self.significant = min(1e-3, 200 * engine.evalue * _TYPICAL_LENGTH / engine.database.residues)
        self.rescan: dict[int, np.ndarray] = {}

    def aim(self, estimate: Estimate) -> None:
        """Start a round."""
        self.end = min(self.start + _WINDOW, len(estimate.query))
        piece = easel.TextSequence(name="query", sequence=estimate.sequence[self.start : self.end])
        background = plan7.Background(_AMINO)
        self.hmm = plan7.Builder(_AMINO).build(piece.digitize(_AMINO), background)[0]
        scores = estimate.scores[self.start : self.end, _COLUMNS]
        frequencies = np.asarray(background.residue_frequencies)
        odds = np.exp(LAMBDA * scores)
        odds /= (odds @ frequencies)[:, None]
        emissions = np.asarray(self.hmm.match_emissions)  # type: ignore[attr-defined]
        # HMMER's 8-bit scores overflow for every clear homologue. Those of a flattened profile can rank them.
        emissions[1:] = frequencies * odds**0.25
        self.flattened = self.hmm.to_profile(background, _TYPICAL_LENGTH).to_optimized()
        emissions[1:] = frequencies * odds
        self.hmm.set_composition()
        self.profile = self.hmm.to_profile(background, _TYPICAL_LENGTH).to_optimized()
        self.clear: list[tuple[float, int]] = []
        self.doubtful: list[_Subject] = []
        self.confirmed: list[int] = []

    def scan(self, number: int, block: list[_Subject], lengths: np.ndarray) -> None:
        if number in self.rescan and not self.small_database:
            kept = np.unpackbits(self.rescan[number], count=len(block)).view(bool)
            block, lengths = list(compress(block, kept.tolist())), lengths[kept]
        p_values = self._p_values(block, lengths)
        self.rescan.setdefault(number, np.packbits(p_values <= _WORTH_RESCANNING))
        for index in np.flatnonzero(p_values <= _WORTH_ALIGNING).tolist():
            subject = block[index]
            if p_values[index] <= 20 * self.significant or lengths[index] > _LONG_SUBJECT:
                self.clear.append((self.flattened.msv_filter(subject), int(subject.name)))
            elif len(self.clear) < _MOST_CANDIDATES:
                self.doubtful.append(subject)
        if len(self.doubtful) > 20_000:
            self._settle_doubts()

    def _p_values(self, block: list[_Subject], lengths: np.ndarray) -> np.ndarray:
        """By HMMER's first filter, which aligns without gaps."""
        scores = np.fromiter(map(self.profile.ssv_filter, block), float, len(block))
        for index in np.flatnonzero(np.isnan(scores)).tolist():
            scores[index] = self.profile.msv_filter(block[index])
        bits = (scores - np.log(lengths / _TYPICAL_LENGTH) + 1 + math.log(_TYPICAL_LENGTH + 1)) / math.log(2)
        location, slope = np.asarray(self.hmm.evalue_parameters.as_vector())[:2]
        return -np.expm1(-np.exp(-slope * (bits - location)))

    def _settle_doubts(self) -> None:
        if self.doubtful and len(self.clear) < _MOST_CANDIDATES:
            viterbi = min(1, 200 * self.significant)
            pipeline = plan7.Pipeline(_AMINO, F1=1, F2=viterbi, F3=self.significant, null2=False, E=math.inf)
            hits = pipeline.search_hmm(self.hmm, easel.DigitalSequenceBlock(_AMINO, self.doubtful))
            self.confirmed += [int(hit.name) for hit in hits]
        self.doubtful = []

    def homologues(self) -> Iterable[int]:
        """End the round."""
        self._settle_doubts()
        return [*(number for _, number in sorted(self.clear, reverse=True)), *self.confirmed][
            :_MOST_CANDIDATES
        ]
