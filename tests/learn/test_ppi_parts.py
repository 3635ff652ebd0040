"""The solver, walks, splits and sampler against independent statements of what they should give."""

import numpy as np
import pytest
from learn.networks import pairs, proteins
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from pssmkit import ProfileSet, PssmkitError, extract
from pssmkit.align.homology import Homology
from pssmkit.learn import PairSplit
from pssmkit.learn.edges import Edges, PairedDots
from pssmkit.learn.estimators.matrix import Block
from pssmkit.learn.estimators.pairs import smo, walks
from pssmkit.learn.estimators.pairs.negatives import Sampler
from pssmkit.learn.estimators.pairs.plain import SvmFitter
from pssmkit.learn.estimators.pairs.training import Training
from pssmkit.learn.estimators.pairs.walks import LongWalks, Walks
from pssmkit.learn.folds import protein_folds


def random_edges(count=40, rows=300, seed=0):
    random = np.random.default_rng(seed)
    return Edges(count, *random.integers(count, size=(2, rows)), random.integers(2, size=rows))


@pytest.mark.parametrize(("symmetric", "cache"), [(False, 1 << 20), (True, 1 << 20), (False, 3000)])
def test_factorised_svm_matches_svc_on_concatenated_vectors(symmetric, cache, monkeypatch):
    monkeypatch.setattr(smo, "_CACHE_CELLS", cache)
    values = np.random.default_rng(0).normal(size=(40, 5))
    train, test = random_edges(), random_edges(seed=1)
    training = Training(values=values, blocks=[Block("X", "table", slice(0, 5))], given=train)
    ours = SvmFitter(training, symmetric).fit(train, (0.7, 8.0)).decide(values, test.a, test.b)

    scaled = (values - values.mean(axis=0)) / values.std(axis=0)
    a, b, labels, cost = train.a, train.b, train.labels, 8.0
    if symmetric:  # the same as training on both orders, each at half the cost
        a, b, labels, cost = np.r_[a, b], np.r_[b, a], np.r_[labels, labels], 4.0
    peer = SVC(C=cost, gamma=0.7 / 5).fit(np.hstack([scaled[a], scaled[b]]), labels)
    assert np.allclose(ours, peer.decision_function(np.hstack([scaled[test.a], scaled[test.b]])), atol=0.01)


def test_walks_are_entries_of_matrix_products():
    dense = [np.random.default_rng(k).random((90, 90)) for k in range(2)]
    dense = [matrix * (matrix > 0.97) for matrix in dense]
    edges = random_edges(90)
    two = [x @ z.T for x in dense for z in dense]
    three = [x @ y @ z.T for x in dense for y in dense for z in dense]
    found = Walks([sparse.csr_array(matrix) for matrix in dense]).count(edges.a, edges.b)
    assert np.allclose(found.T, [matrix[edges.a, edges.b] for matrix in two + three])

    link = dense[0] + dense[0].T
    link[3] = link[:, 3] = 0
    found = LongWalks(sparse.csr_array(link), range(4, 7)).count(edges.a, edges.b)
    assert np.allclose(found.T, [np.linalg.matrix_power(link, n)[edges.a, edges.b] for n in (4, 5, 6)])


def test_long_walks_to_a_bait_are_traced_from_it(monkeypatch):
    monkeypatch.setattr(walks, "_STEPS_WORTH_SAVING", 0)
    link = np.random.default_rng(0).random((90, 90))
    link = (link + link.T) * (link + link.T > 1.7)
    found = LongWalks(sparse.csr_array(link), range(4, 6)).count(np.arange(90), np.full(90, 7))
    assert np.allclose(found.T, [np.linalg.matrix_power(link, n)[:, 7] for n in (4, 5)])


@pytest.mark.parametrize("rows", [40, 3000])
def test_paired_dots_by_either_route(rows):
    left, right = np.random.default_rng(0).normal(size=(2, 200, 7))
    edges = random_edges(200, rows)
    assert np.allclose(
        PairedDots(edges.a, edges.b)(left, right), (left[edges.a] * right[edges.b]).sum(axis=1)
    )


def test_random_split_keeps_repeats_reversals_and_renamed_proteins_together():
    table = pairs()[["protein_a", "protein_b"]].to_numpy()
    renamed = np.char.replace(table.astype(str), "p", "q")
    profiles = ProfileSet([*proteins(), *(each.replace(id="q" + each.id[1:]) for each in proteins())])
    rows = np.vstack([table, table[:, ::-1], renamed])
    tested = []
    for train, test in PairSplit("random", profiles=profiles).split(rows):
        assert not set(train % len(table)) & set(test % len(table))
        tested += test.tolist()
    assert sorted(tested) == list(range(len(rows)))


def test_protein_split_shares_no_protein_and_works_in_scikit_learn():
    table = pairs()
    ends = table[["protein_a", "protein_b"]].to_numpy()
    for train, test in PairSplit("protein", 3).split(table):
        assert not set(ends[train].ravel()) & set(ends[test].ravel())
    values = extract(proteins(), "aac_pssm", pairs=table, encoding="difference").values
    scores = cross_val_score(
        LogisticRegression(), values, table["label"], cv=PairSplit(n_splits=3, pairs=table)
    )
    assert len(scores) == 3 and scores.min() > 0.8
    with pytest.raises(PssmkitError, match="is empty"):
        PairSplit("protein", 20).split(table[:20])


def test_cluster_split_trains_on_no_homologue_of_a_tested_protein():
    edges = random_edges(60, 900)
    chain = np.array([(k, k + 1) for k in range(35)] + [(40, 50)])  # one family is larger than a fold
    for fold in protein_folds(edges, 3, 0, Homology(60, chain)):
        trained, tested = edges[fold.train].seen, edges[fold.test].seen
        assert trained.any() and tested.any() and not (trained & tested).any()
        assert not (trained[chain] & tested[chain[:, ::-1]]).any()


def test_self_pairs_are_not_favoured_by_the_protein_split():
    edges = random_edges(2000, 4000)
    edges = Edges(2000, edges.a, np.where(np.arange(4000) < 2000, edges.a, edges.b), edges.labels)
    tested = np.concatenate([fold.test for fold in protein_folds(edges, 5, 0)])
    assert (tested < 2000).mean() == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("balanced", [True, False])
def test_sampled_negatives_are_new_distinct_seeded_and_balanced_on_request(balanced):
    random = np.random.default_rng(0)
    a, b = (200 * random.random((2, 500)) ** 1.5).astype(int)
    positives = Edges(200, a, b, np.ones(500, np.int8)).distinct()
    sampler = Sampler(balanced, 2, positives.keys)
    drawn, again, other = (sampler.complete(positives, np.random.default_rng(seed)) for seed in (1, 1, 2))
    negatives = drawn[drawn.labels == 0]
    assert len(set(drawn.keys)) == len(drawn) == 3 * len(positives)
    assert (negatives.a != negatives.b).all()
    assert (negatives.degrees[0] == 2 * positives.degrees[1]).all() == balanced
    assert (drawn.keys == again.keys).all() and (drawn.keys != other.keys).any()
