import numpy as np
import pytest

from pssmkit import Profile, ProfileSet, PssmkitError

PROFILES = ProfileSet([Profile(np.full((2, 20), -3), id="a"), Profile(np.full((3, 20), 0.5), id="b")])


def test_scores_are_padded_with_zeros_that_the_mask_hides():
    scores, mask = PROFILES.padded()
    assert (scores.dtype, scores.shape, mask.dtype) == (np.float32, (2, 3, 20), bool)
    assert scores[:, :, 19].tolist() == [[-3, -3, 0], [0.5, 0.5, 0.5]]
    assert mask.tolist() == [[True, True, False], [True, True, True]]
    scores, mask = PROFILES[["a"]].padded(4, np.int8)
    assert (scores.dtype, scores[0, :, 0].tolist(), mask.sum()) == (np.int8, [-3, -3, 0, 0], 2)
    assert PROFILES[:0].padded()[0].shape == (0, 0, 20)


def test_nothing_is_cut_or_rounded():
    with pytest.raises(PssmkitError, match=r"more than 2 residues: b\."):
        PROFILES.padded(2)
    with pytest.raises(PssmkitError, match="int8 cannot hold"):
        PROFILES.padded(dtype="int8")
