"""Fitting the model that an evaluation measures to all the rows."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, some
from pssmkit.learn.audit.table import audit_table
from pssmkit.learn.cross_validation import Lesson
from pssmkit.learn.dataset import Dataset, read_dataset
from pssmkit.learn.design import design_for, estimator_for
from pssmkit.learn.folds import Fold
from pssmkit.learn.inputs import with_database
from pssmkit.learn.model import ClassModel, RegressionModel
from pssmkit.learn.pair_model import PairModel
from pssmkit.learn.samples import Sites
from pssmkit.learn.splits import asked_split, check_class_sizes, given_fold, missing_classes
from pssmkit.options.labelled import ClassifyTrain, RegressTrain
from pssmkit.options.ppi import PpiTrain
from pssmkit.runtime.progress import log, track

_MOST_SITE_LETTERS = 4


def train_pairs(request: PpiTrain) -> PairModel:
    """Fit the model that ``evaluate`` measures to all the pairs."""
    data, _, fitted, parts = _fit(request)
    ids = [data.samples.proteins.ids[k] for k in fitted.proteins_]
    method = asdict(replace(request.method, classifier=None))
    return PairModel.of(fitted, ids, parts["recipe"], method | parts["settings"])


def train_classes(request: ClassifyTrain) -> ClassModel:
    """Fit the model that ``evaluate`` measures to all the labelled rows."""
    return ClassModel(**_row_model(request))


def train_numbers(request: RegressTrain) -> RegressionModel:
    """Fit the model that ``evaluate`` measures to all the labelled rows."""
    return RegressionModel(**_row_model(request))


def _row_model(request: ClassifyTrain | RegressTrain) -> dict[str, Any]:
    data, fold, fitted, parts = _fit(request)
    trained, letters = data.samples.take(fold.train), ""
    if type(trained) is Sites:
        letters = b"".join(np.unique(trained.letters())).decode()
    parts["settings"]["shares"] = fitted.shares_
    return parts | {
        "fingerprints": trained.fingerprints,
        "unit": trained.unit,
        "target": data.target,
        "site_letters": letters if len(letters) <= _MOST_SITE_LETTERS and "?" not in letters else "",
        "blend": fitted.blend_,
    }


def _fit(request: PpiTrain | ClassifyTrain | RegressTrain) -> tuple[Dataset, Fold, Any, dict[str, Any]]:
    data, fold = _training_rows(request)
    check_class_sizes(data, 2, "training. Add examples, or merge classes")
    design, estimator = design_for(request, data), estimator_for(request, data, request.classifier)
    for finding in audit_table(data, design, request):
        if finding.level == "warning":
            log.warning(f"{finding.title}. {finding.text}")
    if not isinstance(request, PpiTrain):
        estimator.set_params(compute=request.compute)
    lesson = Lesson.of(data, fold)
    with track("Training"):
        fitted = lesson.teach(estimator, design.rows)
    learned = fitted.learned()
    for note in learned["notes"]:
        log.warning(note)
    classifier = None if request.classifier is None else str(request.classifier)
    settings = {"classifier": classifier, "seed": request.seed, **learned["tuned"]}
    return data, fold, fitted, {"recipe": with_database(design.recipe, request), "settings": settings}


def _training_rows(request: PpiTrain | ClassifyTrain | RegressTrain) -> tuple[Dataset, Fold]:
    split, data = asked_split(request), read_dataset(request)
    if split != "given":
        if data.splits is not None and "test" in data.splits:
            log.warning(
                f"The rows of {data.name} marked test are trained on too. --split given leaves them out."
            )
        return data, Fold(np.arange(len(data)), np.zeros(0, np.intp))
    fold = given_fold(data, ("train",))
    if lacking := missing_classes(data, fold.train):
        raise InputError(
            f"{data.name}: no row marked train is labelled {some(lacking)}. Mark some so.", "split"
        )
    data = data.take(np.union1d(fold.train, fold.validation))
    return data, given_fold(data, ("train",))
