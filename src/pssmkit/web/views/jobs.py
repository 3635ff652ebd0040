"""A job's page, at each stage of its life."""

import html
import io
import re
import shlex
from typing import Any

from filelock import Timeout
from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from pssmkit.web.jobs import QueueFull
from pssmkit.web.results import keys, tables, tracks
from pssmkit.web.store import EXAMPLES, Job, Thing
from pssmkit.web.views.form_view import FormView
from pssmkit.web.views.forms import form_of
from pssmkit.web.views.site import send, site

routes = Blueprint("jobs", __name__, url_prefix="/jobs/<id>")

_TABLES = re.compile(r"features\..*|predictions\.csv|summary\.tsv")
_SHOWN_MESSAGES = 300
_SKIPPED = "Skipped: "


def _found(id: str) -> Job:
    return site.store.job(id) or abort(404, "There is no such job. Check the link; it may have been deleted.")


@routes.get("")
def job(id: str) -> str:
    job = _found(id)
    form = FormView(job.page, form_of(job), job, job.error if job.state == "failed" else {})
    related = {id: site.store.get(id) for id in (*job.uses, *job.made.values())}
    if job.state == "failed":
        return render_template("form.html", form=form, job=job, related=related)
    messages = [] if job.active else site.store.noted(job, "messages", [])
    warnings = [text for warning, text in messages if warning]
    skipped = [text.removeprefix(_SKIPPED) for text in warnings if text.startswith(_SKIPPED)]
    return render_template(
        "job.html",
        job=job,
        form=form,
        related=related,
        status=status(id),
        skipped=skipped,
        warnings=[text for text in warnings if not text.startswith(_SKIPPED)],
        messages=[text for warning, text in messages if not warning][:_SHOWN_MESSAGES],
        most_messages=_SHOWN_MESSAGES,
        commands=[shlex.join(["pssmkit", *command]) for command in job.commands],
        file_title=keys.file_title,
        **_table(job),
    )


def _table(job: Job) -> dict[str, Any]:
    if not (name := next(filter(_TABLES.fullmatch, job.files), None)):
        return {}
    path, asked = site.store.folder(job) / name, request.args
    table = tables.excerpt(path, asked.get("page", 1, int), asked.get("columns", 1, int))
    shown: dict[str, Any] = {"table": table, "key": keys.column_key(table, job.about)}
    if job.page == "predict" and table.cells and (columns := tracks.drawable(table.all_columns)):
        residues = site.store.noted(job, "residues", {})
        protein = asked.get("protein") or table.cells[0][0]
        column = asked["score"] if asked.get("score") in columns else columns[0]
        positive = column.partition(".")[2] or (job.about.get("classes") or [None])[-1]
        track = tracks.track(tables.rows_of(path, protein), residues.get(protein, ""), column, positive)
        shown |= {
            "track": track,
            "protein": protein,
            "scores": columns,
            "positive": positive,
            "residues": residues,
        }
    return shown


@routes.get("/status")
def status(id: str) -> dict[str, Any]:
    """``over`` means that nothing will happen without the user."""
    job = _found(id)
    progress = site.jobs.progress(job)
    if "place" in progress:
        text = f"Waiting for a free worker: number {progress['place']} in the queue"
    elif progress.get("total"):
        text = f"{progress['stage']}: {progress['done']:,} of {progress['total']:,}"
    else:
        text = progress.get("stage") or ("Reading the input" if job.state == "checking" else "Starting")
    return {"state": job.state, "over": not job.active, "text": text, **progress}


@routes.get("/messages")
def messages(id: str) -> ResponseReturnValue:
    job = _found(id)
    words = FormView(job.page, form_of(job)).words
    text = "".join(f"{words(text)}\n" for _, text in site.store.noted(job, "messages", []))
    return send(io.BytesIO(text.encode()), job.download_name("job/messages.txt"))


@routes.get("/files/<path:name>")
def file(id: str, name: str) -> ResponseReturnValue:
    job = _found(id)
    if name not in job.files:
        return _file_of_a_thing(job, name)
    path, shown = site.store.folder(job) / name, "view" in request.args
    if shown and name.endswith(".html"):
        words = FormView(job.page, form_of(job)).words
        page = re.sub(
            r"(?<=<p>)[^<]*|(?<=</b>)[^<]*",
            lambda text: html.escape(words(html.unescape(text[0]))) if " --" in text[0] else text[0],
            path.read_text("utf-8"),
        )
        return send(io.BytesIO(page.encode()), path.name, shown=True)
    return send(path, job.download_name(name), shown=shown)


def _file_of_a_thing(job: Job, name: str) -> ResponseReturnValue:
    """One that the job read or made, by its path in the commands."""
    holder, file = job.reads.get(name) or (job.made.get(name, ""), name)
    if (thing := site.store.get(holder)) is None:
        abort(404, "That file has been deleted." if holder else "The job has no such file.")
    own_name = file.rpartition("/")[2] if thing.id == job.id else thing.download_name(file)
    return send(site.store.folder(thing) / file, own_name)


@routes.post("/start")
def start(id: str) -> ResponseReturnValue:
    """Start a job that is ready or, if its columns were corrected, read its input again first."""
    with site.jobs.lock:
        if (job := _found(id)).state == "ready":
            columns = list(filter(None, request.form.getlist("columns")))
            corrected = set(columns) != set(job.steps[0]["options"].get("columns", []))
            if corrected:
                for step in job.steps[: 1 if job.page == "build" else None]:
                    step["options"]["columns"] = columns
                site.store.note(job, "form", form_of(job).to_dict(flat=False) | {"columns": columns})
            try:
                site.jobs.submit(job, "checking" if corrected else "waiting")
            except QueueFull as error:
                abort(429, str(error))
            except Timeout:  # another server on this folder has just started it
                pass
    return redirect(url_for(".job", id=id), 303)


@routes.post("/cancel")
def cancel(id: str) -> ResponseReturnValue:
    site.jobs.cancel(_found(id))
    return redirect(url_for(".job", id=id), 303)


@routes.post("/delete")
def delete(id: str) -> ResponseReturnValue:
    with site.jobs.lock:
        if (job := _found(id)).active:
            abort(409, "Cancel the job first.")
        also = ({*job.uses, *job.made.values()} - EXAMPLES.keys()) & set(request.form.getlist("also"))
        things: list[Thing | None] = [job, *map(site.store.get, also)]
        for thing in filter(None, things):
            site.store.delete(thing)
    return redirect(url_for("library.library"), 303)
