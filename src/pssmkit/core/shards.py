"""Cutting a job into parts for a job array."""

import re

from pssmkit.core.errors import UsageError

RECORD_SUFFIX = ".shard.json"
"""Ends the name of the file that says which shard of which job the file beside it is."""


def parse_shard(shard: str) -> tuple[int, int]:
    """i and n of ``i/n``."""
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"--shard takes i/n with i from 1 to n, such as 2/10; not {shard!r}.", "shard")
    return int(match[1]), int(match[2])


def shard_slice(shard: str | None, count: int) -> slice:
    """Part i of n, written ``i/n`` and counted from 1, of ``count`` items. Parts are consecutive."""
    part, parts = (1, 1) if shard is None else parse_shard(shard)
    return slice((part - 1) * count // parts, part * count // parts)
