"""Steps that the ppi and classify workflows share."""

from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from pssmkit.core.errors import InputError, UsageError
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.document import PathLike
from pssmkit.learn.recipe import Recipe, describe_origin
from pssmkit.options import Compute, Search, Source, Tables
from pssmkit.runtime.atomic import check_writable, refuse_overwriting
from pssmkit.runtime.progress import log
from pssmkit.search.build import origin_of
from pssmkit.search.sources import locate
from pssmkit.workflows.inputs import load_profiles, needs_search

Model = TypeVar("Model", bound=Any)


def check_report_folder(output: Path, inputs: Iterable[PathLike | None]) -> None:
    """Refuse, before any long work, a folder that cannot take an evaluation."""
    check_writable(output, folder=True)
    named = list(inputs)
    for name in ("predictions.tsv", "metrics.json", "report.html"):
        refuse_overwriting(output / name, named)


def check_model_path(output: Path, inputs: Iterable[PathLike | None]) -> None:
    check_writable(output)
    refuse_overwriting(output, inputs)


def with_database(model: Model, inputs: list[str], search: Search, tables: Tables = Tables()) -> Model:
    """The model, with a note of where its database is if training searched one."""
    if search.db is None or not needs_search(inputs, tables, asked=True):
        return model
    return replace(model, recipe=replace(model.recipe, database_path=str(locate(search.db).path)))


def profiles_for_model(
    recipe: Recipe,
    inputs: list[str],
    source: Source,
    search: Search,
    compute: Compute,
    force: bool,
    tables: Tables = Tables(),
) -> ProfileSet:
    """Read INPUT; FASTA is searched as the model's training proteins were."""
    if needs_search(inputs, tables, asked=search.db is not None):
        search = _as_in_training(recipe, search)
        if not any(origin.get("engine") for origin in recipe.origins):
            log.warning(
                "The model's training profiles do not say how they were built. Take care to match them."
            )
        if not force:  # refused now, not after the search
            recipe.check_origin(origin_of(search), "The profiles would be")
    return load_profiles(inputs, source, search, compute, tables)


def _as_in_training(recipe: Recipe, search: Search) -> Search:
    trained = next((origin for origin in recipe.origins if origin.get("engine")), {})
    unset = [field.name for field in fields(Search) if getattr(search, field.name) == field.default]
    search = replace(search, **{name: trained[name] for name in unset if trained.get(name) is not None})
    if search.db is not None:
        return search
    if recipe.database_path is None:
        raise UsageError(f"FASTA input needs --db. The model's profiles: {describe_origin(trained)}.", "db")
    try:
        return replace(search, db=locate(Path(recipe.database_path)).path)
    except InputError as error:
        raise InputError(
            f"The model's database is no longer at {recipe.database_path}. Say where it is with --db."
        ) from error
