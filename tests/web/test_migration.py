"""A folder that the first release wrote: a table, a failure, a refused form, a picture, a model, its prediction,
and a job that was not finished. cookie.txt is the cookie of their maker."""

import re
import shutil
import tarfile
from pathlib import Path

import pytest
from webserver import errors, serving, text_of

from pssmkit.web.migration import migrate
from pssmkit.web.settings import Settings
from pssmkit.web.store import Store

TABLE = "/jobs/0fe204ae6054789ec4bf4956a3268b85"
FAILED = "/jobs/ddeb5893d27d07786f95ddc56c95471f"
TRAINED = "/jobs/3f8861fd19bcaa2069e5342bd2ed2f3f"
PREDICTED = "/jobs/47f8367e784d03594b691591c2f8592d"
UNFINISHED = "/jobs/d7f2b4dac9439ac322b200254829ef67"


@pytest.fixture
def released(tmp_path):
    """Unpacks it, and gives each file's bytes by the link that the release had for it."""
    with tarfile.open(Path(__file__).parents[1] / "data" / "released" / "format1.jobs.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    files = [file.relative_to(tmp_path) for file in tmp_path.glob("*/**/*") if file.is_file()]
    return {
        f"/jobs/{file.parts[0]}/files/{'/'.join(file.parts[1:]).replace('%', '%25')}": (
            tmp_path / file
        ).read_bytes()
        for file in files
        if file.parts[1] not in ("job.json", "lock", "log.txt", "example")
    }


def test_every_file_is_at_its_link_and_every_job_in_its_makers_list(tmp_path, released, client):
    for _ in range(2):
        migrate(Store(tmp_path), Settings(tmp_path, []))
    visitor = client(host_names=frozenset(["lab.example"]))
    assert len(released) == 15
    for link, contents in released.items():
        assert visitor.get(link, buffered=True).data == contents, link
    assert "my protein" in text_of(visitor.get(TABLE))
    assert errors(visitor.get(FAILED))["profiles"].startswith("cut.pssm")
    assert "Model: Model of twelve.fasta" in text_of(visitor.get(PREDICTED))
    assert "Use twelve.fasta" in text_of(visitor.get(f"/train?like={TRAINED[6:]}"))
    assert "Model of twelve.fasta" in visitor.get(f"/predict?model={TRAINED[6:]}").text
    assert TABLE not in visitor.get("/library").text

    maker = client(host_names=frozenset(["lab.example"]))
    maker.set_cookie("pssmkit", (tmp_path / "cookie.txt").read_text())
    with (
        pytest.MonkeyPatch.context() as patch
    ):  # the cookie is dated, and this test may run before or long after
        patch.setattr("itsdangerous.TimestampSigner.get_timestamp", lambda _: 1798903900)
        assert "Jobs 6 Models 1 Profiles 0 Uploads 3" in text_of(maker.get("/library"))


@pytest.mark.skipif(not shutil.which("psiblast"), reason="the release's model searches with PSI-BLAST")
def test_its_model_predicts_alike_without_its_job_and_unfinished_jobs_finish(tmp_path, released):
    (offered := tmp_path / "offered.model").write_bytes(released[f"{TRAINED}/files/trained.model"])
    with serving(tmp_path, "--model", offered) as server:
        server.get(re.search(r"/library\S+", server.log.read_text())[0])
        server.post(f"{TRAINED}/delete")
        model = server.things("models")["Model of twelve.fasta"].rpartition("/")[2]
        pasted = released[f"{PREDICTED}/files/proteins/pasted.txt"]
        (now,) = server.table(
            server.run("predict", {"model": model, "profiles_text": pasted}), "predictions.csv"
        )
        (then,) = server.table(PREDICTED, "predictions.csv")
        assert (float(now["score"]), now["predicted"]) == (
            pytest.approx(float(then["score"])),
            then["predicted"],
        )
        job = server.run("predict", {"model": "offered.model", "profiles_text": pasted})
        assert server.table(job, "predictions.csv") == [now]
        assert server.wait(UNFINISHED) == "done"
        assert len(server.table(UNFINISHED, "features.csv")) == 72
