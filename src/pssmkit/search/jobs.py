"""Sharing a search's proteins and memory among threads, processes or a Dask cluster."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from pssmkit.core.errors import UsageError
from pssmkit.options import Compute
from pssmkit.runtime.memory import SHARE, default_memory, format_size
from pssmkit.runtime.parallel import core_count, dask_client, ordered_map
from pssmkit.runtime.progress import log, track
from pssmkit.search import programs
from pssmkit.search.cache import ProfileCache
from pssmkit.search.engines.base import Engine
from pssmkit.search.parts import check_room

_CLUSTER_JOBS = 256  # so that a cluster has work to share, whatever its size
_CACHED_BYTES_PER_RESIDUE = 30


@dataclass(frozen=True)
class _Job:
    engine: Engine
    cache: ProfileCache
    sequences: list[str]
    scratch: Path | None


def search_missing(
    engine: Engine, cache: ProfileCache, sequences: list[str], compute: Compute, *, memory_given: bool
) -> None:
    """Put the profiles of these sequences in the cache."""
    check_room(cache.folder, _CACHED_BYTES_PER_RESIDUE * sum(map(len, sequences)))
    engine = replace(engine, threads=core_count(compute))
    if compute.scheduler is None:
        _search_here(engine, cache, sequences)
        return
    with dask_client(compute.scheduler) as client:
        slots = max(1, sum(client.nthreads().values()))
        # A cluster that grows on demand may have no workers yet.
        share = (
            engine.memory // slots
            if memory_given
            else min(client.run(_thread_share).values(), default=engine.memory)
        )
        check_memory(engine, max(map(len, sequences)), share, slots)
        replace(engine, memory=min(share, default_memory())).index()
        engine = replace(engine, memory=share, threads=1, shares_node=True)
        count = max(slots, len(sequences) / engine.batch_size) if engine.threaded else _CLUSTER_JOBS
        _run_jobs(
            engine, cache, _batches(engine, sequences, math.ceil(count)), Compute(scheduler=client), None
        )


def check_memory(engine: Engine, longest: int, memory: int, workers: int = 1) -> int:
    """The bytes that a worker needs, if it has them."""
    least = engine.least_memory(longest)
    if memory < least:
        raise UsageError(
            f"This search needs {format_size(least)} of memory{' for each worker' * (workers > 1)}, and may use "
            f"{format_size(memory)}. Make that much available, and give --memory {format_size(least * workers)}.",
            field="memory",
        )
    return least


def _thread_share(dask_worker: object) -> int:
    limit = SHARE * (dask_worker.memory_manager.memory_limit or math.inf)  # type: ignore[attr-defined]
    return int(min(limit, default_memory()) / dask_worker.state.nthreads)  # type: ignore[attr-defined]


def _search_here(engine: Engine, cache: ProfileCache, sequences: list[str]) -> None:
    least = check_memory(engine, max(map(len, sequences)), engine.memory)
    engine.index()
    # Workers that are killed cannot tidy up, so they work inside a folder of ours.
    with programs.scratch() as folder:
        if engine.threaded:
            with track("Searching", len(sequences)) as advance:
                for _ in _search(_Job(engine, cache, sequences, folder)):
                    advance(1)
            return
        fitting = max(1, engine.memory // least)
        if fitting < min(engine.threads, len(sequences)):
            log.info(
                f"{format_size(engine.memory)} of memory is enough for {fitting} of {engine.threads} workers."
            )
        batches = _batches(engine, sequences, min(engine.threads, fitting))
        workers = min(engine.threads, fitting, len(batches))
        engine = replace(engine, threads=engine.threads // workers, memory=engine.memory // workers)
        _run_jobs(engine, cache, batches, Compute(workers=workers), folder)


def _batches(engine: Engine, sequences: list[str], workers: int) -> list[list[str]]:
    """Deal the sequences out. Only the very long ones go first, so that the time left is estimated well."""
    # Batches are kept worth their fixed costs, but there must be enough of them for all workers.
    shares = (
        workers
        if engine.threaded
        else min(workers, math.ceil(len(sequences) / math.ceil(engine.batch_size / 8)))
    )
    count = math.ceil(len(sequences) / engine.batch_size / shares) * shares
    long = 3 * sum(map(len, sequences)) / len(sequences)
    ordered = sorted(sequences, key=lambda sequence: -max(len(sequence), long))
    return [ordered[start::count] for start in range(min(count, len(ordered)))]


def _run_jobs(
    engine: Engine, cache: ProfileCache, batches: list[list[str]], compute: Compute, folder: Path | None
) -> None:
    jobs = (_Job(engine, cache, batch, folder) for batch in batches)
    with (
        track("Searching", sum(map(len, batches))) as advance,
        closing(ordered_map(_run, jobs, compute, ahead=64)) as counts,
    ):
        for count in counts:
            advance(count)


def _run(job: _Job) -> int:
    for _ in _search(job):
        pass
    return len(job.sequences)


def _search(job: _Job) -> Iterator[None]:
    # Another run may have got there first.
    if todo := [sequence for sequence in job.sequences if sequence not in job.cache]:
        with programs.scratch(job.scratch) as folder:
            for sequence, profile in zip(todo, job.engine.search(todo, folder), strict=True):
                job.cache.save(sequence, profile)
                yield
