"""Who may reach the server, what they may name, and how much they may send."""

import http.client
import http.server
import io
import re
import threading
import zipfile

import pytest
from samples import PSSMS
from websamples import PSSM, QUICK
from webserver import Server, errors, serving, text_of

from pssmkit.web.settings import MAX_UPLOAD_BYTES

TOKEN = "correct-horse-battery"


def test_other_names_and_origins_are_refused(server):
    assert server.get("/").status_code == 200
    assert server.get("/", headers={"Host": "rebound.example"}).status_code == 403
    for origin in ("http://elsewhere.example", "null", "http://127.0.0.1:1"):
        assert server.post("/extract", *QUICK, headers={"Origin": origin}).status_code == 403
    assert server.post("/extract", *QUICK, headers={"Origin": server.url}).status_code == 303


def test_another_user_of_the_machine_cannot_list_what_was_made(server):
    job, stranger = server.run("extract", *QUICK), Server(server.link)
    assert job in server.get("/library?shelf=jobs").text
    assert (stranger.things("jobs"), stranger.things("uploads")) == ({}, {})


def test_a_token_guards_every_page(client):
    visitor = client(token=TOKEN, public=True)
    paths = (
        "/",
        "/extract",
        "/library",
        "/descriptors/edp",
        "/api/descriptors",
        "/?token=wrong",
        "/?token=é",
    )
    assert {visitor.get(path).status_code for path in paths} == {401}
    assert visitor.post("/extract").status_code == 401
    assert visitor.get("/", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert visitor.get(f"/train?task=regress&token={TOKEN}").location == "/train?task=regress"
    assert visitor.get("/train").status_code == 200


def test_any_address_but_loopback_gets_a_token(tmp_path, monkeypatch, cli):
    """No socket is opened: the test stops where the server would be made."""
    from pssmkit.web import server

    def refuse(app, **options):
        assert app.test_client().get("/").status_code == 401
        raise OSError("stopped by the test")

    monkeypatch.setattr(server, "create_server", refuse)
    assert "stopped by the test" in cli("serve", "--host", "0.0.0.0", "--folder", tmp_path).err


def test_servers_of_two_folders_have_two_cookies(client, server):
    names = {each.get("/").headers["Set-Cookie"].partition("=")[0] for each in (client(), server)}
    assert len(names) == 2


class Proxy(http.server.BaseHTTPRequestHandler):
    """As a proxy with TLS does, it passes on the name that the browser used."""

    def do_GET(self):
        connection = http.client.HTTPConnection(self.server.behind, timeout=60)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        connection.request(self.command, self.path, body, dict(self.headers) | {"Host": self.server.name})
        response = connection.getresponse()
        self.send_response_only(response.status)
        for header in response.getheaders():
            self.send_header(*header)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(response.read())
        connection.close()

    do_POST = do_GET


@pytest.fixture
def proxy():
    with http.server.HTTPServer(("127.0.0.1", 0), Proxy) as running:
        running.name = "lab.example"
        threading.Thread(target=running.serve_forever, args=[0.05], daemon=True).start()
        yield running
        running.shutdown()


def test_a_token_behind_a_proxy_and_across_a_restart(tmp_path, proxy, client):
    options = ("--token", TOKEN, "--allow-host", "lab.example")
    visitor, other = (Server(f"http://127.0.0.1:{proxy.server_port}") for _ in range(2))
    with serving(tmp_path, *options) as server:
        proxy.behind = server.url.removeprefix("http://")
        assert visitor.get("/").status_code == 401
        assert visitor.get(f"/?token={TOKEN}").url == f"{visitor.url}/"
        assert visitor.post("/extract", *QUICK, headers={"Origin": "https://else.example"}).status_code == 403
        job = visitor.post("/extract", *QUICK, headers={"Origin": "https://lab.example"}).headers["Location"]
        assert job.startswith("/jobs/")
        assert visitor.wait(job) == "done"
        keeper = re.search(r"lists all: http://[^/]*(\S+)", server.log.read_text())[1]
    with serving(tmp_path, *options) as server:
        proxy.behind = server.url.removeprefix("http://")
        assert visitor.things("jobs") == {"Descriptors of a.pssm": job}
        assert "anyone who has it and the server's token" in text_of(visitor.get(job))
        assert other.get(job).status_code == 401
        assert other.get(f"{job}?token={TOKEN}").status_code == 200
        assert (other.things("jobs"), other.things("uploads")) == ({}, {})
        assert "a.pssm" not in other.get("/extract").text
        assert other.get("/library?key=guess").status_code == 403
        other.get(keeper)
        assert list(other.things("uploads")) == ["a.pssm"]
        proxy.name = "else.example"
        assert visitor.get("/").status_code == 403

    # With a new token, the old one lets nobody in, and the new one leads back to the same lists.
    browser = client(token="another token altogether")
    (cookie,) = visitor.session.cookies
    browser.set_cookie(cookie.name, cookie.value)
    assert browser.get("/library").status_code == 401
    assert job in browser.get("/library?token=another token altogether", follow_redirects=True).text


def test_requests_cannot_name_files(server):
    form = {"profiles_text": ">a\nMKVLAAGIEW", "descriptors": "aac_pssm"}
    assert "not on offer" in errors(server.post("/extract", form | {"db": str(PSSMS)}))["db"]
    assert "Choose a model" in errors(server.post("/predict", form | {"model": str(PSSMS)}))["model"]
    assert "profiles" in errors(server.post("/extract", form | {"profiles_kept": "../secret"}))
    labelled = form | {"task": "classify", "embedding": str(PSSMS)}
    assert "not on offer" in text_of(server.post("/train", labelled))
    job = server.run("extract", QUICK[0] | {"scheduler": "nowhere", "sequences": str(PSSMS)}, QUICK[1])
    assert "nowhere" not in server.get(job).text
    upload = re.search(r'href="(/things/\w+)"', server.get(job).text)[1]
    paths = [f"{job}/files/thing.json", f"{job}/files/..%2Fsecret", f"{upload}/download?file=../secret"]
    assert {server.get(path).status_code for path in [*paths, f"/jobs/{'0' * 32}"]} == {404}
    assert server.post("/things/example-proteins/delete").status_code == 409


def test_names_stay_text(server):
    names = ["<img src=x onerror=alert(1)>.pssm", "=cmd|calc.pssm", "../../up.pssm", "-o.pssm", "é [1].pssm"]
    job = server.run("extract", QUICK[0], [("profiles", name, PSSM) for name in names])
    assert all(
        "<img src=x" not in server.get(page).text for page in (job, "/", "/extract", "/library?shelf=uploads")
    )
    ids = {row["id"] for row in server.table(job, "features.csv")}
    assert ids == {"<img src=x onerror=alert(1)>", "'=cmd|calc", "up", "'-o", "é [1]"}


def test_a_large_upload_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    connection.request("POST", "/extract", headers={"Content-Length": str(MAX_UPLOAD_BYTES + 1)})
    assert connection.getresponse().status == 413
    connection.close()


def test_an_archive_that_unpacks_to_too_much(server):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a.pssm", PSSM)
        archive.filelist[0].file_size = 3 << 30
    job = server.start("extract", QUICK[0], [("profiles", "x.zip", packed.getvalue())])
    assert server.wait(job) == "failed"
    assert "limit of 2,048 MB" in errors(server.get(job))["profiles"]


@pytest.mark.parametrize(
    "options", [["--db", "absent.fasta"], ["--model", "absent.model"], ["--token", "short"]]
)
def test_bad_start_up_options(cli, tmp_path, options):
    outcome = cli("serve", "--folder", tmp_path, *options)
    assert outcome.status in (1, 2)
    assert outcome.err.startswith("Error: ")
