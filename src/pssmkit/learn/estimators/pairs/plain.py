"""Models that use the two proteins' vectors alone: tuned and calibrated by trial runs in the training fold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from pssmkit.core.errors import InputError
from pssmkit.learn.calibration import Calibration
from pssmkit.learn.edges import Edges
from pssmkit.learn.estimators.learners import fit_learner
from pssmkit.learn.estimators.pairs.rules import (
    Encoded,
    Encoder,
    PairSvm,
    in_blocks,
    pair_descriptors,
    pair_sums,
)
from pssmkit.learn.estimators.pairs.smo import PairSolver
from pssmkit.learn.estimators.pairs.space import principal_axes
from pssmkit.learn.estimators.pairs.training import CASES, Training, Trial, case_of
from pssmkit.learn.estimators.scaling import squared_distances
from pssmkit.learn.model_file import stored
from pssmkit.options.ppi import Method

COSTS = (0.5, 2.0, 8.0, 32.0, 128.0)
GAMMAS = (0.125, 0.25, 0.5, 1.0)
MAX_SVM_PAIRS = 200_000
MAX_ENCODED_SVM_PAIRS = 30_000
MAX_ENCODED_CELLS = 400_000_000
_INNER_FOLDS = 3
_MOST_PAIRS_TO_SEARCH = 12_000

Setting = tuple[float, float]
"""Gamma and C."""


@stored("ppi.plain")
@dataclass(frozen=True, eq=False)
class Plain:
    proteins_at_once: ClassVar[int] = 4096  # an SVM holds their kernel to all training proteins

    rule: PairSvm | Encoded
    calibrations: dict[str, Calibration]
    same_study: bool
    """Whether one calibration serves all cases."""
    tuned: dict[str, float]
    untrained: list[str]
    """The cases for which there were too few pairs to calibrate."""

    def probabilities(
        self, values: np.ndarray, known: np.ndarray, a: np.ndarray, b: np.ndarray
    ) -> np.ndarray:
        """For pairs of rows of ``values``; ``known`` has each row's number in training, or -1."""
        scores = self.rule.decide(values, a, b)
        cases = case_of((known[a] < 0).astype(np.intp) + (known[b] < 0), self.same_study)
        for case in np.unique(cases):
            rows = cases == case
            scores[rows] = self.calibrations[CASES[case]]([scores[rows, None]])[:, 1]
        return scores


def fit_plain(training: Training, method: Method) -> Plain:
    cases = {0} if training.same_study else {0, 1, 2}
    paired = pair_descriptors(method.descriptors or [])
    factorises = method.classifier == "svm" and method.encoding in (None, "concatenate") and not paired
    limit = MAX_SVM_PAIRS if factorises else MAX_ENCODED_SVM_PAIRS
    if method.classifier == "svm" and len(training.edges) > limit:
        raise InputError(
            f"{len(training.edges):,} training pairs are past this SVM's limit of {limit:,}. "
            "Use the default model or --classifier boosting."
        )
    trials = list(_trials(training, cases))
    tuned: dict[str, float] = {}
    if factorises:
        svm = SvmFitter(training, symmetric=method.encoding is None)
        gamma, cost = setting = svm.search([trial for trial in trials if 0 in trial.cases], method)
        tuned = {"C": cost, "gamma": gamma}
        fit: Callable[[Edges], Any] = partial(svm.fit, setting=setting)
    else:
        fit = partial(_fit_encoded, training, method)
    rule = fit(training.edges)
    scores = [
        (rule if trial.train is training.edges else fit(trial.train)).decide(
            training.values, trial.test.a, trial.test.b
        )
        for trial in trials
    ]
    calibrations, untrained = {}, []
    for case in sorted(cases):
        rows = [trial.cases == case for trial in trials]
        labels = np.concatenate(
            [np.zeros(0, int), *(trial.test.labels[r] for trial, r in zip(trials, rows, strict=True))]
        )
        if 0 < labels.sum() < len(labels):
            held_out = np.concatenate([score[r] for score, r in zip(scores, rows, strict=True)])
            calibrations[CASES[case]] = Calibration.fit([held_out[:, None]], labels)
        else:
            calibrations[CASES[case]] = Calibration(np.ones(1), np.zeros(1))
            untrained.append(CASES[case])
    return Plain(rule, calibrations, training.same_study, tuned, untrained)


def _trials(training: Training, cases: set[int]) -> Iterator[Trial]:
    """The user's validation pairs where they suffice, and pairs held out of training otherwise."""
    rest = set(cases)
    for case in sorted(cases):
        if (pairs := training.validation_pairs(case)) is not None:
            rest.remove(case)
            yield Trial(training.edges, pairs, np.full(len(pairs), case))
    if 0 in rest:
        yield from training.pair_trials(_INNER_FOLDS)
    if rest - {0}:
        yield from training.protein_trials(rest)


class SvmFitter:
    """Fits share one matrix of distances between the training proteins."""

    def __init__(self, training: Training, symmetric: bool) -> None:
        self.training, self.symmetric = training, symmetric
        self.scaler = training.scaler()
        self.scaled = self.scaler(training.values).astype(np.float32)
        self.seen = training.edges.seen
        self.number = self.seen.cumsum() - 1
        self.distances = squared_distances(self.scaled, self.scaled[self.seen])

    def _renumbered(self, pairs: Edges) -> Edges:
        return Edges(int(self.seen.sum()), self.number[pairs.a], self.number[pairs.b], pairs.labels)

    def search(self, trials: list[Trial], method: Method) -> Setting:
        """The setting with the most correct answers in the trials; of equals, the smoothest."""
        gammas, costs = [method.gamma] if method.gamma else GAMMAS, [method.cost] if method.cost else COSTS
        if not trials or len(gammas) == len(costs) == 1:
            return gammas[len(gammas) // 2], costs[len(costs) // 2]
        correct = dict.fromkeys(((gamma, cost) for gamma in gammas for cost in costs), 0)
        for gamma in gammas:
            k = np.exp(-np.float32(gamma) * self.distances)
            for trial in trials:
                chosen = np.random.default_rng(method.seed).permutation(len(trial.train))[
                    :_MOST_PAIRS_TO_SEARCH
                ]
                train, test = self._renumbered(trial.train[chosen]), trial.test[trial.cases == 0]
                if not train.has_both_labels:
                    continue
                solver = PairSolver(k[self.seen], train.a, train.b, train.labels, self.symmetric)
                for cost in costs:
                    coefficients, intercept = solver.solve(cost)
                    scores = pair_sums(k, train, coefficients, self.symmetric, test.a, test.b) + intercept
                    correct[gamma, cost] += int(((scores > 0) == test.labels).sum())
        return max(correct, key=correct.__getitem__)

    def fit(self, pairs: Edges, setting: Setting) -> PairSvm:
        gamma, cost = setting
        pairs = self._renumbered(pairs)
        k = np.exp(-np.float32(gamma) * self.distances[self.seen])
        coefficients, intercept = PairSolver(k, pairs.a, pairs.b, pairs.labels, self.symmetric).solve(cost)
        used = coefficients != 0
        return PairSvm(
            self.scaler,
            self.scaled[self.seen],
            gamma,
            pairs[used],
            coefficients[used],
            intercept,
            self.symmetric,
        )


def _fit_encoded(training: Training, method: Method, pairs: Edges) -> Encoded:
    values, scaler, axes = training.values, training.scaler(pairs), None
    if 0 < method.components < len(scaler.centre):
        rows = scaler(values[pairs.seen, : len(scaler.centre)]).astype(np.float32)
        count = min(method.components, max(2, len(rows) // 5))  # further axes would describe single proteins
        axes = principal_axes(rows, count, np.random.default_rng(method.seed))[1]
    paired = [each.full_spec for each in pair_descriptors(method.descriptors or [])]
    encoder = Encoder(scaler, axes, method.encoding or "symmetric", paired)
    encode = encoder.encoding_of(values)
    if (cells := encode(pairs.a[:1], pairs.b[:1]).size * len(pairs)) > MAX_ENCODED_CELLS:
        raise InputError(
            f"The encoded pairs would hold {cells:,} numbers, past the limit of {MAX_ENCODED_CELLS:,}. "
            "Lower --components, or use the default model."
        )
    settings: dict[str, Any] = {
        key: value for key, value in (("C", method.cost), ("gamma", method.gamma)) if value
    }
    encoded = in_blocks(encode, pairs.a, pairs.b, values.shape[1])
    return Encoded(
        encoder, fit_learner(method.classifier, encoded, pairs.labels, seed=method.seed, **settings)
    )
