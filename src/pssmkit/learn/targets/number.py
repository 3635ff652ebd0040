"""A number per row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError
from pssmkit.learn.calibration import NumberCalibration, standard_ranks
from pssmkit.learn.metrics import Metrics, measure_numbers
from pssmkit.learn.model_file import stored
from pssmkit.learn.targets.base import Predictions, Target

COVERAGE = 0.9
_ROWS_PER_KNOT = 150
_MOST_KNOTS = 8


@stored("target.number")
@dataclass(frozen=True)
class Number(Target):
    """Each row has a number. A prediction comes with an interval that should hold it nine times in ten."""

    task = "regress"
    shown = ("r2", "spearman", "pearson", "rmse", "mae", "coverage", "interval_width")
    headline = ("r2", "spearman", "rmse")
    constant = "training_mean"
    calibration = NumberCalibration

    @classmethod
    def read(cls, numbers: Sequence[float], where: str) -> tuple["Number", np.ndarray]:
        labels = np.array(numbers, np.float64)
        if not np.ptp(labels):
            raise InputError(
                f"{where}: the label is constant: every row has {labels[0]:g}. Choose a column that varies.",
                "labels",
            )
        return cls(), labels

    def encode(self, labels: np.ndarray) -> np.ndarray:
        """Ranks, so that neither outliers nor the label's scale decide the fit. Calibration maps them back."""
        return standard_ranks(labels)[:, None]

    def for_learners(self, labels: np.ndarray) -> np.ndarray:
        return self.encode(labels)[:, 0]

    def strata(self, labels: np.ndarray) -> np.ndarray:
        return np.searchsorted(np.quantile(labels, [0.25, 0.5, 0.75]), labels)

    def fit_rule(self, estimates: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Conformal intervals: quantiles of the held-out errors, at several levels of the prediction."""
        knots = np.clip(len(labels) // _ROWS_PER_KNOT, 1, _MOST_KNOTS)
        rule = []
        for rows in np.array_split(np.argsort(estimates[:, 0], kind="stable"), knots):
            errors = np.sort(labels[rows] - estimates[rows, 0])
            outside = max(int((len(rows) + 1) * (1 - COVERAGE) / 2 + 1e-9) - 1, 0)
            rule.append([estimates[rows, 0].mean(), min(errors[outside], 0), max(errors[-1 - outside], 0)])
        return np.array(rule)

    def decide(self, estimates: np.ndarray, rule: np.ndarray) -> Predictions:
        reaches = [np.interp(estimates[:, 0], rule[:, 0], rule[:, end]) for end in (1, 2)]
        return Predictions(estimates, estimates + np.column_stack(reaches))

    def guess(self, labels: np.ndarray, rows: int) -> Predictions:
        interval = np.quantile(labels, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2])
        return Predictions(np.full((rows, 1), labels.mean()), np.tile(interval, (rows, 1)))

    def measure(self, labels: np.ndarray, predictions: Predictions) -> Metrics:
        return measure_numbers(labels, predictions.estimates[:, 0], predictions.decisions)

    def label_columns(self, labels: np.ndarray) -> dict[str, Any]:
        return {"label": labels}

    def columns(self, predictions: Predictions) -> dict[str, Any]:
        lower, upper = predictions.decisions.T
        return {"predicted": predictions.estimates[:, 0], "lower": lower, "upper": upper}
