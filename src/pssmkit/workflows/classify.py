"""The classify commands: files in, files out."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.document import read_document
from pssmkit.formats.feature_tables import table_format, write_features
from pssmkit.formats.tables import Labels, labelled_inputs, read_labels, read_sites, with_negatives
from pssmkit.learn.classify.columns import requested
from pssmkit.learn.classify.model import train
from pssmkit.learn.classify.options import Design
from pssmkit.learn.folds import check_fold_count
from pssmkit.learn.model_file import load_model, save_model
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


@dataclass(frozen=True)
class Labelled:
    """The input that evaluate, compare and train share."""

    inputs: list[str]
    labels: Path | None
    negatives: Path | None
    table: Path | None
    design: Design
    source: Source
    search: Search
    compute: Compute
    tables: Tables = field(default_factory=Tables)

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.labels, self.negatives, self.table) if path]

    def load(self) -> tuple[ProfileSet, Labels]:
        # What can be refused without the profiles is refused before a long search.
        requested(self.design.descriptors, self.table is not None)
        for path in self.files:
            read_document(path)
        labels = self.labels or labelled_inputs(self.inputs, [self.negatives, self.search.db], self.tables)
        inputs = with_negatives(self.inputs, self.negatives if self.search.db else None, self.tables)
        profiles = load_profiles(inputs, self.source, self.search, self.compute, self.tables)
        problems = Problems(self.source.on_error)
        return profiles, read_labels(
            labels, profiles, negatives=self.negatives, tables=self.tables, problems=problems
        )

    def run(self, task: Callable[..., Any], **options: Any) -> Any:
        shared = {"table": self.table, "on_error": self.source.on_error, "compute": self.compute}
        return task(*self.load(), **shared, **asdict(self.design), **options)


def evaluate_classes(
    given: Labelled, output: Path, *, folds: int | None = None, **options: Any
) -> Evaluation:
    from pssmkit.learn.classify.evaluation import evaluate

    return _report(evaluate, given, output, folds, options)


def compare_descriptors(
    given: Labelled, output: Path, *, folds: int | None = None, **options: Any
) -> Evaluation:
    from pssmkit.learn.classify.comparison import compare

    return _report(compare, given, output, folds, options)


def train_model(given: Labelled, output: Path, **options: Any) -> None:
    source = given.source
    check_model_path(output, [*given.inputs, *given.files, source.sequences, source.ranges, given.search.db])
    model = given.run(train, **options)
    save_model(with_database(model, given.inputs, given.search, given.tables), output)
    log.info(f"Wrote {output}, trained on {len(model.prints):,} proteins.")


def predict_classes(
    inputs: list[str],
    model_file: Path,
    output: str,
    *,
    sites: Path | None = None,
    table: Path | None = None,
    force: bool = False,
    source: Source = Source(),
    tables: Tables = Tables(),
    search: Search = Search(),
    compute: Compute = Compute(),
) -> None:
    table_format(output)
    refuse_overwriting(
        output, [*inputs, model_file, sites, table, source.sequences, source.ranges, search.db]
    )
    model = load_model(model_file, "classify")
    for path in filter(None, (sites, table)):
        read_document(path)  # a wrong path should not wait for a search
    profiles = profiles_for_model(model.recipe, inputs, source, search, compute, force, tables)
    problems = Problems(source.on_error)
    listed = sites and model.per_residue and read_sites(sites, profiles, tables=tables, problems=problems)
    rows = write_features(model.batches(profiles, listed or sites, table, force, problems, compute), output)
    unit = "residues" if model.per_residue else "proteins"
    log.info(f"Wrote {rows:,} {unit} to {'standard output' if output == '-' else output}.")


def _report(
    task: Callable[..., Evaluation], given: Labelled, output: Path, folds: int | None, options: dict[str, Any]
) -> Evaluation:
    from pssmkit.report.evaluation import write_evaluation

    if folds is not None:
        check_fold_count(folds)
    check_report_folder(output, given.files)
    evaluation = given.run(task, folds=folds, **options)
    write_evaluation(evaluation, output)
    beside = ", ".join(["metrics.json", *evaluation.tables])
    log.info(f"Wrote {output / 'report.html'}, with {beside} and predictions.tsv beside it.")
    return evaluation
