"""The checks that need the folds, and what the model scored on them."""

from collections.abc import Iterator

import numpy as np

from pssmkit.core.errors import count_of, some
from pssmkit.learn.audit.table import TELLING_AUROC, names_by_identity
from pssmkit.learn.metrics import MEASURES
from pssmkit.learn.results import Finding, Result
from pssmkit.learn.splits import Division, missing_classes

_FEW_PAIRS = 200
_FEW_OF_A_CLASS = 10


def audit_folds(division: Division, result: Result) -> Iterator[Finding]:
    yield from _overlap(division)
    if "nearest_in_training" in result.columns and division.split != "position":
        yield from _homologues(division, result)
    yield from _sizes(division, result)
    yield from _baselines(result)
    yield from _unused_rows(division)


def _overlap(division: Division) -> Iterator[Finding]:
    data, unit = division.data, division.data.samples.unit
    same = data.samples.identity if division.split == "position" else data.samples.random_groups
    shared = np.concatenate(
        [fold.test[np.isin(same[fold.test], same[fold.train])] for fold in division.folds]
    )
    if len(shared):
        rows = np.r_[shared, np.setdiff1d(np.flatnonzero(np.isin(same, same[shared])), shared)]
        names = names_by_identity(data, same, rows)
        text = (
            f"{count_of(len(shared), 'test row')} of the {division.split} split can be found in training, letter "
            f"for letter: {some(names)}. The model has seen their labels, which inflates every figure."
        )
        text += " --drop-shared takes them out of training." * (unit != "pair")
        yield Finding("overlap", "warning", f"Test {unit}s are also in training", text, names)
    elif unit != "pair":
        yield Finding(
            "overlap", "ok", f"No {unit} is in both training and test", "They were compared by content."
        )


def _homologues(division: Division, result: Result) -> Iterator[Finding]:
    nearest = dict(zip(result.keys["id"], result.columns["nearest_in_training"], strict=True))
    method = division.data.homology.method
    if close := [id for id, kind in nearest.items() if kind == "homologue"]:
        text = (
            f"{len(close):,} of the {len(nearest):,} test proteins have a homologue in training ({method}). "
            "For new families, go by --split cluster."
        )
        level = "warning" if len(close) > len(nearest) / 10 else "note"
        yield Finding("homologues", level, "Homologues are on both sides of the split", text, close)  # type: ignore[arg-type]
    elif "identical" not in nearest.values():
        yield Finding(
            "homologues", "ok", "No test protein has a homologue in training", f"Sought by {method}."
        )


def _sizes(division: Division, result: Result) -> Iterator[Finding]:
    data, rows = division.data, len(result.labels)
    if data.samples.unit != "pair":
        tested = data.target.counts(result.labels)
        if few := [f"{name} ({count})" for name, count in tested.items() if count < _FEW_OF_A_CLASS]:
            text = f"Under {_FEW_OF_A_CLASS} {data.samples.unit}s were tested of {some(few)}, so the figures are rough."
            yield Finding("small_classes", "note", "Some classes are very small", text, few)
        return
    if rows < _FEW_PAIRS:
        text = f"Chance alone can move its accuracy by up to {100 / np.sqrt(rows):.0f} points."
        yield Finding("few_pairs", "note", f"The {division.split} split tests only {rows} pairs", text)
    if lopsided := sum(bool(missing_classes(data, fold.test)) for fold in division.folds):
        text = f"{lopsided} folds of the {division.split} split test one label only. Distrust it."
        yield Finding("one_label_folds", "warning", "Some folds lack a class", text)


def _baselines(result: Result) -> Iterator[Finding]:
    measure, means = result.target.headline[0], result.baseline_means
    if (model := result.mean[measure]) is None:
        return
    others = {name: metrics[measure] or 0.0 for name, metrics in means.items()}
    start = f"On the {result.split} split its {MEASURES[measure].title} is {model:.3f}, and that of "
    rules = [name for name in ("label_counting", "protein_length", result.target.constant) if name in others]
    best = max(rules, key=others.__getitem__)
    if model <= others[best] + (0.005 if best == "label_counting" else 0.02):
        title = f"The model is no better than the baseline {best.replace('_', ' ')}"
        yield Finding("baseline", "warning", title, f"{start}the baseline {others[best]:.3f}.")
    elif (length := others.get("protein_length")) is not None:
        text = f"{start}length alone {length:.3f}."
        if length >= (TELLING_AUROC if measure == "auroc" else 0.1):
            text += " If that comes from how the examples were collected, it will not hold for new proteins."
            yield Finding("length", "note", "Protein length tells much about the label", text)
        else:
            yield Finding("length", "ok", "Protein length does not explain the labels", text)
    if (swapped := others.get("swapped_columns", model)) < model - 0.03:
        text = f"{start}the same pairs written (B, A) {swapped:.3f}."
        yield Finding("swapped_columns", "warning", "The model depends on the order within a pair", text)


def _unused_rows(division: Division) -> Iterator[Finding]:
    data, folds = division.data, division.folds
    if data.samples.unit == "pair":
        return
    if unused := len(folds[0].validation):
        text = f"Tuning is by cross-validation within train, so the {unused:,} validation rows took no part."
        yield Finding("validation", "note", "The validation rows are not used", text)
    if dropped := len(data) - min(len(fold.train) + len(fold.test) + len(fold.validation) for fold in folds):
        kin = "homologues" if division.split == "cluster" else "copies"
        text = f"Up to {dropped:,} {data.samples.unit}s were kept out of a fold's training, as {kin} of test proteins."
        yield Finding("dropped", "note", "Some rows were taken out of training", text)
