"""The classifiers of a blend, each fitted to all training rows and scored on groups that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from pssmkit.learn.estimators.learners import Classifier, Linear, fit_classifier
from pssmkit.learn.estimators.scaling import Scaler
from pssmkit.learn.estimators.votes import Votes
from pssmkit.learn.folds import assign_folds
from pssmkit.learn.jobs import run_jobs, worthwhile
from pssmkit.learn.model_file import ensure, stored
from pssmkit.learn.options import ClassifierName
from pssmkit.options import Compute

Learner = ClassifierName | Literal["network"]

INNER_FOLDS = 3
MAX_SVM_ROWS = 10_000
MAX_FITTED_ROWS = 200_000
_PLENTY_FOR_TREES = 15_000
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False, kw_only=True)
class Training:
    """The rows to learn from. Inner validation keeps each group whole."""

    values: np.ndarray
    blocks: list[slice]
    labels: np.ndarray
    protein: np.ndarray
    groups: np.ndarray
    per_residue: bool
    seed: int
    votes: Votes | None = None
    links: Any = None
    """Each row's links to relatives that inner validation may use."""

    @property
    def weights(self) -> np.ndarray:
        """Halfway, on a log scale, between counting rows alike and counting classes and proteins alike."""
        weights = (np.bincount(self.labels)[self.labels] * np.bincount(self.protein)[self.protein]) ** -0.5
        return weights / weights.mean()


@stored("classify.network")
@dataclass(frozen=True, eq=False)
class Network:
    """One hidden layer of rectified units."""

    scaler: Scaler
    hidden: Linear
    output: Linear

    def __post_init__(self) -> None:
        ensure(self.hidden.weights.shape == (len(self.scaler.centre), len(self.output.weights)), "network")

    def decide(self, values: np.ndarray) -> np.ndarray:
        parts = (self.scaler(values[i : i + _ROWS_AT_ONCE]) for i in range(0, len(values), _ROWS_AT_ONCE))
        return np.vstack([self.output.decide(self.hidden.decide(part).clip(min=0)) for part in parts])


class _Fit(NamedTuple):
    learner: Learner
    values: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    per_residue: bool
    seed: int


def cross_fit(
    training: Training, learners: Sequence[Learner], compute: Compute
) -> tuple[list[Classifier | Network], list[np.ndarray]]:
    """Each learner fitted to all rows, and its score for each row when fitted without that row's group."""
    labels, groups = training.labels, training.groups
    fold = assign_folds(groups, min(INNER_FOLDS, len(np.unique(groups))), training.seed, labels)
    tests = [fold == k for k in np.unique(fold)]
    parts = [np.arange(len(labels))]
    for test in tests:
        # A class that lies wholly in this fold must stay, or the classifier would have no output for it.
        absent = np.bincount(labels[~test], minlength=labels.max() + 1) == 0
        parts.append(np.flatnonzero(~test | absent[labels]))
    jobs = (_job(training, learner, rows) for learner in learners for rows in parts)
    fitted = run_jobs(_fit, jobs, worthwhile(compute, training.values))
    scores = np.empty((len(learners), len(labels), 1 if labels.max() == 1 else labels.max() + 1))
    for k, test in enumerate(tests, 1):
        scores[:, test] = [classifier.decide(training.values[test]) for classifier in fitted[k :: len(parts)]]
    return fitted[:: len(parts)], list(scores)


def _job(training: Training, learner: Learner, rows: np.ndarray) -> _Fit:
    most = MAX_SVM_ROWS if learner == "svm" else MAX_FITTED_ROWS
    if learner not in ("svm", "logistic", "network"):
        most = min(most, max(_PLENTY_FOR_TREES, len(rows) // 3))
    kept, weights = thinned(training.labels[rows], training.weights[rows], most, training.seed)
    rows = rows[kept]
    return _Fit(
        learner, training.values[rows], training.labels[rows], weights, training.per_residue, training.seed
    )


def _fit(job: _Fit) -> Classifier | Network:
    if job.learner == "network":
        return _fit_network(job.values, job.labels, job.weights, job.seed)
    settings = _residue_settings(job.learner, len(job.labels)) if job.per_residue else {}
    # Weights would make boosting spend most of its time on binning. Calibration and the threshold make up for them.
    weights = None if job.learner == "boosting" else job.weights
    return fit_classifier(job.learner, job.values, job.labels, weights=weights, seed=job.seed, **settings)


def thinned(labels: np.ndarray, weights: np.ndarray, most: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """About ``most`` rows, drawn by weight so that rare classes stay, and the weights that make up for the rest."""
    if len(labels) <= most:
        return np.arange(len(labels)), weights / weights.mean()
    priority = weights / (1 - np.random.default_rng(seed).random(len(labels)))
    bar = np.partition(priority, -most - 1)[-most - 1]
    kept = np.union1d(np.flatnonzero(priority > bar), np.unique(labels, return_index=True)[1])
    weights = np.maximum(weights[kept], bar)
    return kept, weights / weights.mean()


def _fit_network(values: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int) -> Network:
    from sklearn.neural_network import MLPClassifier

    scaler = Scaler.fit(values)
    # A fixed budget of steps stops it early, without holding out rows whatever their groups.
    model = MLPClassifier(
        (48,),
        alpha=0.3,
        batch_size=min(256, max(1, len(labels) // 8)),
        max_iter=int(np.clip(250_000 // len(labels), 6, 30)),
        n_iter_no_change=30,
        random_state=seed,
    )
    model.fit(scaler(values).astype(np.float32), labels, sample_weight=weights.astype(np.float32))
    if model.n_iter_ < model.max_iter:  # scikit-learn swallows Ctrl-C, and returns half a model
        raise KeyboardInterrupt
    return Network(scaler, *map(Linear, model.coefs_, model.intercepts_))


def _residue_settings(learner: Learner, rows: int) -> dict[str, Any]:
    """The residues of a protein are far from independent, so they need more restraint than their number suggests."""
    leaf = int(np.clip(rows // 150, 3, 150))
    if learner == "boosting":
        shape = {"max_leaf_nodes": 12, "min_samples_leaf": leaf, "max_bins": 31}
        return {"max_iter": 60, "learning_rate": 0.1, "max_features": 0.2, **shape}
    if learner == "logistic":
        return {"C": 0.003, "tol": 1e-3}
    return {} if learner == "svm" else {"min_samples_leaf": max(1, leaf // 10)}
