import json

import numpy as np
import pandas as pd
import pytest
from learn.networks import QUICK, pairs, proteins

from pssmkit import ProfileSet, PssmkitError
from pssmkit.formats.store import write_store
from pssmkit.learn import evaluate
from pssmkit.report.evaluation import render_report


def given(by):
    """Test rows are a random quarter, or the pairs within a third of the proteins."""
    table = pairs(60, 500)
    if by == "pair":
        return table.assign(split=np.where(np.arange(len(table)) % 4, "train", "test"))
    new = sum(table[side].str[1:].astype(int) >= 40 for side in ("protein_a", "protein_b"))
    return table.assign(split=np.where(new == 2, "test", "train"))[new != 1]


def warnings_of(evaluation):
    return {finding.check: finding for finding in evaluation.audit if finding.level == "warning"}


@pytest.mark.parametrize("by", ["pair", "protein"])
@pytest.mark.parametrize("method", [{}, {"preset": "lcpssmmf"}], ids=["default", "preset"])
def test_it_learns_and_held_out_labels_cannot_move_held_out_scores(by, method):
    table = given(by)
    flipped = table.assign(label=np.where(table["split"] == "test", 1 - table["label"], table["label"]))
    first, second = (
        evaluate(proteins(), rows, split="given", **method)["given"] for rows in (table, flipped)
    )
    assert first.mean["auroc"] > 0.7
    assert (first.probabilities == second.probabilities).all()
    assert first.subsets["C1" if by == "pair" else "C3"].all()


def test_test_proteins_take_no_part_in_scaling_or_projection():
    table = given("protein")
    changed = ProfileSet(
        each.replace(scores=each.scores * 9) if each.id == "p59" else each for each in proteins()
    )
    first, second = (evaluate(each, table, split="given")["given"] for each in (proteins(), changed))
    others = np.array([["p59" not in pair for pair in zip(*first.keys.values(), strict=True)]])[0]
    assert np.allclose(first.probabilities[others], second.probabilities[others])
    assert not np.allclose(first.probabilities, second.probabilities)


@pytest.mark.parametrize("split", ["random", "protein"])
def test_shuffled_labels_score_at_chance(split):
    table = pairs(60, 800)
    table["label"] = np.random.default_rng(0).permutation(table["label"])
    result = evaluate(proteins(), table, split=split, folds=2)[split]
    assert result.measured()["accuracy"] == pytest.approx(0.5, abs=0.07)


def test_drawn_negatives_leave_nothing_to_learn_from_a_random_network():
    ends = (60 * np.random.default_rng(0).random((300, 2)) ** 1.3).astype(int)
    result = evaluate(proteins(), [(f"p{a}", f"p{b}") for a, b in ends if a != b], split="random", folds=2)[
        "random"
    ]
    assert result.labels.mean() == 0.5
    assert result.measured()["auroc"] == pytest.approx(0.5, abs=0.08)


def test_the_command_writes_one_table_per_split_that_agrees_with_the_metrics(cli, tmp_path):
    np.savez(tmp_path / "profiles.npz", **{each.id: each.compact_scores for each in proteins()})
    pairs().to_csv(tmp_path / "pairs.csv", index=False)
    command = (
        "ppi",
        "evaluate",
        tmp_path / "profiles.npz",
        "--pairs",
        tmp_path / "pairs.csv",
        "-o",
        tmp_path / "out",
    )
    outcome = cli(*command, "--folds", 2)
    assert (outcome.status, outcome.out) == (0, "")
    assert "Unseen proteins" in outcome.err and "label counting" in outcome.err
    splits = json.loads((tmp_path / "out/metrics.json").read_text())["splits"]
    assert list(splits) == ["random", "protein", "cluster"]
    for summary in splits.values():
        table = pd.read_csv(tmp_path / "out" / summary["predictions"], sep="\t")
        assert list(table)[:6] == ["protein_a", "protein_b", "label", "fold", "score", "predicted"]
        accuracies = (table["label"] == table["predicted"]).groupby(table["fold"]).mean()
        assert (accuracies.mean(), accuracies.std()) == pytest.approx(
            (summary["mean"]["accuracy"], summary["sd"]["accuracy"])
        )
    assert pd.read_csv(tmp_path / "out/predictions.tsv", sep="\t").iloc[:, :3].equals(pairs())

    assert cli(*command, "--split", "random", "-d", "aac_pssm", "--classifier", "logistic").status == 0
    assert {file.name for file in (tmp_path / "out").iterdir()} == {
        "report.html",
        "metrics.json",
        "predictions.tsv",
    }


def test_the_audit_is_silent_on_clean_pairs_and_names_each_fault():
    assert not warnings_of(evaluate(proteins(), pairs(), split="random", **QUICK))

    table = pairs()
    positives = table[table["label"] == 1]
    hubs = pd.DataFrame(
        [(hub, f"p{k}", 0) for hub in ("p58", "p59") for k in range(45)], columns=table.columns
    )
    repeats = positives[:9].rename(columns={"protein_a": "protein_b", "protein_b": "protein_a"})
    rigged = pd.concat([positives, hubs, repeats, positives[:1].assign(label=0)])
    found = warnings_of(evaluate(proteins(), rigged, split="random", **QUICK))
    assert "p58 or p59" in found["few_proteins"].text
    assert found["duplicates"].title == "9 duplicate rows"
    assert found["contradictions"].title == "1 pair with both labels"
    assert "degree_bias" in found


def test_order_bias_is_reported_and_only_concatenation_learns_it():
    random = np.random.default_rng(0)
    rows = [(a, b) for a in range(0, 60, 3) for b in range(1, 60, 3)]
    rows = [(f"p{a}", f"p{b}", 1) if random.random() < 0.5 else (f"p{b}", f"p{a}", 0) for a, b in rows]
    ordered = evaluate(proteins(), rows, split="random", encoding="concatenate", **QUICK)
    assert ordered["random"].mean["accuracy"] > 0.95
    assert {"order_bias", "swapped_columns"} <= set(warnings_of(ordered))
    assert evaluate(proteins(), rows, split="random", **QUICK)["random"].mean["accuracy"] < 0.6


def test_the_report_is_self_contained_and_escapes_ids():
    name = "<b>p0</b>"
    profiles = ProfileSet([*proteins(), proteins()[0].replace(id=name)])
    table = pd.concat([pairs(), pd.DataFrame([(name, "p1", 0)], columns=pairs().columns)])
    page = render_report(evaluate(profiles, table, split="random", **QUICK))
    assert name not in page and "&lt;b&gt;p0" in page
    assert "<script" not in page and "http" not in page and page.count('src="data:image/svg') == 3


def test_a_tiny_set_still_gets_a_random_split_and_is_told_what_it_lacks():
    rows = [("p0", f"p{k}", k % 2) for k in range(1, 11)]
    evaluation = evaluate(proteins(), rows)
    assert len(evaluation["random"].labels) == 10
    assert "no_protein_split" in warnings_of(evaluation)


def test_an_own_table_can_replace_the_descriptors():
    table = pd.DataFrame(np.eye(3)[np.arange(60) % 3], index=proteins().ids)[::-1]
    method = {"descriptors": ["none"], "encoding": "difference", "classifier": "logistic"}
    assert (
        evaluate(proteins(), pairs(), split="protein", folds=3, table=table, **method)["protein"].mean[
            "accuracy"
        ]
        == 1
    )
    with pytest.raises(PssmkitError, match="no row in your table: p0"):
        evaluate(proteins(), pairs(), table=table[:-1])


@pytest.mark.parametrize(
    ("table", "options", "status", "message"),
    [
        (pairs().assign(label=0), [], 1, "one class only"),
        (pairs(rows=6), [], 1, "the classes 0 (3), 1 (3) have too few pairs for 5 folds"),
        (pairs().replace("p3", "P33333"), [], 1, "no profile: P33333"),
        (pairs(rows=24), ["--split", "protein", "--folds", 12], 1, "is empty"),
        (pairs(), ["--split", "given"], 1, "needs a column named split"),
        (
            pairs().assign(split=["train", "test"][::-1] * 120).query("split == 'test' or label == 1"),
            ["--split", "given"],
            1,
            "no training row labelled 0",
        ),
        (pairs(), ["--folds", 1], 2, "2 folds or more"),
        (pairs(), ["--seed", -1], 2, "seed must be"),
        (pairs(), ["-d", "fpssm_pair"], 2, "needs a --classifier"),
        (pairs(), ["--gamma", 1], 2, "belong to the SVM"),
    ],
)
def test_bad_input_gets_one_clear_message(cli, tmp_path, table, options, status, message):
    write_store(proteins(), tmp_path / "p.profiles")
    table.to_csv(tmp_path / "pairs.csv", index=False)
    outcome = cli(
        "ppi",
        "evaluate",
        tmp_path / "p.profiles",
        "--pairs",
        tmp_path / "pairs.csv",
        "-o",
        tmp_path / "out",
        *options,
    )
    assert outcome.status == status and message in outcome.err
    assert not (tmp_path / "out").exists()
