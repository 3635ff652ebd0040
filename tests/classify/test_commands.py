"""The four commands, their files and their messages."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from classify.synthetic import after_a_base, families, patch_per_family, write_input
from sklearn.metrics import roc_auc_score

from pssmkit.learn import classify, load_model, save_model

RELEASED = Path(__file__).parent / "models"
QUICK = ("-d", "aac_pssm", "--folds", 3)


def read(path):
    return pd.read_csv(path, sep="\t")


def test_evaluate_writes_the_agreed_files(cli, tmp_path):
    profiles, labels = write_input(tmp_path, *families(30, bias=1.7))
    outcome = cli("classify", "evaluate", profiles, "--labels", labels, "-o", tmp_path / "out")
    assert (outcome.status, outcome.out) == (0, "") and "Warning" not in outcome.err
    table = read(tmp_path / "out/predictions.tsv")
    assert list(table.columns[:5]) == ["id", "label", "fold", "score", "predicted"]
    assert table[["id", "label"]].values.tolist() == read(labels).values.tolist()
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())["splits"]["cluster"]
    assert metrics["pooled"]["auroc"] == pytest.approx(roc_auc_score(table.label, table.score))
    assert metrics["pooled"]["accuracy"] == pytest.approx((table.label == table.predicted).mean())
    assert "Which descriptors mattered" in (tmp_path / "out/report.html").read_text()


def test_compare_takes_every_descriptor_that_bare_matrices_give(cli, tmp_path):
    proteins, classes = families(12, classes=3)
    names = {"0": "<b>nucleus", "1": "=membrane", "2": "cytosol"}
    profiles, labels = write_input(tmp_path, proteins, {id: names[label] for id, label in classes.items()})
    options = ("--folds", 2, "--classifier", "svm", "-o", tmp_path / "out")
    outcome = cli("classify", "compare", profiles, "--labels", labels, *options)
    assert outcome.status == 0 and "Left out" in outcome.err and "pssm_composition" in outcome.err
    table = read(tmp_path / "out/comparison.tsv")
    assert len(table) > 30 and table.auroc.is_monotonic_decreasing and table.folds_won.sum() == 2
    assert "<b>nucleus" not in (tmp_path / "out/report.html").read_text()
    assert "\t=membrane" not in (tmp_path / "out/predictions.tsv").read_text()


def test_train_then_predict_new_proteins(cli, tmp_path):
    proteins, classes = families(40, classes=3)
    profiles, labels = write_input(tmp_path, proteins, dict(list(classes.items())[:30]))
    assert cli("classify", "train", profiles, "--labels", labels, "-o", tmp_path / "m").status == 0
    assert (
        cli("classify", "predict", profiles, "--model", tmp_path / "m", "-o", tmp_path / "p.tsv").status == 0
    )
    table = read(tmp_path / "p.tsv")
    assert list(table.columns) == [
        "id",
        "score",
        "predicted",
        "score.0",
        "score.1",
        "score.2",
        "known",
        "flags",
    ]
    assert table.id.tolist() == proteins.ids and table.known.tolist() == ["yes"] * 30 + ["no"] * 10
    assert (table.predicted.astype(str) == list(classes.values()))[30:].mean() >= 0.9
    refused = cli("classify", "predict", profiles, "--model", tmp_path / "m", "--sites", labels)
    assert refused.status == 2 and "whole proteins" in refused.err


def test_a_site_model_scores_only_the_residues_that_it_learnt_from(cli, tmp_path):
    proteins, _ = families(30, bias=1)
    marks = after_a_base(proteins)
    sites = [
        (p.id, f"{r}{i + 1}", marks[p.id][i]) for p in proteins for i, r in enumerate(p.sequence) if r in "ST"
    ]
    profiles, labels = write_input(tmp_path, proteins, sites, "protein\tsite\tlabel")
    given, model = (profiles, "--sequences", tmp_path / "proteins.fasta"), tmp_path / "m"
    assert cli("classify", "train", *given, "--labels", labels, "-o", model).status == 0
    assert cli("classify", "predict", *given, "--model", model, "-o", tmp_path / "p.tsv").status == 0
    table = read(tmp_path / "p.tsv")
    assert table[["id", "position"]].values.tolist() == [[id, int(site[1:])] for id, site, _ in sites]
    assert roc_auc_score([int(label) for *_, label in sites], table.score) > 0.95
    chosen = load_model(model).predict(proteins, sites={sites[9][0]: [sites[9][1]]})
    assert chosen.score.tolist() == pytest.approx([table.score[9]], abs=1e-5)
    bare = cli("classify", "predict", profiles, "--model", model)
    assert bare.status == 1 and "--sequences" in bare.err and bare.out == ""


@pytest.mark.parametrize("per_residue", [False, True])
def test_a_saved_model_predicts_the_same(per_residue, tmp_path):
    profiles, labels = families(6, 3)
    model = classify.train(profiles, patch_per_family(profiles) if per_residue else labels)
    assert model.blend.votes is not None
    save_model(model, tmp_path / "m")
    new, _ = families(8, 2)
    pd.testing.assert_frame_equal(
        load_model(tmp_path / "m").predict(new), model.predict(new), check_exact=True
    )


@pytest.mark.parametrize("name", ["proteins", "residues"])
def test_models_of_release_0_1_still_predict_the_same(name):
    found = load_model(RELEASED / f"{name}-0.1.model").predict(RELEASED / "new.profiles")
    expected = read(RELEASED / f"{name}-0.1.tsv")
    pd.testing.assert_frame_equal(found.drop(columns="flags"), expected, check_dtype=False, atol=1e-4)


def changed(rows, number, row):
    return [*rows[:number], row, *rows[number + 1 :]]


PROTEINS, CLASSES = families(12)
BY_PROTEIN = list(CLASSES.items())
BY_RESIDUE = list(after_a_base(PROTEINS).items())
BY_SITE = [(id, position, position % 2) for id in PROTEINS.ids for position in (1, 2)]
SITES = "protein\tposition\tlabel"


@pytest.mark.parametrize(
    ("rows", "header", "options", "status", "message"),
    [
        (
            changed(BY_RESIDUE, 3, ("f3m0", "0100000")),
            "protein\tlabels",
            (),
            1,
            f"f3m0 has {len(PROTEINS[3])} residues but 7",
        ),
        (changed(BY_SITE, 4, ("f2m0", 999, 1)), SITES, (), 1, "f2m0 999: the protein's positions are 1 to"),
        (
            changed(BY_PROTEIN, 0, ("f0m0", "rare")),
            "protein\tlabel",
            (),
            1,
            "class rare (1) has too few proteins for 3",
        ),
        (changed(BY_PROTEIN, 0, ("ghost", "1")), "protein\tlabel", (), 1, "no profile: ghost"),
        ([(id, "a") for id in CLASSES], "protein\tlabel", (), 1, "one class only"),
        (BY_PROTEIN, "protein\tlabel", ("--split", "given"), 1, "needs a column named split"),
        (BY_PROTEIN, "protein\tlabel", ("-d", "pssm_window"), 2, "the labels are per protein"),
        (BY_PROTEIN, "protein\tlabel", ("-d", "pssm_composition"), 1, "--sequences"),
        (BY_PROTEIN, "protein\tlabel", ("-d", "pssm_ac:max_lag=200"), 1, "needs 201 residues"),
        (BY_PROTEIN, "protein\tlabel", ("--positive", "2"), 2, "must be 0 or 1"),
        (BY_PROTEIN, "protein\tlabel", ("--window", 5), 2, "goes with residue labels"),
        (
            [(*row, ("train", "test")[k % 3 == 0]) for k, row in enumerate(BY_SITE)],
            SITES + "\tsplit",
            ("--split", "given"),
            1,
            "residues in both train and test: f0m0",
        ),
    ],
)
def test_bad_input_is_named_and_writes_nothing(rows, header, options, status, message, cli, tmp_path):
    profiles, labels = write_input(tmp_path, PROTEINS, rows, header)
    outcome = cli(
        "classify", "evaluate", profiles, "--labels", labels, *QUICK, *options, "-o", tmp_path / "out"
    )
    assert outcome.status == status and message in outcome.err
    assert not (tmp_path / "out").exists()


def test_a_class_of_one_family_is_refused_for_testing_but_can_be_trained(cli, tmp_path):
    proteins, _ = families(5, 3)
    profiles, labels = write_input(
        tmp_path, proteins, {id: ("rest", "kinase")[id < "f1"] for id in proteins.ids}
    )
    outcome = cli("classify", "evaluate", profiles, "--labels", labels, *QUICK, "-o", tmp_path / "out")
    assert outcome.status == 1 and "all examples of kinase are from one family" in outcome.err
    predicted = classify.train(profiles, labels).predict(profiles).predicted
    assert predicted.tolist() == ["kinase"] * 3 + ["rest"] * 12


def test_rows_without_a_profile_can_be_skipped_aloud(cli, tmp_path):
    profiles, labels = write_input(tmp_path, PROTEINS, [*BY_PROTEIN, ("ghost", "1")])
    outcome = cli(
        "classify",
        "evaluate",
        profiles,
        "--labels",
        labels,
        *QUICK,
        "--on-error",
        "skip",
        "-q",
        "-o",
        tmp_path,
    )
    assert outcome.status == 0 and "ghost" in outcome.err
    assert np.array_equal(read(tmp_path / "predictions.tsv").id, PROTEINS.ids)
