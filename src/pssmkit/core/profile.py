"""One protein's position-specific scoring matrix."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pssmkit.core.errors import InputError
from pssmkit.core.limits import MAX_PROTEIN_LENGTH, MAX_SCORE

_NOT_A_RESIDUE = re.compile(r"[^A-Za-z*]")
_PER_RESIDUE = ("sequence", "consensus", "percentages", "information", "relative_weight")


@dataclass(frozen=True, kw_only=True)
class Origin:
    """How a profile was made. None means that its file does not say."""

    format: str | None = None
    """The format it was first read from; None if pssmkit built it."""
    engine: str | None = None
    """The search engine, such as ``embedded``."""
    engine_version: str | None = None
    """That engine's version."""
    database: str | None = None
    """The database's file name, without its folder."""
    database_fingerprint: str | None = None
    """A digest of the database's contents."""
    iterations: int | None = None
    """The number of search iterations."""
    evalue: float | None = None
    """The largest E-value of a hit that entered the profile."""


class Profile:
    """An L x 20 matrix of log-odds scores in half-bits, with columns ARNDCQEGHILKMFPSTWYV.

    Each parameter is also an attribute, and ``len(profile)`` is L.

    Parameters
    ----------
    scores
        The matrix, as any array of numbers.
    id
        The protein's name.
    sequence
        Its L residues, if they are known.
    consensus
        The letters of a format that stores a consensus in place of the protein's own residues.
    percentages
        PSI-BLAST's weighted observed percentages: L x 20 whole numbers.
    information, relative_weight
        The last two columns of a PSI-BLAST file.
    origin
        Format, engine, database and settings.
    hits, depth
        The number of homologues found, and the mean number that cover a position.
    """

    __slots__ = ("compact_scores", "depth", "hits", "id", "origin", *_PER_RESIDUE)

    def __init__(
        self,
        scores: ArrayLike,
        *,
        id: str = "protein",
        sequence: str | None = None,
        consensus: str | None = None,
        percentages: ArrayLike | None = None,
        information: ArrayLike | None = None,
        relative_weight: ArrayLike | None = None,
        origin: Origin | None = None,
        hits: int | None = None,
        depth: float | None = None,
    ) -> None:
        self.id = id
        self.compact_scores = self._checked_scores(scores)
        self.sequence = self._checked_letters(sequence)
        self.consensus = self._checked_letters(consensus)
        self.percentages = self._checked_percentages(percentages)
        self.information = self._checked_track(information)
        self.relative_weight = self._checked_track(relative_weight)
        self.origin = origin or Origin()
        self.hits = hits
        self.depth = depth

    @property
    def scores(self) -> np.ndarray:
        """The matrix, as a new float64 array: changing it leaves the profile as it was."""
        return self.compact_scores.astype(np.float64)

    @property
    def no_hits(self) -> bool:
        """Whether the search found nothing, so that the scores come from the sequence alone."""
        return self.hits == 0

    def __len__(self) -> int:
        return len(self.compact_scores)

    def __repr__(self) -> str:
        return f"<Profile {self.id}: {len(self)} residues>"

    def replace(self, **changes: Any) -> "Profile":
        """A copy with some of the constructor's arguments changed."""
        current = {name: getattr(self, name) for name in self.__slots__}
        current["scores"] = current.pop("compact_scores")
        return Profile(**(current | changes))

    def cut(self, start: int, end: int, id: str | None = None) -> "Profile":
        """Residues ``start`` to ``end``, counted from 1 and both included."""
        if not 1 <= start <= end <= len(self):
            raise InputError(
                f"{self.id}: the range {start}-{end} is not within its residues 1-{len(self)}. "
                "Count from 1 and include both ends."
            )
        rows = slice(start - 1, end)
        parts = {name: part[rows] for name in _PER_RESIDUE if (part := getattr(self, name)) is not None}
        return self.replace(id=id or f"{self.id}/{start}-{end}", scores=self.compact_scores[rows], **parts)

    def _checked_scores(self, given: ArrayLike) -> np.ndarray:
        try:
            scores = np.asarray(given)
        except ValueError as error:
            raise InputError(f"{self.id}: the rows of scores differ in length; each needs 20.") from error
        if scores.ndim != 2 or scores.shape[1] != 20 or not len(scores) or scores.dtype.kind not in "iuf":
            raise InputError(
                f"{self.id}: a profile needs one row of 20 numbers per residue, "
                f"but this array has shape {scores.shape} and type {scores.dtype}."
            )
        if len(scores) > MAX_PROTEIN_LENGTH:
            raise InputError(
                f"{self.id}: {len(scores):,} residues is past the limit of {MAX_PROTEIN_LENGTH:,}. "
                "Split it into domains."
            )
        if scores.dtype == np.int8 or (
            scores.dtype.kind != "f" and -128 <= scores.min() <= scores.max() < 128
        ):
            return np.ascontiguousarray(scores, np.int8)
        scores = np.ascontiguousarray(scores, np.float64)
        if not -MAX_SCORE <= scores.min() <= scores.max() <= MAX_SCORE:
            row, column = np.argwhere(~(np.abs(scores) <= MAX_SCORE))[0]
            raise InputError(
                f"{self.id}: row {row + 1} holds {scores[row, column]:g}, which is not a score. "
                f"Scores are log-odds between -{MAX_SCORE} and {MAX_SCORE}."
            )
        if not scores[0, 0].is_integer():
            return scores
        whole = scores.clip(-128, 127).astype(np.int8)
        return whole if (whole == scores).all() else scores

    def _checked_letters(self, letters: str | None) -> str | None:
        if letters is None:
            return None
        if len(letters) != len(self):
            raise InputError(
                f"{self.id}: its sequence has {len(letters)} residues but {len(self)} score rows."
            )
        if odd := _NOT_A_RESIDUE.search(letters):
            raise InputError(f"{self.id}: {odd[0]!r} at position {odd.end()} is not a residue.")
        return letters.upper()

    def _checked_percentages(self, given: ArrayLike | None) -> np.ndarray | None:
        if given is None:
            return None
        values = np.asarray(given)
        whole = values.dtype.kind in "iu" or (values.dtype.kind == "f" and (values == values.round()).all())
        if (
            values.shape != (len(self), 20)
            or not whole
            or not (values.dtype == np.uint8 or _in_a_byte(values))
        ):
            raise InputError(
                f"{self.id}: percentages must be {len(self)} rows of 20 whole numbers, 0 to 100."
            )
        return np.ascontiguousarray(values, np.uint8)

    def _checked_track(self, given: ArrayLike | None) -> np.ndarray | None:
        if given is None:
            return None
        values = np.ascontiguousarray(given, np.float32)
        if values.shape != (len(self),):
            raise InputError(f"{self.id}: expected one value for each of {len(self)} residues.")
        return values


def _in_a_byte(values: np.ndarray) -> bool:
    return bool(0 <= values.min() <= values.max() <= 255)
