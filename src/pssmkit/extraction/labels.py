"""The user's labels, written beside the features."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, UsageError, some
from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.document import PathLike, read_document
from pssmkit.formats.sequence_files import is_pipe
from pssmkit.formats.tables import Labels, Pairs, read_labels
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log


def read_any_labels(path: PathLike, profiles: ProfileSet, tables: Tables, problems: Problems) -> Labels:
    """Classes, unless the reader finds that they are measurements, or several classes to a row."""
    source = read_document(path) if is_pipe(path) else path
    try:
        return read_labels(source, profiles, tables=tables, problems=problems, others=True)
    except InputError as error:
        if error.field not in ("multi_label", "task"):
            raise
        target: Any = "multi-label" if error.field == "multi_label" else "number"
    return read_labels(source, profiles, target=target, tables=tables, problems=problems, others=True)


@dataclass(frozen=True)
class RowLabels:
    """Labels by key. A key that is listed several times gives its labels in turn, as its rows come."""

    name: str
    key: tuple[str, ...]
    """The columns that find a row's label."""
    keys: Sequence[tuple[Any, ...]]
    cells: dict[str, list[Any]]
    """``label``, and perhaps ``split``, for each of the keys."""

    @classmethod
    def of_pairs(cls, pairs: Pairs) -> "RowLabels":
        if pairs.labels is None:
            raise InputError(
                f"{pairs.name} has no labels. Name their column with --column label=HEADER, or leave out "
                "--pair-labels.",
                "pair_labels",
            )
        keys = list(zip(pairs.a, pairs.b, strict=True))
        return cls(pairs.name, ("protein_a", "protein_b"), keys, _cells(pairs.labels.tolist(), pairs.splits))

    @classmethod
    def of_table(cls, table: Labels, profiles: ProfileSet, sites: slice, *, libsvm: bool) -> "RowLabels":
        """``sites`` is the part of a table of sites that this shard writes."""
        cells = _cells(_numbers(table) if libsvm else _typed(table.labels), None if libsvm else table.splits)
        if table.sites is None:
            by_id = table.by_id(profiles.id_index, list(zip(*cells.values(), strict=True)))
            cells = {name: [row[k] for row in by_id.values()] for k, name in enumerate(cells)}
            return cls(table.name, ("id",), [(id,) for id in by_id], cells)
        ids = [profiles.ids[k] for k in profiles.id_index.locate(table.proteins[sites], table.name)]
        keys = [(id, site.position, site.mutant) for id, site in zip(ids, table.sites[sites], strict=True)]
        return cls(table.name, ("id", "position"), keys, {name: own[sites] for name, own in cells.items()})

    def labelled(self, ids: Iterable[str], problems: Problems) -> list[str]:
        """Those that have a label. The others are a problem."""
        ids, known = list(ids), {key[0] for key in self.keys}
        if missing := [id for id in ids if id not in known]:
            problems.report(f"{self.name}: no label for {some(missing)}. Add theirs.")
        return [id for id in ids if id in known]

    def join(self, batches: Iterable[Features]) -> Iterator[Features]:
        turns = None
        for batch in batches:
            columns = [batch.keys[name] for name in self.key]
            if "position" in self.key and "mutation" in batch.keys:
                columns.append([name[-1] for name in batch.keys["mutation"]])
            if turns is None:
                lines = defaultdict(list)
                for line, key in enumerate(self.keys):
                    lines[key[: len(columns)]].append(line)
                turns = {key: cycle(own) for key, own in lines.items()}
            found = [next(turns[key]) for key in zip(*columns, strict=True)]
            cells = {name: [own[line] for line in found] for name, own in self.cells.items()}
            yield replace(batch, keys=batch.keys | cells, labels=np.array(cells["label"]))


def _cells(labels: list[Any], splits: list[str] | None) -> dict[str, list[Any]]:
    return {"label": labels} | ({} if splits is None else {"split": splits})


def _typed(labels: list[Any]) -> list[Any]:
    """Numbers as numbers, so that Parquet and NPZ files hold them as such."""
    if isinstance(labels[0], tuple):
        return list(map(";".join, labels))
    if not isinstance(labels[0], str):
        return labels
    distinct = set(labels)
    if all(name.removeprefix("-").isdecimal() and len(name) < 10 for name in distinct):
        return list(map(int, labels))
    try:
        numbers = {name: float(name) for name in distinct if "_" not in name}
    except ValueError:
        return labels
    if len(set(filter(math.isfinite, numbers.values()))) < len(distinct):
        return labels
    return [numbers[name] for name in labels]


def _numbers(table: Labels) -> list[Any]:
    """LIBSVM takes no names, so classes are numbered in alphabetical order."""
    if isinstance(table.labels[0], tuple):
        raise UsageError(f"{table.name} gives some rows several classes. Write this table as .tsv.", "output")
    if not isinstance((labels := _typed(table.labels))[0], str):
        return labels
    classes = sorted(set(labels))
    log.info("Classes: " + ", ".join(f"{number} = {name}" for number, name in enumerate(classes)))
    return np.searchsorted(classes, labels).tolist()
