"""Baselines, flags and refusals that keep a figure or a prediction from misleading."""

import numpy as np
import pandas as pd
import pytest
from classify.synthetic import families, write_input
from learn.jobs import job
from learn.networks import QUICK, all_pairs, pairs, proteins

import pssmkit
from pssmkit.core.alphabet import encode
from pssmkit.learn import classify, regress, screen, train
from pssmkit.learn.estimators import blend, fusion


def test_the_report_says_whether_the_profiles_helped():
    profiles, labels = families(80, bias=1)
    # The label is in the scores, and nothing of it in the residues.
    marked = [p.replace(scores=p.scores + int(labels[p.id]) * (np.arange(20) < 5)) for p in profiles]
    options = {"descriptors": "aac_pssm", "folds": 3}
    helped = classify.evaluate(marked, labels, **options)["cluster"]
    assert (
        helped.profiles_helped.startswith("Yes") and "0 of 80 proteins had no hits" in helped.profiles_helped
    )
    assert helped.mean["auroc"] > 0.95 and helped.baseline_means["sequence_alone"]["auroc"] < 0.7
    assert not classify.evaluate(*families(80), **options)["cluster"].profiles_helped.startswith("Yes")


def test_a_baseline_gets_its_threshold_as_the_model_does():
    profiles, _ = families(200, bias=1)
    chance = np.random.default_rng(0).random(200)
    labels = {
        p.id: int(drawn < 0.02 + 0.3 * (len(p) > 70)) for p, drawn in zip(profiles, chance, strict=True)
    }
    result = classify.evaluate(profiles, labels, descriptors="aac_pssm", folds=2, split="random")["random"]
    length = result.baselines["protein_length"]
    means = result.baseline_means["protein_length"]
    # A threshold of one half would call no row positive, and both rates would be zero.
    assert length.estimates[:, 1].max() < 0.5
    assert means["sensitivity"] > 1 - means["specificity"]


def test_predictions_flag_what_they_rest_on(monkeypatch, caplog):
    profiles, labels = families(30)
    table = np.random.default_rng(0).integers(-4, 2, (20, 20)) + 7 * np.eye(20, dtype=int)
    new = [
        profiles[0],
        profiles[1].replace(hits=0),
        profiles[2].replace(scores=table[encode(profiles[2].sequence)]),
        profiles[3].cut(1, 5, "peptide").replace(hits=0),
        profiles[4].replace(sequence=None),
    ]
    flags = ["none", "no_hits", "no_hits", "no_hits;too_short", "no_sequence"]
    assert classify.train(profiles, labels).predict(new).get("flags").tolist() == flags
    assert "Flagged too_short, 1 protein (peptide)" in caplog.text
    for module in (blend, fusion):
        monkeypatch.setattr(module, "MAX_EXACT_ROWS", 20)
    assert classify.train(profiles, labels).predict(new[:1])["flags"][0] == "thinned_training"


def test_a_pair_is_flagged_for_either_protein():
    profiles = [each.replace(hits=0) if each.id == "p50" else each for each in proteins()]
    found = train(proteins(), pairs(), **QUICK).predict(
        profiles, [("p1", "p2"), ("p1", "p50"), ("p50", "p2")]
    )
    assert found["flags"].tolist() == ["none", "no_hits", "no_hits"]


def screened(*arguments, **options):
    return pd.DataFrame(pssmkit.Features.concatenate(screen(*arguments, **options)).keys)


def test_each_protein_gets_its_best_partners(monkeypatch):
    monkeypatch.setattr("pssmkit.learn.screening._ROWS", 25)
    model = train(proteins(), pairs(), **QUICK)
    scores = model.predict(proteins(), all_pairs() + [pair[::-1] for pair in all_pairs()])
    expected = scores.sort_values("score", ascending=False).groupby("protein_a").head(3)
    found = screened(model, proteins(), partners=3)
    assert found.protein_a.tolist() == [id for id in proteins().ids for _ in range(3)]
    assert set(zip(found.protein_a, found.protein_b, strict=True)) == set(
        zip(expected.protein_a, expected.protein_b, strict=True)
    )
    assert screened(model, proteins(), partners=3, baits="p7").equals(
        found.query("protein_a == 'p7'").reset_index(drop=True)
    )


def test_a_screen_warns_when_hubs_fill_its_list(caplog):
    screened(train(proteins(), pairs(), **QUICK), proteins(), top=100)
    assert "hubs" not in caplog.text
    rows = [(a, b, int(bool({a, b} & {"p1", "p2"}))) for a, b in all_pairs(45)]
    screened(train(proteins(), rows, **QUICK), proteins(), top=100)
    assert "A few hubs fill this list: p" in caplog.text


@pytest.mark.parametrize("change", [lambda y: y, np.log, lambda y: -3 * y + 1])
def test_the_label_among_the_features_is_refused_under_any_name(change):
    task = job("protein numbers")
    table = pd.DataFrame({"mass": np.arange(len(task.table)), "assay": change(task.table.label.to_numpy())})
    with pytest.raises(pssmkit.PssmkitError, match="'assay' of your table is the label") as caught:
        regress.train(task.profiles, task.table, table=table.set_index(task.table.protein))
    assert caught.value.field == "table"


PROTEINS, _ = families(12)
NUMBERS = [(id, k / 7) for k, id in enumerate(PROTEINS.ids)]
SEVERAL = [(id, "ab"[k % 2] + ";c" * (k < 5)) for k, id in enumerate(PROTEINS.ids)]
OTHER = "W" if PROTEINS[0].sequence[4] != "W" else "Y"


@pytest.mark.parametrize(
    ("command", "header", "rows", "message"),
    [
        ("regress", "protein\tlabel", [*NUMBERS[:5], ("f5m0", "high"), *NUMBERS[6:]], "'high'"),
        ("regress", "protein\tlabel", [*NUMBERS[:5], ("f5m0", "NaN"), *NUMBERS[6:]], "line 7"),
        ("regress", "protein\tlabel", [(id, 2.5) for id in PROTEINS.ids], "constant: every row has 2.5"),
        ("regress", "protein\tmutation\tlabel", [("f0m0", f"{OTHER}5A", 1.5)], f"{OTHER}5"),
        (
            "classify",
            "protein\tlabel",
            SEVERAL,
            "--multi-label",
        ),
    ],
)
def test_bad_targets_are_named(command, header, rows, message, cli, tmp_path):
    profiles, labels = write_input(tmp_path, PROTEINS, rows, header)
    given = (profiles, "--sequences", tmp_path / "proteins.fasta", "--labels", labels)
    outcome = cli(command, "evaluate", *given, "-o", tmp_path / "out")
    assert outcome.status == 1 and message in outcome.err and not (tmp_path / "out").exists()


def test_mixed_origins_are_refused_unless_forced():
    profiles, labels = families(20)
    mixed = [
        p.replace(origin=pssmkit.Origin(engine=("hmmer", "mmseqs")[k < 9])) for k, p in enumerate(profiles)
    ]
    with pytest.raises(pssmkit.PssmkitError, match=r"(?s)(?=.*hmmer)(?=.*mmseqs)") as caught:
        classify.train(mixed, labels, descriptors="aac_pssm")
    assert caught.value.field == "force"
    assert len(classify.train(mixed, labels, descriptors="aac_pssm", force=True).recipe.origins) == 2
