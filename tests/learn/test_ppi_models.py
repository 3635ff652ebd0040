"""Training, model files, predict and screen."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from learn.networks import QUICK, all_pairs, pairs, proteins

from pssmkit import Features, Origin, ProfileSet, PssmkitError
from pssmkit.formats.store import write_store
from pssmkit.learn import classify, load_model, save_model, screen, screening, train
from pssmkit.learn.estimators.pairs import stacked
from pssmkit.options import Compute

STORED = Path(__file__).parent / "models"


@pytest.fixture(scope="module")
def model():
    return train(proteins(), pairs())


def screened(*arguments, **options):
    return pd.DataFrame(Features.concatenate(screen(*arguments, **options)).keys)


def test_the_default_model_is_symmetric_and_says_what_each_score_rests_on(model):
    table = model.predict(proteins(), all_pairs())
    assert table["score"].equals(model.predict(proteins(), [pair[::-1] for pair in all_pairs()])["score"])
    a, b = (table[side].str[1:].astype(int) for side in ("protein_a", "protein_b"))
    assert table["basis"].tolist() == [("network", "mixed", "profiles")[n] for n in (a >= 45) * 1 + (b >= 45)]
    assert (table["predicted"] == (a % 3 == b % 3)).groupby(table["basis"]).mean().min() > 0.8
    assert table["known"].value_counts().to_dict() == {
        "no": len(table) - 240,
        "positive": 120,
        "negative": 120,
    }


def test_a_score_does_not_depend_on_ids_or_on_the_other_pairs(model):
    chosen = [("p1", "p4"), ("p50", "p2"), ("p50", "p53")]
    together = model.predict(proteins(), chosen + all_pairs())[:3]
    renamed = ProfileSet(each.replace(id=each.id + "x") for each in proteins())
    alone = pd.concat(model.predict(renamed, [(a + "x", b + "x")]) for a, b in chosen)
    assert np.allclose(alone["score"], together["score"]) and list(alone["basis"]) == list(together["basis"])


def test_another_protein_under_a_training_id_counts_as_new(model, caplog):
    impostor = ProfileSet([proteins()["p50"].replace(id="p1"), proteins()["p2"]])
    assert model.predict(impostor, [("p1", "p2")])["basis"][0] == "mixed"
    assert "count as new: p1" in caplog.text


def test_a_training_pair_does_not_vouch_for_itself():
    table = pairs()
    table["label"] = np.random.default_rng(0).permutation(table["label"])
    noise = train(proteins(), table, split="random", descriptors=["aac_pssm"])
    linked = replace(
        noise, scorer=replace(noise.scorer, held_out_keys=np.zeros(0, int), held_out_scores=np.zeros(0))
    )
    scored, own_link = (each.predict(proteins(), table)["score"] for each in (noise, linked))
    assert np.abs(scored - table["label"]).mean() > 0.4
    assert not np.isclose(scored, own_link).any()


@pytest.mark.parametrize(
    "method",
    [
        None,
        QUICK,
        {"preset": "pssmcool"},
        {"descriptors": ["dpc_pssm"], "encoding": "product", "components": 4},
    ],
)
def test_a_saved_model_predicts_the_same(model, method, tmp_path):
    model = train(proteins(), pairs(rows=60), split="random", **method) if method else model
    save_model(model, tmp_path / "m")
    assert (
        load_model(tmp_path / "m")
        .predict(proteins(), all_pairs())
        .equals(model.predict(proteins(), all_pairs()))
    )
    with zipfile.ZipFile(tmp_path / "m") as file:
        for name in set(file.namelist()) - {"manifest.json"}:
            assert np.load(io.BytesIO(file.read(name)), allow_pickle=False).dtype.kind in "biuf"


@pytest.mark.parametrize("name", ["default", "svm", "encoded"])
def test_models_of_format_1_still_predict_the_same(name):
    """Never write these files again: users keep models like them."""
    expected = pd.read_csv(STORED / "format1.tsv", sep="\t")
    found = load_model(STORED / f"format1-{name}.model").predict(
        proteins(), expected[["protein_a", "protein_b"]]
    )
    assert np.allclose(found["score"], expected[name], atol=1e-5)


def rewritten(target, change):
    with zipfile.ZipFile(STORED / "format1-svm.model") as old, zipfile.ZipFile(target, "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        change(manifest)
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "manifest.json" else old.read(name))
    return target


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest.update(format_version=3), "newer than this pssmkit"),
        (lambda manifest: manifest.update(task="classify"), "is for `pssmkit classify`"),
        (lambda manifest: manifest["model"].pop("ids"), "damaged"),
        (lambda manifest: manifest["model"]["scorer"]["rule"]["support"].update(proteins=3), "damaged"),
        (lambda manifest: manifest["model"]["scorer"].update({"$part": "unheard_of"}), "damaged"),
    ],
)
def test_changed_model_files_are_refused(tmp_path, change, message):
    with pytest.raises(PssmkitError, match=message):
        load_model(rewritten(tmp_path / "m", change), "ppi")


def test_cut_or_corrupted_model_files_are_refused(tmp_path):
    data = (STORED / "format1-svm.model").read_bytes()
    middle = len(data) // 3
    for broken in (b"", b"not a model", data[:middle], data[:middle] + bytes(200) + data[middle + 200 :]):
        (tmp_path / "m").write_bytes(broken)
        with pytest.raises(PssmkitError, match="damaged"):
            load_model(tmp_path / "m")


def test_profiles_of_another_origin_or_descriptor_revision_are_refused(caplog):
    def built(**origin):
        return ProfileSet(each.replace(origin=Origin(**origin)) for each in proteins())

    trained = train(built(engine="hmmer", database_fingerprint="aa"), pairs(), **QUICK)
    assert len(trained.predict(built(), [("p0", "p1")])) == 1
    for other in (
        built(format="hhm"),
        built(engine="psiblast"),
        built(engine="hmmer", database_fingerprint="bb"),
    ):
        with pytest.raises(PssmkitError, match=r"another (program|engine|database).*--force"):
            trained.predict(other, [("p0", "p1")])
    assert len(trained.predict(other, [("p0", "p1")], force=True)) == 1 and "another database" in caplog.text
    versioned = train(built(engine="hmmer", engine_version="method 1"), pairs(), **QUICK)
    versioned.predict(built(engine="hmmer", engine_version="method 2"), [("p0", "p1")])
    assert "another version of it (method 1)" in caplog.text
    with pytest.raises(PssmkitError, match="revision 0 of aac_pssm"):
        replace(trained, recipe=replace(trained.recipe, revisions=[0])).predict(built(), [("p0", "p1")])


@pytest.fixture
def small_tiles(monkeypatch):
    monkeypatch.setattr(screening, "_ROWS", 25)
    monkeypatch.setattr(screening, "PAIRS_AT_ONCE", 500)
    monkeypatch.setattr(stacked, "_ROWS_OF_EVIDENCE", 200)


def test_screen_agrees_with_predict_however_it_is_cut(model, small_tiles):
    expected = model.predict(proteins(), all_pairs())
    pd.testing.assert_frame_equal(screened(model, proteins()), expected)
    shards = pd.concat([screened(model, proteins(), shard=f"{k}/3") for k in (1, 2, 3)], ignore_index=True)
    pd.testing.assert_frame_equal(shards, expected)
    best = screened(model, proteins(), top=7, skip_known=True)
    assert np.allclose(best["score"], expected.query("known == 'no'")["score"].nlargest(7))
    assert len(screened(model, proteins(), min_score=0.5)) == expected["predicted"].sum()
    assert screened(model, proteins(), min_score=1).shape == (0, 7)


def test_baits_meet_every_protein_once(model, small_tiles):
    table = screened(model, proteins(), baits=["p50", "p7", "p50"], self_pairs=True)
    assert (
        len({frozenset(pair) for pair in zip(table["protein_a"], table["protein_b"], strict=True)})
        == len(table)
        == 119
    )
    pd.testing.assert_frame_equal(table, model.predict(proteins(), table[["protein_a", "protein_b"]]))


def test_slips_in_python_are_understood_or_named(model):
    assert screened(model, proteins(), bait="p50").equals(screened(model, proteins(), bait=["p50"]))
    with pytest.raises(PssmkitError, match="build_profiles"):
        model.predict({"a": "MKV"}, [("a", "a")])
    classes = classify.train(proteins(), {f"p{n}": n % 2 for n in range(20)}, descriptors="aac_pssm")
    with pytest.raises(PssmkitError, match="for `classify`, not `ppi`"):
        screened(classes, proteins())


def test_screen_on_a_dask_cluster(model, small_tiles):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, dashboard_address=None, host="127.0.0.1"
    ) as cluster:
        found = screened(model, proteins(), compute=Compute(scheduler=cluster.scheduler_address))
    pd.testing.assert_frame_equal(found, screened(model, proteins()))


def test_the_commands_from_positives_to_a_screen(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_store(proteins(), "p.profiles")
    pairs().query("label == 1").iloc[:, :2].to_csv("known.csv", index=False)
    Path("asked.txt").write_text("p50 p53\np50 nobody\np50 p54\n")
    Path("baits.txt").write_text("p50\n")
    assert (
        cli("ppi", "train", "p.profiles", "--pairs", "known.csv", "--classifier", "svm", "-o", "m").status
        == 0
    )
    predict = ("ppi", "predict", "p.profiles", "--model", "m", "--pairs", "asked.txt")
    assert "no profile: nobody" in cli(*predict).err
    assert (
        "is also an input" in cli("ppi", "train", "p.profiles", "--pairs", "known.csv", "-o", "known.csv").err
    )
    outcome = cli(*predict, "--on-error", "skip")
    assert "skipped 1 row" in outcome.err
    assert pd.read_csv(io.StringIO(outcome.out), sep="\t")["predicted"].tolist() == [1, 0]
    assert (
        cli(
            "ppi", "screen", "p.profiles", "--model", "m", "--baits", "baits.txt", "--top", 5, "-o", "top.csv"
        ).status
        == 0
    )
    assert (pd.read_csv("top.csv")["protein_b"].str[1:].astype(int) % 3).tolist() == [2] * 5


def test_only_a_whole_set_of_a_screens_shards_merges(model, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_store(proteins()[:12], "p.profiles")
    save_model(model, "m")
    for part in (1, 2, 3):
        cli("ppi", "screen", "p.profiles", "--model", "m", "--shard", f"{part}/3", "-o", f"{part}.tsv")
    assert "Part 3 is missing" in cli("merge", "1.tsv", "2.tsv", "-o", "all.tsv").err
    assert cli("merge", "1.tsv", "2.tsv", "3.tsv", "-o", "all.tsv").status == 0
    assert len(pd.read_table("all.tsv")) == 12 * 11 // 2


def test_fasta_is_searched_as_in_training(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = [f">{each.id}\n{each.sequence}\n" for each in proteins()[:9]]
    Path("in.fasta").write_text("".join(records))
    Path("db.fasta").write_text("".join(records))
    Path("other.fasta").write_text("".join(records[1:]))
    pairs(9, 18).to_csv("pairs.csv", index=False)
    search = ("--db", "db.fasta", "--engine", "hmmer", "--iterations", 2, "--workers", 1)
    assert (
        cli(
            "ppi", "train", "in.fasta", *search, "--pairs", "pairs.csv", "--classifier", "svm", "-o", "m"
        ).status
        == 0
    )
    assert cli("build", "in.fasta", *search, "-o", "p.profiles").status == 0
    model = ("--model", "m", "--pairs", "pairs.csv", "--workers", 1)
    from_fasta, from_store = (cli("ppi", "predict", source, *model) for source in ("in.fasta", "p.profiles"))
    assert from_fasta.out == from_store.out != "" and "built with another" not in from_fasta.err
    assert "another database" in cli("ppi", "predict", "in.fasta", "--db", "other.fasta", *model).err
    Path("db.fasta").unlink()
    assert "no longer at" in cli("ppi", "predict", "in.fasta", *model).err
