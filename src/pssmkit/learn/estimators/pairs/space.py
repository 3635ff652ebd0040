"""Where each protein lies among the training proteins. No label is used here."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.linalg

from pssmkit.learn.estimators.scaling import Scaler
from pssmkit.learn.model_file import ensure, stored

_COMPONENTS = 256
_LANDMARKS = 4500
_RANK = 384
_DIRECTION_WIDTH = 128
_CLIP = 4  # standard deviations


class Places(NamedTuple):
    directions: np.ndarray
    """Unit vectors whose dot product says how alike two proteins are."""
    coordinates: np.ndarray
    """On the leading eigenvectors of an RBF kernel."""


@stored("ppi.space")
@dataclass(frozen=True, eq=False)
class Space:
    scaler: Scaler
    limits: np.ndarray
    axes: np.ndarray
    variances: np.ndarray
    landmarks: np.ndarray
    extension: np.ndarray
    """Turns the kernel to the landmarks into coordinates (Nystrom's method)."""
    eigenvalues: np.ndarray

    def __post_init__(self) -> None:
        ensure(
            self.axes.shape == (len(self.scaler.centre), len(self.variances))
            and self.limits.shape == self.scaler.centre.shape
            and self.landmarks.shape == (len(self.extension), len(self.variances))
            and self.extension.shape[1:] == self.eigenvalues.shape,
            "protein space",
        )

    @classmethod
    def fit(cls, scaler: Scaler, values: np.ndarray, seed: int) -> "Space":
        random = np.random.default_rng(seed)
        scaled = scaler(values)
        limits = _CLIP * scaled.std(axis=0)
        rows = unit(scaled.clip(-limits, limits)).astype(np.float32)
        variances, axes = principal_axes(rows, _COMPONENTS, random)
        points = rows @ axes
        landmarks = points[np.sort(random.permutation(len(points))[:_LANDMARKS])]
        eigenvalues, vectors = _leading_eigenvectors(_kernel(landmarks, landmarks), _RANK, random)
        # Scaled so that the coordinates of all training proteins, landmarks or not, have unit columns.
        share = len(landmarks) / len(points)
        extension = (vectors / eigenvalues * np.sqrt(share)).astype(np.float32)
        return cls(scaler, limits, axes, variances, landmarks, extension, eigenvalues / share)

    def place(self, values: np.ndarray) -> Places:
        extension, directions, coordinates = self.extension.astype(np.float64), [], []
        for block in np.array_split(values, 1 + len(values) // 1024):
            points = unit(self.scaler(block).clip(-self.limits, self.limits)) @ self.axes
            directions.append(unit((points / self.variances**0.25)[:, :_DIRECTION_WIDTH]))
            coordinates.append(_kernel(points, self.landmarks) @ extension)
        return Places(np.concatenate(directions), np.concatenate(coordinates))


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def principal_axes(
    rows: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The variances along the leading axes of centred rows, and those axes as columns."""
    if rows.shape[1] <= len(rows):
        return _leading_eigenvectors(rows.T @ rows, count, random)
    variances, vectors = _leading_eigenvectors(rows @ rows.T, count, random)
    return variances, rows.T @ (vectors / np.sqrt(variances))


def _kernel(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The RBF kernel of unit vectors, from their parts along the leading axes."""
    products = left @ right.T
    products -= 1
    products *= 1.4
    return np.exp(products, out=products)


def _leading_eigenvectors(
    matrix: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Of a positive semi-definite matrix; by subspace iteration if it is large."""
    if len(matrix) <= 3 * count:
        values, vectors = np.linalg.eigh(matrix)
    else:
        basis = random.standard_normal((len(matrix), count + 32), np.float32)
        for _ in range(2):
            basis = scipy.linalg.qr(matrix @ basis, mode="economic", check_finite=False)[0]
        values, rotation = np.linalg.eigh(basis.T @ matrix @ basis)
        vectors = basis @ rotation
    kept = np.arange(len(values))[::-1][: np.clip((values > 1e-6 * values[-1]).sum(), 1, count)]
    return np.maximum(values[kept], 1e-12), vectors[:, kept]
