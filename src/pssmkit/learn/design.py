"""Which columns and which estimator a request stands for. evaluate, compare and train all start here."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, UsageError, some
from pssmkit.descriptors.base import Descriptor
from pssmkit.descriptors.catalog import SETS, list_descriptors, resolve
from pssmkit.embedding import find_language_model
from pssmkit.learn.dataset import Dataset
from pssmkit.learn.estimators.base import Estimator
from pssmkit.learn.estimators.matrix import FeatureMatrix
from pssmkit.learn.estimators.pairs.classifier import PairClassifier
from pssmkit.learn.estimators.rows import ProfileClassifier, ProfileRegressor
from pssmkit.learn.features import feature_matrix, sources_of
from pssmkit.learn.recipe import Recipe
from pssmkit.learn.samples import Samples, Sites
from pssmkit.learn.targets import Number
from pssmkit.options.labelled import Compared, Labelled
from pssmkit.options.ppi import Paired
from pssmkit.runtime.progress import log

MAX_TRAINING_VALUES = 2_000_000_000  # 8 GB, and as much again for each fold under way

# The first of each is the best alone. Those for proteins need no sequence, so they fit any kind of profile.
DEFAULT_DESCRIPTORS = {
    "protein": (
        *("profile_summary", "aac_pssm", "pse_pssm:lag=10", "dpc_pssm:scale=probability"),
        *("pssm_dt:scale=row_zscore", "pssm_cc:scale=row_zscore", "pssm_ac"),
        *("pssm_block:scale=probability", "top_n_gram:normalize=true"),
    ),
    "pair": ("profile_summary",),
    "residue": ("residue_summary", "pssm_window:window=3", "sequence_window:window=3"),
    # Modification sites depend on exact motifs, and have few enough rows to afford wide windows.
    "site": ("residue_summary", "pssm_window", "sequence_window"),
    "variant": (
        "mutation_summary",
        "mutation_summary:scale=frequency",
        "pssm_feature:scale=raw",
        "pssm_feature:scale=frequency",
    ),
}
_FITTING_KINDS = {
    "protein": ("protein",),
    "pair": ("protein", "pair"),
    "residue": ("residue", "protein"),
    "variant": ("mutation", "residue", "protein"),
}
_ROWS_THAT_SHOW_A_LEAK = 10


@dataclass(frozen=True, eq=False)
class Design:
    recipe: Recipe
    rows: FeatureMatrix
    left_out: list[str]
    """Descriptors that these profiles cannot give."""


def estimator_for(request: Labelled | Paired, data: Dataset, classifier: Any) -> Estimator:
    if isinstance(request, Paired):
        return PairClassifier(request.method)
    return (ProfileRegressor if isinstance(data.target, Number) else ProfileClassifier)(
        classifier, request.seed
    )


def design_for(request: Labelled | Paired, data: Dataset) -> Design:
    samples, window = data.samples, getattr(request, "window", None)
    descriptors, left_out = _usable_descriptors(request, data, window)
    if window is not None and not (
        isinstance(samples, Sites) and any(d.kind == "protein" for d in descriptors)
    ):
        raise UsageError("--window goes with residue labels and per-protein descriptors.", "window")
    default_model = request.descriptors is None and not _names_a_learner(request)
    recipe = replace(
        Recipe.record([descriptor.spec for descriptor in descriptors], samples.proteins, data.table),
        window=window,
        of_the_sequence=_of_the_sequence(request, samples),
        embedding=None if request.embedding is None else asdict(find_language_model(request.embedding)),
    )
    width = sum(sum(source.widths().values()) for source in sources_of(recipe, data.table, samples.unit))
    if samples.unit != "pair" and len(samples) * width > MAX_TRAINING_VALUES:
        raise InputError(
            f"{len(samples):,} {samples.unit}s with {width:,} values each are past the limit of "
            f"{MAX_TRAINING_VALUES:,} values. Choose fewer descriptors with -d, or label fewer rows.",
            "descriptors",
        )
    votes = default_model and samples.unit in ("protein", "residue") and len(samples.proteins) > 1
    rows = feature_matrix(recipe, samples, data.table, request.compute, votes=votes)
    _refuse_label_among_columns(data, rows, recipe)
    return Design(recipe, rows, left_out)


def _of_the_sequence(request: Labelled | Paired, samples: Samples) -> list[str]:
    if samples.unit == "variant":  # without the new residue, changes at one site could not be told apart
        return [] if isinstance(request, Compared) else ["substitution"]
    default_model = request.descriptors is None and not _names_a_learner(request)
    return ["composition", "summary"] * (
        default_model and samples.unit == "protein" and all(p.sequence for p in samples.proteins)
    )


def _names_a_learner(request: Labelled | Paired) -> bool:
    return isinstance(request, Compared) or getattr(request, "classifier", None) is not None


def _defaults(request: Labelled | Paired, data: Dataset, window: int | None) -> list[str]:
    unit = "protein" if window else data.samples.unit
    if isinstance(request, Compared):
        kinds = ("mutation", "residue") if unit == "variant" else (unit,)
        return [descriptor.spec for descriptor in list_descriptors() if descriptor.kind in kinds]
    specs = DEFAULT_DESCRIPTORS["site" if unit == "residue" and not data.every_residue else unit]
    # A named classifier cannot weigh descriptors.
    return list(specs[:1] if unit == "protein" and _names_a_learner(request) else specs)


def _usable_descriptors(
    request: Labelled | Paired, data: Dataset, window: int | None
) -> tuple[list[Descriptor], list[str]]:
    """One that these profiles cannot give is an error if the user named it, and is otherwise left out."""
    specs = _defaults(request, data, window) if request.descriptors is None else request.descriptors
    singly = [spec for spec in request.descriptors or () if spec.strip().lower() not in SETS]
    named = resolve(singly) if singly else []
    usable, left_out = [], []
    for descriptor in resolve(specs) if specs else ():
        _check_kind(descriptor, data.samples, request)
        if (obstacle := _obstacle(descriptor, data.samples, window)) is None:
            usable.append(descriptor)
        elif descriptor in named:
            raise InputError(obstacle, "descriptors")
        else:
            left_out.append(descriptor.spec)
    if left_out and (request.descriptors is not None or isinstance(request, Compared)):
        log.warning(f"Left out, as these profiles are too short or lack residues: {some(left_out, 12)}.")
    return usable, left_out


def _check_kind(descriptor: Descriptor, samples: Samples, request: Labelled | Paired) -> None:
    if descriptor.kind not in (kinds := _FITTING_KINDS[samples.unit]):
        fault = f"it is a {descriptor.kind} descriptor, but the labels are per {samples.unit}. Choose "
        fault += f"{' or '.join(kinds)} ones."
    elif getattr(descriptor, "positions", None):
        fault = "the labels give the positions, so leave them out here."
    elif descriptor.kind == "pair" and not _names_a_learner(request):
        fault = "it describes pairs, so it needs a --classifier, such as boosting."
    else:
        return
    raise UsageError(f"{descriptor.spec}: {fault}", "descriptors")


def _obstacle(descriptor: Descriptor, samples: Samples, window: int | None) -> str | None:
    longest = int(samples.lengths.max())
    if window and descriptor.kind == "protein":
        longest = min(longest, window)
    if longest < descriptor.min_length:
        what = "window" if longest == window else "longest protein"
        return f"{descriptor.spec} needs {descriptor.min_length} residues, but the {what} has {longest}."
    long_enough = (profile for profile in samples.proteins if len(profile) >= descriptor.min_length)
    return next(filter(None, map(descriptor.obstacle, long_enough)), None) if descriptor.needs else None


def _refuse_label_among_columns(data: Dataset, rows: FeatureMatrix, recipe: Recipe) -> None:
    """Under any name and on any scale: a column whose values rank the rows exactly as a label does."""
    from scipy.stats import rankdata

    if not recipe.table_columns or rows.unit == "pair" or len(data) < _ROWS_THAT_SHOW_A_LEAK:
        return
    (block,) = (block for block in rows.blocks if block.source == "table")
    labels = np.column_stack([data.labels, data.target.encode(data.labels)[:, :20]]).astype(np.float32)
    ranks = {rankdata(sign * each).tobytes() for each in labels.T if np.ptp(each) for sign in (1, -1)}
    for name, column in zip(recipe.table_columns, rows.values[:, block.columns].T, strict=True):
        if rankdata(column).tobytes() in ranks:
            raise InputError(
                f"The column {name!r} of your table is the label itself, and would give a model the answer. "
                "Remove that column.",
                "table",
            )
