"""What every target provides."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pssmkit.learn.metrics import Metrics

Calibrated = Callable[[Sequence[np.ndarray]], np.ndarray]


class Predictions(NamedTuple):
    estimates: np.ndarray
    """Rows x outputs: each class's probability, or the number."""
    decisions: np.ndarray
    """The class called, each label's yes or no, or the two ends of the number's interval."""

    def take(self, rows: Any) -> "Predictions":
        return Predictions(self.estimates[rows], self.decisions[rows])

    @staticmethod
    def concatenate(parts: Sequence["Predictions"]) -> "Predictions":
        return Predictions(*map(np.concatenate, zip(*parts, strict=True)))


class Target:
    task: ClassVar[str] = "classify"
    shown: ClassVar[tuple[str, ...]] = (
        *("accuracy", "sensitivity", "specificity", "precision"),
        *("mcc", "auroc", "auprc"),
    )
    """The measures of a report's tables."""
    headline: ClassVar[tuple[str, ...]] = ("auroc", "auprc", "accuracy")
    """The first judges models against each other."""
    constant: ClassVar[str] = "commonest_class"
    """The name of the baseline that gives every row one answer."""
    calibration: ClassVar[Any]

    def encode(self, labels: np.ndarray) -> np.ndarray:
        """Rows x outputs, of about unit size: what a least-squares learner fits."""
        raise NotImplementedError

    def for_learners(self, labels: np.ndarray) -> np.ndarray:
        """The labels as a scikit-learn learner takes them."""
        return labels

    def strata(self, labels: np.ndarray) -> np.ndarray:
        """Kinds of row that folds should share evenly."""
        raise NotImplementedError

    def rarity(self, labels: np.ndarray) -> np.ndarray:
        """How much more each row should weigh for the rareness of its label."""
        return np.ones(len(labels))

    def counts(self, labels: np.ndarray) -> dict[str, int]:
        """The rows of each class."""
        return {}

    def fit_rule(self, estimates: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """What ``decide`` needs, from the estimates for rows that were held out."""
        raise NotImplementedError

    def decide(self, estimates: np.ndarray, rule: np.ndarray) -> Predictions:
        raise NotImplementedError

    def describe_rule(self, rule: np.ndarray) -> dict[str, Any]:
        return {}

    def guess(self, labels: np.ndarray, rows: int) -> Predictions:
        """The best answer for rows of which nothing is known."""
        raise NotImplementedError

    def measure(self, labels: np.ndarray, predictions: Predictions) -> Metrics:
        raise NotImplementedError

    def details(self, labels: np.ndarray, predictions: Predictions) -> dict[str, Any]:
        """What metrics.json holds beside the measures."""
        return {}

    def label_columns(self, labels: np.ndarray) -> dict[str, Any]:
        raise NotImplementedError

    def columns(self, predictions: Predictions) -> dict[str, Any]:
        raise NotImplementedError
