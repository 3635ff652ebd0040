"""The kernels that fusion weighs. Each compares rows with some landmarks, which are training rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pssmkit.learn.estimators.matrix import Block
from pssmkit.learn.estimators.scaling import Scaler
from pssmkit.learn.model_file import ensure, stored

POSITION, NEW_RESIDUE = "position", "new residue"
"""The names of the blocks that only variants have."""

# These two give stored models their meaning: change them only under a new stored name.
_OUTLIER = 4.0
_ANCHOR = 2.0

_SMOOTH = 0.2
_HELIX_TURN = 3.6


@stored("classify.view")
@dataclass(frozen=True, eq=False)
class View:
    """An RBF kernel on the directions of one block's standardised rows."""

    start: int
    scaler: Scaler
    weight: float
    landmarks: np.ndarray
    sharpness: float = 1.5

    def __post_init__(self) -> None:
        ensure(self.start >= 0 and self.landmarks.shape[1:] == (len(self.scaler.centre) + 1,), "landmarks")

    @classmethod
    def of(cls, values: np.ndarray, rows: np.ndarray, columns: slice) -> "View":
        own = values[rows, columns]
        scaler = Scaler.fit(own)
        return cls(columns.start, scaler, 1.0, _directions(scaler, own).astype(np.float16))

    @cached_property
    def _landmarks(self) -> np.ndarray:
        return self.landmarks.astype(np.float32)

    def kernel(self, values: np.ndarray, landmarks: Any = slice(None)) -> np.ndarray:
        own = values[:, self.start : self.start + len(self.scaler.centre)]
        cosines = _directions(self.scaler, own) @ self._landmarks[landmarks].T
        cosines -= 1
        cosines *= self.sharpness
        return self.weight * np.exp(cosines, out=cosines)


def _directions(scaler: Scaler, values: np.ndarray) -> np.ndarray:
    """Standardised rows of length 1. A constant column keeps rows apart that differ only in size."""
    rows = np.full((len(values), values.shape[1] + 1), _ANCHOR, np.float32)
    rows[:, 1:] = scaler(values).clip(-_OUTLIER, _OUTLIER)
    rows /= np.sqrt(np.vecdot(rows, rows))[:, None]
    return rows


@stored("kernel.neighbours")
@dataclass(frozen=True, eq=False)
class Neighbours:
    """Positions of one protein are alike if they are close and, with a ``period``, on one face of a helix."""

    start: int
    """Of two columns: a number for the protein, and the position."""
    landmarks: np.ndarray
    reach: float
    period: float | None = None
    weight: float = 1.0

    def __post_init__(self) -> None:
        ensure(self.start >= 0 and self.landmarks.shape[1:] == (2,) and self.reach > 0, "neighbours")

    def kernel(self, values: np.ndarray, landmarks: Any = slice(None)) -> np.ndarray:
        protein, position = self.landmarks[landmarks].T
        distances = np.arange(int(12 * self.reach) + 2)
        alike = self.weight * np.exp(-distances / self.reach)
        if self.period:
            alike *= (1 + np.cos(2 * np.pi * distances / self.period)) / 2
        apart = np.fmin(np.abs(values[:, [self.start + 1]] - position), distances[-1]).astype(np.intp)
        return alike.astype(np.float32)[apart] * (values[:, [self.start]] == protein)


@stored("kernel.product")
@dataclass(frozen=True, eq=False)
class Product:
    """Rows are alike only if they are alike in every factor."""

    factors: list[View | Neighbours]
    weight: float = 1.0

    @property
    def landmarks(self) -> np.ndarray:
        return self.factors[0].landmarks

    def kernel(self, values: np.ndarray, landmarks: Any = slice(None)) -> np.ndarray:
        product = self.weight * self.factors[0].kernel(values, landmarks)
        for factor in self.factors[1:]:
            product *= factor.kernel(values, landmarks)
        return product


Kernel = View | Neighbours | Product


def kernels_for(blocks: list[Block], values: np.ndarray, rows: np.ndarray) -> dict[str, Kernel]:
    """One for each block, with ``rows`` as landmarks. Variants get more: an effect depends on site and change."""
    views = {block.name: View.of(values, rows, block.columns) for block in blocks if block.name != POSITION}
    kernels: dict[str, Kernel] = dict(views)
    for columns in (block.columns for block in blocks if block.name == POSITION):
        change = replace(views[NEW_RESIDUE], sharpness=0.75)
        smooth: list[View | Neighbours] = [replace(view, sharpness=_SMOOTH) for view in views.values()]

        def neighbours(reach: float, period: float | None = None, columns: slice = columns) -> Neighbours:
            return Neighbours(columns.start, values[rows, columns], reach, period)

        kernels |= {
            "all together": Product(smooth),
            "neighbours in a helix": Product([neighbours(8, _HELIX_TURN), *smooth]),
            "similar changes nearby": Product([neighbours(3), change]),
            "similar changes at the position": Product([neighbours(0.1), change]),
        }
    return kernels
