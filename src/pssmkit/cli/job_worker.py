"""Runs the web app's command lines in a process that has already loaded everything.

Each line on standard input is a job: its folder and commands, as JSON. Each line written back is a report:
a stage's progress, or the job's exit status.
"""

import json
import os
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from pathlib import Path
from typing import Any

import pssmkit
from pssmkit.cli import run
from pssmkit.runtime.allocator import keep_freed_memory
from pssmkit.runtime.progress import Advance, showing


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one would cut the cleaning up short
    raise KeyboardInterrupt


def main() -> None:
    signal.signal(signal.SIGTERM, _interrupt)
    keep_freed_memory()
    # Reports get a descriptor of their own, which nothing that a job prints can reach.
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    def report(**message: Any) -> None:
        print(json.dumps(message), file=reports)

    @contextmanager
    def display(stage: str, total: int | None) -> Iterator[Advance]:
        done, shown = 0, 0.0

        def advance(steps: int) -> None:
            nonlocal done, shown
            done += steps
            if time.monotonic() - shown > 0.2:
                shown = time.monotonic()
                report(stage=stage, done=done, total=total)

        advance(0)
        yield advance

    home = Path.cwd()
    pssmkit.extract(pssmkit.Profile([[0] * 20] * 3), "pse_pssm")  # starts Numba
    for line in sys.stdin:
        job = json.loads(line)
        os.chdir(job["folder"])
        with Path("log.txt").open("w", 1, "utf-8") as log, redirect_stderr(log), showing(display):
            try:
                status = next(filter(None, map(run, job["commands"])), 0)
            except Exception:
                traceback.print_exc(file=sys.__stderr__)
                print("Error: pssmkit failed unexpectedly; the server's log has the details.", file=log)
                status = 1
        os.chdir(home)
        if status == 130:
            return
        report(status=status)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        main()
