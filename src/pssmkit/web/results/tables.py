"""A result table, a page at a time."""

import csv
import io
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pssmkit.formats.document import decompressed
from pssmkit.formats.tables.cells import plain

ROWS, COLUMNS = 25, 12
_NAMING = ("id", "protein_a", "protein_b", "position", "position_a", "position_b", "mutation")


@dataclass(frozen=True)
class Part:
    """One page of the rows, or of the columns."""

    number: int
    size: int
    total: int

    @classmethod
    def at(cls, number: int, size: int, total: int) -> "Part":
        """The nearest page that there is."""
        return cls(max(1, min(number, -(-total // size))), size, total)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def stop(self) -> int:
        return min(self.start + self.size, self.total)

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))


@dataclass(frozen=True)
class Excerpt:
    header: list[str]
    """The columns that name a row, then one page of the others."""
    cells: list[list[str]]
    rows: Part
    columns: Part
    all_columns: list[str]


def excerpt(path: Path, page: int = 1, column_page: int = 1) -> Excerpt:
    header, count = _shape(path, path.stat().st_mtime_ns)
    naming = sum(1 for _ in itertools.takewhile(_NAMING.__contains__, header))
    rows, columns = Part.at(page, ROWS, count), Part.at(column_page, COLUMNS, len(header) - naming)
    places = [*range(naming), *range(naming + columns.start, naming + columns.stop)]
    shown = [header[place] for place in places]
    if path.suffix == ".parquet":
        cells = _parquet_rows(path, shown, rows)
    else:
        with _lines(path) as lines:
            parsed = _parsed(path, itertools.islice(lines, rows.start + 1, rows.stop + 1))
            cells = [[row[place] for place in places] for row in parsed]
    return Excerpt(shown, [list(map(_shortened, shown, row)) for row in cells], rows, columns, header)


def rows_of(path: Path, id: str) -> list[dict[str, str]]:
    """Those of one protein, from a table of text whose first column is the id."""
    with _lines(path) as lines:
        (header,) = _parsed(path, itertools.islice(lines, 1))
        likely = (line for line in lines if id.replace('"', '""') in line)
        return [dict(zip(header, row, strict=True)) for row in _parsed(path, likely) if plain(row[0]) == id]


@contextmanager
def _lines(path: Path) -> Iterator[Iterator[str]]:
    with path.open("rb") as file:
        yield io.TextIOWrapper(decompressed(file), "utf-8", newline="\n")


def _parsed(path: Path, lines: Iterator[str]) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter="\t" if ".tsv" in path.name else ",")


@lru_cache(maxsize=32)
def _shape(path: Path, version: int) -> tuple[list[str], int]:
    if path.suffix == ".parquet":
        import pyarrow.parquet as pq

        with pq.ParquetFile(path) as table:
            return table.schema_arrow.names, table.metadata.num_rows
    with _lines(path) as lines:
        (header,) = _parsed(path, itertools.islice(lines, 1))
        return header, sum(1 for _ in lines)


def _parquet_rows(path: Path, columns: list[str], rows: Part) -> list[list[str]]:
    import pyarrow.parquet as pq

    found, start = [], 0
    with pq.ParquetFile(path) as table:
        for group in range(table.num_row_groups):
            size = table.metadata.row_group(group).num_rows
            if (first := max(rows.start - start, 0)) < (last := min(rows.stop - start, size)):
                found += table.read_row_group(group, columns)[first:last].to_pylist()
            start += size
    return [[str(row[name]) for name in columns] for row in found]


def _shortened(column: str, cell: str) -> str:
    if column in (*_NAMING, "flags") or cell.isdigit():
        return plain(cell)
    try:
        return f"{float(cell):.4g}"
    except ValueError:
        return plain(cell) if len(cell) <= 40 else f"{cell[:40]}…"
