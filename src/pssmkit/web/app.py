"""The pages."""

import re
import secrets
import shlex
from datetime import datetime
from typing import Any

from flask import Flask, abort, redirect, render_template, request, send_file, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import HTTPException

from pssmkit import __version__
from pssmkit.core.errors import PssmkitError
from pssmkit.descriptors.catalog import SETS, list_descriptors
from pssmkit.descriptors.parameters import as_text
from pssmkit.runtime.atomic import atomic_file
from pssmkit.web import commands
from pssmkit.web.guard import guard
from pssmkit.web.jobs import Job, Jobs, QueueFull
from pssmkit.web.preview import preview
from pssmkit.web.settings import MAX_FILES, MAX_PASTED_BYTES, MAX_UPLOAD_BYTES, Settings
from pssmkit.web.submission import FieldError, Submission

TITLES = {"extract": "Descriptors", "profile": "Profile", "train": "Train", "predict": "Predict"}
_REMEMBERED_JOBS = 30
_INERT = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def create_app(settings: Settings, jobs: Jobs) -> Flask:
    app = Flask(__name__)
    app.config.update(
        SECRET_KEY=_secret(settings),
        SESSION_COOKIE_NAME="pssmkit",
        SESSION_COOKIE_SAMESITE="Lax",
        MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_PASTED_BYTES,
        MAX_FORM_PARTS=MAX_FILES + 1000,
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= {"as_text": as_text, "when": _when}
    app.jinja_env.globals |= {
        "titles": TITLES,
        "choices": commands.CHOICES,
        "descriptors": list_descriptors(),
        "sets": SETS,
        "databases": list(settings.databases),
        "limits": {"bytes": MAX_UPLOAD_BYTES, "pasted": MAX_PASTED_BYTES, "files": MAX_FILES},
        "version": __version__,
    }
    guard(app, settings)
    pages = _Pages(settings, jobs)
    app.add_url_rule("/", view_func=pages.home)
    app.add_url_rule(f"/<any({', '.join(TITLES)}):page>", view_func=pages.form)
    app.add_url_rule(f"/<any({', '.join(TITLES)}):page>", view_func=pages.submit, methods=["POST"])
    app.add_url_rule("/jobs/<id>", view_func=pages.job)
    app.add_url_rule("/jobs/<id>/status", view_func=pages.status)
    app.add_url_rule("/jobs/<id>/files/<path:name>", view_func=pages.file)
    app.add_url_rule("/jobs/<id>/cancel", view_func=pages.cancel, methods=["POST"])
    app.add_url_rule("/jobs/<id>/delete", view_func=pages.delete, methods=["POST"])
    app.register_error_handler(HTTPException, _refusal)
    return app


def _secret(settings: Settings) -> str:
    """Kept, so that visitors' lists of jobs outlast a restart."""
    file = settings.folder / "secret"
    if not file.exists():
        with atomic_file(file) as draft:
            draft.touch(0o600)
            draft.write_text(secrets.token_hex(32))
    return file.read_text()


def _when(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).strftime("%d %b %Y, %H:%M")


def _refusal(error: HTTPException) -> ResponseReturnValue:
    if error.code == 413:
        error.description = (
            f"The limits are {MAX_UPLOAD_BYTES >> 20} MB in {MAX_FILES:,} files, and {MAX_PASTED_BYTES >> 20} MB "
            "of pasted text. Compress the files, or use the command."
        )
    return render_template("refusal.html", error=error), error.code or 500


class _Pages:
    def __init__(self, settings: Settings, jobs: Jobs) -> None:
        self.settings, self.jobs = settings, jobs

    def _found(self, id: str) -> Job:
        return self.jobs.get(id) or abort(
            404, "There is no such job. Check the link; it may have been deleted."
        )

    def _own_jobs(self) -> list[Job]:
        return list(filter(None, map(self.jobs.get, session.get("jobs", []))))

    def _form(self, page: str, values: MultiDict[str, str], job: Job | None = None, **errors: str) -> str:
        models = {name: (name, offered.task) for name, offered in self.settings.models.items()}
        for trained in [*self._own_jobs(), self.jobs.get(values.get("model", ""))]:
            if trained and commands.has_model(trained):
                task = trained.commands[0][0]
                models[trained.id] = (
                    f"{commands.CHOICES['task'][task]}, trained {_when(trained.created)}",
                    task,
                )
        return render_template(
            f"{page}.html", page=page, values=values, previous=job, errors=errors, models=models
        )

    def home(self) -> str:
        return render_template("home.html", jobs=self._own_jobs())

    def form(self, page: str) -> str:
        if "like" in request.args:
            job = self._found(request.args["like"])
            return self._form(page, MultiDict(job.form), job)
        return self._form(page, MultiDict({"model": request.args.get("model", "")}))

    def submit(self, page: str) -> ResponseReturnValue:
        form, files = request.form, request.files
        job = self.jobs.create(page)
        try:
            submission = Submission(self.jobs, job, form)
            self.jobs.check_room()
            submission.save_files(files)
            job.commands, job.outputs = commands.PAGES[page](submission, self.settings)
            self.jobs.submit(job)
        except QueueFull as error:
            self.jobs.delete(job)
            return self._form(page, form, self.jobs.get(form.get("previous", "")), queue=str(error)), 429
        except (PssmkitError, OSError) as error:
            message = str(error).replace(f"{self.jobs.folder(job)}/", "")
            if job.uploads:  # a browser cannot refill a file field, so the files wait here for the next try
                self.jobs.save(job)
            else:
                self.jobs.delete(job)
            field = (isinstance(error, FieldError) and error.field) or "proteins"
            return self._form(page, form, job, **{field: message}), 400
        session.permanent = True
        session["jobs"] = [job.id, *session.get("jobs", [])][:_REMEMBERED_JOBS]
        return redirect(url_for("job", id=job.id), 303)

    def job(self, id: str) -> str:
        job = self._found(id)
        log = self.jobs.log(job)
        if job.state == "failed":
            message = (
                f"\n{log}".partition("\nError: ")[2].strip()
                or "The job stopped early, perhaps for lack of memory."
            )
            return self._form(
                job.page, MultiDict(job.form), job, **{commands.blamed_field(job, message): message}
            )
        warnings = re.findall(r"^Warning: (.*)", log, re.MULTILINE)
        tables = job.state == "done" and job.page in ("extract", "predict")
        return render_template(
            "job.html",
            page=job.page,
            job=job,
            log=log,
            warnings=list(dict.fromkeys(warnings)),
            preview=preview(self.jobs.folder(job) / job.outputs[0]) if tables else None,
            commands=[shlex.join(["pssmkit", *command]) for command in job.commands],
            inputs=self._inputs(job),
        )

    def _inputs(self, job: Job) -> list[str]:
        """The files of the job that its commands read."""
        folder = self.jobs.folder(job)
        files = [
            file
            for name in (*job.uploads, "proteins", "table", "first")
            for file in (folder / name).glob("*")
        ]
        return sorted({file.relative_to(folder).as_posix() for file in files})

    def status(self, id: str) -> dict[str, Any]:
        job = self._found(id)
        return {"state": job.state, "over": job.over, **self.jobs.progress(job)}

    def file(self, id: str, name: str) -> ResponseReturnValue:
        job = self._found(id)
        output = job.state == "done" and name in job.outputs
        if not output and name not in self._inputs(job):
            abort(404, "The job has no such file.")
        shown = output and "view" in request.args
        kind = None if shown else "application/octet-stream"
        response = send_file(self.jobs.folder(job) / name, kind, as_attachment=not shown)
        response.headers["Content-Security-Policy"] = _INERT
        return response

    def cancel(self, id: str) -> ResponseReturnValue:
        self.jobs.cancel(self._found(id))
        return redirect(url_for("job", id=id), 303)

    def delete(self, id: str) -> ResponseReturnValue:
        if not (job := self._found(id)).over:
            abort(409, "Cancel the job first.")
        self.jobs.delete(job)
        return redirect(url_for("home"), 303)
