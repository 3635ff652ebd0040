"""Measuring a model on rows that it has not seen, and putting the results together."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError
from pssmkit.core.origins import describe_origin
from pssmkit.learn.audit.folds import audit_folds
from pssmkit.learn.audit.table import audit_table
from pssmkit.learn.cross_validation import Candidate, Outcome, cross_validate, in_row_order
from pssmkit.learn.dataset import Dataset, read_dataset
from pssmkit.learn.design import Design, design_for, estimator_for
from pssmkit.learn.estimators.pairs.training import CASES
from pssmkit.learn.flags import flag_column, flag_lines
from pssmkit.learn.metrics import MEASURES
from pssmkit.learn.results import Evaluation, Finding, Ranking, Result
from pssmkit.learn.rivals import ablations, did_profiles_help, simple_rules
from pssmkit.learn.splits import Division, asked_split, default_splits, divide, proteins_in
from pssmkit.options.labelled import ClassifyCompare, ClassifyEvaluate, RegressCompare, RegressEvaluate
from pssmkit.options.learning import DEFAULT_FOLDS, check_fold_count
from pssmkit.options.ppi import Paired, PpiEvaluate

CrossValidated = PpiEvaluate | ClassifyEvaluate | RegressEvaluate | ClassifyCompare | RegressCompare

_QUESTIONS = {
    "random": "How well does it predict more {unit}s like these, which may have close relatives in training?",
    "protein": "How well does it predict proteins that it has never seen, which may have homologues in training?",
    "cluster": "How well does it predict proteins with no homologue in training?",
    "position": "How well does it predict positions that it has never seen?",
    "given": "How well does it predict the {unit}s that you marked as test?",
}
_PAIR_QUESTIONS = _QUESTIONS | {
    "random": "How well does it fill in missing pairs among proteins that it has studied?",
    "protein": "How well does it predict pairs of two unseen proteins, which may have homologues in training?",
    "cluster": "How well does it predict pairs of two proteins with no homologue in training?",
}
_NEAREST = {
    "identical": "same sequence in training",
    "homologue": "homologue in training",
    "none": "no homologue in training",
}


def evaluate(request: PpiEvaluate | ClassifyEvaluate | RegressEvaluate) -> Evaluation:
    """Cross-validate the model that ``train`` makes, beside its baselines, and audit the labels."""
    data, divisions, findings = start(request)
    design, estimator = design_for(request, data), estimator_for(request, data, request.classifier)
    rivals = simple_rules(request, data, design.rows)
    if request.baselines == "all":
        rivals = ablations(data, design, estimator) | rivals
    results, rankings = [], []
    for division in divisions:
        candidates: dict[Any, Candidate] = {None: Candidate(estimator, design.rows, probed=True), **rivals}
        outcomes = cross_validate(candidates, division, request.compute)
        model = outcomes.pop(None)
        if isinstance(request, Paired):
            outcomes |= {
                name: [Outcome(each.probes[name], {}, {}) for each in model] for name in model[0].probes
            }
        results.append(result_of(division, design, model, outcomes))
        if not isinstance(request, Paired):
            rankings += _importance(division, results[-1], model)
    settings = {"model": "default" if request.classifier is None else str(request.classifier)}
    return assemble(request, data, design, divisions, results, findings, settings, rankings=rankings)


def start(request: CrossValidated) -> tuple[Dataset, list[Division], list[Finding]]:
    """The rows, their divisions, and what there is to say about the choice of splits."""
    check_fold_count(request.folds)
    asked, data = asked_split(request), read_dataset(request)
    count = request.folds or (10 if getattr(request, "preset", None) == "pssmcool" else DEFAULT_FOLDS)
    first, *further = [asked] if asked else default_splits(data)
    divisions, findings = [divide(data, first, count, request)], []
    for split in further:
        try:
            divisions.append(_with_most_folds(data, split, count, request))
        except InputError as error:
            what = "new families" if split == "cluster" else "unseen proteins"
            text = f"These figures say nothing about {what}. {error}"
            findings.append(
                Finding(f"no_{split}_split", "warning", f"{what.capitalize()} could not be tested", text)
            )
    if data.splits is not None and asked != "given":
        text = "All rows were pooled and divided anew. Add --split given to follow the column."
        findings.append(Finding("split_column", "warning", "The table's split column is not used", text))
    return data, divisions, findings


def _with_most_folds(data: Dataset, split: str, count: int, request: CrossValidated) -> Division:
    """A small set may leave a fold empty, so fewer folds are tried before giving up."""
    try:
        return divide(data, split, count, request)
    except InputError:
        if count == 2:
            raise
        return _with_most_folds(data, split, min(count - 1, DEFAULT_FOLDS), request)


def result_of(
    division: Division, design: Design, model: list[Outcome], baselines: dict[str, list[Outcome]]
) -> Result:
    data, folds, paired = division.data, division.folds, division.data.samples.unit == "pair"
    tested = in_row_order(division, [fold.test for fold in folds])
    subsets, columns = _new_proteins(division) if paired else _nearest_in_training(division)
    lines = data.samples.protein[tested] if paired else tested[:, None]
    notes = list(dict.fromkeys(note for outcome in model for note in outcome.learned["notes"]))
    if paired and division.split in ("protein", "cluster"):
        notes.append(
            "Only pairs whose two proteins fall in one fold can be tested. Pairs with one such protein are left out "
            "of that fold."
        )
    result = Result(
        split=division.split,
        question=(_PAIR_QUESTIONS if paired else _QUESTIONS)[division.split].format(unit=data.samples.unit),
        target=data.target,
        keys=data.samples.take(tested).keys(),
        labels=data.labels[tested],
        fold=in_row_order(division, [np.full(len(fold.test), k) for k, fold in enumerate(folds, 1)]),
        groups=division.groups[tested],
        predictions=in_row_order(division, [outcome.predictions for outcome in model]),
        baselines={
            name: in_row_order(division, [o.predictions for o in each]) for name, each in baselines.items()
        },
        subsets=subsets,
        columns=columns | {"flags": flag_column(flag_lines(data.samples, design.rows), lines)},
        tuned=[outcome.learned["tuned"] for outcome in model],
        notes=notes,
    )
    return replace(result, profiles_helped=did_profiles_help(data, design, result))


def _new_proteins(division: Division) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Park and Marcotte's classes of pairs."""
    data = division.data
    unseen = [~proteins_in(data, fold.train)[data.samples.protein[fold.test]] for fold in division.folds]
    new = in_row_order(division, unseen).sum(axis=1)
    return {f"C{count + 1}": new == count for count in range(3)}, {"basis": np.array(CASES, object)[new]}


def _nearest_in_training(division: Division) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    data, parts = division.data, []
    for fold in division.folds:
        trained = proteins_in(data, fold.train)
        kind = np.select([trained, data.homology.relatives(trained)], ["identical", "homologue"], "none")
        parts.append(kind[data.samples.protein[fold.test]])
    nearest = in_row_order(division, parts)
    subsets = {title: nearest == kind for kind, title in _NEAREST.items() if 0 < np.mean(nearest == kind) < 1}
    return subsets, {"nearest_in_training": nearest.astype(object)}


def _importance(division: Division, result: Result, outcomes: list[Outcome]) -> list[Ranking]:
    measure, names = result.target.headline[0], list(outcomes[0].probes)
    hidden = [
        result.by_fold(in_row_order(division, [each.probes[name] for each in outcomes])) for name in names
    ]
    falls = [
        [whole - (folds[k][measure] or 0) for folds in hidden]
        for k, metrics in enumerate(result.per_fold.values())
        if (whole := metrics[measure]) is not None
    ]
    rankings, title = [], MEASURES[measure].title
    if names and falls:
        note = (
            f"How far the held-out {title} falls when one descriptor is hidden from the fitted model. Descriptors "
            "that say the same thing cover for each other; the compare command tells what each is worth alone."
        )
        rankings.append(_over_folds("Which descriptors mattered", note, f"Fall in {title}", names, falls))
    if len(blocks := outcomes[0].learned["shares"] or ()) > 1:
        note = "The weight that training gave each descriptor. One at 0 was dropped."
        shares = [list(outcome.learned["shares"].values()) for outcome in outcomes]
        rankings.append(_over_folds("How they were fused", note, "Share of the kernel", list(blocks), shares))
    return rankings


def _over_folds(title: str, note: str, what: str, names: list[str], values: list[Any]) -> Ranking:
    means = np.mean(values, axis=0)
    order, errors = np.argsort(-means, kind="stable"), None
    if len(values) > 1:
        errors = (np.std(values, axis=0, ddof=1) / np.sqrt(len(values)))[order].tolist()
        note += " Bars are standard errors over folds."
    return Ranking(title, note, what, [names[k] for k in order], means[order].tolist(), errors)


def assemble(
    request: CrossValidated,
    data: Dataset,
    design: Design,
    divisions: list[Division],
    results: list[Result],
    findings: list[Finding],
    settings: dict[str, Any],
    **parts: Any,
) -> Evaluation:
    task, unit, counts = request.command[0], data.samples.unit, data.target.counts(data.labels)
    audit = [*audit_table(data, design, request), *findings]
    for division, result in zip(divisions, results, strict=True):
        audit += audit_folds(division, result)
    facts: dict[str, Any] = {
        "table": " and ".join(Path(name).name for name in data.name.split(" and ")),
        "columns": data.summary,
        "proteins": len(np.unique(data.samples.copy)) if unit == "pair" else len(data.samples.proteins),
        "proteins_without_hits": sum(len(each.items) for each in audit if each.check == "no_hits"),
    }
    settings = settings | {
        "descriptors": [block.name for block in design.rows.blocks],
        "window": design.recipe.window,
        "embedding": design.recipe.embedding,
        "drop_shared": getattr(request, "drop_shared", None) or None,
        "folds": len(divisions[0].folds),
        "seed": request.seed,
    }
    if isinstance(request, Paired):
        facts |= {"positive_pairs": counts["1"], "negative_pairs": counts["0"]}
        settings |= _pair_settings(request, data, design, divisions, results[0])
    else:
        facts |= {f"{unit}s": len(data)} | ({"classes": counts} if counts else {})
        settings["positive_class"] = list(counts)[1] if len(counts) == 2 and data.labels.ndim == 1 else None
    if unit != "pair" or any(division.split == "cluster" for division in divisions):
        settings["homologues"] = f"{len(data.homology.links):,} links ({data.homology.method})"
    subject = {"ppi": "Protein-protein interactions", "regress": f"A number per {unit}"}
    doing = "descriptors compared" if request.command[1] == "compare" else "evaluation"
    return Evaluation(
        task=task,
        title=f"{subject.get(task, f'{unit.capitalize()} classes')}: {doing}",
        unit=f"{unit}s",
        results=results,
        audit=audit,
        data=facts | {"profiles": list(dict.fromkeys(map(describe_origin, design.recipe.origins)))},
        settings={name: value for name, value in settings.items() if value is not None},
        **parts,
    )


def _pair_settings(
    request: Paired, data: Dataset, design: Design, divisions: list[Division], result: Result
) -> dict[str, Any]:
    factorised = request.classifier == "svm" and request.encoding in (None, "concatenate")
    encoded = request.classifier is not None and not factorised and bool(design.rows.blocks)
    return {
        "preset": request.preset,
        "descriptors": request.descriptors or [block.name for block in design.rows.blocks],
        "table_columns": len(design.recipe.table_columns) or None,
        "encoding": request.encoding or ("symmetric" if encoded else None),
        "components": request.components
        if encoded and 0 < request.components < design.rows.shape[1]
        else None,
        "order_invariant": "swapped_columns" not in result.baselines,
        "cost": request.cost,
        "gamma": request.gamma,
        "sampling": (request.sampling or "balanced") if data.draws_negatives else None,
        "negative_ratio": request.negative_ratio if data.draws_negatives else None,
        "folds": {division.split: len(division.folds) for division in divisions},
    }
