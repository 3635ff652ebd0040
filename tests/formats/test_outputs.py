"""What is written: no input is lost, origins are kept, and tables are streamed."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from samples import PSSMS

from pssmkit import Features, extract, write_features
from pssmkit.formats import parquet
from pssmkit.formats.feature_tables import write_column_batches
from pssmkit.formats.npz_tables import read_npz


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "convert all.tgz -o all.tgz",
        "convert *.tgz -o ./pssms/../all.tgz",
        "convert ~/all.tgz -o all.tgz",
        "convert link -o all.tgz",
        "convert pssms -o pssms/",
        "convert stores -o stores/x.profiles",
        "extract tables -d edp -o tables/a.csv",
        "extract tab*/*.csv -d edp -o tables/a.csv",
        "merge stores -o stores/x.profiles",
    ],
)
def test_no_output_replaces_an_input(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copytree(PSSMS, "pssms")
    shutil.move(shutil.make_archive("all", "gztar", "pssms"), "all.tgz")
    (tmp_path / "link").symlink_to("all.tgz")
    cli("convert", "pssms", "-o", "stores/x.profiles")
    (tmp_path / "tables").mkdir()
    np.savetxt("tables/a.csv", np.random.default_rng(0).integers(-5, 5, (30, 20)), delimiter=",")
    before = contents(tmp_path)
    outcome = cli(*command.split())
    assert (outcome.status, "also an input" in outcome.err) == (2, True)
    assert contents(tmp_path) == before


def test_an_earlier_output_in_the_input_folder_may_be_replaced(cli, tmp_path):
    folder = shutil.copytree(PSSMS, tmp_path / "pssms")
    assert [cli("extract", folder, "-d", "edp", "-o", folder / "x.csv").status for _ in range(2)] == [0, 0]


def test_a_killed_runs_draft_goes_and_a_live_ones_stays(tmp_path):
    start = (
        "from pssmkit.runtime.atomic import atomic_file\nwith atomic_file('x.csv') as draft: draft.touch(); "
    )
    options = {"cwd": tmp_path, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", start + "print(); input()"], **options) as live:
        live.stdout.readline()
        subprocess.run([sys.executable, "-c", start + "pass"], cwd=tmp_path, check=True)
        assert len(list(tmp_path.glob(".*.partial"))) == 1
        live.kill()
    subprocess.run([sys.executable, "-c", start + "pass"], cwd=tmp_path, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["x.csv"]


def test_parquet_and_npz_record_their_origin(tmp_path):
    features = extract(PSSMS, "pse_pssm:lag=2")
    for name in ("x.parquet", "x.npz"):
        write_features(features, tmp_path / name)
    record = json.loads(pq.read_metadata(tmp_path / "x.parquet").metadata[b"pssmkit.origin"])
    assert record == json.loads(np.load(tmp_path / "x.npz")["origin"].item())
    assert record["profiles"] == [{"format": "psiblast_ascii"}]
    assert "lag=2" in record["descriptors"][0]


@pytest.mark.parametrize("rows", [0, 3, 20, 200])
def test_parquet_of_many_row_groups(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(parquet, "_ROW_GROUP_ROWS", 7)
    values = np.random.default_rng(0).normal(size=(rows, 30))
    features = Features({"id": [f"p{n}" for n in range(rows)]}, [f"x.{n}" for n in range(30)], values)
    write_features(features, tmp_path / "x.parquet")
    table = pd.read_parquet(tmp_path / "x.parquet")
    assert table.pop("id").tolist() == features.ids
    np.testing.assert_array_equal(table, values)
    again = Features.concatenate(parquet.read_parquet(tmp_path / "x.parquet"))
    assert (again.keys, again.columns) == (features.keys, features.columns)
    np.testing.assert_array_equal(again.values, values)


@pytest.mark.parametrize("extension", ["tsv", "csv.gz", "parquet", "npz"])
def test_batches_of_text_and_numbers(tmp_path, monkeypatch, extension):
    monkeypatch.setattr(parquet, "_ROW_GROUP_ROWS", 1)
    batches = [
        {"id": ["a"], "score": np.array([0.5]), "predicted": ["-"], "fold": [1]},
        {"id": [], "score": np.array([]), "predicted": [], "fold": []},
        {"id": ["longer", "c"], "score": [None, 2.0], "predicted": np.array(["+", "H"]), "fold": [2, 3]},
    ]
    path = tmp_path / f"x.{extension}"
    assert write_column_batches(iter(batches), path) == 3
    if extension == "npz":
        table = pd.DataFrame(Features.concatenate(read_npz(path)).keys)
    else:
        table = {"tsv": pd.read_table, "csv.gz": pd.read_csv, "parquet": pd.read_parquet}[extension](path)
    assert table.fillna(-1).to_numpy().tolist() == [
        ["a", 0.5, "-", 1],
        ["longer", -1, "+", 2],
        ["c", 2, "H", 3],
    ]


def test_a_table_too_wide_for_excel(tmp_path, caplog):
    for width in (16_383, 16_384):
        features = Features({"id": ["a"]}, [f"x.{n}" for n in range(width)], np.zeros((1, width)))
        write_features(features, tmp_path / "x.csv")
        assert ("Excel" in caplog.text) == (width == 16_384)
