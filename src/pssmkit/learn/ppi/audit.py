"""Ways in which a table of pairs can make a model look better than it is."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import expit, logit

from pssmkit.core.errors import some
from pssmkit.learn.edges import Edges
from pssmkit.learn.metrics import measure
from pssmkit.learn.ppi.data import Dataset
from pssmkit.learn.ppi.splits import random_folds
from pssmkit.learn.results import Finding

_MOST_CULPRITS = 10


def count_labels(train: Edges, test: Edges) -> np.ndarray:
    """The baseline: add up both proteins' log ratios of positive to negative training pairs."""
    share = train.labels.mean()
    leaning = np.log((train.degrees[1] + share) / (train.degrees[0] + 1 - share)) - logit(share)
    return expit(logit(share) + np.where(train.seen, leaning, 0)[[test.a, test.b]].sum(axis=0))


def audit_pairs(data: Dataset, seed: int) -> Iterator[Finding]:
    edges, ids = data.edges, data.proteins.ids
    if data.sampler is None:
        yield _culprits(edges, ids)
        yield _degrees(edges, seed)
        yield _order(edges, seed)
        yield _contradictions(data)
        if not 0.35 < (share := edges.labels.mean()) < 0.65:
            text = f"Always giving the commoner answer scores {max(share, 1 - share):.1%}. Judge by MCC and AUPRC."
            yield Finding("balance", "note", f"{share:.1%} of the pairs are positive", text)
    else:
        yield _sampling(data.sampler.balanced)
    yield _duplicates(edges)
    if copies := [f"{first} = {other}" for first, other in data.copies]:
        title = f"{_count(len(copies), 'id')} for a protein already listed"
        text = f"Each counts as one protein in every split: {some(copies, 3)}."
        yield Finding("identical_proteins", "note", title, text, copies)
    if len(own := edges[edges.a == edges.b]):
        text = f"{own.labels.mean():.0%} of them are positive, which a model can learn without any biology."
        yield Finding("self_pairs", "note", f"{_count(len(own), 'pair')} of a protein with itself", text)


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
        f"The labels are explained by {_count(len(names), 'protein')}",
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
    accuracy, auroc = _cross_validated(count_labels, edges, seed)
    only_negative, only_positive = (edges.seen & (edges.degrees[::-1] == 0)).sum(axis=1)
    text = (
        f"Counting each protein's training labels, with no sequence, scores {accuracy:.1%} (AUROC {auroc:.2f}) "
        f"on a random split. Of {edges.proteins:,} proteins, {only_positive:,} occur only in positive pairs and "
        f"{only_negative:,} only in negative ones."
    )
    if auroc < 0.6 + _noise(edges):
        return Finding("degree_bias", "ok", "Remembering proteins does not give the labels away", text)
    advice = " Compare the model with that baseline, not with 50%, and judge new proteins by a protein split."
    return Finding("degree_bias", "warning", "Remembering proteins gives the labels away", text + advice)


def _order(edges: Edges, seed: int) -> Finding:
    _, auroc = _cross_validated(_count_sides, edges, seed)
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


def _contradictions(data: Dataset) -> Finding:
    edges = data.edges
    positive = edges.labels == 1
    _, rows, _ = np.intersect1d(edges.keys[positive], edges.keys[~positive], return_indices=True)
    if not len(rows):
        return Finding(
            "contradictions", "ok", "No pair has both labels", "Either order of a pair was checked."
        )
    listed = [f"{data.pairs.a[row]} with {data.pairs.b[row]}" for row in np.flatnonzero(positive)[rows]]
    text = f"No model can get both rows right. They are kept as given: {some(listed, 3)}."
    return Finding("contradictions", "warning", f"{_count(len(rows), 'pair')} with both labels", text, listed)


def _duplicates(edges: Edges) -> Finding:
    if not (repeats := len(edges) - len(edges.distinct())):
        return Finding("duplicates", "ok", "No pair is listed twice", "Either order of a pair was checked.")
    return Finding(
        "duplicates",
        "warning" if repeats > 0.01 * len(edges) else "note",
        f"{_count(repeats, 'duplicate row')}",
        "They repeat an earlier pair, in the same or the reverse order, and count again in the figures. "
        "Copies share a fold, except in a preset's random split and in a given split.",
    )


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


def _cross_validated(
    rule: Callable[[Edges, Edges], np.ndarray], edges: Edges, seed: int
) -> tuple[float, float]:
    """Accuracy and AUROC."""
    scores = np.full(len(edges), 0.5)
    for fold in random_folds(edges, min(5, len(np.unique(edges.keys))), seed):
        if edges[fold.train].has_both_labels:
            scores[fold.test] = rule(edges[fold.train], edges[fold.test])
    measured = measure(edges.labels, np.column_stack([1 - scores, scores]))
    return measured["accuracy"] or 0.0, measured["auroc"] or 0.0


def _noise(edges: Edges) -> float:
    """About two standard errors of an AUROC."""
    return 0.8 / np.sqrt(np.bincount(edges.labels).min())


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
