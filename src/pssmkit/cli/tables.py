"""The options of every command that reads a table."""

from typing import Annotated

from cyclopts import Parameter

from pssmkit.options import Tables


def _flag(field: str) -> str:
    return "column" if field == "columns" else field.replace("_", "-")


TableOptions = Annotated[Tables, Parameter(name="*", group="Tables", name_transform=_flag)]
