"""Inputs -> a feature table or converted profiles."""

from collections.abc import Iterable, Iterator, Sequence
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
from pssmkit.formats.tables import read_labels, read_pairs, read_sites
from pssmkit.formats.tables.table import asked_headers
from pssmkit.options import Compute, Rows, Search, Source, Tables
from pssmkit.runtime.atomic import refuse_overwriting
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log, track
from pssmkit.workflows.inputs import Proteins, stream_profiles
from pssmkit.workflows.shards import checksum, record_shard


def extract_table(
    inputs: Sequence[PathLike],
    specs: Sequence[str],
    output: PathLike,
    rows: Rows,
    source: Source,
    search: Search,
    compute: Compute,
    tables: Tables = Tables(),
) -> None:
    # Everything that can be refused without the profiles is refused before a long search.
    descriptors = resolve(specs)
    check_request(descriptors, pairs=rows.pairs is not None, sites=rows.sites is not None, window=rows.window)
    table_format(output)
    shard_slice(rows.shard, 0)
    asked_headers(tables)
    is_libsvm = ".svm" in Path(output).suffixes
    if rows.labels and (rows.pairs or not is_libsvm):
        raise UsageError(
            "--labels gives the classes of a LIBSVM file (.svm) of proteins; pairs bring their own."
        )
    refuse_overwriting(
        output, [*inputs, rows.pairs, rows.sites, rows.labels, source.sequences, source.ranges, search.db]
    )

    problems = Problems(source.on_error)
    proteins = Proteins(inputs, source, search, compute, problems, tables)
    listed = rows.pairs or rows.sites
    pairs = sites = None
    if not (listed or rows.labels or rows.shard):
        profiles = proteins.stream()
    else:
        profiles = held = proteins.collect(None if listed or rows.labels else rows.shard)
    if rows.pairs:
        pairs = read_pairs(rows.pairs, held, labelled=is_libsvm, tables=tables, problems=problems)
        pairs = pairs.part(shard_slice(rows.shard, len(pairs)))
    elif rows.sites:
        sites = read_sites(rows.sites, held, tables=tables, problems=problems)
        sites = sites.part(shard_slice(rows.shard, len(sites)))
    elif rows.labels:
        profiles = held[shard_slice(rows.shard, len(held))]
    batches = extract_batches(
        profiles,
        descriptors,
        problems,
        compute,
        pairs=pairs,
        encoding=rows.encoding,
        sites=sites,
        window=rows.window,
    )
    if rows.labels:
        batches = _labelled(batches, *_class_numbers(rows.labels, held, tables, problems), str(rows.labels))
    count = write_features(batches, output)
    if rows.shard:
        files = [checksum(file) for file in (listed, rows.labels) if file and file.is_file()]
        options = [[each.spec for each in descriptors], rows.encoding, rows.window, tables, source.on_error]
        record_shard(output, rows.shard, [*proteins.identity(), *files, *options])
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


def convert_profiles(
    inputs: Sequence[PathLike],
    output: PathLike,
    source: Source,
    search: Search,
    compute: Compute,
    tables: Tables = Tables(),
) -> None:
    check_profiles_output(output)
    profiles = stream_profiles(inputs, source, search, compute, Problems(source.on_error), tables)

    def counted() -> Iterator[Profile]:
        with track("Converting", length_hint(profiles)) as advance:
            for profile in profiles:
                yield profile
                advance(1)

    log.info(f"Wrote {count_of(write_profiles(counted(), output), 'profile')} to {output}.")
