"""Matrices that are not what they are taken for, and profiles paired with the wrong protein."""

import numpy as np
import pytest
from samples import AA, FORMATS, PSSMS, lifelike_profile, random_profile

from pssmkit import Origin, Profile, PssmkitError, extract, read_profiles, write_profiles
from pssmkit.formats import pairing
from pssmkit.formats.soundness import find_flaw
from pssmkit.learn.recipe import Recipe, check_training_origins

REAL = read_profiles(PSSMS / "K4C955.pssm")[0]
SHUFFLED = np.random.default_rng(0).permutation(20)
DAMAGE = {
    "sigmoid": (lambda x: 1 / (1 + np.exp(-x)), "between 0 and 1"),
    "shifted": (lambda x: x - x.min(), "none of its values is negative"),
    "tanh": (np.tanh, "between -1 and 1"),
    "standardised": (lambda x: (x - x.mean(axis=0)) / x.std(axis=0), "standardised"),
    "hundredths": (lambda x: x * 100 // 2, "spread much more"),
    "shrunk": (lambda x: x / 4, "spread much less"),
    "negated": (lambda x: -x, "wrong sign"),
    "alphabetical": (lambda x: x[:, np.argsort(list(AA))], "order ACDEFG"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_files_are_refused_and_arrays_warned_of(name, tmp_path, caplog):
    change, cause = DAMAGE[name]
    np.save(tmp_path / "a.npy", change(REAL.scores))
    np.savetxt(tmp_path / "a.txt", change(REAL.scores))
    for file in ("a.npy", "a.txt"):
        with pytest.raises(PssmkitError, match=f"{file}.*{cause}"):
            read_profiles(tmp_path / file)
    extract([Profile(change(REAL.scores))], "aac_pssm")
    assert cause in caplog.text


def test_residues_show_any_other_order():
    profile = lifelike_profile(150)
    for order in (SHUFFLED, [AA.index(letter) for letter in "ARNDCEQGHILKMFPSTWYV"]):
        with pytest.raises(PssmkitError, match="other columns"):
            read_profiles(Profile(profile.scores[:, order]), {"protein": profile.sequence})


def test_a_transposed_square_is_put_right(tmp_path):
    np.save(tmp_path / "a.npy", REAL.scores[:20].T)
    np.testing.assert_array_equal(read_profiles(tmp_path / "a.npy")[0].scores, REAL.scores[:20])


def test_constant_and_cut_matrices_are_named(tmp_path, caplog):
    np.savetxt(tmp_path / "blank.txt", np.zeros((30, 20)))
    read_profiles([tmp_path / "blank.txt", FORMATS / "no_footer.pssm", FORMATS / "rows_only_no_header.pssm"])
    constant, cut = caplog.messages
    assert constant.startswith("blank: ") and "constant" in constant
    assert "no_footer.pssm: " in cut and "cut short" in cut


def test_sound_matrices_pass_at_every_length():
    for whole in [*read_profiles(PSSMS), random_profile(200)]:
        for length in (1, 5, 9, 15, 40, len(whole)):
            assert find_flaw(whole.cut(1, min(length, len(whole))).replace(origin=Origin())) is None


def test_published_matrices_pass(shared):
    folder = shared / "data/ppi_sites"
    assert len(read_profiles(folder / "profiles.npz", folder / "proteins.fasta.gz")) == 422


def nameless(profiles):
    return [Profile(profile.scores, id=f"seq_{number}") for number, profile in enumerate(profiles, 1)]


@pytest.mark.parametrize("rivals", [3000, 2])
def test_numbered_profiles_find_their_sequences_in_any_order(rivals, monkeypatch):
    monkeypatch.setattr(pairing, "_MOST_RIVALS", rivals)
    truth = [lifelike_profile(15, seed, f"pep{chr(65 + seed)}") for seed in range(14)]
    paired = read_profiles(nameless(truth[::-1]), {profile.id: profile.sequence for profile in truth})
    for ours, theirs in zip(paired, truth, strict=True):
        assert ours.id == theirs.id
        np.testing.assert_array_equal(ours.scores, theirs.scores)


def test_without_evidence_the_order_is_not_trusted():
    noise = [random_profile(15, seed, name) for seed, name in enumerate("abc")]
    with pytest.raises(PssmkitError, match="order is not trusted"):
        read_profiles(nameless(noise), {profile.id: profile.sequence for profile in noise})
    variants = {"wild": REAL.sequence, "mutant": "W" + REAL.sequence[1:]}
    with pytest.raises(PssmkitError, match="order is not trusted"):
        read_profiles(nameless([REAL, REAL]), variants)


def test_mmseqs_keys_are_looked_up(tmp_path):
    block = (FORMATS / "mmseqs_4_profiles.txt").read_text().split("Query profile of sequence ")[1][1:]
    (tmp_path / "q.pssm").write_text("".join(f"Query profile of sequence {key}{block}" for key in (0, 1)))
    letters = read_profiles(tmp_path / "q.pssm")[0].consensus
    (tmp_path / "q.lookup").write_text("0\tmutant\t0\n1\twild\t0\n")
    variants = {"wild": letters, "mutant": "W" + letters[1:]}
    assert read_profiles(tmp_path / "q.pssm", variants).ids == ["wild", "mutant"]


def test_a_matrix_under_another_proteins_name():
    a, b = lifelike_profile(40, 1), lifelike_profile(40, 2)
    with pytest.raises(PssmkitError, match="no better than an unrelated"):
        read_profiles(Profile(a.scores, id="b"), {"b": b.sequence})


BUILT = Origin(engine="psiblast", database="a.fasta", database_fingerprint="aa", iterations=3)
OTHERS = [
    Origin(engine="hmmer", database="a.fasta", database_fingerprint="aa", iterations=3),
    Origin(engine="psiblast", database="b.fasta", database_fingerprint="bb", iterations=3),
    Origin(format="hhm"),
]


@pytest.mark.parametrize("other", [*OTHERS, Origin(format="psiblast_ascii"), Origin(format="npy")])
def test_mixed_origins_stop_training_and_are_warned_of(other, caplog):
    profiles = [REAL.replace(id="a", origin=BUILT), REAL.replace(id="b", origin=other)]
    with pytest.raises(PssmkitError, match=r"differ in their.*--force") as caught:
        check_training_origins(profiles, force=False)
    assert caught.value.field == "force"
    check_training_origins(profiles, force=True)
    caplog.clear()
    extract(profiles, "aac_pssm")
    assert "differ in their" in caplog.text


@pytest.mark.parametrize("other", OTHERS)
def test_one_unknown_origin_leaves_the_models_check_on(other):
    recipe = Recipe.record(["aac_pssm"], [REAL.replace(origin=BUILT), Profile(REAL.scores)], None)
    recipe.check([REAL.replace(origin=BUILT)])
    with pytest.raises(PssmkitError, match="built with another"):
        recipe.check([REAL.replace(origin=other)])


@pytest.mark.parametrize(
    "change",
    [*(change for change, _ in DAMAGE.values()), lambda x: x * 2, lambda x: x[:, SHUFFLED], np.zeros_like],
)
def test_a_model_refuses_matrices_unlike_its_own(change):
    recipe = Recipe.record(["aac_pssm"], read_profiles(PSSMS), None)
    recipe.check([Profile(REAL.scores), lifelike_profile(80)])
    with pytest.raises(PssmkitError, match=r"new: .*--force"):
        recipe.check([Profile(change(REAL.scores), id="new")])
    recipe.check([Profile(change(REAL.scores))], force=True)


def test_a_model_of_rescaled_arrays_takes_those_and_no_others():
    rescaled = Profile(np.tanh(REAL.scores))
    recipe = Recipe.record(["aac_pssm"], [rescaled], None)
    recipe.check([rescaled])
    with pytest.raises(PssmkitError, match="trained on rescaled"):
        recipe.check([REAL])


@pytest.mark.parametrize("origin", [BUILT, Origin(format="hhm"), Origin(engine="x", database="my db é")])
def test_ascii_files_keep_their_origin(origin, tmp_path):
    write_profiles([REAL.replace(origin=origin)], f"{tmp_path}/")
    assert read_profiles(tmp_path)[0].origin == origin
    (file,) = tmp_path.iterdir()
    assert len(file.read_text().splitlines()[3:-6]) == len(REAL)  # as other programs read it


def test_numbered_rows_without_psiblasts_title_are_checked_too(tmp_path):
    rows = zip(REAL.sequence, REAL.compact_scores[:, SHUFFLED].tolist(), strict=True)
    lines = [f"{n} {letter} {' '.join(map(str, row))}\n" for n, (letter, row) in enumerate(rows, 1)]
    (tmp_path / "a.pssm").write_text("".join(lines))
    with pytest.raises(PssmkitError, match="not in the order"):
        read_profiles(tmp_path / "a.pssm")
