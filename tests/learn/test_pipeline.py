"""What must hold for every kind of row and target."""

import json

import numpy as np
import pandas as pd
import pytest
from learn.jobs import job

from pssmkit import write_evaluation
from pssmkit.learn import evaluation as evaluating
from pssmkit.learn import load_model, save_model

KINDS = [
    *("pairs", "protein classes", "protein labels", "protein numbers"),
    *("residue classes", "residue numbers", "variant classes", "variant numbers"),
]
QUICK = {"folds": 2, "baselines": "quick"}


def with_split_column(table):
    return table.assign(split=np.resize(["train"] * 3 + ["validation", "test"], len(table)))


@pytest.mark.parametrize(
    ("kind", "split"),
    [
        *(("pairs", split) for split in ("random", "protein", "cluster", "given")),
        ("positive pairs", "random"),
        *(("protein classes", split) for split in ("random", "cluster", "given")),
        ("protein labels", "cluster"),
        ("protein numbers", "random"),
        ("residue classes", "cluster"),
        ("residue numbers", "position"),
        ("variant classes", "random"),
        ("variant numbers", "position"),
    ],
)
def test_a_folds_scores_are_those_of_train_then_predict(kind, split, monkeypatch, tmp_path):
    task, divisions, divide = job(kind), [], evaluating.divide
    monkeypatch.setattr(
        evaluating, "divide", lambda *given: divisions.append(divide(*given)) or divisions[-1]
    )
    table = with_split_column(task.table) if split == "given" else task.table
    measured = pd.DataFrame(task.evaluate(table, split=split, **QUICK)[split].table())
    fold = divisions[0].folds[0]
    model = task.train(table, split="given") if split == "given" else task.train(table.iloc[fold.train])
    save_model(model, tmp_path / "model")
    predicted = task.predict(load_model(tmp_path / "model"), table.iloc[fold.test[fold.test < len(table)]])
    scores = [
        name for name in predicted if name.partition(".")[0] in ("score", "predicted", "lower", "upper")
    ]
    expected = measured.query("fold == 1")[: len(predicted)].reset_index(drop=True)
    assert predicted[scores[0]].nunique() > 5
    pd.testing.assert_frame_equal(predicted[scores], expected[scores], check_dtype=False, atol=2e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_true_labels_are_learnt_and_shuffled_ones_are_not(kind):
    task = job(kind)
    options = QUICK | ({"split": "random"} if kind == "pairs" else {})
    shuffled = task.table.assign(label=np.random.default_rng(1).permutation(task.table.label))
    (real,), (chance,) = (task.evaluate(table, **options).results for table in (task.table, shuffled))
    if kind.endswith("numbers"):
        assert real.mean["r2"] > 0.4 and -0.1 < chance.mean["r2"] < 0.03
        assert real.mean["coverage"] > 0.83 and chance.mean["coverage"] == pytest.approx(0.9, abs=0.06)
    else:
        assert real.mean["auroc"] > 0.8 and chance.mean["auroc"] == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize(
    ("kind", "split", "columns"),
    [
        ("protein numbers", "cluster", "id label fold predicted lower upper"),
        ("variant numbers", "position", "id position mutation label fold predicted lower upper"),
        (
            "protein labels",
            "cluster",
            "id label.membrane label.nucleus label.wall fold score.membrane score.nucleus score.wall "
            "predicted.membrane predicted.nucleus predicted.wall",
        ),
    ],
)
def test_the_folder_holds_the_agreed_columns_and_measures_that_follow_from_them(
    kind, split, columns, tmp_path
):
    from scipy.stats import spearmanr
    from sklearn.metrics import r2_score, roc_auc_score

    (tmp_path / "comparison.tsv").write_text("stale")
    write_evaluation(job(kind).evaluate(folds=2), tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {"report.html", "metrics.json", "predictions.tsv"}
    table = pd.read_table(tmp_path / "predictions.tsv")
    assert " ".join(table).startswith(columns)
    summary, folds = (
        json.loads((tmp_path / "metrics.json").read_text())["splits"][split],
        table.groupby("fold"),
    )
    if kind == "protein labels":
        expected = {
            "auroc": [roc_auc_score(f.filter(like="label."), f.filter(like="score.")) for _, f in folds]
        }
    else:
        expected = {
            "r2": [r2_score(f.label, f.predicted) for _, f in folds],
            "spearman": [spearmanr(f.label, f.predicted)[0] for _, f in folds],
            "coverage": [f.label.between(f.lower, f.upper).mean() for _, f in folds],
        }
    for name, values in expected.items():
        assert summary["mean"][name] == pytest.approx(np.mean(values), abs=1e-6)
    assert "sequence_alone" in summary["baselines"]
    assert "Did the profiles help?" in (tmp_path / "report.html").read_text()


def test_a_position_is_never_on_both_sides():
    result = job("variant numbers").evaluate(**QUICK)["position"]
    assert pd.Series(result.fold).groupby(result.keys["position"]).nunique().max() == 1


def test_pairs_are_measured_on_new_families_by_default_and_those_lead(tmp_path):
    evaluation = job("pairs").evaluate(classifier="logistic", descriptors="aac_pssm", folds=2)
    write_evaluation(evaluation, tmp_path)
    assert [result.split for result in evaluation.results] == ["random", "protein", "cluster"]
    assert set(pd.read_table(tmp_path / "predictions.tsv").split) == {"random"}
    page = (tmp_path / "report.html").read_text()
    assert page.index("<h2>New families") < page.index("<h2>Unseen proteins") < page.index("<h2>Random split")
