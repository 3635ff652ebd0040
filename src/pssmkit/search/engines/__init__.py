"""The search engines, one file each."""

from importlib import import_module
from typing import get_args

from pssmkit.core.errors import UsageError, did_you_mean
from pssmkit.options.search import Engine as EngineName
from pssmkit.search.engines.base import Engine

NAMES = get_args(EngineName)


def choose(name: str) -> tuple[str, type[Engine]]:
    """The engine that a name, which may be ``auto``, stands for. Only its own module is imported."""
    if name not in NAMES:
        raise UsageError(
            f"There is no engine {name!r}.{did_you_mean(name, NAMES)} Choose from {', '.join(NAMES)}."
        )
    name = "embedded" if name == "auto" else name
    return name, getattr(import_module(f"{__name__}.{name}"), name.capitalize())
