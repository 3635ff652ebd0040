"""The unit that readers work on: one file or archive member, decompressed and in memory."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from pssmkit.core.errors import InputError
from pssmkit.core.limits import MAX_FILE_BYTES
from pssmkit.core.profile import Profile
from pssmkit.formats.kinds import binary_kind
from pssmkit.runtime.overwriting import note_input

PathLike = str | os.PathLike[str]
Watch = Callable[[str, bytes], Callable[[bytes], None]]
"""From a large file's name and first chunk, a function that sees each chunk and may refuse the file."""

HEAD_BYTES = 4096
_CHUNK = 1 << 20
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh": bz2.open}
_EXTENSIONS = {
    *("gz", "xz", "bz2", "pssm", "ascii", "asn", "asn1", "smp", "chk", "mtx", "hhm", "hmm", "mat", "out"),
    *("txt", "csv", "tsv", "npy", "npz", "fasta", "fa", "faa", "fas", "fsa", "seq"),
    *("a3m", "a2m", "afa", "aln", "clustal", "clw", "sto", "stk", "stockholm", "msa"),
}


@dataclass(frozen=True)
class Document:
    name: str
    """Where it came from, for messages: a path, or ``archive/member``."""
    data: bytes
    key: str | None = None
    """An id that its container gives it."""

    @property
    def id(self) -> str:
        """The file's name without profile and compression extensions."""
        if self.key:
            return self.key
        stem = self.name.replace("\\", "/").rpartition("/")[2]
        while (parts := stem.rpartition("."))[0] and parts[2].lower() in _EXTENSIONS:
            stem = parts[0]
        return unquote(stem)

    @property
    def head(self) -> bytes:
        """Enough of the start to tell the format by."""
        return self.data[:HEAD_BYTES].removeprefix(codecs.BOM_UTF8)

    def text(self) -> str:
        """The contents, with every line ending made a newline."""
        try:
            return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8-sig").read()
        except UnicodeDecodeError as error:
            cause = "it is not UTF-8 text. Save it again with the encoding UTF-8."
            raise self.error(binary_kind(self.head) or cause) from error

    def profile(self, scores: Any, **fields: Any) -> Profile:
        """A profile from this document. It takes the document's id unless given another."""
        try:
            return Profile(scores, **{"id": self.id, **fields})
        except InputError as error:
            raise self.error(str(error)) from error

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {cause}")


@contextmanager
def reading(name: PathLike) -> Iterator[None]:
    """Turn a failure to read or decompress into a message that names the file."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{name}: no such file or folder. Check the path.") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{name}: cannot be read: {error.strerror}.") from error
        raise InputError(
            f"{name}: it is damaged or cut short ({error}). Copy or download it again."
        ) from error


def decompressed(stream: Any) -> Any:
    """The buffered stream itself or, if it starts as gzip, xz or bzip2 do, a reader of its contents."""
    head = stream.peek(8)
    opener = next((opener for magic, opener in _DECOMPRESSORS.items() if head.startswith(magic)), None)
    return opener(stream) if opener else stream


def read_limited(name: str, stream: IO[bytes], watch: Watch | None = None) -> Document:
    contents = io.BytesIO()
    see = None
    while chunk := stream.read(_CHUNK):
        if watch and len(chunk) == _CHUNK:
            (see := see or watch(name, chunk))(chunk)
        contents.write(chunk)
        if contents.tell() > MAX_FILE_BYTES:
            raise InputError(
                f"{name}: it holds more than the limit of {MAX_FILE_BYTES >> 20:,} MB. Split it."
            )
    return Document(name, contents.getvalue())


def read_document(path: PathLike | Document) -> Document:
    if isinstance(path, Document):
        return path
    note_input(path)
    with reading(path), Path(path).open("rb") as stream:
        return read_limited(str(path), decompressed(stream))


def read_head(path: PathLike) -> bytes:
    """The start of the file, as the readers' ``recognises`` take it."""
    with reading(path), Path(path).open("rb") as stream:
        return Document(str(path), decompressed(stream).read(HEAD_BYTES)).head
