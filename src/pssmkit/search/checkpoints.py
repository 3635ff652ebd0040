"""The candidates that an unfinished query has so far, so that a killed search of many blocks resumes."""

import struct
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pssmkit.align.candidates import CANDIDATE
from pssmkit.search.cache import write_cached

_REACHED = struct.Struct("<q")


@dataclass(frozen=True)
class Checkpoints:
    """One file for each pass through the database. Alignments are quick, so they are done again."""

    stem: Path

    def load(self, number: int) -> tuple[int, np.ndarray]:
        """The position that a pass had reached, and its candidates."""
        with suppress(OSError, zlib.error):
            data = zlib.decompress(self._path(number).read_bytes())
            return _REACHED.unpack_from(data)[0], np.frombuffer(data, CANDIDATE, offset=_REACHED.size).copy()
        return 0, np.empty(0, CANDIDATE)

    def save(self, number: int, reached: int, candidates: np.ndarray) -> None:
        write_cached(self._path(number), zlib.compress(_REACHED.pack(reached) + candidates.tobytes(), 1))

    def remove(self, passes: int) -> None:
        for number in range(passes):
            self._path(number).unlink(missing_ok=True)

    def _path(self, number: int) -> Path:
        return self.stem.with_suffix(f".{number}")
