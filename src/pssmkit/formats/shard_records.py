"""The record beside a shard's output, by which ``merge`` knows one whole set of one job."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from pssmkit.core.errors import InputError, some
from pssmkit.core.shards import RECORD_SUFFIX, parse_shard
from pssmkit.formats.document import PathLike, reading
from pssmkit.runtime.atomic import atomic_file


@dataclass(frozen=True)
class ShardRecord:
    job: str
    part: int
    parts: int
    checksum: str


def record_shard(output: PathLike, shard: str | None, job: Iterable[object]) -> None:
    """Call once ``output`` is written. ``job`` is whatever decides the whole: ids, options, ``checksum``s."""
    path = Path(output)
    if str(output) == "-" or not path.is_file():
        return
    if shard is None:
        _record_path(path).unlink(missing_ok=True)
        return
    digest = hashlib.sha256()
    for item in job:
        digest.update(repr(item).encode(errors="replace"))
    record = ShardRecord(digest.hexdigest()[:16], *parse_shard(shard), checksum(path))
    with atomic_file(_record_path(path)) as draft:
        draft.write_text(json.dumps(asdict(record)) + "\n")


def checksum(path: PathLike) -> str:
    crc = size = 0
    with reading(path), Path(path).open("rb") as file:
        while chunk := file.read(1 << 20):
            crc, size = zlib.crc32(chunk, crc), size + len(chunk)
    return f"{size}-{crc:08x}"


def whole_set(parts: Sequence[Path]) -> list[Path] | None:
    """The parts in their order, if they are each shard of one job once. None if none has a record."""
    records_in = cache(lambda folder: [_read(path) for path in sorted(folder.glob(f"*{RECORD_SUFFIX}"))])
    found: list[tuple[Path, ShardRecord]] = []
    unrecorded = []
    for part in parts:
        content = checksum(part)
        beside = next(filter(Path.is_file, map(_record_path, (part, part.resolve()))), None)
        # A part that was renamed is still known by its contents.
        candidates = [_read(beside)] if beside else records_in(part.resolve().parent)
        if record := next((each for each in candidates if each and each.checksum == content), None):
            found.append((part, record))
        elif beside:
            raise InputError(
                f"{part} is cut short, or has changed since it was written. Run that shard again."
            )
        else:
            unrecorded.append(str(part))
    if not found:
        return None
    first, job = found[0]
    if unrecorded:
        raise InputError(
            f"{some(unrecorded)}: not a finished shard, as no {RECORD_SUFFIX} file beside it vouches for it. "
            "Leave it out, or run that shard again."
        )
    by_number: dict[int, Path] = {}
    for part, record in found:
        if record.parts != job.parts:
            raise InputError(
                f"{first} is shard {job.part}/{job.parts} but {part} is shard {record.part}/{record.parts}, "
                "so one is left from another run. Remove the stale parts."
            )
        if record.job != job.job:
            raise InputError(
                f"{first} and {part} are shards of different jobs: their inputs or options differ. "
                "Run the stale shards again."
            )
        if record.part in by_number:
            raise InputError(
                f"Shard {record.part}/{job.parts} is given twice: as {by_number[record.part]} and as {part}. "
                "Give each once."
            )
        by_number[record.part] = part
    if len(by_number) < job.parts:
        missing = next(number for number in range(1, job.parts + 1) if number not in by_number)
        raise InputError(
            f"Part {missing} is missing: {len(by_number)} of the job's {job.parts} shards are here. "
            "Run those that are missing, and give them all."
        )
    return [by_number[number] for number in sorted(by_number)]


def _record_path(part: Path) -> Path:
    return part.with_name(part.name + RECORD_SUFFIX)


def _read(path: Path) -> ShardRecord | None:
    """None if it is damaged."""
    with reading(path):
        try:
            record = ShardRecord(**json.loads(path.read_bytes()))
            return record if 1 <= record.part <= record.parts else None
        except (ValueError, TypeError):
            return None
