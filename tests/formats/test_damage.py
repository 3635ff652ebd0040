"""Write-then-read is the identity, and a cut is never taken for the end."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import AA, FORMATS, assert_same_profile, random_profile

from pssmkit import Origin, PssmkitError, read_profiles, write_profiles
from pssmkit.formats import psiblast_ascii
from pssmkit.formats.document import Document

ids = st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=15
) | st.sampled_from(["sp|P12345|NAME", "../up", "a.pssm", "NUL", ".hidden", "-rf", "100%25", "a b", "$(ls)"])
profiles = st.builds(random_profile, st.integers(1, 40), st.integers(0, 99), ids, st.just(AA + "XUB*"))


@given(profiles, st.sampled_from(["pssms/", "all.profiles"]))
def test_round_trip(tmp_path_factory, profile, name):
    path = f"{tmp_path_factory.mktemp('trip')}/{name}"
    write_profiles([profile], path)
    (again,) = read_profiles(path)
    assert_same_profile(again, profile)


def test_a_store_keeps_fractions_and_origin(tmp_path):
    origin = Origin(engine="hmmer", engine_version="3.4", database="x.fasta", iterations=3, evalue=0.001)
    profile = random_profile(9).replace(scores=np.full((9, 20), 1 / 3), origin=origin, hits=0, depth=0.0)
    write_profiles([profile], tmp_path / "x.profiles")
    again = read_profiles(tmp_path / "x.profiles")[0]
    assert_same_profile(again, profile)
    assert (again.origin, again.no_hits) == (origin, True)


def test_written_rows_are_psiblasts_own():
    original = (FORMATS / "blastplus_4wide.pssm").read_bytes()
    written = psiblast_ascii.render(read_profiles(FORMATS / "blastplus_4wide.pssm")[0])
    assert written.splitlines()[:-4] == original.splitlines()[:-4]


@pytest.mark.parametrize("name", ["glued_negatives", "blastpgp_minus_I", "inf_nan_in_weight_column", "crlf"])
def test_the_scanner_is_the_same_compiled_or_not(name, monkeypatch):
    results = []
    for budget in (0, 10**9):
        monkeypatch.setattr(psiblast_ascii, "_uncompiled_bytes_left", budget)
        results += read_profiles(FORMATS / f"{name}.pssm")
    assert_same_profile(*results)


def test_a_cut_inside_a_row_is_never_taken_for_the_end():
    data = (FORMATS / "blastplus_3wide.pssm").read_bytes()
    start = data.index(b"   31 R")
    for cut in range(start + 4, data.index(b"\n", start)):
        with pytest.raises(PssmkitError):
            list(psiblast_ascii.read(Document("x", data[:cut])))
