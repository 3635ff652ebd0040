"""What the benchmarks share."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

PSSMKIT = [sys.executable, "-m", "pssmkit"]


@cache
def scratch():
    folder = Path(tempfile.mkdtemp(prefix="pssmkit-benchmark-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@contextmanager
def empty_cache():
    with tempfile.TemporaryDirectory(dir=scratch()) as folder, patch.dict(os.environ, PSSMKIT_CACHE=folder):
        yield Path(folder)


def timed(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def best(function, runs=3):
    """The shortest wall time of several runs, after one that loads and caches."""
    function()
    return min(timed(function) for _ in range(runs))


def command(*arguments, heard=False):
    """Run pssmkit. Its messages are shown if it fails, or is long enough to need to be ``heard``."""
    run = subprocess.run([*PSSMKIT, *map(str, arguments)], capture_output=not heard, text=True, check=False)
    if run.returncode:
        sys.exit(run.stderr or run.returncode)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float
    """Of the largest process."""


def cost(*arguments, workers=1):
    """Run pssmkit. Commands that have no --workers need ``workers=None``."""
    arguments += ("--workers", workers) if workers else ()
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as messages:
        process = subprocess.Popen([*PSSMKIT, *map(str, arguments)], stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            messages.seek(0)
            sys.exit(messages.read() or status)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20)


def table(title, *header):
    """Start a Markdown table, and return the function that prints its rows."""

    def row(*cells):
        texts = [
            (f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}") if isinstance(cell, float) else str(cell)
            for cell in cells
        ]
        print(f"| {' | '.join(texts)} |", flush=True)

    print(f"\n### {title}\n")
    row(*header)
    print("|" + "---|" * len(header))
    return row
