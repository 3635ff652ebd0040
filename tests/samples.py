"""Where the test data is, and profiles made up for tests."""

from pathlib import Path

import numpy as np

from pssmkit import Profile
from pssmkit.msa.tables import RATIOS

DATA = Path(__file__).parent / "data"
FORMATS = DATA / "formats" / "generated"
PSSMS = DATA / "reference" / "inputs"
AA = "ARNDCQEGHILKMFPSTWYV"


def random_profile(length, seed=0, id="protein", letters=AA):
    random = np.random.default_rng(seed)
    return Profile(
        random.integers(-12, 10, (length, 20)),
        id=id,
        sequence="".join(random.choice(list(letters), length)),
        percentages=random.integers(0, 101, (length, 20)),
        information=random.integers(0, 400, length) / 100,
        relative_weight=random.integers(0, 1200, length) / 100,
    )


def assert_same_profile(ours, theirs):
    assert (ours.id, ours.sequence, ours.consensus) == (theirs.id, theirs.sequence, theirs.consensus)
    for name in ("scores", "percentages", "information", "relative_weight"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))


def lifelike_profile(length, seed=0, id="protein"):
    """BLOSUM62's rows for a random sequence, with some noise: what a shallow search gives."""
    random = np.random.default_rng(seed)
    codes = random.integers(0, 20, length)
    scores = 2 * np.log2(RATIOS[codes]) + random.normal(0, 0.4, (length, 20))
    return Profile(scores.round(), id=id, sequence="".join(AA[code] for code in codes))


def fasta_of(profiles):
    return "".join(f">{profile.id}\n{profile.sequence}\n" for profile in profiles)
