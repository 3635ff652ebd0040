"""What the benchmarks share."""

import atexit
import json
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


# Linux starts a process's peak memory at its parent's, so a small process stands between.
METER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20]))
sys.exit(status)
"""


def cost(*arguments, workers=1):
    """Run pssmkit. Commands that have no --workers need ``workers=None``."""
    arguments += ("--workers", workers) if workers else ()
    metered = [sys.executable, "-c", METER, *PSSMKIT, *map(str, arguments)]
    run = subprocess.run(metered, capture_output=True, text=True, check=False)
    if run.returncode:
        sys.exit(run.stderr or run.returncode)
    return Cost(*json.loads(run.stdout))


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
