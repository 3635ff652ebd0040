"""A trained interaction model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from pssmkit.core.errors import InputError, some
from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables import read_pair_batches
from pssmkit.learn.edges import find_keys, pair_keys
from pssmkit.learn.estimators.pairs.plain import Plain
from pssmkit.learn.estimators.pairs.scoring import score_pairs
from pssmkit.learn.estimators.pairs.stacked import Stacked
from pssmkit.learn.estimators.pairs.training import CASES
from pssmkit.learn.features import feature_matrix
from pssmkit.learn.flags import flag_column, flag_lines, flagged_proteins
from pssmkit.learn.identity import find_copies
from pssmkit.learn.inputs import outline_for_model, own_table
from pssmkit.learn.model import Model, as_batch, as_frame, model_of, warn_of_flags
from pssmkit.learn.model_file import ensure, stored
from pssmkit.learn.recipe import Recipe
from pssmkit.learn.samples import Pairs
from pssmkit.options import Compute
from pssmkit.options.ppi import PpiPredict
from pssmkit.options.requests import takes
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log, track

if TYPE_CHECKING:
    import pandas as pd

KNOWN = ("no", "negative", "positive", "both", "sampled")
"""How a pair stood in training."""


@dataclass(frozen=True, eq=False)
class Described:
    """Proteins as a model sees them. Their content tells which are known, not their ids."""

    values: np.ndarray
    known: np.ndarray
    """Each one's position in training, or -1."""
    flags: dict[str, np.ndarray]

    @classmethod
    def of(
        cls, model: "PairModel", profiles: ProfileSet, table: Features | None, compute: Compute
    ) -> "Described":
        samples = Pairs(ProfileSet(profiles), np.zeros((0, 2), np.intp), np.zeros((0, 2), object))
        rows = feature_matrix(model.recipe, samples, table, compute)
        known, trained = find_copies(samples.fingerprints, model.fingerprints), set(model.ids)
        if changed := [id for id, at in zip(profiles.ids, known, strict=True) if at < 0 and id in trained]:
            log.warning(
                "These proteins have the id of a training protein but another sequence or profile, so they "
                f"count as new: {some(changed)}."
            )
        warn_of_flags(flagged_proteins(samples, flags := flag_lines(samples, rows)))
        return cls(rows.values, known, flags)


def batches(request: PpiPredict) -> Iterator[Features]:
    """The table of ``predict``, a bounded number of rows at a time. Give it to ``write_features``."""
    model: PairModel = model_of(request)
    profiles, complete = outline_for_model(model.recipe, request)
    table, problems = own_table(request, profiles), Problems(request.on_error)
    named, described, name = np.zeros(0, np.intp), None, "The pairs"
    with track("Predicting") as advance:
        for pairs in read_pair_batches(
            request.pairs, profiles, labelled=False, tables=request, problems=problems
        ):
            name, ends = pairs.name, profiles.id_index.locate(pairs.a + pairs.b, pairs.name)
            if not len(ends):
                continue
            # A short list may name few of the proteins. A second batch is a sign that most will be needed.
            if described is None or not np.isin(ends, named).all():
                named = (
                    np.unique(ends)
                    if described is None
                    else _describable(profiles, table, np.r_[named, ends])
                )
                described = Described.of(model, complete(profiles[named]), table, request.compute)
            a, b = np.searchsorted(named, ends).reshape(2, -1)
            scores = score_pairs(model.scorer, model.symmetric, described.values, described.known, a, b)
            yield as_batch(
                {"protein_a": pairs.a, "protein_b": pairs.b} | model.columns(scores, described, a, b)
            )
            advance(len(a))
    if described is None:
        raise InputError(f"{name}: there is no pair to score.", "pairs")


def _describable(profiles: ProfileSet, table: Features | None, needed: np.ndarray) -> np.ndarray:
    """Every protein, except those that are not needed yet and have no row in the user's table."""
    if table is None:
        return np.arange(len(profiles))
    listed = [at for id in table.ids if (at := profiles.id_index.find(id)) is not None]
    return np.union1d(needed, listed).astype(np.intp)


def predict(request: PpiPredict) -> "pd.DataFrame":
    """Score pairs: one row each, in their order.

    ``score`` is the probability of interaction. ``basis`` says whether both proteins were in training (network),
    one was (mixed) or neither (profiles); ``known`` whether the pair itself was; and ``flags`` what makes the row
    less sure.
    """
    return as_frame(batches(request))


@stored("ppi.model")
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PairModel(Model):
    """A trained predictor of interactions, as ``train`` or ``load_model`` returns it."""

    task: ClassVar[str] = "ppi"

    ids: list[str]
    pair_keys: np.ndarray
    pair_states: np.ndarray
    """The training pairs, sorted, and each one's position in KNOWN."""
    symmetric: bool
    scorer: Stacked | Plain

    predict = takes(PpiPredict)(predict)
    batches = takes(PpiPredict)(batches)

    def __post_init__(self) -> None:
        super().__post_init__()
        ensure(
            len(self.fingerprints) == len(self.ids) and self.pair_keys.shape == self.pair_states.shape,
            "pairs",
        )
        ensure(
            not isinstance(self.scorer, Stacked) or self.scorer.network.proteins == len(self.ids), "network"
        )

    def __repr__(self) -> str:
        return (
            f"<PairModel trained on {len(self.pair_keys):,} pairs of {sum(map(bool, self.ids)):,} proteins>"
        )

    @classmethod
    def of(cls, fitted: Any, ids: list[str], recipe: Recipe, settings: dict[str, Any]) -> "PairModel":
        edges, drawn = fitted.training_.edges, fitted.training_.sampler is not None
        keys, pair = np.unique(edges.keys, return_inverse=True)
        states = np.zeros(len(keys), np.int8)
        np.bitwise_or.at(states, pair, np.where(edges.labels, 2, 4 if drawn else 1).astype(np.int8))
        return cls(
            recipe=recipe,
            settings=settings,
            fingerprints=fitted.fingerprints_,
            ids=[
                id if seen else "" for id, seen in zip(ids, edges.seen, strict=True)
            ],  # validation's stay new
            pair_keys=keys,
            pair_states=states,
            symmetric=fitted.symmetric_,
            scorer=fitted.scorer_,
        )

    def states(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        # From the proteins' positions in training, each pair's position in KNOWN.
        rows = find_keys(self.pair_keys, pair_keys(first, second))
        return np.where((rows >= 0) & (first >= 0) & (second >= 0), self.pair_states[rows], 0)

    def columns(
        self, scores: np.ndarray, proteins: Described, a: np.ndarray, b: np.ndarray
    ) -> dict[str, Any]:
        first, second = proteins.known[a], proteins.known[b]
        return {
            "score": scores,
            "predicted": (scores > 0.5).astype(np.int64),
            "basis": np.array(CASES, object)[(first < 0).astype(np.intp) + (second < 0)],
            "flags": flag_column(proteins.flags, np.column_stack([a, b])),
            "known": np.array(KNOWN, object)[self.states(first, second)],
        }
