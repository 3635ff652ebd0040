"""The mark on an option that is typed otherwise than Python gives it."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Typed:
    type: Any
    """What a command or a form takes for it. None: only Python can give it."""
    flags: tuple[str, ...] = ()
    """By default, its name with dashes."""
