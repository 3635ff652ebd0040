"""The STORE: many profiles in one SQLite file, each loaded when it is needed.

In format 1, ``application_id`` is the bytes PSSM and ``user_version`` is the format. Positions count from 0. The
checksum is the CRC-32 of the id and the rest of the row, and the origin is JSON. Scores (``score_type``: i1 or <f8)
and percentages (u1) are L x 20, by rows; information and relative weight are <f4.
"""

import json
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, ProgramError
from pssmkit.core.profile import Origin, Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.document import Document, PathLike
from pssmkit.runtime.atomic import atomic_file

FORMAT_VERSION = 1
MAGIC = b"SQLite format 3\0"
_APPLICATION_ID = int.from_bytes(b"PSSM")
_SCHEMA = f"""
    PRAGMA page_size = 16384;
    PRAGMA journal_mode = OFF;
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE proteins (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
    CREATE TABLE profiles (
        position INTEGER PRIMARY KEY, checksum INTEGER, origin TEXT, hits INTEGER, depth REAL, sequence TEXT,
        consensus TEXT, score_type TEXT, scores BLOB, percentages BLOB, information BLOB, relative_weight BLOB
    );
"""


def write_store(profiles: Iterable[Profile], path: PathLike) -> int:
    """Write the profiles one by one, and return their number."""
    count = 0
    with atomic_file(path) as draft:
        try:
            with closing(sqlite3.connect(draft)) as connection, connection:
                connection.executescript(_SCHEMA)
                for profile in profiles:
                    row = _row(profile)
                    connection.execute("INSERT INTO proteins VALUES (?, ?)", (count, profile.id))
                    connection.execute(
                        f"INSERT INTO profiles VALUES (?, ?{', ?' * len(row)})",
                        (count, _checksum(profile.id, row), *row),
                    )
                    count += 1
        except sqlite3.IntegrityError as error:
            raise InputError(f"Two proteins have the id {profile.id!r}. Rename or remove one.") from error
        except sqlite3.OperationalError as error:
            raise ProgramError(f"Cannot write {path}: {error}. Free some space and run again.") from error
    return count


def open_store(path: PathLike) -> ProfileSet:
    """The store's profiles. Only their ids are read now."""
    with _intact(str(path)):
        address = f"{Path(path).resolve().as_uri()}?mode=ro&immutable=1"
        return _Reader(str(path), sqlite3.connect(address, uri=True, check_same_thread=False)).profiles()


def recognises(head: bytes) -> bool:
    return head.startswith(MAGIC)


def read(document: Document) -> Iterator[Profile]:
    """Read a store that is compressed or inside an archive."""
    with _intact(document.name):
        reader = _Reader(document.name, sqlite3.connect(":memory:", check_same_thread=False))
        reader.connection.deserialize(document.data)
        return iter(reader.profiles())


class _Reader:
    def __init__(self, name: str, connection: sqlite3.Connection) -> None:
        self.name = name
        self.connection = connection
        self.lock = threading.Lock()
        weakref.finalize(self, connection.close)

    def profiles(self) -> ProfileSet:
        query = self.connection.execute
        if query("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(
                f"{self.name}: an SQLite database, but not a store. `pssmkit convert` makes one."
            )
        if (version := query("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise InputError(
                f"{self.name}: store format {version} is newer than this pssmkit. Upgrade pssmkit."
            )
        self.ids = [id for (id,) in query("SELECT id FROM proteins ORDER BY position")]
        if query("SELECT coalesce(max(position) + 1, 0) FROM profiles").fetchone()[0] != len(self.ids):
            raise sqlite3.DatabaseError("its tables differ in length")
        return ProfileSet.lazy(self.ids, self.fetch)

    def fetch(self, position: int) -> Profile:
        id = self.ids[position]
        with self.lock, _intact(self.name):
            found = self.connection.execute(
                "SELECT * FROM profiles WHERE position = ?", (position,)
            ).fetchone()
            if found is None or found[1] != _checksum(id, found[2:]):
                raise sqlite3.DatabaseError(f"the checksum of {id} is wrong")
        origin, hits, depth, sequence, consensus, score_type, scores, percentages, information, weight = (
            found[2:]
        )
        return Profile(
            np.frombuffer(scores, score_type).reshape(-1, 20),
            id=id,
            sequence=sequence,
            consensus=consensus,
            percentages=percentages and np.frombuffer(percentages, "u1").reshape(-1, 20),
            information=information and np.frombuffer(information, "<f4"),
            relative_weight=weight and np.frombuffer(weight, "<f4"),
            origin=_origin(origin),
            hits=hits,
            depth=depth,
        )


@contextmanager
def _intact(name: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise InputError(f"{name}: the store is damaged ({error}). Copy or build it again.") from error


def _row(profile: Profile) -> tuple[Any, ...]:
    def blob(values: np.ndarray | None, dtype: str) -> bytes | None:
        return None if values is None else values.astype(dtype, copy=False).tobytes()

    score_type = "i1" if profile.compact_scores.dtype == np.int8 else "<f8"
    return (
        json.dumps(asdict(profile.origin)),
        None if profile.hits is None else int(profile.hits),
        None if profile.depth is None else float(profile.depth),
        profile.sequence,
        profile.consensus,
        score_type,
        blob(profile.compact_scores, score_type),
        blob(profile.percentages, "u1"),
        blob(profile.information, "<f4"),
        blob(profile.relative_weight, "<f4"),
    )


def _checksum(id: str, row: tuple[Any, ...]) -> int:
    checksum = 0
    for value in (id, *row):
        checksum = zlib.crc32(value if isinstance(value, bytes) else str(value).encode(), checksum)
    return checksum


@cache
def _origin(text: str) -> Origin:
    return Origin(**json.loads(text))
