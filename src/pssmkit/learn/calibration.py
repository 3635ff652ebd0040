"""Blending the held-out scores of one or more learners into probabilities, or into a number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pssmkit.learn.model_file import ensure, stored

_ROWS_PER_PIECE = 100
_MOST_PIECES = 8


@stored("calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    """Softmax of a weighted sum of scores plus an offset per class: Platt scaling, for any number of both."""

    weights: np.ndarray
    """One for each classifier. None is negative, so a higher score never lowers a probability."""
    offset: np.ndarray
    doubt: float = 0.0
    """The share of probability that is spread over all classes: n rows cannot vouch for odds beyond n to 1."""

    def __post_init__(self) -> None:
        ensure(self.weights.ndim == self.offset.ndim == 1, "calibration")

    @classmethod
    def fit(
        cls, scores: Sequence[np.ndarray], labels: np.ndarray, weights: np.ndarray | None = None
    ) -> "Calibration":
        """``scores`` holds each classifier's ``decide`` output for rows that it was not fitted to."""
        from scipy.optimize import minimize

        stack = np.array(scores, np.float64)
        members, _, outputs = stack.shape
        classes = max(outputs, 2)
        spread = stack.std(axis=(1, 2))
        spread[spread < 1e-9] = np.inf
        stack /= spread[:, None, None]
        centre = stack.mean(axis=1)
        stack -= centre[:, None]
        # Platt's softened targets keep probabilities away from 0 and 1 when there are few rows.
        doubt = 1 / (np.bincount(labels, minlength=classes)[labels, None] + 2)
        targets = np.where(labels[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))
        row_weights = np.ones(len(labels)) if weights is None else weights / weights.mean()

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            slopes = parameters[:members]
            logs = _log_softmax(np.tensordot(slopes, stack, 1) + parameters[members:])
            errors = ((np.exp(logs) - targets) * row_weights[:, None])[:, -outputs:]
            gradient = np.r_[np.tensordot(stack, errors, 2) + 0.1 * slopes, errors.sum(axis=0)]
            return 0.05 * slopes @ slopes - row_weights @ (targets * logs).sum(axis=1), gradient

        # A slope just above zero keeps the ranking even if the held-out rows show no signal.
        bounds = [(1e-3, None)] * members + [(None, None)] * outputs
        start = np.r_[np.full(members, 1 / members), np.zeros(outputs)]
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(best[:members] / spread, best[members:] - best[:members] @ centre, 1 / (len(labels) + 1))

    def __call__(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """Rows x classes."""
        blend = sum(weight * score for weight, score in zip(self.weights, scores, strict=True))
        shares = np.exp(_log_softmax(blend + self.offset))
        return shares + self.doubt * (1 / shares.shape[1] - shares)


@stored("calibration.labels")
@dataclass(frozen=True, eq=False)
class LabelCalibration:
    """One yes-or-no calibration for each of several labels."""

    labels: list[Calibration]

    @classmethod
    def fit(
        cls, scores: Sequence[np.ndarray], labels: np.ndarray, weights: np.ndarray | None = None
    ) -> "LabelCalibration":
        stack = np.array(scores)
        return cls([Calibration.fit(list(stack[..., [k]]), each, weights) for k, each in enumerate(labels.T)])

    def __call__(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        stack = np.array(scores)
        return np.column_stack([each(list(stack[..., [k]]))[:, 1] for k, each in enumerate(self.labels)])


@stored("calibration.number")
@dataclass(frozen=True, eq=False)
class NumberCalibration:
    """A weighted sum of scores, which estimates the label's rank, and a rising curve from that to the label."""

    weights: np.ndarray
    knots: np.ndarray
    """Points of the curve: the sum, and the mean label there."""

    def __post_init__(self) -> None:
        ensure(self.weights.ndim == 1 and self.knots.shape[1:] == (2,) and len(self.knots), "calibration")

    @classmethod
    def fit(
        cls, scores: Sequence[np.ndarray], labels: np.ndarray, weights: np.ndarray | None = None
    ) -> "NumberCalibration":
        from scipy.optimize import lsq_linear

        table, weights = (
            np.hstack(scores, dtype=np.float64),
            np.ones(len(labels)) if weights is None else weights,
        )

        def rising(columns: np.ndarray, wanted: np.ndarray, penalty: np.ndarray) -> np.ndarray:
            """Weighted least squares. As for classes, a slope just above zero keeps the ranking."""
            roots = np.sqrt(weights / weights.mean())
            design = (columns - np.average(columns, 0, weights)) * roots[:, None]
            aim = np.r_[(wanted - np.average(wanted, 0, weights)) * roots, np.zeros(len(penalty))]
            return lsq_linear(np.vstack([design, penalty]), aim, (1e-3, np.inf), "bvls").x

        slopes = rising(table, standard_ranks(labels), 0.3 * np.eye(len(scores)))
        sums, size = table @ slopes, labels.std() or 1.0
        pieces = int(np.clip(len(labels) // _ROWS_PER_PIECE, 1, _MOST_PIECES))
        bends = np.unique(np.quantile(sums, np.linspace(0, 1, pieces + 1)))
        reach = np.ptp(sums) or 1.0
        bends = np.r_[bends[0] - reach, bends[1:-1], bends[-1] + reach]  # the outer pieces go on straight
        ramps = sums[:, None].clip(bends[:-1], bends[1:]) - bends[:-1]
        gradients = size * rising(ramps, labels / size, np.diff(np.eye(len(bends) - 1), axis=0))
        start = np.average(labels - ramps @ gradients, 0, weights)
        return cls(slopes, np.column_stack([bends, start + np.r_[0, np.cumsum(gradients * np.diff(bends))]]))

    def __call__(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        return np.interp(np.hstack(scores) @ self.weights, *self.knots.T)[:, None]


def standard_ranks(labels: np.ndarray) -> np.ndarray:
    """With mean 0 and standard deviation 1."""
    from scipy.stats import rankdata

    ranks = rankdata(labels)
    return (ranks - ranks.mean()) / (ranks.std() or 1)


def _log_softmax(scores: np.ndarray) -> np.ndarray:
    if scores.shape[1] == 1:
        return -np.logaddexp(0, scores * [1, -1])
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
