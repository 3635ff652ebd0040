"""How much memory a job may use, and sizes as people write them."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from pssmkit.core.errors import UsageError

MEGABYTE, GIGABYTE = 1 << 20, 1 << 30
SHARE = 0.8
"""The part of what is available that a job takes unless it is told."""

_CGROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def parse_size(size: str | int) -> int:
    """Bytes, from 2G, 1.5 GB or 800MiB. Units are powers of 1024, as in SLURM. An int is bytes."""
    if isinstance(size, int) and size > 0:
        return size
    if match := re.fullmatch(r"\s*(\d{1,15}(?:\.\d*)?|\.\d+)\s*([KMGT])(?:I?B)?\s*", str(size).upper()):
        return int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2])))
    raise UsageError(
        f"{size!r} is not an amount of memory. Give a number with its unit, such as --memory 2G.",
        field="memory",
    )


def format_size(size: float) -> str:
    """Rounded up, in a form that ``parse_size`` reads."""
    if size > 1000 * MEGABYTE:
        return f"{math.ceil(10 * size / GIGABYTE) / 10:.15g}G"
    return f"{math.ceil(size / MEGABYTE)}M"


def default_memory() -> int:
    import psutil

    free = psutil.virtual_memory().available + psutil.Process().memory_info().rss
    return int(SHARE * min([free, *_cgroup_limits(), *_slurm_limits()]))


def _cgroup_limits() -> Iterator[int]:
    """Containers and most schedulers put a limit on this process's group, or on one above it."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            root, name = (
                (_CGROUPS / "memory", "memory.limit_in_bytes") if controllers else (_CGROUPS, "memory.max")
            )
            own = PurePosixPath(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # "max" is no limit
                    yield int((root / folder / name).read_text())


def _slurm_limits() -> Iterator[int]:
    """SLURM may enforce its limit by watching the job, with no cgroup. 0 means the whole node."""

    def number(name: str) -> int:
        value = os.environ.get(name, "")
        return int(value) if value.isdecimal() else 0

    cores = number("SLURM_CPUS_PER_TASK") or number("SLURM_CPUS_ON_NODE") or 1
    if megabytes := number("SLURM_MEM_PER_NODE") or number("SLURM_MEM_PER_CPU") * cores:
        yield megabytes * MEGABYTE
