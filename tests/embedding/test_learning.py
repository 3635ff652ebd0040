"""The real 8M model, through training and prediction, for every kind of row."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from classify.synthetic import families, write_input
from learn.jobs import job

import pssmkit
from pssmkit.embedding import embed_proteins
from pssmkit.embedding.models import folder_of
from pssmkit.learn import classify, load_model, save_model


def blank(profiles):
    """Scores that say nothing, so that only the language model can."""
    random = np.random.default_rng(0)
    return pssmkit.ProfileSet(
        each.replace(scores=random.integers(-3, 4, (len(each), 20))) for each in profiles
    )


def test_the_model_learns_to_trust_the_embedding_and_the_report_shows_each_source(esm2, cli, tmp_path):
    proteins, classes = families(60)
    profiles, labels = write_input(tmp_path, proteins, classes)
    pssmkit.write_profiles(blank(proteins), tmp_path / "blank.profiles")
    options = (
        "--labels",
        labels,
        "-d",
        "aac_pssm",
        "--embedding",
        esm2.name,
        "--folds",
        3,
        "-o",
        tmp_path / "out",
    )
    assert cli("classify", "evaluate", tmp_path / "blank.profiles", *options).status == 0
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    result = metrics["splits"]["cluster"]
    auroc = {name: each["auroc"] for name, each in result["baselines"].items()}
    assert min(result["mean"]["auroc"], auroc["embedding_alone"], auroc["sequence_alone"]) > 0.9
    assert auroc["profiles_alone"] < 0.7 and result["profiles_helped"].startswith("No")
    assert metrics["rankings"][1]["names"][-1] == "aac_pssm"
    assert "has seen the test sequences" in (tmp_path / "out/report.html").read_text()
    bare = cli("classify", "evaluate", profiles, *options)
    assert bare.status == 1 and "--sequences" in bare.err


@pytest.mark.parametrize("kind", ["pairs", "protein numbers", "residue classes", "variant numbers"])
def test_a_saved_model_computes_the_same_for_new_rows(kind, esm2, tmp_path):
    task = job(kind)
    table = task.table.assign(
        split=np.where(np.arange(len(task.table)) < 0.75 * len(task.table), "train", "test")
    )
    if kind == "residue classes":
        table["split"] = np.where(table.protein < "f7", "train", "test")
    options = {"split": "given", "embedding": esm2.name}
    result = task.evaluate(table, baselines="quick", **options)["given"]
    save_model(task.train(table, **options), tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert (model.recipe.embedding["name"], model.recipe.embedding["revision"]) == (esm2.name, esm2.revision)
    predicted = task.predict(model, table.query("split == 'test'"))
    column = "predicted" if kind.endswith("numbers") else "score"
    assert predicted[column].tolist() == pytest.approx(result.table()[column].tolist(), abs=2e-3)
    assert result.mean[result.target.headline[0]] > 0.4


def test_a_copy_of_the_language_model_is_accepted_and_another_refused(esm2, tiny, tmp_path):
    proteins, labels = families(20)
    model = classify.train(proteins, labels, descriptors="none", embedding=esm2.name)
    copy = shutil.copytree(folder_of(esm2), tmp_path / "copy")
    pd.testing.assert_frame_equal(model.predict(proteins, embedding=str(copy)), model.predict(proteins))
    with pytest.raises(pssmkit.PssmkitError, match="is another") as caught:
        model.predict(proteins, embedding=tiny.name)
    assert caught.value.field == "embedding"


def test_an_embedding_alone_needs_no_database(esm2, cli, tmp_path):
    proteins, classes = families(30)
    _, labels = write_input(tmp_path, proteins, dict(list(classes.items())[:20]))
    fasta, model = tmp_path / "proteins.fasta", tmp_path / "model"
    options = ("--labels", labels, "-d", "none", "--embedding", esm2.name)
    assert cli("classify", "train", fasta, *options, "-o", model).status == 0
    assert (load_model(model).predict(fasta).predicted.astype(str) == list(classes.values()))[
        20:
    ].mean() >= 0.8


def test_an_embedding_is_the_same_as_giving_its_vectors_as_a_table(esm2):
    proteins, labels = families(30, bias=2)
    table = pd.DataFrame(embed_proteins(esm2, proteins), proteins.ids)
    options = {"descriptors": "none", "classifier": "logistic", "folds": 2}
    ours, theirs = (
        classify.evaluate(proteins, labels, **options, **source)["cluster"].probabilities
        for source in ({"embedding": esm2.name}, {"table": table})
    )
    assert ours == pytest.approx(theirs, abs=1e-6)
