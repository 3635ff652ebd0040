"""Shards and Dask give what one local run gives."""

import threading
import time

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from samples import random_profile

from pssmkit import extract, read_profiles, write_profiles
from pssmkit.extraction import batches


@pytest.fixture
def store(tmp_path):
    write_profiles([random_profile(30 + n, n, f"p{n}") for n in range(10)], tmp_path / "x.profiles")
    return tmp_path / "x.profiles"


@pytest.mark.parametrize("extension", ["csv", "tsv.gz", "parquet", "npz", "svm"])
def test_merged_shards_are_the_whole(cli, store, tmp_path, extension):
    command = ["extract", store, "-d", "edp", "-o"]
    cli(*command, tmp_path / f"whole.{extension}")
    for shard in range(1, 13):  # more shards than proteins, and 10 sorts before 2
        assert cli(*command, tmp_path / f"part{shard}.{extension}", "--shard", f"{shard}/12").status == 0
    assert cli("merge", tmp_path / "part*", "-o", tmp_path / f"merged.{extension}").status == 0
    read = {
        "tsv.gz": lambda path: pd.read_csv(path, sep="\t").to_dict(),
        "parquet": lambda path: pd.read_parquet(path).to_dict(),
    }.get(extension, lambda path: path.read_bytes())
    assert read(tmp_path / f"merged.{extension}") == read(tmp_path / f"whole.{extension}")


def test_merge_refuses_a_gap_and_other_columns(cli, store, tmp_path):
    for shard, spec in ((1, "edp"), (2, "aac_pssm"), (4, "edp")):
        cli("extract", store, "-d", spec, "--shard", f"{shard}/4", "-o", tmp_path / f"part{shard}.csv")
    assert "Part 2 is missing" in cli("merge", tmp_path / "part[14].csv", "-o", tmp_path / "x.csv").err
    assert "different jobs" in cli("merge", tmp_path / "part[12].csv", "-o", tmp_path / "x.csv").err
    assert not (tmp_path / "x.csv").exists()


def test_merge_joins_stores(cli, store, tmp_path):
    profiles = read_profiles(store)
    write_profiles(profiles[:4], tmp_path / "1.profiles")
    write_profiles(profiles[4:], tmp_path / "2.profiles")
    assert (
        cli("merge", tmp_path / "2.profiles", tmp_path / "1.profiles", "-o", tmp_path / "all.profiles").status
        == 0
    )
    assert read_profiles(tmp_path / "all.profiles").ids == profiles.ids


def test_a_cluster_that_loses_a_worker(cli, store, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_RESIDUES", 1)
    profiles = [random_profile(200, n, f"p{n}") for n in range(150)]
    local = extract(profiles, "dpc_pssm", workers=1)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        killed_after = []

        def kill_a_busy_worker():
            while not (done := cluster.scheduler.n_tasks) > 20:
                time.sleep(0.001)
            next(iter(cluster.workers.values())).process.process._process.kill()
            killed_after.append(done)

        killer = threading.Thread(target=kill_a_busy_worker, daemon=True)
        killer.start()
        remote = extract(profiles, "dpc_pssm", scheduler=client)
        killer.join(10)
        assert 20 < killed_after[0] < len(profiles)
        assert remote.ids == local.ids
        np.testing.assert_array_equal(remote.values, local.values)
        command = ["extract", store, "-d", "edp"]
        assert cli(*command, "--scheduler", cluster.scheduler_address).out == cli(*command).out != ""
