"""``pssmkit build``: sequences in, a store and a summary out."""

from collections.abc import Sequence
from pathlib import Path

from pssmkit.core.errors import UsageError
from pssmkit.core.shards import shard_slice
from pssmkit.formats.document import PathLike
from pssmkit.formats.feature_tables import table_format, write_columns
from pssmkit.formats.outputs import check_profiles_output, write_profiles
from pssmkit.options import Compute, Search, Source, Tables
from pssmkit.runtime.atomic import refuse_overwriting
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log
from pssmkit.search.summary import summarise
from pssmkit.workflows.inputs import Proteins, needs_search
from pssmkit.workflows.shards import record_shard


def build_store(
    inputs: Sequence[PathLike],
    output: PathLike,
    search: Search,
    compute: Compute = Compute(),
    *,
    source: Source = Source(),
    tables: Tables = Tables(),
    summary: Path | None = None,
    shard: str | None = None,
) -> None:
    """Write the profiles of the inputs, or of one shard of them, and a table of their hits and depths."""
    if search.db is None and needs_search(inputs, tables, asked=False):
        raise UsageError(
            "Say which database to search: --db FILE. `pssmkit db download swissprot` fetches one.", "db"
        )
    summary = summary or Path(f"{Path(output).resolve()}.summary.tsv")
    table_format(summary)
    shard_slice(shard, 0)
    if summary.resolve() == Path(output).resolve():
        raise UsageError("The summary would replace the profiles. Give another name to --summary.", "summary")
    for path in (output, summary):
        refuse_overwriting(path, [*inputs, search.db, source.sequences, source.ranges])
    check_profiles_output(output)
    proteins = Proteins(inputs, source, search, compute, Problems(source.on_error), tables)
    profiles = proteins.collect(shard)
    write_profiles(profiles, output)
    record_shard(output, shard, proteins.identity() if shard else ())
    table = summarise(profiles)
    for row, hits in enumerate(table["hits"]):
        if hits is None:  # a profile that was read, not built
            table["depth"][row], table["status"][row] = None, "unknown"
    write_columns(table, summary)
    log.info(f"Wrote {len(profiles):,} profiles to {output}, and their hits and depths to {summary.name}.")
