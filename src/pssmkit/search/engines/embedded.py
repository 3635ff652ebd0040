"""The default engine: a word index picks candidates, which are aligned and scored by PSI-BLAST's rules."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, TypeVar

from pssmkit.align.candidates import Sieve
from pssmkit.align.iteration import Iteration
from pssmkit.align.letters import PAGE, gather
from pssmkit.align.words import WordIndex
from pssmkit.core.profile import Profile
from pssmkit.options import Compute
from pssmkit.runtime.parallel import ordered_map
from pssmkit.runtime.progress import log
from pssmkit.search.budget import Budget, Needs
from pssmkit.search.cache import digest
from pssmkit.search.checkpoints import Checkpoints
from pssmkit.search.engines.base import METHOD, Engine
from pssmkit.search.packed import Packed

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_BETWEEN_CHECKPOINTS = 60
_WORTH_READING = 8_000  # residues of queries, below which an index is mapped
_SMALL_DATABASE, _HIGHEST_CHANCE = 40_000_000, 1e-3


class Embedded(Engine):
    batch_size = 400
    threaded = True
    chance: ClassVar[float] = 2.5e-5
    """That a random word of a large database is looked up for a position of the query."""
    program_memory: ClassVar[int] = 0
    """What ``finish`` needs in each thread."""

    @staticmethod
    def version() -> str:
        return f"method {METHOD}"

    def least_memory(self, longest_query: int) -> int:
        return self._needs(longest_query).least()

    def index(self) -> Path | None:
        return self._plan(Packed.of(self.database), 0)[2]

    def prepare(self) -> None:
        self._plan(Packed.of(self.database), 0, asked=True)

    def search(self, sequences: list[str], folder: Path) -> Iterator[Profile]:
        packed = Packed.of(self.database)
        budget, blocks, stored = self._plan(packed, max(map(len, sequences), default=0))
        mapped = stored is not None and (self.shares_node or sum(map(len, sequences)) < _WORTH_READING)
        run = _Run(self, packed, budget, blocks, partial(packed.index, stored=stored, mapped=mapped), folder)
        return run.in_memory(sequences) if len(blocks) == 1 else run.block_by_block(sequences)

    def finish(self, iteration: Iteration, packed: Packed, folder: Path) -> Profile:
        return iteration.estimate.profile()

    def word_chance(self) -> float:
        """A small database can afford vaguer words, and fainter hits are significant in it."""
        return min(_HIGHEST_CHANCE, self.chance * max(1, _SMALL_DATABASE / self.database.residues))

    def _needs(self, longest_query: int) -> Needs:
        return Needs(self.database.residues, longest_query, self.word_chance(), self.program_memory)

    def _plan(
        self, packed: Packed, longest_query: int, *, asked: bool = False
    ) -> tuple[Budget, list[range], Path | None]:
        largest = -(-len(packed.blocks()[0]) // PAGE)
        budget = self._needs(longest_query).fit(self.memory, self.threads, largest, len(packed.blocks()))
        if budget.pages < largest:
            return budget, packed.blocks(budget.pages), None
        return budget, packed.blocks(), packed.stored_indexes(asked=asked)


@dataclass(frozen=True)
class _Run:
    engine: Embedded
    packed: Packed
    budget: Budget
    blocks: list[range]
    index: Callable[[range], WordIndex]
    folder: Path

    def in_memory(self, sequences: list[str]) -> Iterator[Profile]:
        index = self.index(self.blocks[0])

        def search(sequence: str) -> Profile:
            iteration = self._start(sequence)
            while iteration.wanted:
                sieve = self._sieve(iteration)
                sieve.sift(index)
                iteration.advance(sieve.best, partial(gather, index.letters))
            return self.engine.finish(iteration, self.packed, self.folder)

        return self._map(search, sequences)

    def block_by_block(self, sequences: list[str]) -> Iterator[Profile]:
        for batch in _batches(sequences, self.budget.waiting):
            iterations = list(map(self._start, batch))
            while waiting := [iteration for iteration in iterations if iteration.wanted]:
                log.info(
                    f"Pass {waiting[0].passes + 1} of {len(waiting):,} proteins through {len(self.blocks)} blocks."
                )
                self._pass(waiting)
            profiles = self._map(
                partial(self.engine.finish, packed=self.packed, folder=self.folder), iterations
            )
            for iteration, profile in zip(iterations, profiles, strict=True):
                yield profile
                self._checkpoints(iteration).remove(iteration.passes)

    def _pass(self, iterations: list[Iteration]) -> None:
        sieves = list(self._map(self._sieve, iterations))
        for iteration, sieve in zip(iterations, sieves, strict=True):
            sieve.reached, sieve.best = self._checkpoints(iteration).load(iteration.passes)
        saved = time.monotonic()
        for block in self.blocks:
            if not (behind := [sieve for sieve in sieves if sieve.reached < block.stop]):
                continue
            self._sift(behind, block)
            if block is self.blocks[-1] or time.monotonic() - saved >= _SECONDS_BETWEEN_CHECKPOINTS:
                for iteration, sieve in zip(iterations, sieves, strict=True):
                    self._checkpoints(iteration).save(iteration.passes, sieve.reached, sieve.best)
                saved = time.monotonic()
        found = [(iteration, sieve.best) for iteration, sieve in zip(iterations, sieves, strict=True)]
        list(self._map(lambda pair: pair[0].advance(pair[1], self.packed.read), found))

    def _sift(self, sieves: list[Sieve], block: range) -> None:
        held = [self.index(block)]
        list(self._map(lambda sieve: sieve.sift(held[0], block.start), sieves))
        held.clear()  # now, though a thread may keep its task a moment longer

    def _start(self, sequence: str) -> Iteration:
        return Iteration(sequence, self.engine.database.residues, self.engine.rounds, self.engine.evalue)

    def _sieve(self, iteration: Iteration) -> Sieve:
        assert iteration.wanted is not None
        return Sieve(iteration.wanted, self.packed.shape, self.engine.word_chance(), self.engine.evalue)

    def _checkpoints(self, iteration: Iteration) -> Checkpoints:
        settings = (Embedded.version(), self.engine.chance, self.engine.evalue, iteration.estimate.sequence)
        return Checkpoints(self.engine.database.folder / "unfinished" / digest(*settings))

    def _map(self, function: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
        return ordered_map(function, items, Compute(workers=self.budget.threads), threads=True, ahead=16)


def _batches(sequences: list[str], most_residues: int) -> Iterator[list[str]]:
    batch: list[str] = []
    residues = 0
    for sequence in sequences:
        if batch and residues + len(sequence) > most_residues:
            yield batch
            batch, residues = [], 0
        batch.append(sequence)
        residues += len(sequence) + 50  # the lists of candidates
    if batch:
        yield batch
