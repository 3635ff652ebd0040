"""What a model may learn from, and the trial runs inside it from which it tunes and calibrates itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError
from pssmkit.learn.edges import Edges
from pssmkit.learn.estimators.matrix import Block
from pssmkit.learn.estimators.pairs.negatives import Sampler
from pssmkit.learn.estimators.scaling import Scaler
from pssmkit.learn.folds import pair_folds, protein_folds

CASES = ("network", "mixed", "profiles")
"""What a prediction rests on when none, one or both of its proteins are new."""
UNUSED = -1

_GROUPS = 4
_MIN_VALIDATION_PAIRS = 50  # of each label


@dataclass(frozen=True, eq=False)
class Trial:
    """Pairs to fit to, and pairs that then stand in for the ones to come."""

    train: Edges
    test: Edges
    cases: np.ndarray
    """The case that each test pair stands for, or UNUSED."""
    group: int = 0
    """Which group of proteins was hidden."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Training:
    """One training fold. It holds no test label, so nothing fitted to it can depend on one."""

    values: np.ndarray
    """Proteins x columns."""
    blocks: list[Block]
    given: Edges
    sampler: Sampler | None = None
    given_validation: Edges | None = None
    same_study: bool = False
    """Whether to treat all pairs as case 0, as the published protocols do."""
    seed: int = 0

    @cached_property
    def edges(self) -> Edges:
        """The given pairs, and any sampled negatives."""
        edges = self._completed(self.given, np.random.default_rng([self.seed, 2]))
        if not edges.has_both_labels:
            raise InputError(
                "No negative pair can be drawn, as all these proteins interact. Add proteins or negatives."
            )
        return edges

    def scaler(self, pairs: Edges | None = None) -> Scaler:
        """Standardises the pairs' proteins, and gives each block equal weight."""
        widths = np.array([block.width for block in self.blocks], np.intp)
        scaler = Scaler.fit(self.values[(pairs or self.edges).seen, : widths.sum()])
        return Scaler(scaler.centre, scaler.factor / np.sqrt(widths * len(widths)).repeat(widths))

    def validation_pairs(self, case: int) -> Edges | None:
        """The user's validation pairs of this case, if they are enough to tune on."""
        if self.given_validation is None:
            return None
        pairs = self._completed(self.given_validation, np.random.default_rng([self.seed, 5]))
        pairs = pairs[case_of(self.edges.new_proteins(pairs), self.same_study) == case]
        return pairs if np.bincount(pairs.labels, minlength=2).min() >= _MIN_VALIDATION_PAIRS else None

    def pair_trials(self, folds: int, round: int = 0) -> Iterator[Trial]:
        """Hold out every pair once, for case 0."""
        random = np.random.default_rng([self.seed, 3, round])
        folds = min(folds, len(np.unique(self.given.keys)))
        for fold in pair_folds(self.given, folds, self.seed + round) if folds > 1 else ():
            train = self._completed(self.given[fold.train], random)
            pool = np.flatnonzero(self.given.seen)
            test = self._completed(self.given[fold.test], random, avoid=train.keys, pool=pool)
            if train.has_both_labels:
                yield Trial(
                    train, test, np.where(case_of(train.new_proteins(test), self.same_study), UNUSED, 0)
                )

    def protein_trials(self, cases: set[int], round: int = 0) -> Iterator[Trial]:
        """Hold out every protein once, for cases 1 and 2."""
        random = np.random.default_rng([self.seed, 4, round])
        given = self.given
        if given.seen.sum() < _GROUPS:
            return
        for number, fold in enumerate(protein_folds(given, _GROUPS, self.seed + round)):
            train = self._completed(given[fold.train], random)
            both_new = self._completed(given[fold.test], random)
            one_new = given[train.new_proteins(given) == 1]
            ends = np.where(train.seen[one_new.a], [one_new.b, one_new.a], [one_new.a, one_new.b])
            one_new = self._completed(
                Edges(given.proteins, ends[0], ends[1], one_new.labels), random, two_sided=True
            )
            test = Edges.concatenate([one_new, both_new])
            standing_for = np.repeat([1, 2], [len(one_new), len(both_new)])
            wanted = np.isin(standing_for, list(cases))
            if train.has_both_labels and wanted.any():
                yield Trial(train, test[wanted], standing_for[wanted], number)

    def _completed(self, edges: Edges, random: np.random.Generator, **settings: Any) -> Edges:
        return edges if self.sampler is None else self.sampler.complete(edges, random, **settings)


def case_of(new_proteins: np.ndarray, same_study: bool) -> np.ndarray:
    """Which of CASES scores pairs with this many new proteins."""
    return new_proteins * (not same_study)
