"""Running BLAST+ and MMseqs2: argument lists, never a shell, and no process left behind."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pssmkit.core.errors import ProgramError

_BLAST = "BLAST+ (`apt install ncbi-blast+`, or `blast` from Bioconda or Homebrew)"
_MMSEQS = "MMseqs2 (`apt install mmseqs2`, or `mmseqs2` from Bioconda or Homebrew)"
_NOISE = ("Composition-based score adjustment", "Frequency ratios for PSSM are all zeros")


def installed(program: str) -> bool:
    return shutil.which(program) is not None


def run(program: str, *arguments: object, cwd: Path | None = None) -> str:
    """Run a program to its end and return its standard output; raise ProgramError if it fails.

    Both suites mishandle spaces in paths, so give ``cwd`` and bare file names where you can.
    """
    path = shutil.which(program)
    if path is None:
        suite = _MMSEQS if program == "mmseqs" else _BLAST
        raise ProgramError(f"{program} is not on the PATH. Install {suite}, or use --engine embedded.")
    with subprocess.Popen(
        [Path(path).absolute(), *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "BLAST_USAGE_REPORT": "false"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            out, err = (stream.decode(errors="replace") for stream in process.communicate())
        except BaseException:
            _kill(process.pid)
            process.wait()
            raise
    if process.returncode:
        raise ProgramError(_failure(program, process.returncode, err.strip() or out, cwd))
    return out


def _kill(pid: int) -> None:
    """Kill a process and its descendants: Debian's mmseqs is a script that starts the real program."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        parent.suspend()
        for process in (*parent.children(recursive=True), parent):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _failure(program: str, status: int, output: str, folder: Path | None) -> str:
    lines = [line.strip() for line in output.splitlines() if not any(noise in line for noise in _NOISE)]
    how = f"was killed by signal {-status}" if status < 0 else f"failed with status {status}"
    message = f"{program} {how}: {' '.join(filter(None, lines))[-400:] or 'it gave no reason'}"
    if folder and folder.is_dir() and shutil.disk_usage(folder).free < 1 << 20:
        return f"{message}. The disk that holds {folder.parent} is full: free some space and run again."
    return message + (". It may have run out of memory." if status == -9 else "")


@contextmanager
def scratch(within: Path | None = None) -> Iterator[Path]:
    """A temporary folder for a program's files."""
    try:
        with tempfile.TemporaryDirectory(prefix="pssmkit-", dir=within, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except OSError as error:
        raise ProgramError(
            f"Cannot write temporary files: {error.strerror or error}. "
            "Free some space, or set TMPDIR to another folder, and run again."
        ) from error
