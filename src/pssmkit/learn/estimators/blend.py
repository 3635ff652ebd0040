"""From training rows to calibrated probabilities and a decision. Nothing here sees a held-out label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pssmkit.learn.calibration import Calibration
from pssmkit.learn.estimators.fusion import Fusion, fit_fusion
from pssmkit.learn.estimators.learners import Classifier
from pssmkit.learn.estimators.members import INNER_FOLDS, Learner, Network, Training, cross_fit
from pssmkit.learn.estimators.votes import Votes
from pssmkit.learn.model_file import ensure, stored
from pssmkit.learn.options import ClassifierName
from pssmkit.options import Compute

RESIDUE_LEARNERS: tuple[Learner, ...] = ("logistic", "network", "boosting")
_FEWEST_PROTEINS_WITH_RELATIVES = 8
_MOST_CALIBRATION_CELLS = 2_000_000


@stored("classify.predictor")
@dataclass(frozen=True, eq=False)
class Predictor:
    members: list[Fusion | Classifier | Network]
    calibration: Calibration
    emphasis: np.ndarray
    """The predicted class is the one whose probability times this is largest."""
    votes: Votes | None = None
    with_votes: Calibration | None = None
    """Blends the members and the votes, for rows that have relatives."""

    def __post_init__(self) -> None:
        ensure(len(self.members) == len(self.calibration.weights), "blend")
        ensure((self.votes is None) == (self.with_votes is None), "votes")

    def probabilities(self, values: np.ndarray, links: Any = None) -> np.ndarray:
        """Rows x classes. Without ``links``, no relative is consulted."""
        return self.blend([member.decide(values) for member in self.members], links)

    def blend(self, scores: list[np.ndarray], links: Any) -> np.ndarray:
        alone = self.calibration.probabilities(scores)
        if links is None or self.votes is None or self.with_votes is None:
            return alone
        votes, evidence = self.votes.decide(links)
        return alone + evidence[:, None] * (self.with_votes.probabilities(scores + votes) - alone)

    def choose(self, probabilities: np.ndarray) -> np.ndarray:
        return (probabilities * self.emphasis).argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Fitted:
    predictor: Predictor
    held_out: np.ndarray
    """The probabilities of the training rows, from inner validation."""
    shares: np.ndarray | None
    """Each block's share of the kernel, if there is one."""

    @property
    def tuned(self) -> dict[str, Any]:
        """The probability from which the positive class of two is predicted."""
        emphasis = self.predictor.emphasis
        return {"threshold": float(emphasis[0] / emphasis.sum())} if len(emphasis) == 2 else {}


def fit_predictor(training: Training, classifier: ClassifierName | None, compute: Compute) -> Fitted:
    """With no classifier named, the default for this kind of row."""
    if len(np.unique(training.groups)) < 2:  # one protein or family: hold out stretches of its rows
        training = replace(
            training, groups=np.arange(len(training.labels)) * INNER_FOLDS // len(training.labels)
        )
    labels, shares = training.labels, None
    members: Sequence[Fusion | Classifier | Network]
    if classifier is None and not training.per_residue:
        fusion, held_out, shares = fit_fusion(
            training.values, training.blocks, labels, training.weights, training.groups, training.seed
        )
        members, scores = [fusion], [held_out]
    else:
        members, scores = cross_fit(training, (classifier,) if classifier else RESIDUE_LEARNERS, compute)
    priors = np.bincount(labels) / len(labels)
    predictor = Predictor(
        list(members), _calibrate(scores, labels, None, training.seed), np.ones(len(priors))
    )
    if training.votes is not None:
        votes, evidence = training.votes.decide(training.links)
        if len(np.unique(training.protein[evidence >= 0.5])) >= _FEWEST_PROTEINS_WITH_RELATIVES:
            with_votes = _calibrate(scores + votes, labels, evidence, training.seed)
            predictor = replace(predictor, votes=training.votes, with_votes=with_votes)
    probabilities = predictor.blend(scores, training.links)
    return Fitted(replace(predictor, emphasis=_emphasis(probabilities, priors)), probabilities, shares)


def _calibrate(
    scores: list[np.ndarray], labels: np.ndarray, weights: np.ndarray | None, seed: int
) -> Calibration:
    """Every row keeps a little weight, so that every class does."""
    rows = np.random.default_rng(seed).permutation(len(labels))[
        : _MOST_CALIBRATION_CELLS // scores[0].shape[1]
    ]
    rows.sort()
    return Calibration.fit(
        [score[rows] for score in scores], labels[rows], None if weights is None else weights[rows] + 0.02
    )


def _emphasis(probabilities: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Favour rare classes by the power of their shares that gives the best mean F1.

    Counting expected hits rather than observed ones keeps noise out of the choice.
    """

    def expected_f1(emphasis: np.ndarray) -> float:
        called = (probabilities * emphasis).argmax(axis=1)
        hits = np.bincount(called, probabilities[np.arange(len(called)), called], len(priors))
        return float(np.sum(hits / (np.bincount(called, minlength=len(priors)) + probabilities.sum(axis=0))))

    return max((priors**-power for power in np.linspace(0, 1, 11)), key=expected_f1)
