"""What is classified (proteins, or residues of them), and the labels that users give to it."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, UsageError, did_you_mean, some
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables import read_labels
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log

MAX_CLASSES = 2000
_NEGATION = re.compile(r"(non|not?[-_ ]|neg|other|control|background|decoy).*|[-0._]", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Rows:
    proteins: ProfileSet
    protein: np.ndarray
    """Each row's place in ``proteins``."""
    position: np.ndarray | None = None
    """For residues, counted from 0."""

    def __len__(self) -> int:
        return len(self.protein)

    @property
    def unit(self) -> str:
        return "proteins" if self.position is None else "residues"

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([len(profile) for profile in self.proteins], np.intp)

    def keys(self, chosen: Any = slice(None)) -> dict[str, list[Any]]:
        ids = [self.proteins.ids[k] for k in self.protein[chosen].tolist()]
        if self.position is None:
            return {"id": ids}
        return {"id": ids, "position": (self.position[chosen] + 1).tolist()}

    def letters(self) -> np.ndarray:
        """Each row's residue, as a byte; ? where the sequence is unknown."""
        text = "".join(profile.sequence or "?" * len(profile) for profile in self.proteins)
        return np.frombuffer(text.encode(), "S1")[starts(self.lengths)[self.protein] + self.position]

    def take(self, chosen: Any) -> "Rows":
        """Some rows, with only their proteins."""
        position = None if self.position is None else self.position[chosen]
        return Rows.among(self.proteins, self.protein[chosen], position)

    @classmethod
    def among(cls, profiles: ProfileSet, protein: np.ndarray, position: np.ndarray | None = None) -> "Rows":
        used, protein = np.unique(protein, return_inverse=True)
        return cls(ProfileSet(profiles[used]), protein, position)

    @classmethod
    def every_residue(cls, profiles: ProfileSet) -> "Rows":
        lengths = cls(profiles, np.arange(len(profiles))).lengths
        protein = np.arange(len(profiles)).repeat(lengths)
        return cls(profiles, protein, np.arange(len(protein)) - starts(lengths)[protein])


def starts(lengths: np.ndarray) -> np.ndarray:
    """Where each part begins if they are laid end to end, and then where the last one ends."""
    return np.r_[0, lengths.cumsum()]


@dataclass(frozen=True, eq=False, kw_only=True)
class Examples:
    """Labelled rows, in the table's order."""

    name: str
    summary: str
    rows: Rows
    labels: np.ndarray
    classes: list[str]
    """Of two, the second is the positive one."""
    splits: np.ndarray | None
    listed_sites: bool
    unlabelled: list[str]
    """Proteins that have a profile but no row."""

    @classmethod
    def read(cls, profiles: ProfileSet, given: Any, positive: str | None, problems: Problems) -> "Examples":
        table = read_labels(given, profiles, problems=problems)
        lines, protein = located(profiles, table.proteins, table.name, problems)
        position = None
        if table.sites is not None:
            if any(site.mutant for site in table.sites):
                raise InputError(f"{table.name}: it labels variants, which this model cannot tell apart.")
            position = np.array([site.position for site in table.sites], np.intp)[lines] - 1
        names = np.array(table.labels, object)[lines]
        splits = None if table.splits is None else np.array(table.splits, object)[lines]
        classes = _classes(table.name, names, splits, positive)
        number = {name: k for k, name in enumerate(classes)}
        rows = Rows.among(profiles, protein, position)
        labelled = set(rows.proteins.ids)
        return cls(
            name=table.name,
            summary=table.summary,
            rows=rows,
            labels=np.fromiter(map(number.__getitem__, names), np.intp, len(names)),
            classes=classes,
            splits=splits,
            listed_sites=table.sites is not None and not table.per_residue,
            unlabelled=[id for id in profiles.ids if id not in labelled],
        )

    def without_test(self) -> "Examples":
        if self.splits is None:
            raise InputError(
                f"{self.name}: --split given needs a column named split, holding train and test."
            )
        kept = self.splits != "test"
        return replace(self, rows=self.rows.take(kept), labels=self.labels[kept], splits=self.splits[kept])


def located(
    profiles: ProfileSet, names: list[str], where: str, problems: Problems
) -> tuple[np.ndarray, np.ndarray]:
    lacking = [] if problems.on_error == "stop" else [n for n in dict.fromkeys(names) if n not in profiles]
    if lacking:
        problems.report(f"{where}: the rows of proteins with no profile: {some(lacking, 20)}.")
    lines = np.flatnonzero(~np.isin(names, lacking))
    return lines, profiles.id_index.locate([names[line] for line in lines], where)


def _classes(where: str, names: np.ndarray, splits: np.ndarray | None, positive: str | None) -> list[str]:
    classes = sorted(
        set(names), key=lambda name: (int(name) if re.fullmatch(r"-?\d{1,9}", name) else 0, name)
    )
    if len(classes) < 2:
        found = f"one class only: every row is labelled {classes[0]}" if classes else "no usable row"
        raise InputError(f"{where}: it has {found}. A classifier needs rows of two classes or more.")
    if len(classes) > MAX_CLASSES or (len(classes) > 20 and 2 * len(classes) > len(names)):
        raise InputError(
            f"{where}: {len(classes):,} classes ({some(classes, 3)}) are too many for {len(names):,} rows; the "
            f"limit is one for every two rows, and {MAX_CLASSES:,}. Labels must be classes, not measurements."
        )
    if positive is not None:
        if len(classes) > 2:
            raise UsageError(f"--positive picks one of two classes, but {where} has {len(classes)}.")
        if (positive := str(positive)) not in classes:
            hint = did_you_mean(positive, classes)
            raise UsageError(f"--positive must be {' or '.join(classes)}, not {positive!r}.{hint}")
        return sorted(classes, key=lambda name: name == positive)
    if len(classes) == 2 and classes != ["0", "1"]:
        sizes = Counter(names if splits is None else names[splits != "test"])
        classes.sort(key=lambda name: (not _NEGATION.fullmatch(name), -sizes[name]))
        log.info(
            f"A high score stands for {classes[1]}, and a low one for {classes[0]}. --positive changes that."
        )
    return classes
