"""Whose things a visitor's lists show. The cookie holds only who the visitor is."""

import hmac
import secrets
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from flask import Flask, current_app, request, session
from flask.sessions import SecureCookieSessionInterface
from itsdangerous import BadData

from pssmkit.runtime.atomic import atomic_file
from pssmkit.web.store import Thing

_FIRST_COOKIE = "pssmkit"


def seal(text: str, app: Flask | None = None) -> str:
    """A word that only the servers of this folder can make from the text."""
    secret = str((app or current_app).secret_key)
    return hmac.new(secret.encode(), text.encode(), "sha256").hexdigest()[:32]


def keeper_key(app: Flask | None = None) -> str:
    """Whoever has it sees everyone's things."""
    return seal("keeper", app)


def recognise_visitors(app: Flask, folder: Path) -> None:
    app.secret_key = _secret(folder)
    app.config.update(
        # Browsers do not tell ports apart, so each folder's cookie has a name of its own.
        SESSION_COOKIE_NAME=f"pssmkit-{seal('cookie', app)[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),
    )

    @app.before_request
    def recognise() -> None:
        if request.endpoint in ("static", "jobs.status"):
            return
        if "owners" not in session:
            session["owners"] = [secrets.token_hex(16), *_jobs_of_the_first_release(app)]
        session.permanent = True  # which also renews it


def owner() -> str:
    return session["owners"][0]


def become_keeper(key: str) -> bool:
    if fits := secrets.compare_digest(key.encode(), keeper_key().encode()):
        session["keeper"] = True
    return fits


def sees_all() -> bool:
    """Even on loopback a visitor may be someone else: machines have several users."""
    return session.get("keeper", False)


def own(things: Iterable[Thing]) -> list[Thing]:
    owners, everything = set(session["owners"]), sees_all()
    return [thing for thing in things if everything or thing.owner in owners]


def _jobs_of_the_first_release(app: Flask) -> list[str]:
    """Its cookie listed a visitor's jobs, and each of those is the owner of what it was migrated to."""
    signer = SecureCookieSessionInterface().get_signing_serializer(app)
    with suppress(BadData):
        return signer.loads(request.cookies.get(_FIRST_COOKIE, "")).get("jobs", []) if signer else []
    return []


def _secret(folder: Path) -> str:
    """Kept, so that visitors are known after a restart."""
    if not (file := folder / "secret").exists():
        with atomic_file(file) as draft:
            draft.touch(0o600)
            draft.write_text(secrets.token_hex(32))
    return file.read_text()
