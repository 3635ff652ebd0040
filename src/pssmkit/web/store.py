"""Things with names: uploads, built profiles, models and jobs. Each is a folder that lasts until it is deleted."""

import json
import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pssmkit
from pssmkit.runtime.atomic import atomic_file
from pssmkit.web.names import file_stem, shown_name

FORMAT_VERSION = 2
RECORD = "thing.json"
EXAMPLE = Path(pssmkit.__file__).parent / "example"
EXAMPLE_DATABASE = EXAMPLE / "database.fasta.gz"
PRODUCTS = {"trained.model": "model", "built.profiles": "profiles"}
"""The outputs that become things of their own, and their kinds."""

_ID = re.compile(r"[0-9a-f]{32}")
_DRAFT = ".draft"
_DRAFT_SECONDS = 24 * 3600


@dataclass(kw_only=True)
class Thing:
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    """Unguessable: whoever has it may see, use and delete the thing."""
    kind: str
    """proteins or table (both uploaded), profiles, model or job."""
    name: str
    created: float = field(default_factory=time.time)
    owner: str = ""
    """Whose lists show it."""
    files: list[str] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)
    """Of a model, or of the one that a job applies: see ``about_model``."""

    def download_name(self, file: str) -> str:
        if self.kind in ("proteins", "table"):
            return shown_name(file)
        if file.endswith(".pssm"):  # its name is its protein's id
            return file.rpartition("/")[2]
        stem, dot, extension = file.rpartition("/")[2].partition(".")
        part = f" - {stem}" if "/" in file or stem == "summary" else ""
        return f"{file_stem(self.name)}{part}{dot}{extension}"


@dataclass(kw_only=True)
class Job(Thing):
    """Its ``files`` are its results."""

    kind: str = "job"
    page: str
    state: str = "checking"
    """checking, then perhaps ready (it waits for the user's word); waiting, running; done, failed or cancelled."""
    confirmed: bool = False
    """Whether it may start without the user's word."""
    seconds: float | None = None
    steps: list[dict[str, Any]] = field(default_factory=list)
    commands: list[list[str]] = field(default_factory=list)
    uses: dict[str, str] = field(default_factory=dict)
    """The things that it reads, each with the name that it had then."""
    reads: dict[str, list[str]] = field(default_factory=dict)
    """By their paths in the commands, some files that it reads: the thing that holds each, and its name there."""
    made: dict[str, str] = field(default_factory=dict)
    """The things that its PRODUCTS became."""
    notes: list[str] = field(default_factory=list)
    """What was decided about the form."""
    understood: dict[str, Any] = field(default_factory=dict)
    error: dict[str, Any] = field(default_factory=dict)
    """Its message, and perhaps the field at fault and a table's columns."""

    @property
    def active(self) -> bool:
        return self.state in ("checking", "waiting", "running")


EXAMPLES = {
    f"example-{name}": Thing(
        id=f"example-{name}", kind=kind, name=f"The example's {name}", created=0, files=[f"{name}.{suffix}"]
    )
    for name, kind, suffix in (
        ("proteins", "proteins", "fasta"),
        ("pairs", "table", "tsv"),
        ("labels", "table", "tsv"),
    )
}


class Store:
    """Several servers may share one, so the disk has the last word."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._listed: dict[str, tuple[tuple[int, int], Thing | None]] = {}

    def folder(self, thing: Thing) -> Path:
        return EXAMPLE if thing.id in EXAMPLES else self.root / thing.id

    def get(self, id: str) -> Thing | None:
        if not _ID.fullmatch(id):
            return EXAMPLES.get(id)
        try:
            record = json.loads((self.root / id / RECORD).read_bytes())
            if record.pop("format") != FORMAT_VERSION:
                return None
            return Job(**record) if record["kind"] == "job" else Thing(**record)
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def job(self, id: str) -> Job | None:
        return thing if isinstance(thing := self.get(id), Job) else None

    def all(self) -> list[Thing]:
        """The newest first, to be read only. A record is parsed again only if its file has changed."""
        before, listed = self._listed, {}
        for entry in os.scandir(self.root):
            with suppress(OSError):
                status = os.stat(f"{entry.path}/{RECORD}")  # noqa: PTH116 - several times faster than a Path
                stamp, known = (status.st_mtime_ns, status.st_ino), before.get(entry.name)
                listed[entry.name] = known if known and known[0] == stamp else (stamp, self.get(entry.name))
        self._listed = listed
        return sorted((thing for _, thing in listed.values() if thing), key=lambda thing: -thing.created)

    def begin(self, thing: Thing) -> Path:
        """Its folder, which is a draft until the thing is saved."""
        (folder := self.folder(thing)).mkdir(exist_ok=True)
        (folder / _DRAFT).touch()
        return folder

    def save(self, thing: Thing) -> None:
        _write_json(self.folder(thing) / RECORD, {"format": FORMAT_VERSION, **asdict(thing)})
        (self.folder(thing) / _DRAFT).unlink(missing_ok=True)

    def add(self, thing: Thing, source: Path) -> Thing:
        """Save a thing whose files are in another folder."""
        folder = self.begin(thing)
        for file in thing.files:
            link(source / file, folder / file)
        self.save(thing)
        return thing

    def delete(self, thing: Thing) -> None:
        shutil.rmtree(self.root / thing.id, ignore_errors=True)

    def clear_drafts(self) -> None:
        """Remove what a killed server had half received."""
        for mark in self.root.glob(f"*/{_DRAFT}"):
            if time.time() - mark.stat().st_mtime > _DRAFT_SECONDS and not (mark.parent / RECORD).exists():
                shutil.rmtree(mark.parent, ignore_errors=True)

    def note(self, job: Job, name: str, content: Any) -> None:
        """Keep what is too large for a record that is listed, such as the form with its pasted text."""
        _write_json(self.folder(job) / f"{name}.json", content)

    def noted(self, job: Job, name: str, default: Any) -> Any:
        try:
            return json.loads((self.folder(job) / f"{name}.json").read_bytes())
        except FileNotFoundError:
            return default


def link(source: Path, target: Path) -> None:
    """A second name for a file, so that neither depends on the other; a copy where the disk has no links."""
    target.parent.mkdir(exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)


def _write_json(path: Path, content: Any) -> None:
    with atomic_file(path) as draft:
        draft.write_text(json.dumps(content))
