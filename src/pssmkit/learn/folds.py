"""Dividing rows into folds, for any task. Groups arrive as arrays of numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pssmkit.core.errors import InputError, UsageError


@dataclass(frozen=True, eq=False)
class Fold:
    """Row numbers. A model is fitted to ``train``, may be tuned on ``validation``, and scores ``test``."""

    train: np.ndarray
    test: np.ndarray
    validation: np.ndarray = field(default_factory=lambda: np.zeros(0, np.intp))


def check_fold_count(folds: int) -> None:
    if folds < 2:
        raise UsageError(f"Cross-validation needs 2 folds or more, not {folds}.")


def assign_folds(
    groups: np.ndarray, folds: int, seed: int, labels: np.ndarray | None = None, rows: str = "rows"
) -> np.ndarray:
    """Each row's fold. A group stays whole, and folds get about equal numbers of each label.

    ``rows`` says what the groups are, for the message that there are too few.
    """
    check_fold_count(folds)
    names, group = np.unique(groups, return_inverse=True)
    if len(names) < folds:
        raise InputError(f"There are only {len(names)} {rows}, too few for {folds} folds. Lower --folds.")
    label = np.zeros(len(group), np.intp) if labels is None else np.unique(labels, return_inverse=True)[1]
    counts = np.zeros((len(names), label.max() + 1))
    np.add.at(counts, (group, label), 1)
    sizes = counts.sum(axis=1)
    shares = counts / counts.sum(axis=0)
    order = np.random.default_rng(seed).permutation(len(names))
    order = order[np.argsort(-sizes[order], kind="stable")]
    # Largest group first, each to the fold that most lacks its labels; the smallest fold breaks ties.
    held = np.zeros((folds, counts.shape[1]))
    totals = np.zeros(folds)
    fold_of = np.zeros(len(names), np.intp)
    for next_group in order:
        fold = fold_of[next_group] = (held @ shares[next_group] + 1e-6 * totals).argmin()
        held[fold] += counts[next_group]
        totals[fold] += sizes[next_group] / len(group)
    return fold_of[group]


def grouped_folds(
    groups: np.ndarray, folds: int, seed: int, labels: np.ndarray | None = None, rows: str = "rows"
) -> list[Fold]:
    """Cross-validation folds from ``assign_folds``: every row is tested once."""
    fold_of = assign_folds(groups, folds, seed, labels, rows)
    return [Fold(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(folds)]


def given_fold(splits: Sequence[str] | None, table: str) -> Fold:
    """The one fold that a table's ``split`` column describes."""
    if splits is None:
        raise InputError(
            f"{table}: --split given needs a column named split, holding train, test and optionally validation."
        )
    parts = np.array(splits)
    for needed in ("train", "test"):
        if needed not in parts:
            found = ", ".join(f"{count:,} {name}" for name, count in Counter(splits).items())
            raise InputError(f"{table}: no row has the split {needed!r} (found {found}). Mark some so.")
    return Fold(*(np.flatnonzero(parts == name) for name in ("train", "test", "validation")))


def check_folds(folds: Sequence[Fold], labels: np.ndarray, classes: Sequence[str], split: str) -> None:
    """Refuse folds that have nothing to test, or that lack a class to learn from."""
    remedy = "Correct the split column." if split == "given" else "Add data, or change --folds or --split."
    for number, fold in enumerate(folds, 1):
        where = "The given split" if split == "given" else f"Fold {number} of the {split} split"
        if not len(fold.test):
            raise InputError(f"{where} is empty: it has nothing to test. {remedy}")
        counts = np.bincount(labels[fold.train], minlength=len(classes))
        if not counts.all():
            raise InputError(
                f"{where} has no training row labelled {classes[int(counts.argmin())]}. {remedy}"
            )
