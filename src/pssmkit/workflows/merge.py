"""Joining what the shards of a job wrote."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from pssmkit.core.errors import InputError, UsageError, some
from pssmkit.core.features import Features
from pssmkit.core.shards import RECORD_SUFFIX
from pssmkit.formats import store
from pssmkit.formats.containers import files_of
from pssmkit.formats.document import PathLike, decompressed, read_head, reading
from pssmkit.formats.feature_tables import open_output, table_format, write_features
from pssmkit.formats.inputs import ProfileStream
from pssmkit.formats.npz_tables import read_npz
from pssmkit.formats.outputs import write_profiles
from pssmkit.formats.parquet import read_parquet
from pssmkit.formats.shard_records import whole_set
from pssmkit.runtime.atomic import atomic_file, refuse_overwriting
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log

_FIRST_CELL = re.compile(rb'"(?:[^"]|"")*"|[^,\t\n]*')
_PER_PROTEIN = re.compile(rb"id[,\t](?!position[,\t])")


def merge_parts(inputs: Sequence[PathLike], output: Path) -> None:
    files = [file for input in inputs for file in files_of(input)[0] if not file.name.endswith(RECORD_SUFFIX)]
    refuse_overwriting(output, files)
    if not files:
        raise InputError(f"{some([str(input) for input in inputs])}: no part found there. Check the path.")
    if stores := any(store.recognises(read_head(file)) for file in files):
        files = [file for file in files if not file.name.endswith(".summary.tsv")]
    elif any(_format(file) != _format(output) for file in files):
        raise UsageError(f"The parts and {output} must be tables of one format.")
    recorded = whole_set(files)
    parts, ids = recorded or _in_order(files), None if recorded else _Ids()
    if stores:
        write_profiles(ProfileStream(parts, Problems(advice=False)), output)
    elif _format(output) in (".parquet", ".npz"):
        write_features(_batches(parts, ids), output)
    else:
        _join_text(parts, output, ids)
    if not recorded:
        log.warning(
            f"The parts came without their {RECORD_SUFFIX} files, so nothing shows that they are of one job, "
            "or that the last one is here."
        )
    log.info(f"Joined {len(parts)} parts into {output}.")


def _format(path: Path) -> str:
    return table_format(path).removesuffix(".gz")


def _in_order(parts: list[Path]) -> list[Path]:
    """Parts whose names differ in one number go by that number, since a shell puts 10 before 2."""
    if len({part.resolve() for part in parts}) < len(parts):
        raise InputError("A part is given twice. Give each shard's file once.")
    pieces = [re.split(r"(\d+)", str(part)) for part in parts]
    if len({len(piece) for piece in pieces}) != 1:
        return parts
    varying = [column for column in zip(*pieces, strict=True) if len(set(column)) > 1]
    if len(varying) != 1 or not all(map(str.isdecimal, varying[0])):
        return parts
    numbers = [int(number) for number in varying[0]]
    for expected, number in enumerate(sorted(numbers), min(*numbers, 1)):
        if number != expected:
            raise InputError(
                f"Part {min(expected, number)} is missing or given twice. Give each shard's file once."
            )
    return [part for _, part in sorted(zip(numbers, parts, strict=True))]


class _Ids:
    """Where parts have no record, a protein in two of them is what shows a stale one."""

    def __init__(self) -> None:
        self.parts: dict[str, Path] = {}

    def add(self, id: str, part: Path) -> None:
        if (first := self.parts.setdefault(id, part)) != part:
            raise InputError(f"{id} is in {first} and again in {part}. Remove the parts of earlier runs.")


def _other_columns(part: Path, first: Path) -> InputError:
    return InputError(f"{part} has other columns than {first}. Run every shard with the same options.")


def _join_text(parts: list[Path], output: Path, ids: _Ids | None) -> None:
    header = None
    with atomic_file(output) as draft, open_output(draft) as joined:
        for part in parts:
            lines = _lines(part)
            top = b"" if _format(part) == ".svm" else next(lines, b"")
            if header is None:
                joined.write(header := top)
            elif top != header:
                raise _other_columns(part, parts[0])
            for line in lines:
                if ids and _PER_PROTEIN.match(top) and (cell := _FIRST_CELL.match(line)):
                    ids.add(cell[0].decode(errors="replace"), part)
                joined.write(line)


def _lines(part: Path) -> Iterator[bytes]:
    with reading(part), part.open("rb", buffering=1 << 20) as file:
        for line in decompressed(file):
            if not line.endswith(b"\n"):
                raise InputError(f"{part} is cut short. Run that shard again.")
            yield line


def _batches(parts: list[Path], ids: _Ids | None) -> Iterator[Features]:
    names = None
    for part in parts:
        try:
            for batch in read_npz(part) if _format(part) == ".npz" else read_parquet(part):
                if (names := names or (list(batch.keys), batch.columns)) != (list(batch.keys), batch.columns):
                    raise _other_columns(part, parts[0])
                if ids and "position" not in batch.keys:
                    for id in batch.keys.get("id", []):
                        ids.add(id, part)
                yield batch
        except InputError:
            raise
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{part}: it is not a whole pssmkit table ({error}). Run that shard again."
            ) from error
