"""Profiles that must wait for their turn, as an archive's do until its members are sorted."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import IO

from pssmkit.core.errors import ProgramError
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet

_BYTES_IN_MEMORY = 100 << 20


class Spool:
    """Holds the first in memory, and the rest in a nameless file that only this process reads."""

    def __init__(self) -> None:
        self._held = 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def keep(self, profiles: Sequence[Profile]) -> Sequence[Profile]:
        if isinstance(profiles, ProfileSet):
            return profiles
        self._held += sum(profile.compact_scores.nbytes + 30 * len(profile) + 500 for profile in profiles)
        if self._held <= _BYTES_IN_MEMORY:
            return profiles
        if len({profile.id for profile in profiles}) < len(profiles):  # left for the caller to report
            return profiles
        offsets = list(map(self._write, profiles))
        return ProfileSet.lazy([profile.id for profile in profiles], lambda i: self._read(offsets[i]))

    def _write(self, profile: Profile) -> int:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the profiles do
                weakref.finalize(self, self._file.close)
            with self._lock:
                offset = self._file.seek(0, 2)
                pickle.dump(profile, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
        except OSError as error:
            raise ProgramError(
                f"Cannot write to {tempfile.gettempdir()}: {error.strerror}. Free some space, or set TMPDIR."
            ) from error
        return offset

    def _read(self, offset: int) -> Profile:
        assert self._file is not None
        with self._lock:
            self._file.seek(offset)
            profile: Profile = pickle.load(self._file)
        return profile
