"""What an evaluation found, for any task. The report draws these records and computes nothing new."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from pssmkit import __version__
from pssmkit.learn.folds import assign_folds
from pssmkit.learn.metrics import Metrics, deviation_of, mean_of
from pssmkit.learn.targets import Predictions, Target

_JACKKNIFE_BLOCKS = 20


@dataclass(frozen=True)
class Finding:
    """One point of the audit, in plain words."""

    check: str
    """A lasting name for scripts, such as ``duplicates``."""
    level: Literal["ok", "note", "warning"]
    """``ok``, ``note`` or ``warning``."""
    title: str
    """Its headline."""
    text: str
    """What was found, and what follows from it."""
    items: list[str] = field(default_factory=list)
    """Everything that it concerns, where the text names only the first few."""


@dataclass(frozen=True)
class Ranking:
    """Named values that the report shows as a plot and a table, such as the descriptors of a comparison."""

    title: str
    """What is ranked."""
    note: str
    measure: str
    """What the values are."""
    names: list[str]
    """The things that are ranked."""
    values: list[float]
    """One for each name."""
    errors: list[float] | None = None
    """Their standard errors, or None."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """The held-out predictions of one split, and their measures."""

    split: str
    """Its name, such as ``cluster``."""
    question: str
    """The question that this split answers, as a sentence."""
    target: Target
    keys: dict[str, list[Any]]
    labels: np.ndarray
    """As the target holds them."""
    fold: np.ndarray
    """Counted from 1."""
    groups: np.ndarray
    """Rows of one group are not independent."""
    predictions: Predictions
    baselines: dict[str, Predictions] = field(default_factory=dict)
    """What simpler models give to the same rows."""
    subsets: dict[str, np.ndarray] = field(default_factory=dict)
    """Masks of rows that are also measured separately."""
    columns: dict[str, Any] = field(default_factory=dict)
    """Further columns for predictions.tsv."""
    tuned: list[dict[str, Any]] = field(default_factory=list)
    """What was chosen inside each training fold."""
    notes: list[str] = field(default_factory=list)
    profiles_helped: str = ""
    """Whether the model beat the sequence alone, in a sentence or two."""

    def __repr__(self) -> str:
        name = self.target.headline[0]
        return f"<Result of the {self.split} split: {name} {self.mean[name] or 0:.4f}>"

    @property
    def probabilities(self) -> np.ndarray:
        """Rows x classes."""
        return self.predictions.estimates

    def measured(self, rows: Any = slice(None), predictions: Predictions | None = None) -> Metrics:
        """The measures of some rows, or of all, taken together. By default they are the model's."""
        if not len(labels := self.labels[rows]):
            return dict.fromkeys(self.mean)
        return self.target.measure(labels, (predictions or self.predictions).take(rows))

    def by_fold(self, predictions: Predictions | None = None) -> list[Metrics]:
        return [self.measured(self.fold == k, predictions) for k in np.unique(self.fold)]

    @cached_property
    def per_fold(self) -> dict[int, Metrics]:
        """The measures of each fold, by its number from 1."""
        return dict(zip(np.unique(self.fold).tolist(), self.by_fold(), strict=True))

    @cached_property
    def mean(self) -> Metrics:
        """Each measure's mean over the folds, by name: ``mean["auroc"]``. A report quotes these."""
        return mean_of(list(self.per_fold.values()))

    @property
    def deviation(self) -> Metrics:
        """Each measure's standard deviation over the folds."""
        return deviation_of(list(self.per_fold.values()))

    @cached_property
    def baseline_means(self) -> dict[str, Metrics]:
        """The same as ``mean`` for each baseline, by its name."""
        return {name: mean_of(self.by_fold(predictions)) for name, predictions in self.baselines.items()}

    @cached_property
    def _blocks(self) -> np.ndarray:
        # Blocks are not balanced by label: that would hide part of the variation.
        count = min(_JACKKNIFE_BLOCKS, len(np.unique(self.groups)))
        return assign_folds(self.groups, count, 0) if count > 1 else np.zeros(len(self.groups), np.intp)

    def jackknife(self, measure: str, predictions: Predictions | None = None) -> np.ndarray:
        """The measure with each block of whole groups left out, for ``standard_error``."""
        return np.array(
            [self.measured(self._blocks != k, predictions)[measure] for k in np.unique(self._blocks)], float
        )

    @cached_property
    def summary(self) -> dict[str, Any]:
        """This split's part of metrics.json."""
        return {
            "question": self.question,
            "rows": len(self.labels),
            "mean": self.mean,
            "sd": self.deviation,
            "pooled": self.measured(),
            "folds": [
                {"fold": k, "rows": int((self.fold == k).sum()), **metrics, "tuned": chosen}
                for (k, metrics), chosen in zip(self.per_fold.items(), self.tuned, strict=True)
            ],
            "baselines": self.baseline_means,
            "profiles_helped": self.profiles_helped,
            "subsets": {
                name: {"rows": int(mask.sum()), **self.measured(mask)} for name, mask in self.subsets.items()
            },
            **self.target.details(self.labels, self.predictions),
            "notes": self.notes,
        }

    def table(self) -> dict[str, Any]:
        """The columns of predictions.tsv. ``pandas.DataFrame`` takes them as they are."""
        return {
            **self.keys,
            **self.target.label_columns(self.labels),
            "fold": self.fold,
            **self.target.columns(self.predictions),
            "split": [self.split] * len(self.labels),
            **self.columns,
        }


def standard_error(jackknifed: np.ndarray) -> float | None:
    defined = jackknifed[~np.isnan(jackknifed)]
    return float(defined.std() * np.sqrt(len(defined) - 1)) if len(defined) > 1 else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """What ``evaluate`` and ``compare`` return. ``evaluation["cluster"]`` is the ``Result`` of that split."""

    task: str
    title: str
    unit: str
    """What a row is, in the plural: pairs, proteins, residues or variants."""
    results: list[Result]
    """A ``Result`` for each split."""
    audit: list[Finding] = field(repr=False)
    """A ``Finding`` for each point of the audit."""
    data: dict[str, Any]
    """Counts that describe the input."""
    settings: dict[str, Any] = field(repr=False)
    """The options that were used."""
    rankings: list[Ranking] = field(default_factory=list, repr=False)
    """Each ``Ranking`` that the report shows."""
    verdict: str = ""
    """For a comparison, its answer in a sentence or two."""
    tables: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    """The columns of further tables, by file name, such as ``comparison.tsv``."""

    def __getitem__(self, split: str) -> Result:
        for result in self.results:
            if result.split == split:
                return result
        raise KeyError(f"This evaluation has no {split} split.")

    def prediction_files(self) -> dict[str, Result]:
        """One file per split, so that no script can mix two splits by accident."""
        first, *others = self.results
        return {"predictions.tsv": first} | {f"predictions-{result.split}.tsv": result for result in others}

    def summary(self) -> dict[str, Any]:
        """The contents of metrics.json."""
        return {
            "format_version": 1,
            "pssmkit": __version__,
            "task": self.task,
            "splits": {
                result.split: {"predictions": name, **result.summary}
                for name, result in self.prediction_files().items()
            },
            "audit": [asdict(finding) for finding in self.audit],
            "rankings": [asdict(ranking) for ranking in self.rankings],
            **({"verdict": self.verdict} if self.verdict else {}),
            "data": self.data,
            "settings": self.settings,
        }
