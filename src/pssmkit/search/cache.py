"""The user's cache: where it is, folders that are built once, and finished profiles."""

import hashlib
import os
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs

from pssmkit.core.errors import ProgramError
from pssmkit.core.profile import Origin, Profile
from pssmkit.runtime.atomic import atomic_file

_HEADER = struct.Struct("<qd")
_ROW = np.dtype([("scores", "i1", 20), ("percentages", "u1", 20), ("information", "<f4"), ("weight", "<f4")])


def cache_folder() -> Path:
    chosen = os.environ.get("PSSMKIT_CACHE") or platformdirs.user_cache_dir("pssmkit", appauthor=False)
    return Path(chosen).expanduser().absolute()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def unwritable(cause: object) -> ProgramError:
    return ProgramError(
        f"Cannot write to the cache {cache_folder()}: {cause}. "
        "Free some space, or set PSSMKIT_CACHE to another folder, and run again."
    )


def write_cached(path: Path, data: bytes) -> None:
    try:
        with atomic_file(path) as draft:
            draft.write_bytes(data)
    except ProgramError as error:
        raise unwritable(getattr(error.__cause__, "strerror", error)) from error


@dataclass(frozen=True)
class ProfileCache:
    """The profiles of one database, engine and settings: one small file each, so that writers never meet."""

    folder: Path
    origin: Origin

    @classmethod
    def of(cls, origin: Origin) -> "ProfileCache":
        settings = (origin.engine_version, origin.database_fingerprint, origin.iterations, origin.evalue)
        return cls(cache_folder() / "profiles" / f"{origin.engine}-{digest(*settings)}", origin)

    def _path(self, sequence: str) -> Path:
        name = digest(sequence)
        return self.folder / name[:2] / name[2:]

    def _contents(self, sequence: str) -> bytes | None:
        """None for a file that is missing or, as after a power cut, fails zlib's checksum."""
        try:
            data = zlib.decompress(self._path(sequence).read_bytes())
        except (OSError, zlib.error):
            return None
        return data if len(data) == _HEADER.size + len(sequence) * _ROW.itemsize else None

    def __contains__(self, sequence: str) -> bool:
        return self._contents(sequence) is not None

    def save(self, sequence: str, profile: Profile) -> None:
        rows = np.empty(len(profile), _ROW)
        rows["scores"], rows["percentages"] = profile.compact_scores, profile.percentages
        rows["information"], rows["weight"] = profile.information, profile.relative_weight
        data = _HEADER.pack(profile.hits, profile.depth) + rows.tobytes()
        write_cached(self._path(sequence), zlib.compress(data, 1))

    def load(self, id: str, sequence: str) -> Profile:
        data = self._contents(sequence)
        if data is None:
            raise ProgramError(
                f"The profile of {id} is not in {self.folder}. Either the cache was emptied, and running "
                "again will mend it, or a cluster's workers do not share that folder: set PSSMKIT_CACHE."
            )
        hits, depth = _HEADER.unpack_from(data)
        rows = np.frombuffer(data, _ROW, offset=_HEADER.size)
        return Profile(
            rows["scores"],
            id=id,
            sequence=sequence,
            percentages=rows["percentages"],
            information=rows["information"],
            relative_weight=rows["weight"],
            origin=self.origin,
            hits=hits,
            depth=depth,
        )
