"""Showing a form, and making a job of it."""

import secrets
import time

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from pssmkit.core.errors import PssmkitError
from pssmkit.web import visitors
from pssmkit.web.forms.pages import PAGES
from pssmkit.web.forms.plans import plan, with_example
from pssmkit.web.forms.submission import Submission
from pssmkit.web.jobs import QueueFull
from pssmkit.web.names import unused
from pssmkit.web.store import Job
from pssmkit.web.views.form_view import FormView
from pssmkit.web.views.site import site

routes = Blueprint("forms", __name__)

_ANY_PAGE = f"/<any({', '.join(PAGES)}):page>"
_DOUBLE_CLICK_SECONDS = 5


@routes.app_template_global()
def ticket() -> str:
    """Tells one showing of a form from another."""
    return secrets.token_hex(8)


def form_of(job: Job) -> MultiDict[str, str]:
    return MultiDict(site.store.noted(job, "form", {}))


@routes.get(_ANY_PAGE)
def form(page: str) -> ResponseReturnValue:
    values, previous, error = request.args.copy(), None, {}
    if "like" in values:
        if (previous := site.store.job(values["like"])) is None:
            error = {
                "message": "The job that this form was to be filled from has been deleted.",
                "field": "queue",
            }
        else:
            values = form_of(previous)
    chosen = values.get("model", "")
    if (trained := site.store.job(chosen)) and trained.made:  # a link of the first release
        values["model"] = next(iter(trained.made.values()))
    elif chosen and chosen not in site.settings.models and not site.store.get(chosen):
        error = {
            "message": "That model was deleted, or is no longer on offer. Choose another.",
            "field": "model",
        }
    return render_template("form.html", form=FormView(page, values, previous, error))


@routes.post(_ANY_PAGE)
def submit(page: str) -> ResponseReturnValue:
    typed, example = request.form, "example" in request.form
    job = Job(name="", page=page, owner=visitors.owner(), confirmed=example or "confirmed" in typed)
    values = with_example(page, typed) if example else typed.copy()
    for key in ("previous", "ticket", "confirmed"):
        values.pop(key, None)
    submission, id = Submission(site.store, job, values), None
    try:
        site.jobs.check_room()
        site.store.begin(job)
        submission.receive(MultiDict() if example else request.files)
        plan(submission, site.settings)
        id = _accept(submission)
    except (PssmkitError, OSError) as error:
        full = isinstance(error, QueueFull)
        message = str(error).replace(f"{submission.folder}/", "")
        refusal = {"message": message, "field": "queue" if full else getattr(error, "field", None)}
        view = FormView(page, typed.copy(), site.store.job(typed.get("previous", "")), refusal)
        lost = any(file for _, file in request.files.items(multi=True))
        return render_template("form.html", form=view, lost_files=lost), 429 if full else 400
    finally:
        if id != job.id:
            site.store.delete(job)
    return redirect(url_for("jobs.job", id=id), 303)


def _accept(submission: Submission) -> str:
    """The id of the new job or, for the second half of a double click, of the first half's."""
    job, now = submission.job, time.monotonic()
    files = [(field, file.filename) for field, file in request.files.items(multi=True)]
    mark = hash((job.page, request.content_length, *request.form.items(multi=True), *files))
    taken = {thing.name for thing in site.things()}
    with site.jobs.lock:
        site.submitted = {
            key: seen for key, seen in site.submitted.items() if now - seen[0] < _DOUBLE_CLICK_SECONDS
        }
        if "ticket" in request.form and mark in site.submitted:
            return site.submitted[mark][1]
        site.jobs.check_room()
        job.name = unused(job.name, taken)
        submission.accept(taken)
        site.jobs.submit(job)
        site.submitted[mark] = now, job.id
    return job.id
