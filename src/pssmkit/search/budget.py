"""How the embedded engine spends a job's memory: on a block's index, on threads, and on waiting queries."""

from dataclasses import dataclass

from pssmkit.align.letters import PAGE
from pssmkit.align.probes import page_capacity
from pssmkit.align.seeds import workspace_bytes
from pssmkit.align.words import index_bytes, shape_for
from pssmkit.runtime.memory import MEGABYTE
from pssmkit.search.packed import MOST_PAGES

_INTERPRETER = 330 * MEGABYTE  # with Numba, after compiling
_THREAD = 60 * MEGABYTE
# For each residue of a query, with all 1,050 hits: while it is aligned, and while it waits for the next block.
_WORKING, _WAITING = 16_000, 4_000
_FEWEST_PAGES = 64
_MOST_WAITING = 400_000  # residues; by then indexing takes a small part of the time


@dataclass(frozen=True)
class Budget:
    pages: int
    """The most in a block."""
    threads: int
    waiting: int
    """The residues of the queries that go through the blocks together."""


@dataclass(frozen=True)
class Needs:
    residues: int
    longest_query: int
    chance: float
    program_memory: int

    def total(self, budget: Budget) -> int:
        index = index_bytes(shape_for(self.residues), budget.pages * PAGE)
        return _INTERPRETER + index + budget.threads * self._thread(budget.pages) + _WAITING * budget.waiting

    def least(self) -> int:
        return self.total(Budget(min(_FEWEST_PAGES, self._pages()), 1, 0))

    def fit(self, memory: int, threads: int, pages: int, blocks: int) -> Budget:
        """The best use of at least ``least()`` bytes, for a database of ``blocks`` with up to ``pages`` each."""
        fewest = min(_FEWEST_PAGES, pages)
        spare = max(0, memory - self.total(Budget(fewest, 1, 0)))
        reserve = min(spare // 8, _WAITING * _MOST_WAITING) if blocks > 1 else 0
        if self.total(Budget(pages, 1, 0)) > memory - reserve:
            # Smaller blocks are indexed anew for each batch, so larger batches and more threads pay.
            reserve = spare // 4
            threads = min(threads, 1 + spare // 4 // self._thread(pages))
            sizes = range(pages, fewest, -1)
            pages = next((n for n in sizes if self.total(Budget(n, threads, 0)) <= memory - reserve), fewest)
        room = memory - reserve - self.total(Budget(pages, 0, 0))
        threads = max(1, min(threads, room // self._thread(pages)))
        waiting = (memory - self.total(Budget(pages, threads, 0))) // _WAITING
        return Budget(pages, threads, min(waiting, _MOST_WAITING))

    def _thread(self, pages: int) -> int:
        seeding = workspace_bytes(pages, page_capacity(self.chance))
        return _THREAD + self.program_memory + _WORKING * self.longest_query + seeding

    def _pages(self) -> int:
        return min(MOST_PAGES, int(1.1 * self.residues) // PAGE + 1)
