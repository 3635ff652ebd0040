"""One class per row, or several."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, UsageError, did_you_mean, some
from pssmkit.learn.calibration import Calibration, LabelCalibration
from pssmkit.learn.metrics import Metrics, confusion, mean_of, measure_classes
from pssmkit.learn.model_file import stored
from pssmkit.learn.targets.base import Predictions, Target
from pssmkit.runtime.progress import log

MAX_CLASSES = 2000
_NEGATION = re.compile(r"(non|not?[-_ ]|neg|other|control|background|decoy).*|[-0._]", re.IGNORECASE)


@stored("target.classes")
@dataclass(frozen=True)
class Classes(Target):
    """Each row has one class, held as its place in ``classes``."""

    calibration = Calibration

    classes: list[str]
    """Of two, the second is the positive one."""

    @classmethod
    def read(
        cls, names: Sequence[str], where: str, positive: str | None, trained: np.ndarray
    ) -> tuple["Classes", np.ndarray]:
        """``trained`` marks the rows whose labels may be looked at."""
        classes = _class_names(names, where)
        if positive is not None:
            if len(classes) > 2:
                raise UsageError(
                    f"--positive picks one of two classes, but {where} has {len(classes)}.", "positive"
                )
            if (positive := str(positive)) not in classes:
                hint = did_you_mean(positive, classes)
                raise UsageError(
                    f"--positive must be {' or '.join(classes)}, not {positive!r}.{hint}", "positive"
                )
            classes.sort(key=lambda name: name == positive)
        elif len(classes) == 2 and classes != ["0", "1"]:
            sizes = Counter(np.array(names, object)[trained])
            classes.sort(key=lambda name: (not _NEGATION.fullmatch(name), -sizes[name]))
            log.info(
                f"A high score stands for {classes[1]}, and a low one for {classes[0]}. --positive changes that."
            )
        number = {name: k for k, name in enumerate(classes)}
        return cls(classes), np.fromiter(map(number.__getitem__, names), np.intp, len(names))

    def encode(self, labels: np.ndarray) -> np.ndarray:
        signs = np.where(labels[:, None] == np.arange(len(self.classes)), 1.0, -1.0)
        return signs[:, 1:] if len(self.classes) == 2 else signs

    def strata(self, labels: np.ndarray) -> np.ndarray:
        return labels

    def rarity(self, labels: np.ndarray) -> np.ndarray:
        return 1 / np.bincount(labels)[labels]

    def counts(self, labels: np.ndarray) -> dict[str, int]:
        return dict(zip(self.classes, np.bincount(labels, minlength=len(self.classes)).tolist(), strict=True))

    def fit_rule(self, estimates: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return _emphasis(estimates, np.bincount(labels) / len(labels))

    def decide(self, estimates: np.ndarray, rule: np.ndarray) -> Predictions:
        return Predictions(estimates, (estimates * rule).argmax(axis=1))

    def describe_rule(self, rule: np.ndarray) -> dict[str, Any]:
        return {"threshold": float(rule[0] / rule.sum())} if len(rule) == 2 else {}

    def guess(self, labels: np.ndarray, rows: int) -> Predictions:
        return self.decide(np.tile(np.bincount(labels) / len(labels), (rows, 1)), np.ones(len(self.classes)))

    def measure(self, labels: np.ndarray, predictions: Predictions) -> Metrics:
        return measure_classes(labels, *predictions)

    def details(self, labels: np.ndarray, predictions: Predictions) -> dict[str, Any]:
        counts = confusion(labels, predictions.decisions, len(self.classes))
        return {"classes": self.classes, "confusion": counts.tolist()}

    def label_columns(self, labels: np.ndarray) -> dict[str, Any]:
        return {"label": self._written(labels)}

    def columns(self, predictions: Predictions) -> dict[str, Any]:
        """With more than two classes the score is the predicted class's probability, and every class's follows."""
        probabilities, called = predictions
        if len(self.classes) == 2:
            return {"score": probabilities[:, 1], "predicted": self._written(called)}
        each = {f"score.{name}": probabilities[:, k] for k, name in enumerate(self.classes)}
        return {
            "score": probabilities[np.arange(len(called)), called],
            "predicted": self._written(called),
            **each,
        }

    def _written(self, labels: np.ndarray) -> np.ndarray:
        whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", name) for name in self.classes)
        return np.array(self.classes, np.int64 if whole else object)[labels]


@stored("target.labels")
@dataclass(frozen=True)
class MultiLabel(Target):
    """Each row has any number of classes, held as rows x classes of 0 and 1. Measures are means over classes."""

    calibration = LabelCalibration

    classes: list[str]

    @classmethod
    def read(cls, sets: Sequence[Sequence[str]], where: str) -> tuple["MultiLabel", np.ndarray]:
        classes = _class_names([name for names in sets for name in names], where)
        labels = np.zeros((len(sets), len(classes)), np.int8)
        number = {name: k for k, name in enumerate(classes)}
        for row, names in zip(labels, sets, strict=True):
            row[[number[name] for name in names]] = 1
        if universal := [name for name, column in zip(classes, labels.T, strict=True) if column.all()]:
            raise InputError(f"{where}: every row has {some(universal)}. Remove what all share.", "labels")
        return cls(classes), labels

    def encode(self, labels: np.ndarray) -> np.ndarray:
        return 2.0 * labels - 1

    def strata(self, labels: np.ndarray) -> np.ndarray:
        """Each row's rarest class."""
        return (labels / np.maximum(labels.sum(axis=0), 1)).argmax(axis=1)

    def counts(self, labels: np.ndarray) -> dict[str, int]:
        return dict(zip(self.classes, labels.sum(axis=0).tolist(), strict=True))

    def fit_rule(self, estimates: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each class's threshold, chosen as for two classes."""
        shares = labels.mean(axis=0).clip(1e-6, 1 - 1e-6)
        rules = [_emphasis(_both(p), np.array([1 - s, s])) for p, s in zip(estimates.T, shares, strict=True)]
        return np.array([rule[0] / rule.sum() for rule in rules])

    def decide(self, estimates: np.ndarray, rule: np.ndarray) -> Predictions:
        return Predictions(estimates, (estimates > rule).astype(np.int8))

    def guess(self, labels: np.ndarray, rows: int) -> Predictions:
        return self.decide(np.tile(labels.mean(axis=0), (rows, 1)), np.array(0.5))

    def measure(self, labels: np.ndarray, predictions: Predictions) -> Metrics:
        return mean_of(self.measure_each(labels, predictions))

    def measure_each(self, labels: np.ndarray, predictions: Predictions) -> list[Metrics]:
        columns = zip(labels.T, predictions.estimates.T, predictions.decisions.T, strict=True)
        return [measure_classes(truth, _both(scores), called) for truth, scores, called in columns]

    def details(self, labels: np.ndarray, predictions: Predictions) -> dict[str, Any]:
        each = zip(self.counts(labels).items(), self.measure_each(labels, predictions), strict=True)
        return {
            "classes": self.classes,
            "per_class": {name: {"rows": rows, **metrics} for (name, rows), metrics in each},
        }

    def label_columns(self, labels: np.ndarray) -> dict[str, Any]:
        return self._per_class("label", labels)

    def columns(self, predictions: Predictions) -> dict[str, Any]:
        return self._per_class("score", predictions.estimates) | self._per_class(
            "predicted", predictions.decisions
        )

    def _per_class(self, prefix: str, table: np.ndarray) -> dict[str, Any]:
        return {f"{prefix}.{name}": column for name, column in zip(self.classes, table.T, strict=True)}


INTERACTION = Classes(["0", "1"])


def _both(probabilities: np.ndarray) -> np.ndarray:
    return np.column_stack([1 - probabilities, probabilities])


def called_above_half(probabilities: np.ndarray) -> Predictions:
    return Predictions(_both(probabilities), (probabilities > 0.5).astype(np.intp))


def _class_names(names: Sequence[str], where: str) -> list[str]:
    classes = sorted(
        set(names), key=lambda name: (int(name) if re.fullmatch(r"-?\d{1,9}", name) else 0, name)
    )
    if len(classes) < 2:
        found = f"one class only: every row is labelled {classes[0]}" if classes else "no usable row"
        raise InputError(
            f"{where}: it has {found}. A classifier needs rows of two classes or more.", "labels"
        )
    if len(classes) > MAX_CLASSES or (len(classes) > 20 and 2 * len(classes) > len(names)):
        raise InputError(
            f"{where}: {len(classes):,} classes ({some(classes, 3)}) are too many for {len(names):,} rows; the "
            f"limit is one for every two rows, and {MAX_CLASSES:,}. For measurements, use `pssmkit regress`.",
            "labels",
        )
    return classes


def _emphasis(probabilities: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Factors on the probabilities that favour rare classes as far as gives the best mean F1.

    Counting expected hits rather than observed ones keeps noise out of the choice.
    """

    def expected_f1(emphasis: np.ndarray) -> float:
        called = (probabilities * emphasis).argmax(axis=1)
        hits = np.bincount(called, probabilities[np.arange(len(called)), called], len(priors))
        return float(np.sum(hits / (np.bincount(called, minlength=len(priors)) + probabilities.sum(axis=0))))

    return max((priors**-power for power in np.linspace(0, 1, 11)), key=expected_f1)
