"""Who may talk to the server, and what a browser may do with its answers."""

import ipaddress
import secrets
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, Response, abort, redirect, request, session
from werkzeug.wrappers import Response as AnyResponse

from pssmkit.web.settings import Settings
from pssmkit.web.visitors import seal

_POLICY = "default-src 'self'; frame-ancestors 'self'; form-action 'self'; base-uri 'none'"
_HELD_TOKENS = 8


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return name == "localhost" or (address is not None and address.is_loopback)


def guard(app: Flask, settings: Settings) -> None:
    @app.before_request
    def check() -> AnyResponse | None:
        # A page elsewhere can point a name of its own at this machine; it cannot do so with a bare address.
        name = urlsplit(f"//{request.host}").hostname or ""
        if not (is_loopback(name) or name in settings.host_names or (settings.public and _address(name))):
            abort(403, "This server does not answer under that name. Start it with --allow-host NAME.")
        origin = request.headers.get("Origin")
        if origin is not None and origin.partition("://")[2] != request.host:
            abort(403, "Pages of other sites may not send requests to this server.")
        if settings.token is None or request.endpoint == "static":
            return None
        given = request.args.get("token") or request.headers.get("Authorization", "").removeprefix("Bearer ")
        # Servers that share a folder share a cookie, so it may hold several tokens. It holds none in the clear.
        mark, held = seal(settings.token), session.get("tokens", [])
        if not (secrets.compare_digest(seal(given), mark) if given else mark in held):
            abort(401, "This server needs its token. Open the link that it printed when it started.")
        if "token" in request.args and request.method == "GET":  # keep it out of the address bar and history
            session["tokens"] = list(dict.fromkeys([mark, *held]))[:_HELD_TOKENS]
            rest = urlencode([item for item in request.args.items(multi=True) if item[0] != "token"])
            return redirect("/" + quote(request.path.lstrip("/\\")) + (f"?{rest}" if rest else ""))
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response
