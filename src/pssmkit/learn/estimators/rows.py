"""The scikit-learn estimators for proteins, residues and variants."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from pssmkit.learn.estimators.base import Classifying, Estimator
from pssmkit.learn.estimators.blend import FUSION, fit_blend
from pssmkit.learn.estimators.matrix import FeatureMatrix, by_source
from pssmkit.learn.estimators.members import Learner, Training
from pssmkit.learn.jobs import ONE_CORE, one_thread
from pssmkit.learn.targets import Classes, MultiLabel, Number, Predictions, Target
from pssmkit.options import Compute

VOTES = "votes of relatives"


def default_learners(rows: FeatureMatrix) -> list[Learner]:
    if rows.unit == "protein":
        return [Learner(FUSION)]
    if rows.unit == "variant":
        return [Learner(FUSION), Learner("extra_trees")]
    embedding = by_source(rows.blocks).get("embedding")
    if embedding is None or not embedding.start:
        return [Learner("logistic"), Learner("network"), Learner("boosting")]
    # The embedding, whose columns come last, gets learners of its own: the blend then learns how far to trust it.
    others = slice(0, embedding.start)
    return [
        *(Learner(method, others) for method in ("logistic", "network", "boosting")),
        *(Learner(method, embedding) for method in ("logistic", "network")),
        Learner("network"),
    ]


class RowEstimator(Estimator):
    def __init__(self, classifier: Any = None, seed: int = 0, compute: Compute = ONE_CORE) -> None:
        self.classifier = classifier
        self.seed = seed
        self.compute = compute

    def _read(self, y: np.ndarray) -> tuple[Target, np.ndarray]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: Any = None, validation: Any = None) -> Self:
        rows = FeatureMatrix.of(X, "protein")
        self.target_, labels = self._read(np.asarray(y))
        self.n_features_in_ = rows.shape[1]
        groups = np.arange(len(rows)) if groups is None else np.unique(groups, return_inverse=True)[1]
        if validation is not None and np.any(validation):  # inner validation has more rows to go by
            rows, labels, groups = rows[~validation], labels[~validation], groups[~validation]
        learners = default_learners(rows) if self.classifier is None else [Learner(self.classifier)]
        with one_thread():
            training = Training(rows, labels, self.target_, groups, self.seed)
            self.blend_, held_out, self.shares_ = fit_blend(training, learners, self.compute)
        self.inner_ = self.target_.measure(labels, self.target_.decide(held_out, self.blend_.rule))
        return self

    def predictions(self, X: Any) -> Predictions:
        check_is_fitted(self)
        rows = FeatureMatrix.of(X, "protein")
        return self._decide(rows.values, self.blend_.links(rows, self.compute))

    def _decide(self, values: np.ndarray, links: Any) -> Predictions:
        return self.target_.decide(self.blend_.estimates(self.blend_.scores(values), links), self.blend_.rule)

    def probes(self, X: FeatureMatrix) -> dict[str, Predictions]:
        """With one block of columns, or the votes, hidden."""
        links = self.blend_.links(X, self.compute)
        hidden = {} if X.hits is None else {VOTES: self._decide(X.values, None)}
        for block in X.blocks if len(X.blocks) + len(hidden) > 1 else ():
            values = X.values.copy()
            values[:, block.columns] = np.nan
            hidden[block.name] = self._decide(values, links)
        return hidden

    def learned(self) -> dict[str, Any]:
        return {
            "tuned": self.target_.describe_rule(self.blend_.rule),
            "shares": self.shares_,
            "inner": self.inner_,
            "notes": ["There were too many rows, so part of the model was fitted to a sample."]
            * self.blend_.thinned,
        }


class ProfileClassifier(Classifying, RowEstimator):
    """The model of ``classify``, as a scikit-learn classifier of any table of numbers.

    ``y`` has one class per row, or a column of 0 and 1 for each of several labels. ``fit`` takes ``groups``, such
    as families, which its tuning and calibration hold out whole. Rows that the mask ``validation`` marks are
    left out.

    Parameters
    ----------
    classifier
        A name or a scikit-learn estimator to calibrate, in place of kernel ridge regression.
    seed
        Seed of every random choice.
    compute
        The cores to use, as a ``Compute``.
    """

    def _read(self, y: np.ndarray) -> tuple[Target, np.ndarray]:
        if y.ndim == 2:
            self.classes_ = np.arange(y.shape[1])
            return MultiLabel(list(map(str, self.classes_))), y.astype(np.int8)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return Classes(list(map(str, self.classes_))), labels


class ProfileRegressor(RegressorMixin, RowEstimator):
    """The model of ``regress``, as a scikit-learn regressor. Its parameters are those of ``ProfileClassifier``."""

    def _read(self, y: np.ndarray) -> tuple[Target, np.ndarray]:
        return Number(), y.astype(np.float64)

    def predict(self, X: Any) -> np.ndarray:
        return self.predictions(X).estimates[:, 0]

    def predict_interval(self, X: Any) -> np.ndarray:
        """An interval is a lower and an upper end for each row, and should hold the label nine times in ten."""
        return self.predictions(X).decisions
