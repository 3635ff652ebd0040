"""Inputs -> a feature table or converted profiles."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import length_hint
from pathlib import Path

import numpy as np

from pssmkit.core.errors import InputError, UsageError, count_of
from pssmkit.core.features import Features
from pssmkit.core.ids import IdIndex
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.core.shards import shard_slice
from pssmkit.descriptors.catalog import resolve
from pssmkit.extraction import check_request, extract_batches
from pssmkit.formats.document import PathLike
from pssmkit.formats.feature_tables import table_format, write_features
from pssmkit.formats.outputs import check_profiles_output, write_profiles
from pssmkit.formats.shard_records import checksum, record_shard
from pssmkit.formats.tables import read_labels, read_pairs, read_sites
from pssmkit.formats.tables.table import asked_headers
from pssmkit.loading import Proteins
from pssmkit.options import Tables
from pssmkit.options.profiles import Convert, Extract
from pssmkit.runtime.atomic import refuse_overwriting
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log, track


def extract_table(request: Extract, output: PathLike) -> None:
    # Everything that can be refused without the profiles is refused before a long search.
    if not request.descriptors:
        raise UsageError("Say what to compute, such as --descriptor aac_pssm.", "descriptors")
    descriptors = resolve(request.descriptors)
    check_request(
        descriptors, pairs=request.pairs is not None, sites=request.sites is not None, window=request.window
    )
    table_format(output)
    asked_headers(request)
    is_libsvm = ".svm" in Path(output).suffixes
    if request.labels and (request.pairs or not is_libsvm):
        raise UsageError(
            "--labels gives the classes of a LIBSVM file (.svm) of proteins; pairs bring their own."
        )
    refuse_overwriting(output, request.files())

    problems = Problems(request.on_error)
    proteins = Proteins(request.profiles, request, problems)
    listed = request.pairs or request.sites
    pairs = sites = total = None
    if not (listed or request.labels or request.shard):
        profiles = proteins.stream()
    else:
        profiles = held = proteins.collect(None if listed or request.labels else request.shard)
    if request.pairs:
        pairs = read_pairs(request.pairs, held, labelled=is_libsvm, tables=request, problems=problems)
        pairs = pairs.part(shard_slice(request.shard, total := len(pairs)))
    elif request.sites:
        sites = read_sites(request.sites, held, tables=request, problems=problems)
        sites = sites.part(shard_slice(request.shard, total := len(sites)))
    elif request.labels:
        profiles = held[shard_slice(request.shard, len(held))]
    batches = extract_batches(
        profiles,
        descriptors,
        problems,
        request.compute,
        pairs=pairs,
        encoding=request.encoding,
        sites=sites,
        window=request.window,
    )
    if request.labels:
        batches = _labelled(
            batches, *_class_numbers(request.labels, held, request, problems), str(request.labels)
        )
    count = write_features(batches, output)
    if request.shard:
        files = [checksum(file) for file in (listed, request.labels) if file and file.is_file()]
        options: list[object] = [[each.spec for each in descriptors], request.encoding, request.window]
        options += [request.columns, request.offset, total]
        record_shard(output, request.shard, [*proteins.identity(), *files, *options])
    else:
        record_shard(output, None, ())
    warnings = f" See the {count_of(len(problems.messages), 'warning')} above." if problems.messages else ""
    log.info(
        f"Wrote {count_of(count, 'row')} to {output if str(output) != '-' else 'standard output'}.{warnings}"
    )


def _class_numbers(
    path: Path, profiles: ProfileSet, tables: Tables, problems: Problems
) -> tuple[IdIndex, np.ndarray]:
    """The labelled proteins, and each one's class as LIBSVM wants it."""
    table = read_labels(path, profiles, tables=tables, problems=problems, others=True)
    if table.sites:
        raise InputError(f"{path}: --labels takes one class per protein.")
    classes = sorted(set(table.labels))
    if all(name.lstrip("-").isdecimal() and len(name) < 10 for name in classes):
        numbers = np.array(table.labels, int)
    else:
        numbers = np.searchsorted(classes, table.labels)
        log.info("Classes: " + ", ".join(f"{number} = {name}" for number, name in enumerate(classes)))
    by_id = table.by_id(profiles.id_index, numbers.tolist())
    return IdIndex(list(by_id)), np.array(list(by_id.values()))


def _labelled(
    batches: Iterable[Features], index: IdIndex, numbers: np.ndarray, name: str
) -> Iterator[Features]:
    for batch in batches:
        yield replace(batch, labels=numbers[index.locate(batch.ids, name, lacking="label")])


def convert_profiles(request: Convert, output: PathLike) -> None:
    check_profiles_output(output)
    profiles = Proteins(request.profiles, request).stream()

    def counted() -> Iterator[Profile]:
        with track("Converting", length_hint(profiles)) as advance:
            for profile in profiles:
                yield profile
                advance(1)

    log.info(f"Wrote {count_of(write_profiles(counted(), output), 'profile')} to {output}.")
