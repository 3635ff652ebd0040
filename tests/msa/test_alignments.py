"""Reading alignments, and telling them from sequences."""

import json

import numpy as np
import pytest
from samples import FORMATS, assert_same_profile

from pssmkit import PssmkitError, read_profiles
from pssmkit.formats import alignments
from pssmkit.formats.document import Document, read_document

QUERY = "MKAAELRKLTAEELKTKLVEQ"
FAMILY = f">query\n{QUERY}\n>one\nMKAKELKELG--ELKAKLAEQ\n>two\n--LKEFKKLNSAQITEKIDQL\n"
PEPTIDES = ">a\nMKAAELRKLTA\n>b\nWWCHYPGSTDE\n>c\nHHIVLMNQRST\n"


def read(text, name="p.a3m"):
    return list(alignments.read(Document(name, text.encode())))


def assert_counts_match(folder, prefix):
    expected = json.loads((folder / "expected.json").read_text())
    entries = {name: e for name, e in expected.items() if "n_sequences" in e and name.startswith(prefix)}
    assert len(entries) >= 2
    for name, entry in entries.items():
        ((_, format, cells),) = alignments.cell_matrices(read_document(folder / name))
        assert (format, cells.shape) == (entry["format"], (entry["n_sequences"], entry["length"]))
        assert np.count_nonzero(cells < 20) == entry["sum_counts"]
        for column, key in ((0, "first_column_counts"), (-1, "last_column_counts")):
            assert np.bincount(cells[:, column], minlength=20)[:20].tolist() == entry[key]
        assert read_profiles(folder / name)[0].sequence == entry["sequence"]


def test_samples_hold_the_expected_counts():
    assert_counts_match(FORMATS.parent, "generated")


def test_public_samples_hold_the_expected_counts(shared):
    assert_counts_match(shared / "formats", "public")


@pytest.mark.parametrize("name", ["msa.aln", "msa.a3m"])
def test_one_alignment_gives_one_profile_in_every_format(name):
    assert_same_profile(read_profiles(FORMATS / name)[0], read_profiles(FORMATS / "msa.afa")[0])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.fasta", FAMILY),
        ("p.afa", FAMILY.lower()),
        ("p.afa", "\ufeff" + FAMILY.replace("\n", "\r\n").replace("-", ".")),
        ("p.fasta", FAMILY.replace("KELG", "KELGwww")),
        ("p.a3m", f">ss_pred\n{'C' * 21}\n>ss_conf\n{'9' * 21}\n>p_consensus\n{'x' * 21}\n{FAMILY}"),
        ("p.a3m", "#21\t1\n" + FAMILY.replace(">two", f"\0>query\n{QUERY}\n>two") + "\0"),
        ("p.sto", "# STOCKHOLM 1.0\nquery MKAAELRKL.T\none MKAKELKELwG\n#=GR one PP ***********\ntwo --LKEFKKL.N\n\n"
                  "query AEELKTKLVEQ\none --ELKAKLAEQ\ntwo SAQITEKIDQL\n//\n"),
    ],
)  # fmt: skip
def test_dialects_give_the_same_profile(name, text):
    (profile,) = read(text, name)
    assert_same_profile(profile, read(FAMILY)[0])


def test_a3m_without_gaps_is_known_by_its_insertions():
    text = ">query\nMKAAELRK\n>hit\nwwMKAKELKE\n"
    assert_same_profile(read(text, "p.txt")[0], read(text)[0])
    assert not alignments.is_alignment(Document("cores.txt", text.replace("MKAA", "aMKAA").encode()))


def test_a_colabfold_complex_gives_one_profile_per_chain():
    rows = (
        f">101\t102\n{QUERY}WWCHYPGS\n>a\nMKAKELKELG--ELKAKLAEQ--------\n>b\n--LKEFKKLNSAQITEKIDQLWFCHYPGT\n"
    )
    first, second = read("#21,8\t1,1\n" + rows)
    assert (first.id, second.id, second.sequence, second.hits) == ("p_1", "p_2", "WWCHYPGS", 1)
    np.testing.assert_array_equal(first.scores, read(FAMILY)[0].scores)


def test_several_alignments_in_one_file_are_named_after_their_queries():
    profiles = read(f"{FAMILY}\0>other\nWWCHYPGS\n>hit\nWFCH-PGT\n\0")
    assert [(profile.id, profile.hits) for profile in profiles] == [("query", 2), ("other", 1)]


def test_the_querys_own_insertions_keep_their_rows():
    (profile,) = read(">query\nmkAAELRK\n>hit\nAKELKEww\n>other\nAK-LKE\n")
    assert profile.sequence == "MKAAELRK"
    assert profile.percentages[:2].sum() == 0 < profile.percentages[2].sum()


@pytest.mark.parametrize(
    "text",
    [PEPTIDES, PEPTIDES.replace("MKA", "---"), PEPTIDES.replace("MKA", "mka"), PEPTIDES.replace("PG", "P*")],
)
def test_peptides_of_one_length_are_not_an_alignment(text):
    assert not alignments.is_alignment(Document("p.fasta", text.encode()))
    with pytest.raises(PssmkitError, match=r"one length.*--db.*\.afa"):
        read(text, "p.fasta")
    assert read(text, "p.afa")[0].hits == 2


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("p.fasta", f">query\n{QUERY}\n", "single FASTA sequence.*--db"),
        ("p.fa", f">a\n{QUERY}\n>b\nMKA\n", "different lengths.*pssmkit build"),
        ("p.a3m", FAMILY[:-5], "line 5: two has 17 columns"),
        ("p.afa", FAMILY.replace("KELG", "KE?G"), r"line 3: one has '\?'"),
        ("p.afa", ">a\n----\n>b\nMKAA\n", "first sequence has 0 residues"),
        ("p.afa", f">a\n{'ACGT' * 6}\n>b\n{'AC-T' * 6}\n", "DNA or RNA"),
        ("p.a3m", "#20\t1\n" + FAMILY, "promises 20 residues"),
        ("p.sto", f"# STOCKHOLM 1.0\na {QUERY}\nb {QUERY}\n", "cut short"),
        ("p.aln", "CLUSTAL W\n\n", "no sequence"),
    ],
)
def test_bad_files_are_refused_with_their_cause(name, text, cause):
    with pytest.raises(PssmkitError, match=cause):
        read(text, name)


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(alignments, "MAX_ROWS", 2)
    with pytest.raises(PssmkitError, match="3 sequences, past the limit"):
        read(FAMILY)
