"""Measures of held-out predictions. With more than two classes, each is the mean over classes.

A comparison measures thousands of times, and scikit-learn's functions take sixty times as long on a fold of 200 rows.
The tests hold these to its values.
"""

from typing import NamedTuple

import numpy as np

Metrics = dict[str, float | None]
"""None marks a measure that is undefined, as AUROC is with one class."""


class Measure(NamedTuple):
    title: str
    meaning: str
    percentage: bool = False
    lower_is_better: bool = False


MEASURES = {
    "accuracy": Measure("Accuracy", "the share of answers that are right", True),
    "sensitivity": Measure("Sensitivity", "the share of positives that are found", True),
    "specificity": Measure("Specificity", "the share of negatives that are called negative", True),
    "precision": Measure("Precision", "the share of positive calls that are right", True),
    "mcc": Measure("MCC", "Matthews' correlation of answers and labels: 0 is guessing, 1 is perfect"),
    "auroc": Measure("AUROC", "the chance that a positive outscores a negative: 0.5 is guessing"),
    "auprc": Measure("AUPRC", "the mean precision down the ranking: guessing gives the share of positives"),
    "f1": Measure("F1", "the harmonic mean of sensitivity and precision"),
    "balanced_accuracy": Measure("Balanced accuracy", "the mean of the classes' sensitivities", True),
    "brier": Measure("Brier score", "the mean squared error of the probabilities", False, True),
    "calibration_error": Measure(
        "Calibration error", "the mean gap between stated probability and observed share", False, True
    ),
    "r2": Measure("R²", "the share of the labels' variance that is explained: their mean would score 0"),
    "spearman": Measure("Spearman", "the correlation of ranks: 0 is guessing, 1 is the right order"),
    "pearson": Measure("Pearson", "the correlation of predictions and labels"),
    "rmse": Measure("RMSE", "the root of the mean squared error, in the label's unit", False, True),
    "mae": Measure("MAE", "the mean absolute error, in the label's unit", False, True),
    "coverage": Measure("Coverage", "the share of labels inside their interval, which aims at 90%", True),
    "interval_width": Measure("Interval width", "the mean width of the intervals", False, True),
}


def confusion(labels: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts by true class (rows) and predicted class (columns)."""
    cells = labels.astype(np.intp) * classes + predicted
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def measure_classes(
    labels: np.ndarray, probabilities: np.ndarray, predicted: np.ndarray | None = None
) -> Metrics:
    """From labels 0 ... K-1 and rows x K probabilities."""
    classes = probabilities.shape[1]
    counts = confusion(labels, probabilities.argmax(axis=1) if predicted is None else predicted, classes)
    hits, true, called = np.diag(counts), counts.sum(axis=1).astype(float), counts.sum(axis=0).astype(float)
    total = float(len(labels))
    present = np.flatnonzero(true)
    scored = np.array([1]) if classes == 2 else present
    rankings = [(labels == k, probabilities[:, k]) for k in scored if 0 < true[k] < total]
    curves = [(roc_curve(*ranking), precision_recall_curve(*ranking)) for ranking in rankings]
    spread = np.sqrt((total**2 - true @ true) * (total**2 - called @ called))
    errors = probabilities - (labels[:, None] == np.arange(classes))
    stated, observed, sizes = reliability(labels, probabilities)
    return {
        "accuracy": float(hits.sum() / total),
        "sensitivity": _mean([hits[k] / true[k] for k in scored if true[k]]),
        "precision": _mean([hits[k] / max(called[k], 1) for k in scored]),
        "mcc": float((hits.sum() * total - true @ called) / spread) if spread else 0.0,
        "auroc": _mean([np.trapezoid(y, x) for (x, y), _ in curves]),
        "auprc": _mean([np.diff(x) @ y[1:] for _, (x, y) in curves]),
        "specificity": _mean(
            [1 - (called[k] - hits[k]) / (total - true[k]) for k in scored if true[k] < total]
        ),
        "f1": _mean([2 * hits[k] / max(true[k] + called[k], 1) for k in scored]),
        "balanced_accuracy": _mean(list(hits[present] / true[present])),
        "brier": float(np.square(errors[:, 1:] if classes == 2 else errors).sum() / total),
        "calibration_error": float(np.abs(stated - observed) @ sizes / total),
    }


def measure_numbers(labels: np.ndarray, predicted: np.ndarray, interval: np.ndarray) -> Metrics:
    from scipy.stats import rankdata

    errors, (lower, upper) = predicted - labels, interval.T
    return {
        "r2": float(1 - np.square(errors).mean() / labels.var()) if np.ptp(labels) else None,
        "spearman": _correlation(rankdata(labels), rankdata(predicted)),
        "pearson": _correlation(labels, predicted),
        "rmse": float(np.sqrt(np.square(errors).mean())),
        "mae": float(np.abs(errors).mean()),
        "coverage": float(((lower <= labels) & (labels <= upper)).mean()),
        "interval_width": float((upper - lower).mean()),
    }


def _correlation(labels: np.ndarray, predicted: np.ndarray) -> float | None:
    if not np.ptp(labels):
        return None
    return float(np.corrcoef(labels, predicted)[0, 1]) if np.ptp(predicted) else 0.0


def mean_of(parts: list[Metrics]) -> Metrics:
    """Over the parts in which each measure is defined."""
    return {name: _mean(_defined(parts, name)) for name in parts[0]}


def deviation_of(parts: list[Metrics]) -> Metrics:
    """The sample standard deviation."""
    columns = {name: _defined(parts, name) for name in parts[0]}
    return {name: float(np.std(each, ddof=1)) if len(each) > 1 else None for name, each in columns.items()}


def _defined(parts: list[Metrics], name: str) -> list[float]:
    return [value for part in parts if (value := part[name]) is not None]


def roc_curve(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates at every threshold."""
    true, false = _counts_above(positive, scores)
    return np.r_[0, false / false[-1]], np.r_[0, true / true[-1]]


def precision_recall_curve(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Recall and precision at every threshold."""
    true, false = _counts_above(positive, scores)
    precision = true / (true + false)
    return np.r_[0, true / true[-1]], np.r_[precision[0], precision]


def reliability(labels: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mean stated probability, observed share and number of rows, for each occupied tenth of the range.

    The probability is that of class 1 or, with more than two classes, of the likeliest class.
    """
    called = probabilities.argmax(axis=1) if probabilities.shape[1] > 2 else np.ones(len(labels), np.intp)
    stated = probabilities[np.arange(len(labels)), called]
    bins = np.minimum(stated * 10, 9).astype(np.intp)
    sizes = np.bincount(bins)
    used = sizes > 0
    sums = np.bincount(bins, stated)[used], np.bincount(bins, labels == called)[used]
    return sums[0] / sizes[used], sums[1] / sizes[used], sizes[used]


def _counts_above(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(-scores)
    ends = np.r_[np.flatnonzero(np.diff(scores[order])), len(order) - 1]
    true = positive[order].cumsum()[ends]
    return true, ends + 1 - true


def _mean(values: list) -> float | None:
    return float(np.mean(values)) if values else None
