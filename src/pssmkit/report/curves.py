"""The plots of an evaluation report, as SVG images."""

import base64
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pssmkit.learn.metrics import precision_recall_curve, reliability, roc_curve
from pssmkit.learn.results import Ranking, Result
from pssmkit.learn.targets import Number, called_above_half
from pssmkit.plot.style import COLOURS, short, styled
from pssmkit.report.words import heading

_DASHES = ("-", "--", "-.", ":")
_GUIDE: dict[str, Any] = {"color": "#6b7680", "linewidth": 1, "linestyle": ":", "zorder": 0}
_MOST_POINTS = 400
_MOST_DOTS = 1500


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    source: str
    """A data: address."""


def result_pictures(result: Result) -> list[Picture]:
    """All held-out rows together."""
    with styled():
        return _number_pictures(result) if isinstance(result.target, Number) else _class_pictures(result)


def _class_pictures(result: Result) -> list[Picture]:
    labels, probabilities, counts = result.labels, result.probabilities, result.target.counts(result.labels)
    binary = labels.ndim == 1 and len(counts) == 2
    if binary:
        series = {"Model": result.predictions} | result.baselines
        lines = {heading(name): (labels == 1, each.estimates[:, 1]) for name, each in series.items()}
    else:
        members = labels == 1 if labels.ndim == 2 else labels[:, None] == np.arange(len(counts))
        commonest = np.argsort(-members.sum(axis=0), kind="stable")[: len(COLOURS)]
        lines = {list(counts)[k]: (members[:, k], probabilities[:, k]) for k in commonest}
    lines = {name: line for name, line in lines.items() if 0 < line[0].mean() < 1}
    each = "" if binary else f" The {len(lines)} commonest classes, each against the rest."
    roc = _unit_square("False positive rate", "True positive rate")
    roc.plot([0, 1], [0, 1], **_GUIDE)
    recall = _unit_square("Recall (sensitivity)", "Precision")
    if binary:
        recall.axhline(labels.mean(), **_GUIDE)
    for axes, curve in ((roc, roc_curve), (recall, precision_recall_curve)):
        handles = [
            axes.plot(*_thinned(*curve(*line)), color=COLOURS[k % 6], linestyle=_DASHES[k % 4])[0]
            for k, line in enumerate(lines.values())
        ]
        axes.legend(handles, [short(name) for name in lines], loc="best", frameon=True, edgecolor="none")
    if labels.ndim == 2:  # every yes or no counts as a row
        labels, probabilities = labels.ravel(), called_above_half(probabilities.ravel()).estimates
    calibration = _unit_square(
        "Stated probability", "Share correct" if probabilities.shape[1] > 2 else "Observed share"
    )
    calibration.plot([0, 1], [0, 1], **_GUIDE)
    stated, observed, sizes = reliability(labels, probabilities)
    calibration.plot(stated, observed, color=COLOURS[0], linewidth=1)
    calibration.scatter(stated, observed, 10 + 150 * sizes / sizes.max(), COLOURS[0], clip_on=False)
    return [
        Picture("ROC curve", "Guessing follows the dotted line." + each, _address(roc)),
        Picture(
            "Precision and recall", each or "The dotted line is the share of positives.", _address(recall)
        ),
        Picture(
            "Calibration",
            "Trustworthy probabilities follow the dotted line. Larger dots hold more rows.",
            _address(calibration),
        ),
    ]


def _number_pictures(result: Result) -> list[Picture]:
    labels, predicted, interval = (
        result.labels,
        result.predictions.estimates[:, 0],
        result.predictions.decisions,
    )
    shown = np.random.default_rng(0).permutation(len(labels))[:_MOST_DOTS]
    scatter = _axes("Predicted", "Label")
    scatter.scatter(predicted[shown], labels[shown], 7, COLOURS[0], alpha=0.45, linewidths=0)
    scatter.axline((labels.mean(), labels.mean()), slope=1, **_GUIDE)
    errors = _axes("Predicted minus label", "Rows")
    errors.hist(predicted - labels, min(40, 5 + len(labels) // 10), color=COLOURS[0])
    errors.axvline(0, **_GUIDE)
    ranked = shown[np.argsort(predicted[shown])]
    band = _axes("Rows, by their prediction", "Label")
    band.fill_between(range(len(ranked)), *interval[ranked].T, color=COLOURS[0], alpha=0.2, linewidth=0)
    band.scatter(range(len(ranked)), labels[ranked], 5, "#56616c", alpha=0.5, linewidths=0)
    band.plot(predicted[ranked], color=COLOURS[0])
    some = f" {len(shown):,} rows drawn at random." * (len(shown) < len(labels))
    return [
        Picture(
            "Predictions and labels", "Perfect predictions follow the dotted line." + some, _address(scatter)
        ),
        Picture("Errors", "A model without bias centres on the dotted line.", _address(errors)),
        Picture("Intervals", "The band should hold nine in ten labels." + some, _address(band)),
    ]


def ranking_picture(ranking: Ranking, most: int = 25) -> Picture:
    """The first values as dots, with their error bars."""
    names = [short(name, 40) for name in ranking.names[:most]]
    with styled():
        axes = Figure(figsize=(5.6, 0.7 + 0.22 * len(names)), layout="constrained").subplots()
        errors = ranking.errors and ranking.errors[:most]
        axes.errorbar(
            ranking.values[:most], range(len(names)), xerr=errors, fmt="o", color=COLOURS[0], markersize=4
        )
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel=ranking.measure, ylim=(len(names) - 0.5, -0.5))
        axes.locator_params("x", nbins=5)
        axes.grid(color="#e6e9ec", linewidth=0.6)
        return Picture(ranking.title, ranking.note, _address(axes))


def _axes(x: str, y: str) -> Axes:
    return Figure(figsize=(3.3, 3.1)).add_axes((0.19, 0.15, 0.77, 0.81), xlabel=x, ylabel=y)


def _unit_square(x: str, y: str) -> Axes:
    axes = _axes(x, y)
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    return axes


def _thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    travelled = np.r_[0, (np.abs(np.diff(x)) + np.abs(np.diff(y))).cumsum()]
    kept = np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], _MOST_POINTS)))
    return x[kept], y[kept]


def _address(axes: Axes) -> str:
    buffer = io.BytesIO()
    axes.figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})  # type: ignore[union-attr]
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()
