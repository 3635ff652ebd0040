"""The stages against plain loops and their defining equations."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pssmkit.align.composition import Scaling, adjusted_matrices
from pssmkit.align.gapped import extend_seeds
from pssmkit.align.letters import END, PAGE, gather, pack
from pssmkit.align.probes import BLAST_SHAPE, blast_probe
from pssmkit.align.query import Query
from pssmkit.align.seeds import SCORE, find_seeds
from pssmkit.align.similar import similar_words
from pssmkit.align.words import index_words
from pssmkit.core.alphabet import AMINO_ACIDS
from pssmkit.msa.pssm import Estimate
from pssmkit.msa.tables import BLOSUM_BACKGROUND, LAMBDA, RATIOS

seeds = st.integers(0, 10**6)


def test_no_sequence_straddles_a_page():
    lengths = np.array([PAGE - 3, 1, PAGE - 5, 5, PAGE - 8, 3])
    letters, starts = gather(np.zeros(PAGE, np.uint8), np.zeros(6, np.int64), lengths)
    assert starts.tolist() == [1, PAGE + 1, PAGE + 3, 2 * PAGE + 1, 3 * PAGE + 1, 4 * PAGE - 6]
    assert np.count_nonzero(letters != END) == lengths.sum()


@given(seeds, st.booleans())
def test_every_word_is_filed_under_its_letters(seed, masked_too):
    letters = np.random.default_rng(seed).choice([0, 1, 19, 23, END, 33], 5000).astype(np.uint8)
    index = index_words(letters, (0, 1, 3), masked_too=masked_too)
    expected = {}
    for at in range(len(letters) - 3):
        a, b, c = (int(letters[at + offset]) % (32 if masked_too else 64) for offset in (0, 1, 3))
        if max(a, b, c) < 20:
            expected.setdefault(400 * a + 20 * b + c, []).append(at)
    filed = {w: index.positions[index.bounds[w] : index.bounds[w + 1]].tolist() for w in range(8000)}
    assert {word: positions for word, positions in filed.items() if positions} == expected


@given(seeds, st.integers(5, 25))
def test_similar_words_are_those_that_reach_the_threshold(seed, threshold):
    scores = np.random.default_rng(seed).integers(-6, 8, (4, 20)).astype(np.int8)
    work = np.empty((8, 1 << 14), np.uint32)
    count = similar_words(scores, np.array([0, 1, 3]), threshold, work)
    totals = map(sum, product(*scores[[0, 1, 3]].tolist()))
    assert sorted(work[0, :count]) == [word for word, total in enumerate(totals) if total >= threshold]


def smith_waterman(scores, letters):
    best, above, down = 0, [0] * (len(letters) + 1), [-99] * (len(letters) + 1)
    for row in scores.tolist():
        here, across = [0], -99
        for j, letter in enumerate(letters, 1):
            down[j], across = max(down[j] - 1, above[j] - 12), max(across - 1, here[-1] - 12)
            here.append(max(0, above[j - 1] + row[letter], down[j], across))
        best, above = max(best, *here), here
    return best


@given(seeds, st.integers(1, 18), st.integers(1, 18))
def test_a_clear_homologue_gets_the_best_local_score(seed, deleted, inserted):
    random = np.random.default_rng(seed)
    ours = random.integers(20, size=150)
    theirs = np.where(random.random(150) < 0.15, random.integers(20, size=150), ours)
    theirs = np.r_[theirs[3:45], theirs[45 + deleted : 105], random.integers(20, size=inserted), theirs[105:]]
    sequence, subject = ("".join(AMINO_ACIDS[k] for k in codes) for codes in (ours, theirs))
    scores, letters = Query(Estimate(sequence), 1000).scores, pack([subject])[0]
    found = find_seeds(index_words(letters, BLAST_SHAPE, masked_too=True), blast_probe(scores, 41))
    assert extend_seeds(letters, scores, found, 0, 10)[:, SCORE].max() == smith_waterman(
        scores, theirs.tolist()
    )


@given(seeds)
def test_an_adjusted_matrix_has_both_compositions_and_the_set_entropy(seed):
    ours, theirs = np.random.default_rng(seed).dirichlet(20 * BLOSUM_BACKGROUND + 1, 2)
    logs = LAMBDA * adjusted_matrices(ours, theirs[None])[0]
    targets = np.outer(ours, theirs) * np.exp(logs)
    assert targets.sum(axis=1) == pytest.approx(ours, abs=1e-4)
    assert targets.sum(axis=0) == pytest.approx(theirs, abs=1e-4)
    assert (targets * logs).sum() == pytest.approx(0.44, abs=1e-3)


def test_a_scaling_factor_gives_the_subjects_lambda():
    scores = np.log(RATIOS[[11, 6] * 5 + list(range(20))]) / LAMBDA
    rich_in = np.isin(np.arange(20), [6, 11])
    compositions = np.array([BLOSUM_BACKGROUND + extra * rich_in for extra in (-0.03, 0.05, 5)])
    compositions /= compositions.sum(axis=1, keepdims=True)
    poor, rich, extreme = Scaling(scores, LAMBDA).factors(compositions)
    assert (poor, extreme) == (pytest.approx(1), 0.5)
    assert 0.6 < rich < 0.95
    assert np.exp(rich * LAMBDA * scores).mean(axis=0) @ compositions[1] == pytest.approx(1, abs=1e-4)
