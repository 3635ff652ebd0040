"""Our estimators inside scikit-learn, and scikit-learn's inside ours."""

import numpy as np
import pytest
from learn.jobs import job
from learn.networks import pairs, proteins
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import pssmkit
from pssmkit.learn import (
    DescriptorTransformer,
    Method,
    PairClassifier,
    PairSplit,
    ProfileClassifier,
    ProfileRegressor,
    save_model,
)


def test_the_classifier_works_in_a_pipeline_and_a_search():
    task = job("protein classes")
    names = np.where(task.table.label, "rich", "poor")
    pipeline = make_pipeline(DescriptorTransformer("aac_pssm"), ProfileClassifier())
    search = GridSearchCV(pipeline, {"profileclassifier__classifier": [None, "logistic"]}, cv=2)
    assert search.fit(task.profiles, names).best_score_ > 0.8
    assert set(search.predict(task.profiles)) == {"rich", "poor"}


def test_intervals_hold_nine_in_ten_and_widen_with_the_noise():
    random = np.random.default_rng(0)
    values = random.uniform(size=(4000, 2))
    labels = 50 + 10 * values[:, 0] + random.normal(size=4000) * (0.2 + values[:, 0])
    model = clone(ProfileRegressor("logistic")).fit(values[:2000], labels[:2000])
    lower, upper = model.predict_interval(values[2000:]).T
    inside, noisy = (lower <= labels[2000:]) & (labels[2000:] <= upper), values[2000:, 0] > 0.5
    assert (inside[noisy].mean(), inside[~noisy].mean()) == pytest.approx((0.9, 0.9), abs=0.03)
    assert (upper - lower)[noisy].mean() > 1.7 * (upper - lower)[~noisy].mean()
    assert model.predict(values[2000:]) == pytest.approx(50 + 10 * values[2000:, 0], abs=0.4)


def test_the_pair_classifier_takes_what_extract_gives():
    table = pairs(60, 400)
    values = pssmkit.extract(proteins(), "aac_pssm", pairs=table).values
    model = PairClassifier(Method(classifier="svm", cost=4, gamma=0.5))
    assert cross_val_score(model, values, table.label, cv=PairSplit("protein", 2, pairs=table)).min() > 0.8


@pytest.mark.parametrize(
    ("kind", "estimator"),
    [
        ("pairs", KNeighborsClassifier()),
        ("protein classes", GaussianNB()),
        ("protein labels", GaussianNB()),
        ("protein numbers", LinearRegression()),
    ],
)
def test_evaluate_takes_the_users_own_estimator(kind, estimator, tmp_path):
    options = {"classifier": estimator, "descriptors": "aac_pssm", "split": "random"}
    (result,) = job(kind).evaluate(folds=3, **options).results
    assert result.mean[result.target.headline[0]] > 0.7
    assert not hasattr(estimator, "n_features_in_")
    with pytest.raises(pssmkit.PssmkitError, match="estimator of your own"):
        save_model(job(kind).train(**options), tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_classifier_is_refused_for_numbers():
    with pytest.raises(pssmkit.PssmkitError, match="need a scikit-learn regressor") as caught:
        job("protein numbers").train(classifier=GaussianNB())
    assert caught.value.field == "classifier"


@pytest.mark.parametrize("name", ["svm", "logistic", "boosting", "forest", "extra_trees", "bagging"])
def test_every_named_learner_has_a_regressor(name):
    values = np.random.default_rng(0).normal(size=(400, 3))
    labels = 1e6 + 1e3 * values[:, 0]
    assert ProfileRegressor(name).fit(values[:300], labels[:300]).score(values[300:], labels[300:]) > 0.8
