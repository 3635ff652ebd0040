"""Folders of the cache that are built once, and built again if they are found damaged."""

import json
import os
import platform
import shutil
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from isal.isal_zlib import crc32

from pssmkit.core.errors import ProgramError
from pssmkit.runtime.memory import format_size
from pssmkit.runtime.progress import log
from pssmkit.search.cache import digest, unwritable, write_cached

_MANIFEST = "manifest.json"
_ABANDONED_SECONDS = 2 * 24 * 3600


def built_once(folder: Path, build: Callable[[Path], None], size: float = 0) -> Path:
    """``folder``, which ``build`` fills with about ``size`` bytes unless it is there and whole.

    Of racing runs one builds and the others wait. Where locks are local to a node, each node builds
    a draft of its own, and the first to finish wins.
    """
    if is_whole(folder):
        return folder
    lock = FileLock(folder.with_name(folder.name + ".lock"))
    this_node = f"{folder.name}.{digest(platform.node())[:8]}"
    draft = folder.with_name(f"{this_node}-{uuid.uuid4().hex[:8]}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info(f"Waiting for another run to finish {folder}")
            lock.acquire()
        if is_whole(folder):
            return folder
        if (folder / _MANIFEST).exists():
            log.warning(f"{folder} is damaged, and will be made again.")
        shutil.rmtree(folder, ignore_errors=True)
        for other in folder.parent.glob(f"{folder.name}.*.partial"):
            if other.name.startswith(this_node) or time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
        check_room(folder, size)
        draft.mkdir()
        build(draft)
        _seal(draft)
        draft.rename(folder)
    except OSError as error:
        if not is_whole(folder):
            raise unwritable(error.strerror or error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        lock.release()
    return folder


def free_space(path: Path) -> int:
    return shutil.disk_usage(next(place for place in (path, *path.parents) if place.exists())).free


def check_room(path: Path, size: float) -> None:
    if (free := free_space(path)) < size:
        raise unwritable(f"it needs {format_size(size)} more, and {format_size(free)} is free")


def is_whole(folder: Path) -> bool:
    """Whether the files are as they were built. Only those that were touched since are read through."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        touched = {name: entry for name, entry in manifest.items() if entry[:2] != _stamp(folder / name)}
        for name, (size, _, checksum) in touched.items():
            manifest[name] = _entry(folder / name)
            if manifest[name][::2] != [size, checksum]:
                return False
    except (OSError, ValueError, TypeError, AttributeError):
        return False
    if touched:
        with suppress(ProgramError):  # a shared cache may be read-only
            write_cached(folder / _MANIFEST, json.dumps(manifest).encode())
    return True


def _seal(folder: Path) -> None:
    """Put the files on the disk, where a power cut cannot lose them, and then describe them."""
    files = [path for path in folder.iterdir() if path.is_file()]
    for path in files:
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    (folder / _MANIFEST).write_text(json.dumps({path.name: _entry(path) for path in files}))


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)]


def _entry(path: Path) -> list[int]:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = crc32(block, checksum)
    return [*_stamp(path), checksum]
