import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pssmkit.cli.console import reporting


def serve(
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    db: list[Path] | None = None,
    model: list[Path] | None = None,
    embedding: list[str] | None = None,
    folder: Annotated[Path | None, Parameter(env_var="PSSMKIT_JOBS")] = None,
    token: Annotated[str | None, Parameter(env_var="PSSMKIT_TOKEN")] = None,
    allow_host: list[str] | None = None,
) -> None:
    """Run the web app on this machine.

    Parameters
    ----------
    port
        The port to listen on; 0 takes any free one.
    host
        The address to listen on. Any but this machine's loopback needs the token.
    db
        A search database to offer for FASTA input. Repeatable.
    model
        A trained model to offer for predictions. Repeatable.
    embedding
        A protein language model to offer: a Hugging Face name, or a folder. Repeatable.
    folder
        Where uploads, profiles, models and jobs are kept. Default: pssmkit's folder among the user's data.
    token
        The password that visitors need. Default: none on loopback, and a new random one elsewhere.
    allow_host
        A further host name under which the server may be reached. Repeatable.
    """
    from pssmkit.runtime.extras import require

    for module in ("flask", "waitress"):
        require(module, "web")
    from pssmkit.web.server import run_server

    with reporting(quiet=False):
        run_server(
            host=host,
            port=port,
            databases=db or [],
            models=model or [],
            embeddings=embedding or [],
            folder=folder,
            token=token,
            host_names=allow_host or [],
            worker=[sys.executable, "-P", "-m", "pssmkit.cli.job_worker"],
        )
