"""Names as people give them, and as files can have them."""

import re
from collections.abc import Container, Sequence
from itertools import count
from urllib.parse import quote, unquote

MAX_NAME_LENGTH = 100

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|\[\]]|^[. ~]|[. ]$')


def tidy(name: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", name).split())[:MAX_NAME_LENGTH]


def stored_name(uploaded: str) -> str:
    """Percent-encoded where need be, which the readers undo: the id is the one that the command would give."""
    return _UNSAFE.sub(lambda sign: f"%{ord(sign[0]):02X}", re.split(r"[/\\]", uploaded)[-1])


def shown_name(stored: str) -> str:
    return unquote(stored)


def file_stem(name: str) -> str:
    """For a download that is named after a thing."""
    stem = _UNSAFE.sub("_", name).lstrip("-")
    return stem.encode()[:160].decode(errors="ignore") or quote(name, safe="")[:160]


def name_of_files(files: Sequence[str]) -> str:
    first = shown_name(files[0])[:70]
    return first if len(files) == 1 else f"{first} and {len(files) - 1:,} more"


def unused(name: str, taken: Container[str]) -> str:
    return next(
        each for number in count(1) if (each := name if number == 1 else f"{name} ({number})") not in taken
    )
