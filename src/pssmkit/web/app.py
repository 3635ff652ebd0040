"""The application: its limits, guards and pages."""

import re
from datetime import datetime

from flask import Flask, render_template
from flask.typing import ResponseReturnValue
from markupsafe import Markup, escape
from werkzeug.exceptions import HTTPException

from pssmkit import __version__
from pssmkit.core.errors import count_of
from pssmkit.descriptors.catalog import SETS
from pssmkit.descriptors.parameters import as_text
from pssmkit.web import glossary
from pssmkit.web.forms.fields import FIELDS, ROLES
from pssmkit.web.forms.pages import PAGES
from pssmkit.web.guard import guard
from pssmkit.web.jobs import Jobs
from pssmkit.web.models import purpose
from pssmkit.web.names import shown_name
from pssmkit.web.settings import MAX_FILES, MAX_PASTED_BYTES, MAX_UPLOAD_BYTES, Settings
from pssmkit.web.store import Store
from pssmkit.web.views import descriptors, forms, library
from pssmkit.web.views import jobs as job_pages
from pssmkit.web.views.site import Site
from pssmkit.web.visitors import recognise_visitors


def create_app(settings: Settings, store: Store, jobs: Jobs) -> Flask:
    app = Flask(__name__)
    app.extensions["site"] = Site(settings, store, jobs)
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_PASTED_BYTES,
        MAX_FORM_PARTS=MAX_FILES + 1000,
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= {
        "as_text": as_text,
        "count_of": count_of,
        "descriptor_of_column": glossary.descriptor_of_column,
        "purpose": purpose,
        "shown_name": shown_name,
        "size_of": glossary.size_of,
        "thousands": "{:,}".format,
        "when": _when,
        "with_code": _with_code,
    }
    app.jinja_env.globals |= {
        "pages": PAGES,
        "fields": FIELDS,
        "roles": ROLES,
        "glossary": glossary,
        "sets": SETS,
        "settings": settings,
        "limits": {"bytes": MAX_UPLOAD_BYTES, "pasted": MAX_PASTED_BYTES, "files": MAX_FILES},
        "version": __version__,
    }
    guard(app, settings)
    recognise_visitors(app, settings.folder)
    for views in (forms, job_pages, library, descriptors):
        app.register_blueprint(views.routes)
    app.register_error_handler(HTTPException, _refusal)
    for name in app.jinja_env.list_templates():  # so that no visitor waits for one to compile
        app.jinja_env.get_template(name)
    return app


def _when(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).strftime("%d %b %Y, %H:%M")


def _with_code(text: str) -> Markup:
    """A declaration's text, in which backticks mark formulas."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _refusal(error: HTTPException) -> ResponseReturnValue:
    if error.code == 413:
        error.description = (
            f"The limits are {MAX_UPLOAD_BYTES >> 20} MB in {MAX_FILES:,} files, and {MAX_PASTED_BYTES >> 20} MB "
            "of pasted text. Compress the files, or divide them among several jobs."
        )
    return render_template("refusal.html", error=error), error.code or 500
