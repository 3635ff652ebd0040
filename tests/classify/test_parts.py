"""The closed forms and the alignments, against the slow and plain ways to the same numbers."""

import math

import numpy as np
import pytest
from classify.synthetic import families
from sklearn.kernel_ridge import KernelRidge

import pssmkit
from pssmkit.align.exhaustive import CEILING, aligned_letters, best_segments
from pssmkit.core.alphabet import AMINO_ACIDS, BACKGROUND
from pssmkit.learn.estimators import fusion
from pssmkit.learn.estimators.hits import Hits
from pssmkit.learn.estimators.matrix import Block
from pssmkit.learn.estimators.members import thinned
from pssmkit.learn.estimators.votes import Votes
from pssmkit.learn.samples import Samples
from pssmkit.learn.targets import Classes
from pssmkit.options import Compute

ONE_CORE = Compute(workers=1)


def problem(rows, classes=2, seed=0):
    """Two blocks of columns, of which only the first tells the label."""
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    values = random.normal(size=(rows, 24)).astype(np.float32)
    values[np.arange(rows), labels] += 2.5
    return (
        values,
        [slice(0, 4), slice(4, 24)],
        labels,
        random.uniform(0.5, 2, rows),
        random.integers(rows // 2, size=rows),
    )


def fit_fusion(values, blocks, labels, weights, groups, seed):
    named = [Block(str(k), "table", columns) for k, columns in enumerate(blocks)]
    targets = Classes(list(map(str, np.unique(labels)))).encode(labels)
    return fusion.fit_fusion(values, named, targets, weights, groups, seed)


@pytest.mark.parametrize("outputs", [1, 3])
def test_held_out_loss_and_gradient_match_refitting(outputs):
    values, blocks, _, weights, groups = problem(30)
    kernels = np.array([np.exp(-np.square(values[:, None, b] - values[:, b]).mean(axis=2)) for b in blocks])
    targets = np.sign(values[:, :outputs]).astype(float)

    def by_refitting(logs):
        kernel, total = np.tensordot(np.exp(logs[:2]), kernels, 1) + 1, 0
        for group in set(groups):
            out = groups == group
            model = KernelRidge(alpha=np.exp(logs[2]), kernel="precomputed")
            model.fit(kernel[~out][:, ~out], targets[~out], sample_weight=weights[~out])
            total += (
                weights[out] @ np.square(targets[out] - model.predict(kernel[out][:, ~out])).sum(axis=1) / 2
            )
        return total

    logs = np.array([0.2, -0.7, -1.0])
    loss, gradient = fusion.held_out_loss(logs, kernels, targets, weights, groups)
    assert loss == pytest.approx(by_refitting(logs), rel=1e-4)
    slopes = [(by_refitting(logs + step) - by_refitting(logs - step)) / 2e-3 for step in np.eye(3) / 1e3]
    assert gradient == pytest.approx(slopes, abs=2e-3)


def test_held_out_scores_do_not_depend_on_the_labels_of_their_own_group(monkeypatch):
    monkeypatch.setattr(fusion, "_tune", lambda *_: (np.array([0.5, 0.5]), 0.3))
    values, blocks, labels, weights, groups = problem(30)
    own = groups == groups[0]
    first, second = (
        fit_fusion(values, blocks, each, weights, groups, 0)[1] for each in (labels, labels ^ own)
    )
    assert first[own] == pytest.approx(second[own]) and first[~own] != pytest.approx(second[~own])


@pytest.mark.parametrize("classes", [2, 3])
def test_fusion_prefers_the_telling_block_and_landmarks_change_little(classes, monkeypatch):
    new, _, truth, _, _ = problem(300, classes, seed=1)
    exact, held_out, shares = fit_fusion(*problem(300, classes), 0)
    assert shares["0"] > 0.7
    for limit in ("MAX_EXACT_ROWS", "_LANDMARKS", "_TUNING_ROWS"):
        monkeypatch.setattr(fusion, limit, 150)
    rough, roughly_held_out, _ = fit_fusion(*problem(300, classes), 0)
    assert len(rough.linear.weights) == 150
    assert np.corrcoef(exact.decide(new).ravel(), rough.decide(new).ravel())[0, 1] > 0.97
    assert np.corrcoef(held_out.ravel(), roughly_held_out.ravel())[0, 1] > 0.95
    scores = rough.decide(new)
    assert np.mean((scores.argmax(axis=1) if classes > 2 else scores[:, 0] > 0) == truth) > 0.85


def test_best_segments_match_plain_loops():
    random = np.random.default_rng(0)
    profiles = [random.integers(-6, 8, (length, 20)).astype(np.int8) for length in (1, 70, 33)]
    sequences = [random.integers(20, size=9), profiles[1].argmax(axis=1), profiles[2].argmax(axis=1)[5:14]]
    columns = np.vstack(
        [part for p in profiles for part in (p, np.full((1, 20), -CEILING, np.int8))]
    ).T.copy()
    found = best_segments(
        columns,
        np.array([0, 2, 73, 107]),
        np.concatenate(sequences).astype(np.int8),
        np.array([0, 9, 79, 88]),
    )
    for p, scores in enumerate(profiles):
        for s, letters in enumerate(sequences):
            best = 0
            for i in range(len(scores)):
                for j in range(len(letters)):
                    total = 0
                    for k in range(min(len(scores) - i, len(letters) - j)):
                        total += int(scores[i + k, letters[j + k]])
                        best = max(best, total)
            assert found[p, s] == min(best, CEILING)


def test_alignment_crosses_an_insertion_and_a_deletion():
    letters = np.tile(np.arange(19), 3)[np.random.default_rng(0).permutation(57)].astype(np.int8)
    expected = [-1, -1, *range(3, 20), -1, -1, -1, *range(20, 35), *range(39, 57), -1]
    scores = np.full((len(expected), 20), -4, np.int8)
    for row, partner in enumerate(expected):
        scores[row, letters[partner] if partner >= 0 else 19] = 6
    assert aligned_letters(scores, letters).tolist() == expected


def test_relatives_are_the_family_whatever_stands_beside_them():
    profiles, _ = families(6, 3, bias=1)
    hits, family = Hits(Samples.every(profiles)), np.arange(18) // 3
    votes, to_others = Votes.fit(hits, np.zeros((18, 1)), ONE_CORE)
    links = votes.references.links(hits, ONE_CORE).toarray()
    assert np.array_equal(links > 0.25, family[:, None] == family)
    assert np.array_equal(to_others.toarray(), links * (1 - np.eye(18)))
    for each in (hits, hits.found_ahead([np.arange(9), np.arange(6, 18)], ONE_CORE)):
        assert np.array_equal(votes.references.links(each.take([7]), ONE_CORE).toarray()[0], links[7])


def test_thinning_keeps_rare_classes_and_the_total_weight_of_each():
    labels = np.repeat([0, 1, 2], [20_000, 400, 1])
    weights = np.bincount(labels)[labels] ** -0.5
    kept, made_up = thinned(labels, weights, 4000, 0)
    assert len(kept) in (4000, 4001) and np.bincount(labels[kept])[1:].tolist() == [400, 1]
    shares = np.bincount(labels[kept], made_up) / made_up.sum()
    assert shares == pytest.approx(np.bincount(labels, weights) / weights.sum(), rel=0.03)


@pytest.mark.parametrize("length", [1, 40])
def test_residue_descriptors_match_plain_loops(length):
    profile = families(1)[0][0].cut(1, length)
    groups = ["AVILMFWC", "KR", "DE", "FWY", "STNQ", "AELMQKR", "VIYFWT", "C", "G", "P"]
    tracks = []
    for row in profile.scores.tolist():
        odds = [BACKGROUND[j] * 2 ** (row[j] / 2) for j in range(20)]
        q = [value / sum(odds) for value in odds]
        tracks.append([sum(q[AMINO_ACIDS.index(letter)] for letter in group) for group in groups])
        tracks[-1] += [
            -sum(x * math.log2(x) for x in q),
            sum(q[j] * math.log2(q[j] / BACKGROUND[j]) for j in range(20)),
        ]
        tracks[-1] += [sum(row) / 20, max(row)]
    means = np.mean(tracks, axis=0)
    found = pssmkit.extract([profile], ["residue_summary", "sequence_window:window=3"]).values
    for i in range(length):
        expected = []
        for j in range(i - 4, i + 5):
            expected += list(tracks[j] - means) if 0 <= j < length else [0] * 14
        for reach in (3, 8, 25):
            expected += list(
                np.mean([tracks[j] for j in range(length) if abs(i - j) <= reach], axis=0) - means
            )
        ends = [math.log(i + 1), math.log(length - i)]
        expected += [*means, math.log(length), *ends, min(ends), i / length]
        expected += [
            float(f"-{profile.sequence}-"[i + k] == letter) for k in range(3) for letter in AMINO_ACIDS
        ]
        assert found[i] == pytest.approx(expected, abs=1e-9)
