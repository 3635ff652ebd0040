from typing import Annotated

from cyclopts import Parameter

from pssmkit.cli.common import Output, Quiet
from pssmkit.cli.console import reporting


def merge(
    parts: Annotated[list[str], Parameter(name="PART")], /, *, output: Output, quiet: Quiet = False
) -> None:
    """Join the tables or stores that the shards of a job wrote.

    Parameters
    ----------
    parts
        The shards' files. They are put in order, and must be one whole set of one job.
    output
        The whole, in the format of the parts.
    """
    from pssmkit.workflows.merge import merge_parts

    with reporting(quiet):
        merge_parts(parts, output)
