"""Trained models of proteins, residues and variants."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from pssmkit.core.errors import InputError, UsageError, count_of, some
from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables import read_sites
from pssmkit.learn.estimators.blend import Blend
from pssmkit.learn.features import feature_matrix
from pssmkit.learn.flags import MEANINGS, flag_column, flag_lines, flagged_proteins
from pssmkit.learn.identity import find_copies
from pssmkit.learn.inputs import located_recipe, outline_for_model, own_table
from pssmkit.learn.model_file import ensure, load_model, stored
from pssmkit.learn.recipe import Recipe
from pssmkit.learn.samples import Samples, Sites, Variants, listed_samples
from pssmkit.learn.targets import Target
from pssmkit.options.labelled import ClassifyPredict, RegressPredict, RowPredicting
from pssmkit.options.learning import Predicting
from pssmkit.options.requests import takes
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log, track

if TYPE_CHECKING:
    import pandas as pd

_KINDS: dict[str, type[Samples]] = {kind.unit: kind for kind in (Samples, Sites, Variants)}
_PROTEINS_AT_ONCE = 2000
_SITES_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    task: ClassVar[str]

    recipe: Recipe
    settings: dict[str, Any]
    fingerprints: np.ndarray
    """Of the training proteins."""

    def __post_init__(self) -> None:
        ensure(self.fingerprints.shape[1:] == (2,), "training set")


def model_of(request: Predicting) -> Any:
    model = (
        request.model if isinstance(request.model, Model) else load_model(request.model, request.command[0])
    )
    if model.task != request.command[0]:
        raise UsageError(f"This model is for `{model.task}`, not `{request.command[0]}`.", "model")
    return (
        model if request.embedding is None else replace(model, recipe=located_recipe(model.recipe, request))
    )


def as_batch(columns: dict[str, Any]) -> Features:
    cells = {
        name: column if isinstance(column, list) else column.tolist() for name, column in columns.items()
    }
    return Features(cells, [], np.empty((len(next(iter(cells.values()))), 0)))


def as_frame(batches: Iterator[Features]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(Features.concatenate(batches).keys)


def warn_of_flags(flagged: dict[str, list[str]]) -> None:
    for flag, ids in flagged.items():
        ids = list(dict.fromkeys(ids))
        log.warning(f"Flagged {flag}, {count_of(len(ids), 'protein')} ({some(ids)}): {MEANINGS[flag]}.")


def batches(request: RowPredicting) -> Iterator[Features]:
    """The table of ``predict``, a bounded number of rows at a time. Give it to ``write_features``."""
    model: RowModel = model_of(request)
    outline, complete = outline_for_model(model.recipe, request)
    table, blend = own_table(request, outline), model.blend
    wholes: Iterable[Samples]
    if request.sites is None:
        profiles = complete(outline)
        wholes = _unlisted(model, profiles)
    else:
        listed = _listed(model, outline, request)
        profiles = ProfileSet(complete(listed.proteins))
        wholes = [replace(listed, proteins=profiles)]
    flagged: dict[str, list[str]] = {}
    rows_done = 0
    with track("Predicting", len(profiles)) as advance:
        for samples in _parts(model, wholes):
            rows = feature_matrix(
                model.recipe, samples, table, request.compute, votes=blend.votes is not None
            )
            links = blend.links(rows, request.compute)
            with threadpool_limits(1):
                predictions = model.target.decide(
                    blend.estimates(blend.scores(rows.values), links), blend.rule
                )
            known, masks = (
                find_copies(samples.fingerprints, model.fingerprints) >= 0,
                flag_lines(samples, rows),
            )
            basis = {
                "known": np.where(known, "yes", "no")[samples.protein],
                "flags": flag_column(masks, np.arange(len(samples))[:, None], blend.thinned),
            }
            yield as_batch(samples.keys() | model.target.columns(predictions) | basis)
            for flag, ids in flagged_proteins(samples, masks).items():
                flagged.setdefault(flag, []).extend(ids)
            rows_done += len(samples)
            advance(len(samples.proteins))
    if not rows_done:
        raise InputError("There is nothing to predict: no protein is usable, or none has a fitting site.")
    warn_of_flags(flagged)


def predict(request: RowPredicting) -> "pd.DataFrame":
    """One row for each protein, residue or variant, in input order.

    ``score`` is the probability of the positive class or, with more than two, of the predicted one. A number
    comes with ``lower`` and ``upper``. ``known`` says whether the protein was in training, and ``flags`` what
    makes the row less sure.
    """
    return as_frame(batches(request))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowModel(Model):
    unit: str
    target: Target
    site_letters: str
    """If it learnt from sites on a few kinds of residue, such as S, T and Y: those."""
    blend: Blend

    def __post_init__(self) -> None:
        super().__post_init__()
        ensure(self.unit in _KINDS and self.target.task == self.task, "kind of model")
        votes = self.blend.votes
        ensure(votes is None or votes.references.per_residue == (self.unit == "residue"), "references")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.unit}s, trained on {count_of(len(self.fingerprints), 'protein')}>"


@stored("classify.model")
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassModel(RowModel):
    """A trained predictor of classes, as ``classify.train`` or ``load_model`` returns it."""

    task: ClassVar[str] = "classify"

    predict = takes(ClassifyPredict)(predict)
    batches = takes(ClassifyPredict)(batches)

    def __post_init__(self) -> None:
        super().__post_init__()
        ensure(len(self.classes) == len(self.blend.rule), "classes")

    @property
    def classes(self) -> list[str]:
        """The names of the classes. Of two, the second is the positive one."""
        return self.target.classes  # type: ignore[attr-defined]


@stored("regress.model")
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RegressionModel(RowModel):
    """A trained predictor of a number, as ``regress.train`` or ``load_model`` returns it."""

    task: ClassVar[str] = "regress"

    predict = takes(RegressPredict)(predict)
    batches = takes(RegressPredict)(batches)


def _parts(model: RowModel, wholes: Iterable[Samples]) -> Iterator[Samples]:
    """The rows to predict, a bounded number at a time."""
    step = _PROTEINS_AT_ONCE if model.unit == "protein" or model.recipe.window else _SITES_AT_ONCE
    for samples in wholes:
        for start in range(0, len(samples), step):
            yield samples.take(slice(start, start + step))


def _unlisted(model: RowModel, profiles: ProfileSet) -> Iterator[Samples]:
    if model.site_letters:
        log.info(f"{_learnt(model)}, so only those residues are scored. --sites picks others.")
    for start in range(0, len(profiles), _PROTEINS_AT_ONCE):
        yield _every(model, ProfileSet(profiles[start : start + _PROTEINS_AT_ONCE]))


def _every(model: RowModel, profiles: ProfileSet) -> Samples:
    samples = _KINDS[model.unit].every(profiles)
    if not (model.site_letters and isinstance(samples, Sites)):
        return samples
    if (samples.letters() == b"?").any():
        raise InputError(
            f"{_learnt(model)}. Give the residues with --sequences FASTA, or list the sites with --sites.",
            "sequences",
        )
    return samples.take(np.isin(samples.letters(), np.frombuffer(model.site_letters.encode(), "S1")))


def _listed(model: RowModel, profiles: ProfileSet, request: RowPredicting) -> Samples:
    if model.unit == "protein":
        raise UsageError("This model is for whole proteins. Leave out --sites.", "sites")
    table = read_sites(request.sites, profiles, tables=request, problems=Problems(request.on_error))
    samples = listed_samples(profiles, table.proteins, table.sites)
    if len(samples) and samples.unit != model.unit:
        remedy = (
            "Write each as in A123V." if model.unit == "variant" else "Give positions, without a new residue."
        )
        raise InputError(
            f"{table.name} lists {samples.unit}s, but the model is for {model.unit}s. {remedy}", "sites"
        )
    if model.site_letters and isinstance(samples, Sites):
        expected = np.frombuffer(f"{model.site_letters}?".encode(), "S1")
        if others := np.count_nonzero(~np.isin(samples.letters(), expected)):
            log.warning(
                f"{_learnt(model)}, so its scores mean little for the {others:,} sites on other residues."
            )
    return samples


def _learnt(model: RowModel) -> str:
    return f"The model learnt from {', '.join(model.site_letters)} only"
