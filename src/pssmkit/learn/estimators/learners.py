"""Learners for a table of numbers, whatever the target. Once fitted, each of ours is plain arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pssmkit.core.errors import UsageError
from pssmkit.learn.estimators.scaling import Scaler, rbf_kernel
from pssmkit.learn.estimators.trees import Trees, from_boosting, from_forest, log_shares
from pssmkit.learn.model_file import ensure, stored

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


@stored("network")
@dataclass(frozen=True, eq=False)
class Network:
    """One hidden layer of rectified units."""

    hidden: Linear
    output: Linear

    def __post_init__(self) -> None:
        ensure(len(self.hidden.offset) == len(self.output.weights), "network")

    def decide(self, values: np.ndarray) -> np.ndarray:
        return self.output.decide(self.hidden.decide(values).clip(min=0))


@stored("per_label")
@dataclass(frozen=True, eq=False)
class PerLabel:
    rules: list[Any]

    def decide(self, values: np.ndarray) -> np.ndarray:
        return np.hstack([rule.decide(values) for rule in self.rules])


@dataclass(frozen=True, eq=False)
class UsersOwn:
    """A fitted scikit-learn estimator. No model file can hold it."""

    estimator: Any

    def decide(self, values: np.ndarray) -> np.ndarray:
        if not hasattr(self.estimator, "classes_"):
            return self.estimator.predict(values).reshape(len(values), 1)
        if hasattr(self.estimator, "decision_function"):
            return self.estimator.decision_function(values).reshape(len(values), -1)
        return log_shares(self.estimator.predict_proba(values))


@stored("classifier")
@dataclass(frozen=True, eq=False)
class Fitted:
    scaler: Scaler
    rule: Linear | Rbf | Trees | Network | PerLabel | UsersOwn
    start: int = 0
    """The first of the columns that it reads."""

    def decide(self, values: np.ndarray) -> np.ndarray:
        """Uncalibrated scores, rows x outputs. Two classes have one output, on which higher favours class 1."""
        values = values[:, self.start : self.start + len(self.scaler.centre)]
        width = max(values.shape[1], len(self.rule.vectors) if isinstance(self.rule, Rbf) else 0)
        step = max(1, _CELLS_AT_ONCE // width)
        starts = range(0, max(len(values), 1), step)
        return np.concatenate([self.rule.decide(self.scaler(values[i : i + step])) for i in starts])


def fit_learner(
    learner: Any,
    values: np.ndarray,
    labels: np.ndarray,
    *,
    weights: np.ndarray | None = None,
    seed: int = 0,
    start: int = 0,
    **settings: Any,
) -> Fitted:
    """Standardise ``values`` (NaN allowed), and fit a learner's name or a scikit-learn estimator.

    ``labels`` are classes 0 ... K-1, each of which must occur; rows x labels of 0 and 1; or floats of about unit
    size. ``settings`` go to the scikit-learn class; the SVM takes ``C``, and ``gamma`` in units of 1 / columns.
    ``start`` is where these columns will stand in the tables to be scored.
    """
    scaler = Scaler.fit(values)
    scaled = scaler(values)
    fit: Any = _FITTERS.get(learner, _fit_forest) if isinstance(learner, str) else _fit_users_own

    def rule(labels: np.ndarray) -> Any:
        if not np.ptp(labels):
            return Linear(np.zeros((values.shape[1], 1)), labels[:1].astype(float))
        return fit(learner, scaled, labels, weights, seed, dict(settings))

    return Fitted(scaler, PerLabel(list(map(rule, labels.T))) if labels.ndim == 2 else rule(labels), start)


def _is_number(labels: np.ndarray) -> bool:
    return labels.dtype.kind == "f"


def _fit_users_own(estimator: Any, values: np.ndarray, labels: np.ndarray, *_: Any) -> UsersOwn:
    from sklearn.base import clone, is_classifier, is_regressor

    fits, kind = (is_regressor, "regressor") if _is_number(labels) else (is_classifier, "classifier")
    if not (hasattr(estimator, "__sklearn_tags__") and fits(estimator)):
        raise UsageError(f"These labels need a scikit-learn {kind}, not {estimator!r}.", "classifier")
    return UsersOwn(clone(estimator).fit(values, labels))


def _fit_boosting(
    _: str, values: np.ndarray, labels: np.ndarray, weights: Any, seed: int, settings: dict[str, Any]
) -> Trees:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    defaults = {
        "max_iter": 200,
        "learning_rate": 0.06,
        "max_features": 0.3,
        "max_bins": 63,
        "l2_regularization": 1.0,
        "min_samples_leaf": int(np.clip(len(values) // 20, 2, 20)),
        "early_stopping": False,  # it would hold out rows at random, whatever their groups
    }
    kind = HistGradientBoostingRegressor if _is_number(labels) else HistGradientBoostingClassifier
    rows = values.astype(np.float32)
    model = kind(random_state=seed, **(defaults | settings)).fit(rows, labels, sample_weight=weights)
    return from_boosting(model, rows[:20])


def _fit_forest(
    name: str, values: np.ndarray, labels: np.ndarray, weights: Any, seed: int, settings: dict[str, Any]
) -> Trees:
    from sklearn import ensemble

    family = "ExtraTrees" if name == "extra_trees" else "RandomForest"
    kind = getattr(ensemble, family + ("Regressor" if _is_number(labels) else "Classifier"))
    defaults: dict[str, Any] = {"n_estimators": 200}
    if _is_number(labels):  # trees that end in single rows would be slow, large and no better
        defaults |= {"n_estimators": 100, "max_features": 0.15, "min_samples_leaf": 3}
    if name == "bagging":
        defaults |= {"n_estimators": 50, "max_features": None}
    model = kind(random_state=seed, **(defaults | settings))
    return from_forest(model.fit(values.astype(np.float32), labels, sample_weight=weights))


def _fit_svm(
    _: str, values: np.ndarray, labels: np.ndarray, weights: Any, seed: int, settings: dict[str, Any]
) -> Rbf:
    from sklearn import config_context
    from sklearn.svm import SVC, SVR

    gamma = settings.get("gamma", 1.0) / values.shape[1]
    whole = len(values) <= _MAX_ROWS_FOR_WHOLE_KERNEL  # BLAS makes it far faster than LIBSVM does
    matrix = rbf_kernel(values, values, gamma) if whole else values
    options = {"C": settings.get("C", 2.0), "gamma": gamma, "kernel": "precomputed" if whole else "rbf"}
    if _is_number(labels):
        kind, targets = SVR, [labels]
    else:
        kind, targets = SVC, [labels == k for k in (range(labels.max() + 1) if labels.max() > 1 else [1])]
    coefficients, offsets = np.zeros((len(values), len(targets))), np.zeros(len(targets))
    for output, target in enumerate(targets):
        with config_context(assume_finite=True):
            svm = kind(cache_size=1000, **options).fit(matrix, target, sample_weight=weights)
        coefficients[svm.support_, output], offsets[output] = svm.dual_coef_[0], svm.intercept_[0]
    used = coefficients.any(axis=1)
    return Rbf(values[used], gamma, Linear(coefficients[used], offsets))


def _fit_linear(
    _: str, values: np.ndarray, labels: np.ndarray, weights: Any, seed: int, settings: dict[str, Any]
) -> Linear:
    from sklearn.linear_model import LogisticRegression, Ridge

    settings = {"C": min(1.0, 10 / values.shape[1]), "max_iter": 300} | settings
    if _is_number(labels):
        model = Ridge(alpha=4 / settings["C"])  # the logistic loss has a quarter of the curvature
    elif "alpha" in LogisticRegression().get_params():  # its name from scikit-learn 1.10 on
        model = LogisticRegression(alpha=1 / settings.pop("C"), **settings)
    else:
        model = LogisticRegression(**settings)
    model.fit(values, labels, sample_weight=weights)
    return Linear(np.atleast_2d(model.coef_).T.copy(), np.atleast_1d(model.intercept_))


def _fit_network(
    _: str, values: np.ndarray, labels: np.ndarray, weights: Any, seed: int, settings: dict[str, Any]
) -> Network:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    # A fixed budget of steps stops it early, without holding out rows whatever their groups.
    model = (MLPRegressor if _is_number(labels) else MLPClassifier)(
        hidden_layer_sizes=(48,),
        alpha=0.3,
        batch_size=min(256, max(1, len(labels) // 8)),
        max_iter=int(np.clip(250_000 // len(labels), 6, 30)),
        n_iter_no_change=30,
        random_state=seed,
    )
    model.fit(values.astype(np.float32), labels, sample_weight=weights.astype(np.float32))
    if model.n_iter_ < model.max_iter:  # scikit-learn swallows Ctrl-C, and returns half a model
        raise KeyboardInterrupt
    return Network(*map(Linear, model.coefs_, model.intercepts_))


_FITTERS = {"svm": _fit_svm, "logistic": _fit_linear, "boosting": _fit_boosting, "network": _fit_network}
