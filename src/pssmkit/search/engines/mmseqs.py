"""MMseqs2's prefilter picks the candidates."""

import math
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from pssmkit.core.alphabet import ALPHABETICAL, AMINO_ACIDS
from pssmkit.core.errors import ProgramError
from pssmkit.core.profile import Profile
from pssmkit.msa.pssm import Estimate
from pssmkit.runtime.memory import MEGABYTE
from pssmkit.runtime.progress import log
from pssmkit.search import programs
from pssmkit.search.cache import digest
from pssmkit.search.engines.base import METHOD, Engine
from pssmkit.search.engines.borrowing import iterate
from pssmkit.search.packed import Packed

SMALL_DATABASE = 2_000_000
"""Below this many residues an index is made in memory, as a stored one never takes less than 900 MB."""
BLOCK = 220_000_000
"""The residues in one index. MMseqs2's own splitting goes by the machine's RAM, and changes the hits."""

_MOST_CANDIDATES = 2000
_INDEX_BYTES, _INDEX_BYTES_PER_RESIDUE, _THREAD_BYTES = 900 * MEGABYTE, 9, 200 * MEGABYTE
_ROW_BYTES = 25  # 23 before release 14
_PROFILES = 2  # MMseqs2's type of database
_COLUMNS = [AMINO_ACIDS.index(letter) for letter in ALPHABETICAL]
_LETTERS = np.array([(ALPHABETICAL + letter).index(letter) for letter in map(chr, range(256))], np.uint8)


class Mmseqs(Engine):
    batch_size = 100
    threaded = True
    longest_query = 65_000  # MMseqs2 holds positions in 16 bits

    @staticmethod
    def version() -> str:
        return f"{_program_version()}, method {METHOD}"

    def least_memory(self, longest_query: int) -> int:
        block = _index_bytes(min(BLOCK, self.database.residues))
        return super().least_memory(longest_query) + 2 * _THREAD_BYTES + block

    def index(self) -> list[tuple[int, Path]]:
        """Each block's first sequence, and its database."""
        Packed.of(self.database)
        size = math.ceil(self.database.residues / BLOCK) * _index_bytes(min(BLOCK, self.database.residues))
        name = f"mmseqs-{digest(_program_version(), BLOCK)[:8]}"
        folder = self.database.part(name, self._make_index, 0 if self._is_small() else size)
        firsts = sorted(int(path.stem[2:]) for path in folder.glob("db*.lookup"))
        return [(first, folder / f"db{first}{'' if self._is_small() else '.idx'}") for first in firsts]

    def search(self, sequences: list[str], folder: Path) -> Iterator[Profile]:
        blocks = self.index()

        def find(estimates: dict[int, Estimate]) -> dict[int, list[int]]:
            best: dict[int, list[tuple[int, int]]] = {query: [] for query in estimates}
            with programs.scratch(folder) as own:
                _write_profiles(own / "query", estimates)
                for first, target in blocks:
                    for query, lines in self._prefilter(target, own, f"found{first}").items():
                        found = [(-int(score), first + int(subject)) for subject, score, *_ in lines]
                        best[query] = sorted(best[query] + found)[:_MOST_CANDIDATES]
            return {query: [subject for _, subject in found] for query, found in best.items()}

        for start in range(0, len(sequences), self.batch_size):
            yield from iterate(self, sequences[start : start + self.batch_size], find)

    def _is_small(self) -> bool:
        return self.database.residues < SMALL_DATABASE

    def _resources(self) -> tuple[object, ...]:
        threads = min(self.threads, 1 + max(0, self.memory - self.least_memory(0)) // _THREAD_BYTES)
        return (
            "--split",
            1,
            "--split-memory-limit",
            f"{self.memory // MEGABYTE}M",
            "--threads",
            threads,
            "-v",
            1,
        )

    def _prefilter(self, target: Path, folder: Path, name: str) -> dict[int, list[list[str]]]:
        # A small database can afford shorter and vaguer words.
        words = ("-s", 10.5, "-k", 5) if self._is_small() else ("-s", 7.5, "-k", 6)
        options = (
            "--max-seqs",
            _MOST_CANDIDATES,
            "--mask",
            0,
            "--db-load-mode",
            2,
            *words,
            *self._resources(),
        )
        programs.run("mmseqs", "prefilter", "query", target, name, *options, cwd=folder)
        return _take_results(folder / name)

    def _make_index(self, folder: Path) -> None:
        _check_profile_layout()
        log.info(f"Indexing {self.database.source.path.name} for MMseqs2, once.")
        first = 0
        for _, sequences in groupby(self._sequences_by_block(), key=lambda pair: pair[0]):
            with (folder / "block").open("wb") as fasta:
                name = f"db{first}"
                for _, sequence in sequences:
                    fasta.write(b">%d\n%s\n" % (first, sequence))
                    first += 1
            programs.run(
                "mmseqs", "createdb", "block", name, "--dbtype", 1, "--shuffle", 0, "-v", 1, cwd=folder
            )
            (folder / "block").unlink()
            if not self._is_small():  # PSI-BLAST does not mask the database
                options = ("-s", 7.5, "-k", 6, "--mask", 0, *self._resources())
                programs.run("mmseqs", "indexdb", name, name, *options, cwd=folder)
            for path in (folder / name, *folder.glob(f"{name}.idx")):
                if max(start + size for _, start, size in _entries(path)) > path.stat().st_size:
                    raise OSError(f"MMseqs2 left {path.name} unfinished")

    def _sequences_by_block(self) -> Iterator[tuple[int, bytes]]:
        residues = 0
        for lines in self.database.lines():
            for sequence in lines.splitlines():
                yield residues // BLOCK, sequence
                residues += len(sequence)


def _program_version() -> str:
    return f"MMseqs2 {programs.run('mmseqs', 'version').strip()}"


def _index_bytes(residues: int) -> int:
    return (
        _INDEX_BYTES + _INDEX_BYTES_PER_RESIDUE * residues if residues >= SMALL_DATABASE else 100 * MEGABYTE
    )


def _check_profile_layout() -> None:
    """Have MMseqs2 read a profile back. Its version would not tell: static builds print a bare hash."""
    with programs.scratch() as folder:
        _write_profiles(folder / "probe", {0: Estimate(AMINO_ACIDS)})
        programs.run("mmseqs", "profile2repseq", "probe", "read", "--threads", 1, "-v", 1, cwd=folder)
        if _take_results(folder / "read") != {0: [[AMINO_ACIDS]]}:
            raise ProgramError(
                f"{_program_version()} stores profiles in another layout. Install release 14 or later, "
                "or use --engine embedded.",
                field="engine",
            )


def _write_profiles(path: Path, estimates: dict[int, Estimate]) -> None:
    """Per position: 20 scores in eighths of a bit, residue, consensus, and three bytes that only aligners read."""
    with path.open("wb") as data, path.with_suffix(".index").open("wb") as index:
        for key, estimate in estimates.items():
            rows = np.ones((len(estimate.query), _ROW_BYTES), np.uint8)
            rows[:, :20] = (4 * estimate.scores[:, _COLUMNS].clip(-31, 31)).view(np.uint8)
            rows[:, 20] = rows[:, 21] = _LETTERS[np.frombuffer(estimate.sequence.encode(), np.uint8)]
            index.write(b"%d\t%d\t%d\n" % (key, data.tell(), rows.size + 1))
            data.write(rows.tobytes() + b"\0")
    path.with_suffix(".dbtype").write_bytes(_PROFILES.to_bytes(4, "little"))


def _entries(path: Path) -> Iterator[list[int]]:
    """Key, start and size."""
    with Path(f"{path}.index").open() as lines:
        yield from (list(map(int, line.split())) for line in lines)


def _take_results(path: Path) -> dict[int, list[list[str]]]:
    """Read and delete them. Several threads leave one numbered file each; offsets count through them all."""
    parts = sorted(path.parent.glob(f"{path.name}.[0-9]*"), key=lambda part: int(part.suffix[1:])) or [path]
    text = b"".join(part.read_bytes() for part in parts).decode("latin-1")
    for part in parts:
        part.unlink()
    return {
        key: [line.split("\t") for line in text[start : start + size - 1].splitlines()]
        for key, start, size in _entries(path)
    }
