"""``pssmkit build``: sequences in, a store and a summary out."""

from pathlib import Path

from pssmkit.core.errors import UsageError
from pssmkit.formats.document import PathLike
from pssmkit.formats.feature_tables import table_format, write_columns
from pssmkit.formats.outputs import check_profiles_output, write_profiles
from pssmkit.formats.shard_records import record_shard
from pssmkit.loading import Proteins, needs_search
from pssmkit.options.profiles import Build
from pssmkit.runtime.atomic import refuse_overwriting
from pssmkit.runtime.progress import log
from pssmkit.search.summary import summarise


def build_store(request: Build, output: PathLike) -> None:
    """Write the profiles of the inputs, or of one shard of them, and a table of their hits and depths."""
    if request.db is None and needs_search(request.profiles, request, asked=False):
        raise UsageError(
            "Say which database to search: --db FILE. `pssmkit db download swissprot` fetches one.", "db"
        )
    summary = Path(request.summary or f"{Path(output).resolve()}.summary.tsv")
    table_format(summary)
    if summary.resolve() == Path(output).resolve():
        raise UsageError("The summary would replace the profiles. Give another name to --summary.", "summary")
    for path in (output, summary):
        refuse_overwriting(path, request.files())
    check_profiles_output(output)
    proteins = Proteins(request.profiles, request)
    profiles = proteins.collect(request.shard)
    write_profiles(profiles, output)
    record_shard(output, request.shard, proteins.identity() if request.shard else ())
    table = summarise(profiles)
    for row, hits in enumerate(table["hits"]):
        if hits is None:  # a profile that was read, not built
            table["depth"][row], table["status"][row] = None, "unknown"
    write_columns(table, summary)
    log.info(f"Wrote {len(profiles):,} profiles to {output}, and their hits and depths to {summary.name}.")
