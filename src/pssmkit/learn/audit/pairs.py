"""The checks that only a table of pairs needs."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import expit

from pssmkit.core.errors import count_of, some
from pssmkit.learn.dataset import Dataset
from pssmkit.learn.edges import Edges
from pssmkit.learn.estimators.baselines import LabelCounts
from pssmkit.learn.folds import pair_folds
from pssmkit.learn.results import Finding
from pssmkit.learn.splits import edges_of
from pssmkit.learn.targets import INTERACTION, called_above_half
from pssmkit.options.ppi import Method

_MOST_CULPRITS = 10


def audit_pairs(data: Dataset, method: Method) -> Iterator[Finding]:
    edges, ids = edges_of(data), data.samples.proteins.ids
    if data.draws_negatives:
        yield _sampling(method.sampling != "random")
    else:
        yield _culprits(edges, ids)
        yield _degrees(edges, method.seed)
        yield _order(edges, method.seed)
    if copies := [f"{ids[first]} = {ids[k]}" for k, first in enumerate(data.samples.copy) if first != k]:
        title = f"{count_of(len(copies), 'id')} for a protein already listed"
        text = f"Each counts as one protein in every split: {some(copies, 3)}."
        yield Finding("identical_proteins", "note", title, text, copies)
    if len(own := edges[edges.a == edges.b]):
        text = f"{own.labels.mean():.0%} of them are positive, which a model can learn without any biology."
        yield Finding("self_pairs", "note", f"{count_of(len(own), 'pair')} of a protein with itself", text)


def _culprits(edges: Edges, ids: list[str]) -> Finding:
    """Look for a rule 'this label if the pair has one of these proteins, and the other if not'."""
    rules = [(*_greedy_rule(edges, label), label) for label in (0, 1)]
    accuracy, chosen, label = max(rules, key=lambda rule: rule[0])
    guess = max(edges.labels.mean(), 1 - edges.labels.mean())
    if 1 - accuracy > (1 - guess) / 2:
        text = (
            f"No rule was found that names up to {_MOST_CULPRITS} proteins and halves the errors of guessing."
        )
        return Finding("few_proteins", "ok", "No handful of proteins explains the labels", text)
    names, word = [ids[protein] for protein in chosen], ("negative", "positive")
    covered = (np.isin(edges.a, chosen) | np.isin(edges.b, chosen))[edges.labels == label].mean()
    return Finding(
        "few_proteins",
        "warning",
        f"The labels are explained by {count_of(len(names), 'protein')}",
        f"{covered:.1%} of the {word[label]} pairs contain {' or '.join(names)}. Calling those pairs "
        f"{word[label]} and all others {word[1 - label]} is right {accuracy:.1%} of the time, with no sequence "
        "at all. A model need only recognise these proteins, so its score says little about interactions. "
        f"Spread the {word[label]} pairs over more proteins.",
    )


def _greedy_rule(edges: Edges, label: int) -> tuple[float, list[int]]:
    gains = np.where(edges.labels == label, 1, -1)
    correct, chosen = int((gains < 0).sum()), []
    for _ in range(min(_MOST_CULPRITS, max(1, edges.proteins // 20))):
        by_protein = np.bincount(np.r_[edges.a, edges.b], np.r_[gains, gains * (edges.a != edges.b)])
        if by_protein[best := int(by_protein.argmax())] < max(3, 0.01 * len(edges)):
            break
        chosen.append(best)
        correct += int(by_protein[best])
        gains[(edges.a == best) | (edges.b == best)] = 0
    return correct / len(edges), chosen


def _degrees(edges: Edges, seed: int) -> Finding:
    only_negative, only_positive = (edges.seen & (edges.degrees[::-1] == 0)).sum(axis=1)
    text = (
        f"Of {edges.seen.sum():,} proteins, {only_positive:,} occur only in positive pairs and "
        f"{only_negative:,} only in negative ones."
    )
    if _cross_validated(_count_labels, edges, seed) < 0.6 + _noise(edges):
        return Finding("degree_bias", "ok", "Remembering proteins does not give the labels away", text)
    advice = (
        " Counting each protein's training labels then scores well on a random split, with no sequence. Compare the "
        "model with that baseline, not with 50%, and judge new proteins by a split that holds them out."
    )
    return Finding("degree_bias", "warning", "Remembering proteins gives the labels away", text + advice)


def _count_labels(train: Edges, test: Edges) -> np.ndarray:
    return LabelCounts(train).probabilities(None, np.arange(train.proteins), test.a, test.b)


def _order(edges: Edges, seed: int) -> Finding:
    auroc = _cross_validated(_count_sides, edges, seed)
    text = (
        f"The column in which each protein stands predicts the label with AUROC {auroc:.2f}; 0.50 is chance."
    )
    if auroc < 0.55 + _noise(edges):
        return Finding("order_bias", "ok", "The order within a pair does not give the label away", text)
    advice = " A model on concatenated vectors learns this, and fails once the columns are swapped. The default cannot."
    return Finding("order_bias", "warning", "The order within a pair gives the label away", text + advice)


def _count_sides(train: Edges, test: Edges) -> np.ndarray:
    """What the column adds, given the protein: nothing if it takes the same sides under both labels."""
    counts = np.zeros((2, 2, train.proteins))
    for side, proteins in enumerate((train.a, train.b)):
        np.add.at(counts[side], (train.labels, proteins), 1)
    usual = (counts.sum(axis=1) + 1e-3) / (counts.sum(axis=(0, 1)) + 2e-3)
    shares = (counts + usual[:, None]) / (counts.sum(axis=0) + 1)
    evidence = np.log(shares[:, 1] / shares[:, 0]).round(2)
    return expit(evidence[0, test.a] + evidence[1, test.b])


def _sampling(balanced: bool) -> Finding:
    how = (
        "Each protein has as many negatives as positives (times the ratio), so hubs give nothing away."
        if balanced
        else "Proteins were paired at random, so a model can score well just by recognising hubs."
    )
    text = f"The table has only positives. {how} Some drawn pairs may in truth interact."
    return Finding(
        "sampled_negatives", "note" if balanced else "warning", "The negatives were drawn, not observed", text
    )


def _cross_validated(rule: Callable[[Edges, Edges], np.ndarray], edges: Edges, seed: int) -> float:
    """The rule's AUROC."""
    scores = np.full(len(edges), 0.5)
    for fold in pair_folds(edges, min(5, len(np.unique(edges.keys))), seed):
        if edges[fold.train].has_both_labels:
            scores[fold.test] = rule(edges[fold.train], edges[fold.test])
    return INTERACTION.measure(edges.labels, called_above_half(scores))["auroc"] or 0.0


def _noise(edges: Edges) -> float:
    """About two standard errors of an AUROC."""
    return 0.8 / np.sqrt(np.bincount(edges.labels).min())
