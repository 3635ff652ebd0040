"""A language model's columns, added to the rows of a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import Any, Literal

import numpy as np

from pssmkit.core.alphabet import encode
from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.embedding import LanguageModel, embed_proteins, embed_residues, score_residues
from pssmkit.options import Compute

Unit = Literal["protein", "residue", "variant"]

_BATCH_VALUES = 1_000_000
_LIKELIHOODS = ("log_p_mutant", "log_p_wild_type", "log_ratio", "entropy")


def likelihoods(logs: np.ndarray, mutant: np.ndarray, wild_type: np.ndarray) -> np.ndarray:
    """Four numbers per substitution, from its position's 20 log-probabilities. An unknown letter gives NaN."""
    padded, each = (
        np.pad(logs.astype(np.float64), [(0, 0), (0, 1)], constant_values=np.nan),
        np.arange(len(logs)),
    )
    new, old = padded[each, mutant], padded[each, wild_type]
    return np.column_stack([new, old, new - old, -np.vecdot(np.exp(padded[:, :20]), padded[:, :20])])


@dataclass(frozen=True)
class EmbeddingColumns:
    """What the predictors learn from: means over a protein; a site's own vector; a variant's likelihood too."""

    model: LanguageModel
    unit: Unit

    def names(self) -> list[str]:
        layers = ("last", "middle") if self.unit == "protein" else ("last",)
        names = [f"{layer}_{k}" for layer in layers for k in range(1, self.model.width + 1)]
        return [f"embedding.{name}" for name in (*names, *(_LIKELIHOODS if self.unit == "variant" else ()))]

    def join(
        self, batches: Iterable[Features], profiles: ProfileSet, order: Sequence[int], compute: Compute
    ) -> Iterator[Features]:
        """``order`` has the proteins as the rows will name them. Rows may leave some out."""

        def reader(embed: Callable[..., Iterable[np.ndarray]]) -> Callable[[str], np.ndarray]:
            arrays = embed(self.model, (profiles[k] for k in order), compute)
            return _Forward(zip((profiles.ids[k] for k in order), arrays, strict=True))

        vectors = reader(embed_proteins if self.unit == "protein" else embed_residues)
        scores = reader(score_residues) if self.unit == "variant" else None
        names, width = self.names(), self.model.width
        for batch in batches:
            columns = batch.columns + names
            step = max(1, _BATCH_VALUES // len(columns))
            for start in range(0, max(len(batch), 1), step):
                keys = {name: cells[start : start + step] for name, cells in batch.keys.items()}
                values = np.empty((len(keys["id"]), len(columns)))
                described, own = np.split(values, [len(batch.columns)], axis=1)
                described[:] = batch.values[start : start + step]
                for id, rows in _runs(keys["id"]):
                    if self.unit == "protein":
                        own[rows] = vectors(id)
                        continue
                    positions = np.array(keys["position"][rows]) - 1
                    own[rows, :width] = vectors(id)[positions]
                    if scores:
                        new, old = (
                            encode("".join(name[k] for name in keys["mutation"][rows])) for k in (-1, 0)
                        )
                        own[rows, width:] = likelihoods(scores(id)[positions], new, old)
                yield replace(batch, keys=keys, columns=columns, values=values, embedding=asdict(self.model))


class _Forward:
    """Finds a protein's array by reading on, so that only one is held."""

    def __init__(self, arrays: Iterator[tuple[str, np.ndarray]]) -> None:
        self.arrays = arrays
        self.current: tuple[str | None, Any] = None, None

    def __call__(self, id: str) -> np.ndarray:
        while self.current[0] != id:
            self.current = next(self.arrays)
        return self.current[1]


def _runs(ids: list[str]) -> Iterator[tuple[str, slice]]:
    end = 0
    for id, run in groupby(ids):
        yield id, slice(end, end := end + len(list(run)))
