"""The default model: for each case, classifiers that weigh the evidence, taught by trial runs."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pssmkit.learn.calibration import Calibration
from pssmkit.learn.edges import Edges, find_keys, pair_keys
from pssmkit.learn.estimators.learners import Fitted, fit_learner
from pssmkit.learn.estimators.matrix import by_source
from pssmkit.learn.estimators.pairs.evidence import Evidence, Maps, Nearest, find_nearest
from pssmkit.learn.estimators.pairs.space import Places, Space
from pssmkit.learn.estimators.pairs.training import CASES, UNUSED, Training, Trial, case_of
from pssmkit.learn.estimators.scaling import Scaler
from pssmkit.learn.model_file import ensure, stored, within

_ROWS_OF_EVIDENCE = 1 << 17  # at once
_PAIR_FOLDS = 10
_CHECKS = 4
_MOST_ROUNDS = 3
_WANTED_ROWS = 15_000
_MOST_ROWS = 60_000
_MIN_ROWS_TO_BOOST = 300
_BOOSTING: list[dict[str, Any]] = [
    {"max_iter": 160, "learning_rate": 0.07, "max_leaf_nodes": 16, "max_features": 0.2},
    {"max_iter": 80, "learning_rate": 0.06, "max_leaf_nodes": 8, "max_features": 0.2, "min_samples_leaf": 50},
    {"max_iter": 80, "learning_rate": 0.06, "max_leaf_nodes": 8, "max_features": 0.2, "min_samples_leaf": 50},
]
_PENALTY = [0.1, 0.003, 0.003]


@stored("ppi.head")
@dataclass(frozen=True, eq=False)
class Head:
    """Turns evidence into a probability. Without members it gives every pair the same one."""

    members: list[Fitted]
    calibration: Calibration

    def __post_init__(self) -> None:
        ensure(len(self.calibration.weights) == max(len(self.members), 1), "blend")

    def scores(self, evidence: np.ndarray) -> list[np.ndarray]:
        return [member.decide(evidence) for member in self.members] or [np.zeros((len(evidence), 1))]

    def probabilities(self, evidence: np.ndarray) -> np.ndarray:
        return self.calibration(self.scores(evidence))[:, 1]


@stored("ppi.source")
@dataclass(frozen=True, eq=False)
class Source:
    """The training proteins as one source of columns shows them: the profiles, say, or an embedding."""

    start: int
    space: Space
    directions: np.ndarray
    nearest: list[np.ndarray]
    maps: Maps

    def __post_init__(self) -> None:
        proteins, likeness = self.nearest
        ensure(
            len(self.directions) == len(proteins)
            and proteins.shape == likeness.shape
            and within(proteins, len(proteins))
            and len(self.maps.trends) == len(self.space.eigenvalues),
            "source of evidence",
        )

    def evidence(self, network: Edges, values: np.ndarray, node: np.ndarray) -> Evidence:
        """``node`` has each row's number in the network, in which new proteins follow those of training."""
        placed = self.space.place(values[:, self.start : self.start + len(self.space.limits)])
        new = node >= len(self.directions)
        directions = np.vstack([self.directions, placed.directions[new]])
        added = find_nearest(directions, network.seen, node[new])
        nearest = Nearest(*(np.vstack(parts) for parts in zip(self.nearest, added, strict=True)))
        # Copies of a protein share a node.
        used, last = np.unique(node[::-1], return_index=True)
        return Evidence(network, self.maps, Places(directions, placed.coordinates[::-1][last]), nearest, used)


@stored("ppi.stacked")
@dataclass(frozen=True, eq=False)
class Stacked:
    proteins_at_once: ClassVar[int] = 32_768

    sources: list[Source]
    """Each gives evidence of its own, so that the heads learn how far to trust it."""
    network: Edges
    heads: dict[str, Head]
    held_out_keys: np.ndarray
    held_out_scores: np.ndarray
    """What each training pair scored while it was hidden. Its own link would otherwise vouch for it."""
    same_study: bool = False
    """Whether one head scores all cases. Only models of format 1 do that."""

    def __post_init__(self) -> None:
        ensure(
            {len(source.directions) for source in self.sources} == {self.network.proteins}
            and self.held_out_keys.shape == self.held_out_scores.shape,
            "network model",
        )

    @property
    def untrained(self) -> list[str]:
        """The cases for which there were too few pairs to learn from."""
        return [case for case, head in self.heads.items() if not head.members]

    @property
    def tuned(self) -> dict[str, float]:
        return {}

    def probabilities(
        self, values: np.ndarray, known: np.ndarray, a: np.ndarray, b: np.ndarray
    ) -> np.ndarray:
        """For pairs of rows of ``values``; ``known`` has each row's number in training, or -1."""
        new, count = known < 0, self.network.proteins
        node = np.where(new, count + new.cumsum() - 1, known)
        network = replace(self.network, proteins=count + int(new.sum()))
        sources = [source.evidence(network, values, node) for source in self.sources]
        scores, cases = np.zeros(len(a)), case_of(new[a].astype(np.intp) + new[b], self.same_study)
        for start in range(0, len(a), _ROWS_OF_EVIDENCE):
            part = slice(start, start + _ROWS_OF_EVIDENCE)
            evidence = np.hstack([source.of(node[a[part]], node[b[part]]) for source in sources])
            scores[part] = _apply(self.heads, evidence, cases[part])
        rows = find_keys(self.held_out_keys, pair_keys(node[a], node[b]))
        scores[rows >= 0] = self.held_out_scores[rows[rows >= 0]]
        return scores


class _View(NamedTuple):
    """All proteins, as one source shows them from those of some pairs."""

    start: int
    space: Space
    places: Places
    nearest: Nearest

    def maps(self, pairs: Edges) -> Maps:
        return Maps.fit(pairs, self.places.coordinates, self.space.eigenvalues)

    def evidence(self, test: Edges, network: Edges, train: Edges) -> np.ndarray:
        used = np.flatnonzero(test.seen)
        places = Places(self.places.directions, self.places.coordinates[used])
        return Evidence(network, self.maps(train), places, self.nearest, used).of(test.a, test.b)

    def stored(self, pairs: Edges) -> Source:
        directions = self.places.directions.astype(np.float32)
        return Source(self.start, self.space, directions, list(self.nearest), self.maps(pairs))


def _views(pairs: Edges, training: Training) -> list[_View]:
    scaler, views = training.scaler(pairs), []
    for columns in by_source(training.blocks).values():
        own, values = Scaler(scaler.centre[columns], scaler.factor[columns]), training.values[:, columns]
        space = Space.fit(own, values[pairs.seen], training.seed)
        places = space.place(values)
        nearest = find_nearest(places.directions.astype(np.float32), pairs.seen, np.arange(pairs.proteins))
        views.append(_View(columns.start, space, places, nearest))
    return views


def fit_stacked(training: Training, cases: set[int]) -> Stacked:
    """Fit what is needed to score these cases."""
    edges = training.edges
    whole = _views(edges, training)

    def network(pairs: Edges) -> Edges:
        """Sampled negatives are chance, so walking along them would add only noise."""
        return pairs if training.sampler is None else pairs[pairs.labels == 1]

    def evidence_for(test: Edges, train: Edges, views: list[_View]) -> np.ndarray:
        return np.hstack([view.evidence(test, network(train), train) for view in views])

    trials = _trials(training, cases)
    # A protein that helped to set the axes lies differently from a new one, so protein trials get their own.
    evidence = [
        evidence_for(
            trial.test, trial.train, _views(trial.train, training) if trial.cases.max() > 0 else whole
        )
        for trial in trials
    ]
    rows = np.concatenate(evidence) if trials else np.zeros((0, 0), np.float32)
    tested = Edges.concatenate([edges[:0], *(trial.test for trial in trials)])
    standing_for = np.concatenate([np.zeros(0, int), *(trial.cases for trial in trials)])
    checks = np.repeat(
        np.array([trial.group % _CHECKS for trial in trials], int), [len(trial.test) for trial in trials]
    )
    # Each round tests the same pairs again, and a pair must not help to check itself.
    by_pair = np.random.default_rng(training.seed).integers(_CHECKS, size=len(tested))
    checks = np.where(standing_for > 0, checks, by_pair[np.unique(tested.keys, return_inverse=True)[1]])
    heads, scores = {}, np.zeros(len(rows))
    for case in sorted(cases):
        chosen = standing_for == case
        head, scores[chosen] = _fit_head(rows[chosen], tested.labels[chosen], checks[chosen], case, training)
        if (validation := training.validation_pairs(case)) is not None:
            blended = head.scores(evidence_for(validation, edges, whole))
            head = replace(head, calibration=Calibration.fit(blended, validation.labels))
        heads[CASES[case]] = head
    if (unused := standing_for == UNUSED).any():
        new = np.concatenate([trial.train.new_proteins(trial.test) for trial in trials])
        scores[unused] = _apply(heads, rows[unused], new[unused])
    hidden = (standing_for <= 0) & np.isin(tested.keys, training.given.keys)
    keys, first = np.unique(tested.keys[hidden], return_index=True)
    return Stacked(
        sources=[view.stored(edges) for view in whole],
        network=network(edges),
        heads=heads,
        held_out_keys=keys,
        held_out_scores=scores[hidden][first],
    )


def _trials(training: Training, cases: set[int]) -> list[Trial]:
    """Small networks are held out in several ways, which gives the heads more to learn from."""
    size = len(training.edges)
    trials: list[Trial] = []
    for round in range(_MOST_ROUNDS):
        if 0 in cases and round * size < _WANTED_ROWS:
            trials += training.pair_trials(_PAIR_FOLDS, round)
    for round in range(_MOST_ROUNDS):
        if cases - {0} and round * size < 6 * _WANTED_ROWS:
            trials += training.protein_trials(cases, round)
    return [trial for trial in trials if len(trial.test)]


def _fit_head(
    evidence: np.ndarray, labels: np.ndarray, checks: np.ndarray, case: int, training: Training
) -> tuple[Head, np.ndarray]:
    """The head, and each row's probability from members that were not fitted to it."""
    order = np.random.default_rng(training.seed).permutation(len(labels))[:_MOST_ROWS]
    rests = [order[checks[order] != check] for check in range(_CHECKS)]
    if not all(0 < labels[rest].sum() < len(rest) for rest in rests):
        share = training.edges.labels.mean()
        constant = Calibration(np.zeros(1), np.log([share / (1 - share)]))
        return Head([], constant), np.full(len(labels), share)

    def fit(rows: np.ndarray) -> list[Fitted]:
        members = [fit_learner("logistic", evidence[rows], labels[rows], C=_PENALTY[case], max_iter=60)]
        if len(labels) >= _MIN_ROWS_TO_BOOST:
            settings = _BOOSTING[case]
            members.append(
                fit_learner("boosting", evidence[rows], labels[rows], seed=training.seed, **settings)
            )
        return members

    members = fit(order)
    scores = np.zeros((len(members), len(labels), 1))
    for check, rest in enumerate(rests):
        scores[:, checks == check] = [member.decide(evidence[checks == check]) for member in fit(rest)]
    calibration = Calibration.fit(list(scores), labels)
    return Head(members, calibration), calibration(list(scores))[:, 1]


def _apply(heads: dict[str, Head], evidence: np.ndarray, cases: np.ndarray) -> np.ndarray:
    scores = np.zeros(len(evidence))
    for case in np.unique(cases):
        scores[cases == case] = heads[CASES[case]].probabilities(evidence[cases == case])
    return scores
