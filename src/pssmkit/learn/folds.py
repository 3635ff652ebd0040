"""Dividing rows into folds. Rows and groups arrive as arrays of numbers."""

from dataclasses import dataclass, field

import numpy as np

from pssmkit.align.homology import Homology
from pssmkit.core.errors import InputError
from pssmkit.learn.edges import Edges
from pssmkit.options.learning import check_fold_count


@dataclass(frozen=True, eq=False)
class Fold:
    """Row numbers. A model is fitted to ``train``, may be tuned on ``validation``, and scores ``test``."""

    train: np.ndarray
    test: np.ndarray
    validation: np.ndarray = field(default_factory=lambda: np.zeros(0, np.intp))


def assign_folds(
    groups: np.ndarray, folds: int, seed: int, labels: np.ndarray | None = None, rows: str = "rows"
) -> np.ndarray:
    """Each row's fold. A group stays whole, and folds get about equal numbers of each label.

    ``rows`` says what the groups are, for the message that there are too few.
    """
    check_fold_count(folds)
    names, group = np.unique(groups, return_inverse=True)
    if len(names) < folds:
        raise InputError(
            f"There are only {len(names)} {rows}, too few for {folds} folds. Lower --folds.", "folds"
        )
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


def pair_folds(edges: Edges, folds: int, seed: int) -> list[Fold]:
    """Every pair is tested once. Repeats of a pair, in either order, share a fold."""
    return grouped_folds(edges.keys, folds, seed, edges.labels, "distinct pairs")


def protein_folds(edges: Edges, folds: int, seed: int, homology: Homology | None = None) -> list[Fold]:
    """Each fold tests the pairs within one group of proteins, and trains on pairs that avoid the group.

    With ``homology``, families stay together, and training also avoids the group's homologues.
    """
    units = np.arange(edges.proteins) if homology is None else homology.clusters(folds)
    group = np.full(edges.proteins, -1)
    what = "proteins" if homology is None else "clusters of homologues"
    group[edges.seen] = assign_folds(units[edges.seen], folds, seed, rows=what)
    # Other pairs fall within a group one time in `folds`. Self-pairs and pairs within a family always do, and
    # they are the easy ones, so they are thinned to the same rate.
    _, pair = np.unique(edges.keys, return_inverse=True)
    drawn = np.random.default_rng([seed, 1]).random(len(edges))[pair] < 1 / folds
    testable = (units[edges.a] != units[edges.b]) | drawn
    result = []
    for held in (group == k for k in range(folds)):
        barred = held if homology is None else homology.relatives(held)
        train, test = ~barred[edges.a] & ~barred[edges.b], held[edges.a] & held[edges.b] & testable
        result.append(Fold(np.flatnonzero(train), np.flatnonzero(test)))
    return result
