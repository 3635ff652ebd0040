import numpy as np
import pytest

from pssmkit import Profile
from pssmkit.align.homology import Homology, find_homologues
from pssmkit.core.alphabet import AMINO_ACIDS, BACKGROUND
from pssmkit.options import Compute


def families(with_sequences):
    """Six families of three, about half identical and with a deletion, then six unrelated proteins."""
    random = np.random.default_rng(0)
    for family in range(12):
        root = random.choice(20, 150, p=BACKGROUND / BACKGROUND.sum())
        for _ in range(3 if family < 6 else 1):
            codes = np.where(random.random(150) < 0.27, random.integers(20, size=150), root)
            codes = np.delete(codes, random.integers(140) + np.arange(4))
            letters = "".join(AMINO_ACIDS[code] for code in codes)
            yield Profile(6 * np.eye(20)[codes] - 1, sequence=letters if with_sequences else None)


@pytest.mark.parametrize("with_sequences", [False, True])
def test_families_are_found(with_sequences):
    homology = find_homologues(families(with_sequences), Compute(workers=1))
    expected = [(3 * k + i, 3 * k + j) for k in range(6) for i, j in ((0, 1), (0, 2), (1, 2))]
    assert sorted(map(tuple, homology.links.tolist())) == expected
    assert len(set(homology.clusters())) == 12


def test_identical_peptides_are_linked():
    peptides = [Profile(np.zeros((len(letters), 20)), sequence=letters) for letters in ("AK", "WDE", "AK")]
    assert find_homologues(peptides).links.tolist() == [[0, 2]]


def test_a_chain_is_cut_at_its_weakest_link_and_relatives_bridge_the_cut():
    chain = Homology(6, np.array([[0, 1], [4, 5], [1, 2], [3, 4], [2, 3]]))
    clusters = chain.clusters(folds=2)
    assert (clusters == clusters[0]).tolist() == [True] * 3 + [False] * 3
    assert chain.relatives(clusters == clusters[0]).tolist() == [True] * 4 + [False] * 2


def random_letters(random, length):
    return "".join(random.choice(list(AMINO_ACIDS), length, p=BACKGROUND / BACKGROUND.sum()))


def profile_for(sequence, favoured=None):
    codes = [AMINO_ACIDS.index(letter) for letter in favoured or sequence]
    return Profile(5 * np.eye(20)[codes] - 1, sequence=sequence)


def test_similar_peptides_are_linked_however_biased():
    random = np.random.default_rng(1)
    peptides = ["KKLLKKLKKL", "GILGFVFTL", "KKLLKWLKKL", "GILGAVFTL", "SSGILGFVFTLTVP"]
    peptides += [random_letters(random, 12) for _ in range(200)]
    links = find_homologues(map(profile_for, peptides), Compute(workers=1)).links
    assert sorted(links.tolist()) == [[0, 2], [1, 3], [1, 4], [3, 4]]


def test_profiles_link_unlike_sequences_unless_they_share_only_a_bias():
    random = np.random.default_rng(2)
    family = random_letters(random, 80)
    favoured = [family, family, *("".join(random.choice(list("EK"), 80)) for _ in range(2)), None]
    profiles = [profile_for(random_letters(random, 80), each) for each in favoured]
    assert find_homologues(profiles, Compute(workers=1)).links.tolist() == [[0, 1]]


def test_links_depend_on_neither_order_nor_threads():
    profiles = list(families(True))
    forwards = find_homologues(profiles, Compute(workers=1)).links
    backwards = find_homologues(profiles[::-1], Compute(workers=2)).links
    assert np.array_equal(np.sort(len(profiles) - 1 - backwards), forwards)


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_proteins_have_no_links(count):
    assert find_homologues([profile_for("MKVLW")] * count).links.shape == (0, 2)
