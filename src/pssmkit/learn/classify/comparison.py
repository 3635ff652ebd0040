"""Ranking descriptors and classifiers on the same folds, without the winner's figure gaining from the choice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, some
from pssmkit.learn.classify.columns import Columns, every_descriptor
from pssmkit.learn.classify.options import Design, Measure, Split, check_request
from pssmkit.learn.classify.outcomes import Outcome, assemble, in_row_order
from pssmkit.learn.classify.rows import Examples
from pssmkit.learn.classify.study import Division, Study
from pssmkit.learn.estimators.blend import fit_predictor
from pssmkit.learn.estimators.members import Training
from pssmkit.learn.folds import assign_folds, check_fold_count
from pssmkit.learn.inputs import as_profiles, as_table
from pssmkit.learn.jobs import ONE_CORE, run_jobs, worthwhile
from pssmkit.learn.metrics import TITLES, measure
from pssmkit.learn.options import ClassifierName
from pssmkit.learn.results import Evaluation, Ranking
from pssmkit.options import Compute, OnError
from pssmkit.runtime.problems import Problems

PROTEIN_CLASSIFIERS: tuple[ClassifierName, ...] = ("svm", "logistic")
RESIDUE_CLASSIFIERS: tuple[ClassifierName, ...] = ("logistic", "boosting")
_JACKKNIFE_BLOCKS = 20


@dataclass(frozen=True, eq=False)
class _Trial(Outcome):
    merit: float
    """The measure in inner validation: all that a choice may go by."""


def compare(
    profiles: Any,
    labels: Any,
    *,
    split: Split = "cluster",
    folds: int | None = None,
    classifiers: Sequence[ClassifierName] | None = None,
    metric: Measure | None = None,
    table: Any = None,
    drop_shared: bool = False,
    on_error: OnError = "stop",
    compute: Compute = Compute(),
    **design: Any,
) -> Evaluation:
    """Try each descriptor with each classifier.

    The evaluation's result is that of choosing the best inside each training fold. Its ``rankings`` hold the
    descriptors and the classifiers, and ``tables["comparison.tsv"]`` every combination.

    Parameters
    ----------
    profiles, labels, split, folds, table, drop_shared, on_error, compute
        As for ``evaluate``. Your table competes as one more descriptor.
    classifiers
        By default svm and logistic for proteins, and logistic and boosting for residues.
    metric
        What to rank by. By default auroc for proteins and auprc for residues.
    **design
        descriptors (by default all that fit these rows), window, positive and seed.
    """
    chosen = Design(**design)
    asked: Any = [classifiers] if isinstance(classifiers, str) else list(dict.fromkeys(classifiers or ()))
    check_request(split, asked, metric)
    check_fold_count(count := 5 if folds is None else folds)
    profiles = as_profiles(profiles)
    examples = Examples.read(profiles, labels, chosen.positive, Problems(on_error))
    own, per_protein = as_table(table, profiles), examples.rows.position is None
    learners = asked or list(PROTEIN_CLASSIFIERS if per_protein else RESIDUE_CLASSIFIERS)
    goal = metric or ("auroc" if per_protein else "auprc")
    division = Division.make(examples, split, count, chosen.seed, drop_shared, compute)
    if len(division.folds) == 1 and len(np.unique(examples.labels[division.folds[0].test])) < 2:
        raise InputError(f"{examples.name}: the test rows have one class only, which cannot rank anything.")
    every = every_descriptor(examples.rows, chosen.window)
    columns = Columns.build(examples, chosen.descriptors, chosen.window, own, compute, every)
    study = Study(examples, columns, division.group, chosen.seed)
    jobs = (
        (study.training(fold.train, block), columns.values[fold.test, block])
        for block, fold in product(columns.blocks, division.folds)
    )
    shape = len(columns.names), len(division.folds)
    run = partial(_try, learners, goal)
    done = run_jobs(run, jobs, worthwhile(compute, columns.values), "Comparing", shape[0] * shape[1])
    trials = np.array(done, object).reshape(*shape, len(learners)).transpose(0, 2, 1)
    judge = _Judge(study, division, goal)
    winners = _chosen(trials)
    rankings = [
        judge.ranking(
            "Descriptors", "classifier", dict(zip(columns.names, map(_chosen, trials), strict=True))
        ),
        judge.ranking(
            "Classifiers", "descriptor", dict(zip(learners, map(_chosen, trials.swapaxes(0, 1)), strict=True))
        ),
    ]
    named = dict(zip(product(columns.names, learners), trials.reshape(-1, shape[1]), strict=True))
    outcomes = []
    for k, winner in enumerate(winners):
        descriptor, classifier = next(name for name, each in named.items() if each[k] is winner)
        tuned = {"descriptor": descriptor, "classifier": classifier, **winner.tuned}
        outcomes.append(Outcome(winner.probabilities, winner.predicted, tuned))
    note = (
        "The model here is the best descriptor and classifier of each training fold, chosen without seeing that "
        "fold's test rows. Quote these figures for the winner: the top of a ranking also owes something to luck."
    )
    table = judge.table(named, winners)
    evaluation = assemble(
        study,
        division,
        outcomes,
        title="descriptors compared",
        settings={
            "descriptors": columns.names,
            "classifiers": learners,
            "metric": goal,
            "window": chosen.window,
        },
        rankings=rankings[: 1 + (len(learners) > 1)],
        notes=[note],
        tables={"comparison.tsv": table},
    )
    verdict = (
        f"The best combination is {table['descriptor'][0]} with {table['classifier'][0]}. Chosen without the test "
        f"rows, the winner's {TITLES[goal]} is {evaluation.results[0].mean[goal] or 0:.3f}: expect that on new data."
    )
    return replace(evaluation, verdict=verdict)


def _try(classifiers: list[ClassifierName], goal: str, job: tuple[Training, np.ndarray]) -> list[_Trial]:
    training, values = job
    trials = []
    for name in classifiers:
        fitted = fit_predictor(training, name, ONE_CORE)
        predictor = fitted.predictor
        merit = measure(training.labels, fitted.held_out, predictor.choose(fitted.held_out))[goal]
        probabilities = predictor.probabilities(values)
        trials.append(_Trial(probabilities, predictor.choose(probabilities), fitted.tuned, merit or 0.0))
    return trials


def _chosen(trials: np.ndarray) -> list[_Trial]:
    """For each fold (the last axis), the trial that did best in inner validation."""
    return [max(rivals, key=lambda trial: trial.merit) for rivals in trials.reshape(-1, trials.shape[-1]).T]


class _Judge:
    """Measures all held-out rows together. Errors come from a jackknife over blocks of whole groups."""

    def __init__(self, study: Study, division: Division, goal: str) -> None:
        tested = in_row_order(division, (fold.test for fold in division.folds))
        groups = study.group[study.examples.rows.protein[tested]]
        self.division, self.goal, self.labels = division, goal, study.examples.labels[tested]
        count = min(_JACKKNIFE_BLOCKS, len(np.unique(groups)))
        # Blocks are not balanced by label: that would hide part of the variation.
        block = assign_folds(groups, count, study.seed) if count > 1 else np.zeros(len(tested), np.intp)
        self.samples = [kept for k in range(count) if len(np.unique(self.labels[(kept := block != k)])) > 1]

    def measured(self, trials: Sequence[_Trial]) -> tuple[dict[str, Any], np.ndarray]:
        """Every measure, and the goal with each block left out."""
        probabilities = in_row_order(self.division, (trial.probabilities for trial in trials))
        predicted = in_row_order(self.division, (trial.predicted for trial in trials))
        parts = [measure(self.labels[kept], probabilities[kept], predicted[kept]) for kept in self.samples]
        return measure(self.labels, probabilities, predicted), np.array([part[self.goal] for part in parts])

    def error(self, values: np.ndarray) -> float | None:
        return float(values.std() * np.sqrt(len(values) - 1)) if len(self.samples) > 1 else None

    def ranking(self, title: str, other: str, rivals: dict[str, list[_Trial]]) -> Ranking:
        measured = {name: self.measured(trials) for name, trials in rivals.items()}
        names = sorted(measured, key=lambda name: -measured[name][0][self.goal])
        values = [measured[name][0][self.goal] for name in names]
        note = f"All held-out rows together. Each has the {other} that did best inside each training fold."
        if len(self.samples) < 2:
            return Ranking(title, note, TITLES[self.goal], names, values)
        gaps = [self.error(measured[names[0]][1] - measured[name][1]) or 0 for name in names]
        level = [
            name for name, value, gap in zip(names, values, gaps, strict=True) if values[0] - value <= 2 * gap
        ]
        note += " Bars are standard errors." + (len(names) > 1) * (
            f" Within two standard errors of the first, on the same rows: {some(level[1:], 8) or 'no other'}."
        )
        return Ranking(
            title, note, TITLES[self.goal], names, values, [self.error(measured[n][1]) or 0 for n in names]
        )

    def table(self, named: dict[tuple[str, str], Any], winners: list[_Trial]) -> dict[str, Any]:
        measured = {name: self.measured(trials) for name, trials in named.items()}
        names = sorted(measured, key=lambda name: -measured[name][0][self.goal])
        best, best_samples = measured[names[0]]
        return {
            "rank": list(range(1, len(names) + 1)),
            "descriptor": [descriptor for descriptor, _ in names],
            "classifier": [classifier for _, classifier in names],
            self.goal: [measured[name][0][self.goal] for name in names],
            "standard_error": [self.error(measured[name][1]) for name in names],
            "behind_first": [best[self.goal] - measured[name][0][self.goal] for name in names],
            "behind_first_error": [self.error(best_samples - measured[name][1]) for name in names],
            "folds_won": [sum(a is b for a, b in zip(named[name], winners, strict=True)) for name in names],
            **{other: [measured[name][0][other] for name in names] for other in TITLES if other != self.goal},
        }
