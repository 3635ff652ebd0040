"""A search database, known by its contents, and the copies and indexes that engines keep of it."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pssmkit.core.errors import InputError
from pssmkit.formats.document import PathLike, reading
from pssmkit.runtime.progress import log
from pssmkit.search.cache import cache_folder, digest, write_cached
from pssmkit.search.parts import built_once
from pssmkit.search.sources import Source, locate


@dataclass(frozen=True)
class Database:
    source: Source
    fingerprint: str
    """A digest of the sequences in order. Names, compression and format do not enter it."""
    residues: int
    folder: Path

    @classmethod
    def open(cls, name: PathLike) -> "Database":
        return cls.of(locate(Path(name)))

    @classmethod
    def of(cls, source: Source) -> "Database":
        """Read the database through, unless these very files have been read before."""
        with reading(source.path):
            stats = [(str(file), file.stat()) for file in source.files()]
        stamp = digest([(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats])
        databases = cache_folder() / "databases"
        note = databases / "seen" / f"{stamp}.json"
        with suppress(OSError, ValueError):
            fingerprint, residues = json.loads(note.read_bytes())
            return cls(source, fingerprint, residues, databases / fingerprint)
        log.info(f"Reading {source.path.name}, once.")
        fingerprint, residues = _survey(source)
        write_cached(note, json.dumps([fingerprint, residues]).encode())
        return cls(source, fingerprint, residues, databases / fingerprint)

    def part(self, name: str, build: Callable[[Path], None], size: float = 0) -> Path:
        """The folder of one index, which ``build`` fills with about ``size`` bytes on first use."""
        return built_once(self.folder / name, build, size)

    def fasta(self) -> Path:
        """A plain copy whose records are named 0, 1, 2..., so that no header ever reaches a program."""
        return self.part("sequences", self._copy, 1.06 * self.residues) / "sequences.fasta"

    def lines(self) -> Iterator[bytes]:
        """The sequences in order, in blocks of whole lines."""
        contents, rest = hashlib.sha256(), b""
        for block in self.source.blocks():
            contents.update(block)
            whole, newline, rest = (rest + block).rpartition(b"\n")
            if newline:
                yield whole + newline
        if not contents.hexdigest().startswith(self.fingerprint):
            raise InputError(f"{self.source.path}: it changed while it was being read. Run again.")

    def _copy(self, folder: Path) -> None:
        count = 0
        with (folder / "sequences.fasta").open("wb") as fasta:
            for lines in self.lines():
                records = [b">%d\n%s\n" % pair for pair in enumerate(lines.splitlines(), count)]
                fasta.write(b"".join(records))
                count += len(records)


def check_database(name: PathLike) -> Path:
    """The absolute path of the database that ``name`` means, or an error that says why there is none."""
    return locate(Path(name)).path


def _survey(source: Source) -> tuple[str, int]:
    contents, residues = hashlib.sha256(), 0
    for block in source.blocks():
        letters = len(block) - block.count(b"\n")
        if not residues and letters >= 20 and len(block.translate(None, b"ACGTUN\n")) < 0.1 * letters:
            raise InputError(f"{source.path}: it holds DNA or RNA. Give a protein database.")
        contents.update(block)
        residues += letters
    if not residues:
        raise InputError(f"{source.path}: it holds no sequences. Give a protein database.")
    return contents.hexdigest()[:32], residues
