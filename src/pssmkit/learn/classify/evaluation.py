"""Measuring a classifier on proteins that it has not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pssmkit.learn.classify.columns import Columns, plain_descriptors
from pssmkit.learn.classify.hits import Survey
from pssmkit.learn.classify.options import Design, Split, check_request
from pssmkit.learn.classify.outcomes import Outcome, assemble
from pssmkit.learn.classify.rows import Examples
from pssmkit.learn.classify.study import Division, Study
from pssmkit.learn.estimators.blend import fit_predictor
from pssmkit.learn.estimators.members import Training
from pssmkit.learn.folds import Fold, check_fold_count
from pssmkit.learn.inputs import as_profiles, as_table
from pssmkit.learn.jobs import ONE_CORE, run_jobs, worthwhile
from pssmkit.learn.metrics import measure
from pssmkit.learn.options import ClassifierName
from pssmkit.learn.results import Evaluation, Ranking
from pssmkit.options import Compute, OnError
from pssmkit.runtime.problems import Problems

RELATIVES = "votes of relatives"


@dataclass(frozen=True, eq=False)
class _Job:
    """One fold. It has the held-out rows but not their labels."""

    training: Training
    classifier: ClassifierName | None
    names: list[str]
    values: np.ndarray
    links: Any
    compute: Compute


@dataclass(frozen=True, eq=False)
class _Scored(Outcome):
    without: dict[str, np.ndarray]
    """The probabilities when one kind of evidence is hidden from the fitted model."""
    shares: np.ndarray | None


def evaluate(
    profiles: Any,
    labels: Any,
    *,
    split: Split = "cluster",
    folds: int | None = None,
    classifier: ClassifierName | None = None,
    table: Any = None,
    drop_shared: bool = False,
    on_error: OnError = "stop",
    compute: Compute = Compute(),
    **design: Any,
) -> Evaluation:
    """Cross-validate a classifier of proteins or residues, and audit the labels.

    Parameters
    ----------
    profiles
        A ProfileSet, or anything that ``read_profiles`` takes.
    labels
        A file, a DataFrame, a dict by id, or rows: a class per protein, per listed site, or per residue.
        A plain list of classes follows the order of the profiles.
    split
        cluster keeps homologues together; random keeps only identical sequences together; given follows the
        table's split column. A protein's residues always stay together.
    folds
        5 by default.
    classifier
        Use this on the descriptors, end to end, in place of the default model.
    table
        Your own numbers for each protein: a file, Features, or a DataFrame indexed by id.
    drop_shared
        With the given split, take sequences that are also in test out of training.
    on_error
        "skip" lists the rows that fit no profile, and goes on without them.
    compute
        The cores or the Dask cluster to use.
    **design
        descriptors (specs; by default the model chooses among its own), window, positive and seed.
    """
    chosen = Design(**design)
    check_request(split, [classifier] if classifier else [])
    check_fold_count(count := 5 if folds is None else folds)
    profiles = as_profiles(profiles)
    examples = Examples.read(profiles, labels, chosen.positive, Problems(on_error))
    own = as_table(table, profiles)
    division = Division.make(examples, split, count, chosen.seed, drop_shared, compute)
    plain = plain_descriptors(examples.rows, chosen.window, classifier)
    columns = Columns.build(examples, chosen.descriptors, chosen.window, own, compute, plain)
    study = Study(examples, columns, division.group, chosen.seed)
    if classifier is None and chosen.descriptors is None:
        survey = division.survey
        if split == "given":  # test proteins must not take the place of references
            trained = np.unique(examples.rows.protein[division.folds[0].train])
            survey = Survey.make(examples.rows, chosen.seed, compute, trained)
        study = study.with_relatives(survey, division.group)
    # A single fold spends the cores on its inner folds.
    inner, outer = (compute, ONE_CORE) if len(division.folds) == 1 else (ONE_CORE, compute)
    jobs = (_job(study, fold, classifier, inner) for fold in division.folds)
    outcomes = run_jobs(_run, jobs, worthwhile(outer, columns.values), "Folds", len(division.folds))
    settings = {
        "model": classifier or describe_default(study),
        "descriptors": columns.names,
        "window": chosen.window,
        "drop_shared": drop_shared or None,
    }
    rankings = _importance(study, division, outcomes)
    return assemble(study, division, outcomes, title="evaluation", settings=settings, rankings=rankings)


def describe_default(study: Study) -> str:
    learner = "logistic regression, a network and boosting" if study.per_residue else "fused kernels"
    return f"default ({learner}{', with ' + RELATIVES if study.kinship else ''})"


def _job(study: Study, fold: Fold, classifier: ClassifierName | None, compute: Compute) -> _Job:
    links = study.kinship and study.kinship.links[fold.test]
    columns = study.columns
    return _Job(
        study.training(fold.train), classifier, columns.names, columns.values[fold.test], links, compute
    )


def _run(job: _Job) -> _Scored:
    fitted = fit_predictor(job.training, job.classifier, job.compute)
    predictor = fitted.predictor
    probabilities = predictor.probabilities(job.values, job.links)
    without = {} if job.links is None else {RELATIVES: predictor.probabilities(job.values)}
    if len(job.names) + len(without) > 1:
        for name, block in zip(job.names, job.training.blocks, strict=True):
            hidden = job.values.copy()
            hidden[:, block] = np.nan
            without[name] = predictor.probabilities(hidden, job.links)
    return _Scored(probabilities, predictor.choose(probabilities), fitted.tuned, without, fitted.shares)


def _importance(study: Study, division: Division, outcomes: list[_Scored]) -> list[Ranking]:
    names, falls = list(outcomes[0].without), []
    for fold, outcome in zip(division.folds, outcomes, strict=True):
        labels = study.examples.labels[fold.test]
        if (whole := measure(labels, outcome.probabilities)["auroc"]) is not None:
            falls.append([whole - (measure(labels, outcome.without[name])["auroc"] or 0) for name in names])
    rankings = []
    if names and falls:
        note = (
            "How far the held-out AUROC falls when one descriptor is hidden from the fitted model. Descriptors that "
            "say the same thing cover for each other; the compare command tells what each is worth alone."
        )
        rankings.append(_over_folds("Which descriptors mattered", note, "Fall in AUROC", names, falls))
    if outcomes[0].shares is not None and len(study.columns.names) > 1:
        note = "The weight that training gave each descriptor. One at 0 was dropped."
        shares = [outcome.shares for outcome in outcomes]
        rankings.append(
            _over_folds("How they were fused", note, "Share of the kernel", study.columns.names, shares)
        )
    return rankings


def _over_folds(title: str, note: str, what: str, names: list[str], values: list[Any]) -> Ranking:
    means = np.mean(values, axis=0)
    order, errors = np.argsort(-means, kind="stable"), None
    if len(values) > 1:
        errors = (np.std(values, axis=0, ddof=1) / np.sqrt(len(values)))[order].tolist()
        note += " Bars are standard errors over folds."
    return Ranking(title, note, what, [names[k] for k in order], means[order].tolist(), errors)
