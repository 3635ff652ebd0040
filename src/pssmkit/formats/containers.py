"""Finding the documents behind an input: a file, a folder, a glob, or a tar or zip archive."""

import glob
import os
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pssmkit.core.errors import InputError
from pssmkit.core.limits import MAX_ARCHIVE_BYTES
from pssmkit.formats.document import Document, PathLike, Watch, decompressed, read_limited, reading


def files_of(input: PathLike) -> tuple[list[Path], bool]:
    """The files that an input names, sorted, and whether they were found by looking into a folder."""
    path = Path(os.path.expanduser(input))  # noqa: PTH111 - Path.expanduser raises on an unknown user
    with reading(input):
        if not path.exists() and glob.escape(str(path)) != str(path):
            matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207 - the pattern may be absolute
            if not matches:
                raise InputError(f"{input}: no file matches this pattern. Check the path.")
            return list(dict.fromkeys(file for match in matches for file in files_of(match)[0])), False
        if not path.is_dir():
            return [path], False
        found: list[Path] = []
        for folder, folders, files in os.walk(path, onerror=_fail):
            folders[:] = [name for name in folders if not _hidden(name)]
            found += [Path(folder, name) for name in files if not _hidden(name)]
    return sorted(found, key=Path.as_posix), True


def _fail(error: OSError) -> None:
    raise error


def _hidden(name: str) -> bool:
    """Whether it is a file that an operating system leaves beside the user's."""
    return any(
        (part.startswith(".") and part not in (".", "..")) or part in ("__MACOSX", "Thumbs.db", "desktop.ini")
        for part in name.split("/")
    )


@contextmanager
def opened(
    path: Path, watch: Watch | None = None, failures: list[str] | None = None
) -> Iterator[Document | Iterator[Document]]:
    """The file as one document or, if it is an archive, its members in stored order.

    With ``failures``, a member that cannot be read is noted there, and the others still come.
    """
    with reading(path), path.open("rb") as file:
        stream = decompressed(file)
        head = stream.peek(512) if stream is file else _start(stream)
        try:
            if head.startswith(b"PK\x03\x04") and stream is file and not _is_document(file):
                yield _zip_members(path, file, _Budget(path, watch, failures))
            elif head[257:262] == b"ustar":
                yield _tar_members(path, stream, _Budget(path, watch, failures))
            else:
                yield read_limited(str(path), stream, watch)
        except (tarfile.TarError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
            raise InputError(
                f"{path}: the archive is damaged or cut short ({error}). Copy it again."
            ) from error


def member_names(path: Path) -> list[str]:
    """The names that an archive's documents will have. Call it while the archive is ``opened``."""
    with path.open("rb") as file:
        if file.peek(4).startswith(b"PK\x03\x04"):
            names = [member.filename for member in zipfile.ZipFile(file).infolist() if not member.is_dir()]
        else:
            with tarfile.open(fileobj=decompressed(file), mode="r:") as archive:
                names = []
                for member in archive:
                    _Budget(path).check(member.offset_data + member.size)
                    names += [member.name] * member.isfile()
    return [_member_name(path, name) for name in names if not _hidden(name)]


def _member_name(path: Path, name: str) -> str:
    return f"{path}/{name.removeprefix('./')}"


def _is_document(file: IO[bytes]) -> bool:
    """Whether a zip is a workbook or the like, and no archive to its user."""
    names = zipfile.ZipFile(file).namelist()
    file.seek(0)
    return bool({"[Content_Types].xml", "mimetype"} & set(names)) or any(
        name.endswith("/data.pkl") for name in names[:1]
    )


def _start(stream: IO[bytes]) -> bytes:
    head = stream.read(512)
    stream.seek(0)
    return head


def _zip_members(path: Path, file: IO[bytes], budget: "_Budget") -> Iterator[Document]:
    with zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        budget.check(sum(member.file_size for member in members))
        for member in members:
            if member.flag_bits & 1:
                raise InputError(f"{path}: the archive has a password. Pack it again without one.")
            # An .npz names its arrays after proteins, whatever characters those hold.
            key = member.filename.removesuffix(".npy") if path.suffix.lower() == ".npz" else None
            if key or not _hidden(member.filename):
                with archive.open(member) as stream:
                    yield from budget.read(member.filename, stream, key)


def _tar_members(path: Path, stream: IO[bytes], budget: "_Budget") -> Iterator[Document]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for member in archive:
            budget.check(member.offset_data + member.size)
            if member.isdir() or _hidden(member.name):
                continue
            if not member.isfile():
                budget.fail(
                    InputError(f"{path}: {member.name} is a link. Pack the files themselves, with tar -h.")
                )
                continue
            yield from budget.read(member.name, archive.extractfile(member))
        # tarfile takes a cut at a header for the end, and stops before a compressed stream's checksum.
        stream.seek(archive.offset)
        if stream.read(512) != bytes(512):
            raise tarfile.ReadError("it has no end mark")
        stream.read(1 << 20)


class _Budget:
    """Counts what an archive unpacks to."""

    def __init__(self, path: Path, watch: Watch | None = None, failures: list[str] | None = None) -> None:
        self.path = path
        self.watch = watch
        self.failures = failures
        self.used = 0

    def check(self, size: int) -> None:
        if size > MAX_ARCHIVE_BYTES:
            raise InputError(
                f"{self.path}: it unpacks to more than the limit of {MAX_ARCHIVE_BYTES >> 20:,} MB. Split it."
            )

    def fail(self, error: InputError) -> None:
        if self.failures is None:
            raise error
        self.failures.append(str(error))

    def read(self, name: str, stream: IO[bytes] | None, id: str | None = None) -> Iterator[Document]:
        where = _member_name(self.path, name)
        contents = None
        try:
            with reading(where):
                data = read_limited(where, contents := decompressed(stream), self.watch).data
        except InputError as error:
            self.fail(error)
        else:
            yield Document(where, data, id)
        self.used += contents.tell() if contents else 0
        self.check(self.used)
