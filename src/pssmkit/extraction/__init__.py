"""Profiles x descriptors -> Features, batch by batch."""

from collections.abc import Iterator
from dataclasses import replace
from operator import length_hint
from typing import Any

from pssmkit.core.errors import UsageError
from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.descriptors.base import Descriptor
from pssmkit.descriptors.catalog import Specs, resolve
from pssmkit.extraction.batches import run_batches
from pssmkit.extraction.pairs import pair_batches
from pssmkit.extraction.plan import Plan, Task
from pssmkit.extraction.sites import site_tasks
from pssmkit.formats.inputs import Inputs, ProfileStream
from pssmkit.formats.tables import read_pairs, read_sites
from pssmkit.options import Compute, OnError, Tables
from pssmkit.runtime.problems import Problems


def extract(
    profiles: Inputs,
    descriptors: Specs,
    *,
    pairs: Any = None,
    encoding: str = "concatenate",
    sites: Any = None,
    window: int | None = None,
    tables: Tables = Tables(),
    on_error: OnError = "stop",
    workers: int | None = None,
    scheduler: Any = None,
) -> Features:
    """Compute descriptors: one row per protein, residue, site or pair.

    Parameters
    ----------
    profiles
        A ProfileSet, profiles, or anything that ``read_profiles`` takes.
    descriptors
        A spec such as ``"pse_pssm:lag=15"``, a set such as ``"all"``, or a list of these.
    pairs
        A file or DataFrame of pairs, or a list of two ids each: give one row per pair.
    encoding
        How two proteins' vectors become one; see ``encode_pairs``.
    sites
        A file or DataFrame of sites, or a list of sites by id (``123``, ``"S123"``, ``"A123V"``): give one row
        per site.
    window
        With sites and per-protein descriptors: describe this many residues around each site.
    tables
        Which column is which, and an offset for positions: ``Tables(columns={"position": "Site"}, offset=-23)``.
    on_error
        For a protein that is unreadable or too short: "stop", "skip" it, or leave its missing values "nan".
        The result's ``problems`` lists each one.
    workers
        The number of processes. By default long jobs take every core.
    scheduler
        A Dask client, or a scheduler's address.
    """
    problems = Problems(on_error)
    chosen = resolve(descriptors)
    source = profiles if isinstance(profiles, ProfileSet) else ProfileStream(profiles, problems)
    compute = Compute(workers=workers, scheduler=scheduler)
    batches = extract_batches(
        source,
        chosen,
        problems,
        compute,
        pairs=pairs,
        encoding=encoding,
        sites=sites,
        window=window,
        tables=tables,
    )
    expected = length_hint(source) if pairs is None and sites is None else 0
    return replace(Features.concatenate(batches, expected), problems=problems.messages)


def extract_batches(
    profiles: ProfileSet | ProfileStream,
    descriptors: list[Descriptor],
    problems: Problems,
    compute: Compute,
    *,
    pairs: Any = None,
    encoding: str = "concatenate",
    sites: Any = None,
    window: int | None = None,
    tables: Tables = Tables(),
) -> Iterator[Features]:
    """The table in one batch or more. Only pairs and sites need all the profiles at hand."""
    check_request(descriptors, pairs=pairs is not None, sites=sites is not None, window=window)
    if pairs is None and sites is None:
        tasks = (Task(profile) for profile in profiles)
        return run_batches(Plan(descriptors), tasks, length_hint(profiles), problems, compute)
    held = profiles if isinstance(profiles, ProfileSet) else profiles.collect()
    if sites is not None:
        plan = Plan(descriptors, window)
        count, listed = site_tasks(
            held, read_sites(sites, held, tables=tables, problems=problems), plan, problems
        )
        return run_batches(plan, listed, count, problems, compute)
    pairs = read_pairs(pairs, held, labelled="if clear", tables=tables, problems=problems)
    return pair_batches(held, descriptors, pairs, encoding, problems, compute)


def check_request(descriptors: list[Descriptor], *, pairs: bool, sites: bool, window: int | None) -> None:
    """Refuse descriptors that cannot share one table, or that do not go with pairs, sites or a window."""
    by_kind = {descriptor.kind: descriptor.spec for descriptor in descriptors}
    if pairs and sites:
        raise UsageError("Give --pairs or --sites, not both.")
    if window is not None and (not sites or window < 1):
        raise UsageError("--window takes a number of residues, 1 or more, and goes with --sites.")
    if pairs:
        allowed, hint = {"protein", "pair"}, "does not go with --pairs"
    elif window is not None:
        allowed, hint = {"protein", "text"}, "does not go with --window; it has a window of its own"
    elif sites:
        allowed, hint = (
            {"residue", "mutation"},
            "goes with --sites only if it is per protein and --window is set",
        )
    else:
        allowed, hint = set(by_kind) - {"pair"}, "needs --pairs"
    for kind, spec in by_kind.items():
        if kind not in allowed:
            raise UsageError(f"{spec} is a {kind} descriptor, which {hint}.")
    groups = [{"protein", "text", "pair"}, {"residue", "mutation"}, {"cysteine pair"}]
    if not any(set(by_kind) <= group for group in groups):
        listed = " and ".join(f"{spec} is per {kind}" for kind, spec in by_kind.items() if kind != "text")
        raise UsageError(f"{listed}: their rows differ, so extract them into separate tables.")
    positions = {getattr(descriptor, "positions", None) for descriptor in descriptors}
    if len(positions) > 1 or (sites and positions != {None}):
        raise UsageError("Give every descriptor the same positions, or list them once with --sites.")
