"""How profiles are built, and where work runs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Engine = Literal["auto", "embedded", "psiblast", "hybrid", "mmseqs", "hmmer"]


@dataclass(frozen=True, kw_only=True)
class Compute:
    """Where the work runs, for the functions and estimators that take ``compute``."""

    workers: int | None = None
    """Number of cores to use. Default: all that the job can keep busy."""
    scheduler: str | None = None
    """Address of a Dask scheduler that runs the work instead of this machine (in Python, also a Client)."""


@dataclass(frozen=True, kw_only=True)
class Search:
    """How FASTA input becomes profiles."""

    db: Path | None = None
    """Database to search: a FASTA file, a BLAST or MMseqs2 database, or the name of a download."""
    engine: Engine = "auto"
    """Search engine. auto is embedded, which needs no other program; psiblast is exact and far slower."""
    iterations: int = 3
    """Search iterations, counted as PSI-BLAST does."""
    evalue: float = 0.001
    """Largest E-value of a hit that enters the profile."""
    memory: str | None = None
    """The most memory that the whole search may use, such as 2G. Default: 80% of what the job can have."""
