"""A request's labelled rows, read and checked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pssmkit.align.homology import Homology, find_homologues
from pssmkit.core.errors import InputError, UsageError
from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables import labelled_inputs, read_labels, read_pairs
from pssmkit.learn.inputs import input_paths, own_table, table_paths, training_proteins
from pssmkit.learn.recipe import check_training_origins
from pssmkit.learn.samples import Pairs, Samples, listed_samples
from pssmkit.learn.targets import INTERACTION, Classes, MultiLabel, Number, Target
from pssmkit.options import Compute
from pssmkit.options.labelled import Classified, Labelled
from pssmkit.options.ppi import Paired
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log

_FEWEST_PAIRS_OF_A_LABEL = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Rows in the table's order."""

    name: str
    summary: str
    """Which columns were read."""
    samples: Samples
    target: Target
    labels: np.ndarray
    splits: np.ndarray | None
    """train, validation or test, if the table says."""
    table: Features | None
    """The user's own numbers."""
    every_residue: bool = False
    unlabelled: list[str]
    """Proteins that have a profile but no row."""
    compute: Compute

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def homology(self) -> Homology:
        return find_homologues(self.samples.proteins, self.compute)

    @property
    def draws_negatives(self) -> bool:
        return isinstance(self.samples, Pairs) and bool(self.labels.all())

    def take(self, rows: np.ndarray) -> "Dataset":
        splits = None if self.splits is None else self.splits[rows]
        return replace(self, samples=self.samples.take(rows), labels=self.labels[rows], splits=splits)


def read_dataset(request: Labelled | Paired) -> Dataset:
    """The tables are read first, so that a fault in them costs no search, nor does a protein that they leave out."""
    proteins = training_proteins(request)
    outline = proteins.outline()
    read = _pairs if isinstance(request, Paired) else _labelled
    found = read(request, outline)  # type: ignore[arg-type]
    table, samples = own_table(request, outline), found.pop("samples")
    samples = replace(samples, proteins=ProfileSet(proteins.complete(samples.proteins)))
    if request.descriptors != []:
        check_training_origins(samples.proteins, request.force)
    labelled = set(samples.proteins.ids)
    return Dataset(
        **found,
        samples=samples,
        table=table,
        unlabelled=[id for id in outline.ids if id not in labelled],
        compute=request.compute,
    )


def _read_tables(request: Labelled | Paired, read: Callable[..., Any], given: Any) -> tuple[list[Any], dict]:
    """The table, then the test table if there is one; and what they say together."""
    options = {"tables": request, "problems": Problems(request.on_error)}
    tables = [read(given, negatives=getattr(request, "negatives", None), **options)]
    splits = tables[0].splits
    if request.test is not None:
        tables.append(read(request.test, **options))
        if "test" in (splits or ()):
            raise UsageError(f"{tables[0].name} already has rows marked test. Leave out --test.", "test")
        splits = [*(splits or ["train"] * len(tables[0])), *["test"] * len(tables[1])]
    summary = " ".join(table.summary for table in tables)
    for path in filter(
        Path.is_file, map(Path, request.files())
    ):  # a report is shared, but not its author's folders
        summary = summary.replace(str(path), path.name)
    return tables, {
        "name": " and ".join(table.name for table in tables),
        "summary": summary,
        "splits": None if splits is None else np.array(splits, object),
    }


def _labelled(request: Labelled, profiles: ProfileSet) -> dict[str, Any]:
    classified = isinstance(request, Classified)
    kind: Any = "number" if not classified else "multi-label" if request.multi_label else "class"  # type: ignore[attr-defined]
    given = request.labels
    if given is None:
        given = labelled_inputs(
            input_paths(request), [*table_paths(request, "negatives", "test"), request.db], request
        )
    tables, found = _read_tables(
        request, lambda source, **k: read_labels(source, profiles, target=kind, **k), given
    )
    if len({table.sites is None for table in tables}) > 1:
        raise InputError(
            f"Only one of {found['name']} has positions. Give them in both or in neither.", "test"
        )
    labels = [label for table in tables for label in table.labels]
    if not labels:
        raise InputError(f"{found['name']}: it has no usable row.", "labels")
    sites = None if tables[0].sites is None else [site for table in tables for site in table.sites]
    target: Target
    if not isinstance(request, Classified):
        target, values = Number.read(labels, found["name"])
    elif request.multi_label:
        target, values = MultiLabel.read(labels, found["name"])
    else:
        trained = np.ones(len(labels), bool) if found["splits"] is None else found["splits"] != "test"
        target, values = Classes.read(labels, found["name"], request.positive, trained)
    samples = listed_samples(profiles, [id for table in tables for id in table.proteins], sites)
    return found | {
        "samples": samples,
        "target": target,
        "labels": values,
        "every_residue": tables[0].per_residue,
    }


def _pairs(request: Paired, profiles: ProfileSet) -> dict[str, Any]:
    tables, found = _read_tables(
        request, lambda source, **k: read_pairs(source, profiles, **k), request.pairs
    )
    name = found["name"]
    labels = np.concatenate([np.ones(len(t), np.int8) if t.labels is None else t.labels for t in tables])
    negatives, positives = np.bincount(labels, minlength=2)
    if negatives and not positives:
        raise InputError(
            f"{name}: it has one class only: no pair is labelled 1. Add pairs that interact.", "pairs"
        )
    if positives < _FEWEST_PAIRS_OF_A_LABEL or 0 < negatives < _FEWEST_PAIRS_OF_A_LABEL:
        raise InputError(
            f"{name}: {positives:,} positive and {negatives:,} negative pairs are too few to learn from.",
            "pairs",
        )
    if negatives and request.negative_ratio != 1:
        raise UsageError(
            f"{name} has negatives, so none are drawn. Leave out --negative-ratio.", "negative_ratio"
        )
    if not negatives and tables[0].labels is None:
        log.info(f"{name}: there are no labels, so all pairs are positives and negatives are drawn.")
    elif not negatives:
        log.warning(f"{name}: there is one class only, the positives, so negatives are drawn.")
    elif request.sampling and not request.preset:
        log.warning(f"{name} has negatives, so --sampling is not used.")
    a, b = [id for table in tables for id in table.a], [id for table in tables for id in table.b]
    samples = Pairs.named(profiles, a, b, name)
    if not np.ptp(samples.identity):
        raise InputError(f"{name}: all its rows are the same pair, which is too few to learn from.", "pairs")
    return found | {"samples": samples, "target": INTERACTION, "labels": labels}
