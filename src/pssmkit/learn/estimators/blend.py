"""From training rows to calibrated estimates and a decision. Nothing here sees a held-out label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pssmkit.learn.estimators.fusion import MAX_EXACT_ROWS, fit_fusion
from pssmkit.learn.estimators.matrix import FeatureMatrix
from pssmkit.learn.estimators.members import Learner, Member, Training, cross_fit
from pssmkit.learn.estimators.votes import Votes
from pssmkit.learn.model_file import ensure, stored
from pssmkit.learn.targets import Calibrated
from pssmkit.options import Compute

FUSION = "fusion"
_FEWEST_PROTEINS_WITH_RELATIVES = 8
_MOST_CALIBRATION_CELLS = 2_000_000


@stored("classify.predictor")
@dataclass(frozen=True, eq=False)
class Blend:
    members: list[Any]
    calibration: Calibrated
    rule: np.ndarray
    """What the target decides by."""
    votes: Votes | None = None
    with_votes: Calibrated | None = None
    """Blends the members and the votes, for rows that have relatives."""
    thinned: bool = False
    """Whether a member saw only part of the training rows."""

    def __post_init__(self) -> None:
        ensure(self.members and (self.votes is None) == (self.with_votes is None), "blend")

    def scores(self, values: np.ndarray) -> list[np.ndarray]:
        return [member.decide(values) for member in self.members]

    def links(self, rows: FeatureMatrix, compute: Compute) -> Any:
        """The rows' relatives in training, if they vote."""
        return self.votes and rows.hits and self.votes.references.links(rows.hits, compute)

    def estimates(self, scores: list[np.ndarray], links: Any = None) -> np.ndarray:
        alone = self.calibration(scores)
        if links is None or self.votes is None or self.with_votes is None:
            return alone
        votes, evidence = self.votes.decide(links)
        return alone + evidence[:, None] * (self.with_votes(scores + votes) - alone)


def fit_blend(
    training: Training, learners: Sequence[Learner], compute: Compute
) -> tuple[Blend, np.ndarray, dict[str, float] | None]:
    """The blend; the training rows' estimates in inner validation; and each fused kernel's share."""
    rows, labels, target = training.rows, training.labels, training.target
    members, shares = [], None
    if any(learner.method == FUSION for learner in learners):
        fusion, held_out, shares = fit_fusion(
            rows.values, rows.blocks, target.encode(labels), training.weights, training.groups, training.seed
        )
        members.append(Member(fusion, held_out, len(rows) > MAX_EXACT_ROWS))
    if others := [learner for learner in learners if learner.method != FUSION]:
        members += cross_fit(training, others, compute)
    scores, links = [member.held_out for member in members], None
    blend = Blend(
        [member.fitted for member in members],
        _calibrate(training, scores, None),
        np.zeros(0),
        thinned=any(member.thinned for member in members),
    )
    if rows.hits is not None:
        votes, links = Votes.fit(rows.hits, target.encode(labels), compute)
        cast, evidence = votes.decide(links)
        if len(np.unique(rows.protein[evidence >= 0.5])) >= _FEWEST_PROTEINS_WITH_RELATIVES:
            # Every row keeps a little weight, so that every class does.
            blend = replace(
                blend, votes=votes, with_votes=_calibrate(training, scores + cast, evidence + 0.02)
            )
    estimates = blend.estimates(scores, links)
    return replace(blend, rule=target.fit_rule(estimates, labels)), estimates, shares


def _calibrate(training: Training, scores: list[np.ndarray], weights: np.ndarray | None) -> Calibrated:
    shuffled = np.random.default_rng(training.seed).permutation(len(training.labels))
    rows = np.sort(shuffled[: _MOST_CALIBRATION_CELLS // scores[0].shape[1]])
    return training.target.calibration.fit(
        [score[rows] for score in scores], training.labels[rows], None if weights is None else weights[rows]
    )
