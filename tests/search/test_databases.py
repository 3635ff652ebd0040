"""Databases in every form, their indexes, and downloads."""

import gzip
import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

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
    assert changed.subjects(range(len(lines))) == dict(enumerate(lines))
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


def test_an_existing_mmseqs_database_works(plain, database, example, needs):
    needs("mmseqs")
    programs.run("mmseqs", "createdb", plain.name, "own", "--shuffle", 0, cwd=plain.parent)
    assert Database.open(plain.parent / "own").fingerprint == Database.open(database).fingerprint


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


@pytest.fixture
def uniprot(tmp_path, database, monkeypatch):
    """A local server laid out as UniProt's is: its URL, and its folder of Swiss-Prot."""
    folder = tmp_path / "site/knowledgebase/complete"
    folder.mkdir(parents=True)
    data = database.read_bytes()
    (folder / "uniprot_sprot.fasta.gz").write_bytes(data)
    (folder / "RELEASE.metalink").write_text(
        '<metalink xmlns="http://www.metalinker.org/" version="3.0"><version>2014_01</version><files>'
        '<file name="other"><size>1</size><verification><hash type="md5">0</hash></verification></file>'
        f'<file name="uniprot_sprot.fasta.gz"><size>{len(data)}</size><verification>'
        f'<hash type="md5">{hashlib.md5(data).hexdigest()}</hash></verification></file></files></metalink>'
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", folder
        server.shutdown()


def test_a_downloaded_database_is_found_by_name(cli, uniprot, cache, database, example):
    query = {"p": example["P38203"]}
    with pytest.raises(PssmkitError, match="pssmkit db download swissprot"):
        build_profiles(query, "swissprot", "hmmer")
    outcome = cli("db", "download", "swissprot", "--mirror", uniprot[0])
    assert (outcome.status, outcome.out.strip()) == (0, str(cache / "downloads/swissprot.fasta.gz"))
    assert "2014_01" in outcome.err
    assert_same_profile(*(build_profiles(query, db, "hmmer")[0] for db in ("swissprot", database)))
    (uniprot[1] / "uniprot_sprot.fasta.gz").unlink()
    assert "already release" in cli("db", "download", "swissprot", "--mirror", uniprot[0]).err


def test_a_failed_download_keeps_what_was_there(cli, uniprot, tmp_path):
    url, folder = uniprot
    target = tmp_path / "out/mine.fasta.gz"
    target.parent.mkdir()
    target.write_text("old")
    (folder / "uniprot_sprot.fasta.gz").write_bytes(b"cut short")
    for name, status, cause in (
        ("swissprot", 1, "MD5"),
        ("uniref50", 1, "status 404"),
        ("swisprot", 2, "Did you mean"),
    ):
        outcome = cli("db", "download", name, "--mirror", url, "-o", target)
        assert outcome.status == status and cause in outcome.err
    assert [file.read_text() for file in target.parent.iterdir()] == ["old"]
