"""The exact engine: one psiblast process per query."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pssmkit.core.alphabet import AMINO_ACIDS
from pssmkit.core.errors import ProgramError
from pssmkit.core.profile import Profile
from pssmkit.formats import psiblast_ascii
from pssmkit.formats.document import read_document
from pssmkit.msa.pssm import Estimate
from pssmkit.runtime.memory import MEGABYTE
from pssmkit.runtime.progress import log
from pssmkit.search import programs
from pssmkit.search.database import Database
from pssmkit.search.engines.base import Engine
from pssmkit.search.sources import BlastDatabase


class Psiblast(Engine):
    @staticmethod
    def version() -> str:
        return f"BLAST+ {programs.run('psiblast', '-version').split()[1].rstrip('+')}"

    def least_memory(self, longest_query: int) -> int:
        return 200 * MEGABYTE + 16_000 * longest_query  # its database is mapped, and shared

    def index(self) -> BlastDatabase:
        # The user's own, or one made from their FASTA file, as long as it still holds the same sequences.
        own = BlastDatabase.at(self.database.source.path)
        if own and (own == self.database.source or Database.of(own).fingerprint == self.database.fingerprint):
            return own
        return BlastDatabase(
            self.database.part("blast", self._make_index, 1.3 * self.database.residues) / "db"
        )

    def _make_index(self, folder: Path) -> None:
        fasta = self.database.fasta()
        log.info(f"Indexing {self.database.source.path.name} for BLAST+, once.")
        make_database(Path("..", fasta.parent.name, fasta.name), folder)
        written = BlastDatabase(folder / "db").blocks()
        if sum(len(part) - part.count(b"\n") for part in written) != self.database.residues:
            raise OSError("makeblastdb left its database unfinished")

    def search(self, sequences: list[str], folder: Path) -> Iterator[Profile]:
        for sequence in sequences:
            with programs.scratch(folder) as empty:
                yield run_psiblast(self, sequence, self.index(), empty, "-num_threads", self.threads)


def run_psiblast(
    engine: Engine, sequence: str, database: BlastDatabase, folder: Path, *options: object
) -> Profile:
    if not set(sequence) & set(AMINO_ACIDS):  # psiblast would fail
        return Estimate(sequence).profile()
    (folder / "query").write_text(f">query\n{sequence}\n")
    report = programs.run(
        *("psiblast", "-query", folder / "query", "-db", database.argument),
        *("-evalue", engine.evalue, "-inclusion_ethresh", engine.evalue, *options),
        *("-num_iterations", engine.rounds, "-save_pssm_after_last_round", "-save_each_pssm"),
        *("-out_ascii_pssm", folder / "matrix", "-outfmt", "7 sseqid qstart qend"),
        cwd=database.path.parent,
    )
    # A further iteration would only search with the matrix of the last round that found something new.
    rounds = [_spans(text) for text in re.split(r"^# Iteration:", report, flags=re.MULTILINE)[1:]]
    if rounds and ("CONVERGED" in report or not rounds[-1]):
        rounds.pop()
    if not rounds:
        return Estimate(sequence).profile()
    matrix = folder / f"matrix.{len(rounds)}"
    profile = next(psiblast_ascii.read(read_document(matrix))) if matrix.is_file() else None
    if profile is None or profile.sequence != sequence.replace("O", "X"):
        raise ProgramError(
            f"psiblast found hits but did not write their matrix in {folder.parent}. Is that disk full?"
        )
    covered = sum(len(set().union(*spans)) for spans in rounds[-1].values())
    return profile.replace(sequence=sequence, hits=len(rounds[-1]), depth=covered / len(sequence))


def make_database(fasta: Path, folder: Path) -> None:
    """Make the BLAST database ``db`` in ``folder``, from which ``fasta`` is a path without spaces."""
    # Version 4 needs no LMDB files, which are slow to make and fail on some network file systems.
    programs.run(
        "makeblastdb", "-in", fasta, "-out", "db", "-dbtype", "prot", "-blastdb_version", 4, cwd=folder
    )


def _spans(report: str) -> dict[str, list[range]]:
    """The query positions that each subject covers."""
    spans = defaultdict(list)
    for subject, start, end in re.findall(r"^(\S+)\t(\d+)\t(\d+)\s*$", report, re.MULTILINE):
        spans[subject].append(range(int(start), int(end) + 1))
    return spans
