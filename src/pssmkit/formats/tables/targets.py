"""What a column of labels says: a class, a number, several classes, or one of these for each residue."""

import re
import unicodedata
from collections.abc import Callable
from statistics import median
from typing import Any, Literal

import numpy as np

from pssmkit.core.errors import InputError, some
from pssmkit.formats.tables.column import Column
from pssmkit.formats.tables.fasta_fields import LABEL_LINE
from pssmkit.formats.tables.residues import Residues
from pssmkit.formats.tables.table import Table
from pssmkit.formats.tables.words import MISSING, binary, number, plain_number
from pssmkit.runtime.progress import log

Target = Literal["class", "number", "multi-label"]

_DIGITS: dict[int | None, str] = {0: "0", 1: "1"}
_ITEM = re.compile(r"[^\s,;\[\]'\"]+")


def could_be(column: Column, target: Target) -> bool:
    """Whether the column holds the kind of label that is wanted."""
    if target == "number":
        return column.share(number) > 0.5 and column.share(binary) < 1
    if len(column.filled) < 2:
        return column.share(binary) == 1
    if column.share(number) > 0.5:
        return not _is_continuous(column)
    varied = len(column.filled) > max(10, 0.9 * len(column.codes))
    return (
        not varied
        or _one_per_residue(column.sample, False)
        or (target == "multi-label" and bool(_joiner(column)))
    )


def _is_continuous(column: Column) -> bool:
    if column.share(number) < 0.9 or len(column.filled) < 3:
        return False
    mostly_distinct = 2 * len(column.filled) > len(column.codes)
    if any(not value.is_integer() for value in map(number, column.sample) if value is not None):
        return len(column.filled) > 10 or mostly_distinct
    return len(column.filled) > 20 and mostly_distinct and not _one_per_residue(column.sample, False)


def _joiner(column: Column) -> str | None:
    """The mark that joins several classes in a cell: what it joins also stands alone, or in another place."""
    for mark in ";|,":
        lists = [
            [part.strip().lower() for part in cell.split(mark)] for cell in column.filled if mark in cell
        ]
        heads = {cell.partition(mark)[0].strip().lower() for cell in column.filled}
        alone = {cell.lower() for cell in column.filled}
        if column.share(number) < 0.9 and any(
            (parts[0] in alone and parts[1] and mark == ";") or heads.intersection(parts[1:])
            for parts in lists
        ):
            return mark
    return None


def row_labels(table: Table, columns: list[Column], target: Target) -> np.ndarray:
    """Each row's class, number or tuple of classes."""
    column = columns[0]
    if target == "number":
        _refuse_thousands(table, column)
        return table.values(column, "label", number, "a number")
    if target == "multi-label":
        return _flags(table, columns) if len(columns) > 1 else _lists(table, column)
    if mark := _joiner(column):
        example = next(cell for cell in column.filled if mark in cell)
        raise InputError(
            f"{table.name}: {column.title} gives some rows several classes, as in {example[:60]!r}. Keep one class "
            "per row, or use --multi-label.",
            field="multi_label",
        )
    if _is_continuous(column):
        raise InputError(
            f"{table.name}: {column.title} holds {len(column.filled):,} different numbers ({some(column.filled[:3])}), "
            "which are measurements, not classes. To predict a number, use pssmkit regress.",
            "task",
        )
    if _is_yes_or_no(column):
        return table.values(column, "label", lambda cell: _DIGITS.get(binary(cell)), "yes or no")
    return table.values(column, "label", _speller(), "the name of a class; remove rows that have none")


def _is_yes_or_no(column: Column) -> bool:
    words = {plain_number(cell).lower() for cell in column.filled} - MISSING
    letters = {word for word in words if word.isalpha() and len(word) == 1}
    if {"0", "-1"} <= words or not (
        letters <= set("yn") or letters <= set("tf")
    ):  # three classes, or residues
        return False
    return all(binary(word) is not None for word in words)


def _refuse_thousands(table: Table, column: Column) -> None:
    commas = [cell for cell in column.filled if "," in cell and number(cell) is not None]
    if commas and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        raise InputError(
            f"{table.name}: the comma in {commas[0]!r} may mark decimals or thousands. Write {column.title} with a "
            "decimal point and no comma."
        )


def _speller() -> Callable[[str], str | None]:
    """Gives one spelling for each class, and None for a missing one."""
    first_spellings: dict[str, str] = {}
    warned = set()

    def spelling(cell: str) -> str | None:
        name = plain_number(cell) if re.search(r"[.,+eE]", cell) else cell
        key = unicodedata.normalize("NFKC", name if len(name) == 1 else name.lower().rstrip("."))
        if key in MISSING or key.startswith("#") or not key.isprintable():
            return None
        if first_spellings.setdefault(key, name) != name and name not in warned:
            warned.add(name)
            log.warning(f"The labels {name!r} and {first_spellings[key]!r} are taken as one class.")
        return first_spellings[key]

    return spelling


def _lists(table: Table, column: Column) -> np.ndarray:
    mark, spelling = _joiner(column) or ";", _speller()

    def classes(cell: str) -> tuple[str, ...] | None:
        names = [spelling(name) for part in cell.split(mark) if (name := part.strip(" []'\""))]
        return None if None in names else tuple(dict.fromkeys(filter(None, names)))

    return table.values(column, "label", classes, 'names of classes, joined by ";"')


def _flags(table: Table, columns: list[Column]) -> np.ndarray:
    flags = np.array([table.values(column, "label", binary, "1 or 0") == 1 for column in columns]).T
    names = np.array([column.header or f"column{column.number}" for column in columns], object)
    return np.fromiter((tuple(names[row]) for row in flags), object, len(flags))


def is_per_residue(table: Table, column: Column, residues: Residues, target: Target) -> bool:
    """Whether its cells are strings such as 0010 or HHEC, or lists, with one label for each residue."""
    if column.header == LABEL_LINE:
        return True
    rows = np.flatnonzero(table.keep)
    rows = rows[:: 1 + len(rows) // 200]
    cells = [column.cell(row) for row in rows.tolist()]
    if not any(cells):
        return False
    lists = median(len(_ITEM.findall(cell)) for cell in cells) > 4
    if residues.proteins is not None and (lists or target == "class"):
        sizes = np.array([len(_items(cell, lists)) for cell in cells])
        # Peptides of one length may have classes of that length by chance.
        if (sizes == residues.lengths[rows]).mean() > 0.5 and (len(set(cells)) > 2 or sizes.min() > 20):
            return True
    if lists:
        return target != "multi-label" and all(number(item) is not None for item in _ITEM.findall(cells[0]))
    return target == "class" and _one_per_residue(cells, column.header.lower() == "labels")


def _items(cell: str, lists: bool) -> list[str] | str:
    return _ITEM.findall(cell) if lists else cell


def _one_per_residue(labels: list[str], plural: bool) -> bool:
    distinct = set(labels) - {""}
    symbols = set("".join(distinct))
    typical = median(map(len, labels))
    if symbols <= set("01+-?.") and not all(map(re.compile(r"[-+]?[01]\.0+").fullmatch, distinct)):
        return typical > (2 if plural else 4)
    repetitive = median(len(label) / len(set(label)) for label in distinct) >= (2 if plural else 3)
    return repetitive and len(symbols) <= 10 and typical > (4 if plural else 10)


def residue_labels(
    table: Table, column: Column, names: Column, residues: Residues, target: Target
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, the position and the label of each residue that has one."""
    lists = median(len(_ITEM.findall(cell)) for cell in column.sample) > 1
    items = column.each(lambda cell: _items(cell, lists))
    sizes = np.fromiter(map(len, items), np.intp, len(items))

    def cause(row: int) -> str:
        short = column.cell(row).isdigit() and sizes[row] < residues.lengths[row]
        return (
            f"{names.cell(row)} has {residues.lengths[row]:,} residues but {sizes[row]:,} labels. Give one "
            f"{'value' if lists else 'character'} per residue, with ? for an unknown one."
            f"{' A spreadsheet may have dropped leading zeros.' * bool(short)}"
        )

    if residues.proteins is not None:
        table.reject(sizes != residues.lengths, cause)
    meanings = _meanings({item for own in items[table.keep] for item in own}, target)
    odd = {item for item, meaning in meanings.items() if meaning is None and item.lower() not in MISSING}
    if odd and target == "number":
        table.reject(
            np.array([not odd.isdisjoint(own) for own in items]),
            lambda row: f"the label {min(odd.intersection(items[row]))[:40]!r} should be a number, or ?.",
        )
    rows = np.flatnonzero(table.keep)
    row = rows.repeat(sizes[rows])
    position = np.arange(len(row)) - (sizes[rows].cumsum() - sizes[rows]).repeat(sizes[rows]) + 1
    labels = np.fromiter((meanings[item] for own in items[rows] for item in own), object, len(row))
    known = np.not_equal(labels, np.array(None))
    if not known.all():
        marks = " or ".join(sorted(item for item, meaning in meanings.items() if meaning is None)[:3])
        table.notes.append(f"{len(row) - int(known.sum()):,} residues marked {marks} count as unlabelled")
    return row[known], position[known], labels[known]


def _meanings(symbols: set[str], target: Target) -> dict[str, Any]:
    if target == "number":
        return {symbol: number(symbol) for symbol in symbols}
    # Beside two real classes, a dot or a dash means "unknown"; beside one, it is the other class.
    known = {symbol: plain_number(symbol) for symbol in symbols if symbol.lower() not in MISSING}
    if {"0", "1"} <= symbols <= set("01.-?"):
        known = {"0": "0", "1": "1"}
    elif "+" in symbols and symbols <= set("+-.?"):
        known = {"+": "1", "-" if "-" in symbols else ".": "0"}
    elif symbols <= {"True", "False"}:
        known = {"True": "1", "False": "0"}
    return {symbol: known.get(symbol) for symbol in symbols}
