"""A trained interaction model."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from pssmkit.core.errors import some
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables import read_pairs
from pssmkit.learn.edges import Edges, find_keys, pair_keys
from pssmkit.learn.estimators.pairs.plain import Plain, fit_plain
from pssmkit.learn.estimators.pairs.stacked import Stacked, fit_stacked
from pssmkit.learn.estimators.pairs.training import CASES, Training
from pssmkit.learn.identity import find_copies, fingerprints
from pssmkit.learn.inputs import as_profiles, as_table
from pssmkit.learn.model_file import ensure, stored
from pssmkit.learn.options import check_choice
from pssmkit.learn.ppi.audit import audit_pairs
from pssmkit.learn.ppi.data import Dataset, is_symmetric, named_proteins, protein_values
from pssmkit.learn.ppi.options import HoldOut, Method
from pssmkit.learn.recipe import Recipe
from pssmkit.options import Compute
from pssmkit.runtime.progress import log, track
from pssmkit.search.homology import find_homologues

if TYPE_CHECKING:
    import pandas as pd

Scorer = Stacked | Plain

PAIRS_AT_ONCE = 1 << 17
PROTEINS_AT_ONCE = 4096
KNOWN = ("no", "negative", "positive", "both", "sampled")
"""How a pair stood in training."""


@stored("ppi.model")
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PairModel:
    """Made by ``train`` or ``load_model``."""

    task: ClassVar[str] = "ppi"

    recipe: Recipe
    settings: dict[str, Any]
    ids: list[str]
    prints: np.ndarray
    pair_keys: np.ndarray
    pair_states: np.ndarray
    """The training pairs, sorted, and each one's position in KNOWN."""
    symmetric: bool
    scorer: Scorer

    def __post_init__(self) -> None:
        ensure(
            self.prints.shape == (len(self.ids), 2) and self.pair_keys.shape == self.pair_states.shape,
            "training set",
        )
        ensure(
            not isinstance(self.scorer, Stacked) or self.scorer.network.proteins == len(self.ids), "network"
        )

    def __repr__(self) -> str:
        return f"<PairModel trained on {len(self.pair_keys):,} pairs of {len(self.ids):,} proteins>"

    def predict(
        self,
        profiles: Any,
        pairs: Any,
        *,
        table: Any = None,
        force: bool = False,
        compute: Compute = Compute(),
    ) -> "pd.DataFrame":
        """Score pairs: one row each, in their order.

        ``score`` is the probability of interaction. ``basis`` says whether both proteins were in training
        (network), one was (mixed) or neither (profiles), and ``known`` whether the pair itself was.
        ``force`` accepts profiles from another engine or database than those of training.
        """
        import pandas as pd

        profiles = as_profiles(profiles)
        pairs = read_pairs(pairs, profiles, labelled=False)
        named, (a, b) = named_proteins(profiles, pairs)
        values, known = self.prepare(named, as_table(table, profiles), force, compute)
        scores = score_pairs(self.scorer, self.symmetric, values, known, a, b)
        return pd.DataFrame(
            {"protein_a": pairs.a, "protein_b": pairs.b, **self.columns(scores, known[a], known[b])}
        )

    def prepare(
        self, profiles: ProfileSet, table: Any, force: bool, compute: Compute
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each protein's numbers, and its position in training or -1. Its content tells, not its id."""
        self.recipe.check(profiles, force)
        known = find_copies(fingerprints(profiles), self.prints)
        trained = set(self.ids)
        if changed := [
            id for id, position in zip(profiles.ids, known, strict=True) if position < 0 and id in trained
        ]:
            log.warning(
                f"These proteins have the id of a training protein but another sequence or profile, so they "
                f"count as new: {some(changed)}."
            )
        return protein_values(self.recipe, profiles, table, compute)[0], known

    def states(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Each pair's position in KNOWN, from its proteins' positions in training."""
        rows = find_keys(self.pair_keys, pair_keys(first, second))
        return np.where((rows >= 0) & (first >= 0) & (second >= 0), self.pair_states[rows], 0)

    def columns(self, scores: np.ndarray, first: np.ndarray, second: np.ndarray) -> dict[str, np.ndarray]:
        """What follows the two ids in a table of predictions."""
        return {
            "score": scores,
            "predicted": (scores > 0.5).astype(np.int64),
            "basis": np.array(CASES, object)[(first < 0).astype(np.intp) + (second < 0)],
            "known": np.array(KNOWN, object)[self.states(first, second)],
        }


def train(
    profiles: Any,
    pairs: Any,
    *,
    split: HoldOut = "protein",
    table: Any = None,
    compute: Compute = Compute(),
    **method: Any,
) -> PairModel:
    """Fit an interaction model to all the pairs.

    Parameters
    ----------
    profiles, pairs, table, compute, **method
        As for ``evaluate``.
    split
        The kind of new protein to calibrate for: any (``protein``), one without a homologue in training
        (``cluster``), or one from a random part of the same table (``random``).
    """
    check_choice("split", split, HoldOut)
    chosen = Method(**method).completed()
    data = Dataset.build(profiles, pairs, chosen, table, compute)
    if "test" in (data.pairs.splits or ()):
        log.warning(
            f"{data.pairs.name}: the rows marked test are trained on too. Remove them to keep them unseen."
        )
    for finding in audit_pairs(data, chosen.seed):
        if finding.level == "warning":
            log.warning(f"{finding.title}. {finding.text}")
    training = Training(
        values=data.values,
        widths=data.widths,
        given=training_pairs(data.edges, chosen),
        sampler=data.sampler,
        homology=find_homologues(data.proteins, compute) if split == "cluster" else None,
        same_study=split == "random",
        seed=chosen.seed,
    )
    with track("Training"):
        scorer = fit_scorer(training, {0} if training.same_study else {0, 1, 2}, chosen)
    for case in scorer.untrained:
        log.warning(too_few_pairs(case))
    keys, pair = np.unique(training.edges.keys, return_inverse=True)
    states = np.zeros(len(keys), np.int8)
    np.bitwise_or.at(
        states, pair, np.where(training.edges.labels, 2, 4 if data.sampler else 1).astype(np.int8)
    )
    return PairModel(
        recipe=data.recipe,
        settings={**asdict(chosen), "split": split, **scorer.tuned},
        ids=data.proteins.ids,
        prints=data.prints,
        pair_keys=keys,
        pair_states=states,
        symmetric=is_symmetric(chosen),
        scorer=scorer,
    )


def training_pairs(edges: Edges, method: Method) -> Edges:
    """Repeats count once, unless the model tells (A, B) from (B, A)."""
    return edges.distinct() if is_symmetric(method) else edges


def fit_scorer(training: Training, cases: set[int], method: Method) -> Scorer:
    import sklearn.ensemble  # noqa: F401  (the limit reaches only libraries that are loaded)

    # With one thread the result does not depend on the machine, and these sizes gain little from more.
    with threadpool_limits(1):
        return fit_plain(training, cases, method) if method.classifier else fit_stacked(training, cases)


def score_pairs(
    scorer: Scorer, symmetric: bool, values: np.ndarray, known: np.ndarray, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    """Probabilities for pairs of rows of ``values``, a bounded number of pairs and proteins at a time."""
    if symmetric:
        a, b = np.minimum(a, b), np.maximum(a, b)
    cells, repeats = np.unique(a.astype(np.int64) * len(values) + b, return_inverse=True)
    a, b = np.divmod(cells, len(values))
    scores = np.zeros(len(cells))
    tiles = pair_keys(a // PROTEINS_AT_ONCE, b // PROTEINS_AT_ONCE)
    for tile in np.unique(tiles):
        inside = np.flatnonzero(tiles == tile)
        for rows in np.array_split(inside, -(-len(inside) // PAIRS_AT_ONCE)):
            used, ends = np.unique([a[rows], b[rows]], return_inverse=True)
            scores[rows] = scorer.probabilities(values[used], known[used], *ends.reshape(2, -1))
    return scores[repeats]


def too_few_pairs(case: str) -> str:
    proteins = ("no new protein", "one new protein", "two new proteins")[CASES.index(case)]
    return f"There are too few training pairs to learn reliable scores for pairs with {proteins}."
