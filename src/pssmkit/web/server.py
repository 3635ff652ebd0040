"""Starting and stopping the server."""

import logging
import secrets
import signal
import socket
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import platformdirs
from waitress import create_server

from pssmkit.core.errors import ProgramError, UsageError
from pssmkit.embedding import find_language_model
from pssmkit.runtime.progress import log
from pssmkit.search.database import check_database
from pssmkit.web.app import create_app
from pssmkit.web.guard import is_loopback
from pssmkit.web.jobs import Jobs
from pssmkit.web.migration import migrate
from pssmkit.web.models import Offered, about_model
from pssmkit.web.settings import MAX_UPLOAD_BYTES, Settings
from pssmkit.web.store import Store
from pssmkit.web.visitors import keeper_key


def run_server(
    *,
    host: str,
    port: int,
    databases: list[Path],
    models: list[Path],
    embeddings: list[str],
    folder: Path | None,
    token: str | None,
    host_names: list[str],
    worker: list[str],
) -> None:
    public = not is_loopback(host)
    if token is not None and len(token) < 12:
        raise UsageError("A token needs 12 characters or more. Leave it out to get a random one.")
    settings = Settings(
        (folder or platformdirs.user_data_path("pssmkit") / "jobs").absolute(),
        worker,
        _by_name([check_database(database) for database in databases]),
        {name: Offered(name, path, about_model(path)) for name, path in _by_name(models).items()},
        tuple(find_language_model(name).name for name in embeddings),
        token or (secrets.token_urlsafe(24) if public else None),
        public,
        frozenset(name.lower() for name in [*host_names, *([host, socket.gethostname()] if public else [])]),
    )
    store = _open_store(settings)
    jobs = Jobs(store, worker)
    app = create_app(settings, store, jobs)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server: Any = create_server(
            app, host=host, port=port, threads=8, max_request_body_size=MAX_UPLOAD_BYTES
        )
    except (OSError, OverflowError, ValueError) as error:
        raise ProgramError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
    port = getattr(server, "effective_port", None) or server.effective_listen[0][1]
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    site, entry = f"http://{name}:{port}/", {"token": settings.token} if settings.token else {}
    _stop_with_the_terminal()
    with jobs:
        log.info(f"Open {site}{f'?{urlencode(entry)}' if entry else ''}")
        everything = f"{site}library?{urlencode(entry | {'key': keeper_key(app)})}"
        log.info(f"Each browser lists what was made in it. This link, for you alone, lists all: {everything}")
        log.info(f"Results are kept in {settings.folder}. Ctrl-C stops the server.")
        server.run()


def _open_store(settings: Settings) -> Store:
    store = Store(settings.folder)
    try:
        settings.folder.mkdir(0o700, parents=True, exist_ok=True)
        migrate(store, settings)
        store.clear_drafts()
    except OSError as error:
        raise ProgramError(f"Cannot keep jobs in {settings.folder}: {error}. Try --folder.") from error
    return store


def _stop_with_the_terminal() -> None:
    """Closing it cleans up as Ctrl-C does, unless nohup has said otherwise."""
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def _by_name(paths: list[Path]) -> dict[str, Path]:
    named = {path.name: path.absolute() for path in paths}
    if len(named) < len(paths):
        raise UsageError("Visitors choose databases and models by file name, so give each its own.")
    return named
