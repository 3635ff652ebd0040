"""Recognising one protein under several ids."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from pssmkit.core.profile import Profile


def fingerprints(profiles: Iterable[Profile]) -> np.ndarray:
    """Proteins x 2 digests: of the scores, and of the sequence (0 if it is unknown). Model files hold these."""
    rows = [
        (
            _digest(profile.compact_scores.tobytes()),
            _digest(profile.sequence.encode()) if profile.sequence else 0,
        )
        for profile in profiles
    ]
    return np.array(rows, np.int64).reshape(-1, 2)


def row_fingerprints(values: np.ndarray) -> np.ndarray:
    """The same for proteins of which only a vector is known."""
    return np.array([(_digest(row.tobytes()), 0) for row in values], np.int64).reshape(-1, 2)


def _digest(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), "little", signed=True)


def first_copies(prints: np.ndarray) -> np.ndarray:
    """For each protein, the position of the first with its sequence or, if that is unknown, its scores."""
    return find_copies(prints, prints)


def find_copies(prints: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each fingerprint, the position in ``among`` of the same protein, or -1.

    Sequences decide where both are known, as close homologues can share a profile; otherwise scores do.
    """
    by_sequence: dict[int, int] = {}
    by_scores: dict[int, int] = {}
    unsequenced: dict[int, int] = {}
    for position, (scores, sequence) in enumerate(among.tolist()):
        if sequence:
            by_scores.setdefault(scores, by_sequence.setdefault(sequence, position))
    for position, (scores, sequence) in enumerate(among.tolist()):
        if not sequence:
            unsequenced.setdefault(scores, by_scores.setdefault(scores, position))
    found = [
        by_sequence.get(sequence, unsequenced.get(scores, -1)) if sequence else by_scores.get(scores, -1)
        for scores, sequence in prints.tolist()
    ]
    return np.array(found, np.intp)
