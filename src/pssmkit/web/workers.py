"""The processes that do the work. See cli/job_worker.py for their side."""

import json
import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pssmkit.web.settings import MAX_UNPACKED_BYTES, RUNNING_JOBS

_SECONDS_TO_STOP = 5


class Worker:
    def __init__(self, command: list[str]) -> None:
        environment = {**os.environ, "PSSMKIT_MAX_UNPACKED_BYTES": str(MAX_UNPACKED_BYTES)}
        environment.pop("PSSMKIT_TOKEN", None)
        self._process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl-C must reach the server first, or jobs would count as failed
        )
        self._ending = threading.Thread(target=self._clear_up, daemon=True)
        self._ending.start()

    @property
    def alive(self) -> bool:
        return self._process.returncode is None

    def ask(self, order: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Its reports. They break off if it dies."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, ValueError):
            print(json.dumps(order), file=self._process.stdin, flush=True)
            yield from map(json.loads, iter(self._process.stdout.readline, ""))

    def stop(self) -> None:
        """Ask first, so that the job can stop its own programs."""
        self._process.terminate()
        timer = threading.Timer(_SECONDS_TO_STOP, self._process.kill)
        timer.daemon = True
        timer.start()

    def join(self) -> None:
        self._ending.join()

    def _clear_up(self) -> None:
        """However it ends, the programs that it started end with it."""
        self._process.wait()
        with suppress(OSError, AttributeError):  # Windows has no process groups
            os.killpg(self._process.pid, signal.SIGKILL)
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


class Workers:
    """One is kept ready, and more start while several jobs are at work."""

    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._idle: list[Worker] = []
        self._all: list[Worker] = []

    def prepare(self) -> None:
        if not any(worker.alive for worker in self._idle):
            self._idle = [self.take()]

    def take(self) -> Worker:
        """The one that worked last has the most in memory."""
        while self._idle:
            if (worker := self._idle.pop()).alive:
                return worker
        self._all = [*(worker for worker in self._all if worker.alive), Worker(self._command)]
        return self._all[-1]

    def give_back(self, worker: Worker) -> None:
        self._idle.append(worker)
        if len(self._idle) > RUNNING_JOBS:
            self._idle.pop(0).stop()

    def close(self) -> None:
        for worker in self._all:
            worker.stop()
        for worker in self._all:
            worker.join()
