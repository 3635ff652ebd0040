"""The requests of ppi: rows that are pairs of proteins."""

from dataclasses import KW_ONLY, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pssmkit.core.errors import UsageError
from pssmkit.core.shards import shard_slice
from pssmkit.options.learning import (
    MODEL,
    REPORT,
    TABLE,
    GivenDescriptors,
    HeldOut,
    Learner,
    Learning,
    Predicting,
    check_seed,
    listed_specs,
)
from pssmkit.options.requests import GivenProfiles, GivenTable, OptionalTable, check_choices
from pssmkit.options.typed import Typed

if TYPE_CHECKING:
    from collections.abc import Sequence

PairSplitName = Literal["random", "protein", "cluster", "given"]

MAX_NEGATIVE_RATIO = 100

_PRESETS: dict[str, dict[str, Any]] = {
    # The paper names no scale; of ours, this one comes closest to its yeast result.
    **{
        name: {"descriptors": [f"{name}:scale=row_zscore"], "classifier": "svm", "encoding": "concatenate"}
        for name in ("lcpssmmf", "pssmmf", "lcpssm_lag", "lcpssm_bp")
    },
    "pssmcool": {
        "descriptors": ["fpssm_pair:normalize=false"],
        "classifier": "bagging",
        "sampling": "random",
    },
}


@dataclass(frozen=True, kw_only=True)
class Method:
    """What to train for interactions. With nothing set it is the default model, which also uses the network."""

    preset: Literal["lcpssmmf", "pssmmf", "lcpssm_lag", "lcpssm_bp", "pssmcool"] | None = None
    """A published protocol: LCPSSMMF, one of its three ablations, or PSSMCOOL's case study."""
    descriptors: GivenDescriptors = None
    """A descriptor spec or set; repeatable. Default: profile_summary. none leaves only your table or the
    embedding."""
    classifier: Learner = None
    """Use this on the two proteins' vectors, in place of the default model. In Python it may be any scikit-learn
    classifier."""
    encoding: Literal["concatenate", "sum", "difference", "product", "symmetric"] | None = None
    """How two vectors become one. Default: symmetric, or for svm an order-invariant kernel."""
    components: int = 64
    """Principal components kept per protein before a pair encoding; 0 keeps the columns as they are."""
    cost: float | None = None
    """The SVM's C. Default: a grid search inside the training data."""
    gamma: float | None = None
    """The SVM's gamma, times the number of standardised columns per protein. Default: a grid search."""
    sampling: Literal["balanced", "random"] | None = None
    """How to draw negatives if there are none. Default: balanced, as many per protein as it has positives."""
    negative_ratio: int = 1
    """Negatives to draw for each positive."""
    seed: int = 0
    """Seed of every random choice: the same seed gives the same result."""

    def __post_init__(self) -> None:
        check_choices(self)
        check_seed(self.seed)
        if not 1 <= self.negative_ratio <= MAX_NEGATIVE_RATIO:
            raise UsageError(
                f"--negative-ratio must be 1 to {MAX_NEGATIVE_RATIO}, not {self.negative_ratio}.",
                "negative_ratio",
            )
        if self.components < 0:
            raise UsageError(f"--components must be 0 or more, not {self.components}.", "components")
        for name in ("cost", "gamma"):
            if (value := getattr(self, name)) is not None and not 0 < value <= 1e5:
                raise UsageError(f"--{name} must be above 0 and at most 100000, not {value}.", name)

    def completed(self) -> "Method":
        """With the preset's choices filled in where nothing was asked for."""
        chosen = {field.name: getattr(self, field.name) for field in fields(Method)}
        preset = _PRESETS[self.preset] if self.preset else {}
        method = Method(**chosen | {name: value for name, value in preset.items() if chosen[name] is None})
        if method.classifier is None and method.encoding:
            method = replace(method, classifier="boosting")
        if method.classifier != "svm" and (self.cost or self.gamma):
            raise UsageError(
                "--cost and --gamma belong to the SVM. Add --classifier svm, or leave them out.", "classifier"
            )
        return replace(method, descriptors=listed_specs(method.descriptors))


@dataclass(frozen=True)
class Paired(Method, Learning):
    """Pairs of proteins that do or do not interact."""

    profiles: GivenProfiles
    """Profile files, alignments, folders, globs, archives or a store; or sequences together with --db."""
    pairs: GivenTable
    """Table of protein_a, protein_b and label. Without labels, all are positives and negatives are drawn."""
    _: KW_ONLY
    negatives: OptionalTable = None
    """Table of pairs that do not interact; --pairs then holds those that do."""
    method: Annotated[Method, Typed(None)] = Method()
    """The model's options as one `Method`."""

    def __post_init__(self) -> None:
        self.adopt(self.method)
        Method.__post_init__(self)
        self.set("method", self.completed())
        self.adopt(self.method)
        Learning.__post_init__(self)


@dataclass(frozen=True, kw_only=True)
class PpiEvaluate(HeldOut, Paired):
    """Measure a predictor on held-out pairs, and audit the pairs."""

    command, output = ("ppi", "evaluate"), REPORT

    split: PairSplitName | None = None
    """What is held out: pairs (random), both proteins (protein), their homologues too (cluster), or the rows
    marked test (given). Default: the first three."""


@dataclass(frozen=True, kw_only=True)
class PpiTrain(Paired):
    """Fit a predictor to the pairs, and save it."""

    command, output = ("ppi", "train"), MODEL

    split: PairSplitName | None = None
    """given fits only the rows marked train. The other splits all measure this same model, of every row."""


@dataclass(frozen=True)
class PpiPredict(Predicting):
    """Score listed pairs with a saved model."""

    command, output = ("ppi", "predict"), TABLE

    pairs: GivenTable
    """Table of protein_a and protein_b."""


@dataclass(frozen=True, kw_only=True)
class PpiScreen(Predicting):
    """Score all pairs of the proteins, or baits against all of them."""

    command, output = ("ppi", "screen"), TABLE

    bait: list[str] | None = None
    """Score only the pairs that include this protein. Repeatable."""
    baits: Annotated["Path | str | Sequence[str] | None", Typed(Path | None)] = None
    """A file of such ids, one per line. In Python: a Path, or the ids."""
    top: int | None = None
    """Keep only this many pairs, best first."""
    partners: int | None = None
    """Give each protein, or each bait, this many of its best partners."""
    min_score: float = 0.0
    """Keep only pairs with at least this probability."""
    self_pairs: bool = False
    """Also pair each protein with itself."""
    skip_known: bool = False
    """Leave out the pairs that had a label in training."""
    shard: str | None = None
    """Do only part i of n of the pairs, written i/n, for a job array. `pssmkit merge` joins the tables."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.set("bait", [self.bait] if isinstance(self.bait, str) else self.bait)
        for name in ("top", "partners"):
            if (count := getattr(self, name)) is not None and count < 1:
                raise UsageError(f"--{name} must be 1 or more, not {count}.", name)
        if self.top and self.partners:
            raise UsageError("Give --top or --partners, not both.", "partners")
        if not 0 <= self.min_score <= 1:
            raise UsageError(f"--min-score is a probability, from 0 to 1; not {self.min_score}.", "min_score")
        shard_slice(self.shard, 0)
