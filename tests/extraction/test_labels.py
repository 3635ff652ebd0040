"""Labels beside the features."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_svmlight_file

from pssmkit import Profile, ProfileSet, extract, write_profiles

SEQUENCES = {"sp|P11111|A_HUMAN": "MKWVLEHSTA", "b": "MDEFHIKWCQ", "c": "MYWPQRNGLS"}
A = next(iter(SEQUENCES))
PROFILES = ProfileSet(
    Profile(np.random.default_rng(n).integers(-4, 5, (10, 20)), id=id, sequence=letters)
    for n, (id, letters) in enumerate(SEQUENCES.items())
)


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_profiles(PROFILES, "p.profiles")

    def call(table, *options, output="out.tsv", flag="--labels"):
        (tmp_path / "given.csv").write_text(table)
        return cli("extract", "p.profiles", flag, "given.csv", *options, "-o", output)

    return call


def read(name):
    if name.endswith(".npz"):
        with np.load(name) as arrays:
            keys = {key: arrays[key] for key in arrays if key not in ("values", "columns", "origin")}
            values = pd.DataFrame(arrays["values"], columns=arrays["columns"])
        return pd.DataFrame(keys).rename(columns={"ids": "id"}).join(values)
    return (
        pd.read_parquet(name) if name.endswith(".parquet") else pd.read_csv(name, sep=None, engine="python")
    )


@pytest.mark.parametrize("extension", ["csv", "tsv", "parquet", "npz", "svm"])
@pytest.mark.parametrize(
    ("given", "written", "numbers"),
    [
        (["no", "yes", "yes"], [1, 1, 0], [1, 1, 0]),
        (["wall", "core", "pore"], ["core", "pore", "wall"], [0, 1, 2]),
        ([0.25, -1.5, 3], [-1.5, 3, 0.25], [-1.5, 3, 0.25]),
    ],
)
def test_proteins_in_every_format(run, extension, given, written, numbers):
    table = "protein,label,split\nc,{},test\nP11111,{},train\nb,{},train\n".format(*given)
    assert run(table, "-d", "aac_pssm", output=f"out.{extension}").status == 0
    if extension == "svm":
        assert load_svmlight_file("out.svm")[1].tolist() == numbers
        return
    found = read(f"out.{extension}")
    keys = {"id": [A, "b", "c"], "label": written, "split": ["train", "train", "test"]}
    assert found.iloc[:, :3].to_dict("list") == keys
    np.testing.assert_allclose(found.iloc[:, 3:], extract(PROFILES, "aac_pssm").values)


def test_several_classes_stay_joined(run):
    assert run("protein,label\nP11111,x;y\nb,x\nc,y\n", "-d", "aac_pssm").status == 0
    assert read("out.tsv").label.tolist() == ["x;y", "x", "y"]


def test_labelled_residues_are_the_rows(run):
    ran = run("protein,labels\nc,01?0000011\nb,1000000000\n", "-d", "pssm_window")
    assert "no site in 1 protein" in ran.err
    found = read("out.tsv").set_index(["id", "position"])
    assert found.index.tolist() == [("c", k) for k in range(1, 11) if k != 3] + [
        ("b", k) for k in range(1, 11)
    ]
    assert "".join(map(str, found.pop("label"))) == "010000011" + "1000000000"
    np.testing.assert_allclose(found, extract(PROFILES, "pssm_window").to_pandas().loc[found.index])


def test_a_proteins_label_goes_to_each_of_its_residues(run):
    run("protein,label\nP11111,1\nb,0\nc,1\n", "-d", "pssm_window")
    assert read("out.tsv").label.tolist() == [1] * 10 + [0] * 10 + [1] * 10


@pytest.mark.parametrize("options", [["mutation_score"], ["pssm_window"], ["aac_pssm", "--window", 5]])
def test_replicate_variants_keep_their_own_numbers_through_shards(run, cli, options):
    table = "protein,mutation,label\nb,D2A,0.5\nP11111,K2R,1.5\nb,D2W,2.5\nb,D2A,3.5\nb,D2A,4.5\n"
    for shard in (1, 2):
        run(table, "-d", *options, "--shard", f"{shard}/2", output=f"{shard}.parquet")
    assert cli("merge", "1.parquet", "2.parquet", "-o", "out.parquet").status == 0
    found = read("out.parquet")
    assert (found.id.tolist(), found.label.tolist()) == (["b", A, "b", "b", "b"], [0.5, 1.5, 2.5, 3.5, 4.5])


def test_pairs_have_their_labels_only_on_request(run):
    table = "protein_a,protein_b,label\nb,c,1\nP11111,b,0\nb,c,0\n"
    run(table, "-d", "aac_pssm", flag="--pairs")
    plain = read("out.tsv")
    run(table, "-d", "aac_pssm", "--pair-labels", flag="--pairs")
    found = read("out.tsv")
    assert found.columns[2] == "label" and found.pop("label").tolist() == [1, 0, 0]
    assert found.equals(plain)
    assert "has no labels" in run("b,c\n", "-d", "aac_pssm", "--pair-labels", flag="--pairs").err


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("protein,label\nb,1\nP11111,0\n", [], "no label for c."),
        ("protein,label\nb,1\nb,0\nc,0\nP11111,0\n", [], "two different labels"),
        ("protein,position,label\nb,2,1\nb,3,0\n", [], "--window N"),
        (
            "protein,position,label\nb,2,1\nb,3,0\n",
            ["--window", 3, "--sites", "given.csv"],
            "Leave out --sites",
        ),
        ("b,c\n", ["--pairs", "given.csv"], "--pair-labels"),
    ],
)
def test_refusals(run, table, options, message):
    ran = run(table, "-d", "aac_pssm", *options)
    assert ran.status and message in ran.err


def test_unlabelled_proteins_can_be_skipped_aloud(run):
    ran = run("protein,label\nb,1\nP11111,0\n", "-d", "aac_pssm", "--on-error", "skip")
    assert "no label for c" in ran.err
    assert read("out.tsv")[["id", "label"]].values.tolist() == [[A, 0], ["b", 1]]


@pytest.mark.parametrize("extension", ["tsv", "parquet", "npz"])
def test_a_map_leaves_out_the_labels_beside_the_features(run, cli, extension):
    table = "protein,label,split\nb,1,train\nP11111,0,test\nc,0,train\n"
    run(table, "-d", "aac_pssm", output=f"x.{extension}")
    ran = cli("plot", f"x.{extension}", "--labels", "given.csv", "-o", "map.svg")
    assert ran.status == 0 and "20 columns of numbers" in ran.err
