"""``pssmkit build``: FASTA in, a store and a summary out."""

from pathlib import Path

from pssmkit.core.errors import UsageError
from pssmkit.core.shards import shard_slice
from pssmkit.formats.document import PathLike
from pssmkit.formats.fasta import read_fasta
from pssmkit.formats.feature_tables import table_format, write_columns
from pssmkit.formats.outputs import check_profiles_output, write_profiles
from pssmkit.options import Compute, Search
from pssmkit.runtime.atomic import refuse_overwriting
from pssmkit.runtime.progress import log
from pssmkit.search.build import search_with
from pssmkit.search.summary import summarise


def build_store(
    fasta: PathLike,
    output: PathLike,
    search: Search,
    compute: Compute = Compute(),
    *,
    summary: Path | None = None,
    shard: str | None = None,
) -> None:
    """Write the profiles of a FASTA file, or of one shard of it, and a table of their hits and depths."""
    if search.db is None:
        raise UsageError(
            "Say which database to search: --db FILE. `pssmkit db download swissprot` fetches one."
        )
    summary = summary or Path(f"{Path(output).resolve()}.summary.tsv")
    table_format(summary)
    for path in (output, summary):
        refuse_overwriting(path, [fasta, search.db])
    check_profiles_output(output)
    sequences = list(read_fasta(fasta).items())
    chosen = dict(sequences[shard_slice(shard, len(sequences))])
    profiles = search_with(chosen, search, compute)
    write_profiles(profiles, output)
    write_columns(summarise(profiles), summary)
    log.info(f"Wrote {len(profiles):,} profiles to {output}, and their hits and depths to {summary.name}.")
