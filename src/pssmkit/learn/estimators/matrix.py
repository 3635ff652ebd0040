"""The X of pssmkit's estimators."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pssmkit.learn.estimators.hits import Hits
from pssmkit.learn.identity import row_fingerprints


class Block(NamedTuple):
    """Neighbouring columns that a model weighs as one: a descriptor, say."""

    name: str
    source: str
    columns: slice

    @property
    def width(self) -> int:
        return self.columns.stop - self.columns.start


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureMatrix:
    """Rows of numbers that know their proteins and where their columns came from. Index it by rows."""

    unit: str
    """What a row is."""
    values: np.ndarray
    """One line per row or, for pairs, per protein. NaN is a missing value."""
    blocks: list[Block]
    protein: np.ndarray
    """Each row's protein; for pairs, rows x 2."""
    fingerprints: np.ndarray
    """Of each protein."""
    hits: Hits | None = None
    """Given where the labels of relatives may vote."""

    @classmethod
    def of(cls, table: Any, unit: str) -> "FeatureMatrix":
        """From any 2-D array. A pair is its two proteins' vectors end to end."""
        if isinstance(table, FeatureMatrix):
            return table
        values = np.asarray(table, np.float64)
        protein: np.ndarray = np.arange(len(values))
        if unit == "pair":
            values, protein = np.unique(values.reshape(2 * len(values), -1), axis=0, return_inverse=True)
            protein = protein.reshape(-1, 2)
        blocks = [Block("X", "table", slice(0, values.shape[1]))]
        return cls(
            unit=unit, values=values, blocks=blocks, protein=protein, fingerprints=row_fingerprints(values)
        )

    def __len__(self) -> int:
        return len(self.protein)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.values.shape[1]

    def __getitem__(self, rows: Any) -> "FeatureMatrix":
        values = self.values if self.unit == "pair" else self.values[rows]
        return replace(
            self, values=values, protein=self.protein[rows], hits=self.hits and self.hits.take(rows)
        )

    def only(self, blocks: list[Block]) -> "FeatureMatrix":
        """These blocks of columns, without the votes of relatives."""
        values = np.hstack([self.values[:, block.columns] for block in blocks])
        slices = consecutive([block.width for block in blocks])
        moved = [block._replace(columns=columns) for block, columns in zip(blocks, slices, strict=True)]
        return replace(self, values=values, blocks=moved, hits=None)


def by_source(blocks: list[Block]) -> dict[str, slice]:
    """Each source's columns, which stand together."""
    first = {block.source: block.columns.start for block in reversed(blocks)}
    return {block.source: slice(first[block.source], block.columns.stop) for block in blocks}


def consecutive(widths: list[int]) -> list[slice]:
    ends = np.cumsum(widths).tolist()
    return [slice(end - width, end) for end, width in zip(ends, widths, strict=True)]
