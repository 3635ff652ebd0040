"""One column of a table. Each distinct cell is stored, and judged, once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, zip_longest
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError
from pssmkit.formats.tables.cells import Row, plain

_ROWS_AT_A_TIME = 500  # few enough to be freed before the garbage collector looks at them
_SAMPLE_CELLS = 500


@dataclass(eq=False)
class Column:
    header: str
    number: int
    """Counted from 1."""
    values: list[str]
    """The distinct cells."""
    codes: np.ndarray
    """Each row's place in ``values``."""

    @classmethod
    def of(cls, header: str, number: int, cells: Iterable[str]) -> "Column":
        seen: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(seen.__getitem__, cells), np.int32)
        return cls(header, number, list(seen), codes)

    @property
    def title(self) -> str:
        return self.header[:60] or f"column {self.number}"

    @cached_property
    def filled(self) -> list[str]:
        """The distinct cells that are not empty."""
        return [value for value in self.values if value]

    @cached_property
    def sample(self) -> list[str]:
        """Cells that are not empty, from all over the column."""
        codes = self.codes[self.codes != self.values.index("")] if "" in self.values else self.codes
        return [self.values[code] for code in codes[:: 1 + len(codes) // _SAMPLE_CELLS].tolist()]

    def share(self, test: Callable[[str], Any]) -> float:
        """About how many of the filled cells give something other than None or False."""
        results = {cell: test(cell) for cell in set(self.sample)}
        passed = sum(results[cell] is not None and results[cell] is not False for cell in self.sample)
        return passed / max(len(self.sample), 1)

    def cell(self, row: int) -> str:
        return self.values[self.codes[row]]

    def each(self, convert: Callable[[str], Any] = str, dtype: Any = object) -> np.ndarray:
        """Every row's cell, converted."""
        return np.fromiter(map(convert, self.values), dtype, len(self.values))[self.codes]

    def changed(self, change: Callable[[str], str]) -> "Column":
        values = list(map(change, self.values))
        if values == self.values:
            return self
        merged = Column.of(self.header, self.number, values)
        return Column(self.header, self.number, merged.values, merged.codes[self.codes])

    def only(self, rows: np.ndarray) -> "Column":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Column(self.header, self.number, [self.values[code] for code in used.tolist()], codes)


def joined(*columns: Column) -> tuple[list[tuple[str, ...]], np.ndarray]:
    """The distinct combinations of the columns' cells, and each row's place among them."""
    codes = np.zeros(len(columns[0].codes), np.int64)
    for column in columns:
        _, first, codes = np.unique(codes * len(column.values) + column.codes, True, True)
    cells = [[column.values[code] for code in column.codes[first].tolist()] for column in columns]
    return list(zip(*cells, strict=True)), codes


def gather(name: str, header: Sequence[str], rows: Iterator[Row]) -> tuple[list[Column], np.ndarray]:
    """The columns of the rows that hold anything, and those rows' line numbers."""
    seen: list[dict[str, int]] = []
    codes: list[list[np.ndarray]] = []
    lines: list[np.ndarray] = []
    done = cell_count = 0
    while part := list(islice(rows, _ROWS_AT_A_TIME)):
        numbers, cells = zip(*part, strict=True)
        cell_count += sum(map(len, cells))
        width = max(len(seen), len(header), *map(len, cells))
        if width * (done + len(part)) > 50 * cell_count + 10_000_000:
            raise InputError(
                f"{name}: one line has {width:,} cells, far more than the others. Mend that line."
            )
        for _ in range(len(seen), width):
            seen.append(defaultdict(count().__next__))
            codes.append([np.full(done, seen[-1][""] if done else 0, np.int32)])
        across = zip_longest(*cells, fillvalue="")
        for known, parts in zip(seen, codes, strict=True):
            column = next(across, None) or [""] * len(part)
            parts.append(np.fromiter(map(known.__getitem__, column), np.int32, len(part)))
        lines.append(np.array(numbers))
        done += len(part)
    columns = [
        Column(title or "", number, list(known), np.concatenate(parts)).changed(plain)
        for number, (title, known, parts) in enumerate(zip_longest(header, seen, codes) if done else (), 1)
    ]
    return without_empty_rows(columns, np.concatenate([np.zeros(0, np.intp), *lines]))


def without_empty_rows(columns: list[Column], lines: np.ndarray) -> tuple[list[Column], np.ndarray]:
    if not all("" in column.values for column in columns) or not columns:
        return columns, lines
    filled = np.any([column.each(bool, bool) for column in columns], axis=0)
    return [column.only(filled) for column in columns], lines[filled]
