"""What evaluate and compare learn, and what they must not."""

import numpy as np
import pandas as pd
import pytest
from classify.synthetic import after_a_base, families, family_of, patch_per_family

import pssmkit
from pssmkit.learn import classify, design, features, jobs
from pssmkit.learn.estimators import hits
from pssmkit.options import Compute

QUICK = {"descriptors": ["aac_pssm"], "folds": 3}


def findings(evaluation):
    return {finding.check: finding for finding in evaluation.audit}


@pytest.mark.parametrize("classes", [2, 4])
def test_default_model_learns_from_bare_matrices(classes):
    profiles, labels = families(60, classes=classes, with_sequence=False)
    evaluation = classify.evaluate(profiles, labels, folds=3)
    result = evaluation["cluster"]
    assert result.keys == {"id": profiles.ids}
    assert result.mean["accuracy"] > 0.9 > 0.6 > result.summary["baselines"]["commonest_class"]["accuracy"]
    assert set(evaluation.rankings[0].names) == {*design.DEFAULT_DESCRIPTORS["protein"], "votes of relatives"}


def test_homologues_flatter_only_the_random_split():
    profiles, labels = families(40, 4, bias=1)  # nothing but the family tells the label
    kept_together = classify.evaluate(profiles, labels, folds=3)
    result = kept_together["cluster"]
    assert len({(family_of(id), fold) for id, fold in zip(result.keys["id"], result.fold, strict=True)}) == 40
    assert result.mean["accuracy"] < 0.7
    assert findings(kept_together)["homologues"].level == "ok"
    at_random = classify.evaluate(profiles, labels, folds=3, split="random")
    assert at_random["random"].mean["accuracy"] > 0.9
    assert findings(at_random)["homologues"].level == "warning"


def test_shuffled_labels_score_at_chance_even_for_the_winner():
    profiles, labels = families(200)
    shuffled = dict(zip(labels, np.random.default_rng(0).permutation(list(labels.values())), strict=True))
    assert classify.evaluate(profiles, shuffled, folds=3)["cluster"].mean["auroc"] == pytest.approx(
        0.5, abs=0.1
    )
    specs = [f"k_separated_bigrams_pssm:k={k}" for k in range(1, 13)]
    aurocs = []
    for seed in range(3):  # one shuffle alone strays past 0.6 now and then
        shuffled = dict(
            zip(labels, np.random.default_rng(seed).permutation(list(labels.values())), strict=True)
        )
        compared = classify.compare(profiles, shuffled, folds=3, descriptors=specs, classifiers=["svm"])
        aurocs.append(compared["cluster"].mean["auroc"])
    assert np.mean(aurocs) == pytest.approx(0.5, abs=0.07)
    assert compared["cluster"].mean["auroc"] < compared.rankings[0].values[0]


@pytest.mark.parametrize(
    ("task", "per_residue", "options"),
    [
        (classify.evaluate, False, {}),
        (classify.evaluate, False, {"classifier": "svm"}),
        (classify.evaluate, True, {}),
        (classify.compare, False, {"descriptors": ["dpc_pssm", "pssm_ac", "svd_pssm"]}),
    ],
)
def test_held_out_labels_cannot_change_held_out_scores(task, per_residue, options):
    profiles, labels = families(8, 4, bias=1.5)
    labels = patch_per_family(profiles) if per_residue else labels
    rows = [(id, label, "test" if id.endswith("m3") else "train") for id, label in labels.items()]
    flip = str.maketrans("01", "10")
    flipped = [(id, label.translate(flip) if split == "test" else label, split) for id, label, split in rows]
    first, second = (task(profiles, table, split="given", **options)["given"] for table in (rows, flipped))
    assert np.array_equal(first.labels, 1 - second.labels)
    assert np.array_equal(first.probabilities, second.probabilities)
    assert np.array_equal(first.predictions.decisions, second.predictions.decisions)
    assert first.mean["auroc"] > 0.85


def test_other_held_out_profiles_cannot_change_a_score():
    profiles, labels = families(30)
    rows = [(id, label, "test" if k >= 24 else "train") for k, (id, label) in enumerate(labels.items())]
    whole, part = (classify.evaluate(profiles, table, split="given")["given"] for table in (rows, rows[:-3]))
    assert whole.probabilities[:3] == pytest.approx(part.probabilities, abs=1e-5)


def test_residues_are_split_by_protein_and_learn_a_motif():
    profiles, _ = families(12, bias=1)
    labels = {id: "?" + text[1:] for id, text in after_a_base(profiles).items()}
    result = classify.evaluate(profiles, labels, folds=2, split="random")["random"]
    assert len(set(zip(result.keys["id"], result.fold, strict=True))) == 12
    assert result.keys["position"][:2] == [2, 3]
    assert result.mean["mcc"] > 0.95


def test_sites_in_any_order_keep_their_rows():
    profiles, _ = families(12, bias=1)
    sites = [
        (id, i + 1, label) for id, text in after_a_base(profiles).items() for i, label in enumerate(text)
    ]
    sites = [sites[k] for k in np.random.default_rng(0).permutation(len(sites))[:500]]
    options = {"descriptors": ["pssm_window:window=3", "aac_pssm"], "classifier": "forest", "folds": 2}
    result = classify.evaluate(profiles, sites, **options)["cluster"]
    assert list(zip(*result.keys.values(), map(str, result.labels), strict=True)) == sites
    assert result.mean["auroc"] > 0.95
    around = classify.evaluate(profiles, sites, descriptors=["aac_pssm"], window=2, classifier="svm", folds=2)
    assert around["cluster"].mean["auroc"] > 0.8


def test_a_rare_class_is_still_predicted():
    profiles, labels = families(240, bias=1.8)
    labels = {id: label for k, (id, label) in enumerate(labels.items()) if label == "0" or k % 8 == 1}
    evaluation = classify.evaluate(profiles, labels, split="random", **QUICK)
    result = evaluation["random"]
    assert result.predictions.decisions.sum() > (result.probabilities[:, 1] > 0.5).sum()
    assert result.probabilities[:, 1].mean() == pytest.approx(0.2, abs=0.05)
    assert {"imbalance", "unlabelled"} <= set(findings(evaluation))


def test_peptides_too_short_for_some_descriptors_are_kept():
    profiles, labels = families(60, bias=8)
    mixed = [p.cut(1, 1 + k % 9, p.id) if k < 30 else p for k, p in enumerate(profiles)]
    evaluation = classify.evaluate(mixed, labels, folds=3, split="random")
    assert len(evaluation["random"].labels) == 60 and evaluation["random"].mean["accuracy"] > 0.75
    assert findings(evaluation)["short_proteins"].items == profiles.ids[:30]
    peptides = classify.evaluate([p.cut(1, 8, p.id) for p in profiles], labels, folds=3)
    assert "pssm_ac" in findings(peptides)["left_out"].items


def test_audit_names_shared_sequences_and_can_drop_them():
    profiles, labels = families(30)
    twins = [profiles[k].replace(id=f"twin{k}") for k in range(7)]
    rows = [(id, label, "test" if k >= 24 else "train") for k, (id, label) in enumerate(labels.items())]
    rows += [(f"twin{k}", k % 2 if k else 1, "test") for k in range(7)]
    found = findings(classify.evaluate([*profiles, *twins], rows, split="given", **QUICK))
    assert found["overlap"].items == [f"twin{k} = f{k}m0" for k in range(7)]
    assert found["contradictions"].items == ["f0m0 = twin0"]
    dropped = classify.evaluate([*profiles, *twins], rows, split="given", drop_shared=True, **QUICK)
    assert findings(dropped)["overlap"].level == "ok" and len(dropped["given"].labels) == 13
    pooled = classify.evaluate([*profiles, *twins], rows, split="random", **QUICK)
    assert findings(pooled)["overlap"].level == "ok" and "split_column" in findings(pooled)


def test_audit_notices_classes_whose_profiles_were_made_differently():
    profiles, labels = families(20)
    marked = [p.replace(origin=pssmkit.Origin(engine=labels[p.id])) for p in profiles]
    assert "origin" in findings(classify.evaluate(marked, labels, force=True, **QUICK))
    assert "origin" not in findings(classify.evaluate(profiles, labels, **QUICK))


def test_own_table_is_fused_and_found_to_matter():
    profiles, labels = families(60, bias=1)
    table = pd.DataFrame(
        {"hint": [1000 + int(label) + k / 100 for k, label in enumerate(labels.values())]}, profiles.ids
    )
    evaluation = classify.evaluate(profiles, pd.Series(labels), table=table.iloc[::-1], **QUICK)
    assert evaluation["cluster"].mean["accuracy"] > 0.95
    assert evaluation.rankings[0].names == ["your table", "aac_pssm"]


def test_compare_extracts_once_and_ranks_the_telling_descriptor_first(monkeypatch):
    profiles, labels = families(60)
    plans, run = [], features.run_batches
    monkeypatch.setattr(features, "run_batches", lambda plan, *rest: plans.append(plan) or run(plan, *rest))
    compared = classify.compare(profiles, labels, descriptors=["lpc_pssm", "aac_pssm"], folds=3)
    assert len(plans) == 2  # with and without the search
    descriptors, classifiers = compared.rankings
    assert descriptors.names == ["aac_pssm", "lpc_pssm"] and descriptors.errors[1] > 0.01
    assert (
        "is aac_pssm" in compared.verdict and f"{compared['cluster'].mean['auroc']:.3f}" in compared.verdict
    )
    assert sorted(classifiers.names) == ["logistic", "svm"]
    table = pd.DataFrame(compared.tables["comparison.tsv"])
    assert table.groupby("descriptor").folds_won.sum().to_dict() == {"aac_pssm": 3, "lpc_pssm": 0}
    alone = classify.evaluate(profiles, labels, descriptors="lpc_pssm", classifier="svm", folds=3)["cluster"]
    assert table.set_index(["descriptor", "classifier"]).auroc["lpc_pssm", "svm"] == alone.mean["auroc"]


def test_results_depend_on_the_seed_but_not_on_the_cores(monkeypatch):
    monkeypatch.setattr(hits, "MAX_REFERENCE_RESIDUES", 1500)  # so that only some proteins vote
    monkeypatch.setattr(jobs, "_VALUES_WORTH_PROCESSES", 0)
    profiles, labels = families(12, 3, bias=2)
    one, two, other = (
        classify.evaluate(
            profiles, labels, split="random", folds=2, seed=seed, compute=Compute(workers=workers)
        )
        for seed, workers in ((1, 1), (1, 2), (2, 1))
    )
    assert np.array_equal(one["random"].probabilities, two["random"].probabilities)
    assert not np.array_equal(one["random"].fold, other["random"].fold)


@pytest.mark.parametrize("classifier", [None, "boosting"])
def test_two_proteins_of_each_class_are_enough(classifier):
    profiles, labels = families(4)
    result = classify.evaluate(profiles, labels, folds=2, classifier=classifier)["cluster"]
    assert result.probabilities.sum(axis=1) == pytest.approx(np.ones(4))


@pytest.mark.parametrize(
    ("names", "positive", "classes"),
    [
        (("toxin", "enzyme", "enzyme"), None, ["enzyme", "toxin"]),
        (("non-binding", "binding", "binding"), None, ["non-binding", "binding"]),
        (("toxin", "enzyme", "enzyme"), "enzyme", ["toxin", "enzyme"]),
        ((True, False, True), None, ["0", "1"]),
        ((10, 2, 1), None, ["1", "2", "10"]),
    ],
)
def test_order_of_classes(names, positive, classes):
    profiles, _ = families(12)
    labels = pd.DataFrame({"protein": profiles.ids, "label": names * 4})
    assert classify.train(profiles, labels, positive=positive, descriptors="aac_pssm").classes == classes


def test_labels_may_come_in_any_python_form():
    profiles, labels = families(8)
    classes = np.array(list(labels.values()), int)
    forms = [
        classes,
        list(zip(profiles.ids, classes, strict=True)),
        pd.Series(classes > 0, profiles.ids),
        pd.DataFrame({"label": classes}, profiles.ids),
        pd.DataFrame({"protein": profiles.ids, "label": classes}, profiles.ids),
    ]
    for form in forms:
        result = classify.evaluate(profiles, form, descriptors="aac_pssm", folds=2)["cluster"]
        assert result.keys == {"id": profiles.ids} and np.array_equal(result.labels, classes)
    with pytest.raises(pssmkit.PssmkitError, match="one class for each of the 8 profiles"):
        classify.train(profiles, classes[1:])
