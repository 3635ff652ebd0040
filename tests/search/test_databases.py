"""Databases in every form, their indexes, and downloads."""

import gzip
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from samples import assert_same_profile

from pssmkit import PssmkitError, build_profiles
from pssmkit.search import programs
from pssmkit.search.database import Database
from pssmkit.search.parts import built_once


@pytest.fixture
def plain(tmp_path, database):
    (tmp_path / "db.fasta").write_bytes(gzip.decompress(database.read_bytes()))
    return tmp_path / "db.fasta"


def test_the_fingerprint_follows_the_sequences_and_nothing_else(plain, database, monkeypatch):
    original = Database.open(database)
    text = plain.read_text()
    monkeypatch.setattr("pssmkit.search.sources._BLOCK", 997)
    plain.write_bytes(("\ufeff" + "".join(
        f">{number} $(x) >y\r\n{line[:50].lower()}\r\n{line[50:]}\r\n" for number, line in enumerate(text.split()[1::2])
    )).encode())  # fmt: skip
    assert Database.open(plain).fingerprint == original.fingerprint
    plain.write_text(text.replace("MKK", "MKR", 1))
    changed = Database.open(plain)
    assert changed.fingerprint != original.fingerprint
    lines = plain.read_text().split()[1::2]
    assert changed.fasta().read_text().split()[1::2] == lines
    assert changed.residues == sum(map(len, lines))


def test_an_existing_blast_database_is_used_in_place(plain, database, example, needs, cache):
    needs("psiblast")
    folder = plain.parent / "with space"
    folder.mkdir()
    programs.run(
        "makeblastdb",
        "-in",
        "../db.fasta",
        "-dbtype",
        "prot",
        "-out",
        "own",
        "-max_file_sz",
        "100KB",
        cwd=folder,
    )
    assert (folder / "own.01.pin").exists()
    (folder / "own.pal").rename(folder / "my db.pal")
    query = {"p": example["P38203"]}
    profile = build_profiles(query, folder / "my db", "psiblast", workers=1)[0]
    assert not list(cache.rglob("sequences.fasta"))
    assert profile.hits > 10
    assert Database.open(folder / "my db.pal").fingerprint == Database.open(database).fingerprint
    assert build_profiles(query, folder / "my db", "hmmer", workers=1)[0].hits > 10

    (folder / "few.pal").write_text("TITLE few\nDBLIST own.00\nFIRST_OID 2\nLAST_OID 3\nNSEQ 2\n")
    assert Database.open(folder / "few").residues == sum(map(len, plain.read_text().split()[3:6:2]))


def test_a_stale_blast_index_beside_the_fasta_file_is_ignored(plain, example, needs, cache):
    needs("psiblast")
    programs.run("makeblastdb", "-in", plain.name, "-dbtype", "prot", cwd=plain.parent)
    query = {"p": example["P38203"]}
    assert build_profiles(query, plain, "psiblast", workers=1)[0].hits > 10
    assert not list(cache.rglob("db.pin"))
    plain.write_text(f">only\n{example['P38203']}\n")
    assert build_profiles(query, plain, "psiblast", workers=1)[0].hits == 1


@pytest.mark.parametrize("option", ["--shuffle 0", "--shuffle 1", "--compressed 1", "--createdb-mode 1"])
def test_an_mmseqs_database_is_read_as_mmseqs_reads_it(plain, needs, option, monkeypatch):
    needs("mmseqs")
    plain.write_text(plain.read_text() + ">short\nMKVLW\n")
    programs.run("mmseqs", "createdb", plain.name, "own", *option.split(), cwd=plain.parent)
    programs.run("mmseqs", "convert2fasta", "own", "theirs.fasta", cwd=plain.parent)
    monkeypatch.setenv("PATH", "")
    ours, theirs = (Database.open(plain.parent / name) for name in ("own", "theirs.fasta"))
    assert ours.fingerprint == theirs.fingerprint
    os.truncate(plain.parent / "own", 5000)
    with pytest.raises(PssmkitError, match="damaged MMseqs2"):
        Database.open(plain.parent / "own")


def test_a_name_is_looked_up_in_blastdb(plain, database, needs, tmp_path, monkeypatch):
    needs("psiblast")
    programs.run("makeblastdb", "-in", plain.name, "-dbtype", "prot", "-out", "swissprot", cwd=plain.parent)
    monkeypatch.setenv("BLASTDB", os.pathsep.join(map(str, (tmp_path / "none", plain.parent))))
    assert Database.open("swissprot").fingerprint == Database.open(database).fingerprint
    with pytest.raises(PssmkitError, match="no such database, here or in BLASTDB"):
        Database.open("nr")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "it is empty"),
        (b"<html>Not found</html>", "does not start with a FASTA record"),
        (b">a\n>b\n", "holds no sequences"),
        (b">gene\n" + b"ACGT" * 30, "DNA or RNA"),
        (b">a\nMKV\n>b c\nMK%V\n", "'b c' holds '%'"),
        (gzip.compress(b">a\nMKV\n" * 1000, mtime=0)[:-12], "damaged or cut short"),
        (None, "no such database"),
    ],
)
def test_bad_databases_are_refused_with_their_cause(tmp_path, contents, cause):
    if contents is not None:
        (tmp_path / "db").write_bytes(contents)
    with pytest.raises(PssmkitError, match=cause):
        build_profiles({"p": "MKVLW"}, tmp_path / "db", "hmmer")


def test_racing_runs_build_an_index_once(tmp_path, caplog):
    caplog.set_level("INFO", "pssmkit")
    builds = []

    def build(folder):
        builds.append(folder)
        while "Waiting" not in caplog.text:
            threading.Event().wait(0.01)
        (folder / "index").write_text("whole")

    (tmp_path / "part.dead.partial").mkdir()
    os.utime(tmp_path / "part.dead.partial", (0, 0))
    with ThreadPoolExecutor(2) as pool:
        texts = pool.map(lambda _: (built_once(tmp_path / "part", build) / "index").read_text(), range(2))
    assert (list(texts), len(builds)) == (["whole", "whole"], 1)
    assert not list(tmp_path.glob("*.partial"))


@pytest.mark.parametrize("engine", ["embedded", "psiblast", "mmseqs"])
@pytest.mark.parametrize("damage", ["cut", "overwritten", "deleted"])
def test_a_damaged_index_is_made_again(database, example, needs, cache, caplog, engine, damage):
    needs(engine)
    query = {"p": example["P38203"]}
    (before,) = build_profiles(query, database, engine, workers=1)
    shutil.rmtree(cache / "profiles")
    for file in [file for file in (cache / "databases").glob("*/*/*") if file.stat().st_size > 4096]:
        size = file.stat().st_size
        file.write_bytes(file.read_bytes()[: size // 2] + bytes(size - size // 2) * (damage == "overwritten"))
        if damage == "deleted":
            file.unlink()
    assert_same_profile(build_profiles(query, database, engine, workers=1)[0], before)
    assert "is damaged" in caplog.text


def test_a_copied_index_is_kept(tmp_path):
    built_once(tmp_path / "part", lambda folder: (folder / "index").write_text("whole"))
    shutil.copytree(tmp_path / "part", tmp_path / "copy", copy_function=shutil.copy)
    assert (built_once(tmp_path / "copy", pytest.fail) / "index").read_text() == "whole"


def test_a_node_that_finishes_second_uses_the_first_ones_index(tmp_path):
    theirs = built_once(tmp_path / "theirs", lambda folder: (folder / "index").write_text("first"))
    (working := tmp_path / "part.another-node.partial").mkdir()

    def build(folder):
        (folder / "index").write_text("second")
        theirs.rename(tmp_path / "part")

    assert (built_once(tmp_path / "part", build) / "index").read_text() == "first"
    assert working.exists()


def test_too_little_disk_is_refused_before_the_work(tmp_path):
    with pytest.raises(PssmkitError, match=r"needs 1048576G more.*PSSMKIT_CACHE"):
        built_once(tmp_path / "part", pytest.fail, size=1 << 50)
