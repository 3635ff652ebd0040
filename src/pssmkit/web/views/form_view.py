"""A form as its template needs it: each field's widget, choices, value and error."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from werkzeug.datastructures import MultiDict

from pssmkit.core.errors import UsageError
from pssmkit.descriptors.base import Descriptor
from pssmkit.descriptors.catalog import parse
from pssmkit.formats.tables import ColumnUse
from pssmkit.web import glossary
from pssmkit.web.forms.fields import FIELDS, FILE_FIELDS, ROLES, word_for
from pssmkit.web.forms.pages import PAGES, Page
from pssmkit.web.forms.plans import EXAMPLE_CHOICE
from pssmkit.web.forms.values import spec_of, widget_of
from pssmkit.web.forms.wording import blamed_descriptor, blamed_field, reword
from pssmkit.web.models import purpose
from pssmkit.web.store import Job, Thing
from pssmkit.web.views.site import site

_OWN_WIDGETS = {
    **dict.fromkeys(FILE_FIELDS, "files"),
    **dict.fromkeys(("task", "format", "picture", "model", "db", "embedding"), "select"),
    **dict.fromkeys(("first", "second"), "box"),
    **{"descriptors": "descriptors", "columns": "columns", "aligned": "check", "name": "line"},
}
_UNKNOWN_COLUMNS = [ColumnUse("", number, None) for number in range(1, 13)]


class Choice(NamedTuple):
    value: str
    text: str
    fields: str = ""
    """If it decides the task: the fields that go with it, and their choices as FIELD=CHOICE."""


@dataclass
class FormView:
    name: str
    values: MultiDict[str, str]
    previous: Job | None = None
    """The job that it was filled from."""
    error: Mapping[str, Any] = field(default_factory=dict)

    @property
    def page(self) -> Page:
        return PAGES[self.name]

    @property
    def _job_failed(self) -> bool:
        """Whether the error is a job's, rather than a refusal of the form."""
        return self.previous is not None and self.error is self.previous.error

    @cached_property
    def fields(self) -> list[str]:
        """Those that can be used, given the task or model."""
        about = self.previous.about if self.previous and self._job_failed else None
        task = (about or {}).get("task") or self.values.get("task") or next(iter(self.page.requests))
        known = task in self.page.requests and (about or "model" not in self.page.fields)
        names = self.page.fields_for(task, about) if known else self.page.fields
        return [name for name in names if name != "embedding" or site.settings.embeddings]

    def words(self, message: str) -> str:
        return reword(message, self.fields)

    @cached_property
    def error_field(self) -> str | None:
        if not self.error or self.error.get("field") == "queue":
            return None
        if self.error.get("field") in self.page.fields and not self._job_failed:
            return self.error["field"]
        return blamed_field(self.error, self.fields, one_pair=bool(self.values.get("first", "").strip()))

    @cached_property
    def error_descriptor(self) -> str | None:
        name = self.error_field == "descriptors" and blamed_descriptor(self.error["message"])
        return name if name and name in self.values.getlist("descriptors") else None

    def widget(self, name: str) -> str | None:
        """None for a field that there is no use for."""
        if (name == "embedding" and not site.settings.embeddings) or (name == "columns" and not self.columns):
            return None
        option = self.page.option(name)
        return _OWN_WIDGETS.get(name) or (widget_of(option) if option else None)

    def hint(self, name: str) -> str:
        return self.page.hints.get(name, FIELDS[name].hint)

    def blank(self, name: str) -> str:
        option = self.page.option(name)
        return (
            FIELDS[name].blank if option is None or option.default in (None, MISSING) else f"{option.default}"
        )

    def needs_showing(self, names: tuple[str, ...]) -> bool:
        """Whether one of these is at fault, is advised, or has other than its default."""
        advice = self.words(self.error.get("message", ""))
        if self.error_field in names or any(f"“{FIELDS[name].label}" in advice for name in names):
            return True
        return any(
            text.strip() not in ("", self.blank(name))
            for name in names
            for part in (name, f"{name}_text", f"{name}_kept")
            for text in self.values.getlist(part)
        )

    def choices(self, name: str) -> list[Choice]:
        choices = self._choices(name)
        chosen = self.values.get(name, "")
        if chosen and name in ("model", "db", "embedding") and all(each.value != chosen for each in choices):
            # Left out, the browser would pick another without a word.
            choices.insert(0, Choice(chosen, f"{self._former_name(chosen)} (no longer here)"))
        return choices

    def _choices(self, name: str) -> list[Choice]:
        settings, page = site.settings, self.page
        if name == "model":
            models = [(id, each.name, each.about) for id, each in settings.models.items()]
            models += [
                (each.id, each.name, each.about) for each in self._things(("model",), [self.values.get(name)])
            ]
            return [
                Choice(id, f"{title} ({purpose(about)})", self._going_with(about["task"], about))
                for id, title, about in models
                if about["task"] in page.requests
            ]
        if name == "task":
            return [Choice(task, word_for(name, task), self._going_with(task)) for task in page.requests]
        if name == "db":
            offered = [Choice(each, each) for each in settings.databases]
            example = Choice(EXAMPLE_CHOICE, "The example's (only for its yeast proteins)")
            if "model" in page.fields:
                return [Choice("", "The model's own"), *offered, example]
            return [*offered, Choice("", "None: my files are profiles"), example]
        words = settings.embeddings if name == "embedding" else page.choices(name)
        choices = [Choice(word, word if name == "embedding" else word_for(name, word)) for word in words]
        return [Choice("", FIELDS[name].blank), *choices] if FIELDS[name].blank else choices

    def _going_with(self, task: str, model: Mapping[str, Any] | None = None) -> str:
        names = self.page.fields_for(task, model)
        varying = [
            f"{name}={word}"
            for name in ("split", "metric")
            if name in names
            for word in self.page.choices(name, task)
        ]
        return " ".join([*names, *varying])

    @cached_property
    def _listed(self) -> list[Thing]:
        return site.things()

    def _things(self, kinds: tuple[str, ...], linked: list[str | None]) -> list[Thing]:
        """The visitor's own, and those whose link they came by."""
        things = {thing.id: thing for thing in self._listed if thing.kind in kinds}
        others = [site.store.get(id) for id in linked if id and id not in things]
        return [*(thing for thing in others if thing and thing.kind in kinds), *things.values()]

    def _former_name(self, id: str) -> str:
        return self.previous.uses.get(id, id) if self.previous else id

    def kept(self, name: str) -> list[tuple[str, str, Thing | None]]:
        """Each one's id and name; and itself, unless it has been deleted."""
        ids = dict.fromkeys(filter(None, self.values.getlist(f"{name}_kept")))
        return [
            (id, thing.name if (thing := site.store.get(id)) else self._former_name(id), thing) for id in ids
        ]

    def saved(self, name: str) -> list[Thing]:
        kept = set(self.values.getlist(f"{name}_kept"))
        return [thing for thing in self._things(FIELDS[name].holds, []) if thing.id not in kept]

    @cached_property
    def columns(self) -> list[ColumnUse]:
        """Of the table, as it was last read."""
        job = self.previous
        known = job and (job.error.get("columns") or job.understood.get("columns"))
        if known:
            return [ColumnUse(*column) for column in known]
        advised = "--column" in self.error.get("message", "")
        return _UNKNOWN_COLUMNS if advised or any(self.values.getlist("columns")) else []

    def roles(self) -> dict[str, list[Choice]]:
        """For each role, the columns that could play it. The first choice leaves it to the evidence."""
        paired = any(self.values.get(f"pairs{part}") for part in ("_text", "_kept")) or self.values.get(
            "first"
        )
        unfit = {"protein", "position", "mutation"} if paired else {"protein_a", "protein_b"}
        unfit |= set() if "task" in self.page.fields else {"label", "split"}
        headers = [column.header for column in self.columns]
        asked, roles = self.values.getlist("columns"), {}
        for role in [role for role in ROLES if role not in unfit]:
            own = [text for text in asked if text.startswith(f"{role}=")]
            found = ", ".join(_title(column) for column in self.columns if column.role == role) or "none"
            choices = [Choice("", "Automatic" if own or self.error else f"{found} (auto)")]
            for column in self.columns:
                named = column.header and headers.count(column.header) == 1
                choices.append(Choice(f"{role}={column.header if named else column.number}", _title(column)))
            choices.append(Choice(f"{role}=none", "No column"))
            offered = {choice.value for choice in choices}
            roles[role] = choices + [
                Choice(text, text.partition("=")[2]) for text in own if text not in offered
            ]
        return roles

    def descriptors(self) -> list[tuple[Descriptor, str]]:
        """Each with its size as set. The ticked ones come first, so that they are in sight."""
        chosen = [name for name in self.values.getlist("descriptors") if name in glossary.DESCRIPTORS]
        sizes = {name: size_as_set(name, self.values) for name in chosen}
        order = dict.fromkeys([*filter(None, [self.error_descriptor]), *chosen, *glossary.DESCRIPTORS])
        every = [glossary.DESCRIPTORS[name] for name in order]
        return [(each, sizes.get(each.name) or glossary.size_of(each)) for each in every]


def size_as_set(name: str, values: MultiDict[str, str]) -> str:
    try:
        return glossary.size_of(parse(spec_of(name, values)))
    except UsageError:
        return "a parameter is wrong"


def _title(column: ColumnUse) -> str:
    return column.header[:60] or f"column {column.number}"
