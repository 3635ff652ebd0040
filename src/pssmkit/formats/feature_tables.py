"""Writing tables batch by batch, in the format that the extension names."""

import itertools
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
from isal.igzip import IGzipFile

from pssmkit.core.errors import UsageError
from pssmkit.core.features import Features
from pssmkit.formats.document import PathLike
from pssmkit.formats.npz_tables import write_npz
from pssmkit.formats.parquet import write_parquet
from pssmkit.formats.tables.cells import as_spreadsheet_text
from pssmkit.runtime.atomic import atomic_file
from pssmkit.runtime.progress import log

Columns = Mapping[str, Sequence[Any] | np.ndarray]

STANDARD_OUTPUT = "-"
_EXCEL_COLUMNS = 16_384
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_features(features: Features | Iterable[Features], path: PathLike) -> int:
    """Write a table, or its batches, and return the number of rows.

    The extension picks the format: .csv or .tsv (either may end in .gz), .parquet, .npz or .svm (LIBSVM).
    "-" is TSV on standard output. A failure leaves an existing file as it was.
    """
    writer = _WRITERS[table_format(path)]
    rows = 0

    def counted() -> Iterator[Features]:
        nonlocal rows
        for batch in [features] if isinstance(features, Features) else features:
            rows += len(batch)
            yield batch

    batches = counted()
    with _destination(path) as draft:
        if (first := next(batches, None)) is None:
            raise UsageError("There is no table to write.")
        writer(first, itertools.chain([first], batches), draft)
    return rows


def write_columns(columns: Columns, path: PathLike) -> int:
    """Write a table of named columns of any type."""
    return write_column_batches([columns], path)


def write_column_batches(batches: Iterable[Columns], path: PathLike) -> int:
    """Write one or more batches that have the same columns, of text or numbers. Each is let go once written."""

    def as_features(columns: Columns) -> Features:
        keys = {
            name: cells.tolist() if hasattr(cells, "tolist") else list(cells)
            for name, cells in columns.items()
        }
        return Features(keys, [], np.empty((len(next(iter(keys.values()))), 0)))

    return write_features(map(as_features, batches), path)


def table_format(path: PathLike) -> str:
    """The extension that picks the format. Calling this early refuses a wrong one before any work is done."""
    name = ".tsv" if str(path) == STANDARD_OUTPUT else Path(path).name.lower()
    if extension := next(filter(name.endswith, _WRITERS), None):
        return extension
    raise UsageError(f"Cannot tell which format {path} should have. End its name in {', '.join(_WRITERS)}.")


@contextmanager
def _destination(path: PathLike) -> Iterator[Path]:
    if str(path) == STANDARD_OUTPUT:
        yield Path(STANDARD_OUTPUT)
    else:
        with atomic_file(path) as draft:
            yield draft


@contextmanager
def open_output(path: Path) -> Iterator[IO[bytes] | IGzipFile]:
    if str(path) == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.suffix.lower() == ".gz":
        with IGzipFile(str(path), "wb", compresslevel=1, mtime=0) as compressed:  # five times zlib's speed
            yield compressed
    else:
        with path.open("wb", buffering=1 << 20) as file:
            yield file


def _numbers(values: np.ndarray) -> bytes:
    """Comma-separated, each in the fewest digits that read back exactly. orjson is the fastest at this."""
    return orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "NaN" if value is None or value != value else str(value)
    text = as_spreadsheet_text(value) if value.strip("+-") else value  # signs alone, as classes, run nothing
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _write_text(first: Features, batches: Iterable[Features], path: Path, separator: str) -> None:
    mark = separator.encode()
    if (width := len(first.keys) + len(first.columns)) > _EXCEL_COLUMNS and str(path) != STANDARD_OUTPUT:
        log.warning(
            f"{path.name} has {width:,} columns, and Excel shows only the first {_EXCEL_COLUMNS:,}. "
            "Read it with pandas or R, or choose fewer descriptors."
        )
    with open_output(path) as file:
        file.write(separator.join(map(_cell, [*first.keys, *first.columns])).encode() + b"\n")
        for batch in batches:
            cells = [_key_cells(column) for column in batch.keys.values()]
            starts = [separator.join(row).encode() for row in zip(*cells, strict=True)]
            if not batch.columns:
                file.write(b"".join(start + b"\n" for start in starts))
                continue
            step = max(1, 30_000 // len(batch.columns))  # text that stays in the cache
            for at in range(0, len(batch), step):
                values = batch.values[at : at + step]
                text = _numbers(values)[1:-1]
                if not np.isfinite(values).all():
                    text = text.replace(b"null", b"NaN")
                if separator == "\t":
                    text = _with_tabs(text)
                rows = text.split(b"]%b[" % mark) if len(values) > 1 else [text]
                for start, row in zip(starts[at : at + step], rows, strict=True):
                    file.write(b"%b%b%b\n" % (start, mark, row))


def _with_tabs(text: bytes) -> bytes:
    codes = np.frombuffer(text, np.uint8)
    return (codes - (codes == ord(",")) * np.uint8(ord(",") - ord("\t"))).tobytes()


def _key_cells(column: list[Any]) -> list[str]:
    if column and isinstance(column[0], str):  # ids repeat
        return list(map({value: _cell(value) for value in set(column)}.__getitem__, column))
    return list(map(_cell, column))


def _write_libsvm(first: Features, batches: Iterable[Features], path: Path) -> None:
    """A row is its label, or 0 if there is none, and its non-zero values. The format has no place for ids."""
    if not first.columns or "consensus_sequence" in first.keys:
        raise UsageError("LIBSVM files hold only feature values. Write this table as .tsv.")
    prefixes = np.array([b" %d:" % number for number in range(1, len(first.columns) + 1)], object)
    with open_output(path) as file:
        for batch in batches:
            labels = batch.labels if batch.labels is not None else np.zeros(len(batch), int)
            for label, row in zip(labels.tolist(), batch.values, strict=True):
                kept = np.flatnonzero(row)
                template = b"%b".join([*prefixes[kept].tolist(), b"\n"])
                numbers = _numbers(row[kept]).replace(b"null", b"nan").split(b",") if len(kept) else []
                file.write(b"%r%b" % (label, template % tuple(numbers)))


_WRITERS: dict[str, Callable[[Features, Iterable[Features], Path], None]] = {
    ".csv": partial(_write_text, separator=","),
    ".tsv": partial(_write_text, separator="\t"),
    ".csv.gz": partial(_write_text, separator=","),
    ".tsv.gz": partial(_write_text, separator="\t"),
    ".parquet": write_parquet,
    ".npz": write_npz,
    ".svm": _write_libsvm,
}
