from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pssmkit.cli.common import ComputeOptions, Inputs, Quiet, SourceOptions
from pssmkit.cli.console import reporting
from pssmkit.cli.tables import TableOptions
from pssmkit.options import Compute, Search, Source, Tables


def build(
    inputs: Inputs,
    /,
    *,
    output: Annotated[str, Parameter(name=["--output", "-o"])],
    search: Annotated[Search, Parameter(name="*", group="Search")] = Search(),
    summary: Path | None = None,
    shard: str | None = None,
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Search a database and turn FASTA sequences into profiles.

    Finished profiles are cached, so the same command resumes an interrupted run.

    Parameters
    ----------
    output
        A store (NAME.profiles), or a folder (NAME/) that gets one ASCII PSSM per protein.
    summary
        Table of each protein's hits and depth. Default: the output's name followed by .summary.tsv.
    shard
        Do only part i of n, written i/n. `pssmkit merge` joins the parts' stores.
    """
    from pssmkit.workflows.build import build_store

    with reporting(quiet):
        build_store(
            inputs, output, search, compute, source=source, tables=tables, summary=summary, shard=shard
        )
