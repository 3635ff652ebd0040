"""Tables of protein pairs."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from pssmkit.core.errors import InputError
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables.column import Column
from pssmkit.formats.tables.databases import explain_pairs
from pssmkit.formats.tables.proteins import PARTNERS, identified, partner_columns, require_known
from pssmkit.formats.tables.sequences import are_partners, sequence_columns
from pssmkit.formats.tables.sources import open_table, table_parts
from pssmkit.formats.tables.table import ColumnError, ColumnUse, Table, counted
from pssmkit.formats.tables.words import bare, binary, names_remark, negates, number, plain_number
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log

Labelled = bool | Literal["if clear"]

_BATCH_ROWS = 1 << 17
_ALL_INTERACT = "--column label=none if every pair interacts"
_PROVENANCE = re.compile(
    r"(source|database|db|method|assay|experiment|organism|species|author|publication)s?"
)


@dataclass(frozen=True, eq=False)
class Pairs:
    name: str
    """The file, for messages."""
    a: list[str]
    b: list[str]
    labels: np.ndarray | None = None
    """1 for a pair that interacts, and 0 for one that does not."""
    splits: list[str] | None = None
    summary: str = ""
    """One line: the columns used and ignored, and the rows of each label."""
    columns: Sequence[ColumnUse] = ()

    def __len__(self) -> int:
        return len(self.a)

    def part(self, rows: slice) -> "Pairs":
        labels = None if self.labels is None else self.labels[rows]
        return replace(
            self, a=self.a[rows], b=self.b[rows], labels=labels, splits=self.splits and self.splits[rows]
        )


def read_pairs(
    source: Any,
    proteins: ProfileSet | None = None,
    *,
    negatives: Any = None,
    labelled: Labelled = True,
    tables: Tables = Tables(),
    problems: Problems | None = None,
) -> Pairs:
    """Read pairs from a file, a DataFrame, a mapping or rows. With ``negatives``, those of ``source`` are positive.

    With ``labelled=False`` no label or split is read, and with "if clear" a doubtful label is no error.
    """
    if isinstance(source, Pairs):
        return source
    parts = []
    both: list[tuple[Any, str, int | None]] = [(source, "pairs", 1), (negatives, "negatives", 0)]
    for given, name, default in [(source, "pairs", None)] if negatives is None else both:
        table = open_table(given, proteins, tables, problems, name=name, holds="label")
        parts.append(_require_rows(_read(table, labelled, default)))
        log.info(parts[-1].summary)
    if negatives is None:
        return parts[0]
    first, second = parts
    return Pairs(
        f"{first.name} and {second.name}",
        first.a + second.a,
        first.b + second.b,
        None if first.labels is None or second.labels is None else np.r_[first.labels, second.labels],
        first.splits + second.splits if first.splits and second.splits else None,
        f"{first.summary} {second.summary}",
        first.columns,
    )


def read_pair_batches(
    source: Any,
    proteins: ProfileSet | None = None,
    *,
    labelled: Labelled = False,
    tables: Tables = Tables(),
    problems: Problems | None = None,
    rows: int = _BATCH_ROWS,
) -> Iterator[Pairs]:
    """The pairs in order, at most ``rows`` at a time, in bounded memory. The first batch settles the columns."""
    if isinstance(source, Pairs):
        yield from (source.part(slice(start, start + rows)) for start in range(0, len(source), rows))
        return
    first: Table | None = None
    total, counts = 0, Counter[int]()
    for table in table_parts(source, proteins, tables, problems, name="pairs", holds="label", rows=rows):
        if first is not None:
            table.follow(first, (*PARTNERS, "label", "split"))
        pairs = _read(table, labelled, None)
        if first is None:
            first = table
        else:
            first.dropped += table.dropped
        total += len(pairs)
        counts.update(_label_counts(pairs.labels))
        yield from (pairs.part(slice(start, start + rows)) for start in range(0, len(pairs), rows))
    assert first is not None
    summary = first.summary(counted(total, "pair", counts))
    if not total:
        raise InputError(f"{summary} No pair is left to use.")
    log.info(summary)


def _require_rows(pairs: Pairs) -> Pairs:
    if not pairs:
        raise InputError(f"{pairs.summary} No pair is left to use.")
    return pairs


def _label_counts(labels: np.ndarray | None) -> dict[int, int]:
    return {} if labels is None else dict(enumerate(np.bincount(labels).tolist()))


def _read(table: Table, labelled: Labelled, default: int | None) -> Pairs:
    explain_pairs(table)
    given = [next(iter(table.given(role)), None) for role in PARTNERS]
    label = next(iter(table.given("label") if labelled else ()), None)
    split = table.splits() if labelled is True else None
    named = [] if label else table.named("label")
    table.set_aside(named)
    a, b = _partners(table, given)
    require_known(table, [a, b], PARTNERS)
    labels = splits = None
    if labelled is True or label:
        labels = _labels(table, label or _label_column(table, named, default), default)
        splits = table.split_values(split)
    elif labelled:
        labels = _labels_if_clear(table, named)
    kept = table.keep
    labels = None if labels is None else labels[kept].astype(np.int8)
    return Pairs(
        table.name,
        a.each()[kept].tolist(),
        b.each()[kept].tolist(),
        labels,
        None if splits is None else splits[kept].tolist(),
        table.summary(counted(int(kept.sum()), "pair", _label_counts(labels))),
        table.uses(),
    )


def _partners(table: Table, given: list[Column | None]) -> list[Column]:
    sequences = sequence_columns(table)
    columns = partner_columns(table, given)
    if are_partners(sequences):
        names = [None, None] if columns is None else columns
        first, second = (identified(table, *side) for side in zip(names, sequences, strict=True))
        if first and second:
            return [first, second]
    if columns is None:
        # Nothing shows them, so they come first, though after a label.
        table.free.sort(key=lambda column: len(table.free) > 2 and column.share(binary) == 1)
        columns = [column or table.first(role) for column, role in zip(given, PARTNERS, strict=True)]
    return columns


def _label_column(table: Table, named: list[Column], default: int | None) -> Column | None:
    if table.declined("label"):
        return None
    if table.label:
        return table.take(table.label, "label")
    if named := [column for column in named if bare(column.header).startswith("label") or _may_label(column)]:
        return table.choose("label", named)
    left = [column for column in table.free if not names_remark(column.header)]
    candidates = list(filter(_may_label, left))
    last = max(table.roles, key=lambda number: table.roles[number] in PARTNERS and number)
    left = [column for column in left if table.headed or column.number > last or column in candidates]
    if not table.headed and left and (candidates == left[:1] or (len(left) == 1 and default is None)):
        return table.take(left[0], "label")  # the documented order
    if len(left) == 1 and candidates and _meaning(left[0]):
        return table.take(left[0], "label")
    # Two files already say which pair is which, and a column of ones says nothing else than no column.
    if candidates := [c for c in candidates if default is None and set(map(binary, c.filled)) != {1}]:
        raise table.ambiguous("label", candidates, _ALL_INTERACT)
    return None


def _may_label(column: Column) -> bool:
    """Whether it could mark some pairs as not interacting."""
    if column.share(binary) > 0.5 or (len(column.filled) <= 20 and any(map(negates, column.filled))):
        return True
    if len(column.filled) > 2 or _PROVENANCE.fullmatch(bare(column.header)):
        return False
    numbers = [value for value in map(number, column.filled) if value is not None]
    return len(column.values) > 1 and all(value.is_integer() and abs(value) < 10 for value in numbers)


def _meaning(column: Column) -> Callable[[str], int | None] | None:
    """How its cells become 1 and 0, if that is plain."""
    if column.share(binary) > 0.5 and not any(
        negates(cell) and binary(cell) is None for cell in column.filled
    ):
        return binary
    words = {cell.lower() for cell in column.filled}
    negative = [word for word in words if negates(word) or binary(word) == 0]
    if len(words) == 2 and len(negative) == 1:
        return lambda cell: int(cell.lower() != negative[0]) if cell else None
    return binary if column.share(binary) > 0.5 else None


def _labels(table: Table, column: Column | None, default: int | None) -> np.ndarray | None:
    if column is None:
        return None if default is None else np.full(len(table), default)
    if {"0", "-1"} <= set(map(plain_number, column.values)):
        raise InputError(
            f"{table.name}: its labels include both 0 and -1. Use one of them for the pairs that do not interact."
        )
    meaning = _meaning(column)
    if meaning is None and column.filled:
        row = int(column.each(lambda cell: bool(cell) and binary(cell) is None, bool).argmax())
        raise ColumnError(
            f"{table.place(row)}: the label is {column.cell(row)[:40]!r}, but {column.title} should hold 1 or 0, "
            f"or yes or no. Rewrite it, or use --column label=HEADER for another column, or "
            f"{_ALL_INTERACT}.",
            table.uses(),
        )
    labels = table.values(column, "label", meaning or binary, "1 or 0, yes or no, +1 or -1")
    if meaning and meaning is not binary:
        table.notes += [f"{cell!r} is {meaning(cell)}" for cell in column.filled]
    if default == 0 and (labels[table.keep] == 1).any():
        raise table.column_error(
            f"it should list negatives, but {column.title} marks pairs as positive. Remove them, or use "
            "--column label=none."
        )
    return labels


def _labels_if_clear(table: Table, named: list[Column]) -> np.ndarray | None:
    roles = dict(table.roles)
    try:
        table.splits()
        column = _label_column(table, named, None)
        if column and (meaning := _meaning(column)) and None not in map(meaning, column.values):
            return _labels(table, column, None)
    except InputError:
        pass
    table.roles = roles
    return None
