"""A real `pssmkit serve` on loopback, and a client for it."""

import csv
import html
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import requests


class Server:
    def __init__(self, link, process=None, log=None):
        self.link, self.process, self.log = link, process, log
        self.url = link.partition("/?")[0].rstrip("/")
        self.session = requests.Session()
        self.session.trust_env = False  # no proxy

    def get(self, path, **options):
        return self.session.get(self.url + path, timeout=60, **options)

    def post(self, path, data=None, files=(), **options):
        """``files`` holds a field, a file name and the contents for each upload."""
        uploads = [(field, (name, contents)) for field, name, contents in files]
        return self.session.post(
            self.url + path, data, files=uploads, timeout=60, allow_redirects=False, **options
        )

    def start(self, page, data, files=()):
        response = self.post(f"/{page}", data, files)
        assert response.status_code == 303, errors(response)
        return response.headers["Location"]

    def wait(self, job, until=lambda status: status["over"]):
        deadline = time.monotonic() + 600
        while not until(status := self.get(f"{job}/status").json()):
            assert time.monotonic() < deadline, status
            time.sleep(0.02)
        return status["state"]

    def run(self, page, data, files=()):
        """A job that is done, and was not stopped to be reviewed."""
        job = self.start(page, {"confirmed": 1, **data}, files)
        assert self.wait(job) == "done", errors(self.get(job))
        return job

    def table(self, job, name):
        return list(csv.DictReader(self.get(f"{job}/files/{name}").text.splitlines()))

    def things(self, shelf):
        """The library's links, by name."""
        found = re.findall(r'<li>\s*<a href="(.*?)">(.*?)</a>', self.get(f"/library?shelf={shelf}").text)
        return {html.unescape(name): link for link, name in found}


def errors(response):
    """A form's errors, by the field at which each stands."""
    found = re.findall(r'id="(\w+)-error">(.*?)</p>', response.text, re.DOTALL)
    return {field: html.unescape(message) for field, message in found}


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


@contextmanager
def serving(folder, *options, cores=1):
    """For small jobs, a pool of processes would take most of the time. ``cores=None`` allows them all."""
    environment = os.environ | ({"LOKY_MAX_CPU_COUNT": str(cores)} if cores else {})
    command = [sys.executable, "-m", "pssmkit", "serve", "--port", "0", "--folder", folder, *options]
    with tempfile.TemporaryDirectory() as scratch, (log := Path(scratch, "log")).open("w") as messages:
        process = subprocess.Popen(command, stderr=messages, env=environment)
        try:
            while not (link := re.search(r"Open (\S+)\n.*Ctrl-C", log.read_text(), re.DOTALL)):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            yield Server(link[1], process, log)
        finally:
            process.terminate()
            process.wait(30)
        assert "Traceback" not in log.read_text(), log.read_text()
