"""Every way of holding rows out, on one homology."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from pssmkit.align.homology import Homology, find_homologues
from pssmkit.core.errors import InputError, UsageError, some
from pssmkit.learn.dataset import Dataset
from pssmkit.learn.edges import Edges
from pssmkit.learn.estimators.pairs.negatives import Sampler
from pssmkit.learn.folds import Fold, grouped_folds, protein_folds
from pssmkit.learn.samples import Pairs, Sites, Variants
from pssmkit.options.labelled import Labelled
from pssmkit.options.learning import DEFAULT_FOLDS
from pssmkit.options.ppi import Method, Paired

_PROTEINS_SEARCHED_ANEW = 1000
_UNITS = {"cluster": "groups of homologous proteins", "protein": "distinct proteins", "position": "positions"}


@dataclass(frozen=True, eq=False)
class Division:
    """The folds of one split."""

    split: str
    data: Dataset
    """With the negatives that were drawn for testing, if any, after the table's rows."""
    folds: list[Fold]
    groups: np.ndarray
    """For each row: those of one group are not independent."""


def asked_split(request: Labelled | Paired) -> str | None:
    split = getattr(request, "split", None)
    if request.test is not None and split not in (None, "given"):
        raise UsageError(f"--test gives the split, so leave out --split {split}.", "split")
    return split if request.test is None else "given"


def default_splits(data: Dataset) -> list[str]:
    if isinstance(data.samples, Pairs):
        return ["random", "protein", "cluster"]
    return ["position" if isinstance(data.samples, Sites) and not data.samples.copy.any() else "cluster"]


def divide(data: Dataset, split: str, count: int, request: Labelled | Paired) -> Division:
    samples, seed = data.samples, request.seed
    if split != "given":
        check_class_sizes(data, count, f"{count} folds. Add examples, merge classes, or lower --folds")
    groups = _outer_groups(data, split, count, request)
    if split == "given":
        folds = [given_fold(data)]
        _check_whole_proteins(data, folds[0])
    elif isinstance(samples, Pairs) and split != "random":
        folds = protein_folds(edges_of(data), count, seed, data.homology if split == "cluster" else None)
    else:
        what = _UNITS.get(split, f"distinct {'protein' if samples.unit == 'residue' else samples.unit}s")
        folds = grouped_folds(groups, count, seed, data.target.strata(data.labels), what)
        if split == "cluster":
            folds = [_without_homologues(data, fold) for fold in folds]
    if getattr(request, "drop_shared", False) and split == "given":
        folds = [
            replace(fold, train=fold.train[~np.isin(groups[fold.train], groups[fold.test])]) for fold in folds
        ]
    _check_folds(data, folds, split)
    if isinstance(request, Method) and data.draws_negatives:
        data, folds = _with_test_negatives(data, folds, split, request)
    return Division(
        split, data, folds, data.samples.members.min(axis=1) if samples.unit == "pair" else groups
    )


def _outer_groups(data: Dataset, split: str, count: int, request: Labelled | Paired) -> np.ndarray:
    """For each row, the group with which it is held out."""
    samples = data.samples
    if split == "position":
        if not isinstance(samples, Sites):
            raise UsageError(
                "--split position is for labels of residues or variants. Choose another.", "split"
            )
        return samples.place
    if split == "cluster":
        return data.homology.clusters(count)[samples.members[:, 0]]
    if split == "protein":
        return samples.members[:, 0]
    if getattr(request, "preset", None):  # the papers shuffle rows, repeats and all
        return np.arange(len(samples))
    return samples.random_groups


def inner_groups(data: Dataset, rows: np.ndarray) -> np.ndarray | None:
    """What a model of these rows holds out together while it tunes itself: families, if there are several.

    Other rows have no say in it, so a fold's model is the one that training on its rows gives.
    """
    if isinstance(data.samples, Pairs):
        return None  # its estimator hides pairs and proteins in turn
    samples = data.samples.take(rows)
    homology = _homology_among(data, np.unique(data.samples.protein[rows]))
    protein, strata = samples.members[:, 0], data.target.strata(data.labels[rows])
    groups = homology.clusters(DEFAULT_FOLDS)[protein]
    # A class that is one family cannot be held out whole, so its members stand alone.
    for stratum in np.unique(strata):
        if len(own := np.unique(groups[strata == stratum])) == 1:
            groups = np.where(groups == own[0], len(samples.proteins) + protein, groups)
    if np.ptp(groups):
        return groups
    return samples.place if isinstance(samples, Sites) and np.ptp(samples.place) else np.arange(len(rows))


def _homology_among(data: Dataset, proteins: np.ndarray) -> Homology:
    """E-values depend on the set's size, so it is searched anew unless that is slow; then only faint links differ."""
    if len(proteins) < min(len(data.samples.proteins), _PROTEINS_SEARCHED_ANEW):
        return find_homologues(data.samples.proteins[proteins], data.compute)
    number = np.full(data.homology.count, -1)
    number[proteins] = np.arange(len(proteins))
    links = number[data.homology.links]
    return replace(data.homology, count=len(proteins), links=links[(links >= 0).all(axis=1)])


def edges_of(data: Dataset) -> Edges:
    a, b = data.samples.members.T
    return Edges(len(data.samples.proteins), a, b, data.labels)


def proteins_in(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """The mask of these rows' proteins, with their copies."""
    return np.isin(data.samples.copy, data.samples.members[rows])


def _without_homologues(data: Dataset, fold: Fold) -> Fold:
    """A giant family is cut between folds, and the links that were cut must not reach training."""
    barred = data.homology.relatives(proteins_in(data, fold.test))
    return replace(fold, train=fold.train[~barred[data.samples.protein[fold.train]]])


def _with_test_negatives(
    data: Dataset, folds: list[Fold], split: str, method: Method
) -> tuple[Dataset, list[Fold]]:
    """Each held-out set gets negatives of its own; a model draws those of its training itself."""
    samples = data.samples
    assert isinstance(samples, Pairs)
    edges, random = edges_of(data), np.random.default_rng([method.seed, 6])
    sampler, pool = Sampler.of(edges, method), np.flatnonzero(edges.seen) if split == "random" else None
    assert sampler is not None
    extended = []
    for fold in folds:
        drawn = sampler.complete(edges[fold.test], random, edges.keys, pool)[len(fold.test) :]
        extended.append(replace(fold, test=np.r_[fold.test, len(edges) + np.arange(len(drawn))]))
        edges = Edges.concatenate([edges, drawn])
    added = np.column_stack([edges.a, edges.b])[len(data) :]
    written = np.vstack([samples.written, np.array(samples.proteins.ids, object)[added]])
    pairs = Pairs(samples.proteins, np.vstack([samples.protein, added]), written)
    return replace(data, samples=pairs, labels=edges.labels, splits=None), extended


def given_fold(data: Dataset, needed: tuple[str, ...] = ("train", "test")) -> Fold:
    """The one fold that a table's ``split`` column describes."""
    if data.splits is None:
        raise InputError(
            f"{data.name}: the given split needs a column named split, holding train, test and optionally "
            "validation. Add one, or give the test rows with --test.",
            "split",
        )
    for part in needed:
        if part not in data.splits:
            found = ", ".join(f"{count:,} {name}" for name, count in Counter(data.splits).items())
            raise InputError(
                f"{data.name}: no row has the split {part!r} (found {found}). Mark some so.", "split"
            )
    return Fold(*(np.flatnonzero(data.splits == name) for name in ("train", "test", "validation")))


def check_class_sizes(data: Dataset, fewest: int, purpose: str) -> None:
    counts = data.target.counts(data.labels)
    if small := [f"{name} ({rows})" for name, rows in counts.items() if 0 < rows < fewest]:
        subject = f"the class {small[0]} has" if len(small) == 1 else f"the classes {some(small, 10)} have"
        raise InputError(f"{data.name}: {subject} too few {data.samples.unit}s for {purpose}.")
    if len(data) < fewest:
        raise InputError(f"{data.name}: it has too few {data.samples.unit}s for {purpose}.")


def missing_classes(data: Dataset, rows: np.ndarray) -> list[str]:
    """The table's classes that these rows lack."""
    whole, part = (data.target.counts(labels) for labels in (data.labels, data.labels[rows]))
    return [name for name in whole if whole[name] and not part[name]]


def _check_folds(data: Dataset, folds: list[Fold], split: str) -> None:
    remedy = "Correct the split column." if split == "given" else "Add data, or change --folds or --split."
    for number, fold in enumerate(folds, 1):
        where = "The given split" if split == "given" else f"Fold {number} of the {split} split"
        if not len(fold.test) or len(fold.train) < 2:
            lack = "too little to learn from" if len(fold.test) else "nothing to test"
            raise InputError(f"{where} is empty: it has {lack}. {remedy}", "split")
        if (
            (lacking := missing_classes(data, fold.train))
            and split == "cluster"
            and data.samples.unit != "pair"
        ):
            raise InputError(
                f"{data.name}: all examples of {some(lacking, 10)} are from one family of homologues, or too few, "
                "so none is left to learn from when a fold is held out. Add unrelated examples or, to measure how "
                "well known families are recognised, use --split random.",
                "split",
            )
        if lacking:
            raise InputError(f"{where} has no training row labelled {lacking[0]}. {remedy}", "split")


def _check_whole_proteins(data: Dataset, fold: Fold) -> None:
    samples = data.samples
    if not isinstance(samples, Sites) or isinstance(samples, Variants) or len(samples.proteins) == 1:
        return
    if len(both := np.intersect1d(samples.protein[fold.train], samples.protein[fold.test])):
        raise InputError(
            f"{data.name}: these proteins have residues in both train and test: "
            f"{some([samples.proteins.ids[k] for k in both], 10)}. Neighbouring residues share most of their "
            "values, so give each protein one split, or use --split position.",
            "split",
        )
