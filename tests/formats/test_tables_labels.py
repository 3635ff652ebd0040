"""Labels and sites in the layouts that papers and databases ship."""

import numpy as np
import pandas as pd
import pytest
from formats.table_samples import SEQUENCES, proteins, saver, tabbed
from hypothesis import given, settings
from hypothesis import strategies as st

from pssmkit import Profile, ProfileSet, PssmkitError, cli
from pssmkit.formats.document import Document, read_document
from pssmkit.formats.tables import (
    ColumnError,
    labelled_inputs,
    read_feature_table,
    read_ids,
    read_labels,
    read_pairs,
    read_sites,
)
from pssmkit.formats.tables.sequences import holds_sequences, read_sequence_table
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems

KNOWN, ONE = proteins(), proteins(["KIN1"])
IDS, LETTERS = list(SEQUENCES), list(SEQUENCES.values())


@pytest.fixture
def saved(tmp_path):
    return saver(tmp_path)


def by_columns(**columns):
    return tabbed(columns, *zip(*columns.values(), strict=True))


def rows(labels):
    return [
        (id, site.position, label)
        for id, site, label in zip(labels.proteins, labels.sites, labels.labels, strict=True)
    ]


def built(sequences):
    return ProfileSet(
        Profile(np.eye(len(letters), 20), id=id, sequence=letters) for id, letters in sequences.items()
    )


@pytest.mark.parametrize(
    "text",
    [
        by_columns(gene=["a", "b", "c", "d"], Foo=IDS, toxic="1001"),
        by_columns(toxic="1001", Entry=IDS, Length=map(len, LETTERS), Sequence=LETTERS),
        by_columns(protein=IDS, reviewed="0011", label="1001"),
        by_columns(protein=IDS, size=map(len, LETTERS), score=[0.1, 0.2, 0.3, 0.4], toxic="1001"),
        by_columns(sequence=LETTERS, y="1001"),
        tabbed(*zip("1001", IDS, strict=True)),
    ],
)
def test_evidence_settles_the_columns(saved, text):
    labels = read_labels(saved(text), KNOWN)
    assert (labels.proteins, labels.labels, labels.sites) == (IDS, list("1001"), None)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (by_columns(protein=IDS, Membrane="1001", Nucleus="0101"), {}, "Membrane.*Nucleus.*--column label="),
        (by_columns(protein=IDS, organism="aabb", toxic="0101"), {}, "organism.*toxic.*--column label="),
        (by_columns(protein=IDS, Spot=[4, 9, 12, 7], label="0101"), {}, "Spot.*--column position="),
        (by_columns(protein=IDS, label=["a;b", "a", "b", "c"]), {}, "--multi-label"),
        (by_columns(protein=IDS, solubility=[0.1, 0.25, 0.3, 0.9]), {}, "pssmkit regress"),
        (
            by_columns(protein=IDS, label=[0.1, "n.d.", 0.3, 1]),
            {"target": "number"},
            "line 3: the label is 'n.d.'",
        ),
        (by_columns(protein=IDS, label=[0.1, 2, "NaN", 1]), {"target": "number"}, "line 4"),
        (by_columns(protein=IDS, Tm=[50.5, 60, 70, 1], pH=[7.5, 7, 6, 5]), {"target": "number"}, "Tm.*pH"),
        ("KIN1\t3,7\nSCF2\t4,5,9\n", {}, "--other-sites"),
        ("KIN1\t3\nKIN1\t7\nSCF2\t4\n", {}, "--other-sites"),
        ("protein,site\nKIN1,S2\nSCF2,T3\n", {}, "--other-sites"),
        ("protein,labels\nKIN1,00100\n", {}, "30 residues but 5 labels"),
        (">KIN1 a kinase of yeast\n" + LETTERS[0], {}, "FASTA file has no labels"),
        (f">sp|P1|KIN1 Kinase OS=Homo sapiens OX=9606 GN=K PE=1 SV=1\n{LETTERS[0]}", {}, "no labels"),
        (">KIN1|1\nMKVLAAGIW", {}, "no profile|not that of its profile"),
        ("mutant,label\nS2A,1\nT3A,0\n", {}, "which of the 4 proteins"),
    ],
)
def test_refusals_say_what_to_do(saved, text, options, cause):
    with pytest.raises(PssmkitError, match=cause):
        read_labels(saved(text), KNOWN, **options)


def test_a_doubtful_position_is_settled_either_way(saved):
    path = saved(by_columns(protein=IDS, Spot=[4, 9, 12, 7], label="0101"))
    assert read_labels(path, KNOWN, tables=Tables(columns=["position=none"])).sites is None
    assert rows(read_labels(path, KNOWN, tables=Tables(columns=["position=Spot"])))[1] == ("SCF2", 9, "1")


def test_positions_from_zero_are_never_skipped_into_a_shift(saved):
    path = saved("KIN1 0 1\nKIN1 4 0\nKIN1 7 0\nKIN1 8 0\nKIN1 9 0\nKIN1 11 0\n")
    with pytest.raises(PssmkitError, match="--offset 1"):
        read_labels(path, KNOWN, problems=Problems("skip"))
    assert rows(read_labels(path, KNOWN, tables=Tables(offset=1)))[:2] == [("KIN1", 1, "1"), ("KIN1", 5, "0")]


@pytest.mark.parametrize(
    ("columns", "splits"),
    [
        ({"set": ["", "", "test", ""]}, "train train test train"),
        (
            {"set": ["train", "train", "test", "train"], "validation": ["", "True", "", ""]},
            "train validation test train",
        ),
    ],
)
def test_splits_as_benchmarks_mark_them(saved, columns, splits):
    assert read_labels(saved(by_columns(id=IDS, y="1001", **columns)), KNOWN).splits == splits.split()


def test_a_header_of_two_rows_and_sites_as_keys(saved):
    for source in (
        saved("Where,,What\nprotein,site,label\nKIN1,2,1\nKIN1,5,0\n"),
        {("KIN1", 2): 1, ("KIN1", 5): 0},
    ):
        assert rows(read_labels(source, KNOWN)) == [("KIN1", 2, "1"), ("KIN1", 5, "0")]


def test_numbers(saved):
    text = by_columns(gene=IDS, Tm=[12, 20, 7, 25], is_stable="0101")
    labels = read_labels(saved(text), KNOWN, target="number", tables=Tables(columns=["label=Tm"]))
    assert labels.labels == [12, 20, 7, 25] and "from 7 to 25" in labels.summary
    assert read_labels(saved(text), KNOWN, target="number").labels == [12, 20, 7, 25]
    assert read_labels(saved("KIN1;0,5\nSCF2;-1e-3"), KNOWN, target="number").labels == [0.5, -0.001]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (by_columns(protein=IDS, place=["a; b", "b", "", "a"]), []),
        (by_columns(protein=IDS, a="1001", b="1100"), []),
        (by_columns(protein=IDS, a="1001", other="0110", b="1100"), ["label=a", "label=b"]),
        (by_columns(protein=["KIN1", "KIN1", *IDS[1:]], label=["a", "b", "b", "", "a"]), []),
    ],
)
def test_several_labels(saved, text, columns):
    labels = read_labels(saved(text), KNOWN, target="multi-label", tables=Tables(columns=columns))
    assert (labels.proteins, labels.labels) == (IDS, [("a", "b"), ("b",), (), ("a",)])


def test_labels_for_each_residue(saved):
    marks = "01?" + "0" * 27
    expected = [("KIN1", k + 1, mark) for k, mark in enumerate(marks) if mark != "?"]
    for source in (
        saved(f"KIN1\t{marks}\n"),
        saved(f">KIN1\n{LETTERS[0]}\n{marks}\n", "three.fasta"),
        saved(f'id,seq,binding\nKIN1,{LETTERS[0]},"[{", ".join(marks)}]"\n', "list.csv"),
        {"KIN1": list(marks)},
    ):
        labels = read_labels(source, KNOWN)
        assert rows(labels) == expected and labels.per_residue
    values = np.linspace(-1, 1, 30)
    assert read_labels({"KIN1": values}, KNOWN, target="number").labels == values.tolist()


@pytest.mark.parametrize(
    "header",
    [
        "{id}|{y}|{split}",
        "{id} {y} {split}",
        "{id} some words label={y} set={split}",
        "{id} TARGET={y} SET={split}",
    ],
)
def test_labels_in_fasta_headers(saved, header):
    splits = ["training", "training", "testing", "testing"]
    path = saved(
        "".join(
            f">{header.format(id=id, y=y, split=split)}\n{SEQUENCES[id]}\n"
            for id, y, split in zip(IDS, "1001", splits, strict=True)
        )
    )
    labels = read_labels(path, KNOWN)
    assert (labels.proteins, labels.labels) == (IDS, list("1001"))
    assert labels.splits == ["train", "train", "test", "test"]


def test_positive_and_negative_fasta_with_padded_windows(saved):
    known = built({"a": "MKSTA", "b": "LDEKSTAYW", "c": "GHIKRN"})
    positives, negatives = saved(">a x\n--MKSTA--\n>b\nLDEKSTAYW\n", "p"), saved(">c\n-GHIKRN--\n", "n")
    labels = read_labels(positives, known, negatives=negatives)
    assert (labels.proteins, labels.labels, labels.sites) == (["a", "b", "c"], ["1", "1", "0"], None)
    assert [each.name for each in labelled_inputs([positives, negatives], [negatives])] == [str(positives)]


@pytest.mark.parametrize(
    "text",
    [
        by_columns(gene=IDS, solubility="1001", sequence=LETTERS),
        by_columns(gene=["a", "a", "b", "c"], solubility="1001", sequence=LETTERS),
        by_columns(seq=LETTERS, solubility="1001"),
        by_columns(protein=LETTERS, solubility="1001"),
        by_columns(organism="aaaa", peptide=[s.lower() + "*" for s in LETTERS], label="1001"),
        tabbed(*zip(LETTERS, "1001", strict=True)),
    ],
)
def test_a_table_of_sequences_is_input_and_labels(saved, text):
    document = read_document(saved(text))
    assert holds_sequences(document)
    known = built(read_sequence_table(document))
    labels = read_labels(document, known)
    assert ([known[id].sequence for id in labels.proteins], labels.labels) == (LETTERS, list("1001"))


def test_repeated_rows_and_files_named_for_their_split(saved):
    train = saved(by_columns(gene=["a", "a"], y=[0.1, 0.7], sequence=[LETTERS[0]] * 2), "eSol_train.csv")
    test = saved(by_columns(gene=["b"], y=[0.5], sequence=[LETTERS[1]]), "eSol_test.csv")
    assert read_sequence_table(read_document(train)) == {"a": LETTERS[0]}
    labels = read_labels([train, test], proteins("ab"), target="number")
    assert (labels.proteins, labels.labels) == (["a", "a", "b"], [0.1, 0.7, 0.5])
    assert labels.splits == ["train", "train", "test"]


def test_windows_with_their_parents_positions(saved):
    windows = ["--MKSTAYW", "LDEKSTAYW", "GHIKSN---"]
    document = read_document(
        saved(by_columns(protein="PPQ", position=[3, 250, 90], window=windows, label="101"))
    )
    known = built(read_sequence_table(document))
    labels = read_labels(document, known)
    assert [known[id].sequence for id in labels.proteins] == [window.strip("-") for window in windows]
    assert (labels.labels, labels.sites) == (list("101"), None)


def test_pairs_of_sequences(saved):
    document = read_document(saved(by_columns(seq_a=LETTERS[:3], seq_b=LETTERS[1:], label="101")))
    known = built(read_sequence_table(document))
    pairs = read_pairs(document, known)
    assert [known[id].sequence for id in pairs.a + pairs.b] == LETTERS[:3] + LETTERS[1:]
    assert (len(known), pairs.labels.tolist()) == (4, [1, 0, 1])


@pytest.mark.parametrize(
    "text",
    [
        "protein,label\nP1,CYTOPLASM\nP2,NUCLEUS\nP3,MITOCHONDRION\n",
        "P1\tHHHHEEEECCCCHHHHEEEECCCCHHHHTTSS\n",
        f"CLUSTAL W\n\na {LETTERS[0]}\nb {LETTERS[0]}\n",
        f"{LETTERS[0] * 2}\n{LETTERS[0] * 2}\nMKV\n",
    ],
)
def test_what_is_no_table_of_sequences(text):
    assert not holds_sequences(Document("x", text.encode()))


@pytest.mark.parametrize(
    "source",
    [
        "KIN1\t2,21\nSCF2\t3\n",
        "protein,sites\nKIN1,S2; S21\nSCF2,Thr3\nTRP3,\n",
        "protein,residue,site\nKIN1,S,2\nKIN1,S,21\nSCF2,T,3\n",
        "name,hits,aa,Where\nKIN1,5,S,2\nKIN1,4,S,21\nSCF2,9,T,3\n",
        tabbed(
            ["010126"],
            ["A notice, with commas, about the licence."],
            [],
            [
                "GENE",
                "PROTEIN",
                "ACC_ID",
                "MOD_RSD",
                "SITE_GRP_ID",
                "ORGANISM",
                "SITE_+/-7_AA",
                "LT_LIT",
                "MS_CST",
            ],
            ["A", "Aa", "KIN1", "S2-p", 5, "human", "______MsTAYKLDE", 1, ""],
            ["A", "Aa", "KIN1", "S21-p", 6, "human", "RNQPVWFsTKAYDEG", 2, ""],
            ["B", "Bb", "SCF2", "T3-p", 7, "human", "_____MKtSLYVDAE", "", ""],
        ),
        tabbed(
            ["A_HUMAN", "KIN1", 2, "Phosphorylation", 7, "---------MSTAYKLDEGHI"],
            ["A_HUMAN", "KIN1", 21, "Phosphorylation", 8, "HIRNQPVWFCSTKAYDEGLM-"],
            ["B_HUMAN", "SCF2", 3, "Phosphorylation", "1;2", "--------MKTSLYVDAEGFH"],
        ),
        {"KIN1": [2, "S21"], "SCF2": [3]},
        pd.DataFrame({"pos": [2.0, 21.0, 3.0]}, ["KIN1", "KIN1", "SCF2"]),
    ],
    ids=["lists", "letters", "letter column", "proven", "PhosphoSitePlus", "dbPTM", "dict", "DataFrame"],
)
def test_positive_sites_and_the_other_residues_of_their_kinds(saved, source):
    source = saved(source) if isinstance(source, str) else source
    listed = [("KIN1", 2), ("KIN1", 21), ("SCF2", 3)]
    sites = read_sites(source, KNOWN)
    assert list(zip(sites.proteins, sites.positions, strict=True)) == listed
    labels = read_labels(source, KNOWN, tables=Tables(other_sites=True))
    assert sorted(rows(labels)) == [
        (id, k, str(int((id, k) in listed)))
        for id in sorted({"KIN1", "SCF2", *labels.proteins})
        for k, letter in enumerate(SEQUENCES[id], 1)
        if letter in "ST"
    ]
    with pytest.raises(PssmkitError, match="--sequences"):
        read_labels(
            source,
            proteins(sequences=False),
            tables=Tables(other_sites=True, columns=["position=Where"] * ("Where" in str(sites.columns))),
        )


def test_a_site_that_does_not_fit_leaves_its_protein_without_negatives(saved):
    path = saved("KIN1 S2\nKIN1 S4\nSCF2 S4\nSCF2 S99\nTRP3 S3\n")
    with pytest.raises(PssmkitError, match=r"line 2: KIN1 S4: the protein has A there.*1 more site"):
        read_sites(path, KNOWN)
    labels = read_labels(path, KNOWN, tables=Tables(other_sites=True), problems=Problems("skip"))
    assert rows(labels) == [("KIN1", 2, "1"), ("SCF2", 4, "1"), ("TRP3", 3, "1"), ("TRP3", 22, "0")]


VARIANTS = [(2, "S", "A"), (5, "Y", "W"), (8, "D", "K")]
MUTATED = [LETTERS[0][: k - 1] + new + LETTERS[0][k:] for k, _, new in VARIANTS]


@pytest.mark.parametrize(
    "text",
    [
        by_columns(
            mutant=["S2A", "Y5W", "D8K"], mutated_sequence=MUTATED, DMS_score=[1.5, 2, 3], DMS_score_bin="011"
        ),
        by_columns(what=["p.Ser2Ala", "p.Tyr5Trp", "p.Asp8Lys"], fitness=[1.5, 2, 3]),
        by_columns(wt="SYD", pos=[2, 5, 8], mt="AWK", ddG=[1.5, 2, 3]),
        by_columns(position=[2, 5, 8], variant=["S2A", "Y5W", "D8K"], ddG=[1.5, 2, 3]),
        "S2A 1.5\nY5W 2\nD8K 3\n",
    ],
)
def test_variants_of_one_protein(saved, text):
    labels = read_labels(saved(text), ONE, target="number")
    assert (labels.proteins, labels.sites, labels.labels) == (["KIN1"] * 3, VARIANTS, [1.5, 2, 3])


def test_mutated_sequences_give_their_wild_type(saved):
    document = read_document(
        saved(by_columns(mutant=["S2A", "Y5W", "D8K"], mutated_sequence=MUTATED, y=[1.5, 2, 3]))
    )
    known = built(read_sequence_table(document))
    assert [profile.sequence for profile in known] == [LETTERS[0]]
    assert read_labels(document, known, target="number").sites == VARIANTS


def test_the_offset_is_suggested_and_applied(saved):
    path = saved("mutant,y\nS25A,1\nY28W,0\nD31K,1\nS25A:Y28W,0\nY28*,0\n")
    with pytest.raises(PssmkitError, match="line 5"):
        read_labels(path, ONE)
    with pytest.raises(PssmkitError, match=r"--offset -23\.$"):
        read_labels(path, ONE, problems=Problems("skip"))
    assert read_labels(path, ONE, tables=Tables(offset=-23), problems=Problems("skip")).sites == VARIANTS


def test_the_only_protein_does_not_stand_in_for_another(saved):
    for text in ("P12345 2\nP12345 5\n", "protein,site\nOTHER,2\n"):
        with pytest.raises(ColumnError, match="no profile"):
            read_sites(saved(text), ONE)


def test_lists_of_ids(saved):
    for source in (saved("kin1\nSCF2\n"), saved("rank,Hit\n1,kin1\n2,SCF2\n", "b"), ["kin1", "SCF2"]):
        assert read_ids(source, KNOWN) == ["kin1", "SCF2"]


def test_features_in_a_dataframe():
    frame = pd.DataFrame({"x": [1, 2], "name": IDS[:2], "z": [0.5, None]})
    for source in (frame, frame.set_index("name"), {"KIN1": [1, 0.5], "SCF2": [2, np.nan]}):
        features = read_feature_table(source, KNOWN)
        assert features.ids == IDS[:2]
        np.testing.assert_array_equal(features.values, [[1, 0.5], [2, np.nan]])
    with pytest.raises(PssmkitError, match="'Label' is a label"):
        read_feature_table(frame.assign(Label=[0, 1]), KNOWN)
    with pytest.raises(PssmkitError, match="'z' is a label"):
        read_feature_table(frame, KNOWN, tables=Tables(columns=["label=z"]))


def test_the_command_takes_the_options_and_says_what_it_used(saved, tmp_path, capsys):
    np.savez(tmp_path / "p.npz", **{id: np.random.default_rng(0).integers(-5, 6, (30, 20)) for id in IDS})
    sites = saved(by_columns(protein=IDS, pdb=[11, 12, 13, 14], uniprot=[21, 22, 23, 24]))
    command = ["extract", str(tmp_path / "p.npz"), "-d", "pssm_window", "--sites", str(sites)]
    assert cli.run(command) == 1
    assert "--column position=" in capsys.readouterr().err
    assert (
        cli.run([*command, "--column", "position=uniprot", "--offset", "-20", "-o", str(tmp_path / "o.csv")])
        == 0
    )
    assert "protein = protein, position = uniprot; ignored pdb; 4 sites." in " ".join(
        capsys.readouterr().err.split()
    )
    assert pd.read_csv(tmp_path / "o.csv").position.tolist() == [1, 2, 3, 4]


CELLS = [
    *IDS,
    *LETTERS[:2],
    "",
    "0",
    "1",
    "7",
    "0.5",
    "-",
    "S2",
    "S2A",
    "3,4",
    "a;b",
    "train",
    "?",
    '"',
    "#",
    "²",
]
CELLS += [
    "protein",
    "label",
    "position",
    "sequence",
    "mutation",
    "split",
    "bait",
    "prey",
    "01" * 15,
    ">KIN1",
    "x:1",
]


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=5), min_size=1, max_size=5),
    st.sampled_from([KNOWN, ONE, None]),
    st.sampled_from(["stop", "skip"]),
    st.booleans(),
)
def test_any_table_is_read_or_refused(grid, known, on_error, as_file):
    source = Document("x", tabbed(*grid).encode()) if as_file else grid
    for read, options in [
        (read_pairs, {}),
        (read_sites, {}),
        (read_ids, {}),
        (read_feature_table, {}),
        (read_labels, {"tables": Tables(other_sites=True)}),
        *((read_labels, {"target": target}) for target in ("class", "number", "multi-label")),
    ]:
        try:
            result = read(source, known, problems=Problems(on_error), **options)
        except PssmkitError:
            continue
        named = [*getattr(result, "proteins", ()), *getattr(result, "a", ()), *getattr(result, "b", ())]
        assert known is None or all(id in known for id in named)
