"""Rules that use no profile, to measure a model against."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit, logit

from pssmkit.learn.edges import Edges
from pssmkit.learn.estimators.base import Estimator
from pssmkit.learn.estimators.pairs.classifier import PairClassifier
from pssmkit.learn.estimators.pairs.training import Training
from pssmkit.learn.targets import Predictions, Target
from pssmkit.options.ppi import Method


class Constant(Estimator):
    """The commonest class, or the mean."""

    def __init__(self, target: Target) -> None:
        self.target = target

    def fit(self, X: Any, y: Any, groups: Any = None, validation: Any = None) -> Self:
        self.labels_ = y if validation is None else y[~validation]
        return self

    def predictions(self, X: Any) -> Predictions:
        return self.target.guess(self.labels_, len(X))


@dataclass(frozen=True)
class LabelCounts:
    """Adds up both proteins' log ratios of positive to negative training pairs."""

    proteins_at_once: ClassVar[int] = 1 << 30

    train: Edges

    def probabilities(self, values: Any, known: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        share, (negative, positive) = self.train.labels.mean(), self.train.degrees
        leaning = np.log((positive + share) / (negative + 1 - share)) - logit(share)
        own = np.where((known >= 0) & self.train.seen[known], leaning[known], 0)
        return expit(logit(share) + own[a] + own[b])


class LabelCounting(PairClassifier):
    def _fit_scorer(self, training: Training, method: Method) -> LabelCounts:
        return LabelCounts(training.edges)

    def probes(self, X: Any) -> dict[str, Predictions]:
        return {}

    def learned(self) -> dict[str, Any]:
        return {}
