"""What a row is: a protein, a site, a variant or a pair."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from pssmkit.core.alphabet import AMINO_ACIDS, OTHER, encode
from pssmkit.core.errors import InputError, some
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables import Site
from pssmkit.learn.edges import pair_keys
from pssmkit.learn.identity import fingerprints, first_copies


@dataclass(frozen=True, eq=False)
class Samples:
    """Rows that are whole proteins. Every field but ``proteins`` has one entry per row."""

    unit: ClassVar[str] = "protein"

    proteins: ProfileSet
    protein: np.ndarray
    """Each row's place in ``proteins``."""

    def __len__(self) -> int:
        return len(self.protein)

    @classmethod
    def among(cls, profiles: ProfileSet, protein: np.ndarray, *rest: np.ndarray) -> Self:
        """Rows that hold on to only their own proteins."""
        used, protein = np.unique(protein, return_inverse=True)
        return cls(ProfileSet(profiles[used]), protein, *rest)

    @classmethod
    def every(cls, profiles: ProfileSet) -> "Samples":
        """All rows of this kind that the proteins have."""
        return Samples(profiles, np.arange(len(profiles)))

    def take(self, rows: Any) -> Self:
        return self.among(self.proteins, *(getattr(self, field.name)[rows] for field in fields(self)[1:]))

    @cached_property
    def lengths(self) -> np.ndarray:
        """Of each protein."""
        return np.array([len(profile) for profile in self.proteins], np.intp)

    @cached_property
    def fingerprints(self) -> np.ndarray:
        return fingerprints(self.proteins)

    @cached_property
    def copy(self) -> np.ndarray:
        """For each protein, the first that has the same sequence."""
        return first_copies(self.fingerprints)

    @property
    def members(self) -> np.ndarray:
        """Rows x the proteins of a row, each as its first copy."""
        return self.copy[self.protein].reshape(len(self), -1)

    @property
    def identity(self) -> np.ndarray:
        """A number per row, which repeats of the row share."""
        return self.copy[self.protein]

    @property
    def random_groups(self) -> np.ndarray:
        """What stays together even in a random split."""
        return self.identity

    def keys(self) -> dict[str, list[Any]]:
        """The columns that name each row in a table."""
        return {"id": self.names()}

    def names(self) -> list[str]:
        """Each row in a message."""
        return [self.proteins.ids[k] for k in self.protein.tolist()]


@dataclass(frozen=True, eq=False)
class Sites(Samples):
    unit = "residue"

    position: np.ndarray
    """Counted from 0."""

    @classmethod
    def every(cls, profiles: ProfileSet) -> "Sites":
        lengths = Samples.every(profiles).lengths
        protein = np.arange(len(profiles)).repeat(lengths)
        return Sites(profiles, protein, np.arange(len(protein)) - starts(lengths)[protein])

    @property
    def place(self) -> np.ndarray:
        """A number for each row's position in its protein."""
        return self.copy[self.protein] * self.lengths.max() + self.position

    @property
    def identity(self) -> np.ndarray:
        return self.place

    @property
    def random_groups(self) -> np.ndarray:
        return self.copy[self.protein]  # neighbouring residues share most of their values

    @property
    def sites(self) -> np.ndarray:
        """As descriptors take them."""
        return self.position[:, None]

    def letters(self) -> np.ndarray:
        """Each row's residue, as a byte; ? where the sequence is unknown."""
        text = "".join(profile.sequence or "?" * len(profile) for profile in self.proteins)
        return np.frombuffer(text.encode(), "S1")[starts(self.lengths)[self.protein] + self.position]

    def keys(self) -> dict[str, list[Any]]:
        return super().keys() | {"position": (self.position + 1).tolist()}


@dataclass(frozen=True, eq=False)
class Variants(Sites):
    """Substitutions of one residue."""

    unit = "variant"

    mutant: np.ndarray
    """The new residue's column number."""

    def __post_init__(self) -> None:
        if bare := [profile.id for profile in self.proteins if profile.sequence is None]:
            raise InputError(
                f"Variants need the residues of {some(bare)}. Give them with --sequences FASTA.", "sequences"
            )

    @classmethod
    def every(cls, profiles: ProfileSet) -> "Variants":
        sites = Sites.every(profiles)
        own = encode(sites.letters().tobytes().decode())[:, None]
        row, mutant = np.nonzero((own != OTHER) & (own != np.arange(20)))
        return Variants(profiles, sites.protein[row], sites.position[row], mutant)

    @property
    def identity(self) -> np.ndarray:
        return self.place * 20 + self.mutant

    @property
    def random_groups(self) -> np.ndarray:
        return self.identity

    @property
    def sites(self) -> np.ndarray:
        return np.column_stack([self.position, self.mutant])

    def keys(self) -> dict[str, list[Any]]:
        changes = zip(self.letters().tobytes().decode(), self.position.tolist(), self.mutant, strict=True)
        return super().keys() | {"mutation": [f"{old}{at + 1}{AMINO_ACIDS[new]}" for old, at, new in changes]}


@dataclass(frozen=True, eq=False)
class Pairs(Samples):
    """``protein`` has two columns."""

    unit = "pair"

    written: np.ndarray
    """The two ids as the table has them."""

    @classmethod
    def among(cls, profiles: ProfileSet, protein: np.ndarray, *rest: np.ndarray) -> Self:
        used, protein = by_appearance(protein)
        return cls(ProfileSet(profiles[used]), protein, *rest)

    @classmethod
    def named(cls, profiles: ProfileSet, a: list[str], b: list[str], where: str) -> "Pairs":
        written = np.array([a, b], object).T
        protein = profiles.id_index.locate(written.ravel().tolist(), where)
        return cls.among(profiles, protein.reshape(-1, 2), written)

    @property
    def identity(self) -> np.ndarray:
        return pair_keys(*self.members.T)

    def keys(self) -> dict[str, list[Any]]:
        return {"protein_a": self.written[:, 0].tolist(), "protein_b": self.written[:, 1].tolist()}

    def names(self) -> list[str]:
        return [f"{a} with {b}" for a, b in self.written.tolist()]


def listed_samples(profiles: ProfileSet, proteins: list[str], sites: list[Site] | None) -> Samples:
    """The rows of a table: variants if it names mutants, sites if it has positions, and otherwise proteins."""
    protein = profiles.id_index.locate(proteins)
    if sites is None:
        return Samples.among(profiles, protein)
    position = np.array([site.position - 1 for site in sites], np.intp)
    if not any(site.mutant for site in sites):
        return Sites.among(profiles, protein, position)
    if odd := [site for site in sites if not site.mutant or site.mutant not in AMINO_ACIDS]:
        raise InputError(
            f"{odd[0].residue}{odd[0].position}{odd[0].mutant} is no change to one of the 20 amino acids, as the "
            "other rows are. Write each as in A123V, or remove the row."
        )
    if any(site.residue and site.residue not in AMINO_ACIDS for site in sites):
        raise InputError(
            "A variant replaces one of the 20 amino acids. Remove the rows that change another letter."
        )
    return Variants.among(
        profiles, protein, position, encode("".join(site.mutant for site in sites)).astype(int)
    )


def by_appearance(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct numbers in the order in which they first occur, and each cell's place among them."""
    used, first, place = np.unique(numbers.ravel(), return_index=True, return_inverse=True)
    order = np.argsort(first)
    return used[order], np.argsort(order)[place].reshape(numbers.shape)


def starts(lengths: np.ndarray) -> np.ndarray:
    """Where each part begins if they are laid end to end, and then where the last one ends."""
    return np.r_[0, lengths.cumsum()]
