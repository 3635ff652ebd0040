"""The command and the function: input, cache, interruption and clusters."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from samples import assert_same_profile

from pssmkit import PssmkitError, build_profiles, read_profiles
from pssmkit.options import Search
from pssmkit.search import programs
from pssmkit.search.build import origin_of
from pssmkit.search.engines.hmmer import Hmmer

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals and shell scripts")


@pytest.fixture
def few(example):
    return {id: example[id] for id in ("P38203", "P39111", "P22139")}


@pytest.fixture
def searched(monkeypatch):
    """Every sequence that the hmmer engine is given."""
    seen, search = [], Hmmer.search
    monkeypatch.setattr(
        Hmmer, "search", lambda self, batch, folder: seen.extend(batch) or search(self, batch, folder)
    )
    return seen


def assert_same_profiles(ours, theirs):
    for pair in zip(ours, theirs, strict=True):
        assert_same_profile(*pair)
        assert len({(profile.hits, profile.depth, profile.origin) for profile in pair}) == 1


def test_build_writes_a_store_and_a_summary(cli, few, database, tmp_path):
    a, b, c = few.values()
    source = tmp_path / "my proteins.fa"
    source.write_bytes(
        f">sp|P38203|LSM2_YEAST U6 snRNA\r\n{a.lower()}*\r\n>$(touch${{IFS}}x);../y\r\n{b[:50]}\r\n{b[50:]}\r\n"
        f">-h\r\n{c}\r\n>orphan\r\nMWCHWYCPHWMCYW\r\n".encode()
    )
    outcome = cli("build", source, "--db", database, "--engine", "hmmer", "-o", tmp_path / "p.profiles")
    assert outcome.status == 0 and "Engine hmmer" in outcome.err and "No hits for 1 of 4" in outcome.err
    stored = read_profiles(tmp_path / "p.profiles")
    assert stored.ids == ["sp|P38203|LSM2_YEAST", "$(touch${IFS}x);../y", "-h", "orphan"]
    clean = build_profiles(dict(zip(stored.ids, few.values(), strict=False)), database, "hmmer")
    assert_same_profiles(stored[:3], clean)
    assert stored[0].origin == origin_of(Search(db=database, engine="hmmer"))
    rows = [line.split("\t") for line in (tmp_path / "p.profiles.summary.tsv").read_text().splitlines()]
    assert rows[0] == ["id", "length", "hits", "depth", "status"]
    assert rows[1][:3] == [stored.ids[0], "95", str(stored[0].hits)]
    assert [rows[1][-1], rows[4][-1]] == ["ok", "no_hits"]


def test_shallow_profiles_are_named(cli, few, fasta, tmp_path):
    source = fasta(few)
    outcome = cli(
        "build", source, "--db", source, "--engine", "hmmer", "--workers", 1, "-o", tmp_path / "p.profiles"
    )
    assert "(3 of 3): P38203, P39111, P22139" in outcome.err


def test_shards_join_to_the_whole(cli, few, fasta, database, tmp_path):
    parts = [tmp_path / f"{part}.profiles" for part in range(1, 5)]  # one of them is empty
    for number, part in enumerate(parts, 1):
        options = ("--db", database, "--engine", "hmmer", "--shard", f"{number}/4")
        assert cli("build", fasta(few), *options, "-o", part).status == 0
    assert cli("convert", *parts, "-o", tmp_path / "all.profiles").status == 0
    assert_same_profiles(read_profiles(tmp_path / "all.profiles"), build_profiles(few, database, "hmmer"))


def test_only_what_the_cache_lacks_is_searched(few, database, fasta, cache, searched):
    a, b, _ = few.values()

    def newly_searched(sequences, db=database, **settings):
        searched.clear()
        assert build_profiles(sequences, db, "hmmer", workers=1, **settings).ids == list(sequences)
        return searched

    assert newly_searched({"one": a, "a twin": a.lower()}) == [a]
    (entry,) = (file for file in (cache / "profiles").rglob("*") if file.is_file())
    assert newly_searched({"renamed": a, "new": b}) == [b]
    entry.write_bytes(entry.read_bytes()[:-9])
    assert newly_searched({"one": a, "new": b}) == [a]
    assert newly_searched({"one": a}, evalue=0.01) == [a]
    assert newly_searched({"one": a}, iterations=2) == [a]
    assert newly_searched({"one": a}, fasta(few, database.name)) == [a]


@pytest.mark.parametrize(
    ("text", "options", "status", "cause"),
    [
        (">a\n>b\nMKVLW\n", [], 1, "a has no residues"),
        (">a\nMKVLW\n>a\nMKVLF\n", [], 1, "used twice"),
        (f">gene\n{'ACGT' * 9}\n", [], 1, "DNA or RNA"),
        (">a\nMKVLW\n", ["--iterations", 1], 2, "from 2 to"),
        (">a\nMKVLW\n", ["--evalue", 0], 2, "above 0"),
        (">a\nMKVLW\n", ["--shard", "3/2"], 2, "i from 1 to n"),
        (">a\nMKVLW\n", ["--summary", "s.docx"], 2, "s.docx"),
    ],
)
def test_bad_input_is_refused_before_any_search(
    cli, database, tmp_path, searched, text, options, status, cause
):
    (tmp_path / "p.fa").write_text(text)
    output = tmp_path / "p.profiles"
    outcome = cli("build", tmp_path / "p.fa", "--db", database, "--engine", "hmmer", "-o", output, *options)
    assert (outcome.status, searched, output.exists()) == (status, [], False)
    assert cause in outcome.err


def test_a_wrong_output_is_refused_before_any_search(cli, few, fasta, database, cache, searched, tmp_path):
    for output, cause in ((fasta(few), "also an input"), (tmp_path / "p.csv", "NAME.profiles")):
        outcome = cli("build", fasta(few), "--db", database, "--engine", "hmmer", "-o", output)
        assert (outcome.status, searched) == (2, []) and cause in outcome.err


def test_without_the_programs_auto_still_works(few, database, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert origin_of(Search(db=database)).engine == "embedded"
    for engine, package in (("psiblast", "ncbi-blast"), ("hybrid", "ncbi-blast"), ("mmseqs", "mmseqs2")):
        with pytest.raises(PssmkitError, match=f"not on the PATH.*{package}"):
            build_profiles(few, database, engine)


def test_a_full_disk_gets_a_message_and_loses_nothing(few, database, cache, searched, monkeypatch):
    build_profiles({"first": few["P38203"]}, database, "hmmer")

    def write_half(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(PssmkitError, match=r"No space left.*PSSMKIT_CACHE"):
        patch.setattr(Path, "write_bytes", write_half)
        build_profiles(few, database, "hmmer", workers=1)
    searched.clear()
    assert all(profile.hits for profile in build_profiles(few, database, "hmmer", workers=1))
    assert len(searched) == 2


def test_programs_run_without_usage_reporting(monkeypatch):
    monkeypatch.setenv("BLAST_USAGE_REPORT", "true")
    assert (
        programs.run(sys.executable, "-c", "import os; print(os.environ['BLAST_USAGE_REPORT'])").strip()
        == "false"
    )
    with pytest.raises(PssmkitError, match="status 1: out of luck"):
        programs.run(sys.executable, "-c", "raise SystemExit('out of luck')")


def start(*arguments, **options):
    command = [sys.executable, "-m", "pssmkit", "build", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True, **options)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@posix_only
def test_a_killed_run_resumes_to_the_same_result(
    cli, example, fasta, database, needs, cache, tmp_path, monkeypatch
):
    needs("psiblast")
    source = fasta(dict(list(example.items())[33:45]))
    arguments = (
        source,
        "--db",
        database,
        "--engine",
        "psiblast",
        "--workers",
        1,
        "-o",
        tmp_path / "p.profiles",
    )

    def finished():
        return list(cache.glob("profiles/*/*/[!.]*"))

    with start(*arguments, env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        wait_for(lambda: len(finished()) >= 3)
        os.killpg(process.pid, signal.SIGKILL)
    kept = len(finished())
    assert 3 <= kept < 12 and not (tmp_path / "p.profiles").exists()
    assert f"{12 - kept} to search, {kept} in the cache" in cli("build", *arguments).err
    monkeypatch.setenv("PSSMKIT_CACHE", str(tmp_path / "fresh"))
    assert_same_profiles(
        read_profiles(tmp_path / "p.profiles"), build_profiles(source, database, "psiblast", workers=1)
    )


@posix_only
@pytest.mark.parametrize(("workers", "whole_group"), [(1, False), (2, False), (2, True)])
def test_an_interrupt_leaves_no_process_or_file(few, fasta, database, needs, tmp_path, workers, whole_group):
    needs("psiblast")
    # Like Debian's mmseqs, this is a script whose child does the work. This child never finishes.
    script = tmp_path / "psiblast"
    script.write_text(
        '#!/bin/sh\n[ "$1" = -version ] && echo psiblast: 0 && exit\n'
        f"sh -c 'echo $$ >>{tmp_path}/pids; exec sleep 100'\nexit\n"
    )
    script.chmod(0o755)
    (tmp_path / "pids").touch()
    (tmp_path / "tmp").mkdir()
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}", "TMPDIR": str(tmp_path / "tmp")}
    options = (
        "--db",
        database,
        "--engine",
        "psiblast",
        "--workers",
        workers,
        "-q",
        "-o",
        tmp_path / "p.profiles",
    )
    with start(fasta(few), *options, env=environment) as process:
        wait_for(lambda: len((tmp_path / "pids").read_text().split()) == workers)
        family = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if whole_group else os.kill)(process.pid, signal.SIGINT)
        assert process.communicate(timeout=60)[1] == "Interrupted.\n"
    family += [
        psutil.Process(pid)
        for pid in map(int, (tmp_path / "pids").read_text().split())
        if psutil.pid_exists(pid)
    ]
    wait_for(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in family))
    assert process.returncode == 130
    assert not list((tmp_path / "tmp").iterdir())


def test_processes_and_a_cluster_give_the_serial_result(few, database, needs, tmp_path, monkeypatch):
    needs("psiblast")
    distributed = pytest.importorskip("distributed")

    def build(name, **compute):
        monkeypatch.setenv("PSSMKIT_CACHE", str(tmp_path / name))
        return list(build_profiles(few, database, "psiblast", **compute))

    serial = build("serial", workers=1)
    assert_same_profiles(build("processes", workers=2), serial)
    with distributed.LocalCluster(1, 2, host="127.0.0.1", dashboard_address=None) as cluster:
        assert_same_profiles(build("cluster", scheduler=cluster.scheduler_address), serial)
        assert cluster.scheduler.n_tasks == len(few)
