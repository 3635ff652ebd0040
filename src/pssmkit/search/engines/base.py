"""What an engine is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from pssmkit.core.limits import MAX_PROTEIN_LENGTH
from pssmkit.core.profile import Profile
from pssmkit.runtime.memory import MEGABYTE
from pssmkit.search.database import Database

METHOD = 2
"""Of the stages in ``pssmkit.align``. Raise it whenever they would give another profile."""


@dataclass(frozen=True)
class Engine(ABC):
    """One way to search one database. It is pickled for workers, so it holds settings only."""

    database: Database
    rounds: int
    """One fewer than PSI-BLAST's iterations, whose last search does not enter the matrix."""
    evalue: float
    memory: int
    """The bytes that this search may use."""
    threads: int = 1
    shares_node: bool = False
    """Whether other workers may be searching the same database on this machine."""

    batch_size: ClassVar[int] = 1
    """The number of queries over which its fixed costs vanish."""
    threaded: ClassVar[bool] = False
    """Whether one search keeps all local cores busy, and yields each profile as soon as it can."""
    longest_query: ClassVar[int] = MAX_PROTEIN_LENGTH

    @staticmethod
    @abstractmethod
    def version() -> str:
        """All that its results depend on. It keys the cache: change it when the method changes."""

    def least_memory(self, longest_query: int) -> int:
        """The bytes that one worker needs."""
        return 400 * MEGABYTE + 16_000 * longest_query

    @abstractmethod
    def index(self) -> object:
        """Build what it needs of the database, unless that is in the cache, and say where it is."""

    def prepare(self) -> None:
        """Build all that could speed up its searches, however much room that takes."""
        self.index()

    @abstractmethod
    def search(self, sequences: list[str], folder: Path) -> Iterator[Profile]:
        """A profile for each sequence, whatever the others are. ``folder`` is for scratch files."""
