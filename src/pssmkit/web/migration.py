"""Jobs of the first release (format 1), whose folders held their uploads and models, become things."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from werkzeug.datastructures import MultiDict

from pssmkit.core.errors import PssmkitError
from pssmkit.runtime.progress import log
from pssmkit.web.forms.fields import FIELDS
from pssmkit.web.forms.pages import PAGES
from pssmkit.web.forms.plans import plan, with_example
from pssmkit.web.forms.submission import Submission
from pssmkit.web.models import about_model
from pssmkit.web.names import name_of_files, unused
from pssmkit.web.settings import Settings
from pssmkit.web.store import RECORD, Job, Store, Thing

_OLD_RECORD = "job.json"
_MODEL = "trained.model"


def migrate(store: Store, settings: Settings) -> None:
    """Nothing is removed before its new record is written, so a migration that is cut short can run again."""
    old = []
    for file in store.root.glob(f"*/{_OLD_RECORD}"):
        with suppress(OSError, ValueError, KeyError):
            record = json.loads(file.read_bytes())
            old.append((record["created"], file, record))
    names = {thing.name for thing in store.all()}
    for _, file, record in sorted(old, key=lambda each: each[0]):  # a model comes before its predictions
        try:
            with FileLock(file.parent / "lock", blocking=False):
                if not (file.parent / RECORD).exists():
                    _Migration(store, settings, record, file.parent.name).run(names)
                file.unlink(missing_ok=True)
        except Timeout:  # a server of that release is running it
            continue
        except (PssmkitError, OSError, LookupError, TypeError) as error:
            log.warning(f"{file.parent} is left as it is, and not listed: {error}")


def _derived_id(job: str, part: str) -> str:
    return hashlib.sha256(f"{job}/{part}".encode()).hexdigest()[:32]


class _Migration:
    def __init__(self, store: Store, settings: Settings, old: dict[str, Any], id: str) -> None:
        self.store, self.settings, self.old, self.folder = store, settings, old, store.root / id
        self.job = Job(
            id=id,
            name="",
            owner=id,  # which the first release's cookie lists
            confirmed=True,
            **{key: old[key] for key in ("page", "created", "state", "seconds", "commands")},
        )
        self.moved: list[Path] = []
        """Files that a thing of their own now holds."""
        pairs = old["page"] != "train" or old["form"].get("task", ["ppi"]) == ["ppi"]
        self.fields = {
            "proteins": "profiles",
            "sequences": "sequences",
            "table": "pairs" if pairs else "labels",
        }

    def run(self, names: set[str]) -> None:
        job, old = self.job, self.old
        form = self._form()
        subject = "the example" if "example" in form else next(iter(job.uses.values()), "pasted text")
        job.name = unused(PAGES[job.page].naming.format(subject), names)
        names.add(job.name)
        if job.state == "done":
            job.files = [file for file in old["outputs"] if file != _MODEL]
            job.files += sorted(
                f"evaluation/{f.name}" for f in self.folder.glob("evaluation/predictions-*.tsv")
            )
        self._model(form)
        self._messages()
        if job.active:
            form = self._planned(form)
        self.store.note(job, "form", form.to_dict(flat=False))
        self.store.save(job)
        for file in self.moved:
            file.unlink()
        if not job.active:
            shutil.rmtree(self.folder / "example", ignore_errors=True)

    def _form(self) -> MultiDict[str, str]:
        renamed = {"descriptor": "descriptors"} | {
            f"{old}_text": f"{new}_text" for old, new in self.fields.items()
        }
        typed = {key: texts for key, texts in self.old["form"].items() if not key.startswith("keep_")}
        form: MultiDict[str, str] = MultiDict({renamed.get(key, key): texts for key, texts in typed.items()})
        if form.get("kind") == "overview":
            del form["kind"]
        for old, field in self.fields.items():
            if files := [path.partition("/")[2] for path in self.old["uploads"].get(old, [])]:
                thing = self._thing(
                    old, FIELDS[field].holds[0], name_of_files(files), files, self.folder / old
                )
                form[f"{field}_kept"], self.job.uses[thing.id] = thing.id, thing.name
                self.job.reads |= {f"{old}/{file}": [thing.id, file] for file in files}
        for file in [*self.folder.glob("*/pasted.txt"), *self.folder.glob("first/*")]:
            path = file.relative_to(self.folder).as_posix()
            self.job.reads.setdefault(path, [self.job.id, path])
        if "example" not in form:
            return form
        form = with_example(self.job.page, form)
        for name in ("pairs", "labels"):
            if any(f"example/{name}.tsv" in command for command in self.job.commands):
                form[f"{name}_kept"] = f"example-{name}"
        return form

    def _thing(self, part: str, kind: str, name: str, files: list[str], source: Path, **more: Any) -> Thing:
        job = self.job
        thing = Thing(
            id=_derived_id(job.id, part),
            kind=kind,
            name=name,
            created=job.created,
            owner=job.id,
            files=files,
            **more,
        )
        self.moved += [source / file for file in files]
        return self.store.add(thing, source)

    def _model(self, form: MultiDict[str, str]) -> None:
        """That which it trained or, for predictions, its copy of the one that it applied."""
        job, chosen = self.job, form.get("model", "")
        if chosen in self.settings.models:
            job.about = self.settings.models[chosen].about | {"model": chosen, "model_id": chosen}
        if not (self.folder / _MODEL).exists():
            return
        about = about_model(self.folder / _MODEL)
        if job.page == "train":
            job.made[_MODEL] = self._thing(_MODEL, "model", job.name, [_MODEL], self.folder, about=about).id
            return
        if model := self.store.get(_derived_id(chosen, _MODEL)):
            self.moved.append(self.folder / _MODEL)
        else:  # the job that trained it was deleted
            model = self._thing(
                _MODEL, "model", f"Model behind {job.name}", [_MODEL], self.folder, about=about
            )
        form["model"], job.uses[model.id], job.reads[_MODEL] = model.id, model.name, [model.id, _MODEL]
        job.about = about | {"model": model.name, "model_id": model.id}

    def _messages(self) -> None:
        file = self.folder / "log.txt"
        text = file.read_text("utf-8", "replace") if file.exists() else ""
        before, _, error = f"\n{text}".partition("\nError: ")
        lines = [
            [line.startswith("Warning: "), line.removeprefix("Warning: ")] for line in before.splitlines()[1:]
        ]
        self.store.note(self.job, "messages", lines)
        if self.job.state == "failed":
            for old, new in self.fields.items():
                error = error.replace(f"{old}/", f"{new}/")
            unsaid = (
                "The job stopped early." if self.job.commands else "The form was refused, so nothing ran."
            )
            self.job.error = {"message": error.strip() or unsaid}

    def _planned(self, form: MultiDict[str, str]) -> MultiDict[str, str]:
        """An unfinished job starts again, from its form."""
        job, name = self.job, self.job.name
        job.state, job.reads = "checking", {}
        for folder in ("profiles", "pairs", "labels", "sequences", "model"):  # the things hold these now
            shutil.rmtree(self.folder / folder, ignore_errors=True)
        self.moved = [file for file in self.moved if file.exists()]
        submission = Submission(self.store, job, form)
        try:
            plan(submission, self.settings)
        except PssmkitError as error:
            job.state, job.error = "failed", {"message": str(error), "field": error.field}
        job.name = name
        return submission.form
