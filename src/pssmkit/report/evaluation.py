"""An evaluation's folder (report.html, metrics.json and predictions) and its summary as text."""

import json
import textwrap
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pssmkit import __version__
from pssmkit.formats.document import PathLike
from pssmkit.formats.feature_tables import write_columns
from pssmkit.learn.metrics import MEASURES
from pssmkit.learn.results import Evaluation, Result
from pssmkit.report.curves import ranking_picture, result_pictures
from pssmkit.report.words import BASELINES, SPLIT_ORDER, figure, heading, plain
from pssmkit.runtime.atomic import atomic_folder

EVALUATION_FILES = (
    *("report.html", "metrics.json", "predictions.tsv", "comparison.tsv"),
    *(f"predictions-{split}.tsv" for split in SPLIT_ORDER),
)
_WIDTH = 110


def write_evaluation(evaluation: Evaluation, folder: PathLike) -> None:
    """Write report.html, metrics.json and the held-out predictions into a folder."""
    files = evaluation.prediction_files()
    with atomic_folder(folder) as draft:
        (draft / "report.html").write_text(render_report(evaluation), encoding="utf-8")
        (draft / "metrics.json").write_text(
            json.dumps(evaluation.summary(), indent=2) + "\n", encoding="utf-8"
        )
        for name, result in files.items():
            write_columns(result.table(), draft / name)
        for name, columns in evaluation.tables.items():
            write_columns(columns, draft / name)
    # What an earlier run left would pass for part of this one.
    for name in set(EVALUATION_FILES[2:]) - {*files, *evaluation.tables}:
        Path(folder, name).unlink(missing_ok=True)


def render_report(evaluation: Evaluation) -> str:
    """One HTML page that needs no other file and runs no script."""
    environment = Environment(
        loader=PackageLoader("pssmkit.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": figure, "heading": heading, "plain": plain}
    return environment.get_template("evaluation.html").render(
        evaluation=evaluation,
        audit=sorted(evaluation.audit, key=lambda finding: ("warning", "note", "ok").index(finding.level)),
        results=_hardest_first(evaluation),
        target=evaluation.results[0].target,
        measures=MEASURES,
        baselines=BASELINES,
        partial_subsets=_partial_subsets,
        result_pictures=result_pictures,
        ranking_picture=ranking_picture,
        version=__version__,
    )


def summary_text(evaluation: Evaluation) -> str:
    """The headline figures and the audit's warnings, for a terminal."""
    lines = []
    for result in _hardest_first(evaluation):
        summary, shown = result.summary, result.target.shown
        rows = {"Model": result.mean}
        if len(summary["folds"]) > 1:
            rows["  standard deviation"] = summary["sd"]
        rows |= {
            f"  {heading(name)} ({part['rows']:,})": part for name, part in _partial_subsets(result).items()
        }
        rows |= {f"  {name} ({part['rows']:,})": part for name, part in summary.get("per_class", {}).items()}
        rows |= {f"Baseline: {heading(name).lower()}": part for name, part in summary["baselines"].items()}
        width, columns = max(map(len, rows)), {name: max(len(MEASURES[name].title), 7) + 2 for name in shown}
        lines += _wrapped(
            f"{heading(result.split)}, {summary['rows']:,} held-out {evaluation.unit}. {result.question}"
        )
        lines += [" " * width + "".join(MEASURES[name].title.rjust(size) for name, size in columns.items())]
        for title, metrics in rows.items():
            lines += [
                title.ljust(width)
                + "".join(figure(metrics, name).rjust(size) for name, size in columns.items())
            ]
        lines += [*_wrapped(f"Did the profiles help? {result.profiles_helped}"), ""]
    for ranking in evaluation.rankings:
        lines += [f"{ranking.title} ({ranking.measure})"]
        for k, name in enumerate(ranking.names[:5]):
            error = f" +/- {ranking.errors[k]:.3f}" if ranking.errors else ""
            lines += [f"{ranking.values[k]:8.3f}{error}  {name}"]
        lines += [""]
    lines += _wrapped(evaluation.verdict)
    for finding in evaluation.audit:
        if finding.level == "warning":
            lines += _wrapped(f"Audit: {finding.title}. {finding.text}")
    return "\n".join(lines).rstrip()


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, subsequent_indent="  ")


def _hardest_first(evaluation: Evaluation) -> list[Result]:
    return sorted(evaluation.results, key=lambda result: SPLIT_ORDER.index(result.split))


def _partial_subsets(result: Result) -> dict[str, Any]:
    """A subset of all the rows would give each figure a second value."""
    return {
        name: part
        for name, part in result.summary["subsets"].items()
        if 0 < part["rows"] < len(result.labels)
    }
