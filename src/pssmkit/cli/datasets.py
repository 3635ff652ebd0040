from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from pssmkit.cli.common import Quiet
from pssmkit.cli.console import reporting

app = App(name="datasets", help="List the public benchmark sets, or download one.")


@app.default
def datasets() -> None:
    from pssmkit.datasets.catalog import listing

    print(listing())


@app.command
def download(
    name: str,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    mirror: Annotated[str | None, Parameter(env_var="PSSMKIT_MIRROR")] = None,
    quiet: Quiet = False,
) -> None:
    """Fetch a set from its authors' repository, check it, and write it as FASTA and tables.

    Parameters
    ----------
    name
        One of those that pssmkit datasets lists.
    output
        The folder to write. Default: NAME.
    mirror
        A URL or folder to use in place of https://github.com.
    """
    from pssmkit.datasets.download import download_dataset

    with reporting(quiet):
        download_dataset(name, output or Path(name), mirror)


@app.command
def paths() -> None:
    """Print the path of every file that a mirror needs, below https://github.com."""
    from pssmkit.datasets.catalog import DATASETS

    for dataset in DATASETS.values():
        for source in dataset.sources:
            print(*source.addresses, sep="\n")
