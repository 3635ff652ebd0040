"""Writing outputs so that a failure leaves what was there before."""

import os
import platform
import shutil
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

from pssmkit.core.errors import InputError, ProgramError
from pssmkit.runtime.overwriting import note_output
from pssmkit.runtime.overwriting import refuse_overwriting as refuse_overwriting

_OUR_DRAFTS = f".pssmkit-{zlib.crc32(platform.node().encode()):08x}-"
_FOREIGN_DRAFT_SECONDS = 14 * 24 * 3600


@contextmanager
def _draft(folder: Path, target: Path) -> Iterator[Path]:
    """A scratch folder on the target's file system, from which a rename is atomic."""
    _remove_abandoned_drafts(folder)
    draft = folder / f"{_OUR_DRAFTS}{uuid.uuid4().hex[:12]}.partial"
    try:
        draft.mkdir(parents=True)
        lock = FileLock(draft / "lock")
        try:
            lock.acquire(blocking=False)
            (draft / "locked").touch()
        except (OSError, NotImplementedError):  # some network file systems have no locks
            pass
        try:
            (draft / "files").mkdir()
            yield draft / "files"
        finally:
            lock.release()
    except OSError as error:
        raise ProgramError(
            f"Cannot write {target}: {error.strerror or error}. Free some space or choose another place."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@cache
def _remove_abandoned_drafts(folder: Path) -> None:
    """A killed run's lock is free. Locks may not reach across machines, so others' drafts go only by age."""
    with suppress(OSError):
        for draft in folder.glob(".pssmkit-*.partial"):
            with suppress(OSError, NotImplementedError):  # filelock's Timeout is an OSError
                if draft.name.startswith(_OUR_DRAFTS) and (draft / "locked").exists():
                    with FileLock(draft / "lock", blocking=False):
                        pass
                elif time.time() - draft.stat().st_mtime < _FOREIGN_DRAFT_SECONDS:
                    continue
                shutil.rmtree(draft)


def _target(path: str | os.PathLike[str], folder: bool) -> tuple[Path, Path]:
    """The real path, and the folder in which its draft goes."""
    target = Path(path).resolve()
    if folder and target.exists() and not target.is_dir():
        raise InputError(f"Cannot write into {path}: it is a file. Give a folder name.")
    if not folder and target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Give a file name.")
    return target, target if target.is_dir() else target.parent


def check_writable(path: str | os.PathLike[str], *, folder: bool = False) -> None:
    """Fail now if writing there would, before any long work."""
    note_output(path)
    with _draft(_target(path, folder)[1], Path(path)):
        pass


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write; it replaces ``path`` only if the block succeeds."""
    target, place = _target(path, folder=False)
    note_output(path)
    with _draft(place, Path(path)) as draft:
        yield draft / target.name
        if target.exists():
            shutil.copymode(target, draft / target.name)
        (draft / target.name).replace(target)


@contextmanager
def atomic_folder(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a folder to fill; its files move into ``path`` only if the block succeeds. Other files stay."""
    target, place = _target(path, folder=True)
    with _draft(place, Path(path)) as draft:
        yield draft
        files = list(draft.iterdir())
        for file in files:
            note_output(Path(path, file.name))
        target.mkdir(exist_ok=True)
        for file in files:
            file.replace(target / file.name)
