"""Putting columns on one scale, with statistics from training rows only."""

from dataclasses import dataclass

import numpy as np

from pssmkit.learn.model_file import ensure, stored


@stored("scaler")
@dataclass(frozen=True, eq=False)
class Scaler:
    """Centres and scales each column. A missing value, and any column that never varied, becomes 0."""

    centre: np.ndarray
    factor: np.ndarray

    def __post_init__(self) -> None:
        ensure(self.centre.ndim == 1 and self.centre.shape == self.factor.shape, "scaling")

    @classmethod
    def fit(cls, values: np.ndarray) -> "Scaler":
        present = ~np.isnan(values)
        count = np.maximum(present.sum(axis=0), 1)
        centre = values.sum(axis=0, where=present, dtype=np.float64) / count
        spread = np.sqrt(np.square(values - centre).sum(axis=0, where=present) / count)
        varies = spread > 1e-12 * np.abs(centre)
        return cls(centre, np.divide(1, spread, out=np.zeros_like(spread), where=varies))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        scaled = values - self.centre
        scaled *= self.factor
        scaled[np.isnan(scaled)] = 0
        return scaled


def squared_distances(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Between every row of ``left`` and every row of ``right``."""
    distances = left @ right.T
    distances *= -2
    distances += np.einsum("ij,ij->i", left, left)[:, None]
    distances += np.einsum("ij,ij->i", right, right)
    return np.maximum(distances, 0, out=distances)


def rbf_kernel(left: np.ndarray, right: np.ndarray, gamma: float) -> np.ndarray:
    distances = squared_distances(left, right)
    distances *= -gamma
    return np.exp(distances, out=distances)
