"""PSI-BLAST's rounds for one query, with a pause wherever the database must be searched."""

import numpy as np

from pssmkit.align.candidates import CANDIDATE, strongest
from pssmkit.align.query import Query
from pssmkit.align.round import Read, Round
from pssmkit.msa.pssm import Estimate


class Iteration:
    """While ``wanted`` is a query, find its candidates and give them to ``advance``.

    Words miss a round's faintest hits, but the next round's profile finds them easily. So a round stays open
    until a draft of that profile has been searched for, and its candidates have been tried too.
    """

    def __init__(self, sequence: str, residues: int, rounds: int, evalue: float) -> None:
        self.residues, self.rounds, self.evalue = residues, rounds, evalue
        self.estimate = Estimate(sequence)
        """The result so far."""
        self.wanted: Query | None = Query(self.estimate, residues)
        self.passes = 0
        self.candidates = np.empty(0, CANDIDATE)
        """Those of all passes."""
        self.contenders = np.empty(0, np.int64)
        """The subjects that have been significant before correction in any finished round."""
        self._round = Round(self.wanted, evalue)
        self._drafted = self._known = np.empty(0, np.int64)

    def advance(self, found: np.ndarray, read: Read) -> None:
        assert self.wanted is not None
        self.passes += 1
        self.candidates = strongest(np.concatenate([self.candidates, found]))
        self._round.add(found["subject"], found["length"], read)
        if self.passes > 1:
            self.contenders = np.union1d(self.contenders, self._round.contenders["subject"])
            subjects, query = self._draft()
            converged = np.isin(subjects, self._known).all()
            if not converged:
                self._known, self.estimate = subjects, query.estimate
            if converged or self.passes > self.rounds:
                self.wanted = None
                return
            earlier = self.candidates[np.isin(self.candidates["subject"], self._round.contenders["subject"])]
            self._round, self._drafted = Round(query, self.evalue), np.full(1, -1)
            for candidates in (found, earlier):
                self._round.add(candidates["subject"], candidates["length"], read)
        subjects, query = self._draft()
        self.wanted = query

    def _draft(self) -> tuple[np.ndarray, Query]:
        """The open round's hits, and the profile that they make."""
        assert self.wanted is not None
        hits, cells = self._round.hits()
        if np.array_equal(hits["subject"], self._drafted):
            return self._drafted, self.wanted
        self._drafted = hits["subject"]
        return self._drafted, Query(Estimate(self.estimate.sequence, cells), self.residues)
