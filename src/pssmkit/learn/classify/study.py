"""Labelled rows with their columns, groups and folds: what evaluate, compare and train start from."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, some
from pssmkit.learn.classify.columns import Columns
from pssmkit.learn.classify.families import find_families
from pssmkit.learn.classify.hits import Survey
from pssmkit.learn.classify.rows import Examples
from pssmkit.learn.estimators.members import Training
from pssmkit.learn.estimators.votes import Kinship
from pssmkit.learn.folds import Fold, check_folds, given_fold, grouped_folds
from pssmkit.learn.identity import fingerprints, first_copies
from pssmkit.options import Compute
from pssmkit.search.homology import Homology


@dataclass(frozen=True, eq=False, kw_only=True)
class Division:
    """How the rows are held out."""

    split: str
    folds: list[Fold]
    copy: np.ndarray
    """For each protein, the first that has the same sequence."""
    group: np.ndarray
    """Proteins of one group are held out together, in outer and inner validation alike."""
    homology: Homology
    survey: Survey

    @classmethod
    def make(
        cls, examples: Examples, split: str, count: int, seed: int, drop_shared: bool, compute: Compute
    ) -> "Division":
        rows = examples.rows
        if split == "given":
            splits = None if examples.splits is None else examples.splits.tolist()
            folds = [given_fold(splits, examples.name)]
            _check_whole_proteins(examples, folds[0])
        else:
            check_class_sizes(
                examples, count, f"{count} folds. Add examples, merge classes, or lower --folds"
            )
        copy = first_copies(fingerprints(rows.proteins))
        survey = Survey.make(rows, seed, compute)
        homology = find_families(rows, survey, compute)
        group = homology.clusters(count)[copy] if split == "cluster" else copy
        if split != "given":
            what = "groups of homologous proteins" if split == "cluster" else "distinct proteins"
            folds = grouped_folds(group[rows.protein], count, seed, examples.labels, what)
        for k, fold in enumerate(folds if split == "cluster" or drop_shared else ()):
            tested = among(rows.protein[fold.test], len(copy))
            # A giant family is cut between folds, and the links that were cut must not reach training.
            barred = homology.relatives(tested) if split == "cluster" else np.isin(copy, copy[tested])
            folds[k] = replace(fold, train=fold.train[~barred[rows.protein[fold.train]]])
        if split == "cluster":
            _check_families(examples, folds)
        check_folds(folds, examples.labels, examples.classes, split)
        return cls(split=split, folds=folds, copy=copy, group=group, homology=homology, survey=survey)


@dataclass(frozen=True, eq=False)
class Study:
    examples: Examples
    columns: Columns
    group: np.ndarray
    seed: int
    kinship: Kinship | None = None
    inner_links: Any = None

    @property
    def per_residue(self) -> bool:
        """Whether to learn as for residues. A window around a site is described, and learnt, as a peptide."""
        return self.examples.rows.position is not None and self.columns.window is None

    def with_relatives(self, survey: Survey, apart: np.ndarray) -> "Study":
        """Let relatives vote. In inner validation, proteins that share a number in ``apart`` do not."""
        rows = self.examples.rows
        kinship = Kinship.of(rows, survey)
        return replace(self, kinship=kinship, inner_links=kinship.across(apart, rows.protein))

    def training(self, train: np.ndarray, block: slice | None = None) -> Training:
        """These rows and no others; with ``block``, only its columns."""
        labels, protein = self.examples.labels[train], self.examples.rows.protein[train]
        values = self.columns.values[train, block or slice(None)]
        return Training(
            values=values,
            blocks=self.columns.blocks if block is None else [slice(0, values.shape[1])],
            labels=labels,
            protein=protein,
            groups=self.group[protein],
            per_residue=self.per_residue,
            seed=self.seed,
            votes=self.kinship.votes(train, labels, len(self.examples.classes)) if self.kinship else None,
            links=self.kinship and self.inner_links[train],
        )


def among(proteins: np.ndarray, count: int) -> np.ndarray:
    """The mask of the proteins that these are."""
    return np.bincount(proteins, minlength=count) > 0


def check_class_sizes(examples: Examples, fewest: int, purpose: str) -> None:
    sizes = np.bincount(examples.labels, minlength=len(examples.classes))
    if small := [f"{examples.classes[k]} ({sizes[k]})" for k in np.flatnonzero(sizes < fewest)]:
        subject = "the class" if len(small) == 1 else "the classes"
        raise InputError(
            f"{examples.name}: {subject} {some(small, 10)} {'has' if len(small) == 1 else 'have'} too few "
            f"{examples.rows.unit} for {purpose}."
        )


def _check_families(examples: Examples, folds: list[Fold]) -> None:
    counts = [np.bincount(examples.labels[fold.train], minlength=len(examples.classes)) for fold in folds]
    if alone := [examples.classes[k] for k in np.flatnonzero(np.min(counts, axis=0) == 0)]:
        raise InputError(
            f"{examples.name}: all examples of {some(alone, 10)} are from one family of homologues, or too few, "
            "so none is left to learn from when a fold is held out. Add unrelated examples or, to measure how "
            "well known families are recognised, use --split random."
        )


def _check_whole_proteins(examples: Examples, fold: Fold) -> None:
    rows = examples.rows
    if rows.position is not None and len(
        both := np.intersect1d(rows.protein[fold.train], rows.protein[fold.test])
    ):
        raise InputError(
            f"{examples.name}: these proteins have residues in both train and test: "
            f"{some([rows.proteins.ids[k] for k in both], 10)}. Neighbouring residues share most of their "
            "values, so give each protein one split, or use --split random."
        )
