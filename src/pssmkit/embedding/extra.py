"""Importing what the `esm` extra provides."""

from types import ModuleType

from pssmkit.core.errors import ProgramError
from pssmkit.runtime.extras import require


def library(module: str) -> ModuleType:
    try:
        return require(module, "esm")
    except ProgramError as error:
        error.field = "embedding"
        raise
