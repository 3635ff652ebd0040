from typing import Annotated

from cyclopts import Parameter

from pssmkit.cli.common import ComputeOptions, Inputs, Quiet, SearchOptions, SourceOptions
from pssmkit.cli.console import reporting
from pssmkit.cli.tables import TableOptions
from pssmkit.options import Compute, Search, Source, Tables


def convert(
    inputs: Inputs,
    /,
    *,
    output: Annotated[str, Parameter(name=["--output", "-o"])],
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Write profiles as a store or as PSI-BLAST ASCII files.

    Parameters
    ----------
    output
        A store (NAME.profiles), or a folder (NAME/) that gets one ASCII PSSM per protein.
    """
    from pssmkit.workflows.extract import convert_profiles

    with reporting(quiet):
        convert_profiles(inputs, output, source, search, compute, tables)
