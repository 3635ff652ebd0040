"""The errors that a user can cause, and helpers for wording them."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class PssmkitError(Exception):
    """Base of every error that the user's input can cause. The message gives place, cause and remedy.

    Its ``field`` is the name of the keyword at fault, or None.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class InputError(PssmkitError, ValueError):
    """A file, table or protein cannot be used."""


class UsageError(PssmkitError, ValueError):
    """An option or descriptor spec is wrong, whatever the data."""


class ProgramError(PssmkitError, RuntimeError):
    """Something outside pssmkit failed or is missing: a search program, an extra, the disk."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that names the nearest known word; empty if none is near."""
    by_lower_case = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
