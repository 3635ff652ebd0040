"""From sequences to profiles: search for what the cache lacks, then read everything from the cache."""

import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from pssmkit.core.errors import InputError, UsageError, count_of, some
from pssmkit.core.profile import Origin
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.document import Document, PathLike
from pssmkit.formats.fasta import parse_fasta, read_fasta
from pssmkit.options import Compute, Search
from pssmkit.runtime.memory import default_memory, parse_size
from pssmkit.runtime.parallel import core_count
from pssmkit.runtime.progress import log
from pssmkit.search.cache import ProfileCache
from pssmkit.search.database import Database
from pssmkit.search.engines import choose
from pssmkit.search.engines.base import Engine
from pssmkit.search.jobs import check_memory, search_missing
from pssmkit.search.summary import report

MAX_ITERATIONS = 20


def build_profiles(
    sequences: PathLike | Mapping[str, str],
    db: PathLike,
    engine: str = "auto",
    *,
    iterations: int = 3,
    evalue: float = 0.001,
    memory: str | int | None = None,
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
        embedded, psiblast, hybrid, mmseqs or hmmer. ``auto`` is embedded.
    iterations
        As PSI-BLAST counts them: the last one only searches, so 3 makes two rounds of hits enter the matrix.
    evalue
        The largest E-value of a hit that enters the profile.
    memory
        The most that the whole search may use, such as "2G". The profiles do not depend on it.
    workers, scheduler
        The number of local cores; or a Dask address or Client whose workers share the cache and database.
    """
    residues = _checked(sequences) if isinstance(sequences, Mapping) else read_fasta(sequences)
    search = Search(db=db, engine=engine, iterations=iterations, evalue=evalue, memory=memory)  # type: ignore[arg-type]
    return search_with(residues, search, Compute(workers=workers, scheduler=scheduler))


def search_with(residues: dict[str, str], search: Search, compute: Compute) -> ProfileSet:
    """For sequences that a reader has already checked."""
    searcher, origin = _plan(search)
    if too_long := [id for id, letters in residues.items() if len(letters) > searcher.longest_query]:
        raise InputError(
            f"{some(too_long)}: the {origin.engine} engine takes at most {searcher.longest_query:,} residues. "
            "Split such proteins, or use --engine embedded."
        )

    cache = ProfileCache.of(origin)
    distinct = dict.fromkeys(residues.values())
    missing = [sequence for sequence in distinct if sequence not in cache]
    log.info(
        f"Engine {origin.engine} ({origin.engine_version}), database {origin.database}. "
        f"{count_of(len(residues), 'protein')}: "
        f"{len(missing):,} to search, {len(distinct) - len(missing):,} in the cache"
        + (f", {len(residues) - len(distinct):,} duplicates." if len(residues) > len(distinct) else ".")
    )
    if missing:
        search_missing(searcher, cache, missing, compute, memory_given=search.memory is not None)

    ids = list(residues)
    profiles = ProfileSet.lazy(ids, lambda position: cache.load(ids[position], residues[ids[position]]))
    report(profiles)
    return profiles


def origin_of(search: Search) -> Origin:
    """The origin that profiles built with these options would have. Nothing is searched or indexed."""
    return _plan(search)[1]


def index_database(search: Search, compute: Compute) -> None:
    engine, origin = _plan(search)
    check_memory(engine, 0, engine.memory)
    replace(engine, threads=core_count(compute)).prepare()
    log.info(f"{origin.database} is ready for the {origin.engine} engine, in {engine.database.folder}")


def _plan(search: Search) -> tuple[Engine, Origin]:
    db, iterations, evalue = search.db, search.iterations, search.evalue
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
    limit = default_memory() if search.memory is None else parse_size(search.memory)
    name, kind = choose(search.engine)
    version = kind.version()
    database = Database.open(db)
    origin = Origin(
        engine=name,
        engine_version=version,
        database=database.source.path.name,
        database_fingerprint=database.fingerprint,
        iterations=int(iterations),
        evalue=float(evalue),
    )
    return kind(database, int(iterations) - 1, float(evalue), limit), origin


def _checked(sequences: Mapping[str, str]) -> dict[str, str]:
    """The sequences, tidied and checked as those of a FASTA file are. Ids may be any text."""
    checked = {}
    for id, letters in sequences.items():
        if not (isinstance(id, str) and id and isinstance(letters, str)) or re.search("[>#;]", letters):
            raise InputError(f"{id!r}: sequences must map each id, as text, to a string of residues only.")
        record = f">{'_'.join(id.split()) or '_'}\n{letters}".encode()
        (checked[id],) = parse_fasta(Document("sequences", record)).values()
    return checked
