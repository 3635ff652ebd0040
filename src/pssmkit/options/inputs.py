"""How the user's files are read."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pssmkit.options.typed import Typed

OnError = Literal["stop", "skip", "nan"]


@dataclass(frozen=True, kw_only=True)
class Source:
    """How INPUT becomes the list of proteins."""

    sequences: Path | None = None
    """FASTA file that gives residues to profiles without any, checks the others, and sets the order."""
    ranges: Path | None = None
    """Table of protein, start, end and optionally a name: use these parts of the profiles."""
    on_error: OnError = "stop"
    """What to do with a protein that cannot be used: stop; skip and list it; or, in feature tables, write nan."""


@dataclass(frozen=True, kw_only=True)
class Tables:
    """How tables are read. In Python, ``columns`` may also map each role to a header or a list of headers."""

    columns: Annotated[tuple[str, ...], Typed(list[str], ("--column",))] = ()
    """ROLE=HEADER: which column plays a role. HEADER may be a number from 1, or none. Repeatable. Roles: protein,
    protein_a, protein_b, label, position, mutation, sequence, split."""
    offset: int = 0
    """Add this to every listed position, where the table's numbering differs from the sequence's."""
    other_sites: bool = False
    """The labels list positive sites: take their proteins' other residues of the same kinds as negatives."""

    def __post_init__(self) -> None:
        given: Any = (self.columns,) if isinstance(self.columns, str) else self.columns or ()
        if isinstance(given, Mapping):
            given = [
                f"{role}={header}"
                for role, headers in given.items()
                for header in (headers if isinstance(headers, list | tuple) else [headers])
            ]
        object.__setattr__(self, "columns", tuple(given))

    def headers(self) -> dict[str, list[str]]:
        """The headers, or numbers, given for each role."""
        found: dict[str, list[str]] = {}
        for role, _, header in (text.partition("=") for text in self.columns):
            found.setdefault(role.strip().lower().replace("-", "_"), []).append(header.strip())
        return found
