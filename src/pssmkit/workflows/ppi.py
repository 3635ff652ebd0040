"""The ppi commands: files in, files out."""

from dataclasses import asdict, replace
from itertools import compress
from pathlib import Path

import numpy as np

from pssmkit.core.errors import some
from pssmkit.core.profile_set import ProfileSet
from pssmkit.descriptors.catalog import resolve
from pssmkit.formats.document import read_document
from pssmkit.formats.feature_tables import table_format, write_columns, write_features
from pssmkit.formats.tables import Pairs, read_ids, read_pairs
from pssmkit.learn.folds import check_fold_count
from pssmkit.learn.model_file import load_model, save_model
from pssmkit.learn.options import SplitName
from pssmkit.learn.ppi.data import checked_specs
from pssmkit.learn.ppi.model import train
from pssmkit.learn.ppi.options import HoldOut, Method, Selection
from pssmkit.learn.ppi.screen import screen
from pssmkit.learn.results import Evaluation
from pssmkit.options import Compute, Search, Source, Tables
from pssmkit.runtime.atomic import refuse_overwriting
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log
from pssmkit.workflows.inputs import load_profiles
from pssmkit.workflows.learning import (
    check_model_path,
    check_report_folder,
    profiles_for_model,
    with_database,
)


def evaluate_pairs(
    inputs: list[str],
    pairs: Path,
    output: Path,
    *,
    negatives: Path | None = None,
    table: Path | None = None,
    split: SplitName | None = None,
    folds: int | None = None,
    method: Method = Method(),
    source: Source = Source(),
    tables: Tables = Tables(),
    search: Search = Search(),
    compute: Compute = Compute(),
) -> Evaluation:
    from pssmkit.learn.ppi.evaluation import evaluate
    from pssmkit.report.evaluation import write_evaluation

    if folds is not None:
        check_fold_count(folds)
    check_report_folder(output, [pairs, negatives, table])
    profiles, listed = _training_input(
        inputs, pairs, negatives, table, method, source, search, compute, tables
    )
    evaluation = evaluate(
        profiles, listed, split=split, folds=folds, table=table, compute=compute, **asdict(method)
    )
    write_evaluation(evaluation, output)
    log.info(f"Wrote {output / 'report.html'}, with metrics.json and predictions.tsv beside it.")
    return evaluation


def train_model(
    inputs: list[str],
    pairs: Path,
    output: Path,
    *,
    negatives: Path | None = None,
    table: Path | None = None,
    split: HoldOut = "protein",
    method: Method = Method(),
    source: Source = Source(),
    tables: Tables = Tables(),
    search: Search = Search(),
    compute: Compute = Compute(),
) -> None:
    check_model_path(output, [*inputs, pairs, negatives, table, source.sequences, source.ranges, search.db])
    profiles, listed = _training_input(
        inputs, pairs, negatives, table, method, source, search, compute, tables
    )
    model = train(profiles, listed, split=split, table=table, compute=compute, **asdict(method))
    save_model(with_database(model, inputs, search, tables), output)
    log.info(f"Wrote {output}, trained on {len(model.pair_keys):,} pairs of {len(model.ids):,} proteins.")


def predict_pairs(
    inputs: list[str],
    model_file: Path,
    pairs: Path,
    output: str,
    *,
    table: Path | None = None,
    force: bool = False,
    source: Source = Source(),
    tables: Tables = Tables(),
    search: Search = Search(),
    compute: Compute = Compute(),
) -> None:
    table_format(output)
    refuse_overwriting(output, [*inputs, model_file, pairs, table, source.sequences, source.ranges])
    model = load_model(model_file, "ppi")
    read_document(pairs)  # a wrong path should not wait for a search
    profiles = profiles_for_model(model.recipe, inputs, source, search, compute, force, tables)
    listed = read_pairs(pairs, profiles, labelled=False, tables=tables, problems=Problems(source.on_error))
    if source.on_error != "stop":
        listed = _usable_pairs(listed, _usable_proteins(profiles, model.recipe.descriptors))
    scored = model.predict(profiles, listed, table=table, force=force, compute=compute)
    _announce(write_columns(scored.to_dict("list"), output), output)


def screen_proteins(
    inputs: list[str],
    model_file: Path,
    output: str,
    *,
    baits: Path | None = None,
    bait: list[str] | None = None,
    selection: Selection = Selection(),
    table: Path | None = None,
    force: bool = False,
    source: Source = Source(),
    tables: Tables = Tables(),
    search: Search = Search(),
    compute: Compute = Compute(),
) -> None:
    table_format(output)
    refuse_overwriting(output, [*inputs, model_file, baits, table, source.sequences, source.ranges])
    model = load_model(model_file, "ppi")
    profiles = profiles_for_model(model.recipe, inputs, source, search, compute, force, tables)
    if source.on_error != "stop":
        profiles = _usable_proteins(profiles, model.recipe.descriptors)
    if baits is not None:
        bait = [*(bait or []), *read_ids(baits, profiles, tables=tables, problems=Problems(source.on_error))]
    batches = screen(
        model, profiles, baits=bait, table=table, force=force, compute=compute, **asdict(selection)
    )
    _announce(write_features(batches, output), output)


def _training_input(
    inputs: list[str],
    pairs: Path,
    negatives: Path | None,
    table: Path | None,
    method: Method,
    source: Source,
    search: Search,
    compute: Compute,
    tables: Tables,
) -> tuple[ProfileSet, Pairs]:
    # What can be refused without the profiles is refused before a long search.
    specs = checked_specs(method.completed(), table is not None)
    for path in filter(None, (pairs, negatives)):
        read_document(path)
    profiles = load_profiles(inputs, source, search, compute, tables)
    listed = read_pairs(
        pairs, profiles, negatives=negatives, tables=tables, problems=Problems(source.on_error)
    )
    return profiles, listed if source.on_error == "stop" else _usable_pairs(
        listed, _usable_proteins(profiles, specs)
    )


def _usable_proteins(profiles: ProfileSet, specs: list[str]) -> ProfileSet:
    descriptors = resolve(specs) if specs else []
    obstacles = [
        next(filter(None, (each.obstacle(profile) for each in descriptors)), None) for profile in profiles
    ]
    for obstacle in filter(None, obstacles):
        log.warning(f"Skipped: {obstacle}")
    return profiles[np.array([obstacle is None for obstacle in obstacles], bool)]


def _usable_pairs(pairs: Pairs, profiles: ProfileSet) -> Pairs:
    lacking = dict.fromkeys(name for name in dict.fromkeys(pairs.a + pairs.b) if name not in profiles)
    kept = [a not in lacking and b not in lacking for a, b in zip(pairs.a, pairs.b, strict=True)]
    if lacking:
        log.warning(
            f"Skipped {kept.count(False):,} pairs of proteins with no usable profile: {some(list(lacking), 20)}."
        )
    return replace(
        pairs,
        a=list(compress(pairs.a, kept)),
        b=list(compress(pairs.b, kept)),
        labels=None if pairs.labels is None else pairs.labels[kept],
        splits=pairs.splits and list(compress(pairs.splits, kept)),
    )


def _announce(rows: int, output: str) -> None:
    log.info(f"Wrote {rows:,} pairs to {'standard output' if output == '-' else output}.")
