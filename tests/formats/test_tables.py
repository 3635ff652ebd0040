"""Tables as people save them."""

import gzip

import numpy as np
import openpyxl
import pytest

from pssmkit import Features, Profile, ProfileSet, PssmkitError, write_features
from pssmkit.core.ids import IdIndex
from pssmkit.formats.tables import read_feature_table, read_labels, read_pairs, read_sites

A, B, LABELS = ["NA", "007", "P3"], ["1E10", "P3", "NA"], [1, 0, 1]
KNOWN = ProfileSet(Profile(np.eye(20), id=id) for id in ["NA", "007", "1E10", "sp|P3|X_HUMAN"])


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.txt"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


@pytest.mark.parametrize("known", [None, KNOWN], ids=["alone", "with ids"])
@pytest.mark.parametrize(
    "text",
    [
        "protein_a\tprotein_b\tlabel\nNA\t1E10\t1\n007\tP3\t0\nP3\tNA\t1\n",
        "NA,1E10,1\n007,P3,0\nP3,NA,1",
        "\ufeffsep=;\r\nProtein A;Protein B;Interacts\r\nNA;1E10;Yes\r\n;;\r\n007;P3;no\r\nP3;NA;YES;;\r\n",
        "My pairs, from the March screen\n\nbait prey label\nNA  1E10 +1\n007 P3 -1\n\nP3 NA +1\n",
        "Yeast pairs\nNA\t1E10\tTRUE\n007\tP3\tFALSE\nP3\tNA\tTRUE\n",
        "# made by a script\n#idA\tidB\tclass\nNA\t1E10\t1.0\n007\tP3\t0.0\n# more\nP3\tNA\t1.0\n",
        'label,protein_b,note,protein_a\n1,1E10,"x, y",NA\n0,P3,,007\n1,NA,z,P3\n',
        ",protein_a,protein_b,label\n0,NA,1E10,1\n1,007,P3,0\n2,P3,NA,1\n",
        '"left" "right" "binds"\n"1" "NA" "1E10" 1\n"2" "007" "P3" 0\n"3" "P3" "NA" 1\n',
        "eins, zwei, drei\nNA, 1E10, 1\n007, P3, 0\nP3, NA, 1\n",
        "0,1,2\nNA,1E10,1\n007,P3,0\nP3,NA,1\n",
        "protein1,protein2,y\nNA,1E10,1\nprotein1,protein2,y\n007,P3,0\nP3,NA,1\n",
        gzip.compress(b"NA\t1E10\t1\r007\tP3\t0\rP3\tNA\t1\r", mtime=0),
    ],
)
def test_pairs(saved, text, known):
    pairs = read_pairs(saved(text), known)
    assert (pairs.a, pairs.b, pairs.labels.tolist(), pairs.splits) == (A, B, LABELS, None)


def test_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (
        ["Screen 3"],
        [],
        [None, "protein_a", "protein_b", "label"],
        *zip([None] * 3, A, B, LABELS, strict=True),
    ):
        workbook.active.append(row)
    workbook.save(tmp_path / "x.xlsx")
    pairs = read_pairs(tmp_path / "x.xlsx")
    assert (pairs.a, pairs.b, pairs.labels.tolist()) == (A, B, LABELS)


@pytest.mark.parametrize(
    "rows",
    [
        [("A", "B"), ("B", "C")],
        [("protein1", "protein2"), ("protein3", "protein4")],
        [("p1", "p2")],
        [("1", "0"), ("0", "1")],
    ],
)
def test_a_first_pair_is_not_taken_for_a_header(saved, rows):
    pairs = read_pairs(saved("\n".join(map("\t".join, rows))))
    assert (list(zip(pairs.a, pairs.b, strict=True)), pairs.labels) == (rows, None)


def test_splits_and_separate_negatives(saved):
    assert read_pairs(saved("a1 b1 1 Train\na2 b2 0 val\na3 b3 1 TEST")).splits == [
        "train",
        "validation",
        "test",
    ]
    pairs = read_pairs(
        saved("P1,P2\nP1,P3\n", "positive"), negatives=saved("protein_a,protein_b\nP2,P3\n", "negative")
    )
    assert (pairs.b, pairs.labels.tolist()) == (["P2", "P3", "P3"], [1, 1, 0])
    labels = read_labels(saved("P1\nP2\n", "positive"), negatives=saved("id\nP3\n", "negative"))
    assert (labels.proteins, labels.labels) == (["P1", "P2", "P3"], ["1", "1", "0"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("protein_a,protein_b\n", "no rows"),
        ("P1,P2,1\nP1,P3\nP2,P3,0\n", "line 2: the label is missing"),
        ("P1,P2\nP1,P3,1\nP2,P3,0\n", "line 1: the label is missing"),
        ("P1,P2,1\nP1,P3,maybe\nP2,P3,0\n", "line 2: the label is 'maybe'"),
        ("P1,P2,1\nP1,P3,0\nP2,P3,-1\n", "both 0 and -1"),
        ("P1\nP2\n", "no column for the second protein"),
        ('P1,"P2,1\nP1,P3,0\n', "quote"),
        ("P1,P2,1\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_pairs(saved, text, cause):
    with pytest.raises(PssmkitError, match=cause):
        read_pairs(saved(text))


@pytest.mark.parametrize(
    ("text", "labels", "positions"),
    [
        ("protein\tlabel\nP1\tyes\nP2\tNo\n", ["1", "0"], None),
        ("P1,cell wall\nP2,nucleus\n", ["cell wall", "nucleus"], None),
        ("Entry;Location\nP1;Nucleus\nP2;nucleus\n", ["Nucleus", "Nucleus"], None),
        ("protein,labels\nP1,membrane\nP2,nucleus\n", ["membrane", "nucleus"], None),
        ("P1\t12\t1\nP2\tS7\t0\n", ["1", "0"], [12, 7]),
        ("label,position,id\n1,12,P1\n0,7,P2\n", ["1", "0"], [12, 7]),
    ],
)
def test_labels(saved, text, labels, positions):
    table = read_labels(saved(text))
    assert (table.proteins, table.labels) == (["P1", "P2"], labels)
    assert (table.sites and [site.position for site in table.sites]) == positions


def test_sites(saved):
    assert read_sites(saved("protein,mutation\nP1,a12v\nP1,S3\nP2,4.0\n")).sites == [
        (12, "A", "V"),
        (3, "S", ""),
        (4, "", ""),
    ]


@pytest.mark.parametrize("extension", ["csv", "tsv.gz", "parquet", "npz"])
def test_our_own_tables_read_back(tmp_path, extension):
    values = np.array([[0.1, np.nan], [1e-300, -3], [5, 6], [7, 8]])
    written = Features({"id": ["=1+1", "007", "NA", 'a,"b']}, ["x.1", "y"], values)
    write_features(written, tmp_path / f"x.{extension}")
    again = read_feature_table(tmp_path / f"x.{extension}")
    assert (again.ids, again.columns) == (written.ids, written.columns)
    np.testing.assert_array_equal(again.values, values)


@pytest.mark.parametrize(
    "text",
    [
        "id;a;b\nP1;0,5;1\nP2;2;-3\n",
        "P1 .5 1\nP2 2 -3\n",
        ",0,1\nP1,0.5,1\nP2,2,-3\n",
        "e1\te2\nP1\t0.5\t1\nP2\t2\t-3\n",
    ],
)
def test_other_peoples_features(saved, text):
    features = read_feature_table(saved(text))
    assert (features.ids, features.values.tolist(), len(features.columns)) == (
        ["P1", "P2"],
        [[0.5, 1], [2, -3]],
        2,
    )


def test_embeddings_in_an_npz(tmp_path):
    np.savez(tmp_path / "x.npz", P2=np.float32([1, 2]), P1=np.float32([3, 4]))
    features = read_feature_table(tmp_path / "x.npz")
    assert (features.ids, features.values.tolist()) == (["P2", "P1"], [[1, 2], [3, 4]])


def test_ids_as_people_write_them():
    index = IdIndex(["sp|P12345|AATM_RABIT", "tr|Q1|A_B", "sp|Q1|C_D", "abc", "ABC", "O00001"])
    assert index.locate(["P12345", "p12345", "AATM_RABIT", "ABC", "sp|O00001|E_F"]).tolist() == [
        0,
        0,
        0,
        4,
        5,
    ]
    with pytest.raises(
        PssmkitError, match=r"3 ids have no profile: P12346 \(near sp\|P12345.*Q1 \(ambiguous.*Abc"
    ):
        index.locate(["P12346", "Q1", "Abc"])
