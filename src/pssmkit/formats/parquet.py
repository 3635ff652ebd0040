"""Feature tables in Parquet. With 30,000 columns, what is paid per column outweighs the values."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pssmkit.core.features import Features
from pssmkit.formats.provenance import Provenance, with_provenance

_ROW_GROUP_VALUES = 20_000_000  # each group costs time and footer for every column, so they are kept large
_ROW_GROUP_ROWS = 1 << 18
_VALUES_AT_ONCE = 1_000_000
_ORIGIN_KEY = "pssmkit.origin"


def write_parquet(first: Features, batches: Iterable[Features], path: Path) -> None:
    import pyarrow as pa

    from pssmkit.formats._parquet_groups import write_groups

    width = len(first.columns)
    buffer = np.empty((width, min(_ROW_GROUP_VALUES // max(width, 1), _ROW_GROUP_ROWS) | 1))
    # Views of the one buffer, made once and written again each time it has been filled.
    whole = pa.Array.from_buffers(pa.float64(), buffer.size, [None, pa.py_buffer(buffer)])
    views = [whole.slice(column * buffer.shape[1], buffer.shape[1]) for column in range(width)]
    fields = [pa.field(name, pa.float64(), nullable=False) for name in first.columns]
    values = pa.Table.from_arrays(views, schema=pa.schema(fields))
    provenance = Provenance()

    def groups() -> Iterator[tuple[pa.Table, bool]]:
        types: dict[str, Any] = {}  # the first group's hold for all
        for keys, rows, last in _fillings(first, batches, buffer, provenance):
            table = values.slice(0, rows) if width else None
            for position, (name, cells) in enumerate(keys.items()):
                column = pa.array(cells)
                if pa.types.is_null(column.type):
                    types.setdefault(name, "int64" if name.startswith("position") else "string")
                column = column.cast(types.setdefault(name, column.type))
                table = (
                    pa.table({name: column}) if table is None else table.add_column(position, name, column)
                )
            yield table, last

    write_groups(
        groups(),
        path,
        lambda: {_ORIGIN_KEY: text} if (text := provenance.text()) else {},
        compression="none",
        use_dictionary=list(first.keys),
        write_statistics=False,
        store_schema=False,
    )


def _fillings(
    first: Features, batches: Iterable[Features], buffer: np.ndarray, provenance: Provenance
) -> Iterator[tuple[dict[str, list[Any]], int, bool]]:
    """Copy rows into the buffer's columns. When it is full, and last at the end, give their keys and number."""
    keys: dict[str, list[Any]] = {name: [] for name in first.keys}
    filled, capacity = 0, buffer.shape[1]
    for batch in batches:
        provenance.add(batch)
        done = 0
        while done < len(batch):
            if filled == capacity:
                yield keys, filled, False
                keys, filled = {name: [] for name in keys}, 0
            take = min(len(batch) - done, capacity - filled, 256)
            buffer[:, filled : filled + take] = batch.values[done : done + take].T
            for name, cells in keys.items():
                cells += batch.keys[name][done : done + take]
            done, filled = done + take, filled + take
    yield keys, filled, True


def read_parquet(path: Path) -> Iterator[Features]:
    """The batches of a table that ``write_parquet`` wrote."""
    from pssmkit.formats._parquet_groups import open_groups

    empty = None
    for file in open_groups(path):
        if empty is None:
            schema = file.schema_arrow
            names, columns = (
                [field.name for field in schema if field.nullable == key] for key in (True, False)
            )
            empty = Features({name: [] for name in names}, columns, np.empty((0, len(columns))))
            yield with_provenance(empty, (file.metadata.metadata or {}).get(_ORIGIN_KEY.encode()))
        for group in range(file.num_row_groups):
            yield from _group(file, group, names, columns)


def _group(file: Any, group: int, names: list[str], columns: list[str]) -> Iterator[Features]:
    keys = file.read_row_group(group, names).to_pydict()
    values = np.empty((len(columns), file.metadata.row_group(group).num_rows))
    step = max(1, _VALUES_AT_ONCE // max(values.shape[1], 1))
    for at in range(0, len(columns) if values.size else 0, step):
        (some,) = (
            file.read_row_group(group, columns[at : at + step], use_threads=False)
            .combine_chunks()
            .to_batches()
        )
        values[at : at + step] = np.asarray(some.to_tensor(row_major=False)).T
    # Small copies, so that whoever holds the last batch does not hold the group.
    step = max(1, _VALUES_AT_ONCE // max(len(columns), 20))
    for at in range(0, values.shape[1], step):
        part = {name: cells[at : at + step] for name, cells in keys.items()}
        yield Features(part, columns, values[:, at : at + step].copy().T)
