"""The learners of a blend, each fitted to all training rows and scored on groups that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pssmkit.learn.estimators.learners import Fitted, fit_learner
from pssmkit.learn.estimators.matrix import FeatureMatrix
from pssmkit.learn.folds import assign_folds
from pssmkit.learn.jobs import run_jobs, worthwhile
from pssmkit.learn.targets import Target
from pssmkit.options import Compute

INNER_FOLDS = 3
MAX_SVM_ROWS = 10_000
MAX_FITTED_ROWS = 200_000
_PLENTY_FOR_TREES = 15_000
_TREES = ("boosting", "forest", "extra_trees", "bagging")


@dataclass(frozen=True, eq=False)
class Training:
    """The rows to learn from. Inner validation keeps each group whole."""

    rows: FeatureMatrix
    labels: np.ndarray
    target: Target
    groups: np.ndarray
    seed: int

    @cached_property
    def strata(self) -> np.ndarray:
        return self.target.strata(self.labels)

    @cached_property
    def weights(self) -> np.ndarray:
        """Halfway, on a log scale, between counting rows alike and counting classes and proteins alike."""
        protein = self.rows.protein
        weights = np.sqrt(self.target.rarity(self.labels) / np.bincount(protein)[protein])
        return weights / weights.mean()


class Learner(NamedTuple):
    method: Any
    """A name, or a scikit-learn estimator."""
    columns: slice = slice(0, None)


class Member(NamedTuple):
    fitted: Any
    held_out: np.ndarray
    """Each training row's scores from a fit without its group."""
    thinned: bool
    """Whether it saw only part of the rows."""


def cross_fit(training: Training, learners: Sequence[Learner], compute: Compute) -> list[Member]:
    strata, values = training.strata, training.rows.values
    fold = assign_folds(
        training.groups, min(INNER_FOLDS, len(np.unique(training.groups))), training.seed, strata
    )
    tests = [fold == k for k in np.unique(fold)]
    # A class that lies wholly in one fold must stay, or the classifier would have no output for it.
    parts = [
        np.arange(len(fold)),
        *(np.flatnonzero(~test | ~np.isin(strata, strata[~test])) for test in tests),
    ]
    jobs = (_job(training, learner, rows) for learner in learners for rows in parts)
    fitted = iter(run_jobs(_fit, jobs, worthwhile(compute, values.size)))
    members = []
    for learner in learners:
        whole, held_out = next(fitted), np.empty_like(training.target.encode(training.labels))
        for test in tests:
            held_out[test] = next(fitted).decide(values[test])
        members.append(Member(whole, held_out, _most_rows(learner.method, len(fold)) < len(fold)))
    return members


def _most_rows(learner: Any, rows: int) -> int:
    if learner in _TREES:
        return min(MAX_FITTED_ROWS, max(_PLENTY_FOR_TREES, rows // 3))
    return MAX_SVM_ROWS if learner == "svm" else MAX_FITTED_ROWS


def _job(training: Training, wanted: Learner, rows: np.ndarray) -> tuple[tuple[Any, ...], dict[str, Any]]:
    learner, columns = wanted
    most = _most_rows(learner, len(rows))
    kept, weights = thinned(training.strata[rows], training.weights[rows], most, training.seed)
    rows = rows[kept]
    settings = _restrained(learner, len(rows)) if training.rows.unit == "residue" else {}
    # Weights would make boosting spend most of its time on binning. Calibration and the threshold make up for them.
    settings |= {
        "weights": None if learner == "boosting" else weights,
        "seed": training.seed,
        "start": columns.start,
    }
    return (
        learner,
        training.rows.values[rows, columns],
        training.target.for_learners(training.labels)[rows],
    ), settings


def _fit(job: tuple[tuple[Any, ...], dict[str, Any]]) -> Fitted:
    return fit_learner(*job[0], **job[1])


def thinned(strata: np.ndarray, weights: np.ndarray, most: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """About ``most`` rows, drawn by weight so that rare classes stay, and the weights that make up for the rest."""
    if len(strata) <= most:
        return np.arange(len(strata)), weights / weights.mean()
    priority = weights / (1 - np.random.default_rng(seed).random(len(strata)))
    bar = np.partition(priority, -most - 1)[-most - 1]
    kept = np.union1d(np.flatnonzero(priority > bar), np.unique(strata, return_index=True)[1])
    weights = np.maximum(weights[kept], bar)
    return kept, weights / weights.mean()


def _restrained(learner: Any, rows: int) -> dict[str, Any]:
    """The residues of a protein are far from independent, so they need more restraint than their number suggests."""
    leaf = int(np.clip(rows // 150, 3, 150))
    if learner == "boosting":
        shape = {"max_leaf_nodes": 12, "min_samples_leaf": leaf, "max_bins": 31}
        return {"max_iter": 60, "learning_rate": 0.1, "max_features": 0.2, **shape}
    if learner == "logistic":
        return {"C": 0.003, "tol": 1e-3}
    return {"min_samples_leaf": max(1, leaf // 10)} if learner in _TREES else {}
