"""NumPy's .npy, holding one L x 20 array. An .npz is a zip of these, one per protein."""

import io
import math
import tokenize
import warnings
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.lib import format as npy

from pssmkit.core.profile import Origin, Profile
from pssmkit.formats.document import Document
from pssmkit.formats.scores import checked_log_odds

_ORIGIN = Origin(format="npy")
_DAMAGED = "the array is damaged or cut short. Save or copy it again."


def recognises(head: bytes) -> bool:
    return head.startswith(b"\x93NUMPY")


@lru_cache(4096)  # lengths repeat, and parsing costs as much as the rest
def _parsed(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype, int]:
    stream = io.BytesIO(header)
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    with warnings.catch_warnings(action="ignore"):  # about headers of Python 2, and old names of types
        return *read_header(stream), stream.tell()


def _header(document: Document) -> tuple[tuple[int, ...], bool, np.dtype, int]:
    """The shape, whether it is stored by columns, the type, and where the values start."""
    try:
        return _parsed(document.data[: document.data.index(b"\n", 10) + 1])
    except (ValueError, TypeError, SyntaxError, RecursionError, IndexError, tokenize.TokenError) as error:
        raise document.error(_DAMAGED) from error


def promised_values(document: Document) -> int:
    return math.prod(_header(document)[0])


def load(document: Document) -> np.ndarray:
    """The array, without unpickling, and without trusting its header for how much memory to take."""
    shape, fortran_order, dtype, start = _header(document)
    if dtype.hasobject:
        raise document.error(
            "it holds pickled Python objects, which are never loaded. "
            "Save plain arrays with numpy.savez(path, **{id: matrix, ...})."
        )
    try:
        values = np.frombuffer(document.data, dtype, math.prod(shape), start)
        return values.reshape(shape, order="F" if fortran_order else "C")
    except (ValueError, TypeError, OverflowError) as error:
        raise document.error(_DAMAGED) from error


def read(document: Document) -> Iterator[Profile]:
    yield document.profile(checked_log_odds(document, load(document)), origin=_ORIGIN)
