"""Downloads, from a local server that is laid out as UniProt's is."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from samples import assert_same_profile

from pssmkit import PssmkitError, build_profiles
from pssmkit.search import download


@pytest.fixture
def uniprot(database, monkeypatch):
    """``faults`` holds, for the next requests, a status to answer with or the bytes to break off after."""
    data = database.read_bytes()
    site = SimpleNamespace(data=data, faults=[], starts=[], resumes=True)
    metalink = (
        '<metalink xmlns="http://www.metalinker.org/" version="3.0"><version>2014_01</version><files>'
        '<file name="other"><size>1</size><verification><hash type="md5">0</hash></verification></file>'
        f'<file name="uniprot_sprot.fasta.gz"><size>{len(data)}</size><verification>'
        f'<hash type="md5">{hashlib.md5(data).hexdigest()}</hash></verification></file></files></metalink>'
    ).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/knowledgebase/complete/"):
                return self.answer(404, b"")
            if self.path.endswith("RELEASE.metalink"):
                return self.answer(200, metalink)
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if site.resumes else 0
            site.starts.append(start)
            fault = site.faults.pop(0) if site.faults else None
            return (
                self.answer(503, b"")
                if fault == 503
                else self.answer(206 if start else 200, site.data[start:], fault)
            )

        def answer(self, status, body, sent=None):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:sent])

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "_PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        site.url = f"http://127.0.0.1:{server.server_port}"
        yield site
        server.shutdown()


def test_a_downloaded_database_is_found_by_name(cli, uniprot, cache, database, example):
    query = {"p": example["P38203"]}
    with pytest.raises(PssmkitError, match="pssmkit db download swissprot"):
        build_profiles(query, "swissprot")
    outcome = cli("db", "download", "swissprot", "--mirror", uniprot.url)
    assert (outcome.status, outcome.out.strip()) == (0, str(cache / "downloads/swissprot.fasta.gz"))
    assert "2014_01" in outcome.err
    assert_same_profile(*(build_profiles(query, db)[0] for db in ("swissprot", database)))
    assert "already release" in cli("db", "download", "swissprot", "--mirror", uniprot.url).err
    assert uniprot.starts == [0]


def test_a_failed_download_keeps_what_was_there(cli, uniprot, tmp_path):
    target = tmp_path / "out/mine.fasta.gz"
    target.parent.mkdir()
    target.write_text("old")
    uniprot.data = b"cut short"
    for name, status, cause in (
        ("swissprot", 1, "MD5"),
        ("uniref50", 1, "status 404"),
        ("swisprot", 2, "Did you mean"),
    ):
        outcome = cli("db", "download", name, "--mirror", uniprot.url, "-o", target)
        assert outcome.status == status and cause in outcome.err
    assert [file.read_text() for file in target.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(("resumes", "starts"), [(True, [0, 16384, 16384, 32768]), (False, [0, 0, 0, 0])])
def test_a_broken_download_is_tried_again(cli, uniprot, tmp_path, resumes, starts):
    uniprot.faults, uniprot.resumes = [16384, 503, 16384 if resumes else 32768], resumes
    assert cli("db", "download", "swissprot", "--mirror", uniprot.url, "-o", tmp_path).status == 0
    assert uniprot.starts == starts
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [uniprot.data]


def test_the_next_run_resumes_a_download(cli, uniprot, tmp_path):
    uniprot.faults = [16384, 503, 503]
    command = ("db", "download", "swissprot", "--mirror", uniprot.url, "-o", tmp_path)
    assert "status 503" in cli(*command).err
    assert "Resuming" in cli(*command).err
    assert uniprot.starts[-1] == 16384
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [uniprot.data]
