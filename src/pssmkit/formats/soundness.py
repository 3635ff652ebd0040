"""Whether a matrix can be what it is taken for: log-odds in half-bits, with columns in PSI-BLAST's order.

Each test needs positive evidence, so that short peptides and made-up numbers pass. The figures beside the limits
are the extremes among 6,800 profiles from PSI-BLAST, MMseqs2, HMMER and HH-suite.
"""

from typing import NamedTuple

import numpy as np

from pssmkit.core.alphabet import ALPHABETICAL, AMINO_ACIDS, BACKGROUND, OTHER, column_order, encode
from pssmkit.core.origins import PLAIN_FORMATS
from pssmkit.core.profile import Profile
from pssmkit.msa.tables import RATIOS

_SAMPLE_ROWS = 128
_RESIDUE_ROWS = 500
_ONE_HOT = np.eye(OTHER + 1, 20)
_ORDERS = (AMINO_ACIDS, ALPHABETICAL, AMINO_ACIDS[::-1], "CSTPAGNDEQHRKMILVFYW", "LAGVSERTIDPKQNFYMHWC")
_PAIRS = np.ravel_multi_index(np.triu_indices(20, 1), (20, 20))
_CENTRING = np.eye(20) - 1 / 20
LIKE_A_PROFILE = 0.68  # from 60 rows on, likeness is 0.68 or more; with shuffled columns, 0.56 at most


class Flaw(NamedTuple):
    kind: str
    """constant, rescaled, reordered or mismatched."""
    message: str


CONSTANT = Flaw("constant", "all its scores have the same value, so the matrix is constant and says nothing.")


def _rescaled(evidence: str) -> Flaw:
    return Flaw(
        "rescaled",
        f"{evidence}, so they were rescaled and are not log-odds in half-bits. Give the raw scores.",
    )


def _correlations(rows: np.ndarray) -> np.ndarray:
    """How each two columns rise and fall together, as a centred vector of length 1."""
    centred = rows @ _CENTRING
    centred -= centred.sum(axis=0) / len(rows)
    products = centred.T @ centred
    spreads = np.sqrt(products.diagonal()) + 1e-6
    pairs = (products / spreads / spreads[:, None]).take(_PAIRS)
    pairs -= pairs.sum() / len(pairs)
    return pairs / (np.sqrt(pairs @ pairs) + 1e-6)


_BLOSUM62 = np.log2(RATIOS[:20])
_EXPECTED = np.array([_correlations(_BLOSUM62[:, [*map(AMINO_ACIDS.index, order)]]) for order in _ORDERS])


def _sample(scores: np.ndarray) -> np.ndarray:
    return scores[:: -(-len(scores) // _SAMPLE_ROWS)].astype(np.float64)


def likeness(scores: np.ndarray) -> float:
    """Near 1 if similar amino acids score alike, as in every real profile at any scale; near 0 for noise."""
    with np.errstate(all="ignore"):
        return float(_EXPECTED[0] @ _correlations(_sample(scores)))


def unit(profile: Profile) -> float:
    """Score units per half-bit: the divisor that makes a row's odds average 1. Real profiles give 0.9 to 1.5."""
    rows, low, high = _sample(profile.compact_scores), -5.0, 5.0
    rows_top = rows.max(axis=1, keepdims=True)
    for _ in range(9):
        divisor = 2 * 2 ** (middle := (low + high) / 2)
        mean_log_odds = np.log2(np.exp2((rows - rows_top) / divisor) @ BACKGROUND).mean()
        low, high = (middle, high) if mean_log_odds + rows_top.mean() / divisor > 0 else (low, middle)
    return float(2 ** ((low + high) / 2))


def is_plain(profile: Profile) -> bool:
    """Whether nothing but the numbers speaks for its unit and column order."""
    return profile.origin.format in PLAIN_FORMATS and profile.origin.engine is None


def is_constant(profile: Profile) -> bool:
    scores = profile.compact_scores
    if len(set(scores[0].tolist())) > 1 or scores.min() != scores.max():
        return False
    return profile.sequence is None or bool(profile.sequence.strip("X*"))  # X scores -1 everywhere


def find_flaw(profile: Profile, *, doubt: bool = False) -> Flaw | None:
    """A format that states its unit and order is believed, unless there is ``doubt``."""
    if is_constant(profile):
        return CONSTANT
    if not (doubt or is_plain(profile)) or len(profile) < 5:
        return None
    rows = _sample(profile.compact_scores)
    fits = _EXPECTED @ _correlations(rows)
    if flaw := _scale_flaw(profile, rows, real=fits.max() >= LIKE_A_PROFILE):
        return flaw
    if (best := int(fits.argmax())) and fits[best] >= max(0.6, fits[0] + 0.3):
        return Flaw(
            "reordered",
            f"its scores show that the columns are in the order {_ORDERS[best]}, not PSI-BLAST's. Name the "
            f"columns in a header, or reorder them: matrix[:, {column_order(_ORDERS[best])}].",
        )
    return residue_flaw(profile.compact_scores, profile.sequence) if profile.sequence else None


def _scale_flaw(profile: Profile, rows: np.ndarray, real: bool) -> Flaw | None:
    scores = profile.compact_scores
    lowest, highest = scores.min(), scores.max()
    if lowest >= 0 and highest > lowest:
        return _rescaled(
            "its values all lie between 0 and 1" if highest <= 1 else "none of its values is negative"
        )
    fractions = scores.dtype != np.int8
    if fractions and -1 <= lowest < highest <= 1:
        return _rescaled("its values all lie between -1 and 1")
    mean = rows.sum() / rows.size
    spread = np.sqrt(max(np.vdot(rows, rows) / rows.size - mean**2, 0))
    if fractions and abs(scores.mean()) < 1e-3 and abs(scores.std() - 1) < 0.1:
        return _rescaled("its values are standardised to a mean of 0")
    if not real:
        return None
    if (spread < 1.4 and unit(profile) < 0.72) or (spread > 5.5 and unit(profile) > 2.2):  # real: 1.4 to 4.7
        return _rescaled(f"its values spread much {'less' if spread < 1.4 else 'more'} than a profile's")
    if mean > 0.5 and np.mean((rows - mean) ** 3) < 0:  # a real row has a few high scores among many low ones
        return _rescaled("its values have the wrong sign")
    return None


def residue_flaw(scores: np.ndarray, sequence: str) -> Flaw | None:
    """What the protein's residues show about a matrix that does not name its columns."""
    codes = encode(sequence[:_RESIDUE_ROWS])
    rows, members = scores[:_RESIDUE_ROWS] @ _CENTRING, _ONE_HOT[codes]
    counts, sums = members.sum(axis=0), members.T @ rows
    means = sums / np.maximum(counts, 1)[:, None]
    best = means.argmax(axis=1)
    strays = (counts >= 3) & (best != np.arange(20))
    known = counts.sum()
    squares = np.vdot(rows, rows) * known / len(rows)
    if np.count_nonzero(strays) >= 2:
        # Two kinds of residue, or more, clearly score best in columns that their owners have left.
        noise = np.sqrt(max(squares - np.vdot(sums, means), 0) / 20 / (known - np.count_nonzero(counts)))
        second, top = np.sort(means, axis=1)[:, -2:].T
        clear = strays & (top - second >= np.maximum(1.5, 3 * noise / np.sqrt(np.maximum(counts, 1))))
        if len(set(best[clear & ((best[best] != best) | (counts[best] == 0))].tolist())) >= 2:
            return Flaw(
                "reordered",
                "its residues score best in other columns than their own, so these are not in the order "
                f"{AMINO_ACIDS}. Name the columns in a header, or reorder them.",
            )
    # A protein's own residues score over one standard deviation above their rows' means.
    if (
        known >= 12
        and sums.trace() < 0.5 * np.sqrt(squares * known / 20)
        and likeness(scores) >= LIKE_A_PROFILE
    ):
        return Flaw(
            "mismatched", "its scores fit its sequence no better than an unrelated one. Check the names."
        )
    return None
