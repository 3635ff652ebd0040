"""Feature tables in NumPy's .npz, written and read a piece at a time."""

import math
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from pssmkit.core.features import Features
from pssmkit.formats.provenance import Provenance, with_provenance

_BATCH_VALUES = 500_000


def write_npz(first: Features, batches: Iterable[Features], path: Path) -> None:
    # An array's header states its shape and type, so everything waits in files until those are known.
    with ExitStack() as stack:
        values = stack.enter_context(path.with_suffix(".values").open("w+b"))
        keys = {
            name: _KeyColumn(stack.enter_context(path.with_suffix(f".key{number}").open("w+b")))
            for number, name in enumerate(first.keys)
        }
        rows, provenance = 0, Provenance()
        for batch in batches:
            values.write(np.ascontiguousarray(batch.values, "<f8").ravel().data)
            rows += len(batch)
            provenance.add(batch)
            for name, column in keys.items():
                column.extend(batch.keys[name])

        archive = stack.enter_context(zipfile.ZipFile(path, "w"))

        def member(name: str, dtype: np.dtype, shape: tuple[int, ...]) -> IO[bytes]:
            stream = archive.open(f"{name}.npy", "w", force_zip64=True)
            npy.write_array_header_1_0(stream, {"descr": dtype.str, "fortran_order": False, "shape": shape})
            return stream

        for name, column in keys.items():
            with member("ids" if name == "id" else name, column.dtype(), (rows,)) as stream:
                column.copy_to(stream)
        small = {"columns": np.array(first.columns)}
        if text := provenance.text():
            small["origin"] = np.array(text.encode())
        for name, array in small.items():
            with member(name, array.dtype, array.shape) as stream:
                stream.write(array.tobytes())
        with member("values", np.dtype("<f8"), (rows, len(first.columns))) as stream:
            values.seek(0)
            shutil.copyfileobj(values, stream, 1 << 20)


class _KeyColumn:
    """Pieces of a column, whose common type is known only after the last."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.pieces: list[tuple[np.dtype, int]] = []

    def extend(self, cells: list[Any]) -> None:
        piece = np.array(cells)
        if piece.dtype.hasobject:  # a cell is missing
            gap = "" if any(isinstance(cell, str) for cell in cells) else np.nan
            piece = np.array([gap if cell is None else cell for cell in cells])
        if len(piece):
            self.pieces.append((piece.dtype, self.file.write(piece.tobytes())))

    def dtype(self) -> np.dtype:
        return np.result_type(*{dtype for dtype, _ in self.pieces} or [np.float64])

    def copy_to(self, stream: IO[bytes]) -> None:
        common = self.dtype()
        self.file.seek(0)
        for dtype, size in self.pieces:
            stream.write(np.frombuffer(self.file.read(size), dtype).astype(common).tobytes())


def read_npz(path: Path) -> Iterator[Features]:
    """The batches of a table that ``write_npz`` wrote."""
    with np.load(path) as arrays, ExitStack() as stack:
        columns = arrays["columns"].tolist()
        origin = arrays["origin"].item() if "origin" in arrays else None
        streams = {
            "id" if name == "ids" else name: _Rows(stack.enter_context(arrays.zip.open(f"{name}.npy")))
            for name in arrays.files
            if name not in ("columns", "origin")
        }
        values = streams.pop("values")
        step = max(1, _BATCH_VALUES // max(len(columns), 10))
        for _ in range(0, max(values.shape[0], 1), step):
            keys = {name: stream.take(step).tolist() for name, stream in streams.items()}
            yield with_provenance(Features(keys, columns, values.take(step)), origin)


class _Rows:
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        npy.read_magic(stream)
        self.shape, by_columns, self.dtype = npy.read_array_header_1_0(stream)
        if by_columns:
            raise ValueError("an array is stored by columns")
        self.left = self.shape[0]

    def take(self, count: int) -> np.ndarray:
        shape = (min(count, self.left), *self.shape[1:])
        self.left -= shape[0]
        return np.frombuffer(self.stream.read(math.prod(shape) * self.dtype.itemsize), self.dtype).reshape(
            shape
        )
