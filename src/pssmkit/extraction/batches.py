"""Cutting the work into batches, and running them here, in processes or on a cluster."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from pssmkit.core.errors import InputError, some
from pssmkit.core.features import Features
from pssmkit.core.origins import mixture, traits
from pssmkit.core.profile import Origin
from pssmkit.extraction.plan import Plan, Rows, Task
from pssmkit.formats.soundness import Flaw, find_flaw
from pssmkit.options import Compute
from pssmkit.runtime.parallel import core_count, ordered_map
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log, track

_BATCH_RESIDUES = 100_000
_BATCH_VALUES = 500_000
_BATCHES_UNDER_WAY = 32  # keeps the workers busy while a Parquet row group is written
_SECONDS_BEFORE_WORKERS = 3.0  # starting them takes about one


def run_batches(
    plan: Plan, tasks: Iterable[Task], expected: int, problems: Problems, compute: Compute
) -> Iterator[Features]:
    """The table's batches in order; at least one, which may be empty."""
    plan = replace(plan, keep_as_nan=problems.on_error == "nan")
    columns = [name for descriptor in plan.descriptors for name in descriptor.column_names()]
    sizes: deque[int] = deque()
    specs = tuple(descriptor.full_spec for descriptor in plan.descriptors)
    origins: dict[Origin, str] = {}
    rows = 0
    with (
        track("Extracting", expected if expected > 1 else None) as advance,
        closing(_results(plan, _batches(plan, _watched(tasks, origins), sizes), compute)) as results,
    ):
        for result in results:
            for message in result.problems:
                problems.report(message, nan_possible=True)
            rows += len(result.values)
            yield Features(result.keys, columns, result.values, descriptors=specs, origins=tuple(origins))
            advance(sizes.popleft())
    if problems.messages and not rows:
        raise InputError("Every protein was skipped, so there is no table.")


def _watched(tasks: Iterable[Task], origins: dict[Origin, str]) -> Iterator[Task]:
    """Gather each origin with its first protein, and warn of what would make the table mislead."""
    flaws: dict[Flaw, list[str]] = {}
    latest = None
    for count, task in enumerate(tasks):
        profile = task.profile
        if profile.origin is not latest:
            origins.setdefault(latest := profile.origin, profile.id)
        # Files were checked as they were read. For arrays a sample will do, as a check costs what a descriptor does.
        is_array = latest.format is None and latest.engine is None
        if is_array and (count < 100 or count % 50 == 0) and (flaw := find_flaw(profile)):
            flaws.setdefault(flaw, []).append(profile.id)
        yield task
    for flaw, ids in flaws.items():
        log.warning(f"{some(ids)}: {flaw.message}")
    if mixed := mixture(origins, traits({})):
        log.warning(f"{mixed} Make them all in one way.")


def _batches(plan: Plan, tasks: Iterable[Task], sizes: deque[int]) -> Iterator[list[Task]]:
    """Batches of bounded work and output. Each one's number of tasks joins ``sizes``."""
    width, leader = plan.width, plan.leader
    rows_per_residue = 0 if leader is None else 1 if leader.kind == "residue" else 19
    batch: list[Task] = []
    residues = values = 0
    for task in tasks:
        if residues >= _BATCH_RESIDUES or values >= _BATCH_VALUES:
            sizes.append(len(batch))
            yield batch
            batch, residues, values = [], 0, 0
        batch.append(task)
        residues += len(task.profile)
        values += width * (
            max(1, rows_per_residue * len(task.profile)) if task.sites is None else len(task.sites)
        )
    sizes.append(len(batch))
    yield batch


def _results(plan: Plan, batches: Iterator[list[Task]], compute: Compute) -> Generator[Rows, None, None]:
    if compute.workers is None and compute.scheduler is None:
        spent = 0.0
        for count, batch in enumerate(batches):
            start = time.monotonic()
            result = plan(batch)
            spent += (time.monotonic() - start) * (count > 0)  # the first batch loads the kernels
            yield result
            if spent > _SECONDS_BEFORE_WORKERS:
                break
        else:
            return
    own_workers = compute.scheduler is None and core_count(compute) > 1
    work = plan.in_own_worker if own_workers else plan
    yield from ordered_map(work, batches, compute, ahead=max(3, _BATCHES_UNDER_WAY // core_count(compute)))
