"""From a submitted form to a job's steps."""

from collections.abc import Collection
from typing import Any

from werkzeug.datastructures import MultiDict

from pssmkit.core.errors import InputError, UsageError
from pssmkit.formats.document import Document
from pssmkit.formats.fasta import parse_fasta
from pssmkit.options.learning import MODEL, TABLE
from pssmkit.options.requests import Request, options_of
from pssmkit.web.forms import pasted
from pssmkit.web.forms.fields import FIELDS, FILE_FIELDS, word_for
from pssmkit.web.forms.pages import PAGES, Page
from pssmkit.web.forms.submission import Submission
from pssmkit.web.forms.values import value_of
from pssmkit.web.models import own_database
from pssmkit.web.names import tidy
from pssmkit.web.settings import Settings
from pssmkit.web.steps import Step, request_of
from pssmkit.web.store import EXAMPLE_DATABASE

EXAMPLE_CHOICE = "example"
"""The example's database, among those on offer."""

_STORE = "built.profiles"
_OF_THE_INPUT = (
    *(*FILE_FIELDS, "first", "second", "aligned", "columns", "offset", "other_sites", "multi_label"),
    *("positive", "protein", "bait", "example"),
)


def with_example(page: str, form: MultiDict[str, str]) -> MultiDict[str, str]:
    """The form as if the example's files had been chosen in it, in place of any others."""
    own = {f"{name}{part}" for name in _OF_THE_INPUT for part in ("", "_text", "_kept", "_without")}
    form = MultiDict([(key, text) for key, text in form.items(multi=True) if key not in own])
    form["profiles_kept"], form["example"] = "example-proteins", "1"
    form["db"] = "" if "model" in PAGES[page].fields else EXAMPLE_CHOICE
    if not form.getlist("descriptors") and page in ("extract", "compare"):
        form.setlist("descriptors", ["aac_pssm", "dpc_pssm"])
    return form


def plan(submission: Submission, settings: Settings) -> None:
    """Give the job its steps and its name, or raise what is wrong with the form."""
    job = submission.job
    page = PAGES[job.page]
    options: dict[str, Any] = {}
    if "model" in page.fields:
        options["model"] = _model(submission, settings, page)
    task = job.about.get("task") or (_chosen(submission, page, "task") if "task" in page.fields else "")
    fitting = page.fields_for(task, job.about)
    if submission.form.pop("example", None):
        _add_example_table(submission, fitting)
    if unfit := next((name for name in page.fields if name not in fitting and submission.given(name)), None):
        raise UsageError(
            f"“{FIELDS[unfit].label}” does not go with this kind of prediction. Clear it.", unfit
        )
    for name, option in page.options[task].items():
        if name in FILE_FIELDS:
            options[name] = submission.paths(name) if name == "profiles" else submission.path(name)
        elif name not in ("model", "db"):
            options[name] = value_of(option, submission.form)
            if isinstance(options[name], str) and page.choices(name):
                _check_choice(name, options[name], page.choices(name, task))
    if submission.given("first") or submission.given("second"):
        options |= _one_pair(submission, options)
    _check_needs(page, task, options)
    options["db"] = _database(submission, settings)
    if options.get("embedding"):
        _check_choice("embedding", options["embedding"], settings.embeddings)
    job.steps = _steps(submission, page, task, {name: v for name, v in options.items() if v is not None})
    for step in job.steps:
        request_of(step)
    job.name = tidy(submission.text("name")) or page.naming.format(_subject(submission))


def _check_choice(name: str, choice: str, offered: Collection[str]) -> None:
    if choice not in offered:
        words = "; ".join(word_for(name, each) if FIELDS[name].words else each for each in offered)
        raise UsageError(
            f"{choice[:40]!r} is not on offer here. Choose one of these: {words or 'none'}.", name
        )


def _chosen(submission: Submission, page: Page, name: str) -> str:
    """The first choice, if the field was left out."""
    choices = page.choices(name)
    _check_choice(name, choice := submission.text(name) or choices[0], choices)
    return choice


def _model(submission: Submission, settings: Settings, page: Page) -> str:
    job, chosen = submission.job, submission.text("model")
    if chosen in settings.models:
        name, path, about = settings.models[chosen]
        model = str(path)
    elif (thing := submission.store.get(chosen)) and thing.kind == "model":
        name, model, about = thing.name, submission.borrow_model(thing), thing.about
    else:
        gone = "That model was deleted, or is no longer on offer. " if chosen else ""
        raise InputError(f"{gone}Choose a model, or train one.", "model")
    if about["task"] not in page.requests:
        raise InputError(f"{name} is no model of interactions. Choose another.", "model")
    job.about = about | {"model": name, "model_id": chosen}
    return model


def _database(submission: Submission, settings: Settings) -> str | None:
    offered = {EXAMPLE_CHOICE: EXAMPLE_DATABASE} | settings.databases
    if name := submission.text("db"):
        _check_choice("db", name, offered)
        return str(offered[name])
    own = submission.job.about and own_database(submission.job.about, settings.databases)
    return str(own) if own else None


def _add_example_table(submission: Submission, fitting: list[str]) -> None:
    if submission.text("task") == "regress":
        raise UsageError("The example has pairs and classes, but no numbers. Choose one of those.", "task")
    for name in ("pairs", "labels"):
        if name in fitting and submission.job.page != "extract":
            submission.form[f"{name}_kept"] = f"example-{name}"


def _one_pair(submission: Submission, options: dict[str, Any]) -> dict[str, Any]:
    if options["profiles"] or options["pairs"]:
        raise InputError("Give two sequences here, or proteins and their pairs below, not both.", "first")
    texts, ids = [], []
    for field in ("first", "second"):
        text = submission.text(field) and pasted.as_file(submission.text(field), f"{field}_protein", field)[0]
        try:
            found = parse_fasta(Document(FIELDS[field].label, text.encode())) if text else {}
        except InputError as error:
            raise InputError(str(error), field) from error
        if len(found) != 1:
            raise InputError("Paste one protein here: its residues, with or without a '>name' line.", field)
        texts.append(text)
        ids.append(next(iter(found)).replace('"', '""'))
    if ids[0] == ids[1] and texts[0] != texts[1]:
        raise InputError(f"Both proteins are called {ids[0]}. Rename one.", "second")
    submission.titles["profiles"] = " with ".join(map(pasted.title_of, texts))
    return {
        "profiles": [submission.write("two.fasta", "".join(dict.fromkeys(texts)))],
        "pairs": submission.write("pair.csv", 'protein_a,protein_b\n"{}","{}"\n'.format(*ids)),
    }


def _check_needs(page: Page, task: str, options: dict[str, Any]) -> None:
    if "first" in page.fields_for(task) and not (options["profiles"] or options["pairs"]):
        raise InputError("Paste two sequences here, or give proteins and their pairs below.", "first")
    if not options["profiles"]:
        raise InputError("Paste or upload the proteins, or try the example.", "profiles")
    if task == "ppi" and "pairs" in options and not options["pairs"]:
        raise InputError("Paste or upload the pairs.", "pairs")
    if page is PAGES["extract"] and not options["descriptors"]:
        raise UsageError("Tick at least one descriptor.", "descriptors")


def _steps(submission: Submission, page: Page, task: str, options: dict[str, Any]) -> list[Step]:
    def step(request: type[Request], output: str, **more: Any) -> Step:
        own = {option.name: options[option.name] for option in options_of(request) if option.name in options}
        return {"command": " ".join(request.command), "options": own | more, "output": output}

    first = page.requests[task][0]
    if page is PAGES["build"]:
        as_text = {"command": "convert", "options": {"profiles": [_STORE]}, "output": "pssms/"}
        return [step(first, _STORE, summary="summary.tsv"), as_text]
    if page is PAGES["extract"]:
        return [step(first, f"features.{_chosen(submission, page, 'format')}")]
    if page is PAGES["profile"]:
        chosen = _chosen(submission, page, "picture")
        shown = ["png"] if chosen == "pdf" else []
        return [step(first, f"profile.{extension}") for extension in (chosen, *shown)]
    outputs = {MODEL: "trained.model", TABLE: "predictions.csv"}
    return [step(request, outputs.get(request.output, "evaluation")) for request in page.requests[task]]


def _subject(submission: Submission) -> str:
    """A table says more than the proteins, which many jobs share, unless it was pasted."""
    titles = submission.titles
    tables = [
        titles[name] for name in ("pairs", "labels") if not titles.get(name, "pasted").startswith("pasted")
    ]
    return tidy(submission.text("protein")) or next(iter(tables), titles["profiles"])
