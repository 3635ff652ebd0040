"""The embedded engine: the same profiles however the work is divided, and bounded work on hard input."""

import os
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import AA, assert_same_profile

from pssmkit import PssmkitError, build_profiles, read_profiles
from pssmkit.runtime import memory
from pssmkit.search import budget, packed
from pssmkit.search.engines import embedded
from pssmkit.search.sources import FastaDatabase

LETTERS = np.array(list(AA))


@pytest.fixture(scope="module")
def queries(example):
    return dict(list(example.items())[::9])


@pytest.fixture(scope="module")
def large(database, tmp_path_factory):
    """The example's sequences, scattered among decoys over ten pages."""
    random = np.random.default_rng(0)
    sequences = b"".join(FastaDatabase(database).blocks()).decode().split()
    decoys = (2_500_000 - sum(map(len, sequences))) // 500
    sequences += ["".join(row) for row in random.choice(LETTERS, (decoys, 500))]
    random.shuffle(sequences)
    path = tmp_path_factory.mktemp("large") / "large.fasta"
    path.write_text("".join(f">s\n{letters}\n" for letters in sequences))
    return path


@pytest.fixture(scope="module")
def expected(queries, large):
    profiles = list(build_profiles(queries, large, memory="8G", workers=1))
    assert min(profile.hits for profile in profiles) > 1
    return profiles


@pytest.fixture
def blocks(monkeypatch):
    """The start of each block that is indexed or loaded. Blocks may be as small as three pages."""
    monkeypatch.setattr(budget, "_FEWEST_PAGES", 3)
    seen, index = [], packed.Packed.index
    monkeypatch.setattr(
        packed.Packed,
        "index",
        lambda self, block, *a, **k: seen.append(block.start) or index(self, block, *a, **k),
    )
    return seen


def assert_same(ours, theirs):
    for a, b in zip(ours, theirs, strict=True):
        assert_same_profile(a, b)
        assert (a.hits, a.depth) == (b.hits, b.depth)


def least_memory(queries, large):
    with pytest.raises(PssmkitError, match=r"needs \d+M of memory, and may use 100M") as refusal:
        build_profiles(queries, large, memory="100M")
    assert refusal.value.field == "memory"
    return re.search(r"--memory (\w+)\.$", str(refusal.value))[1]


def test_the_least_memory_gives_the_same_profiles(queries, large, expected, cache, blocks):
    least = least_memory(queries, large)
    assert not list(cache.rglob("letters"))
    assert_same(build_profiles(queries, large, memory=least, workers=2), expected)
    assert len(set(blocks)) == 4
    assert not list(cache.glob("databases/*/unfinished/*"))


def test_stored_blocks_threads_and_order_change_nothing(queries, large, expected, cache, blocks, monkeypatch):
    monkeypatch.setattr(packed.Packed.blocks, "__defaults__", (6,))
    monkeypatch.setattr(embedded, "_WORTH_READING", 0)
    backwards = dict(reversed(queries.items()))
    assert_same(build_profiles(backwards, large, memory="8G", workers=2), expected[::-1])
    assert len(list(cache.rglob("*.positions"))) == 2


def test_a_cluster_gives_the_same_profiles(queries, large, expected, cache):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(1, 2, host="127.0.0.1", dashboard_address=None) as cluster:
        with pytest.raises(PssmkitError, match="for each worker"):
            build_profiles(queries, large, memory="600M", scheduler=cluster.scheduler_address)
        assert_same(build_profiles(queries, large, scheduler=cluster.scheduler_address), expected)
        assert cluster.scheduler.n_tasks == 2


KILLED_AT_THE_SEVENTH_BLOCK = """
import itertools, os, signal, sys
from pssmkit.cli import run
from pssmkit.search import budget, packed
from pssmkit.search.engines import embedded

budget._FEWEST_PAGES, embedded._SECONDS_BETWEEN_CHECKPOINTS = 3, 0
index, calls = packed.Packed.index, itertools.count(1)
packed.Packed.index = lambda *a, **k: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == 7 else index(*a, **k)
run(sys.argv[1:])
"""


@pytest.mark.skipif(os.name != "posix", reason="uses signals")
def test_a_killed_run_resumes_within_a_pass(cli, queries, large, expected, cache, blocks, fasta, tmp_path):
    one = dict([next(iter(queries.items()))])
    output = tmp_path / "p.profiles"
    command = ["build", fasta(one), "--db", large, "--memory", least_memory(one, large), "-o", output]
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_AT_THE_SEVENTH_BLOCK, *map(str, command)], check=False
    )
    assert killed.returncode == -signal.SIGKILL
    assert cli(*command).status == 0
    assert_same(read_profiles(output), expected[:1])
    assert len(blocks) == 3 * 4 - 6 and blocks[0] > 0


def test_db_index_leaves_a_search_nothing_to_build(cli, queries, large, expected, cache):
    assert cli("db", "index", large).status == 0
    built = {path: path.stat().st_mtime_ns for path in (cache / "databases").rglob("*")}
    assert_same(build_profiles(queries, large, workers=1), expected)
    assert {path: path.stat().st_mtime_ns for path in (cache / "databases").rglob("*")} == built
    (positions,) = cache.rglob("*.positions")
    positions.write_bytes(b"\xff" * positions.stat().st_size)
    shutil.rmtree(cache / "profiles")
    assert_same(build_profiles(queries, large, workers=1), expected)


def test_a_large_family_gives_its_closest_members(fasta):
    random = np.random.default_rng(0)
    root = random.choice(LETTERS, 120)
    changed = random.random((4000, 120)) < np.where(np.arange(4000) % 3, 0.45, 0.15)[:, None]
    family = np.where(changed, random.choice(LETTERS, changed.shape), root)
    (profile,) = build_profiles(
        {"root": "".join(root)}, fasta(dict(enumerate(map("".join, family)))), workers=1
    )
    assert profile.hits == 1050
    assert profile.percentages.max(axis=1).mean() > 80


def test_repeats_peptides_and_very_long_proteins_are_searched(fasta):
    random = np.random.default_rng(0)
    long, domain = ("".join(random.choice(LETTERS, length)) for length in (17_000, 40))
    sequences = {"long": long, "repeat": domain * 60, "plain": "Q" * 3000, "peptide": long[500:520]}
    subjects = {"start": long[:200], "end": long[-200:], "domain": domain, **sequences}
    hits = {profile.id: profile.hits for profile in build_profiles(sequences, fasta(subjects), workers=1)}
    assert hits == {"long": 4, "repeat": 2, "plain": 0, "peptide": 2}


def test_a_database_sequence_that_is_no_protein_is_refused(fasta):
    with pytest.raises(PssmkitError, match="300,000 residues"):
        build_profiles({"p": "MKVLW"}, fasta({"joined": AA * 15_000}))


@pytest.mark.parametrize("text", ["2G", "2g", "2 GB", "2GiB", "2048M", "2.0G", 2 << 30])
def test_sizes_are_read_as_people_write_them(text):
    assert memory.parse_size(text) == 2 << 30


@pytest.mark.parametrize("text", ["2", "", "-1G", "lots", "1,5G", 0])
def test_other_sizes_are_refused(text):
    with pytest.raises(PssmkitError, match="--memory 2G"):
        memory.parse_size(text)


@pytest.mark.parametrize(
    ("membership", "files", "variables"),
    [
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 100 << 20}, {}),
        ("3:cpu:/\n4:memory:/docker/x", {"memory/memory.limit_in_bytes": 100 << 20}, {}),
        ("", {}, {"SLURM_MEM_PER_NODE": "100"}),
        ("", {}, {"SLURM_MEM_PER_NODE": "0", "SLURM_MEM_PER_CPU": "25", "SLURM_CPUS_PER_TASK": "4"}),
    ],
)
def test_the_default_is_a_share_of_the_jobs_limit(tmp_path, monkeypatch, membership, files, variables):
    for name, value in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(value))
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert memory.default_memory() == 80 << 20


@given(st.integers(0, 1 << 34), st.integers(1, 128), st.integers(0, 35_000), st.sampled_from([1, 8]))
def test_a_plan_stays_within_its_memory(spare, threads, longest, blocks):
    needs = budget.Needs(blocks * 200_000_000, longest, 2.5e-5, 0)
    plan = needs.fit(needs.least() + spare, threads, 770, blocks)
    assert needs.total(plan) <= needs.least() + spare
    assert 1 <= plan.threads <= threads and plan.waiting >= 0


def test_only_db_index_stores_a_very_large_index(cli, queries, large, cache, monkeypatch):
    monkeypatch.setattr(packed, "_STORED_UNASKED", 0)
    build_profiles({"p": "MKVLW"}, large, workers=1)
    assert not list(cache.rglob("*.positions"))
    assert cli("db", "index", large).status == 0
    assert list(cache.rglob("*.positions"))
