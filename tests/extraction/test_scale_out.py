"""Shards and Dask give what one local run gives."""

import shutil
import threading
import time
from pathlib import Path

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


def stale_count(shard, parts):
    shard("1/2"), shard("2/2")


def other_options(shard, parts):
    shard("2/3", "-d", "aac_pssm")


def other_profiles(shard, parts):
    write_profiles(
        [random_profile(30 + n, 99, f"p{n}") for n in range(10)], parts[0].parents[1] / "x.profiles"
    )
    shard("2/3")


def cut(shard, parts):
    parts[1].write_bytes(b"".join(parts[1].read_bytes().splitlines(keepends=True)[:-1]))


@pytest.mark.parametrize("extension", ["csv", "parquet", "svm"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (stale_count, "left from another run"),
        (other_options, "different jobs"),
        (other_profiles, "different jobs"),
        (cut, "cut short"),
        (lambda _, parts: parts[2].unlink(), "Part 3 is missing"),
        (lambda _, parts: shutil.copy(parts[0], parts[0].with_stem("4")), "given twice"),
        (lambda _, parts: Path(f"{parts[1]}.shard.json").unlink(), "not a finished shard"),
    ],
)
def test_merge_takes_only_one_whole_set(cli, store, tmp_path, extension, spoil, cause):
    def shard(part, *more):
        output = tmp_path / "parts" / f"{part[0]}.{extension}"
        assert cli("extract", store, "-d", "edp", *more, "--shard", part, "-o", output).status == 0
        return output

    spoil(shard, [shard(f"{number}/3") for number in (1, 2, 3)])
    outcome = cli("merge", tmp_path / "parts", "-o", tmp_path / f"all.{extension}")
    assert (outcome.status, cause in outcome.err) == (1, True)
    assert not (tmp_path / f"all.{extension}").exists()


def test_parts_without_records_are_checked_as_far_as_they_show(cli, store, tmp_path):
    for name, shard, spec in ((1, "1/2", "edp"), (2, "2/2", "edp"), (3, "3/3", "edp"), ("x", "2/2", "rpssm")):
        cli("extract", store, "-d", spec, "--shard", shard, "-o", tmp_path / f"part{name}.csv")
        (tmp_path / f"part{name}.csv.shard.json").unlink()
    expected = {
        "12": "nothing shows",
        "13": "Part 2 is missing",
        "123": "and again in",
        "1x": "other columns",
    }
    for names, message in expected.items():
        outcome = cli("merge", tmp_path / f"part[{names}].csv", "-o", tmp_path / "all.csv")
        assert (outcome.status, message in outcome.err) == (names != "12", True)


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
