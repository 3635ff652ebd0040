"""The only fold loop. It knows nothing of the kind of row, the target or the estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from pssmkit.learn.dataset import Dataset
from pssmkit.learn.estimators.base import Estimator
from pssmkit.learn.estimators.matrix import Block, FeatureMatrix
from pssmkit.learn.folds import Fold
from pssmkit.learn.jobs import run_jobs, worthwhile
from pssmkit.learn.splits import Division, inner_groups
from pssmkit.learn.targets import Predictions
from pssmkit.options import Compute


class Candidate(NamedTuple):
    """An estimator, and what it gets to see."""

    estimator: Estimator
    rows: FeatureMatrix
    blocks: list[Block] | None = None
    """Only these, if given."""
    probed: bool = False


class Outcome(NamedTuple):
    """What one candidate made of one fold."""

    predictions: Predictions
    probes: dict[str, Predictions]
    learned: dict[str, Any]


class Lesson(NamedTuple):
    """All that a model learns from, beside its columns. It holds no test label. train makes one too."""

    rows: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None
    validation: np.ndarray

    @classmethod
    def of(cls, data: Dataset, fold: Fold) -> "Lesson":
        rows = np.union1d(fold.train, fold.validation)
        return cls(rows, data.labels[rows], inner_groups(data, rows), np.isin(rows, fold.validation))

    def teach(self, estimator: Estimator, rows: FeatureMatrix) -> Any:
        """A fitted copy of the estimator. ``rows`` has the columns of this lesson's rows."""
        return clone(estimator).fit(rows, self.labels, self.groups, self.validation)


def cross_validate(
    candidates: Mapping[Any, Candidate], division: Division, compute: Compute
) -> dict[Any, list[Outcome]]:
    """Each candidate's outcome in each fold."""
    folds = division.folds
    lessons = [Lesson.of(division.data, fold) for fold in folds]

    def jobs(candidate: Candidate) -> Any:
        rows = candidate.rows if candidate.blocks is None else candidate.rows.only(candidate.blocks)
        hits = rows.hits and rows.hits.found_ahead([fold.train for fold in folds], compute)
        rows = replace(rows, protein=division.data.samples.protein, hits=hits)
        for fold, lesson in zip(folds, lessons, strict=True):
            yield candidate.estimator, lesson, rows[lesson.rows], rows[fold.test], candidate.probed

    size = max(len(each.rows) * each.rows.shape[1] for each in candidates.values())
    every = (job for candidate in candidates.values() for job in jobs(candidate))
    done = run_jobs(
        _run, every, worthwhile(compute, size), f"Folds, {division.split}", len(candidates) * len(folds)
    )
    return {name: done[k * len(folds) : (k + 1) * len(folds)] for k, name in enumerate(candidates)}


def _run(job: tuple[Estimator, Lesson, FeatureMatrix, FeatureMatrix, bool]) -> Outcome:
    estimator, lesson, train, test, probed = job
    fitted = lesson.teach(estimator.narrowed(train, test), train)
    return Outcome(fitted.predictions(test), fitted.probes(test) if probed else {}, fitted.learned())


def in_row_order(division: Division, parts: Sequence[Any]) -> Any:
    """One array, or one Predictions, per fold, joined in the order of the table."""
    order = np.argsort(np.concatenate([fold.test for fold in division.folds]))
    if isinstance(parts[0], Predictions):
        return Predictions.concatenate(parts).take(order)
    return np.concatenate(parts)[order]
