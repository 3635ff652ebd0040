"""The scikit-learn estimator for pairs of proteins."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pssmkit.core.errors import UsageError
from pssmkit.learn.edges import Edges
from pssmkit.learn.estimators.base import Classifying, Estimator
from pssmkit.learn.estimators.matrix import FeatureMatrix
from pssmkit.learn.estimators.pairs.negatives import Sampler
from pssmkit.learn.estimators.pairs.plain import fit_plain
from pssmkit.learn.estimators.pairs.rules import pair_descriptors
from pssmkit.learn.estimators.pairs.scoring import score_pairs
from pssmkit.learn.estimators.pairs.stacked import fit_stacked
from pssmkit.learn.estimators.pairs.training import CASES, Training
from pssmkit.learn.identity import find_copies, first_copies
from pssmkit.learn.jobs import one_thread
from pssmkit.learn.samples import by_appearance
from pssmkit.learn.targets import Predictions, called_above_half
from pssmkit.options.ppi import Method


class PairClassifier(Classifying, Estimator):
    """The model of ``ppi``, as a scikit-learn classifier.

    A row of X is two proteins' vectors end to end, as ``extract(..., pairs=...)`` gives them; a protein is
    recognised by its vector. ``y`` is 1 or 0. If it is all 1, negatives are drawn. ``fit`` ignores ``groups``.
    It may tune on the rows that the mask ``validation`` marks, and never fits them.

    Parameters
    ----------
    method
        What to train, as a ``Method``.
    only_new_proteins
        Fit only what pairs of two new proteins need, which is quicker and gives them the same scores.
    """

    def __init__(self, method: Method = Method(), only_new_proteins: bool = False) -> None:
        self.method = method
        self.only_new_proteins = only_new_proteins

    def fit(self, X: Any, y: Any, groups: Any = None, validation: Any = None) -> Self:
        rows, labels, method = FeatureMatrix.of(X, "pair"), np.asarray(y), self.method.completed()
        if not np.isin(labels, (0, 1)).all():
            raise UsageError("A pair's label is 1 if it interacts, and otherwise 0.")
        self.classes_, self.n_features_in_ = np.arange(2), 2 * rows.shape[1]
        # Proteins are numbered by these rows alone, and copies of one share a number.
        named, ends = by_appearance(rows.protein)
        distinct, number = np.unique(first_copies(rows.fingerprints[named]), return_inverse=True)
        edges = Edges(len(distinct), number[ends[:, 0]], number[ends[:, 1]], labels.astype(np.int8))
        held = np.zeros(len(edges), bool) if validation is None else validation
        self.symmetric_ = method.encoding != "concatenate" and not pair_descriptors(method.descriptors or [])
        self.training_ = Training(
            values=rows.values[named[distinct]],
            blocks=rows.blocks,
            given=edges[~held].distinct() if self.symmetric_ else edges[~held],
            sampler=Sampler.of(edges, method),
            given_validation=edges[held],
            same_study=method.preset is not None,
            seed=method.seed,
        )
        self.proteins_ = named[distinct]
        self.fingerprints_ = np.where(
            self.training_.edges.seen[:, None], rows.fingerprints[self.proteins_], 0
        )
        with one_thread():
            self.scorer_ = self._fit_scorer(self.training_, method)
        return self

    def _fit_scorer(self, training: Training, method: Method) -> Any:
        if method.classifier is not None:
            return fit_plain(training, method)
        return fit_stacked(training, {2} if self.only_new_proteins else {0, 1, 2})

    def predictions(self, X: Any) -> Predictions:
        check_is_fitted(self)
        rows = FeatureMatrix.of(X, "pair")
        return self._score(rows, *rows.protein.T)

    def _score(self, rows: FeatureMatrix, a: np.ndarray, b: np.ndarray) -> Predictions:
        known = find_copies(rows.fingerprints, self.fingerprints_)
        return called_above_half(score_pairs(self.scorer_, self.symmetric_, rows.values, known, a, b))

    def probes(self, X: FeatureMatrix) -> dict[str, Predictions]:
        return {} if self.symmetric_ else {"swapped_columns": self._score(X, *X.protein.T[::-1])}

    def narrowed(self, train: FeatureMatrix, test: FeatureMatrix) -> Self:
        seen = find_copies(test.fingerprints, train.fingerprints[np.unique(train.protein)]) >= 0
        return type(self)(self.method, only_new_proteins=not seen[test.protein].any())

    def learned(self) -> dict[str, Any]:
        proteins = dict(zip(CASES, ("no new protein", "one new protein", "two new proteins"), strict=True))
        notes = [
            f"There are too few training pairs to learn reliable scores for pairs with {proteins[case]}."
            for case in self.scorer_.untrained
        ]
        return {"tuned": self.scorer_.tuned, "notes": notes}
