"""Matching protein ids as people write them: P12345 finds sp|P12345|NAME_HUMAN."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from pssmkit.core.errors import InputError, some

# Scripts that name a file after sp|P12345|NAME usually write sp_P12345_NAME.
_UNIPROT = re.compile(r"(?:sp|tr)[|_]([^|_]+)[|_](.+)")
_TAXON = re.compile(r"\d+\.([A-Za-z].+)")  # STRING writes 9606.ENSP00000269305
_DATABASE = re.compile(r"(?:uniprotkb|uniprot|refseq|ensembl):(.+)", re.IGNORECASE)
_TAGS = {"sp", "tr", "gi", "gb", "ref", "emb", "dbj", "pdb", "pir", "prf", "lcl", "gnl"}


def _short_names(id: str) -> list[str]:
    """The parts of a compound id that can stand for it."""
    if match := _UNIPROT.fullmatch(id):
        return list(match.groups())
    if match := _TAXON.fullmatch(id):
        return [match[1]]
    first, *rest = id.split("|")
    return [first] * (bool(rest) and first not in ("", *_TAGS)) + [part for part in rest if len(part) > 3]


class IdIndex:
    """Positions of ids. An exact match wins; otherwise an accession, an entry name or another case may do."""

    def __init__(self, ids: Sequence[str]) -> None:
        self.ids = ids
        self._exact = {id: position for position, id in enumerate(ids)}

    @cached_property
    def _loose(self) -> dict[str, set[int]]:
        positions = defaultdict(set)
        for position, id in enumerate(self.ids):
            for name in (id, *_short_names(id)):
                positions[name.upper()].add(position)
        return dict(positions)

    def _candidates(self, name: str) -> set[int]:
        if name in self._exact:
            return {self._exact[name]}
        if name.upper() in self._loose:
            return self._loose[name.upper()]
        if match := _UNIPROT.fullmatch(name) or _DATABASE.fullmatch(name):
            return self._loose.get(match[1].upper(), set())
        if match := _TAXON.fullmatch(name):  # but never another organism's protein of that name
            return {i for i in self._loose.get(match[1].upper(), ()) if not _TAXON.fullmatch(self.ids[i])}
        return set()

    def find(self, name: str) -> int | None:
        """The position that ``name`` means, or None if it means no protein or several."""
        candidates = self._candidates(name)
        return next(iter(candidates)) if len(candidates) == 1 else None

    def locate(self, names: Sequence[str], where: str = "", lacking: str = "profile") -> np.ndarray:
        """The position of each name. The error lists those not found, which have no ``lacking``."""
        positions = {name: self.find(name) for name in dict.fromkeys(names)}
        unknown = [name for name, position in positions.items() if position is None]
        if unknown:
            raise InputError(f"{where + ': ' if where else ''}{self.unknown(unknown, lacking)}")
        return np.fromiter(map(positions.__getitem__, names), np.intp, len(names))

    def unknown(self, names: list[str], lacking: str = "profile") -> str:
        """A message that lists names that were not found, with near matches."""
        described = [self._describe(name[:100]) for name in names[:10]] + names[10:]
        count = "1 id has" if len(names) == 1 else f"{len(names):,} ids have"
        return (
            f"{count} no {lacking}: {some(described, 10)}. "
            "Correct the ids, add those proteins, or remove their rows."
        )

    def _describe(self, name: str) -> str:
        if candidates := self._candidates(name):
            return f"{name} (ambiguous: {some([self.ids[i] for i in sorted(candidates)], 3)})"
        near = get_close_matches(name.upper(), self._loose, n=1, cutoff=0.75)
        return f"{name} (near {self.ids[min(self._loose[near[0]])]})" if near else name
