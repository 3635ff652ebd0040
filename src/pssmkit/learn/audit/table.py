"""The checks that need only the table and the profiles. train makes them too."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pssmkit.core.errors import count_of, some
from pssmkit.learn.audit.pairs import audit_pairs
from pssmkit.learn.dataset import Dataset
from pssmkit.learn.design import Design
from pssmkit.learn.flags import flag_lines, flagged_proteins
from pssmkit.learn.metrics import measure_classes
from pssmkit.learn.results import Finding
from pssmkit.learn.targets import Classes, Number
from pssmkit.options.labelled import Labelled
from pssmkit.options.ppi import Paired

TELLING_AUROC = 0.65


def audit_table(data: Dataset, design: Design, request: Labelled | Paired) -> Iterator[Finding]:
    if isinstance(request, Paired):
        yield from audit_pairs(data, request)
    yield from _repeats(data)
    if isinstance(data.target, Classes) and not data.draws_negatives:
        yield from _balance(data, data.target)
        yield from _origins(data)
    yield from _coverage(data, design)


def names_by_identity(data: Dataset, identity: np.ndarray, rows: np.ndarray) -> list[str]:
    """These rows, with those of one identity joined as in ``a = b``."""
    names = defaultdict(dict)  # type: ignore[var-annotated]
    for same, name in zip(identity[rows].tolist(), data.samples.take(rows).names(), strict=True):
        names[same][name] = None
    most = 1 if data.samples.unit == "pair" else None  # its other name is the same pair, turned round
    return list(dict.fromkeys(" = ".join(list(each)[:most]) for each in names.values()))


def _repeats(data: Dataset) -> Iterator[Finding]:
    unit = data.samples.unit
    identity = np.unique(data.samples.identity, return_inverse=True)[1]
    label = np.unique(data.labels, axis=0, return_inverse=True)[1].ravel()
    first = np.unique(identity * (label.max() + 1) + label, return_index=True)[1]
    contested = np.bincount(identity[first]) > 1
    if not contested.any():
        yield Finding(
            "contradictions", "ok", f"No {unit} has two labels", "Rows were compared by content, not by id."
        )
    else:
        names = names_by_identity(data, identity, np.flatnonzero(contested[identity]))
        title = (
            f"{count_of(int(contested.sum()), unit)} with {'both' if unit == 'pair' else 'different'} labels"
        )
        text = f"No model can get all their rows right. They are kept as given: {some(names, 3)}."
        if isinstance(data.target, Classes) and unit != "pair":
            text += " For classes that overlap, use --multi-label."
        yield Finding(
            "contradictions", "note" if isinstance(data.target, Number) else "warning", title, text, names
        )
    if not (repeats := len(data) - len(first)):
        yield Finding(
            "duplicates", "ok", f"No {unit} is listed twice", "Rows were compared by content, not by id."
        )
        return
    later = np.setdiff1d(np.arange(len(data)), first)
    names = names_by_identity(data, identity, np.flatnonzero(np.isin(identity, identity[later])))
    text = (
        f"They repeat an earlier {unit}, and count again in the figures: {some(names, 3)}. Copies share a fold, "
        "unless a given split or a preset parts them."
    )
    level = "warning" if repeats > 0.01 * len(data) else "note"
    yield Finding("duplicates", level, count_of(repeats, "duplicate row"), text, names)  # type: ignore[arg-type]


def _balance(data: Dataset, target: Classes) -> Iterator[Finding]:
    sizes, paired = np.bincount(data.labels), data.samples.unit == "pair"
    if sizes.max() < (1.85 if paired else 3) * sizes.min():
        return
    text = f"Most {data.samples.unit}s are of the class {target.classes[sizes.argmax()]}, so go by MCC and AUPRC "
    text += "rather than accuracy."
    if not paired:
        text += " Rare classes get more weight in training, and are predicted from a lower probability."
    yield Finding("balance" if paired else "imbalance", "note", "The classes differ in size", text)


def _origins(data: Dataset) -> Iterator[Finding]:
    """Positives and negatives are often searched at different times, or with different tools."""
    ways: dict[object, int] = {}
    way = np.array([ways.setdefault((p.origin, p.no_hits), len(ways)) for p in data.samples.proteins])
    way = way[data.samples.members].max(axis=1)
    counts = np.zeros((len(ways), data.labels.max() + 1))
    np.add.at(counts, (way, data.labels), 1)
    shares = counts[way] / counts[way].sum(axis=1, keepdims=True)
    if len(ways) > 1 and (auroc := measure_classes(data.labels, shares)["auroc"] or 0) >= TELLING_AUROC:
        text = (
            f"The way a profile was made, and whether it had any hit, predicts its label with an AUROC of {auroc:.3f}. "
            "The model may be learning that. Build all profiles in one run, against one database."
        )
        yield Finding("origin", "warning", "The classes' profiles were not made alike", text)


def _coverage(data: Dataset, design: Design) -> Iterator[Finding]:
    flagged = flagged_proteins(data.samples, flag_lines(data.samples, design.rows))
    if hitless := flagged.pop("no_hits", None):
        text = (
            f"Their profiles say no more than their sequences: {some(hitless)}. A larger database finds more."
        )
        level = "warning" if 2 * len(hitless) > len(data.samples.proteins) else "note"
        yield Finding("no_hits", level, f"{count_of(len(hitless), 'protein')} had no hits", text, hitless)  # type: ignore[arg-type]
    if short := list(dict.fromkeys(id for ids in flagged.values() for id in ids)):
        text = (
            f"{count_of(len(short), 'protein')} too short for a descriptor, or with gaps in your table: {some(short)}. "
            "They are kept, and take the training mean for what they lack."
        )
        yield Finding("short_proteins", "warning", "Some values are missing", text, short)
    if embedding := design.recipe.embedding:
        text = (
            f"{embedding['name']} was trained on public sequences, very likely these or their homologues too, though "
            "not on their labels. No split undoes that, so figures with the embedding can be high for novel proteins."
        )
        yield Finding("language_model", "note", "The language model has seen the test sequences", text)
    if design.left_out:
        text = f"These profiles are too short, or lack the residues, for {some(design.left_out, 12)}."
        yield Finding("left_out", "note", "Some descriptors were left out", text, design.left_out)
    if data.unlabelled:
        text = f"{count_of(len(data.unlabelled), 'profile')} had no label, and took no part: {some(data.unlabelled)}."
        yield Finding("unlabelled", "note", "Some profiles are not used", text)
