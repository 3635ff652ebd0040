"""A submitted form: its text, and the files that it brings or names."""

import re
import shutil
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from werkzeug.datastructures import FileStorage, MultiDict

from pssmkit.core.errors import InputError, some
from pssmkit.web.forms import pasted
from pssmkit.web.forms.fields import FIELDS, FILE_FIELDS
from pssmkit.web.names import name_of_files, shown_name, stored_name, unused
from pssmkit.web.store import EXAMPLES, Job, Store, Thing, link

PASTED = "pasted"
"""The subfolder of pasted text, which stays with the job."""

_LISTED_FILES = 20
_FASTA = re.compile(r"\.(fasta|fa|faa|fas|fsa|txt)(?=(\.gz|\.xz|\.bz2)?$)", re.IGNORECASE)


@dataclass(frozen=True)
class _File:
    thing: Thing
    name: str
    source: Path


class Submission:
    """Until ``accept``, all that it writes is in the job's folder, and goes with that.

    A field of files has four parts: FIELD (uploads), FIELD_text, FIELD_kept (ids of things) and FIELD_without
    (files of those things, as ID/FILE).
    """

    def __init__(self, store: Store, job: Job, form: MultiDict[str, str]) -> None:
        self.store, self.job, self.form = store, job, form.copy()
        self.folder = store.folder(job)
        self.titles: dict[str, str] = {}
        """What each field's files can be called."""
        self._uploads: dict[str, Thing] = {}

    def text(self, field: str) -> str:
        return self.form.get(field, "").replace("\r\n", "\n").strip()

    def given(self, field: str) -> bool:
        parts = (field, f"{field}_text", f"{field}_kept")
        return field in self._uploads or any(
            text.strip() for part in parts for text in self.form.getlist(part)
        )

    def receive(self, files: MultiDict[str, FileStorage]) -> None:
        for field in FILE_FIELDS:
            names: dict[str, None] = {}
            for file in filter(None, files.getlist(field)):
                name = stored_name(file.filename or "")
                if not 0 < len(name.encode()) <= 200:
                    raise InputError(f"The file name {name[:40]!r} is empty or too long. Rename it.", field)
                if (path := self._place(f"new/{field}/{name}")).exists():
                    raise InputError(f"Two files are named {file.filename}. Rename one.", field)
                file.save(path)
                names[name] = None
            if listed := list(names):
                self._uploads[field] = Thing(
                    kind=FIELDS[field].holds[0],
                    name=name_of_files(listed),
                    owner=self.job.owner,
                    files=listed,
                )

    def accept(self, names_in_use: Container[str]) -> None:
        """Make things of the uploads, and keep the form so that it names them."""
        for field, thing in self._uploads.items():
            thing.name = self.job.uses[thing.id] = unused(thing.name, names_in_use)
            self.store.add(thing, self.folder / "new" / field)
            self.form.add(f"{field}_kept", thing.id)
        shutil.rmtree(self.folder / "new", ignore_errors=True)
        self.store.note(self.job, "form", self.form.to_dict(flat=False))

    def paths(self, field: str) -> list[str]:
        """The field's files within the job's folder: new uploads first, then pasted text, then what was kept."""
        upload, aligned = self._uploads.get(field), field == "profiles" and self.given("aligned")
        new = (
            [_File(upload, name, self.folder / "new" / field / name) for name in upload.files]
            if upload
            else []
        )
        kept = self._kept(field, {file.name for file in new})
        new_paths, kept_paths = (
            [self._borrow(field, file, aligned) for file in part] for part in (new, kept)
        )
        typed = self._pasted(field, aligned)
        if files := new or ([] if typed else kept):
            self.titles[field] = files[0].thing.name.removeprefix("Profiles of ").replace("The ex", "the ex")
        if len(new + kept) > _LISTED_FILES:
            return [*typed, *dict.fromkeys(path.partition("/")[0] for path in new_paths + kept_paths)]
        return new_paths + typed + kept_paths

    def path(self, field: str) -> str | None:
        if len(paths := self.paths(field)) > 1 or paths == [field]:
            names = some([shown_name(path.partition("/")[2]) for path in paths])
            raise InputError(
                f"This takes one file or pasted text, but has {names or 'many'}. Keep one.", field
            )
        return next(iter(paths), None)

    def borrow_model(self, model: Thing) -> str:
        return self._borrow("model", _File(model, model.files[0], self.store.folder(model) / model.files[0]))

    def _borrow(self, field: str, file: _File, aligned: bool = False) -> str:
        """A link keeps the job whole if the thing is deleted meanwhile."""
        thing = file.thing
        name = file.name if thing.kind in ("proteins", "table") else thing.download_name(file.name)
        path = (
            f"{'example' if thing.id in EXAMPLES else field}/{_FASTA.sub('.afa', name) if aligned else name}"
        )
        if (self.folder / path).exists() and thing.id not in EXAMPLES:
            raise InputError(f"Two files are named {shown_name(name)}. Leave one out.", field)
        link(file.source, self.folder / path)
        self.job.uses[thing.id] = thing.name
        if len(self.job.reads) < _LISTED_FILES:
            self.job.reads[path] = [thing.id, file.name]
        return path

    def write(self, name: str, text: str) -> str:
        path = f"{PASTED}/{name}"
        self._place(path).write_text(text, "utf-8", newline="\n")
        self.job.reads[path] = [self.job.id, path]
        return path

    def _place(self, path: str) -> Path:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / path

    def _pasted(self, field: str, aligned: bool) -> list[str]:
        if not (text := self.text(f"{field}_text")):
            return []
        self.titles[field] = f"pasted {FIELDS[field].label.lower()}"
        if "proteins" not in FIELDS[field].holds:
            return [self.write(f"{field}.txt", f"{text}\n")]
        content, extension = pasted.as_file(text, PASTED, field)
        if extension == "fasta":
            self.titles[field] = pasted.title_of(content, aligned)
        name = PASTED if field == "profiles" else field  # a lone matrix takes its file's name
        return [self.write(f"{name}.{'afa' if aligned and extension == 'fasta' else extension}", content)]

    def _kept(self, field: str, new: set[str]) -> list[_File]:
        left_out, files = set(self.form.getlist(f"{field}_without")), []
        for id in dict.fromkeys(filter(None, self.form.getlist(f"{field}_kept"))):
            if (thing := self.store.get(id)) is None or thing.kind not in FIELDS[field].holds:
                raise InputError(
                    "A file that this form kept has been deleted. Untick it, or give it again.", field
                )
            for name in thing.files:
                if f"{id}/{name}" in left_out:
                    continue
                if name in new:
                    self.job.notes.append(f"The new {shown_name(name)} took the place of the kept one.")
                    self.form.add(f"{field}_without", f"{id}/{name}")
                else:
                    files.append(_File(thing, name, self.store.folder(thing) / name))
        return files
