"""Whatever the user gives as a table, opened as one."""

import io
import os
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.document import Document
from pssmkit.formats.tables import fasta_fields
from pssmkit.formats.tables.cells import TableFile, as_text, plain
from pssmkit.formats.tables.column import Column, gather, without_empty_rows
from pssmkit.formats.tables.header import below_header
from pssmkit.formats.tables.objects import object_cells
from pssmkit.formats.tables.table import Table, asked_headers
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems


def is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike | Document)


def open_table(
    source: Any,
    proteins: ProfileSet | None,
    tables: Tables,
    problems: Problems | None,
    *,
    name: str,
    holds: str,
) -> Table:
    """The whole table. A Python object is called ``name``, and the values of a mapping play the role ``holds``."""
    return next(table_parts(source, proteins, tables, problems, name=name, holds=holds))


def table_parts(
    source: Any,
    proteins: ProfileSet | None,
    tables: Tables,
    problems: Problems | None,
    *,
    name: str,
    holds: str,
    rows: int | None = None,
) -> Iterator[Table]:
    """The table, a text file's in parts of so many rows."""
    problems = problems or Problems()
    parts: Iterator[tuple[list[Column], np.ndarray]]
    if not is_file(source):
        kind, parts = "object", iter([_object_columns(name, source, proteins, holds)])
    else:
        file = TableFile(source)
        name = file.name
        if file.start.startswith(b"PAR1"):
            frame = parquet_frame(file.document())
            kind, parts = "object", iter([_object_columns(name, frame, proteins, holds)])
        elif fasta_fields.recognises(file.start):
            kind, parts = "fasta", iter([fasta_fields.fasta_columns(file.document(), problems)])
        else:
            kind, parts = "file", _file_columns(file, proteins, tables, rows)
    empty = True
    for columns, lines in parts:
        if len(lines):
            empty = False
            yield Table(name, columns, lines, proteins, tables, problems, kind)
    if empty:
        raise InputError(f"{name}: the table has {'a header but ' * (kind == 'file')}no rows.")


def parquet_frame(document: Document) -> Any:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return pq.ParquetFile(io.BytesIO(document.data)).read().to_pandas()
    except (pa.ArrowException, OSError, ValueError) as error:
        raise document.error(f"the Parquet file is damaged ({error}). Write or copy it again.") from error


def _file_columns(
    file: TableFile, proteins: ProfileSet | None, tables: Tables, size: int | None
) -> Iterator[tuple[list[Column], np.ndarray]]:
    asked = [name for names in asked_headers(tables).values() for name in names if not name.isdecimal()]
    known = None if proteins is None else proteins.id_index
    header, rows = below_header(file.name, file.rows(), known, set(asked) - {"none"})
    while (part := gather(file.name, header, islice(rows, size)))[0]:
        yield part


def _object_columns(
    name: str, source: Any, proteins: ProfileSet | None, holds: str
) -> tuple[list[Column], np.ndarray]:
    header, cells = object_cells(name, source, proteins, holds)
    columns = [
        Column.of(title or "", number, map(as_text, column)).changed(plain)
        for number, (title, column) in enumerate(zip_longest(header[: len(cells)], cells), 1)
    ]
    lines = np.arange(len(columns[0].codes) if columns else 0) + 1
    # In a plain list of classes, an empty one still stands for its protein.
    return (columns, lines) if len(columns) == 1 and columns[0].filled else without_empty_rows(columns, lines)
