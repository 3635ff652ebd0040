"""A table of feature values."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from pssmkit.core.profile import Origin

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """One row per protein, residue or pair, as ``extract`` returns them.

    ``Features(keys, columns, values)`` makes such a table from your own numbers.
    """

    keys: dict[str, list[Any]]
    """The columns that come before the values: ``id``, ``position``, ``protein_a`` and the like."""
    columns: list[str]
    """The name of each column of ``values``."""
    values: np.ndarray
    """A float64 array of rows x columns."""
    problems: list[str] = field(default_factory=list)
    """One message for each protein that was skipped, or given NaN, on request."""
    labels: np.ndarray | None = None
    """Each row's class or number, if known. Only LIBSVM files show it."""
    descriptors: tuple[str, ...] = ()
    """The specs that gave the values, with every parameter spelled out."""
    origins: tuple[Origin, ...] = ()
    """An ``Origin`` for each way in which the profiles were made."""
    embedding: dict[str, Any] | None = None
    """The language model's name, revision, pooling and fingerprint, if one gave columns."""

    @property
    def ids(self) -> list[Any]:
        """Each row's protein; for pairs, a tuple of both."""
        if "id" in self.keys:
            return self.keys["id"]
        return list(zip(self.keys["protein_a"], self.keys["protein_b"], strict=True))

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Features: {len(self):,} rows x {len(self.columns):,} columns>"

    def to_pandas(self) -> "pd.DataFrame":
        """The values, indexed by the key columns."""
        import pandas as pd

        index = pd.DataFrame(self.keys).set_index(list(self.keys)).index
        return pd.DataFrame(self.values, index=index, columns=self.columns)

    @staticmethod
    def concatenate(batches: Iterable["Features"], expected_rows: int = 0) -> "Features":
        """The rows of one or more tables that have the same columns. Each is let go once it is copied."""
        keys: dict[str, list[Any]] = {}
        origins: dict[Origin, None] = {}
        values, filled, labels = None, 0, []
        for batch in batches:
            if values is None:
                values = np.empty((max(expected_rows, len(batch)), len(batch.columns)))
            if filled + len(batch) > len(values):
                values.resize((max(filled + len(batch), filled * 5 // 4), values.shape[1]), refcheck=False)
            values[filled : (filled := filled + len(batch))] = batch.values
            for name, cells in batch.keys.items():
                keys.setdefault(name, []).extend(cells)
            labels += [] if batch.labels is None else [batch.labels]
            origins |= dict.fromkeys(batch.origins)
        assert values is not None
        return Features(
            keys,
            batch.columns,
            values[:filled],
            labels=np.concatenate(labels) if labels else None,
            descriptors=batch.descriptors,
            origins=tuple(origins),
            embedding=batch.embedding,
        )
