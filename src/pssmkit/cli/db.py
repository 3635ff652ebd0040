from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from pssmkit.cli.common import Quiet
from pssmkit.cli.console import reporting
from pssmkit.options.search import Engine

app = App(name="db", help="Download or index a search database.")


@app.command
def download(
    name: str,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    mirror: str | None = None,
    quiet: Quiet = False,
) -> None:
    """Fetch the current release of a UniProt database, check it, and print its path.

    Parameters
    ----------
    name
        swissprot (small and quick), uniref50 (far deeper profiles, on a cluster), uniref90 or uniref100.
    output
        A file or folder to put it in. Default: the cache, where --db NAME finds it.
    mirror
        URL of another copy of UniProt's current_release folder.
    """
    from pssmkit.search.download import download_database

    with reporting(quiet):
        print(download_database(name, output, mirror))


@app.command
def index(
    db: Annotated[Path, Parameter(name="DB")],
    /,
    *,
    engine: Engine = "auto",
    memory: str | None = None,
    workers: int | None = None,
    quiet: Quiet = False,
) -> None:
    """Index a database in the cache. Run it once before a job array.

    Parameters
    ----------
    db
        A FASTA file, a BLAST or MMseqs2 database, or the name of a download.
    engine
        The engine that will search it.
    memory
        The most memory to use, such as 2G. Give what the searches will have.
    workers
        Number of cores to use.
    """
    from pssmkit.options import Compute, Search
    from pssmkit.search.build import index_database

    with reporting(quiet):
        index_database(Search(db=db, engine=engine, memory=memory), Compute(workers=workers))
