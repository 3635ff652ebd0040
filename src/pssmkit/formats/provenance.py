"""What Parquet and NPZ tables say about how they were made."""

import json
from dataclasses import replace

from pssmkit import __version__
from pssmkit.core.features import Features
from pssmkit.core.origins import origin_from, recorded
from pssmkit.core.profile import Origin


class Provenance:
    """Gathers it from a table's batches."""

    def __init__(self) -> None:
        self._descriptors: tuple[str, ...] = ()
        self._origins: dict[Origin, None] = {}
        self._embedding: dict[str, object] | None = None

    def add(self, batch: Features) -> None:
        self._descriptors = batch.descriptors or self._descriptors
        self._origins |= dict.fromkeys(batch.origins)
        self._embedding = batch.embedding or self._embedding

    def text(self) -> str | None:
        """JSON, or None if the batches said nothing."""
        if not self._descriptors and not self._embedding:
            return None
        origins = list(map(recorded, self._origins))
        record = {"pssmkit": __version__, "descriptors": self._descriptors, "profiles": origins}
        return json.dumps(record | ({"embedding": self._embedding} if self._embedding else {}))


def with_provenance(batch: Features, text: str | bytes | None) -> Features:
    if not text:
        return batch
    record = json.loads(text)
    origins = tuple(map(origin_from, record["profiles"]))
    return replace(
        batch, descriptors=tuple(record["descriptors"]), origins=origins, embedding=record.get("embedding")
    )
