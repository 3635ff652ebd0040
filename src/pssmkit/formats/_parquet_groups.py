"""Parquet files whose footer is never in memory as a whole.

pyarrow keeps some 700 bytes for each column of each row group until a file is closed, and again when it is opened:
over a gigabyte for 100,000 rows of 30,000 columns. So each group is written by a writer of its own, at its final
place, and their footers are joined as bytes. A footer is Thrift's compact encoding of: the schema, the number of
rows, the list of row groups, and trailing fields such as the metadata.
"""

import io
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from pssmkit.core.errors import ProgramError

_MAGIC = b"PAR1"
_INDEX_KEY = b"pssmkit.row_groups"
_NO_GROUPS = b"\x00\x19\x0c"  # 0 rows, then an empty list of structs
_ONE_GROUP = b"\x19\x1c"
_ORDINAL_ZERO = b"\x14\x00\x00"  # a group's last field is its number in the file


class _Switch(io.RawIOBase):
    """A stream whose bytes go wherever ``target`` sends them at the time."""

    target: Callable[[Any], int] = staticmethod(len)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        return self.target(data)


def write_groups(
    groups: Iterable[tuple[pa.Table, bool]],
    path: Path,
    metadata: Callable[[], dict[str, str]],
    **options: Any,
) -> None:
    """Write tables of one schema, each marked with whether it is the last. ``metadata`` is asked at the end."""

    def write(sink: Any, table: pa.Table, extra: dict[str, str]) -> None:
        with pq.ParquetWriter(sink, table.schema, **options) as writer:
            if len(table):
                writer.write_table(table, row_group_size=len(table))
            if extra:
                writer.add_key_value_metadata(extra)

    def empty_footer(table: pa.Table, extra: dict[str, str]) -> bytes:
        write(sink := io.BytesIO(), table.slice(0, 0), extra)
        return sink.getvalue()[len(_MAGIC) : -8]

    index: list[tuple[int, int]] = []
    with path.open("w+b", buffering=1 << 20) as file, path.with_suffix(".groups").open("w+b") as entries:
        for table, last in groups:
            if last and not index:
                write(str(path), table, metadata())
                return
            if not index:
                file.write(_MAGIC)
            footer = _append_group(file, table, options)
            if not index:
                empty = empty_footer(table, {})
                schema = len(os.path.commonprefix([empty, footer]))  # noqa: RUF071 - bytes, not paths
                trailing = len(empty) - schema - len(_NO_GROUPS)
            entry = footer[schema + len(_varint(2 * len(table)) + _ONE_GROUP) : -trailing]
            if entry.endswith(_ORDINAL_ZERO) and len(index) < 1 << 15:
                entry = entry[:-2] + _varint(2 * len(index)) + b"\0"
            index.append((len(table), entries.write(entry)))

        count = bytes([len(index) << 4 | 0xC]) if len(index) < 15 else b"\xfc" + _varint(len(index))
        head = empty[:schema] + _varint(2 * sum(rows for rows, _ in index)) + b"\x19" + count
        layout = json.dumps({"schema": schema, "first": len(head), "groups": index})
        start = file.tell()
        file.write(head)
        entries.seek(0)
        shutil.copyfileobj(entries, file, 1 << 20)
        file.write(
            empty_footer(table, metadata() | {_INDEX_KEY.decode(): layout})[schema + len(_NO_GROUPS) :]
        )
        file.write((file.tell() - start).to_bytes(4, "little") + _MAGIC)


def _append_group(file: IO[bytes], table: pa.Table, options: dict[str, Any]) -> bytes:
    """Add the table's columns to the file, and return the footer of a file that has only that group."""
    start, switch = file.tell(), _Switch()
    sink = pa.PythonFile(switch, mode="w")
    with pq.ParquetWriter(sink, table.schema, write_page_index=False, **options) as writer:
        # The writer takes its offsets from the bytes that have passed. These go nowhere, and are never touched.
        blank = pa.allocate_buffer(16 << 20)
        while behind := start - sink.tell():
            sink.write(blank[:behind])
        switch.target = file.write
        writer.write_table(table, row_group_size=len(table))
    size = file.tell()
    end = _footer_start(file, size)
    footer = file.read(size - 8 - end)
    file.truncate(file.seek(end))
    if (
        b"\x16" + _varint(2 * len(table)) + b"\x26" + _varint(2 * start) not in footer
    ):  # its rows, then its offset
        raise ProgramError(f"pyarrow {pa.__version__} cannot write so large a table. Write .npz instead.")
    return footer


def open_groups(path: Path) -> Iterator[pq.ParquetFile]:
    """The file as it is or, if it was joined, a view of each of its groups."""
    with path.open("rb") as file:
        size = path.stat().st_size
        start = _footer_start(file, size)
        file.seek(max(start, size - (8 << 20)))
        _, joined, rest = file.read().rpartition(_INDEX_KEY)
        if not joined:
            yield pq.ParquetFile(file)
            return
        layout, _ = json.JSONDecoder().raw_decode(rest[rest.index(b'{"schema') :].decode("latin-1"))
        file.seek(start)
        schema, at = file.read(layout["schema"]), start + layout["first"]
        file.seek(at + sum(length for _, length in layout["groups"]))
        tail = file.read()[:-8]
        for rows, length in layout["groups"]:
            file.seek(at)
            at += length
            footer = schema + _varint(2 * rows) + _ONE_GROUP + file.read(length) + tail
            alone = pa.BufferReader(_MAGIC + footer + len(footer).to_bytes(4, "little") + _MAGIC)
            yield pq.ParquetFile(file, metadata=pq.read_metadata(alone))


def _footer_start(file: IO[bytes], size: int) -> int:
    """Where the footer of a file of this size starts. The file is left there."""
    file.seek(size - 8)
    return file.seek(size - 8 - int.from_bytes(file.read(4), "little"))


def _varint(number: int) -> bytes:
    """Seven bits to a byte, lowest first. Thrift doubles a signed number before this."""
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
