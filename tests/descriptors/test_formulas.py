"""Plain-loop and library versions of what the reference values do not reach."""

import math

import numpy as np
import pytest
import scipy.fft
import scipy.linalg
import scipy.stats
from samples import AA, random_profile

from pssmkit import Profile, extract
from pssmkit.core.alphabet import BACKGROUND


def values(profile, spec):
    return extract(profile, spec).values[0]


def test_trigrams_across_several_stretches():
    profile = random_profile(4100)
    s = profile.scores
    expected = np.einsum("ia,ib,ic->abc", s[:-2], s[1:-1], s[2:], optimize=True)
    np.testing.assert_array_equal(values(profile, "tri_gram_pssm:scale=raw"), expected.ravel())


def test_cosine_transform_of_a_long_protein():
    profile = random_profile(5000)
    expected = scipy.fft.dctn(profile.scores, norm="ortho")[:20].ravel()
    np.testing.assert_allclose(values(profile, "dct_pssm:scale=raw"), expected, atol=1e-9)


def test_singular_values_of_a_matrix_of_low_rank():
    scores = np.tile(random_profile(3).scores, (20, 1))
    np.testing.assert_allclose(
        values(Profile(scores), "svd_pssm:scale=raw"), scipy.linalg.svdvals(scores), atol=1e-10
    )


def test_grey_model_of_a_constant_column_is_the_minimum_norm_solution():
    profile = random_profile(40)
    scores = profile.scores
    scores[:, 0] = 3
    scores[:, 1] = [5] + [2] * 39
    fitted = values(profile.replace(scores=scores), "grey_pssm_pseaac:scale=raw")[40:].reshape(20, 3)
    for j in range(3):
        p = scores[:, j]
        design = [[-p[i], -(p[:i].sum() + p[i] / 2), 1] for i in range(1, 40)]
        expected = scipy.linalg.pinv(design) @ np.diff(p) * profile.sequence.count(AA[j]) / 40
        np.testing.assert_allclose(fitted[j], expected, atol=1e-10)


@pytest.mark.parametrize("length", [16, 17, 32, 33])
def test_wavelets_of_short_proteins_wrap_around(length):
    g = [-0.07576571478935668, -0.02963552764596039, 0.49761866763256290, 0.80373875180538600]
    g += [0.29785779560560505, -0.09921954357695636, -0.01260396726226383, 0.03222310060407815]
    h = [(-1) ** n * g[7 - n] for n in range(8)]
    profile = random_profile(length)
    x, pool = [*profile.scores[:, 3], *[0] * (2 ** math.ceil(math.log2(length)) - length)], []
    for level in range(1, 5):
        details, x = (
            [sum(f[n] * x[(2 * t + 1 - n) % len(x)] for n in range(8)) for t in range(len(x) // 2)]
            for f in (h, g)
        )
        pool += details[: length >> level]
    pool += x
    expected = [min(pool), max(pool), np.mean(pool), np.std(pool, ddof=1)]
    np.testing.assert_allclose(values(profile, "dwt_pssm:scale=raw")[12:16], expected)


def test_moran_and_geary_are_zero_for_a_constant_column():
    scores = random_profile(70).scores
    scores[:, 5] = -3
    parts = values(Profile(scores), "mbmgac_pssm")[20:].reshape(3, 9, 20)
    assert not parts[1:, :, 5].any()
    assert parts[1:, :, 6].all()


def test_fractional_scores_are_not_rounded():
    scores = random_profile(30).scores + 0.25
    np.testing.assert_allclose(
        values(Profile(scores), "aac_pssm:scale=logistic"), scipy.special.expit(scores).mean(0)
    )


def test_conservation():
    profile = random_profile(12)
    shares = BACKGROUND * 2 ** (profile.scores / 2)
    expected = [[scipy.stats.entropy(q, base=2), scipy.stats.entropy(q, BACKGROUND, base=2)] for q in shares]
    np.testing.assert_allclose(extract(profile, "conservation").values, expected)
    observed = extract(profile, "conservation:scale=frequency").values[:, 0]
    np.testing.assert_allclose(observed, scipy.stats.entropy(profile.percentages / 100, base=2, axis=1))


def test_mutation_scores():
    profile = random_profile(5).replace(sequence="MKXAV")
    features = extract(profile, "mutation_score")
    assert len(features) == 4 * 19
    for name, row in zip(features.keys["mutation"], features.values, strict=True):
        wild_type, mutant = (
            profile.scores[int(name[1:-1]) - 1, AA.index(letter)] for letter in (name[0], name[-1])
        )
        assert list(row) == [wild_type, mutant, mutant - wild_type]


@pytest.mark.parametrize("width", [1, 4, 5, 21])
def test_windows_are_padded_with_zeros(width):
    profile = random_profile(7)
    expected = [
        [
            profile.scores[i, j] if 0 <= i < 7 else 0
            for i in range(at - width // 2, at - width // 2 + width)
            for j in range(20)
        ]
        for at in range(7)
    ]
    np.testing.assert_array_equal(extract(profile, f"pssm_window:window={width},scale=raw").values, expected)


@pytest.mark.parametrize("length", [131_071, 140_000])
def test_products_of_whole_scores_do_not_overflow(length):
    scores = np.full((length, 20), -128)
    scores[::500] = 127
    centred = scores[:, 0] - scores[:, 0].mean()
    found = extract([Profile(scores)], "pssm_cc:max_lag=1").values
    assert np.allclose(found, centred[:-1] @ centred[1:] / (length - 1))
