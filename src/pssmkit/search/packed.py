"""A database as the embedded engine reads it: masked letters in pages, and word indexes of blocks of pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pssmkit.align.candidates import CANDIDATE
from pssmkit.align.letters import END, LONGEST, PAGE, copy_stretches, layout
from pssmkit.align.masking import MASKED, low_complexity
from pssmkit.align.words import Shape, WordIndex, index_bytes, index_words, shape_for
from pssmkit.core.errors import InputError
from pssmkit.msa.cells import encode
from pssmkit.runtime.memory import format_size
from pssmkit.runtime.progress import log, track
from pssmkit.search.database import Database
from pssmkit.search.parts import free_space, is_whole

MOST_PAGES = 832
"""In a block, which then holds all of Swiss-Prot."""

_WORTH_STORING, _STORED_UNASKED = 2_000_000, 4_000_000_000  # residues; the latter take 20 GB


@dataclass(frozen=True)
class Packed:
    database: Database
    path: Path
    size: int

    @classmethod
    def of(cls, database: Database) -> "Packed":
        folder = database.part("packed", lambda draft: _pack(database, draft), 1.1 * database.residues)
        return cls(database, folder / "letters", (folder / "letters").stat().st_size)

    @property
    def shape(self) -> Shape:
        return shape_for(self.database.residues)

    def blocks(self, most_pages: int = MOST_PAGES) -> list[range]:
        """The positions of the fewest blocks, all about as large."""
        pages = -(-self.size // PAGE)
        step = PAGE * -(-pages // -(-pages // most_pages))
        return [range(start, min(start + step, self.size)) for start in range(0, self.size, step)]

    def stored_indexes(self, *, asked: bool = False) -> Path | None:
        """The folder with the indexes of ``blocks()``, unless they are better made as they are needed."""
        size = len(self.blocks()) * index_bytes(self.shape, len(self.blocks()[0])) - self.size
        folder = self.database.folder / "words"
        too_large = self.database.residues > _STORED_UNASKED and not (asked or folder.exists())
        if self.database.residues < _WORTH_STORING or too_large:
            return None
        if free_space(folder) < 2 * size and not is_whole(folder):
            log.info(f"The cache has no room to spare for an index of {format_size(size)}, so none is kept.")
            return None
        return self.database.part(folder.name, self._store_indexes, size)

    def index(self, block: range, stored: Path | None = None, *, mapped: bool = False) -> WordIndex:
        """A mapped index is ready at once and shared between processes; one that is read is quicker to search."""

        def contents(path: Path, dtype: type, start: int = 0, count: int | None = None) -> np.ndarray:
            if mapped:
                return np.asarray(np.memmap(path, dtype, "c", start, count))
            return np.fromfile(path, dtype, count or -1, offset=start)

        letters = contents(self.path, np.uint8, block.start, len(block))
        if stored is None:
            return index_words(letters, self.shape)
        bounds, positions = (contents(path, np.uint32) for path in _index_files(stored, block))
        return WordIndex(letters, self.shape, bounds, positions)

    def read(self, subjects: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some subjects as pages of their own, and where each starts."""
        starts = layout(lengths)
        letters = np.full(starts[-1] + lengths[-1] + 1, END, np.uint8)
        with self.path.open("rb", buffering=0) as file:
            for subject, start, length in np.c_[subjects, starts, lengths].tolist():
                file.seek(subject)
                file.readinto(letters.data[start : start + length])
        return letters, starts

    def candidates(self, numbers: np.ndarray) -> np.ndarray:
        """The sequences with these numbers, counted from 0."""
        found = np.zeros(len(numbers), CANDIDATE)
        places = np.memmap(self.path.with_name("places"), np.int64, "r").reshape(-1, 2)
        found["subject"], found["length"] = places[numbers].T
        return found

    def _store_indexes(self, folder: Path) -> None:
        with track(f"Indexing {self.database.source.path.name}, once", len(self.blocks())) as advance:
            for block in self.blocks():
                self._store_index(folder, block)
                advance(1)

    def _store_index(self, folder: Path, block: range) -> None:
        index = self.index(block)
        for path, values in zip(_index_files(folder, block), (index.bounds, index.positions), strict=True):
            path.write_bytes(values.data)


def _index_files(folder: Path, block: range) -> tuple[Path, Path]:
    return folder / f"{block.start}.bounds", folder / f"{block.start}.positions"


def _pack(database: Database, folder: Path) -> None:
    with (folder / "letters").open("wb") as file, (folder / "places").open("wb") as places:
        file.write(bytes([END]))
        for letters, origins, lengths in _masked_sequences(database):
            starts = layout(lengths, file.tell()) - file.tell()
            pages = np.full(starts[-1] + lengths[-1] + 1, END, np.uint8)
            copy_stretches(letters, origins, lengths, pages, starts)
            places.write(np.c_[starts + file.tell(), lengths].tobytes())
            file.write(pages.data)


def _masked_sequences(database: Database) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    with track(f"Masking {database.source.path.name}, once", database.residues) as advance:
        for lines in database.lines():
            ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
            letters, lengths = encode(lines), np.diff(ends, prepend=-1) - 1
            if lengths.max() > LONGEST:
                raise InputError(
                    f"{database.source.path}: it holds a sequence of {lengths.max():,} residues, which is no "
                    f"protein. Remove or split those of more than {LONGEST:,}."
                )
            letters[low_complexity(letters, ends - lengths, lengths)] |= MASKED
            yield letters, ends - lengths, lengths
            advance(int(lengths.sum()))
