"""The requests of classify and regress: rows that are proteins, residues or variants."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from pssmkit.core.errors import UsageError
from pssmkit.options.learning import (
    MODEL,
    REPORT,
    TABLE,
    ClassifierName,
    HeldOut,
    Learner,
    Learning,
    Predicting,
)
from pssmkit.options.requests import GivenProfiles, OptionalTable, Output
from pssmkit.options.typed import Typed

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sklearn.base import BaseEstimator

Split = Literal["cluster", "protein", "position", "random", "given"]
RANKING = Output("Folder for report.html, comparison.tsv, metrics.json and the winner's predictions.tsv.")


@dataclass(frozen=True)
class Labelled(Learning):
    """Proteins, residues or variants, each with a label."""

    profiles: GivenProfiles
    """Profile files, alignments, folders, globs, archives or a store; or sequences together with --db."""
    labels: OptionalTable = None
    """Table of protein and label, with a position or a mutation for sites and variants; or of protein and one
    label per residue. Default: the labels that the sequences come with."""
    _: KW_ONLY
    window: int | None = None
    """With sites: per-protein descriptors describe this many residues around each one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.window is not None and self.window < 1:
            raise UsageError(f"--window takes a number of residues, 1 or more, not {self.window}.", "window")


@dataclass(frozen=True, kw_only=True)
class Classified(Labelled):
    """The labels are classes."""

    negatives: OptionalTable = None
    """List or FASTA of the negative proteins or sites; --labels then has the positive ones."""
    positive: str | None = None
    """Which of two named classes a high score stands for. Default: the rarer one."""
    multi_label: bool = False
    """A row may have several classes: joined by ";", or in several label columns."""


@dataclass(frozen=True, kw_only=True)
class OneModel:
    classifier: Learner = None
    """Use this on the descriptors, end to end, in place of the default model. For numbers, each stands for its
    regressor. In Python it may be any scikit-learn estimator."""


@dataclass(frozen=True, kw_only=True)
class RowsHeldOut(HeldOut):
    split: Split | None = None
    """What is held out: proteins with their homologues (cluster), proteins (protein), positions (position), the
    rows marked test (given), or proteins or variants at random. Default: cluster; position for one protein."""
    drop_shared: bool = False
    """With the given split: take sequences that are also in test out of training."""


@dataclass(frozen=True, kw_only=True)
class RowsTrained(OneModel):
    split: Split | None = None
    """given fits only the rows marked train. The other splits all measure this same model, of every row."""


@dataclass(frozen=True, kw_only=True)
class Compared(RowsHeldOut):
    classifiers: Annotated[
        "Sequence[ClassifierName | BaseEstimator] | ClassifierName | None",
        Typed(list[ClassifierName] | None, ("--classifier",)),
    ] = None
    """One to try; repeatable. Default: svm and logistic for proteins, otherwise logistic and boosting."""


@dataclass(frozen=True, kw_only=True)
class RowPredicting(Predicting):
    sites: OptionalTable = None
    """For a model of residues or variants: a table of protein and site (123, S123 or A123V). Default: all."""


@dataclass(frozen=True, kw_only=True)
class ClassifyEvaluate(OneModel, RowsHeldOut, Classified):
    """Measure a classifier on held-out rows, and audit the labels."""

    command, output = ("classify", "evaluate"), REPORT


@dataclass(frozen=True, kw_only=True)
class ClassifyCompare(Compared, Classified):
    """Rank descriptors and classifiers on the same folds."""

    command, output = ("classify", "compare"), RANKING

    metric: Literal["auroc", "auprc", "mcc", "accuracy", "balanced_accuracy", "f1"] | None = None
    """What to rank by. Default: auprc for residues, otherwise auroc."""


@dataclass(frozen=True, kw_only=True)
class ClassifyTrain(RowsTrained, Classified):
    """Fit a classifier to the labels, and save it."""

    command, output = ("classify", "train"), MODEL


@dataclass(frozen=True, kw_only=True)
class ClassifyPredict(RowPredicting):
    """Classify proteins, residues or variants with a trained model."""

    command, output = ("classify", "predict"), TABLE


@dataclass(frozen=True, kw_only=True)
class RegressEvaluate(OneModel, RowsHeldOut, Labelled):
    """Measure a predictor of a number on held-out rows, and audit the labels."""

    command, output = ("regress", "evaluate"), REPORT


@dataclass(frozen=True, kw_only=True)
class RegressCompare(Compared, Labelled):
    """Rank descriptors and regressors on the same folds."""

    command, output = ("regress", "compare"), RANKING

    metric: Literal["r2", "spearman", "pearson", "rmse", "mae"] | None = None
    """What to rank by. Default: spearman for variants, otherwise r2."""


@dataclass(frozen=True, kw_only=True)
class RegressTrain(RowsTrained, Labelled):
    """Fit a predictor of a number to the labels, and save it."""

    command, output = ("regress", "train"), MODEL


@dataclass(frozen=True, kw_only=True)
class RegressPredict(RowPredicting):
    """Predict a number, with its interval, for proteins, residues or variants."""

    command, output = ("regress", "predict"), TABLE
