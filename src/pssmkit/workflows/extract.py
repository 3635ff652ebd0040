"""Inputs -> a feature table or converted profiles."""

from collections.abc import Iterator
from operator import length_hint
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pssmkit.core.errors import UsageError, count_of
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.core.shards import shard_slice
from pssmkit.descriptors.base import Descriptor
from pssmkit.descriptors.catalog import resolve
from pssmkit.embedding import find_language_model
from pssmkit.extraction import check_request, extract_batches
from pssmkit.extraction.labels import RowLabels, read_any_labels
from pssmkit.extraction.undescribed import unsearched
from pssmkit.formats.document import PathLike
from pssmkit.formats.feature_tables import table_format, write_features
from pssmkit.formats.inputs import ProfileStream
from pssmkit.formats.outputs import check_profiles_output, write_profiles
from pssmkit.formats.shard_records import checksum, record_shard
from pssmkit.formats.tables import Pairs, Sites, read_pairs, read_sites
from pssmkit.formats.tables.table import asked_headers
from pssmkit.loading import Proteins
from pssmkit.options import Search
from pssmkit.options.profiles import Convert, Extract
from pssmkit.runtime.atomic import refuse_overwriting
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log, track


def extract_table(request: Extract, output: PathLike) -> None:
    descriptors = resolve(request.descriptors) if request.descriptors else []
    _check_before_searching(request, descriptors, output)
    model = None if request.embedding is None else find_language_model(request.embedding)

    problems = Problems(request.on_error)
    if not descriptors and request.db is not None:
        log.info("--db is not used, as an embedding needs no profile.")
    inputs, padding = (
        (list(request.profiles), {}) if descriptors else unsearched(request.profiles, request, problems)
    )
    proteins = Proteins(inputs, request, problems, None if descriptors else Search())
    proteins.padding |= padding
    if request.pairs or request.sites or request.labels:
        rows = _listed_rows(request, proteins, problems, table_format(output) == ".svm")
    else:
        rows = _Rows(proteins.collect(request.shard) if request.shard else proteins.stream())
    if request.labels and rows.sites is not None and not request.sites and request.window is None:
        _refuse_whole_proteins(descriptors, request.labels)
    batches = extract_batches(
        rows.profiles,
        descriptors,
        problems,
        request.compute,
        embedding=model,
        per_residue=request.per_residue and rows.sites is None,
        pairs=rows.pairs,
        encoding=request.encoding,
        sites=rows.sites,
        window=request.window,
    )
    count = write_features(rows.labels.join(batches) if rows.labels else batches, output)
    if request.shard:
        tables = (request.pairs or request.sites, request.labels)
        files = [checksum(file) for file in tables if file and file.is_file()]
        sequences = [each.sequence for input in inputs if isinstance(input, ProfileSet) for each in input]
        options: list[object] = [[each.spec for each in descriptors], request.encoding, request.window]
        options += [request.columns, request.offset, request.on_error]
        options += [model and model.fingerprint, request.per_residue, request.pair_labels]
        record_shard(output, request.shard, [*proteins.identity(), *sequences, *files, *options])
    else:
        record_shard(output, None, ())
    warnings = f" See the {count_of(len(problems.messages), 'warning')} above." if problems.messages else ""
    log.info(
        f"Wrote {count_of(count, 'row')} to {output if str(output) != '-' else 'standard output'}.{warnings}"
    )


def _check_before_searching(request: Extract, descriptors: list[Descriptor], output: PathLike) -> None:
    if request.labels and request.pairs:
        raise UsageError("Pairs bring their own labels. Leave out --labels, and add --pair-labels.", "labels")
    if request.pair_labels and not request.pairs:
        raise UsageError("There are no pairs whose labels could be written. Give them with --pairs.", "pairs")
    check_request(
        descriptors,
        pairs=request.pairs is not None,
        sites=bool(request.sites or (request.labels and request.window is not None)),
        window=request.window,
        embedding=request.embedding is not None,
        per_residue=request.per_residue,
    )
    table_format(output)
    asked_headers(request)
    refuse_overwriting(output, request.files())


def _refuse_whole_proteins(descriptors: list[Descriptor], labels: Path) -> None:
    if whole := [each.spec for each in descriptors if each.kind in ("protein", "text")]:
        raise UsageError(
            f"{labels} labels sites, but {whole[0]} describes a whole protein. Choose a per-residue descriptor, or "
            "describe the residues around each site with --window N.",
            "window",
        )


class _Rows(NamedTuple):
    profiles: ProfileSet | ProfileStream
    pairs: Pairs | None = None
    sites: Sites | None = None
    labels: RowLabels | None = None


def _listed_rows(request: Extract, proteins: Proteins, problems: Problems, libsvm: bool) -> _Rows:
    """This shard's part of the table that lists the rows, and their labels. Only its proteins are searched."""
    held = proteins.outline()

    def named(names: list[str]) -> ProfileSet:
        return proteins.complete(held[np.unique(held.id_index.locate(names))])

    if request.pairs:
        labelled = libsvm or request.pair_labels
        pairs = read_pairs(request.pairs, held, labelled=labelled, tables=request, problems=problems)
        pairs = pairs.part(shard_slice(request.shard, len(pairs)))
        return _Rows(
            named(pairs.a + pairs.b), pairs, labels=RowLabels.of_pairs(pairs) if request.pair_labels else None
        )
    sites = labels = None
    if request.sites:
        sites = read_sites(request.sites, held, tables=request, problems=problems)
    if request.labels:
        table = read_any_labels(request.labels, held, request, problems)
        if table.sites is not None:
            if sites is not None:
                raise UsageError(f"{table.name} already lists the sites. Leave out --sites.", "sites")
            sites = Sites(table.name, table.proteins, table.sites)
        labels = RowLabels.of_table(table, held, shard_slice(request.shard, len(table)), libsvm=libsvm)
        if table.sites is None and sites is None:
            held = held[labels.labelled(held.ids, problems)]
        elif table.sites is None and sites is not None:
            labels.labelled(held[np.unique(held.id_index.locate(sites.proteins))].ids, Problems(advice=False))
        elif unlabelled := len(held) - len(set(held.id_index.locate(table.proteins).tolist())):
            log.warning(
                f"{table.name} labels no site in {count_of(unlabelled, 'protein')}, which get no row."
            )
    if sites is None:
        return _Rows(proteins.complete(held[shard_slice(request.shard, len(held))]), labels=labels)
    sites = sites.part(shard_slice(request.shard, len(sites)))
    return _Rows(named(sites.proteins), sites=sites, labels=labels)


def convert_profiles(request: Convert, output: PathLike) -> None:
    check_profiles_output(output)
    profiles = Proteins(request.profiles, request).stream()

    def counted() -> Iterator[Profile]:
        with track("Converting", length_hint(profiles)) as advance:
            for profile in profiles:
                yield profile
                advance(1)

    log.info(f"Wrote {count_of(write_profiles(counted(), output), 'profile')} to {output}.")
