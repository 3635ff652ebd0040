"""Measuring an interaction model on pairs that it has not seen."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from pssmkit.core.errors import InputError
from pssmkit.learn.edges import Edges
from pssmkit.learn.estimators.pairs.training import CASES, Training, case_of
from pssmkit.learn.folds import Fold, check_fold_count, check_folds, given_fold, grouped_folds
from pssmkit.learn.options import SplitName, check_choice
from pssmkit.learn.ppi.audit import audit_pairs, count_labels
from pssmkit.learn.ppi.data import Dataset, is_symmetric
from pssmkit.learn.ppi.model import fit_scorer, score_pairs, too_few_pairs, training_pairs
from pssmkit.learn.ppi.options import Method
from pssmkit.learn.ppi.splits import protein_folds, random_folds
from pssmkit.learn.recipe import describe_origin
from pssmkit.learn.results import Evaluation, Finding, Result
from pssmkit.options import Compute
from pssmkit.runtime.parallel import ordered_map
from pssmkit.runtime.progress import log, track
from pssmkit.search.homology import Homology, find_homologues

_QUESTIONS = {
    "random": "How well does it fill in missing pairs among proteins that it has studied?",
    "protein": "How well does it predict pairs of two proteins that it has never seen?",
    "cluster": "How well does it predict pairs of two proteins with no homologue in training?",
    "given": "How well does it predict the rows that you marked as test?",
}
_PAIRS_WORTH_PROCESSES = 2000
_FEW_PAIRS = 200
_SAME_STUDY_SHARE = 0.75


@dataclass(frozen=True, eq=False)
class _Job:
    """One fold. It has the held-out pairs but not their labels."""

    training: Training
    method: Method
    a: np.ndarray
    b: np.ndarray


class _Outcome(NamedTuple):
    scores: np.ndarray
    swapped: np.ndarray
    tuned: dict[str, float]
    untrained: list[str]


class _Plan(NamedTuple):
    split: str
    jobs: list[_Job]
    tests: list[Edges]
    rows: list[np.ndarray]
    """The table's row for each test pair; -1 for a sampled negative."""
    homology: Homology | None


def evaluate(
    profiles: Any,
    pairs: Any,
    *,
    split: SplitName | None = None,
    folds: int | None = None,
    table: Any = None,
    compute: Compute = Compute(),
    **method: Any,
) -> Evaluation:
    """Cross-validate an interaction model, and audit the pairs.

    Parameters
    ----------
    profiles
        A ProfileSet, or anything that ``read_profiles`` takes.
    pairs
        A file, a DataFrame, or rows of two ids and optionally a label and a split. Without labels, all pairs
        are positives and negatives are drawn.
    split
        random, protein, cluster or given. By default the first two are both measured.
    folds
        5 by default; 10 for the pssmcool preset.
    table
        Your own numbers for each protein: a file, Features, or a DataFrame indexed by id.
    compute
        The cores or the Dask cluster to use.
    **method
        The fields of ``Method``: preset, descriptors, classifier, encoding, sampling, seed and others.
    """
    chosen = Method(**method).completed()
    if split is not None:
        check_choice("split", split, SplitName)
    folds = folds if folds is not None else 10 if chosen.preset == "pssmcool" else 5
    check_fold_count(folds)
    data = Dataset.build(profiles, pairs, chosen, table, compute)
    plans = [_plan(data, split or "random", folds, chosen, compute)]
    audit = list(audit_pairs(data, chosen.seed))
    if split is None:
        if data.pairs.splits:
            log.warning(f"The split column of {data.pairs.name} is not used. Add --split given to follow it.")
        try:
            plans.append(_largest_protein_plan(data, folds, chosen, compute))
        except InputError as error:
            text = f"These figures say nothing about new proteins. {error}"
            audit.append(Finding("no_protein_split", "warning", "Unseen proteins could not be tested", text))
    jobs = [job for plan in plans for job in plan.jobs]
    if compute.scheduler is None and (len(jobs) == 1 or len(data.edges) < _PAIRS_WORTH_PROCESSES):
        compute = Compute(workers=1)
    outcomes = []
    with track("Folds", len(jobs)) as advance, closing(ordered_map(_run, jobs, compute)) as running:
        for outcome in running:
            outcomes.append(outcome)
            advance(1)
    remaining = iter(outcomes)
    results = [_result(data, plan, list(islice(remaining, len(plan.jobs))), chosen) for plan in plans]
    for plan, result in zip(plans, results, strict=True):
        audit += _findings(plan, result)
    return Evaluation(
        task="ppi",
        title="Protein-protein interactions: evaluation",
        unit="pairs",
        results=results,
        audit=audit,
        data={
            "table": Path(data.pairs.name).name,
            "columns": data.pairs.summary,
            "positive_pairs": int(data.edges.labels.sum()),
            "negative_pairs": int((data.edges.labels == 0).sum()),
            "proteins": data.edges.proteins,
            "profiles": list(dict.fromkeys(map(describe_origin, data.recipe.origins))),
        },
        settings=_settings(data, chosen, plans),
    )


def _largest_protein_plan(data: Dataset, folds: int, method: Method, compute: Compute) -> _Plan:
    """A small set may leave a fold empty, so fewer folds are tried before giving up."""
    try:
        return _plan(data, "protein", folds, method, compute)
    except InputError:
        if folds == 2:
            raise
        return _largest_protein_plan(data, min(folds - 1, 5), method, compute)


def _plan(data: Dataset, split: str, count: int, method: Method, compute: Compute) -> _Plan:
    homology = find_homologues(data.proteins, compute) if split == "cluster" else None
    folds = _folds(data, split, count, method, homology)
    check_folds(folds, data.edges.labels - bool(data.sampler), ["1"] if data.sampler else ["0", "1"], split)
    plan = _Plan(split, [], [], [], homology)
    random = np.random.default_rng([method.seed, 5])
    for fold in folds:
        given, validation, test = (data.edges[rows] for rows in (fold.train, fold.validation, fold.test))
        same_study = split == "random" or (given.new_proteins(test) == 0).mean() >= _SAME_STUDY_SHARE
        training = Training(
            values=data.values,
            widths=data.widths,
            given=training_pairs(given, method),
            sampler=data.sampler,
            homology=homology,
            validation=data.sampler.complete(validation, random) if data.sampler else validation,
            same_study=bool(same_study),
            seed=method.seed,
        )
        if data.sampler:
            used = Edges.concatenate([training.edges, training.validation or test, *plan.tests]).keys
            test = data.sampler.complete(
                test, random, used, np.arange(test.proteins) if split == "random" else None
            )
        plan.jobs.append(_Job(training, method, test.a, test.b))
        plan.tests.append(test)
        plan.rows.append(np.r_[fold.test, np.full(len(test) - len(fold.test), -1)])
    return plan


def _folds(data: Dataset, split: str, count: int, method: Method, homology: Homology | None) -> list[Fold]:
    edges = data.edges
    if split == "given":
        return [given_fold(data.pairs.splits, data.pairs.name)]
    if split != "random":
        return protein_folds(edges, count, method.seed, homology)
    for label in np.unique(edges.labels):
        if (found := len(np.unique(edges.keys[edges.labels == label]))) < count:
            raise InputError(
                f"{data.pairs.name}: {found} {('negative', 'positive')[label]} pairs are too few for {count} "
                "folds. Add pairs, or lower --folds."
            )
    if method.preset:  # the papers shuffle rows, repeats and all
        return grouped_folds(np.arange(len(edges)), count, method.seed, edges.labels)
    return random_folds(edges, count, method.seed)


def _run(job: _Job) -> _Outcome:
    training, symmetric = job.training, is_symmetric(job.method)
    seen = training.edges.seen
    cases = case_of(2 - seen[job.a].astype(np.intp) - seen[job.b], training.same_study)
    scorer = fit_scorer(training, set(cases.tolist()), job.method)
    known = np.where(seen, np.arange(len(seen)), -1)
    with threadpool_limits(1):
        scores = score_pairs(scorer, symmetric, training.values, known, job.a, job.b)
        swapped = scores if symmetric else score_pairs(scorer, False, training.values, known, job.b, job.a)
    return _Outcome(scores, swapped, scorer.tuned, scorer.untrained)


def _result(data: Dataset, plan: _Plan, outcomes: list[_Outcome], method: Method) -> Result:
    rows, tested = np.concatenate(plan.rows), Edges.concatenate(plan.tests)
    order = np.argsort(np.where(rows < 0, len(data.edges), rows), kind="stable")

    def joined(parts: Any) -> np.ndarray:
        return np.concatenate(list(parts))[order]

    def both_classes(parts: Any) -> np.ndarray:
        scores = joined(parts)
        return np.column_stack([1 - scores, scores])

    def names(written: list[str], numbers: np.ndarray) -> list[str]:
        return [written[rows[k]] if rows[k] >= 0 else data.proteins.ids[numbers[k]] for k in order]

    folds = [(job.training.edges, test) for job, test in zip(plan.jobs, plan.tests, strict=True)]
    new = joined(train.new_proteins(test) for train, test in folds)
    probabilities = both_classes(outcome.scores for outcome in outcomes)
    baselines = {"label_counting": both_classes(count_labels(*fold) for fold in folds)}
    if not is_symmetric(method):
        baselines["swapped_columns"] = both_classes(outcome.swapped for outcome in outcomes)
    notes = [too_few_pairs(case) for case in CASES if any(case in outcome.untrained for outcome in outcomes)]
    if plan.jobs[0].training.same_study and new.any():
        notes.append(
            "C2 and C3 here are proteins whose few pairs were all held out. That alone can tell the label, and the "
            "model uses it. For proteins from outside this table, go by the protein split."
        )
    if plan.split in ("protein", "cluster"):
        notes.append(
            f"Only pairs whose two proteins fall in one fold can be tested: {(rows >= 0).sum():,} of "
            f"{len(data.edges):,}. Pairs with one such protein are left out of that fold."
        )
    return Result(
        split=plan.split,
        question=_QUESTIONS[plan.split],
        classes=["0", "1"],
        keys={"protein_a": names(data.pairs.a, tested.a), "protein_b": names(data.pairs.b, tested.b)},
        labels=tested.labels[order],
        fold=joined(np.full(len(test), k) for k, test in enumerate(plan.tests, 1)),
        probabilities=probabilities,
        predicted=(probabilities[:, 1] > 0.5).astype(np.intp),
        baselines=baselines,
        subsets={f"C{count + 1}": new == count for count in range(3)},
        columns={"basis": [CASES[count] for count in new]},
        tuned=[outcome.tuned for outcome in outcomes],
        notes=notes,
    )


def _findings(plan: _Plan, result: Result) -> Iterator[Finding]:
    """What the audit can say only once the model has run."""
    accuracy, baselines = result.mean["accuracy"] or 0.0, result.summary["baselines"]
    where = f"On the {plan.split} split it scores {accuracy:.1%}"
    pairs = zip(plan.jobs, plan.tests, strict=True)
    if shared := sum(np.isin(test.keys, job.training.given.keys).sum() for job, test in pairs):
        text = f"{shared:,} of the {len(result.labels):,} test rows of the {plan.split} split repeat a training pair."
        yield Finding("overlap", "warning", "Test pairs are also in training", text)
    if (rows := len(result.labels)) < _FEW_PAIRS:
        text = f"Chance alone can move its accuracy by up to {100 / np.sqrt(rows):.0f} points."
        yield Finding("few_pairs", "note", f"The {plan.split} split tests only {rows} pairs", text)
    if lopsided := sum(not test.has_both_labels for test in plan.tests):
        text = f"{lopsided} of {len(plan.tests)} folds of the {plan.split} split test one label only. Distrust it."
        yield Finding("one_label_folds", "warning", "Some folds lack a class", text)
    if (counting := baselines["label_counting"]["accuracy"]) >= accuracy - 0.005:
        text = f"{where}, and counting labels without any sequence scores {counting:.1%}."
        yield Finding("baseline", "warning", "The model is no better than counting labels", text)
    if (
        "swapped_columns" in baselines
        and (swapped := baselines["swapped_columns"]["accuracy"]) < accuracy - 0.03
    ):
        text = f"{where} on (A, B), but {swapped:.1%} on (B, A), which is the same interaction."
        yield Finding("swapped_columns", "warning", "The model depends on the order within a pair", text)


def _settings(data: Dataset, method: Method, plans: list[_Plan]) -> dict[str, Any]:
    encoded = method.classifier and (
        method.classifier != "svm" or method.encoding not in (None, "concatenate")
    )
    homology = plans[0].homology
    settings = {
        "preset": method.preset,
        "model": method.classifier or "default (network and profiles)",
        "descriptors": method.descriptors,
        "table_columns": len(data.recipe.table_columns) or None,
        "encoding": method.encoding or ("symmetric" if encoded and data.widths else None),
        "components": method.components if encoded and 0 < method.components < sum(data.widths) else None,
        "order_invariant": is_symmetric(method),
        "cost": method.cost,
        "gamma": method.gamma,
        "sampling": data.sampler and (method.sampling or "balanced"),
        "negative_ratio": data.sampler and method.negative_ratio,
        "folds": {plan.split: len(plan.jobs) for plan in plans},
        "homologues": homology and f"{len(homology.links):,} links ({homology.method})",
        "seed": method.seed,
    }
    return {name: value for name, value in settings.items() if value is not None}
