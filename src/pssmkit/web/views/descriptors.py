"""The descriptors' own pages, from their declarations."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from pssmkit.core.errors import UsageError
from pssmkit.descriptors.catalog import SETS, parse, resolve
from pssmkit.web import glossary
from pssmkit.web.forms.values import spec_of
from pssmkit.web.results.tables import Part
from pssmkit.web.views.form_view import size_as_set

routes = Blueprint("descriptors", __name__)

_COLUMNS_PER_PAGE = 200


@routes.get("/descriptors")
def index() -> str:
    query = request.args.get("q", "").strip()[:100]
    return render_template("descriptors.html", query=query, members=glossary.find(query))


@routes.get("/descriptors/<name>")
def descriptor(name: str) -> ResponseReturnValue:
    if name in SETS:
        return render_template("descriptors.html", set=name, members=resolve(name))
    if name not in glossary.DESCRIPTORS:
        if not (found := glossary.find(name[:100])):
            abort(404, f"No descriptor is called {name[:100]!r}.")
        return redirect(
            url_for(".descriptor", name=found[0].name) if len(found) == 1 else url_for(".index", q=name)
        )
    try:
        shown, error = parse(spec_of(name, request.args)), None
    except UsageError as fault:
        shown, error = glossary.DESCRIPTORS[name], str(fault)
    columns = shown.column_names()
    part = Part.at(request.args.get("page", 1, int), _COLUMNS_PER_PAGE, len(columns))
    page = render_template(
        "descriptor.html",
        descriptor=shown,
        error=error,
        columns=columns[part.start : part.stop],
        part=part,
        in_sets=[each for each in SETS if any(spec.partition(":")[0] == name for spec in SETS[each])],
    )
    return page, 400 if error else 200


@routes.get("/api/descriptors")
def matches() -> dict[str, Any]:
    return {"names": [each.name for each in glossary.find(request.args.get("q", "")[:100])]}


@routes.get("/api/descriptors/<name>")
def size(name: str) -> dict[str, Any]:
    return {"size": size_as_set(name, request.args)}
