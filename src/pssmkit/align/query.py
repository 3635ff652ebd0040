"""A sequence or a profile, with the scores and statistics by which PSI-BLAST searches with it."""

from functools import cached_property

import numpy as np

from pssmkit.align.composition import Corrected, Scaling, sequence_corrections, shares, widened
from pssmkit.align.statistics import Statistics, karlin_altschul
from pssmkit.msa.cells import X
from pssmkit.msa.pssm import FINE, Estimate, rounded
from pssmkit.msa.tables import LAMBDA, RATIOS

TRIGGER = 41
"""An ungapped score of 22 bits is worth aligning with gaps."""

_BLOSUM62 = np.rint(2 * np.log2(RATIOS))


class Query:
    """For a database of ``residues``. An estimate without hits stands for its plain sequence."""

    def __init__(self, estimate: Estimate, residues: int) -> None:
        self.estimate, self.residues = estimate, residues
        self.letters = estimate.query
        self.plain = not len(estimate.hits)
        self.scores = np.rint(widened(_BLOSUM62[self.letters] if self.plain else estimate.scores)).astype(
            np.int32
        )
        """Rows x 32, before any correction."""
        self.statistics = Statistics(len(self.letters), residues)
        if not self.plain:
            k = karlin_altschul(estimate.scores[self.letters != X])[1]
            self.statistics = self.statistics._replace(k=k)

    def corrected(self, counts: np.ndarray, lengths: np.ndarray) -> tuple[Corrected, Statistics]:
        """The scores for subjects with these counts of residues, and the statistics that go with them."""
        table, scaling, statistics = self._uncorrected
        if self.plain:
            return sequence_corrections(self.letters, scaling, counts, lengths), statistics
        compositions = shares(counts)
        return Corrected(
            np.arange(table.shape[2]), table, scaling.factors(compositions), compositions
        ), statistics

    @cached_property
    def _uncorrected(self) -> tuple[np.ndarray, Scaling, Statistics]:
        """PSI-BLAST goes back to the odds here, so these scores are neither rounded nor rescaled."""
        used = self.estimate.used
        log_odds = np.log(np.where(used[:, None], self.estimate.odds, RATIOS[self.letters]))
        if self.plain:
            return log_odds, Scaling(log_odds / LAMBDA, LAMBDA), self.statistics
        scores = log_odds / np.where(used, LAMBDA, np.log(2) / 2)[:, None]
        whole = rounded(rounded(FINE * scores) / FINE)  # it rounds twice, which moves lambda by up to 1%
        scale, k = karlin_altschul(whole[self.letters != X])
        return widened(log_odds / scale).T.copy()[None], Scaling(scores, scale), self.statistics._replace(k=k)
