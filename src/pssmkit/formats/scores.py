"""Steps that several profile readers share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pssmkit.formats.document import Document
from pssmkit.formats.soundness import LIKE_A_PROFILE, likeness
from pssmkit.runtime.progress import log

NCBI_LETTERS = "-ABCDEFGHIKLMNPQRSTVWXYZU*OJ"
NCBI_MINUS_INFINITY = -32768


def numbered(document: Document, count: int) -> list[str]:
    """Ids for the unnamed profiles of one file: its own id for one, and id_1, id_2... for several."""
    return [document.id] if count == 1 else [f"{document.id}_{number}" for number in range(1, count + 1)]


def floored(document: Document, scores: np.ndarray, impossible: np.ndarray) -> np.ndarray:
    """The scores, with the profile's lowest finite score in each cell that stands for minus infinity."""
    if not impossible.any():
        return scores
    if impossible.all():
        raise document.error("every score is minus infinity. Make the profile again.")
    lowest = scores[~impossible].min()
    log.warning(
        f"{document.name}: {impossible.sum()} scores of minus infinity became its lowest score, {lowest:g}."
    )
    return np.where(impossible, lowest, scores)


def log_odds(document: Document, probabilities: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Half-bit scores from probabilities."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = probabilities / background
        np.log2(scores, out=scores)
    scores *= 2
    return floored(document, scores, probabilities == 0)


def checked_log_odds(document: Document, scores: np.ndarray) -> np.ndarray:
    """The scores of a matrix that states no unit, as L x 20, unless they are plainly not log-odds."""
    if scores.ndim != 2 or not scores.size or scores.dtype.kind not in "iuf":
        return scores
    if scores.shape[0] == 20 != scores.shape[1]:
        if scores.mean() > 0:
            raise document.error(
                "it is 20 x L and mostly positive, as protr's negated matrices are. Save minus its transpose."
            )
        scores = scores.T
    elif scores.shape == (20, 20) and likeness(scores.T) > max(LIKE_A_PROFILE, likeness(scores) + 0.2):
        scores = scores.T
    lowest = scores.min()
    if lowest >= 0 and scores.std() > 0:
        total = np.median(scores.sum(axis=1, dtype=np.float64))
        if abs(total - 1) < 0.05 or abs(total - 100) < 5:
            raise document.error(
                "its rows are frequencies, not log-odds scores. Convert them with 2 * log2(f / background)."
            )
    if lowest <= NCBI_MINUS_INFINITY:
        return floored(document, scores, (scores == NCBI_MINUS_INFINITY) | (scores == -np.inf))
    return scores


def number_rows(
    document: Document, lines: Sequence[Any], first_line: int | None, **options: Any
) -> np.ndarray:
    """The lines as a matrix, by ``numpy.loadtxt``. The error names the first line that does not fit."""
    options = {"ndmin": 2, "comments": None, **options}
    if not lines:
        raise document.error("it has a header but no rows. Make or copy the file again.", first_line)
    try:
        return np.loadtxt(lines, **options)
    except (ValueError, OverflowError) as error:
        culprit = next((i for i, line in enumerate(lines) if not _loads([lines[0], line], options)), 0)
        raise document.error(
            "a row is cut short, or holds something other than numbers. Make or copy the file again.",
            first_line and first_line + culprit,
        ) from error


def _loads(lines: list[Any], options: dict[str, Any]) -> bool:
    try:
        np.loadtxt(lines, **options)
    except (ValueError, OverflowError):
        return False
    return True
