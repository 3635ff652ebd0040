import numpy as np
import pytest
from sklearn import metrics as peer

from pssmkit import Profile, PssmkitError
from pssmkit.learn.folds import assign_folds
from pssmkit.learn.identity import find_copies, fingerprints, first_copies
from pssmkit.learn.metrics import measure_classes as measure


@pytest.mark.parametrize("classes", [2, 4])
def test_measures_match_scikit_learn(classes):
    random = np.random.default_rng(classes)
    labels = random.integers(classes, size=300)
    votes = random.integers(1, 5, (300, classes)) + np.eye(classes)[labels]  # many ties
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    predicted = probabilities.argmax(axis=1)
    average = "binary" if classes == 2 else "macro"
    truth, scores = (
        (labels, probabilities[:, 1]) if classes == 2 else (np.eye(classes)[labels], probabilities)
    )
    expected = {
        "accuracy": peer.accuracy_score(labels, predicted),
        "sensitivity": peer.recall_score(labels, predicted, average=average),
        "precision": peer.precision_score(labels, predicted, average=average),
        "f1": peer.f1_score(labels, predicted, average=average),
        "balanced_accuracy": peer.balanced_accuracy_score(labels, predicted),
        "mcc": peer.matthews_corrcoef(labels, predicted),
        "auroc": peer.roc_auc_score(truth, scores),
        "auprc": peer.average_precision_score(truth, scores),
        "brier": peer.brier_score_loss(labels, scores),
    }
    found = measure(labels, probabilities)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_one_class_leaves_rankings_undefined():
    found = measure(np.ones(4, int), np.tile([0.2, 0.8], (4, 1)))
    assert (found["accuracy"], found["auroc"], found["specificity"]) == (1, None, None)


def test_folds_keep_groups_whole_and_labels_even():
    random = np.random.default_rng(0)
    groups, labels = random.integers(300, size=1000), random.choice(3, 1000, p=[0.7, 0.25, 0.05])
    fold = assign_folds(groups, 5, 0, labels)
    assert all(len(set(fold[groups == group])) == 1 for group in set(groups))
    for label in range(3):
        assert np.ptp(np.bincount(fold[labels == label])) <= 3
    assert (fold != assign_folds(groups, 5, 1, labels)).any()


def test_too_few_groups_are_explained():
    with pytest.raises(PssmkitError, match="only 3 proteins, too few for 5 folds"):
        assign_folds(np.arange(3), 5, 0, rows="proteins")


def test_a_protein_is_known_by_its_sequence_or_else_its_scores():
    zeros, ones = np.zeros((3, 20)), np.ones((3, 20))
    proteins = [
        (zeros, "ACD"),
        (ones, "ACD"),
        (zeros, "ACE"),
        (zeros, None),
        (2 * ones, None),
        (2 * ones, None),
    ]
    prints = fingerprints(Profile(scores, sequence=sequence) for scores, sequence in proteins)
    assert first_copies(prints).tolist() == [0, 0, 2, 0, 4, 4]
    new = fingerprints([Profile(2 * ones, sequence="WWW"), Profile(zeros, sequence="WWW")])
    assert find_copies(new, prints[[0, 2, 4]]).tolist() == [2, -1]
