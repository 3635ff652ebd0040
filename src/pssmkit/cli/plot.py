from typing import Annotated

from cyclopts import Parameter

from pssmkit.cli.common import (
    ComputeOptions,
    Descriptors,
    Inputs,
    Output,
    Quiet,
    SearchOptions,
    SourceOptions,
)
from pssmkit.cli.console import reporting
from pssmkit.cli.tables import TableOptions
from pssmkit.options import Compute, Picture, Search, Source, Tables


def plot(
    inputs: Inputs,
    /,
    *,
    output: Output,
    picture: Annotated[Picture, Parameter(name="*", group="Picture")] = Picture(),
    descriptors: Descriptors = None,
    source: SourceOptions = Source(),
    tables: TableOptions = Tables(),
    search: SearchOptions = Search(),
    compute: ComputeOptions = Compute(),
    quiet: Quiet = False,
) -> None:
    """Draw a profile, or a map of a feature table.

    For a map, INPUT is a feature table, or profiles together with --descriptor.

    Parameters
    ----------
    output
        The picture: .png, .svg or .pdf.
    """
    from pssmkit.workflows.plot import plot_picture

    with reporting(quiet):
        plot_picture(inputs, output, picture, descriptors, source, search, compute, tables)
