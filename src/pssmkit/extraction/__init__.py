"""Profiles x descriptors -> Features, batch by batch."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import length_hint
from typing import Any

from pssmkit.core.errors import UsageError
from pssmkit.core.features import Features
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.descriptors.base import Descriptor
from pssmkit.descriptors.catalog import Specs, resolve
from pssmkit.embedding import LanguageModel, find_language_model
from pssmkit.extraction.batches import run_batches
from pssmkit.extraction.embedded import EmbeddingColumns, Unit
from pssmkit.extraction.pairs import pair_batches
from pssmkit.extraction.plan import Plan, Task
from pssmkit.extraction.sites import site_tasks
from pssmkit.extraction.undescribed import key_batches, unsearched, unsearched_profiles
from pssmkit.formats.document import PathLike
from pssmkit.formats.inputs import Inputs, ProfileStream
from pssmkit.formats.tables import read_pairs, read_sites
from pssmkit.options import Compute, OnError, Tables
from pssmkit.runtime.problems import Problems


def extract(
    profiles: Inputs,
    descriptors: Specs = (),
    *,
    embedding: PathLike | None = None,
    per_residue: bool = False,
    pairs: Any = None,
    encoding: str = "concatenate",
    sites: Any = None,
    window: int | None = None,
    tables: Tables = Tables(),
    on_error: OnError = "stop",
    workers: int | None = None,
    scheduler: Any = None,
) -> Features:
    """Compute descriptors, an embedding or both: one row per protein, residue, site or pair.

    Parameters
    ----------
    profiles
        A ProfileSet, profiles, or anything that ``read_profiles`` takes.
    descriptors
        A spec such as ``"pse_pssm:lag=15"``, a set such as ``"all"``, or a list of these.
    embedding
        A protein language model, by its Hugging Face name or folder, whose columns follow the descriptors'.
        Without descriptors, ``profiles`` may also be a FASTA file, or residues by id.
    per_residue
        With an embedding alone: give one row per residue.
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
    chosen = resolve(descriptors) if descriptors or embedding is None else []
    model = None if embedding is None else find_language_model(embedding)
    if not chosen and isinstance(profiles, Mapping):
        profiles = unsearched_profiles(dict(profiles))
    elif not chosen and not isinstance(profiles, ProfileSet | Profile):
        given = [profiles] if isinstance(profiles, str | os.PathLike) else list(profiles)
        inputs, padding = unsearched(given, tables, problems)
        profiles = ProfileStream(inputs, problems).collect()
        profiles.padding = padding
    source = profiles if isinstance(profiles, ProfileSet) else ProfileStream(profiles, problems)
    compute = Compute(workers=workers, scheduler=scheduler)
    batches = extract_batches(
        source,
        chosen,
        problems,
        compute,
        embedding=model,
        per_residue=per_residue,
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
    embedding: LanguageModel | None = None,
    per_residue: bool = False,
    pairs: Any = None,
    encoding: str = "concatenate",
    sites: Any = None,
    window: int | None = None,
    tables: Tables = Tables(),
) -> Iterator[Features]:
    """The table in one batch or more. Only pairs, sites and embeddings need all the profiles at hand."""
    check_request(
        descriptors,
        pairs=pairs is not None,
        sites=sites is not None,
        window=window,
        embedding=embedding is not None,
        per_residue=per_residue,
    )
    plan = Plan(descriptors, window)
    if pairs is None and sites is None and embedding is None:
        return run_batches(plan, map(Task, profiles), length_hint(profiles), problems, compute)
    held = profiles if isinstance(profiles, ProfileSet) else profiles.collect()
    if pairs is not None:
        pairs = read_pairs(pairs, held, labelled="if clear", tables=tables, problems=problems)
        return pair_batches(held, descriptors, pairs, encoding, problems, compute, embedding)
    unit: Unit = "residue" if sites is not None or per_residue or plan.leader else "protein"
    unit = "variant" if "mutation" in plan.key_names() else unit
    order: Sequence[int] = range(len(held))
    tasks: Iterator[Task] = map(Task, held)
    if sites is not None:
        sites = read_sites(sites, held, tables=tables, problems=problems)
        if not descriptors and any(site.mutant for site in sites.sites):
            unit = "variant"
        order, tasks = site_tasks(held, sites, unit == "variant", problems)
    batches = (
        run_batches(plan, tasks, len(order), problems, compute)
        if descriptors
        else key_batches(tasks, unit, problems)
    )
    return (
        batches
        if embedding is None
        else EmbeddingColumns(embedding, unit).join(batches, held, order, compute)
    )


def check_request(
    descriptors: list[Descriptor],
    *,
    pairs: bool,
    sites: bool,
    window: int | None,
    embedding: bool,
    per_residue: bool,
) -> None:
    """Refuse descriptors that cannot share one table, or that do not go with the other options."""
    if not descriptors and not embedding:
        raise UsageError("Say what to compute, such as --descriptor aac_pssm.", "descriptors")
    by_kind = {descriptor.kind: descriptor.spec for descriptor in descriptors}
    if pairs and sites:
        raise UsageError("Give --pairs or --sites, not both.")
    if window is not None and (not sites or window < 1):
        raise UsageError("--window takes a number of residues, 1 or more, and goes with --sites.")
    if window is not None and not descriptors:
        raise UsageError("An embedding describes a site by its own vector. Leave out --window.", "window")
    if per_residue and (pairs or sites or set(by_kind) - {"residue"}):
        raise UsageError(
            "The pairs, sites or descriptors already say what the rows are. Leave out --per-residue.",
            "per_residue",
        )
    if embedding and "cysteine pair" in by_kind:
        raise UsageError(
            f"{by_kind['cysteine pair']} has a row per pair of cysteines. Leave out --embedding.", "embedding"
        )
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
    if len(positions) > 1 or (sites and positions - {None}):
        raise UsageError("Give every descriptor the same positions, or list them once with --sites.")
