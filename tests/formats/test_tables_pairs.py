"""Which columns of a table of pairs are used, and the downloads of interaction databases."""

import io
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
from formats.table_samples import proteins, saver, tabbed

from pssmkit import PssmkitError, extract
from pssmkit.formats.tables import ColumnError, read_pair_batches, read_pairs
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems

KNOWN = proteins()
PAIRS = [("KIN1", "SCF2"), ("SCF2", "TRP3"), ("TRP3", "NUC4")]


@pytest.fixture
def saved(tmp_path):
    return saver(tmp_path)


def listed(pairs):
    return list(zip(pairs.a, pairs.b, strict=True)), None if pairs.labels is None else pairs.labels.tolist()


def with_columns(header, *columns):
    return tabbed(
        *filter(None, [header]), *((*pair, *cells) for pair, *cells in zip(PAIRS, *columns, strict=True))
    )


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (with_columns(("x", "z", "binds"), "101"), [1, 0, 1]),
        (with_columns(("bait", "prey", "Result"), ["binds", "no binding", "binds"]), [1, 0, 1]),
        (with_columns(("bait", "prey", "reviewed", "label"), "011", "101"), [1, 0, 1]),
        (with_columns(("bait", "prey", "score"), [0.9, 0.2, 0.9]), None),
        (with_columns(("bait", "prey", "method", "pubmed"), ["Y2H", "MS", "MS"], [1, 1, 2]), None),
        (tabbed(*((a, "pp", b) for a, b in PAIRS)), None),
        (with_columns(None, "101", [0.9, 0.2, 0.7]), [1, 0, 1]),
        (
            tabbed(*((y, a, "x", b) for y, (a, b) in zip("101", PAIRS, strict=True))),
            [1, 0, 1],
        ),
        (
            tabbed(
                ("protein_a", "protein_b", "acc_a", "acc_b"),
                *((a.lower()[:3], b.lower()[:3], a, b) for a, b in PAIRS),
            ),
            None,
        ),
    ],
)
def test_evidence_settles_the_columns(saved, text, labels):
    assert listed(read_pairs(saved(text), KNOWN)) == (PAIRS, labels)


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        (with_columns(("bait", "prey", "directed", "score"), "tft", [0.9, 0.2, 0.9]), "directed"),
        (with_columns(("bait", "prey", "Y2H", "APMS"), "101", "011"), "Y2H.*APMS"),
        (with_columns(("bait", "prey", "Result"), ["bound", "free", "bound"]), "Result"),
        (
            with_columns(("bait", "prey", "source", "score"), ["DIP", "random", "MINT"], [1.5, 2.5, 3.5]),
            "source",
        ),
    ],
)
def test_a_column_that_could_be_the_label_is_not_passed_over(saved, text, candidates):
    path = saved(text)
    with pytest.raises(ColumnError, match=f"{candidates}.*--column label=") as refusal:
        read_pairs(path, KNOWN)
    assert refusal.value.field == "columns"
    assert [use.role for use in refusal.value.columns[:3]] == ["protein_a", "protein_b", None]
    assert listed(read_pairs(path, KNOWN, tables=Tables(columns=["label=none"]))) == (PAIRS, None)
    assert listed(read_pairs(path, KNOWN, labelled=False)) == (PAIRS, None)
    assert extract(KNOWN, "aac_pssm", pairs=path).ids == PAIRS


def test_the_option_has_the_last_word(saved):
    path = saved(with_columns(("bait", "prey", "label", "AP MS"), "101", "011"))
    pairs = read_pairs(
        path, KNOWN, tables=Tables(columns={"label": "ap_ms", "protein_a": 2, "protein_b": "bait"})
    )
    assert listed(pairs) == ([pair[::-1] for pair in PAIRS], [0, 1, 1])
    assert pairs.summary.endswith(
        "protein_b = bait, protein_a = prey, label = AP MS; ignored label; 3 pairs (2 labelled 1, 1 labelled 0)."
    )
    with pytest.raises(ColumnError, match=r"no column 'lable'.*Did you mean 'label'"):
        read_pairs(path, KNOWN, tables=Tables(columns=["label=lable"]))
    with pytest.raises(PssmkitError, match="Did you mean 'label'"):
        read_pairs(path, KNOWN, tables=Tables(columns=["lable=3"]))


def test_a_table_of_pairs_records_how_it_was_made():
    by_pair, by_protein = extract(KNOWN, "aac_pssm", pairs=PAIRS), extract(KNOWN, "aac_pssm")
    assert (by_pair.descriptors, by_pair.origins) == (by_protein.descriptors, by_protein.origins)
    assert by_pair.descriptors and by_pair.origins


def test_three_columns_of_proteins_are_ambiguous(saved):
    with pytest.raises(ColumnError, match="--column protein_a="):
        read_pairs(saved(with_columns(None, ["NUC4", "KIN1", "SCF2"])), KNOWN)


def test_numbers_as_ids(saved):
    pairs = read_pairs(saved("1 2 1\n2 3 0\n3 4 1\n"), proteins("1234"))
    assert listed(pairs) == ([("1", "2"), ("2", "3"), ("3", "4")], [1, 0, 1])


def test_python_objects_follow_the_same_rules():
    frame = pd.DataFrame({"label": [1, 0, 1], "prey": [b for _, b in PAIRS], "bait": [a for a, _ in PAIRS]})
    rows = [(*pair, label) for pair, label in zip(PAIRS, [True, False, True], strict=True)]
    for source in (
        frame,
        frame.set_index(["bait", "prey"]),
        frame.set_index(["bait", "prey"])["label"],
        frame.to_dict("list"),
        frame.to_dict("records"),
        rows,
        iter(rows),
        np.array(rows),
        {(a, b): label for a, b, label in rows},
    ):
        assert listed(read_pairs(source, KNOWN)) == (PAIRS, [1, 0, 1])
    with pytest.raises(ColumnError, match="directed"):
        read_pairs(frame.rename(columns={"label": "directed"}).assign(score=[0.1, 0.2, 0.3]), KNOWN)


def test_bad_rows_stop_or_are_skipped_and_counted(saved):
    path = saved("KIN1,SCF2,1\nKIN1,GONE,1\nSCF2,TRP3,0\nKIN1,NUC4,\n")
    with pytest.raises(PssmkitError, match=r"no profile: GONE.*--on-error skip"):
        read_pairs(path, KNOWN)
    pairs = read_pairs(path, KNOWN, problems=(problems := Problems("skip")))
    assert listed(pairs) == (PAIRS[:2], [1, 0])
    assert len(problems.messages) == 2 and pairs.summary.count("skipped 1 row") == 2


def test_negatives_that_say_they_are_positive(saved):
    with pytest.raises(ColumnError, match="should list negatives"):
        read_pairs(saved("KIN1 SCF2", "yes"), KNOWN, negatives=saved("KIN1 TRP3 1", "no"))


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("protein1 protein2 combined_score", "{k}00"),
        ("protein1 protein2 neighborhood fusion cooccurence experimental combined_score", "0 0 {bit} 0 900"),
        ("item_id_a item_id_b mode action is_directional a_is_acting score", "binding x {flag} f 700"),
    ],
)
def test_string(saved, header, cells):
    rows = [
        f"9606.{a} 9606.{b} " + cells.format(k=k + 1, bit=k % 2, flag="tf"[k % 2])
        for k, (a, b) in enumerate(PAIRS)
    ]
    pairs = read_pairs(saved("\n".join([header, *rows])), KNOWN)
    assert KNOWN.id_index.locate(pairs.a + pairs.b).tolist() == [0, 1, 2, 1, 2, 3] and pairs.labels is None


def test_a_taxon_never_picks_another_organisms_protein():
    assert "10090.KIN1" not in proteins(["9606.KIN1"]) and "KIN1" in proteins(["9606.KIN1"])


BIOGRID = tabbed(
    [
        "#BioGRID Interaction ID",
        *(
            f"{name} Interactor {side}"
            for name in ("Entrez Gene", "BioGRID ID", "Official Symbol")
            for side in "AB"
        ),
        *(
            "Synonyms Interactor A",
            "Synonyms Interactor B",
            "Experimental System",
            "Experimental System Type",
        ),
        *("Organism ID Interactor A", "Organism ID Interactor B", "Throughput", "Qualifications"),
        *("SWISS-PROT Accessions Interactor A", "SWISS-PROT Accessions Interactor B"),
    ],
    (
        1,
        11,
        12,
        12,
        13,
        "KIN1",
        "SCF2",
        "TRP3",
        "-",
        "Two-hybrid",
        "physical",
        9606,
        9606,
        "Low",
        '"so',
        "P00001",
        "P00002",
    ),
    (
        2,
        11,
        13,
        12,
        14,
        "KIN1",
        "TRP3",
        "-",
        "-",
        "Dosage Rescue",
        "genetic",
        9606,
        9606,
        "High",
        "-",
        "P00001",
        "P00003",
    ),
    (
        3,
        12,
        13,
        13,
        14,
        "SCF2",
        "TRP3",
        "-",
        "-",
        "PCA",
        "physical",
        9606,
        9606,
        "High",
        "-",
        "Q9|P00002",
        "P00003",
    ),
    (4, 91, 13, 92, 14, "Kin1", "TRP3", "-", "-", "PCA", "physical", 10090, 9606, "Low", "-", "-", "P00003"),
)


@pytest.mark.parametrize(
    "ids", [["KIN1", "SCF2", "TRP3"], ["11", "12", "13"], ["P00001", "P00002", "P00003"]]
)
def test_biogrid_as_downloaded(saved, ids):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("BIOGRID.tab3.txt", BIOGRID)
    pairs = read_pairs(saved(packed.getvalue(), "x.zip"), proteins(ids), problems=Problems("skip"))
    assert listed(pairs) == ([(ids[0], ids[1]), (ids[1], ids[2])], None)
    assert "left out 1 row of genetic interactions" in pairs.summary and "skipped 1 row" in pairs.summary


@pytest.mark.parametrize("ids", [["A_HUMAN", "B_HUMAN", "C_HUMAN"], ["11", "12", "13"]])
def test_hippie(saved, ids):
    text = tabbed(
        ("A_HUMAN", 11, "X_HUMAN,B_HUMAN", 12, 0, "experiments:in vivo,Two-hybrid;pmids:1,2;sources:HPRD"),
        ("B_HUMAN", 12, "C_HUMAN", 13, 1, "experiments:pull down;pmids:3;sources:MINT"),
    )
    assert listed(read_pairs(saved(text), proteins(ids))) == ([(ids[0], ids[1]), (ids[1], ids[2])], None)


def mitab(*cells, kind='psi-mi:"MI:0915"(physical association)', negative="false"):
    middle = ["-", "-", "pubmed:1", "taxid:9606(human)", "taxid:9606(human)", kind]
    return [*cells, *["-"] * (6 - len(cells)), *middle, *["-"] * 23, negative]


@pytest.mark.parametrize("header", [True, False])
def test_mitab(saved, header):
    names = [
        "#ID(s) interactor A",
        "ID(s) interactor B",
        *(f"Field {chr(65 + k)}x" for k in range(33)),
        "Negative",
    ]
    text = tabbed(
        *[names] * header,
        mitab("uniprotkb:KIN1", "intact:EBI-1", "intact:EBI-2", "uniprotkb:SCF2"),
        mitab(
            "uniprotkb:Q1",
            "uniprotkb:Q2",
            "-",
            "-",
            "uniprotkb:SCF2(gene name)",
            "psi-mi:TRP3(display_short)",
        ),
        mitab("uniprotkb:Q3", "uniprotkb:KIN1", "-", "-", "uniprotkb:NUC4(gene name synonym)"),
        mitab("uniprotkb:KIN1", 'chebi:"CHEBI:15422"'),
        mitab(
            "uniprotkb:KIN1", "uniprotkb:NUC4", kind='psi-mi:"MI:2370"(synthetic lethality (sensu BioGRID))'
        ),
        mitab("uniprotkb:TRP3", "uniprotkb:NUC4", negative="true"),
    )
    pairs = read_pairs(saved(text), KNOWN, problems=(problems := Problems("skip")))
    assert listed(pairs) == (PAIRS, [1, 1, 0])
    assert "no profile: Q3" in problems.messages[0]
    assert "1 row with a small molecule" in pairs.summary and "1 row of genetic" in pairs.summary


def test_in_mitab_a_number_of_another_database_is_not_the_gene(saved):
    rows = [(11, 12, 90, 91), (12, 13, 91, 92), (50, 12, 11, 91)]
    text = tabbed(
        *(mitab(f"entrez:{a}", f"entrez:{b}", f"biogrid:{c}", f"biogrid:{d}") for a, b, c, d in rows)
    )
    pairs = read_pairs(saved(text), proteins(["11", "12", "13"]), problems=Problems("skip"))
    assert listed(pairs)[0] == [("11", "12"), ("12", "13")]


def test_batches_are_the_whole_in_bounded_memory(saved):
    def peak(rows):
        path = saved(
            "note,bait,prey\n" + "".join(f"{k:0100},{','.join(PAIRS[k % 3])}\n" for k in range(rows))
        )
        tracemalloc.start()
        done = 0
        for batch in read_pair_batches(path, KNOWN, rows=1000):
            assert listed(batch)[0] == [PAIRS[k % 3] for k in range(done, done + 1000)]
            done += len(batch)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert done == rows
        return most

    assert peak(90_000) < 1.3 * peak(30_000)
