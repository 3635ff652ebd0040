"""Tables of proteins, or of sites and mutations in them, that have no label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pssmkit.core.errors import InputError
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables import positions
from pssmkit.formats.tables.column import Column
from pssmkit.formats.tables.databases import explain_sites
from pssmkit.formats.tables.residues import Residues
from pssmkit.formats.tables.site_words import Site
from pssmkit.formats.tables.sources import open_table
from pssmkit.formats.tables.subjects import subjects
from pssmkit.formats.tables.table import ColumnUse, Table, counted
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log


@dataclass(frozen=True, eq=False)
class Sites:
    name: str
    """The file, for messages."""
    proteins: list[str]
    sites: list[Site]
    """Shifted by the offset, and checked against the proteins."""
    summary: str = ""
    columns: Sequence[ColumnUse] = ()

    def __len__(self) -> int:
        return len(self.sites)

    @property
    def positions(self) -> list[int]:
        return [site.position for site in self.sites]

    def part(self, rows: slice) -> "Sites":
        return replace(self, proteins=self.proteins[rows], sites=self.sites[rows])


def read_sites(
    source: Any,
    proteins: ProfileSet | None = None,
    *,
    tables: Tables = Tables(),
    problems: Problems | None = None,
) -> Sites:
    """Read sites or mutations from a file, a DataFrame, rows, or a mapping of each id to a list of them."""
    if isinstance(source, Sites):
        return source
    table = open_table(source, proteins, tables, problems, name="sites", holds="position")
    explain_sites(table)
    column = given_position(table)
    table.set_aside(table.matching("label") or table.named("label"))
    rows = subjects(table, has_sites=column is not None)
    column = column or required_position(table, rows.residues)
    letters = positions.letter_columns(table, column, rows.residues)
    places = positions.checked_places(table, column, letters, rows.names, rows.residues, rows.padding)
    summary = table.summary(counted(len(places), "site"))
    log.info(summary)
    return Sites(table.name, rows.names.each()[places.row].tolist(), places.sites(), summary, table.uses())


def given_position(table: Table) -> Column | None:
    """Take the column that --column gives for the sites. A mutation column of single letters only adds to it."""
    mutations, places = table.given("mutation"), table.given("position")
    return next(iter([column for column in mutations if positions.holds_sites(column)] + places), None)


def evident_position(table: Table, residues: Residues) -> Column | None:
    """Take the column that its header, or the proteins' letters, show to hold the sites."""
    named = positions.named_positions(table)
    if len(named) != 1:
        proven = positions.proven_positions(table, residues)
        named = [column for column in named if column in proven] or named or proven
    if len(named) > 1:
        raise table.ambiguous("position", named)
    return positions.take_position(table, named[0]) if named else None


def required_position(table: Table, residues: Residues) -> Column:
    """Take the column of sites, in a table that must have one."""
    if column := evident_position(table, residues):
        return column
    possible = positions.possible_positions(table, residues) or list(
        filter(positions.holds_sites, table.free)
    )
    if len(possible) > 1 and (table.headed or "" in possible[-1].values):
        raise table.ambiguous("position", possible)
    return positions.take_position(table, possible[0]) if possible else table.first("position")


def read_ids(
    source: Any,
    proteins: ProfileSet | None = None,
    *,
    tables: Tables = Tables(),
    problems: Problems | None = None,
) -> list[str]:
    """The proteins that a list, a table or a FASTA file names, in its order."""
    table = open_table(source, proteins, tables, problems, name="ids", holds="label")
    ids = subjects(table).names.each()[table.keep].tolist()
    summary = table.summary(counted(len(ids), "protein"))
    if not ids:
        raise InputError(f"{summary} No protein is left to use.")
    log.info(summary)
    return ids
