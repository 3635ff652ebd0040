"""The life of a job, and of the processes that do it."""

import io
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from websamples import QUICK
from webserver import Server, serving, text_of

from pssmkit.web.settings import MAX_WAITING_JOBS, RUNNING_JOBS


def slow_job(server):
    """One that runs for many seconds and writes little."""
    np.savez_compressed(
        packed := io.BytesIO(), **{f"p{n}": np.ones((100_000, 20), np.int8) for n in range(30)}
    )
    form = {"descriptors": "soma_pssm", "soma_pssm.max_window": "1000"}
    job = server.start("extract", form, [("profiles", "long.npz", packed.getvalue())])
    server.wait(job, lambda status: status["state"] == "running" and "stage" in status)
    return job


def workers_of(server):
    lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    return [int(pid) for file in lists for pid in file.read_text().split()]


def wait_until_gone(pids):
    def runs(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 30
    while any(map(runs, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_twenty_jobs_at_once_finish_or_are_clearly_refused(server, folder):
    blockers = [slow_job(server) for _ in range(RUNNING_JOBS)]
    before = len(list(folder.iterdir()))
    with ThreadPoolExecutor(20) as pool:
        responses = list(pool.map(lambda _: Server(server.url).post("/extract", *QUICK), range(20)))
    accepted = [response.headers["Location"] for response in responses if response.status_code == 303]
    refused = [response for response in responses if response.status_code == 429]
    assert (len(accepted), len(refused)) == (MAX_WAITING_JOBS, 20 - MAX_WAITING_JOBS)
    assert all("The queue is full" in response.text for response in refused)
    assert len(list(folder.iterdir())) == before + 2 * len(accepted)  # each job and its upload
    assert {server.wait(job, lambda status: status["state"] != "checking") for job in accepted} == {"waiting"}
    assert sorted(server.get(f"{job}/status").json()["place"] for job in accepted) == list(range(1, 13))
    assert " in the queue" in text_of(server.get(accepted[0]))
    for job in [accepted.pop(), *blockers]:
        server.post(f"{job}/cancel")
        assert server.wait(job) == "cancelled"
    assert {server.wait(job) for job in accepted} == {"done"}
    assert len({server.get(f"{job}/files/features.csv").text for job in accepted}) == 1


def test_a_form_that_is_sent_twice_makes_one_job(server):
    def send(**more):
        return server.start("extract", QUICK[0] | {"ticket": "once"} | more, QUICK[1])

    first, second, changed = send(), send(), send(format="tsv")
    assert first == second != changed


@pytest.mark.skipif(
    not Path(f"/proc/self/task/{os.getpid()}/children").exists(), reason="needs Linux's /proc"
)
def test_workers_are_replaced_and_end_with_the_server_and_jobs_outlast_it(tmp_path):
    with serving(tmp_path) as server:
        for pid in (idle := workers_of(server)):
            os.kill(pid, signal.SIGKILL)
        assert idle
        finished = server.run("extract", *QUICK)
        table = server.get(f"{finished}/files/features.csv").content
        unfinished, workers = slow_job(server), workers_of(server)
        server.process.send_signal(signal.SIGHUP)
        server.process.wait(30)
        wait_until_gone(workers)
    with serving(tmp_path) as server:
        assert server.get(f"{finished}/files/features.csv").content == table
        assert server.wait(unfinished, lambda status: status.get("stage") or status["over"]) == "running"
        server.post(f"{finished}/delete")
        assert server.get(finished).status_code == 404
        workers = workers_of(server)
        server.process.kill()
        wait_until_gone(workers)
