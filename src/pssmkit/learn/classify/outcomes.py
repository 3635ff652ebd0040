"""From what each fold predicted to the records of a report. evaluate and compare share this."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pssmkit.learn.classify.audit import HOMOLOGUE, NEAREST, NONE, SAME, audit
from pssmkit.learn.classify.study import Division, Study, among
from pssmkit.learn.estimators.learners import fit_classifier
from pssmkit.learn.folds import Fold
from pssmkit.learn.recipe import describe_origin
from pssmkit.learn.results import Evaluation, Ranking, Result

_QUESTIONS = {
    "cluster": "How well does it classify {} with no homologue in training?",
    "random": "How well does it classify more {} like these, which may have homologues in training?",
    "given": "How well does it classify the {} that you marked as test?",
}
_SUBSETS = {
    SAME: "same sequence in training",
    HOMOLOGUE: "homologue in training",
    NONE: "no homologue in training",
}


@dataclass(frozen=True, eq=False)
class Outcome:
    """One fold's held-out rows."""

    probabilities: np.ndarray
    predicted: np.ndarray
    tuned: dict[str, Any]


def in_row_order(division: Division, parts: Any) -> np.ndarray:
    """One array per fold, joined in the order of the table."""
    return np.concatenate(list(parts))[np.argsort(np.concatenate([fold.test for fold in division.folds]))]


def assemble(
    study: Study,
    division: Division,
    outcomes: Sequence[Outcome],
    *,
    title: str,
    settings: dict[str, Any],
    rankings: list[Ranking],
    notes: Sequence[str] = (),
    tables: dict[str, dict[str, Any]] | None = None,
) -> Evaluation:
    examples, rows, folds = study.examples, study.examples.rows, division.folds
    tested = in_row_order(division, (fold.test for fold in folds))
    nearest = in_row_order(division, (_nearest(study, division, fold) for fold in folds))
    kinds = np.unique(nearest)
    result = Result(
        split=division.split,
        question=_QUESTIONS[division.split].format(
            "proteins" if rows.position is None else "residues of proteins"
        ),
        classes=examples.classes,
        keys=rows.keys(tested),
        labels=examples.labels[tested],
        fold=in_row_order(division, (np.full(len(fold.test), k) for k, fold in enumerate(folds, 1))),
        probabilities=in_row_order(division, (outcome.probabilities for outcome in outcomes)),
        predicted=in_row_order(division, (outcome.predicted for outcome in outcomes)),
        baselines={
            "commonest_class": in_row_order(division, (_class_shares(study, fold) for fold in folds)),
            "protein_length": in_row_order(division, (_from_length(study, fold) for fold in folds)),
        },
        subsets={_SUBSETS[NEAREST[kind]]: nearest == kind for kind in kinds if len(kinds) > 1},
        columns={"nearest_in_training": [NEAREST[kind] for kind in nearest]},
        tuned=[outcome.tuned for outcome in outcomes],
        notes=list(notes),
    )
    homology = division.homology
    settings |= {
        "positive_class": examples.classes[1] if len(examples.classes) == 2 else None,
        "folds": len(folds),
        "homologues": f"{len(homology.links):,} links ({homology.method})",
        "seed": study.seed,
    }
    return Evaluation(
        task="classify",
        title=f"{rows.unit[:-1].capitalize()} classes: {title}",
        unit=rows.unit,
        results=[result],
        audit=audit(study, division, result),
        data={
            "table": Path(examples.name).name,
            "columns": examples.summary,
            "proteins": len(rows.proteins),
            rows.unit: len(rows),
            "classes": dict(zip(examples.classes, np.bincount(examples.labels).tolist(), strict=True)),
            "profiles": list(dict.fromkeys(map(describe_origin, study.columns.recipe.origins))),
        },
        settings={name: value for name, value in settings.items() if value is not None},
        rankings=rankings,
        tables=tables or {},
    )


def _nearest(study: Study, division: Division, fold: Fold) -> np.ndarray:
    """For each test row, the position in NEAREST of what its protein has in training."""
    protein, copy = study.examples.rows.protein, division.copy
    trained = among(protein[fold.train], len(copy))
    has = [np.isin(copy, copy[trained]), division.homology.relatives(trained), np.ones(len(copy), bool)]
    return np.argmax(has, axis=0)[protein[fold.test]]


def _class_shares(study: Study, fold: Fold) -> np.ndarray:
    return np.tile(np.bincount(study.examples.labels[fold.train]) / len(fold.train), (len(fold.test), 1))


def _from_length(study: Study, fold: Fold) -> np.ndarray:
    from scipy.special import expit, softmax

    rows = study.examples.rows
    logs = np.log(rows.lengths)[rows.protein, None]
    scores = fit_classifier("logistic", logs[fold.train], study.examples.labels[fold.train]).decide(
        logs[fold.test]
    )
    return expit(scores * [-1, 1]) if scores.shape[1] == 1 else softmax(scores, axis=1)
