"""Classifiers for a table of numbers, binary or multi-class. Once fitted, each is plain arrays."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from pssmkit.learn.estimators.scaling import Scaler, rbf_kernel
from pssmkit.learn.estimators.trees import Trees, from_boosting, from_forest
from pssmkit.learn.model_file import ensure, stored
from pssmkit.learn.options import ClassifierName, check_choice

_CELLS_AT_ONCE = 1 << 22
_MAX_ROWS_FOR_WHOLE_KERNEL = 12_000  # 1.2 GB


@stored("linear")
@dataclass(frozen=True, eq=False)
class Linear:
    weights: np.ndarray
    """Columns x outputs."""
    offset: np.ndarray

    def __post_init__(self) -> None:
        ensure(self.weights.shape[1:] == self.offset.shape, "linear model")

    def decide(self, values: np.ndarray) -> np.ndarray:
        return values @ self.weights + self.offset


@stored("rbf")
@dataclass(frozen=True, eq=False)
class Rbf:
    """A linear model on the RBF similarities to some training rows."""

    vectors: np.ndarray
    gamma: float
    linear: Linear

    def __post_init__(self) -> None:
        ensure(self.vectors.ndim == 2 and len(self.vectors) == len(self.linear.weights), "support vectors")

    def decide(self, values: np.ndarray) -> np.ndarray:
        return self.linear.decide(rbf_kernel(values, self.vectors, self.gamma))


@stored("classifier")
@dataclass(frozen=True, eq=False)
class Classifier:
    scaler: Scaler
    rule: Linear | Rbf | Trees

    def decide(self, values: np.ndarray) -> np.ndarray:
        """Uncalibrated scores: rows x 1 for two classes (higher favours class 1), else rows x classes."""
        width = max(values.shape[1], len(self.rule.vectors) if isinstance(self.rule, Rbf) else 0)
        step = max(1, _CELLS_AT_ONCE // width)
        starts = range(0, max(len(values), 1), step)
        return np.concatenate([self.rule.decide(self.scaler(values[i : i + step])) for i in starts])


def fit_classifier(
    name: ClassifierName,
    values: np.ndarray,
    labels: np.ndarray,
    *,
    weights: np.ndarray | None = None,
    seed: int = 0,
    **settings: Any,
) -> Classifier:
    """Standardise ``values`` (NaN allowed) and fit to labels 0 ... K-1, each of which must occur.

    ``settings`` go to the scikit-learn class; the SVM takes ``C``, and ``gamma`` in units of 1 / columns.
    """
    check_choice("classifier", name, ClassifierName)
    scaler = Scaler.fit(values)
    scaled = scaler(values)
    if name == "svm":
        return Classifier(scaler, _fit_svm(scaled, labels, weights, **settings))
    if name == "logistic":
        return Classifier(scaler, _fit_logistic(scaled, labels, weights, settings))
    return Classifier(scaler, fit_trees(name, scaled, labels, weights=weights, seed=seed, **settings))


def fit_trees(
    name: str,
    values: np.ndarray,
    labels: np.ndarray,
    *,
    weights: np.ndarray | None = None,
    seed: int = 0,
    **settings: Any,
) -> Trees:
    """Fit one of the tree ensembles to finite values, which need no scaling."""
    from sklearn import ensemble

    rows = values.astype(np.float32, copy=False)
    if name == "boosting":
        defaults = {
            "max_iter": 200,
            "learning_rate": 0.06,
            "max_features": 0.3,
            "max_bins": 63,
            "l2_regularization": 1.0,
            "min_samples_leaf": int(np.clip(len(rows) // 20, 2, 20)),
            "early_stopping": False,  # it would hold out rows at random, whatever their groups
        }
        model = ensemble.HistGradientBoostingClassifier(random_state=seed, **(defaults | settings))
        return from_boosting(model.fit(rows, labels, sample_weight=weights))
    kind = ensemble.ExtraTreesClassifier if name == "extra_trees" else ensemble.RandomForestClassifier
    forest = {"n_estimators": 50, "max_features": None} if name == "bagging" else {"n_estimators": 200}
    return from_forest(
        kind(random_state=seed, **(forest | settings)).fit(rows, labels, sample_weight=weights)
    )


def solve_svm(
    matrix: np.ndarray, labels: np.ndarray, C: float, weights: np.ndarray | None = None, gamma: float = 0
) -> tuple[np.ndarray, float]:
    """A two-class SVM's coefficient for each row, and its intercept.

    ``matrix`` is the kernel or, if ``gamma`` is given, the rows themselves.
    """
    from sklearn import config_context
    from sklearn.svm import SVC

    svm = SVC(C=C, gamma=gamma, cache_size=1000) if gamma else SVC(C=C, kernel="precomputed", cache_size=1000)
    with config_context(assume_finite=True):
        svm.fit(matrix, labels, sample_weight=weights)
    coefficients = np.zeros(len(labels))
    coefficients[svm.support_] = svm.dual_coef_[0]
    return coefficients, float(svm.intercept_[0])


def _fit_svm(
    values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, C: float = 2.0, gamma: float = 1.0
) -> Rbf:
    gamma /= values.shape[1]
    whole = len(values) <= _MAX_ROWS_FOR_WHOLE_KERNEL  # BLAS makes it far faster than LIBSVM does
    matrix = rbf_kernel(values, values, gamma) if whole else values
    targets = range(labels.max() + 1) if labels.max() > 1 else [1]
    solved = [solve_svm(matrix, labels == target, C, weights, 0 if whole else gamma) for target in targets]
    coefficients = np.column_stack([column for column, _ in solved])
    used = coefficients.any(axis=1)
    return Rbf(values[used], gamma, Linear(coefficients[used], np.array([offset for _, offset in solved])))


def _fit_logistic(
    values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, settings: dict[str, Any]
) -> Linear:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    settings = {"C": min(1.0, 10 / values.shape[1]), "max_iter": 300} | settings
    if "alpha" in LogisticRegression().get_params():  # its name from scikit-learn 1.10 on
        settings["alpha"] = 1 / settings.pop("C")
    model = LogisticRegression(**settings)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(values, labels, sample_weight=weights)
    return Linear(model.coef_.T.copy(), model.intercept_)
