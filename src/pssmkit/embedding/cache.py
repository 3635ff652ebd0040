"""Finished embeddings: one small file for each sequence, so that writers never meet."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from pssmkit.core.errors import ProgramError
from pssmkit.embedding.models import LanguageModel
from pssmkit.search.cache import cache_folder, digest, write_cached

Output = Literal["pooled", "residues", "scores"]

# The last layer is normalised, so half precision holds it, in half the space.
_TYPES = {"pooled": "<f4", "residues": "<f2", "scores": "<f4"}


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


@dataclass(frozen=True)
class EmbeddingCache:
    """One output of one model."""

    model: LanguageModel
    output: Output
    folder: Path

    @classmethod
    def of(cls, model: LanguageModel, output: Output) -> "EmbeddingCache":
        return cls(
            model, output, cache_folder() / "embeddings" / digest(model.fingerprint, model.pooling) / output
        )

    def _path(self, sequence: str) -> Path:
        name = digest(sequence)
        return self.folder / name[:2] / name[2:]

    def _contents(self, sequence: str) -> bytes | None:
        """None for a file that is missing or, as after a power cut, damaged."""
        try:
            data = self._path(sequence).read_bytes()
        except OSError:
            return None
        values = data[4:]
        return values if values and data[:4] == _checksum(values) else None

    def __contains__(self, sequence: str) -> bool:
        return self._contents(sequence) is not None

    def save(self, sequence: str, values: np.ndarray) -> None:
        data = values.astype(_TYPES[self.output]).tobytes()
        write_cached(self._path(sequence), _checksum(data) + data)

    def load(self, sequence: str) -> np.ndarray:
        data = self._contents(sequence)
        if data is None:
            raise ProgramError(f"{self.folder} was emptied during this run. Run again.", field="embedding")
        values = np.frombuffer(data, _TYPES[self.output]).astype(np.float32)
        return values if self.output == "pooled" else values.reshape(len(sequence), -1)
