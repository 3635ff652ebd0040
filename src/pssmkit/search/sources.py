"""The forms that a database comes in. Each gives its sequences as blocks of upper-case lines."""

import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import ascii_letters, ascii_uppercase, digits, whitespace
from typing import Protocol

from pssmkit.core.errors import InputError, ProgramError, did_you_mean
from pssmkit.formats.document import decompressed, reading
from pssmkit.formats.scores import NCBI_LETTERS
from pssmkit.search import programs
from pssmkit.search.download import DATABASES, downloaded_path

_BLOCK = 1 << 22
_UPPER = bytes.maketrans(ascii_letters.encode(), ascii_uppercase.encode() * 2)
_LAYOUT = (whitespace + digits + "-.\0").encode()
_RESIDUES = (ascii_uppercase + "*\n").encode()
_FROM_NCBI = bytes.maketrans(bytes(range(len(NCBI_LETTERS))), b"\n" + NCBI_LETTERS[1:].encode())
_BLAST_SUFFIX = re.compile(r"(\.\d\d+)?\.p(in|al|hr|sq|db|ot|tf|to|js)$")


class Source(Protocol):
    @property
    def path(self) -> Path: ...

    def files(self) -> list[Path]:
        """The files whose change would change the sequences."""

    def blocks(self) -> Iterator[bytes]:
        """The sequences in order, each followed by a newline."""


def locate(name: Path) -> Source:
    """The database that a user means by a path, by the name of a download, or by a name in BLASTDB."""
    path = name.expanduser().absolute()
    if path.is_file() and path.suffix in (".dbtype", ".index", ".idx"):
        path = path.with_suffix("")
    if Path(f"{path}.dbtype").is_file():
        return MmseqsDatabase(path)
    if path.is_file() and not _BLAST_SUFFIX.search(path.name):
        return FastaDatabase(path)
    if str(name) in DATABASES and not BlastDatabase.at(path) and downloaded_path(str(name)).is_file():
        return FastaDatabase(downloaded_path(str(name)))
    folders = [
        Path(folder).expanduser() for folder in os.environ.get("BLASTDB", "").split(os.pathsep) if folder
    ]
    for place in (path, *((folder / name).absolute() for folder in folders)):
        if blast := BlastDatabase.at(place.parent / _BLAST_SUFFIX.sub("", place.name)):
            return blast
        if any(Path(f"{place}.{suffix}").is_file() for suffix in ("nin", "nal")):
            raise InputError(f"{name}: a nucleotide BLAST database. Give a protein database.")
    if str(name) in DATABASES:
        raise InputError(f"{name} has not been downloaded. Run `pssmkit db download {name}`.")
    raise InputError(
        f"{name}: {'a folder, not a' if path.is_dir() else 'no such'} database{', here or in BLASTDB' * bool(folders)}."
        f"{did_you_mean(str(name), DATABASES)} Give a protein FASTA file, a BLAST or MMseqs2 database, "
        "or fetch one with `pssmkit db download swissprot`."
    )


@dataclass(frozen=True)
class FastaDatabase:
    path: Path

    def files(self) -> list[Path]:
        return [self.path]

    def blocks(self) -> Iterator[bytes]:
        with reading(self.path), self.path.open("rb") as file:
            stream = decompressed(file)
            start = stream.read(_BLOCK).removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n")
            first = re.match(rb"(?:\s*+[#;].*+)*+\s*+>", start)
            if not first:
                raise InputError(
                    f"{self.path}: {'it does not start with a FASTA record' if start else 'it is empty'}. "
                    "Give a protein FASTA file, or a BLAST or MMseqs2 database."
                )
            pending = start[first.end() :]
            while more := stream.read(_BLOCK):
                *records, pending = (pending + more.replace(b"\r", b"\n")).split(b"\n>")
                yield _residue_lines(self.path, records)
            yield _residue_lines(self.path, pending.split(b"\n>"))


def _residue_lines(path: Path, records: list[bytes]) -> bytes:
    sequences = [record.partition(b"\n")[2].translate(_UPPER, _LAYOUT) for record in records]
    block = b"\n".join([*filter(None, sequences), b""])
    if odd := block.translate(None, _RESIDUES)[:1]:
        record = next(record for record, letters in zip(records, sequences, strict=True) if odd in letters)
        header = record.partition(b"\n")[0].decode(errors="replace")[:60]
        raise InputError(
            f"{path}: the record {header!r} holds {odd.decode('latin-1')!r}, which is not a residue. "
            "Correct it, or download the database again."
        )
    return block


@dataclass(frozen=True)
class BlastDatabase:
    path: Path

    @classmethod
    def at(cls, path: Path) -> "BlastDatabase | None":
        return cls(path) if any(Path(f"{path}.{end}").is_file() for end in ("pin", "pal")) else None

    @property
    def argument(self) -> str:
        """Its name for ``-db``, from its own folder. Without the quotes BLAST+ splits it at spaces."""
        return f'"{self.path.name}"'

    def _ask(self, *arguments: object) -> str:
        try:
            return programs.run(
                "blastdbcmd", "-db", self.argument, "-dbtype", "prot", *arguments, cwd=self.path.parent
            )
        except ProgramError as error:
            if not programs.installed("blastdbcmd"):
                raise ProgramError(
                    f"{self.path} is a BLAST database, which needs BLAST+. Install that, or give a FASTA file."
                ) from error
            raise InputError(f"{self.path}: a damaged BLAST database; make it again. {error}") from error

    def _volumes(self) -> tuple[list[Path], int]:
        """The files that hold the residues, and the number of sequences."""
        info = self._ask("-info")
        names = [line.strip() for line in info.partition("Volumes:")[2].splitlines() if line.strip()]
        count = re.findall(r"([\d,]+) sequences;", info)[-1]
        return [self.path.parent / f"{name}.psq" for name in names], int(count.replace(",", ""))

    def files(self) -> list[Path]:
        index = [path for end in ("pin", "pal") if (path := Path(f"{self.path}.{end}")).is_file()]
        return index + self._volumes()[0]

    def blocks(self) -> Iterator[bytes]:
        volumes, count = self._volumes()
        if sum(block.count(b"\n") for block in self._volume_blocks(volumes)) == count:
            yield from self._volume_blocks(volumes)
            return
        # An alias for a subset of another database, which only BLAST+ can resolve.
        with programs.scratch() as folder:
            self._ask("-entry", "all", "-outfmt", "%s", "-out", folder / "lines")
            with (folder / "lines").open("rb") as stream:
                yield from (block.replace(b"\r", b"") for block in _blocks_of(stream))

    def _volume_blocks(self, volumes: list[Path]) -> Iterator[bytes]:
        """A volume is a NUL, then each sequence in NCBI's code with a NUL after it."""
        for volume in volumes:
            with reading(volume), volume.open("rb") as stream:
                stream.read(1)
                yield from (block.translate(_FROM_NCBI) for block in _blocks_of(stream))


@dataclass(frozen=True)
class MmseqsDatabase:
    """Read in place: each line of its index gives the start and size of an entry in its data."""

    path: Path

    def files(self) -> list[Path]:
        return [self.path, Path(f"{self.path}.index")]

    def blocks(self) -> Iterator[bytes]:
        with reading(self.path), self.path.open("rb") as data, self.files()[1].open("rb") as index:
            kind = int.from_bytes(Path(f"{self.path}.dbtype").read_bytes()[:4], "little")
            if kind & 0xFFFF:
                raise InputError(f"{self.path}: this MMseqs2 database does not hold protein sequences.")
            entry = _compressed_entry if kind >> 31 else _plain_entry
            while lines := index.readlines(_BLOCK // 20):
                try:
                    records = [
                        b"%s\n%s" % (key, entry(data, int(at), int(size)))
                        for key, at, size in map(bytes.split, lines)
                    ]
                except ValueError as error:
                    raise InputError(f"{self.path}: a damaged MMseqs2 database; make it again.") from error
                yield _residue_lines(self.path, records)


def _plain_entry(data: io.BufferedReader, start: int, size: int) -> bytes:
    """Its size counts a newline and a NUL."""
    data.seek(start)
    if len(entry := data.read(max(0, size - 2))) != size - 2:
        raise ValueError("cut short")
    return entry


def _compressed_entry(data: io.BufferedReader, start: int, size: int) -> bytes:
    """A length, that many bytes, and a NUL if they are a Zstandard frame; short entries stay plain."""
    import pyarrow

    data.seek(start)
    length = int.from_bytes(data.read(4), "little")
    if len(entry := data.read(length + 1)) != length + 1:
        raise ValueError("cut short")
    return entry[:-1] if entry[-1] else pyarrow.decompress(entry[:-1], size - 1, "zstd", asbytes=True)


def _blocks_of(stream: io.BufferedReader) -> Iterator[bytes]:
    return iter(lambda: stream.read(_BLOCK), b"")
