"""What the fold loop asks of an estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from pssmkit.learn.estimators.matrix import FeatureMatrix
from pssmkit.learn.targets import Predictions


class Estimator(BaseEstimator):
    """``fit(X, y, groups, validation)`` keeps each group whole in its inner validation. ``validation`` marks
    rows that it may tune on, and never fits."""

    def fit(self, X: Any, y: Any, groups: Any = None, validation: Any = None) -> Self:
        raise NotImplementedError

    def predictions(self, X: Any) -> Predictions:
        raise NotImplementedError

    def probes(self, X: FeatureMatrix) -> dict[str, Predictions]:
        """The predictions when the rows are changed in ways that show what the model relies on."""
        return {}

    def narrowed(self, train: FeatureMatrix, test: FeatureMatrix) -> Self:
        """May leave out parts of the model that cannot affect these test rows."""
        return self

    def learned(self) -> dict[str, Any]:
        """What a report says about the fit: ``tuned``, ``notes``, ``shares`` and the ``inner`` measures."""
        return {}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Classifying(ClassifierMixin):
    """scikit-learn's names for a classifier's ``predictions``."""

    classes_: np.ndarray
    predictions: Any

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.predictions(X).estimates

    def predict(self, X: Any) -> np.ndarray:
        called = self.predictions(X).decisions
        return self.classes_[called] if called.ndim == 1 else called
