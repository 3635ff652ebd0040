"""Running a request: refuse a bad output before any long work, do the job, and write its files."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from pssmkit.core.errors import count_of
from pssmkit.formats.containers import files_of
from pssmkit.formats.document import PathLike
from pssmkit.formats.feature_tables import table_format, write_features
from pssmkit.formats.shard_records import checksum, record_shard
from pssmkit.options import labelled, ppi, profiles
from pssmkit.options.requests import Request
from pssmkit.runtime.atomic import check_writable, refuse_overwriting
from pssmkit.runtime.progress import log


def run(request: Request, output: PathLike) -> None:
    write, home = _JOBS[type(request)]
    module, _, name = home.rpartition(".")
    write(getattr(import_module(f"pssmkit.{module}"), name), request, output)


def _writes_itself(job: Callable[[Any, PathLike], None], request: Request, output: PathLike) -> None:
    job(request, output)


def _report(job: Callable[[Any], Any], request: Request, output: PathLike) -> None:
    from pssmkit.report.evaluation import EVALUATION_FILES, summary_text, write_evaluation

    check_writable(output, folder=True)
    for name in EVALUATION_FILES:
        refuse_overwriting(Path(output, name), request.files())
    evaluation = job(request)
    write_evaluation(evaluation, output)
    beside = ", ".join(["metrics.json", *evaluation.tables, *evaluation.prediction_files()])
    log.info(f"\n{summary_text(evaluation)}\n\nWrote {Path(output, 'report.html')}, with {beside} beside it.")


def _model(job: Callable[[Any], Any], request: Request, output: PathLike) -> None:
    from pssmkit.learn.model_file import save_model

    check_writable(output)
    refuse_overwriting(output, request.files())
    save_model(model := job(request), output)
    log.info(f"Wrote {output}: a {repr(model).strip('<>')}.")


def _table(job: Callable[[Any], Any], request: Request, output: PathLike) -> None:
    table_format(output)
    refuse_overwriting(output, request.files())
    rows = write_features(job(request), output)
    log.info(f"Wrote {count_of(rows, 'row')} to {'standard output' if output == '-' else output}.")


def _screen(job: Callable[[Any], Any], request: ppi.PpiScreen, output: PathLike) -> None:
    _table(job, request, output)
    files = [
        file for path in request.files() if request.shard and path != request.db for file in files_of(path)[0]
    ]
    options = (
        request.bait,
        request.top,
        request.partners,
        request.min_score,
        request.self_pairs,
        request.skip_known,
    )
    record_shard(output, request.shard, [*(checksum(file) for file in files if file.is_file()), options])


# Jobs are named and not imported, so that none waits for the libraries of another.
_JOBS: dict[type[Request], tuple[Callable[..., None], str]] = {
    profiles.Build: (_writes_itself, "workflows.build.build_store"),
    profiles.Convert: (_writes_itself, "workflows.extract.convert_profiles"),
    profiles.Extract: (_writes_itself, "workflows.extract.extract_table"),
    profiles.Plot: (_writes_itself, "workflows.plot.plot_picture"),
    ppi.PpiEvaluate: (_report, "learn.evaluation.evaluate"),
    ppi.PpiTrain: (_model, "learn.training.train_pairs"),
    ppi.PpiPredict: (_table, "learn.pair_model.batches"),
    ppi.PpiScreen: (_screen, "learn.screening.screen"),
    labelled.ClassifyEvaluate: (_report, "learn.evaluation.evaluate"),
    labelled.ClassifyCompare: (_report, "learn.comparison.compare"),
    labelled.ClassifyTrain: (_model, "learn.training.train_classes"),
    labelled.ClassifyPredict: (_table, "learn.model.batches"),
    labelled.RegressEvaluate: (_report, "learn.evaluation.evaluate"),
    labelled.RegressCompare: (_report, "learn.comparison.compare"),
    labelled.RegressTrain: (_model, "learn.training.train_numbers"),
    labelled.RegressPredict: (_table, "learn.model.batches"),
}
