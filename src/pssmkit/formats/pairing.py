"""Finding each nameless profile's sequence by what its scores show."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pssmkit.core.alphabet import OTHER, encode
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet

_LEAST_ADVANTAGE = 0.9  # standard deviations per residue; a profile's own protein has 1.1 to 3.5
_LEAST_SIGNIFICANCE = 4
_MOST_RIVALS = 3000  # the assignment takes cubic time


def pair_by_evidence(profiles: ProfileSet, sequences: Sequence[str]) -> dict[int, int]:
    """The position of each sequence's profile, for those that the evidence settles."""
    by_number = sorted(range(len(profiles)), key=lambda position: _natural(profiles.ids[position]))
    ranks = {position: rank for rank, position in enumerate(by_number)}
    unpaired: dict[str, list[int]] = defaultdict(list)
    for index in reversed(range(len(sequences))):
        unpaired[sequences[index]].append(index)
    pairs: dict[int, int] = {}
    waiting: dict[int, list[int]] = defaultdict(list)
    for position in by_number:
        profile = profiles[position]
        residues = (profile.sequence or "").rstrip("*")
        if unpaired.get(residues):
            pairs[unpaired[residues].pop()] = position
        else:
            waiting[len(residues) or len(profile)].append(position)
    candidates: dict[int, list[int]] = defaultdict(list)
    for index, letters in enumerate(sequences):
        if index not in pairs:
            candidates[len(letters)].append(index)
    for length, positions in waiting.items():
        indices = candidates[length]
        if len(positions) == len(indices) == 1 and ranks[positions[0]] == indices[0]:
            pairs[indices[0]] = positions[0]  # the only one of its length, and where its number says
        elif indices:
            found = _assign([profiles[p] for p in positions], [sequences[index] for index in indices])
            pairs |= {indices[column]: positions[row] for row, column in found}
    return pairs


def _natural(id: str) -> list[tuple[int, str]]:
    return [(len(piece) * piece.isdecimal(), piece) for piece in re.split(r"(\d+)", id)]


def _assign(profiles: list[Profile], sequences: list[str]) -> list[tuple[int, int]]:
    """Among proteins of one length. Each profile leans to its own residues, even where variants share a family."""
    length = len(sequences[0])
    codes = np.array([encode(letters) for letters in sequences])
    residues = (codes[:, :, None] == np.arange(OTHER)).reshape(len(codes), -1).astype(np.float32)
    scores = np.array([profile.compact_scores[:length].ravel() for profile in profiles], np.float32)
    scores -= scores.mean(axis=1, keepdims=True)
    spreads = scores.std(axis=1) + 1e-6
    if max(len(profiles), len(sequences)) <= _MOST_RIVALS:
        from scipy.optimize import linear_sum_assignment

        totals = scores.astype(np.float64) @ residues.T.astype(np.float64)
        rows, columns = linear_sum_assignment(totals, maximize=True)
        # Two different sequences whose profiles could as well be exchanged are not settled.
        square, own = totals[np.ix_(rows, columns)], totals[rows, columns]
        letters = np.unique(codes[columns], axis=0, return_inverse=True)[1].ravel()
        ties = square + square.T >= own + own[:, None] - 0.01
        settled = ~(ties & (letters != letters[:, None])).any(axis=1)
    else:
        rows = np.arange(len(profiles))
        columns = np.concatenate(
            [(part @ residues.T).argmax(axis=1) for part in np.split(scores, rows[256::256])]
        )
        own = np.einsum("ij,ij->i", scores, residues[columns])
        settled = np.bincount(columns)[columns] == 1
    counted = np.maximum((codes[columns] != OTHER).sum(axis=1), 1)
    advantage = own / spreads[rows] / counted
    settled &= (advantage >= _LEAST_ADVANTAGE) & (advantage * np.sqrt(counted) >= _LEAST_SIGNIFICANCE)
    return list(zip(rows[settled].tolist(), columns[settled].tolist(), strict=True))
