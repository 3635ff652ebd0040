from typing import Annotated

from cyclopts import Parameter

from pssmkit.cli.common import ComputeOptions, Descriptors, Inputs, Quiet, SearchOptions, SourceOptions
from pssmkit.cli.console import reporting
from pssmkit.cli.tables import TableOptions
from pssmkit.options import Compute, Rows, Search, Source, Tables


def extract(
    inputs: Inputs,
    /,
    *,
    descriptors: Descriptors,
    output: Annotated[str, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)] = "-",
    rows: Annotated[Rows, Parameter(name="*", group="Rows")] = Rows(),
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Compute descriptors and write a feature table.

    Parameters
    ----------
    output
        The table: .csv or .tsv (either may end in .gz), .parquet, .npz or .svm. "-" prints TSV.
    """
    from pssmkit.workflows.extract import extract_table

    with reporting(quiet):
        extract_table(inputs, descriptors or [], output, rows, source, search, compute, tables)
