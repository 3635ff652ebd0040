"""A profile's scaled matrices, and the sums over them that several descriptors share."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pssmkit.core.alphabet import BACKGROUND, encode
from pssmkit.core.profile import Profile
from pssmkit.descriptors import _matrix_kernels as kernels

SCALES = ("raw", "logistic", "minmax", "row_zscore", "frequency", "probability")

_INT8 = np.arange(256).astype(np.int8).astype(np.float64)
_PERCENT = np.arange(256) / 100
_MOST_WHOLE_ROWS = 2**31 // 128**2  # whose products add up within 32 bits


def ratio(numerator: np.ndarray | float, denominator: np.ndarray | float, tiny: float = 0.0) -> np.ndarray:
    """The quotient, or 0 where the denominator is no larger in size than ``tiny``."""
    return numerator / np.where(np.abs(denominator) > tiny, denominator, np.inf) + 0.0


def coded_length(length: int) -> int:
    """The rows that local coding makes of ``length`` rows."""
    return 3 * (3 * length // 4) + length


class Lags(NamedTuple):
    """Each column against itself. Row g of the last three is a mean over the pairs g apart, from g = 0."""

    mean: np.ndarray
    products: np.ndarray
    covariances: np.ndarray
    squared_differences: np.ndarray


class Matrices:
    """One protein's matrices, each made when a descriptor first asks for it."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._made: dict[tuple[str, bool], Matrix] = {}

    def get(self, scale: str, local_coding: bool = False) -> "Matrix":
        if (scale, local_coding) not in self._made:
            columns = _locally_coded(self.get(scale).columns) if local_coding else self._scaled(scale)
            self._made[scale, local_coding] = Matrix(columns, self, local_coding)
            if (scale, local_coding) == ("raw", False) and self._transposed.dtype == np.int8:
                self._made[scale, local_coding].whole_scores = self._transposed
        return self._made[scale, local_coding]

    def __enter__(self) -> "Matrices":
        return self

    def __exit__(self, *error: object) -> None:
        self._made.clear()  # they point back here, and would wait for the cycle collector

    @cached_property
    def residues(self) -> np.ndarray:
        assert self.profile.sequence is not None
        return encode(self.profile.sequence)

    def _scaled(self, scale: str) -> np.ndarray:
        if scale == "raw":
            return self._transposed.astype(np.float64)
        if scale == "frequency":
            assert self.profile.percentages is not None
            return kernels.looked_up(self.profile.percentages.T.copy(), _PERCENT)
        if scale == "logistic":
            return self._mapped(_logistic)
        if scale == "probability":
            return kernels.weighted_shares(self._mapped(lambda score: np.exp2(score / 2)), BACKGROUND)
        if scale == "minmax":
            lowest, highest = (float(extreme(self.profile.compact_scores)) for extreme in (np.min, np.max))
            return self._mapped(lambda score: ratio(score - lowest, highest - lowest))
        return kernels.row_zscores(self.get("raw").columns)

    def _mapped(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """A function of each score; for whole numbers, by a table of its 256 values."""
        if self._transposed.dtype != np.int8:
            return function(self._transposed)
        return kernels.looked_up(self._transposed.view(np.uint8), function(_INT8))

    @cached_property
    def _transposed(self) -> np.ndarray:
        return self.profile.compact_scores.T.copy()


def _logistic(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-scores, 700)))


def _locally_coded(columns: np.ndarray) -> np.ndarray:
    """LCPSSMMF's matrix: the first, last and middle three quarters, then the whole."""
    length = columns.shape[-1]
    part = 3 * length // 4
    starts = (0, length - part, (length - part) // 2)
    return np.concatenate([*(columns[..., start : start + part] for start in starts), columns], axis=-1)


class Matrix:
    """The scaled matrix P. It is held transposed, 20 x L, so that sums along the sequence run over memory."""

    def __init__(self, columns: np.ndarray, source: Matrices, locally_coded: bool) -> None:
        self.columns = columns
        self.length: int = columns.shape[1]
        self.whole_scores: np.ndarray | None = None
        """The same columns as int8, if they are a profile's own."""
        self._source = source
        self._locally_coded = locally_coded
        self._lags: Lags | None = None
        self._shared: dict[Hashable, np.ndarray] = {}

    def rescaled(self, scale: str) -> "Matrix":
        """The same rows on another scale."""
        return self._source.get(scale, self._locally_coded)

    def shared(self, key: Hashable, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """A result that is computed once for all the descriptors that ask for it. Do not change it."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    def derived(self, columns: np.ndarray) -> "Matrix":
        """A matrix computed from this one, for the sake of its sums."""
        return Matrix(columns, self._source, self._locally_coded)

    @cached_property
    def residues(self) -> np.ndarray:
        """Each row's amino acid as a column number; 20 for any other letter."""
        return _locally_coded(self._source.residues) if self._locally_coded else self._source.residues

    @cached_property
    def residue_counts(self) -> np.ndarray:
        return np.bincount(self.residues, minlength=21)[:20]

    @cached_property
    def consensus(self) -> np.ndarray:
        return kernels.best_columns(self.columns)

    @cached_property
    def total(self) -> np.ndarray:
        return self.columns.sum(axis=1)

    @cached_property
    def mean(self) -> np.ndarray:
        return self.total / self.length

    @cached_property
    def positive(self) -> np.ndarray:
        """The columns with negative entries set to 0."""
        return np.maximum(self.columns, 0.0)

    @cached_property
    def is_positive(self) -> np.ndarray:
        return (self.columns > 0).astype(np.float64)

    @cached_property
    def reaches(self) -> np.ndarray:
        return kernels.reaches(self.columns, self.total)

    def sum_by_residue(self, columns: np.ndarray) -> np.ndarray:
        """R[a, j]: the sum of ``columns[j]`` over the rows whose residue is a."""
        return kernels.sums_by_residue(columns, self.residues)

    def products(self, lag: int) -> np.ndarray:
        """B[a, b]: the sum of P[i, a] * P[i + lag, b]."""
        return self.shared(
            ("products", lag), lambda: self.columns[:, : self.length - lag] @ self.columns[:, lag:].T
        )

    def squared_differences(self, lag: int) -> np.ndarray:
        """Q[a, b]: the mean of (P[i, a] - P[i + lag, b])^2."""
        head, tail = self.columns[:, :-lag], self.columns[:, lag:]
        sums = np.vecdot(head, head)[:, None] + np.vecdot(tail, tail) - 2 * self.products(lag)
        return np.maximum(sums, 0.0) / (self.length - lag)

    def covariances(self, max_lag: int) -> np.ndarray:
        """V[g - 1, a, b]: the mean of (P[i, a] - mean[a]) * (P[i + g, b] - mean[b])."""
        pairs = self.length - np.arange(1, max_lag + 1)[:, None]
        heads = self.total - self.columns.T[: -max_lag - 1 : -1].cumsum(axis=0)
        tails = self.total - self.columns.T[:max_lag].cumsum(axis=0)
        if self.whole_scores is not None and self.length < _MOST_WHOLE_ROWS:
            sums = kernels.whole_products(self.whole_scores.astype(np.int16), max_lag)
        else:
            sums = np.array([self.products(lag) for lag in range(1, max_lag + 1)])
        sums -= heads[:, :, None] * self.mean
        sums -= self.mean[:, None] * (tails - pairs * self.mean)[:, None, :]
        return sums / pairs[:, :, None]

    def lags(self, max_lag: int) -> Lags:
        if self._lags is None or len(self._lags.products) <= max_lag:
            self._lags = self.segment_lags(0, self.length, max_lag)
        mean, *by_lag = self._lags
        return Lags(mean, *(values[: max_lag + 1] for values in by_lag))

    def segment_lags(self, start: int, stop: int, max_lag: int) -> Lags:
        """The lags of rows ``start`` to ``stop``, taken as a matrix of their own."""
        return Lags(*kernels.column_lags(self.columns, start, stop, max_lag))
