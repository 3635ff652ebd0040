"""The rows that some descriptors give for one batch of proteins. This is what a worker runs."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from pssmkit.core.alphabet import AMINO_ACIDS
from pssmkit.core.limits import MAX_VALUES_PER_PROTEIN
from pssmkit.core.profile import Profile
from pssmkit.descriptors.base import Descriptor, ProteinDescriptor, ResidueDescriptor, TextDescriptor
from pssmkit.descriptors.matrix import Matrices
from pssmkit.runtime.allocator import keep_freed_memory


class Task(NamedTuple):
    profile: Profile
    sites: np.ndarray | None = None
    """Listed sites, as a ResidueDescriptor takes them."""


class Rows(NamedTuple):
    keys: dict[str, list[Any]]
    values: np.ndarray
    problems: list[str]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


@dataclass(frozen=True)
class Plan:
    descriptors: list[Descriptor]
    window: int | None = None
    """With per-protein descriptors: the residues to describe around each listed site."""
    keep_as_nan: bool = False

    @property
    def width(self) -> int:
        return sum(descriptor.width for descriptor in self.descriptors)

    @cached_property
    def _most_demanding(self) -> list[Descriptor]:
        """For each set of needs, the descriptor with the greatest minimum length."""
        return list({d.needs: d for d in sorted(self.descriptors, key=lambda d: d.min_length)}.values())

    @property
    def leader(self) -> ResidueDescriptor | None:
        """The descriptor that says which sites get a row; None if proteins do."""
        per_site = [
            descriptor for descriptor in self.descriptors if isinstance(descriptor, ResidueDescriptor)
        ]
        return max(per_site, key=lambda descriptor: descriptor.kind == "mutation", default=None)

    def key_names(self) -> list[str]:
        leader = self.leader
        second = {"cysteine pair": ["position_b"], "mutation": ["mutation"]}.get(
            leader.kind if leader else "", []
        )
        texts = [d.spec.replace(":", ".").replace("=", "_") for d in self.descriptors if d.kind == "text"]
        return ["id", *(["position"] if leader or self.window else []), *second, *texts]

    def in_own_worker(self, tasks: list[Task]) -> Rows:
        keep_freed_memory()
        return self(tasks)

    def __call__(self, tasks: list[Task]) -> Rows:
        # These matrices are too small for threads to help, and one thread gives one order of summation.
        with _blas().limit(limits=1, user_api="blas"):
            keys, values, problems = self._site_rows(tasks) if self.leader else self._protein_rows(tasks)
        return Rows(dict(zip(self.key_names(), keys, strict=True)), values, problems)

    def _obstacles(self, profile: Profile, problems: list[str]) -> list[str | None] | None:
        """What stops each descriptor; None if that costs the protein its row."""
        if not any(descriptor.obstacle(profile) for descriptor in self._most_demanding):
            return [None] * len(self.descriptors)
        obstacles = [descriptor.obstacle(profile) for descriptor in self.descriptors]
        others = [d.spec for d, obstacle in zip(self.descriptors, obstacles, strict=True) if obstacle][1:]
        first = next(filter(None, obstacles))
        problems.append(first + (f" It also fails {', '.join(others)}." if others else ""))
        return obstacles if self.keep_as_nan else None

    def _protein_rows(self, tasks: list[Task]) -> tuple[list[list[Any]], np.ndarray, list[str]]:
        pieces = [piece for task in tasks for piece in self._pieces(task)]
        values = np.empty((len(pieces), self.width))
        rows: list[list[Any]] = []
        problems: list[str] = []
        for key, profile in pieces:
            if (obstacles := self._obstacles(profile, problems)) is None:
                continue
            row, at = values[len(rows)], 0
            with Matrices(profile) as matrices:
                for descriptor, obstacle in zip(self.descriptors, obstacles, strict=True):
                    if isinstance(descriptor, ProteinDescriptor):
                        cells = row[at : (at := at + descriptor.width)]
                        cells[:] = (
                            np.nan if obstacle else descriptor.compute(descriptor.matrix(matrices)).ravel()
                        )
                    elif isinstance(descriptor, TextDescriptor):
                        key.append("" if obstacle else descriptor.text(descriptor.matrix(matrices)))
            rows.append(key)
        keys = [[row[i] for row in rows] for i in range(len(self.key_names()))]
        return keys, values[: len(rows)], problems

    def _pieces(self, task: Task) -> list[tuple[list[Any], Profile]]:
        """The protein with its key; or the window around each site, cut short at the protein's ends."""
        profile = task.profile
        if task.sites is None or self.window is None:
            return [([profile.id], profile)]
        pieces: list[tuple[list[Any], Profile]] = []
        for position in (task.sites[:, 0] + 1).tolist():
            start = position - self.window // 2
            piece = profile.cut(max(start, 1), min(start + self.window - 1, len(profile)))
            pieces.append(([profile.id, position], piece))
        return pieces

    def _site_rows(self, tasks: list[Task]) -> tuple[list[list[Any]], np.ndarray, list[str]]:
        leader = self.leader
        assert leader is not None
        keys: list[list[Any]] = [[] for _ in self.key_names()]
        blocks, problems = [], list[str]()
        for profile, sites in tasks:
            obstacles = self._obstacles(profile, problems)
            if obstacles is None or (leader.kind != "residue" and profile.sequence is None):
                continue
            with Matrices(profile) as matrices:
                raw = matrices.get("raw")
                count = leader.site_count(raw) if sites is None else len(sites)
                if count * self.width > MAX_VALUES_PER_PROTEIN:
                    problems.append(
                        f"{profile.id} would get {count:,} rows of {self.width:,} values, past the limit of "
                        f"{MAX_VALUES_PER_PROTEIN:,} values per protein. Use a smaller window, --sites or --ranges."
                    )
                    continue
                sites = leader.sites(raw) if sites is None else sites
                parts = [
                    np.full((count, d.width), np.nan) if obstacle else d.compute(d.matrix(matrices), sites)
                    for d, obstacle in zip(self.descriptors, obstacles, strict=True)
                    if isinstance(d, ResidueDescriptor)
                ]
            blocks.append(parts[0] if len(parts) == 1 else np.hstack(parts))
            for column, cells in zip(keys, site_keys(profile, sites, leader.kind), strict=True):
                column += cells
        values = blocks[0] if len(blocks) == 1 else np.concatenate([np.empty((0, self.width)), *blocks])
        return keys, values, problems


def site_keys(profile: Profile, sites: np.ndarray, kind: str) -> list[list[Any]]:
    keys: list[list[Any]] = [[profile.id] * len(sites), (sites[:, 0] + 1).tolist()]
    if kind == "cysteine pair":
        keys.append((sites[:, 1] + 1).tolist())
    elif kind == "mutation":
        residues = profile.sequence or ""
        keys.append(
            [
                f"{residues[row]}{row + 1}{AMINO_ACIDS[mutant]}"
                for row, mutant in zip(*sites.T.tolist(), strict=True)
            ]
        )
    return keys
