"""No output replaces an input. Files are compared by identity, so it does not matter how either was named."""

import glob
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Literal

from pssmkit.core.errors import UsageError

_Role = Literal["input", "output"]
_roles: ContextVar[dict[object, _Role] | None] = ContextVar("roles", default=None)


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Within the block, a file that has been read cannot be replaced, nor can one about to be replaced be read."""
    token = _roles.set({})
    try:
        yield
    finally:
        _roles.reset(token)


def note_input(path: str | os.PathLike[str]) -> None:
    _note(path, "input")


def note_output(path: str | os.PathLike[str]) -> None:
    _note(path, "output")


def refuse_overwriting(
    output: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str] | None]
) -> None:
    """Refuse before any work if the output is one of these files, or matches one of these patterns."""
    if str(output) == "-" or (target := _identity(output)) is None:
        return
    for input in filter(None, inputs):
        name = os.path.expanduser(input)  # noqa: PTH111 - Path.expanduser raises on an unknown user
        matches = [name] if os.path.lexists(name) else glob.iglob(name, recursive=True)  # noqa: PTH207
        if target in map(_identity, matches):
            raise _refusal(output)
    note_output(output)


def _note(path: str | os.PathLike[str], role: _Role) -> None:
    roles = _roles.get()
    if roles is not None and (identity := _identity(path)) and roles.setdefault(identity, role) != role:
        raise _refusal(path)


def _identity(path: str | os.PathLike[str]) -> object | None:
    """None unless the path is an existing, ordinary file."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    # The number of a deleted file is given out again, and some file systems have no numbers.
    return status.st_dev, status.st_ino or Path(path).resolve(), status.st_mtime_ns


def _refusal(path: str | os.PathLike[str]) -> UsageError:
    return UsageError(f"{path} is also an input, and would be lost. Choose another output.", "output")
