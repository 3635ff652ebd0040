"""Classifiers on two proteins' vectors: the factorised SVM, and any classifier on a pair encoding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pssmkit.descriptors.base import PairDescriptor
from pssmkit.descriptors.catalog import resolve
from pssmkit.learn.edges import Edges, PairedDots
from pssmkit.learn.estimators.learners import Fitted
from pssmkit.learn.estimators.scaling import Scaler, rbf_kernel
from pssmkit.learn.model_file import ensure, stored
from pssmkit.pairs import encode_pairs

_CELLS_AT_ONCE = 1 << 22


@stored("ppi.svm")
@dataclass(frozen=True, eq=False)
class PairSvm:
    """An RBF SVM on concatenated vectors, or its order-invariant form. All pairs score k A k + intercept."""

    scaler: Scaler
    vectors: np.ndarray
    """The scaled training proteins."""
    gamma: float
    support: Edges
    coefficients: np.ndarray
    intercept: float
    symmetric: bool

    def __post_init__(self) -> None:
        ensure(
            self.vectors.shape == (self.support.proteins, len(self.scaler.centre))
            and self.coefficients.shape == (len(self.support),),
            "SVM",
        )

    def decide(self, values: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        k = rbf_kernel(self.scaler(values), self.vectors.astype(np.float64), self.gamma)
        return pair_sums(k, self.support, self.coefficients, self.symmetric, a, b) + self.intercept


def pair_sums(
    k: np.ndarray, pairs: Edges, coefficients: np.ndarray, symmetric: bool, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    """(k A k')[a, b], where A holds the coefficients of ``pairs``."""
    dual = sparse.csr_array((coefficients.astype(k.dtype), (pairs.a, pairs.b)), shape=(pairs.proteins,) * 2)
    dual.eliminate_zeros()
    rows, first = np.unique(a, return_inverse=True)
    left = k[rows] @ ((dual + dual.T) / 2 if symmetric else dual)
    return PairedDots(first, b)(np.ascontiguousarray(left), k)


@stored("ppi.encoder")
@dataclass(frozen=True, eq=False)
class Encoder:
    """Two proteins' vectors -> one. The columns past the scaler's belong to the pair descriptors."""

    scaler: Scaler
    axes: np.ndarray | None
    encoding: str
    pair_descriptors: list[str]

    def encoding_of(self, values: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """A function from pairs of row numbers to their vectors."""
        paired = pair_descriptors(self.pair_descriptors)
        widths = [len(self.scaler.centre), *(sum(part.width for part in each.parts()) for each in paired)]
        own, *blocks = np.split(values, np.cumsum(widths)[:-1], axis=1)
        own = self.scaler(own) if self.axes is None else self.scaler(own) @ self.axes

        def encode(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            combined = (each.combine(block[a], block[b]) for each, block in zip(paired, blocks, strict=True))
            return np.hstack([encode_pairs(own[a], own[b], self.encoding), *combined], dtype=np.float32)

        return encode


@stored("ppi.encoded")
@dataclass(frozen=True, eq=False)
class Encoded:
    encoder: Encoder
    classifier: Fitted

    def decide(self, values: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        encode = self.encoder.encoding_of(values)
        return in_blocks(lambda a, b: self.classifier.decide(encode(a, b))[:, 0], a, b, values.shape[1])


def in_blocks(
    function: Callable[[np.ndarray, np.ndarray], np.ndarray], a: np.ndarray, b: np.ndarray, width: int
) -> np.ndarray:
    """``function(a, b)``, for so few pairs at a time that its arrays stay small."""
    step = max(1, _CELLS_AT_ONCE // max(width, 1000))
    return np.concatenate(
        [function(a[i : i + step], b[i : i + step]) for i in range(0, max(len(a), 1), step)]
    )


def pair_descriptors(specs: Sequence[str]) -> list[PairDescriptor]:
    return [each for each in (resolve(specs) if specs else ()) if isinstance(each, PairDescriptor)]
