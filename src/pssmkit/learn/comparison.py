"""Ranking descriptors and learners on the same folds, without the winner's figure gaining from the choice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, some
from pssmkit.learn.cross_validation import Candidate, Outcome, cross_validate, in_row_order
from pssmkit.learn.design import design_for, estimator_for
from pssmkit.learn.evaluation import assemble, result_of, start
from pssmkit.learn.metrics import MEASURES, Metrics, mean_of
from pssmkit.learn.results import Evaluation, Ranking, Result, standard_error
from pssmkit.learn.rivals import SEQUENCE_ALONE, headline_measure, simple_rules, without_search
from pssmkit.learn.splits import Division
from pssmkit.options.labelled import ClassifyCompare, RegressCompare

Combination = tuple[str, str]
"""A descriptor and a learner."""

_NOTE = (
    "The model here is the best descriptor and classifier of each training fold, chosen without seeing that fold's "
    "test rows. Quote these figures for the winner: the top of a ranking also owes something to luck."
)


def compare(request: ClassifyCompare | RegressCompare) -> Evaluation:
    """Try each descriptor with each classifier.

    The evaluation's result is that of choosing the best inside each training fold. Its ``rankings`` hold the
    descriptors and the classifiers, and ``tables["comparison.tsv"]`` every combination. Your table competes as
    one more descriptor.
    """
    data, (division,), findings = start(request)
    if len(division.folds) == 1 and not np.ptp(data.labels[division.folds[0].test]):
        raise InputError(
            f"{data.name}: the test rows all have one label, which cannot rank anything.", "split"
        )
    design, goal = design_for(request, data), request.metric or headline_measure(data)
    usual = ["svm", "logistic"] if data.samples.unit == "protein" else ["logistic", "boosting"]
    asked: Any = [request.classifiers] if isinstance(request.classifiers, str) else request.classifiers
    estimators = {str(learner): estimator_for(request, data, learner) for learner in asked or usual}
    candidates: dict[Any, Candidate] = {
        (block.name, learner): Candidate(estimator, design.rows, [block])
        for block in design.rows.blocks
        for learner, estimator in estimators.items()
    }
    outcomes = cross_validate(candidates, division, request.compute)
    winners = _winners(outcomes, goal)
    baselines = cross_validate(simple_rules(request, data, design.rows), division, request.compute)
    if request.baselines == "all" and design.recipe.descriptors:
        bare = without_search(data, design)
        # Each fold's winner, again without the search. Your table has no such form, so the first descriptor stands in.
        blocks = {block.name: block for block in bare.blocks}
        again = {
            name: candidates[name]._replace(rows=bare, blocks=[blocks.get(name[0], bare.blocks[0])])
            for name in winners
        }
        baselines = {
            SEQUENCE_ALONE: _chosen(cross_validate(again, division, request.compute), winners)
        } | baselines
    model = []
    for (descriptor, learner), outcome in zip(winners, _chosen(outcomes, winners), strict=True):
        tuned = {"descriptor": descriptor, "classifier": learner, **outcome.learned["tuned"]}
        model.append(outcome._replace(learned={"tuned": tuned, "notes": [_NOTE, *outcome.learned["notes"]]}))
    result = result_of(division, design, model, baselines)
    judge = _Judge(division, result, goal)
    table = judge.table(outcomes, winners)
    rankings = [judge.ranking("Descriptors", "classifier", outcomes, 0)]
    if len(estimators) > 1:
        rankings.append(judge.ranking("Classifiers", "descriptor", outcomes, 1))
    verdict = (
        f"The best combination is {table['descriptor'][0]} with {table['classifier'][0]}. Chosen without the test "
        f"rows, the winner's {MEASURES[goal].title} is {result.mean[goal] or 0:.3f}: expect that on new data."
    )
    settings = {"classifiers": list(estimators), "metric": goal}
    parts = {"rankings": rankings, "verdict": verdict, "tables": {"comparison.tsv": table}}
    return assemble(request, data, design, [division], [result], findings, settings, **parts)


def _merit(metrics: Metrics, goal: str) -> float:
    if (value := metrics[goal]) is None:
        return -np.inf
    return -value if MEASURES[goal].lower_is_better else value


def _winners(outcomes: dict[Combination, list[Outcome]], goal: str) -> list[Combination]:
    """For each fold, the combination that did best in inner validation: all that a choice may go by."""
    merits = [[_merit(outcome.learned["inner"], goal) for outcome in each] for each in outcomes.values()]
    return [list(outcomes)[best] for best in np.argmax(merits, axis=0)]


def _chosen(outcomes: dict[Combination, list[Outcome]], winners: list[Combination]) -> list[Outcome]:
    return [outcomes[winner][fold] for fold, winner in enumerate(winners)]


@dataclass(frozen=True, eq=False)
class _Judge:
    """Measures as the result does, by the mean over folds."""

    division: Division
    result: Result
    goal: str

    def ranked(self, rivals: dict[Any, Sequence[Outcome]]) -> list[tuple[Any, Metrics, np.ndarray]]:
        """Best first: each one's name, measures, and jackknifed goal."""
        measured = []
        for name, outcomes in rivals.items():
            predictions = in_row_order(self.division, [outcome.predictions for outcome in outcomes])
            means = mean_of(self.result.by_fold(predictions))
            measured.append((name, means, self.result.jackknife(self.goal, predictions)))
        return sorted(measured, key=lambda rival: -_merit(rival[1], self.goal))

    def ranking(
        self, title: str, other: str, outcomes: dict[Combination, list[Outcome]], part: int
    ) -> Ranking:
        rivals: dict[str, Sequence[Outcome]] = {}
        for name in dict.fromkeys(combination[part] for combination in outcomes):
            own = {combination: each for combination, each in outcomes.items() if combination[part] == name}
            rivals[name] = _chosen(own, _winners(own, self.goal))
        names, means, jackknifed = zip(*self.ranked(rivals), strict=True)
        values, errors = [each[self.goal] or 0.0 for each in means], list(map(standard_error, jackknifed))
        note = f"Each has the {other} that did best inside each training fold."
        if errors[0] is None:
            return Ranking(title, note, MEASURES[self.goal].title, list(names), values)
        note += " Bars are standard errors."
        if len(names) > 1:
            gaps = [standard_error(jackknifed[0] - each) or 0 for each in jackknifed]
            level = [names[k] for k in range(1, len(names)) if abs(values[0] - values[k]) <= 2 * gaps[k]]
            note += (
                f" Within two standard errors of the first, on the same rows: {some(level, 8) or 'no other'}."
            )
        return Ranking(
            title, note, MEASURES[self.goal].title, list(names), values, [each or 0 for each in errors]
        )

    def table(self, outcomes: dict[Combination, Any], winners: list[Combination]) -> dict[str, Any]:
        names, means, jackknifed = zip(*self.ranked(outcomes), strict=True)
        values = [each[self.goal] or 0.0 for each in means]
        return {
            "rank": list(range(1, len(names) + 1)),
            "descriptor": [descriptor for descriptor, _ in names],
            "classifier": [classifier for _, classifier in names],
            self.goal: values,
            "standard_error": list(map(standard_error, jackknifed)),
            "behind_first": [abs(values[0] - value) for value in values],
            "behind_first_error": [standard_error(jackknifed[0] - each) for each in jackknifed],
            "folds_won": list(map(winners.count, names)),
            **{other: [each[other] for each in means] for other in means[0] if other != self.goal},
        }
