"""What every page works with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

from flask import Response, current_app, send_file
from werkzeug.local import LocalProxy

from pssmkit.web import visitors
from pssmkit.web.jobs import Jobs
from pssmkit.web.settings import Settings
from pssmkit.web.store import Store, Thing

_INERT = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@dataclass
class Site:
    settings: Settings
    store: Store
    jobs: Jobs
    submitted: dict[int, tuple[float, str]] = field(default_factory=dict)
    """The last few forms, each with its time and its job."""

    def things(self) -> list[Thing]:
        """Those that the visitor's lists show, the newest first."""
        return visitors.own(self.store.all())


site = cast(Site, LocalProxy(lambda: current_app.extensions["site"]))


def send(file: Path | IO[bytes], name: str, *, shown: bool = False) -> Response:
    """A user's file, which can run nothing in this site's name."""
    kind = None if shown else "application/octet-stream"
    response = send_file(file, kind, as_attachment=not shown, download_name=name)
    response.headers["Content-Security-Policy"] = _INERT
    return response
