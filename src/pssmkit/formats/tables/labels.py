"""Tables and FASTA files that give a label to each protein, to listed sites, or to every residue."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, UsageError
from pssmkit.core.ids import IdIndex
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.document import Document
from pssmkit.formats.tables import positions, targets
from pssmkit.formats.tables.databases import explain_sites
from pssmkit.formats.tables.label_columns import named_labels, position_and_labels
from pssmkit.formats.tables.site_words import Site
from pssmkit.formats.tables.sites import given_position
from pssmkit.formats.tables.sources import open_table
from pssmkit.formats.tables.subjects import subjects
from pssmkit.formats.tables.table import ColumnUse, Table, counted
from pssmkit.formats.tables.targets import Target
from pssmkit.formats.tables.words import SPLITS
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log


@dataclass(frozen=True, eq=False)
class Labels:
    """One row per labelled protein, site or residue."""

    name: str
    """The file, for messages."""
    proteins: list[str]
    labels: list[Any]
    """Class names, with every spelling of yes and no made "1" and "0"; or floats; or tuples of class names."""
    sites: list[Site] | None = None
    """Shifted by the offset, and checked against the proteins."""
    per_residue: bool = False
    """Whether the sites are all the residues that have a label, rather than a list."""
    splits: list[str] | None = None
    summary: str = ""
    """One line: the columns used and ignored, and the rows of each label."""
    columns: Sequence[ColumnUse] = ()

    def __len__(self) -> int:
        return len(self.proteins)

    def by_id(self, index: IdIndex, values: Sequence[Any]) -> dict[str, Any]:
        """One of ``values`` for each protein, under its own id. Rows that disagree are an error."""
        found: dict[str, Any] = {}
        for at, value in zip(index.locate(self.proteins, self.name).tolist(), values, strict=True):
            if found.setdefault(index.ids[at], value) != value:
                raise InputError(f"{self.name}: {index.ids[at]} has two different labels. Keep one.")
        return found


def read_labels(
    source: Any,
    proteins: ProfileSet | None = None,
    *,
    negatives: Any = None,
    target: Target = "class",
    tables: Tables = Tables(),
    problems: Problems | None = None,
    others: bool = False,
) -> Labels:
    """Read labels from a file, a DataFrame, a mapping, rows, or a list of ``Path`` or ``Document``.

    With ``negatives``, the two list the positive and the negative proteins or sites. With ``others``,
    rows of proteins that are not among ``proteins`` are expected, and only counted.
    """
    if isinstance(source, Labels):
        return source
    if target != "class" and (negatives is not None or tables.other_sites):
        option = "--other-sites" if tables.other_sites else "--negatives"
        raise UsageError(f"Positives and negatives are two classes, one to a row. Leave out {option}.")
    if negatives is not None and tables.other_sites:
        raise UsageError("The negatives come from one place. Give --negatives or --other-sites, not both.")
    listed = negatives is not None or tables.other_sites
    files = [(each, "labels", "1" if listed else None) for each in _files(source)]
    files += [] if negatives is None else [(each, "negatives", "0") for each in _files(negatives)]
    parts = []
    for given, name, default in files:
        table = open_table(
            given, proteins, tables, problems, name=name, holds="position" if listed else "label"
        )
        table.expects_others = others
        parts.append(_read(table, target, default))
        log.info(parts[-1].summary)
    labels = parts[0] if len(parts) == 1 else _together(parts)
    if not labels:
        raise InputError(f"{labels.summary} It has no usable row.")
    return labels


def _files(source: Any) -> list[Any]:
    several = isinstance(source, list) and source and isinstance(source[0], os.PathLike | Document)
    return source if several else [source]


def _read(table: Table, target: Target, default: str | None) -> Labels:
    explain_sites(table)
    position = given_position(table)
    table.given("protein")
    columns = named_labels(table, target, default is not None)
    split = table.splits()
    rows = subjects(table, has_sites=position is not None, in_order=default is None)
    if not table.keep.any():
        return Labels(table.name, [], [], summary=table.summary("no row"))
    position, columns, letters = position_and_labels(
        table, rows, position, columns, target, default is not None
    )
    if not columns and default is None:
        raise table.column_error("it needs a label. Give one with --column label=HEADER.")
    splits = table.split_values(split)
    per_residue = (
        len(columns) == 1
        and not position
        and targets.is_per_residue(table, columns[0], rows.residues, target)
    )
    places = None
    if per_residue:
        if target == "multi-label":
            raise InputError(f"{table.name}: it gives one label to each residue. Leave out --multi-label.")
        row, numbers, labels = targets.residue_labels(table, columns[0], rows.names, rows.residues, target)
        places = positions.Places(row, numbers, np.zeros_like(row), np.zeros_like(row))
    else:
        labels = (
            targets.row_labels(table, columns, target) if columns else np.full(len(table), default, object)
        )
        if position:
            places = positions.checked_places(
                table, position, letters, rows.names, rows.residues, rows.padding
            )
        row = np.flatnonzero(table.keep) if places is None else places.row
        labels = labels[row]
        _refuse_contradiction(table, labels, default)
    sites = None if places is None else places.sites()
    if table.tables.other_sites:
        if places is None or sites is None or per_residue or places.mutant.any():
            raise InputError(
                f"{table.name}: it is no list of sites. Leave out --other-sites.", field="other_sites"
            )
        others = positions.other_sites(table, places, labels == "1", rows.residues)
        row, labels = np.r_[row, others.row], np.r_[labels, np.full(len(others), "0", object)]
        sites += others.sites()
    elif target == "multi-label" and sites is None:
        row, labels = _one_row_per_protein(table, rows.names.each()[row], row, labels)
    noun = "protein" if sites is None else "residue" if per_residue else "site"
    return Labels(
        table.name,
        rows.names.each()[row].tolist(),
        labels.tolist(),
        sites,
        per_residue,
        None if splits is None else splits[row].tolist(),
        table.summary(_described(labels.tolist(), "row" if noun == "protein" else noun, target)),
        table.uses(),
    )


def _refuse_contradiction(table: Table, labels: np.ndarray, default: str | None) -> None:
    allowed = {"0"} if default == "0" else {"0", "1"}
    if default is not None and (odd := set(labels.tolist()) - allowed):
        raise table.column_error(
            f"it should list the {'nega' if default == '0' else 'posi'}tives, but has the label {min(odd)}. Remove "
            "those rows, or use --column label=none."
        )


def _one_row_per_protein(
    table: Table, names: np.ndarray, rows: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A protein may have a row for each of its classes."""
    merged: dict[str, tuple[int, dict[str, None]]] = {}
    for name, row, classes in zip(names, rows.tolist(), labels, strict=True):
        merged.setdefault(name, (row, {}))[1].update(dict.fromkeys(classes))
    if len(merged) < len(rows):
        table.notes.append("the rows of one protein are joined")
    first = np.array([row for row, _ in merged.values()], np.intp)
    return first, np.fromiter((tuple(classes) for _, classes in merged.values()), object, len(merged))


def _described(labels: list[Any], noun: str, target: Target) -> str:
    if target == "number":
        return counted(len(labels), noun) + (
            f" (from {min(labels):.4g} to {max(labels):.4g})" if labels else ""
        )
    return counted(len(labels), noun, Counter(labels if target == "class" else chain.from_iterable(labels)))


def _together(parts: list[Labels]) -> Labels:
    """The rows of several files. Files named train and test give the split, if no column does."""
    summary = " ".join(part.summary for part in parts)
    name = " and ".join(part.name for part in parts)
    first, *others = parts = [part for part in parts if part] or parts
    for other in others:
        if (other.sites is None, other.per_residue) != (first.sites is None, first.per_residue):
            raise InputError(
                f"Only one of {first.name} and {other.name} has positions. Give both or neither."
            )
    named = [_split_in_name(part.name) for part in parts]
    if not any(part.splits for part in parts) and all(named) and len(set(named)) > 1:
        parts = [replace(part, splits=[split] * len(part)) for part, split in zip(parts, named, strict=True)]
        summary += (note := " The files' names give the split.")
        log.info(note.strip())
    return Labels(
        name,
        [protein for part in parts for protein in part.proteins],
        [label for part in parts for label in part.labels],
        None if first.sites is None else [site for part in parts for site in part.sites or ()],
        first.per_residue,
        [split for part in parts for split in part.splits or ()]
        if all(part.splits for part in parts)
        else None,
        summary,
        first.columns,
    )


def _split_in_name(name: str) -> str:
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+", Path(name).name)
    splits = {SPLITS[word] for word in map(str.lower, words) if word in SPLITS}
    return splits.pop() if len(splits) == 1 else ""
