"""A request's proteins and its own table, for training and for prediction."""

import os
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, UsageError
from pssmkit.core.features import Features
from pssmkit.core.origins import describe_origin
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.descriptors.catalog import resolve
from pssmkit.embedding import LanguageModel, find_language_model
from pssmkit.extraction.undescribed import unsearched
from pssmkit.formats.document import read_head
from pssmkit.formats.inputs import refuse_mapping
from pssmkit.formats.tables import read_feature_table, with_negatives
from pssmkit.formats.tables.table import asked_headers
from pssmkit.learn.recipe import Recipe
from pssmkit.loading import Proteins, needs_search
from pssmkit.options import Search
from pssmkit.options.labelled import Labelled
from pssmkit.options.learning import Predicting
from pssmkit.options.ppi import Paired
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log


def training_proteins(request: Labelled | Paired) -> Proteins:
    """What can be refused without the profiles is refused before a long search."""
    if request.descriptors:
        resolve(request.descriptors)
    elif request.descriptors is not None and request.table is None and request.embedding is None:
        raise UsageError(
            "With the descriptor none, give your own numbers with --table, or an --embedding.", "table"
        )
    if request.embedding is not None:
        find_language_model(request.embedding)
    return _load(request, request, searched=request.descriptors != [])


def located_recipe(recipe: Recipe, request: Predicting) -> Recipe:
    """The recipe, with its language model where the request says that it is."""
    if recipe.embedding is None:
        raise UsageError("The model was trained without an embedding. Leave out --embedding.", "embedding")
    trained, given = LanguageModel(**recipe.embedding), find_language_model(str(request.embedding))
    if given != trained:
        raise InputError(
            f"The model was trained with the language model {trained.name} (revision {trained.revision[:7]}), and "
            f"{given.name} is another. Leave out --embedding.",
            "embedding",
        )
    return replace(recipe, embedding=asdict(given))


def outline_for_model(
    recipe: Recipe, request: Predicting
) -> tuple[ProfileSet, Callable[[ProfileSet], ProfileSet]]:
    """The proteins that the model can take, and the function that searches some of them as in training."""
    search: Search = request
    if recipe.descriptors and needs_search(input_paths(request), request, asked=request.db is not None):
        search = _as_in_training(recipe, request)
    proteins = _load(request, search, searched=bool(recipe.descriptors))
    outline = proteins.outline()
    if not recipe.descriptors:
        return outline, proteins.complete

    def complete(chosen: ProfileSet) -> ProfileSet:
        recipe.check(profiles := proteins.complete(chosen), request.force)
        return profiles

    descriptors, problems = resolve(recipe.descriptors), Problems(request.on_error)
    kept = np.ones(len(outline), bool)
    for k, profile in enumerate(outline):
        # Being too short for some descriptors is only flagged.
        fitting = [descriptor for descriptor in descriptors if len(profile) >= descriptor.min_length]
        if obstacle := next(filter(None, (each.obstacle(profile) for each in fitting or descriptors)), None):
            problems.report(obstacle)
            kept[k] = False
    return outline[kept], complete


def own_table(request: Labelled | Paired | Predicting, profiles: ProfileSet) -> Features | None:
    return None if request.table is None else read_feature_table(request.table, profiles, tables=request)


def with_database(recipe: Recipe, request: Labelled | Paired) -> Recipe:
    """With a note of where the database is, if training searched one."""
    from pssmkit.search.sources import locate

    if request.db is None or not needs_search(input_paths(request), request, asked=True):
        return recipe
    return replace(recipe, database_path=str(locate(request.db).path))


def input_paths(request: Labelled | Paired | Predicting) -> list[Any]:
    return [each for each in _inputs(request) if isinstance(each, str | os.PathLike)]


def _inputs(request: Labelled | Paired | Predicting) -> list[Any]:
    refuse_mapping(given := request.profiles)
    return [given] if isinstance(given, str | os.PathLike | Profile | ProfileSet) else list(given)


def table_paths(request: Labelled | Paired | Predicting, *names: str) -> list[Any]:
    """Those of these options that name a file."""
    return [path for name in names if isinstance(path := getattr(request, name, None), str | os.PathLike)]


def _load(request: Labelled | Paired | Predicting, search: Search, searched: bool) -> Proteins:
    """Unless they are ``searched``, sequences need no database."""
    asked_headers(request)
    for path in table_paths(request, "labels", "pairs", "negatives", "test", "sites", "table"):
        if not Path(path).is_fifo():  # a wrong path should not wait for a search
            read_head(path)
    inputs = _inputs(request)
    if (search.db is not None or not searched) and len(inputs) == len(input_paths(request)):
        for path in table_paths(request, "negatives", "test"):
            inputs = with_negatives(inputs, path, request)
    problems, padding = Problems(request.on_error), dict[str, int]()
    if not searched and search.db is None:
        inputs, padding = unsearched(inputs, request, problems)
    proteins = Proteins(inputs, request, problems, search)
    proteins.padding |= padding
    return proteins


def _as_in_training(recipe: Recipe, request: Predicting) -> Search:
    from pssmkit.search.build import origin_of
    from pssmkit.search.sources import locate

    trained = next((origin for origin in recipe.origins if origin.get("engine")), {})
    asked = {
        field.name: value
        for field in fields(Search)
        if (value := getattr(request, field.name)) != field.default
    }
    search = Search(
        **{f.name: trained[f.name] for f in fields(Search) if trained.get(f.name) is not None} | asked
    )
    if search.db is None:
        if recipe.database_path is None:
            raise UsageError(
                f"FASTA input needs --db. The model's profiles: {describe_origin(trained)}.", "db"
            )
        try:
            search = replace(search, db=locate(Path(recipe.database_path)).path)
        except InputError as error:
            raise InputError(
                f"The model's database is no longer at {recipe.database_path}. Say where it is with --db.",
                "db",
            ) from error
    if not trained:
        log.warning("The model's training profiles do not say how they were built. Take care to match them.")
    if not request.force:  # refused now, not after the search
        recipe.check_origin(origin_of(search), "The profiles would be")
    return search
