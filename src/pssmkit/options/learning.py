"""The options that the requests of ppi, classify and regress share."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pssmkit.core.errors import UsageError
from pssmkit.options.requests import GivenProfiles, OptionalTable, Output, Request
from pssmkit.options.typed import Typed

if TYPE_CHECKING:
    from collections.abc import Sequence
    from os import PathLike

    from sklearn.base import BaseEstimator

    from pssmkit.learn.model import Model

ClassifierName = Literal["svm", "logistic", "boosting", "forest", "extra_trees", "bagging"]
Learner = Annotated["ClassifierName | BaseEstimator | None", Typed(ClassifierName | None)]
GivenDescriptors = Annotated["str | Sequence[str] | None", Typed(list[str] | None, ("--descriptor", "-d"))]

REPORT = Output("Folder for report.html, metrics.json and predictions.tsv.")
MODEL = Output("The model file.")
TABLE = Output('The table: .csv or .tsv (either may end in .gz), .parquet or .npz. "-" prints TSV.', "-")

DEFAULT_FOLDS = 5


@dataclass(frozen=True, kw_only=True)
class Learning(Request):
    """A job that fits models."""

    descriptors: GivenDescriptors = None
    """A descriptor spec or set; repeatable. Default: the model's own or, for compare, all. none leaves only your
    table or the embedding."""
    table: OptionalTable = None
    """Your own numbers: an id, then columns; or an .npz with one array per protein, or per residue."""
    embedding: str | None = None
    """A protein language model whose embedding joins the descriptors: a Hugging Face name, such as
    facebook/esm2_t12_35M_UR50D, or a folder. It needs the esm extra."""
    test: OptionalTable = None
    """A second table, whose rows are the test set. It implies the given split."""
    force: bool = False
    """Learn from profiles even if they come from different engines, databases or formats."""
    seed: int = 0
    """Seed of every random choice: the same seed gives the same result."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_seed(self.seed)
        self.set("descriptors", listed_specs(self.descriptors))


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """A job that cross-validates."""

    folds: int | None = None
    """Number of cross-validation folds. Default: 5."""
    baselines: Literal["all", "quick"] = "all"
    """quick leaves out the baselines that fit the whole model again, such as the sequence alone."""


@dataclass(frozen=True)
class Predicting(Request):
    """A job that applies a model."""

    model: Annotated["Model | str | PathLike[str]", Typed(Path)]
    """A model written by the train command."""
    profiles: GivenProfiles
    """Profile files, alignments, folders, globs, archives or a store; or sequences, which are searched as in
    training."""
    _: KW_ONLY
    table: OptionalTable = None
    """Your own numbers for these proteins, if the model was trained with some."""
    embedding: str | None = None
    """Where the model's language model is now, if it has moved. Another one is refused."""
    force: bool = False
    """Use profiles even if they come from another engine or database than the model's."""


def listed_specs(given: "str | Sequence[str] | None") -> list[str] | None:
    """None asks for the default descriptors, and an empty list for none."""
    if given is None:
        return None
    specs = [getattr(spec, "spec", spec) for spec in ([given] if isinstance(given, str) else given)]
    return [spec for spec in specs if spec.strip().lower() != "none"]


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**31:
        raise UsageError(f"The seed must be between 0 and {2**31 - 1}, not {seed}.", "seed")


def check_fold_count(folds: int | None) -> None:
    if folds is not None and folds < 2:
        raise UsageError(f"Cross-validation needs 2 folds or more, not {folds}.", "folds")
