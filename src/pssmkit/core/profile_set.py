"""An ordered collection of profiles with distinct ids."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike

from pssmkit.core.errors import InputError, some
from pssmkit.core.ids import IdIndex
from pssmkit.core.profile import Profile


class ProfileSet(Sequence[Profile]):
    """Profiles in input order. Index it by position, id, slice, mask, or a list of positions or ids."""

    def __init__(self, profiles: Iterable[Profile] = ()) -> None:
        held = list(profiles)
        self._hold([profile.id for profile in held], held.__getitem__)

    @classmethod
    def lazy(cls, ids: list[str], fetch: Callable[[int], Profile]) -> "ProfileSet":
        """A set that calls ``fetch(position)`` each time a profile is needed."""
        profiles = cls()
        profiles._hold(ids, fetch)
        return profiles

    def _hold(self, ids: list[str], fetch: Callable[[int], Profile]) -> None:
        seen: set[str] = set()
        for id in ids:
            if id in seen:
                raise InputError(f"Two proteins have the id {id!r}. Rename or remove one.")
            seen.add(id)
        self.ids = ids
        """The proteins' ids, in order."""
        self._fetch = fetch
        self.padding: dict[str, int] = {}
        """By id, the '-' before each padded window of the input. A table's positions count them."""

    @cached_property
    def id_index(self) -> IdIndex:
        """Finds positions from ids as people write them."""
        return IdIndex(self.ids)

    @property
    def shape(self) -> tuple[int]:
        """Lets scikit-learn take subsets as it does from an array."""
        return (len(self),)

    def padded(
        self, length: int | None = None, dtype: DTypeLike = "float32"
    ) -> tuple[np.ndarray, np.ndarray]:
        """Scores of N x ``length`` x 20, with zeros after each protein's end, and a mask that is True at residues.

        ``length`` defaults to the longest protein's. A longer protein is an error, and is never cut.
        """
        matrices = [profile.compact_scores for profile in self]
        lengths = np.array(list(map(len, matrices)), int)
        length = int(lengths.max(initial=0)) if length is None else length
        if long := [self.ids[k] for k in np.flatnonzero(lengths > length)]:
            raise InputError(
                f"These proteins have more than {length:,} residues: {some(long)}. "
                f"Pad to {lengths.max():,}, or shorten them with Profile.cut."
            )
        if not all(np.can_cast(matrix.dtype, dtype, "same_kind") for matrix in matrices):
            raise InputError(f"{np.dtype(dtype)} cannot hold these scores. Use float32.")
        scores = np.zeros((len(self), length, 20), dtype)
        for rows, matrix in zip(scores, matrices, strict=True):
            rows[: len(matrix)] = matrix
        return scores, np.arange(length) < lengths[:, None]

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Profile]:
        return map(self._fetch, range(len(self)))

    def __contains__(self, item: object) -> bool:
        return self.id_index.find(item) is not None if isinstance(item, str) else super().__contains__(item)

    @overload
    def __getitem__(self, key: int | np.integer | str) -> Profile: ...
    @overload
    def __getitem__(self, key: slice | list[Any] | np.ndarray) -> "ProfileSet": ...
    def __getitem__(self, key: Any) -> "Profile | ProfileSet":
        if isinstance(key, str):
            key = self.id_index.locate([key])[0]
        if isinstance(key, int | np.integer):
            return self._fetch(range(len(self))[key])
        if isinstance(key, list) and key and isinstance(key[0], str):
            key = self.id_index.locate(key)
        chosen = np.arange(len(self))[key].tolist()
        subset = ProfileSet.lazy([self.ids[i] for i in chosen], lambda i: self._fetch(chosen[i]))
        subset.padding = self.padding
        return subset

    def __reduce__(self) -> tuple[Any, ...]:
        return ProfileSet, (list(self),)

    def __repr__(self) -> str:
        return f"<ProfileSet of {len(self):,} proteins>"
