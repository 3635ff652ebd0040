"""Tuning the allocator for extraction. It lasts, so only pssmkit's own command and workers ask for it."""

from functools import cache


@cache
def keep_freed_memory() -> None:
    # glibc keeps freed memory up to twice the largest block that it has seen freed. Without this block, never
    # touched, it would give each long protein's matrices back to the system and fault them in again for the next.
    bytes(30 << 20)
