"""The residues of the proteins that a table's rows name."""

from functools import cached_property

import numpy as np

from pssmkit.core.profile_set import ProfileSet

UNKNOWN = ord("?")


class Residues:
    """Answers for many rows at once. Without profiles, every protein is endless and its letters unknown."""

    def __init__(self, proteins: ProfileSet | None, found: np.ndarray) -> None:
        self.proteins = proteins
        self.used, self.protein = np.unique(found, return_inverse=True)
        self.misnumbered = np.zeros(0, np.intp)
        """Those of ``protein`` in which a listed site did not fit."""

    @cached_property
    def sequences(self) -> list[str]:
        """One for each protein that is named, with ? for letters that its profile lacks."""
        profiles = (self.proteins[at] if self.proteins and at >= 0 else None for at in self.used.tolist())
        return ["" if profile is None else profile.sequence or "?" * len(profile) for profile in profiles]

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.array(list(map(len, self.sequences)), np.intp)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Of each row's protein."""
        return self._sizes[self.protein]

    @cached_property
    def _text(self) -> np.ndarray:
        return np.frombuffer(("".join(self.sequences) + "\0").encode(), np.uint8)

    def at(self, rows: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """The letters at these positions, from 1, of these rows' proteins, as bytes; 0 outside the protein."""
        if self.proteins is None:
            return np.where(positions >= 1, UNKNOWN, 0)
        starts = (self._sizes.cumsum() - self._sizes)[self.protein[rows]]
        inside = (positions >= 1) & (positions <= self.lengths[rows])
        return self._text[np.where(inside, starts + positions - 1, -1)]
