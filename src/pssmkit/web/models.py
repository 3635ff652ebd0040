"""What the pages need to know of a model, without loading it each time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pssmkit.learn.model_file import load_model
from pssmkit.web.store import EXAMPLE_DATABASE


class Offered(NamedTuple):
    """A model that a visitor may choose."""

    name: str
    path: Path
    about: dict[str, Any]


def about_model(path: Path) -> dict[str, Any]:
    model = load_model(path)
    return {
        "task": model.task,
        "unit": getattr(model, "unit", "pair"),
        "classes": list(getattr(model, "classes", [])),
        "needs_table": bool(model.recipe.table_columns),
        "database": next((origin["database"] for origin in model.recipe.origins), None),
        "database_path": model.recipe.database_path,
    }


def purpose(about: Mapping[str, Any]) -> str:
    """As in "classes of residues"."""
    if about["task"] == "ppi":
        return "interactions"
    return f"{'numbers for' if about['task'] == 'regress' else 'classes of'} {about['unit']}s"


def own_database(about: Mapping[str, Any], offered: Mapping[str, Path]) -> Path | None:
    """Where the database of a model's training is now. The search refuses one that only shares its name."""
    recorded = about["database_path"] and Path(about["database_path"])
    if recorded and recorded.parts[-2:] == EXAMPLE_DATABASE.parts[-2:]:
        return EXAMPLE_DATABASE
    if about["database"] in offered:
        return offered[about["database"]]
    return recorded or (EXAMPLE_DATABASE if about["database"] == EXAMPLE_DATABASE.name else None)
