"""The home page, the lists of things, and each thing's page."""

import tempfile
import zipfile
from collections import Counter

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from pssmkit.web import visitors
from pssmkit.web.names import file_stem, tidy
from pssmkit.web.results.tables import Part
from pssmkit.web.store import EXAMPLES, Job, Thing
from pssmkit.web.views.site import send, site

routes = Blueprint("library", __name__)

_SHELVES = {
    "job": "jobs",
    "model": "models",
    "profiles": "profiles",
    "proteins": "uploads",
    "table": "uploads",
}
_PER_PAGE, _RECENT = 50, 8


def _found(id: str) -> Thing:
    return site.store.get(id) or abort(
        404, "There is no such thing. Check the link; it may have been deleted."
    )


@routes.app_template_global()
def link_to(thing: Thing) -> str:
    return url_for("jobs.job" if isinstance(thing, Job) else "library.thing", id=thing.id)


@routes.get("/")
def home() -> str:
    jobs = [thing for thing in site.things() if isinstance(thing, Job)]
    return render_template("home.html", jobs=jobs[:_RECENT], count=len(jobs))


@routes.get("/library")
def library() -> ResponseReturnValue:
    if "key" in request.args:
        if not visitors.become_keeper(request.args["key"]):
            abort(403, "This is not the link that the server printed.")
        return redirect(url_for(".library"))
    shelf, query = request.args.get("shelf", "jobs"), request.args.get("q", "").strip()
    things = [thing for thing in site.things() if query.casefold() in thing.name.casefold()]
    counts = Counter(_SHELVES[thing.kind] for thing in things)
    part = Part.at(request.args.get("page", 1, int), _PER_PAGE, counts[shelf])
    return render_template(
        "library.html",
        shelf=shelf,
        query=query,
        counts={name: counts[name] for name in _SHELVES.values()},
        things=[thing for thing in things if _SHELVES[thing.kind] == shelf][part.start : part.stop],
        part=part,
        sees_all=visitors.sees_all(),
    )


@routes.get("/things/<id>")
def thing(id: str) -> ResponseReturnValue:
    if isinstance(thing := _found(id), Job):
        return redirect(link_to(thing))
    jobs = [job for job in site.things() if isinstance(job, Job)]
    return render_template(
        "thing.html",
        thing=thing,
        built_in=id in EXAMPLES,
        maker=next((job for job in jobs if id in job.made.values()), None),
        users=[job for job in jobs if id in job.uses][:_PER_PAGE],
    )


@routes.get("/things/<id>/download")
def download(id: str) -> ResponseReturnValue:
    """One file of it or, of several, all in a zip."""
    thing = _found(id)
    folder, files = site.store.folder(thing), request.args.getlist("file") or thing.files
    if not files or not set(files) <= set(thing.files):
        abort(404, "It has no such file.")
    if len(files) == 1:
        return send(folder / files[0], thing.download_name(files[0]))
    packed = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    with zipfile.ZipFile(
        packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        for file in files:
            archive.write(folder / file, file)
    packed.seek(0)
    return send(packed, f"{file_stem(thing.name)}.zip")


@routes.post("/things/<id>/rename")
def rename(id: str) -> ResponseReturnValue:
    thing, name = _found(id), tidy(request.form.get("name", ""))
    if not name or id in EXAMPLES:
        abort(400, "The example keeps its name." if name else "Type a name.")
    made = map(site.store.get, thing.made.values()) if isinstance(thing, Job) else ()
    for each in [thing, *(product for product in made if product and product.name == thing.name)]:
        site.jobs.change(each.id, lambda record: setattr(record, "name", name))
    return redirect(link_to(thing), 303)


@routes.post("/things/<id>/delete")
def delete(id: str) -> ResponseReturnValue:
    if isinstance(thing := _found(id), Job) or id in EXAMPLES:
        abort(409, "A job is deleted on its own page, and the example stays.")
    site.store.delete(thing)
    return redirect(url_for(".library", shelf=_SHELVES[thing.kind]), 303)
