"""Our plain-array predictors against the scikit-learn objects that they replace."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from pssmkit import PssmkitError
from pssmkit.learn.calibration import Calibration
from pssmkit.learn.estimators.learners import fit_learner
from pssmkit.learn.estimators.trees import from_boosting, from_forest


def blobs(classes, seed=0, rows=150):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    values = random.normal(size=(rows, 6)) + 2 * np.eye(6)[labels]
    return (values * [1, 10, 100, 1, 1, 1]).astype(np.float32).astype(float), labels


@pytest.mark.parametrize("classes", [2, 3])
def test_trees_match_scikit_learn(classes):
    (values, labels), (new, _) = blobs(classes), blobs(classes, seed=1)
    boosting = HistGradientBoostingClassifier(max_iter=10).fit(values, labels)
    assert np.allclose(from_boosting(boosting, values).decide(new).squeeze(), boosting.decision_function(new))
    forest = ExtraTreesClassifier(10, random_state=0).fit(values, labels)
    logs = np.log(forest.predict_proba(new) + 0.01)
    assert np.allclose(from_forest(forest).decide(new), logs if classes > 2 else np.diff(logs))


def test_boosted_trees_that_are_laid_out_otherwise_are_noticed():
    values, labels = blobs(2)
    boosting = HistGradientBoostingClassifier(max_iter=3).fit(values, labels)
    boosting.decision_function = lambda rows: np.zeros(len(rows))
    with pytest.raises(PssmkitError, match="cannot read the boosted trees"):
        from_boosting(boosting, values)


def test_trees_refuse_indices_that_leave_the_arrays_or_loop():
    trees = from_forest(ExtraTreesClassifier(2, random_state=0).fit(*blobs(2)))
    for change in (
        {"feature": trees.feature + 6},
        {"children": trees.children + 1},
        {"children": trees.children * 0},
    ):
        with pytest.raises(ValueError, match="inconsistent trees"):
            replace(trees, **change)


@pytest.mark.parametrize(
    ("name", "peer"), [("svm", SVC(C=2, gamma=1 / 6)), ("logistic", LogisticRegression(C=1))]
)
def test_kernel_and_linear_models_match_scikit_learn(name, peer):
    (values, labels), (new, _) = blobs(2), blobs(2, seed=1)
    expected = make_pipeline(StandardScaler(), peer).fit(values, labels).decision_function(new)
    assert np.allclose(fit_learner(name, values, labels).decide(new)[:, 0], expected, atol=2e-3)


@pytest.mark.parametrize("name", ["svm", "logistic", "boosting", "forest", "extra_trees", "bagging"])
def test_every_classifier_learns_three_classes_despite_gaps_and_constant_columns(name):
    (values, labels), (new, truth) = blobs(3), blobs(3, seed=1)
    values[::7, 0] = new[::9, 4] = np.nan
    values[:, 5], values[:, 3] = 0.1, np.nan
    few = {"boosting": {"max_iter": 20}, "svm": {}, "logistic": {}}.get(name, {"n_estimators": 20})
    assert (fit_learner(name, values, labels, **few).decide(new).argmax(axis=1) == truth).mean() > 0.7


def test_calibration_recovers_true_probabilities_and_ignores_noise():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (5000, 1))
    labels = (random.random(5000) < expit(logits[:, 0])).astype(int)
    scores = [logits * 7 + 3, random.normal(size=(5000, 1))]
    assert np.abs(Calibration.fit(scores, labels)(scores)[:, 1:] - expit(logits)).mean() < 0.015

    truth = softmax(logits := random.normal(0, 2, (5000, 3)), axis=1)
    labels = (random.random((5000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    scores = [logits / 5 + [1, 0, -2]]
    assert np.abs(Calibration.fit(scores, labels)(scores) - truth).mean() < 0.015
