"""What a job's input holds, found without a search."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pssmkit.core.errors import InputError, PssmkitError
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables import labelled_inputs, read_labels, read_pairs, read_sites
from pssmkit.options.labelled import Classified, Labelled
from pssmkit.options.learning import Learning
from pssmkit.options.ppi import Paired, PpiScreen
from pssmkit.runtime.problems import Problems
from pssmkit.web.settings import MAX_SCREENED_ROWS
from pssmkit.web.steps import command_line, request_of, without_database
from pssmkit.web.store import Job, Store
from pssmkit.web.work.proteins import Unsearched, inputs_of, searches

# Beyond these, a job is long enough to ask before it starts.
_FEW_SEARCHES = 10
_FEW_PAIRS = 100_000
_SHOWN_LABELS = 20


def check(store: Store, job: Job) -> dict[str, Any]:
    with reading("profiles"):
        searching = searches(request_of(job.steps[0]))
    if searching and store.noted(job, "form", {}).get("aligned"):
        raise InputError(
            "Some files would still be searched as sequences, as the box does not reach into archives or tables. "
            "Name each alignment NAME.afa.",
            "aligned",
        )
    steps = job.steps if searching else list(map(without_database, job.steps))
    request = request_of(steps[0])
    understood: dict[str, Any] = {"searches": searching, "long": False}
    has_table = any(getattr(request, name, None) for name in ("pairs", "sites"))
    if job.page != "profile" and (searching or has_table or job.page not in ("build", "extract")):
        with reading("profiles"):
            proteins = Unsearched(inputs_of(request), request)
            profiles = proteins.collect()
        understood |= {"proteins": len(profiles), "to_search": proteins.to_search}
        understood["database"] = request.db and request.db.name
        understood |= _tables(request, profiles)
        if isinstance(request, PpiScreen):
            understood["screened"] = _screened(request, profiles)
        if job.about.get("unit") in ("residue", "variant"):
            store.note(job, "residues", {each.id: each.sequence or "?" * len(each) for each in profiles})
        many = proteins.to_search > _FEW_SEARCHES or understood.get("screened", 0) > _FEW_PAIRS
        understood["long"] = many or isinstance(request, Learning)
    return {"commands": list(map(command_line, steps)), "understood": understood}


@contextmanager
def reading(field: str) -> Iterator[None]:
    """For an error that does not say where it belongs."""
    try:
        yield
    except PssmkitError as error:
        error.__dict__["reading"] = field
        raise


def _tables(request: Any, profiles: ProfileSet) -> dict[str, Any]:
    given = {
        name: path for name in ("pairs", "labels", "sites", "test") if (path := getattr(request, name, None))
    }
    if isinstance(request, Labelled) and request.labels is None:
        others: Any = [getattr(request, "negatives", None), request.test, request.db]
        given = {"labels": labelled_inputs(request.profiles, others, request)} | given  # type: ignore[arg-type]
    tables = []
    for name, source in given.items():
        with reading(name):
            tables.append(_read(request, name, source, profiles))
    if not tables:
        return {}
    found = {"summaries": [table.summary for table in tables], "columns": list(tables[0].columns)}
    if isinstance(request, Paired | Classified):
        counts = Counter(
            str(label)
            for table in tables
            for cell in (() if table.labels is None else table.labels)
            for label in (cell if isinstance(cell, tuple) else [cell])
        )
        found["labels"] = counts.most_common(_SHOWN_LABELS)
    if splits := getattr(tables[0], "splits", None):
        found["splits"] = Counter(splits).most_common()
    elif (
        getattr(request, "split", None) == "given" and request.test is None
    ):  # said now, not after the search
        raise InputError(
            f"{tables[0].name}: no column marks rows as train or test. Add one, or give the test rows with --test.",
            "split",
        )
    return found


def _read(request: Any, name: str, source: Any, profiles: ProfileSet) -> Any:
    options: dict[str, Any] = {"tables": request, "problems": Problems(request.on_error)}
    if name == "sites":
        return read_sites(source, profiles, **options)
    options["negatives"] = None if name == "test" else getattr(request, "negatives", None)
    if not isinstance(request, Labelled):
        return read_pairs(source, profiles, labelled=isinstance(request, Paired), **options)
    if not isinstance(request, Classified):
        return read_labels(source, profiles, target="number", **options)
    return read_labels(source, profiles, target="multi-label" if request.multi_label else "class", **options)


def _screened(request: PpiScreen, profiles: ProfileSet) -> int:
    with reading("bait"):
        baits = len(set(profiles.id_index.locate(request.bait or [], "Baits"))) or len(profiles)
    pairs = baits * len(profiles) - baits * (baits + 1) // 2 + baits * request.self_pairs
    if min(pairs, request.top or (request.partners or pairs) * baits) > MAX_SCREENED_ROWS:
        raise InputError(
            f"These are {pairs:,} pairs, and the limit is {MAX_SCREENED_ROWS:,} rows. Keep fewer with --top N.",
            "top",
        )
    return pairs
