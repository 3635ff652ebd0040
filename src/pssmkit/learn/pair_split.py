"""The splits of pairs, for use with scikit-learn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pssmkit.align.homology import Homology, find_homologues
from pssmkit.core.errors import InputError, UsageError
from pssmkit.core.profile_set import ProfileSet
from pssmkit.learn.edges import Edges
from pssmkit.learn.folds import pair_folds, protein_folds
from pssmkit.learn.identity import fingerprints, first_copies
from pssmkit.options.learning import check_fold_count
from pssmkit.options.requests import check_choice

HoldOut = Literal["random", "protein", "cluster"]


@dataclass
class PairSplit:
    """A scikit-learn splitter for pairs of proteins.

    Parameters
    ----------
    kind
        ``random`` holds out pairs, ``protein`` both of their proteins, and ``cluster`` their homologues too.
    n_splits, seed
        The number of folds, and the seed that draws them.
    profiles
        Needed for ``cluster``. With them, one sequence under two ids counts as one protein.
    pairs
        The two ids of each row. By default they are the first two columns of the X given to ``split``.
    """

    kind: HoldOut = "protein"
    n_splits: int = 5
    seed: int = 0
    profiles: ProfileSet | None = None
    pairs: Any = None

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the row numbers of each fold's training and test pairs."""
        check_choice("split", self.kind, HoldOut)
        check_fold_count(self.n_splits)
        table = np.asarray(X if self.pairs is None else self.pairs)
        if table.ndim != 2 or table.shape[1] < 2 or table.dtype.kind == "f":
            raise UsageError("PairSplit needs two columns of protein ids: as X, or as its `pairs` argument.")
        if X is not None and len(X) != len(table):
            raise UsageError(f"PairSplit has {len(table):,} pairs, but X has {len(X):,} rows.")
        names, ends = np.unique(table[:, :2].astype(str), return_inverse=True)
        same, homology = self._relations(names.tolist())
        labels = (
            np.zeros(len(table), np.int8)
            if y is None
            else (np.asarray(y) == np.unique(y)[-1]).astype(np.int8)
        )
        a, b = same[ends.reshape(-1, 2)].T
        edges = Edges(len(names), a, b, labels)
        if self.kind == "random":
            folds = pair_folds(edges, self.n_splits, self.seed)
        else:
            folds = protein_folds(edges, self.n_splits, self.seed, homology)
        for number, fold in enumerate(folds, 1):
            if not (len(fold.train) and len(fold.test)):
                raise InputError(
                    f"Fold {number} of the {self.kind} split is empty. Add pairs, or lower n_splits."
                )
        return ((fold.train, fold.test) for fold in folds)

    def _relations(self, names: Sequence[str]) -> tuple[np.ndarray, Homology | None]:
        if self.profiles is None:
            if self.kind == "cluster":
                raise UsageError(
                    "A cluster split needs the proteins: give PairSplit its `profiles` argument."
                )
            return np.arange(len(names)), None
        chosen = list(self.profiles[self.profiles.id_index.locate(names)])
        return first_copies(fingerprints(chosen)), find_homologues(chosen) if self.kind == "cluster" else None
