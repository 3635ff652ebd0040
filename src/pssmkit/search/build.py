"""From sequences to profiles: search for what the cache lacks, then read everything from the cache."""

import math
import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from pssmkit.core.errors import InputError, UsageError, some
from pssmkit.core.profile import Origin
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.document import Document, PathLike
from pssmkit.formats.fasta import parse_fasta, read_fasta
from pssmkit.options import Compute, Search
from pssmkit.runtime.parallel import core_count, ordered_map
from pssmkit.runtime.progress import log, track
from pssmkit.search import programs
from pssmkit.search.cache import ProfileCache
from pssmkit.search.database import Database
from pssmkit.search.engines import ENGINES, choose
from pssmkit.search.engines.base import Engine
from pssmkit.search.summary import report

MAX_ITERATIONS = 20
_CLUSTER_JOBS = 256  # so that a cluster has work to share, whatever its size
_RESIDUE_PAIRS_PER_SECOND = 1.1e10  # psiblast on one core; see docs/profiles.md


def build_profiles(
    sequences: PathLike | Mapping[str, str],
    db: PathLike,
    engine: str = "auto",
    *,
    iterations: int = 3,
    evalue: float = 0.001,
    workers: int | None = None,
    scheduler: Any = None,
) -> ProfileSet:
    """Search a database and return one profile per protein, in input order.

    Each profile is cached as soon as it is made, so a repeated or interrupted call searches only for what
    is missing. The returned set reads them from that cache as they are needed.

    Parameters
    ----------
    sequences
        A FASTA file, or residues by id.
    db
        A protein FASTA file, a BLAST or MMseqs2 database, or the name of a downloaded database.
    engine
        psiblast, hybrid, mmseqs or hmmer. ``auto`` takes psiblast if it is installed, and hmmer otherwise.
    iterations
        As PSI-BLAST counts them: the last one only searches, so 3 makes two rounds of hits enter the matrix.
    evalue
        The largest E-value of a hit that enters the profile.
    workers, scheduler
        The number of local cores; or a Dask address or Client whose workers share the cache and database.
    """
    residues = _checked(sequences) if isinstance(sequences, Mapping) else read_fasta(sequences)
    compute = Compute(workers=workers, scheduler=scheduler)
    cores = core_count(compute)
    searcher, origin = _plan(db, engine, iterations, evalue)
    if too_long := [id for id, letters in residues.items() if len(letters) > searcher.longest_query]:
        raise InputError(
            f"{some(too_long)}: the {origin.engine} engine takes at most {searcher.longest_query:,} residues. "
            "Split such proteins, or use --engine psiblast."
        )

    cache = ProfileCache.of(origin)
    distinct = dict.fromkeys(residues.values())
    missing = [sequence for sequence in distinct if sequence not in cache]
    log.info(
        f"Engine {origin.engine} ({origin.engine_version}), database {origin.database}. "
        f"{len(residues):,} proteins: {len(missing):,} to search, {len(distinct) - len(missing):,} in the cache"
        + (f", {len(residues) - len(distinct):,} duplicates." if len(residues) > len(distinct) else ".")
    )
    if missing:
        if origin.engine in ("psiblast", "hmmer") and scheduler is None:
            _suggest_hybrid(sum(map(len, missing)) * searcher.database.residues / cores)
        replace(searcher, threads=cores).index()
        _search(searcher, cache, missing, compute)

    ids = list(residues)
    profiles = ProfileSet.lazy(ids, lambda position: cache.load(ids[position], residues[ids[position]]))
    report(profiles)
    return profiles


def search_with(sequences: dict[str, str], search: Search, compute: Compute) -> ProfileSet:
    assert search.db is not None
    return build_profiles(
        sequences,
        search.db,
        search.engine,
        iterations=search.iterations,
        evalue=search.evalue,
        workers=compute.workers,
        scheduler=compute.scheduler,
    )


def origin_of(search: Search) -> Origin:
    """The origin that profiles built with these options would have. Nothing is searched or indexed."""
    return _plan(search.db, search.engine, search.iterations, search.evalue)[1]


def _plan(db: PathLike | None, engine: str, iterations: int, evalue: float) -> tuple[Engine, Origin]:
    if db is None:
        raise UsageError(
            "FASTA input needs a database: --db FILE. `pssmkit db download swissprot` fetches one."
        )
    if not isinstance(iterations, Integral) or not 2 <= iterations <= MAX_ITERATIONS:
        raise UsageError(
            f"iterations must be from 2 to {MAX_ITERATIONS}, not {iterations}. "
            "PSI-BLAST first uses a matrix in its second iteration, so 2 means one search."
        )
    if not isinstance(evalue, Real) or not 0 < evalue <= 100:
        raise UsageError(f"evalue must be above 0 and at most 100, such as 0.001; not {evalue}.")
    name = choose(engine)
    version = ENGINES[name].version()
    database = Database.open(db)
    origin = Origin(
        engine=name,
        engine_version=version,
        database=database.source.path.name,
        database_fingerprint=database.fingerprint,
        iterations=int(iterations),
        evalue=float(evalue),
    )
    return ENGINES[name](database, int(iterations) - 1, float(evalue)), origin


def _checked(sequences: Mapping[str, str]) -> dict[str, str]:
    """The sequences, tidied and checked as those of a FASTA file are. Ids may be any text."""
    checked = {}
    for id, letters in sequences.items():
        if not (isinstance(id, str) and id and isinstance(letters, str)) or re.search("[>#;]", letters):
            raise InputError(f"{id!r}: sequences must map each id, as text, to a string of residues only.")
        record = f">{'_'.join(id.split()) or '_'}\n{letters}".encode()
        (checked[id],) = parse_fasta(Document("sequences", record)).values()
    return checked


def _suggest_hybrid(residue_pairs_per_core: float) -> None:
    hours = residue_pairs_per_core / _RESIDUE_PAIRS_PER_SECOND / 3600
    if hours > 0.5:
        log.info(
            f"This may take about {hours:,.1f} hours. --engine hybrid (BLAST+ and MMseqs2) gives nearly the "
            "same profiles, and on Swiss-Prot takes about an eighth of the time."
        )


@dataclass(frozen=True)
class _Job:
    engine: Engine
    cache: ProfileCache
    sequences: list[str]
    scratch: Path | None


def _search(engine: Engine, cache: ProfileCache, sequences: list[str], compute: Compute) -> None:
    local = compute.scheduler is None
    cores = core_count(compute)
    # Batches are kept worth their fixed costs, but there must be enough of them for all workers.
    shares = min(
        cores if local else _CLUSTER_JOBS, math.ceil(len(sequences) / math.ceil(engine.batch_size / 8))
    )
    batches = _batches(sequences, math.ceil(len(sequences) / engine.batch_size / shares) * shares)
    if local:
        compute = Compute(workers=min(cores, len(batches)))
        engine = replace(engine, threads=max(1, cores // len(batches)))
    # Workers that are killed cannot tidy up, so local ones work inside a folder of ours.
    with programs.scratch() as folder, track("Searching", len(sequences)) as advance:
        jobs = (_Job(engine, cache, batch, folder if local else None) for batch in batches)
        with closing(ordered_map(_run, jobs, compute, ahead=64)) as counts:
            for count in counts:
                advance(count)


def _batches(sequences: list[str], count: int) -> list[list[str]]:
    """Deal the sequences out. Only the very long ones go first, so that the time left is estimated well."""
    long = 3 * sum(map(len, sequences)) / len(sequences)
    ordered = sorted(sequences, key=lambda sequence: -max(len(sequence), long))
    return [ordered[start::count] for start in range(min(count, len(ordered)))]


def _run(job: _Job) -> int:
    todo = [
        sequence for sequence in job.sequences if sequence not in job.cache
    ]  # another run may have got there
    with programs.scratch(job.scratch) as folder:
        for sequence, profile in zip(todo, job.engine.search(todo, folder), strict=True):
            job.cache.save(sequence, profile)
    return len(job.sequences)
