"""A table while it is being read: the role of each column, and the rows that are still in use."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pssmkit.core.errors import InputError, UsageError, count_of, did_you_mean, some
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables.column import Column
from pssmkit.formats.tables.words import bare, binary, names_role, split
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems

ROLES = ("protein", "protein_a", "protein_b", "label", "position", "mutation", "sequence", "split")
_NOUNS = {"protein_a": "first protein", "protein_b": "second protein"}


class ColumnUse(NamedTuple):
    header: str
    """Empty if the table has none."""
    number: int
    """Counted from 1."""
    role: str | None
    """None for a column that is ignored."""


class ColumnError(InputError):
    """The table's columns need --column. ``columns`` lists them, with the roles that were settled."""

    def __init__(self, message: str, columns: Sequence[ColumnUse] = ()) -> None:
        super().__init__(message, field="columns")
        self.columns = columns


def asked_headers(tables: Tables) -> dict[str, list[str]]:
    """What --column says for each role."""
    asked = tables.headers()
    for role, headers in asked.items():
        if role not in ROLES or "" in headers:
            hint = "" if role in ROLES else did_you_mean(role, ROLES)
            raise UsageError(
                f"{role!r} should be one of the roles {', '.join(ROLES)}, followed by = and a header.{hint} "
                "Write --column ROLE=HEADER.",
                field="columns",
            )
    return asked


class Table:
    """Readers take the columns one by one: those that the user names, then those that the evidence picks."""

    def __init__(
        self,
        name: str,
        columns: list[Column],
        lines: np.ndarray,
        proteins: ProfileSet | None,
        tables: Tables,
        problems: Problems,
        kind: str = "file",
    ) -> None:
        self.name, self.columns, self.lines = name, columns, lines
        self.proteins, self.tables, self.problems = proteins, tables, problems
        self.kind = kind
        """A "file", the headers of a "fasta" file, or a Python "object"."""
        self.asked = asked_headers(tables)
        # A mapping's values get a header, though its keys have none.
        titled = columns[:-1] if kind == "object" and len(columns) > 2 else columns
        self.headed = any(column.header for column in titled) and kind != "fasta"
        self.roles: dict[int, str] = {}
        self.keep = np.ones(len(lines), bool)
        self.notes: list[str] = []
        self.dropped: Counter[tuple[str, str, str]] = Counter()
        """Counts by what was done, to what, and why."""
        self._found: dict[Column, np.ndarray] = {}
        self.organisms: list[Column] = []
        """In a database's download, the organism of each protein of a row."""
        self.label: Column | None = None
        """The column that the table's format makes the label."""
        self.window: Column | None = None
        """The column that the table's format makes the residues around each site."""
        self.expects_others = False
        """Whether rows of proteins with no profile are no problem."""
        self.lists_positives = False
        """Whether the table's format has no label, as it lists only what was found."""
        # A column named label stays when it is empty, so that its reader can say so.
        self.free = [column for column in columns if column.filled or bare(column.header) == "label"]
        first = self.free[0]
        numbers_rows = bare(first.header) in ("", "index", "unnamed0") and all(map(str.isdigit, first.values))
        if self.headed and numbers_rows and len(self.free) > 2 - bool(first.header) + (kind == "object"):
            self.free.remove(first)  # from pandas or R

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, column: Column, role: str) -> Column:
        self.roles[column.number] = role
        self.set_aside([column])
        return column

    def set_aside(self, columns: Iterable[Column]) -> None:
        """Keep columns whose meaning is known from being taken for anything."""
        numbers = {column.number for column in columns}
        self.free = [column for column in self.free if column.number not in numbers]

    def replace(self, column: Column) -> Column:
        """Put a rewritten column in the place of the one with its number."""
        self.columns[column.number - 1] = column
        self.free = [column if other.number == column.number else other for other in self.free]
        return column

    def follow(self, first: "Table", roles: Sequence[str]) -> None:
        """Give the roles to the columns that played them in an earlier part of the same table."""
        for role in roles:
            columns = [first.columns[number - 1] for number, own in first.roles.items() if own == role]
            self.asked[role] = [column.header or str(column.number) for column in columns] or ["none"]

    def declined(self, role: str) -> bool:
        """Whether the user says that no column plays the role."""
        return any(
            header.lower() == "none" and not self._headed(header) for header in self.asked.get(role, ())
        )

    def matching(self, role: str) -> list[Column]:
        """The columns that --column gives for the role. It may name others too, for another table."""
        return list(
            dict.fromkeys(column for name in self.asked.get(role, ()) for column in self._headed(name))
        )

    def given(self, role: str, *, several: bool = False) -> list[Column]:
        """Take the columns that --column gives for the role."""
        columns = self.matching(role)
        lacking = [
            name for name in self.asked.get(role, ()) if not self._headed(name) and name.lower() != "none"
        ]
        if lacking and (several or not (columns or self.declined(role))):
            hint = did_you_mean(lacking[0], [column.header for column in self.columns])
            raise self.column_error(
                f"it has no column {lacking[0]!r}. Its columns are {_titles(self.columns, 30)}.{hint} "
                f"Give one of them, or its number, with --column {role}=HEADER."
            )
        if len(columns) > 1 and not several:
            remedy = "For several labels per row, use --multi-label." if role == "label" else ""
            raise self.column_error(
                f"{_titles(columns)} are all given as the {_NOUNS.get(role, role)}. "
                f"{remedy or f'Give one, by its number if need be, with --column {role}=HEADER.'}"
            )
        for column in columns:
            if self.roles.get(column.number, role) != role:
                raise self.column_error(
                    f"{column.title} cannot be both {self.roles[column.number]} and {role}. "
                    f"Give another with --column {role}=HEADER."
                )
            self.take(column, role)
        return columns

    def _headed(self, name: str) -> list[Column]:
        exact = [column for column in self.columns if column.header == name]
        if name.isdecimal() and len(name) < 9 and not exact:
            return self.columns[int(name) - 1 : int(name)]
        return exact or [column for column in self.columns if bare(column.header) == bare(name) != ""]

    def named(self, role: str) -> list[Column]:
        """The free columns whose header stands for the role; only those called just that, if there are any."""
        fitting = [] if self.declined(role) else [c for c in self.free if names_role(c.header, role)]
        return [column for column in fitting if bare(column.header).rstrip("s") == bare(role)] or fitting

    def choose(self, role: str, candidates: Sequence[Column]) -> Column | None:
        """Take the only candidate."""
        if len(candidates) > 1:
            raise self.ambiguous(role, candidates)
        return self.take(candidates[0], role) if candidates else None

    def first(self, role: str) -> Column:
        """Take the first column left, as a table without a header has them in order."""
        if not self.free:
            raise self.column_error(
                f"it has no column for the {_NOUNS.get(role, role)}. Separate the columns with tabs, commas or "
                f"semicolons, or give one with --column {role}=HEADER."
            )
        return self.take(self.free[0], role)

    def ambiguous(self, role: str, candidates: Sequence[Column], otherwise: str = "") -> ColumnError:
        """The refusal to guess. ``otherwise`` is another way out."""
        noun = _NOUNS.get(role, role)
        shown = [f"{c.title} ({some([cell[:20] for cell in c.filled[:3]])})" for c in candidates[:12]]
        shown += [column.title for column in candidates[12:]]
        subject = "several columns" if len(candidates) > 1 else "a column"
        headers = [column.header for column in self.columns]
        example = candidates[0].header if headers.count(candidates[0].header) == 1 else ""
        option = f"{role}={example or candidates[0].number}"
        return self.column_error(
            f"{subject} could be the {noun}: {'; '.join(shown[:20])}{'; ...' * (len(shown) > 20)}. Say which, as in "
            f"--column {option if option.replace('=', '_').isidentifier() else repr(option)}"
            f"{f', or use {otherwise}' if otherwise else ''}."
        )

    def column_error(self, cause: str) -> ColumnError:
        return ColumnError(f"{self.name}: {cause}", self.uses())

    def splits(self) -> Column | None:
        """Take the split column: the one called so, or one that holds nothing but train, validation and test."""
        if given := self.given("split"):
            return given[0]
        if self.declined("split"):
            return None
        exact = [column for column in self.free if bare(column.header) == "split"]
        holding = [column for column in self.free[:100] if column.share(split) > 0.5]
        return self.choose("split", exact or [c for c in holding if names_role(c.header, "split")] or holding)

    def split_values(self, column: Column | None) -> np.ndarray | None:
        if column is None:
            return None
        if "" in column.values and set(map(split, column.filled)) == {"test"}:
            self.notes.append("rows not marked test are for training")
            column = column.changed(lambda cell: cell or "train")
        splits = self.values(column, "split", split, "train, validation or test")
        for flags in self.columns:
            if (
                bare(flags.header) == "validation"
                and flags.number not in self.roles
                and flags.share(binary) == 1
            ):
                splits[(self.take(flags, "split").each(binary) == 1) & (splits == "train")] = "validation"
        return splits

    def values(self, column: Column, role: str, convert: Callable[[str], Any], expected: str) -> np.ndarray:
        """Every row's cell, converted. Rows are rejected where ``convert`` gives None: not ``expected``."""
        noun = _NOUNS.get(role, role)
        distinct = np.fromiter(map(convert, column.values), object, len(column.values))
        wrong = np.array([value is None for value in distinct.tolist()])[column.codes]

        def cause(row: int) -> str:
            if cell := column.cell(row):
                return f"the {noun} is {cell[:40]!r}, but should be {expected}."
            return f"the {noun} is missing. Fill it in or remove the row."

        if wrong[self.keep].all() and self.keep.any() and role in ROLES:
            row = int(self.keep.argmax())
            none = f", or --column {role}=none" if role in ("split", "position") else ""
            raise ColumnError(
                f"{self.place(row)}: {cause(row)} If {column.title} is not the {noun}, use "
                f"--column {role}=HEADER{none}.",
                self.uses(),
            )
        self.reject(wrong, cause)
        return distinct[column.codes]

    def place(self, row: int) -> str:
        return f"{self.name}, {'row' if self.kind == 'object' else 'line'} {self.lines[row]}"

    def reject(self, rows: np.ndarray, cause: Callable[[int], str]) -> None:
        """Stop at the first of these rows or, on request, skip them all."""
        rejected = np.flatnonzero(rows & self.keep)
        if len(rejected):
            self.report(int(rejected[0]), cause(int(rejected[0])), len(rejected))
            self.keep[rejected] = False

    def report(self, row: int, cause: str, count: int, noun: str = "row") -> None:
        more = f" The same goes for {count_of(count - 1, f'more {noun}')}." if count > 1 else ""
        self.problems.report(f"{self.place(row)}: {cause}{more}")
        self.dropped["skipped", noun, ""] += count

    def leave_out(self, rows: np.ndarray, what: str) -> None:
        """Drop rows that a database lists but that are not what is asked for."""
        if count := int((rows & self.keep).sum()):
            self.keep &= ~rows
            self.dropped["left out", "row", what] += count

    def found(self, column: Column) -> np.ndarray:
        """Each row's protein, as a position among the user's proteins; -1 if the cell names none of them."""
        if column not in self._found:
            find = self.proteins.id_index.find if self.proteins is not None else lambda name: None
            self._found[column] = column.each(lambda name: -1 if (at := find(name)) is None else at, np.intp)
        return self._found[column]

    def uses(self) -> list[ColumnUse]:
        used = [column for column in self.columns if column.header or column.filled]
        return [ColumnUse(column.header, column.number, self.roles.get(column.number)) for column in used]

    def summary(self, rows: str) -> str:
        """One line: the columns used and ignored, and what the rows hold."""
        used = [f"{self.roles[c.number]} = {c.title}" for c in self.columns if c.number in self.roles]
        ignored = [column for column in self.columns if column.filled and column.number not in self.roles]
        parts = [some(used, 12), f"ignored {_titles(ignored)}" if ignored else "", rows, *self.notes]
        parts += [
            f"{done} {count_of(n, noun)} {why}".rstrip() for (done, noun, why), n in self.dropped.items()
        ]
        return f"{self.name}: {'; '.join(filter(None, parts))}."


def counted(total: int, noun: str, by_label: Mapping[Any, int] | None = None) -> str:
    """As in "5 rows (3 labelled 1, 2 labelled 0)"."""
    labels = sorted((by_label or {}).items(), key=lambda item: (-item[1], str(item[0])))
    listed = some([f"{count:,} labelled {str(label)[:40]}" for label, count in labels if count], 12)
    return count_of(total, noun) + (f" ({listed})" if listed else "")


def _titles(columns: Sequence[Column], most: int = 12) -> str:
    return some([column.title for column in columns], most)
