"""The protein of each row of a table of labels, sites or ids."""

from dataclasses import dataclass

import numpy as np

from pssmkit.core.errors import InputError
from pssmkit.formats.tables.column import Column
from pssmkit.formats.tables.positions import holds_sites, proven_positions
from pssmkit.formats.tables.proteins import identified, protein_column, require_known
from pssmkit.formats.tables.residues import Residues
from pssmkit.formats.tables.sequences import PADDING, sequence_columns
from pssmkit.formats.tables.site_words import letter, mutation
from pssmkit.formats.tables.table import Table
from pssmkit.formats.tables.words import is_value, names_remark


@dataclass(frozen=True)
class Subjects:
    names: Column
    residues: Residues
    padding: np.ndarray
    """The number of '-' before each row's sequence, which the table's positions count."""
    are_windows: bool
    """Whether the proteins are the table's own peptides of one width."""


def subjects(table: Table, *, has_sites: bool = False, in_order: bool = False) -> Subjects:
    """Take the columns that say which protein a row is about, and reject the rows of unknown ones.

    ``has_sites`` says that a column is known to hold sites, and ``in_order`` that rows may simply follow the profiles.
    """
    names = next(iter(table.given("protein")), None)
    sequences = sequence_columns(table)[:1]
    if table.kind == "fasta" and names is None:
        names = table.take(table.columns[0], "protein")
    names = names or protein_column(table)
    own = None
    if sequences:
        named = names or next(iter(table.named("protein")), None)
        if (own := identified(table, named, sequences[0])) and named:
            table.take(named, "protein")
    if own and table.proteins is not None and names is None and (table.found(own) < 0).all():
        only = _only_protein(table, has_sites)  # its variants' sequences are not its own
        if only:
            del table.roles[own.number]
            names, own = only, None
    names = own or names or _only_protein(table, has_sites) or _without_evidence(table, in_order)
    require_known(table, [names], ["protein"])
    padding, are_windows = np.zeros(len(table), np.intp), False
    if own:
        padding = sequences[0].each(lambda cell: len(cell) - len(cell.lstrip(PADDING)), np.intp)
        widths = set(map(len, sequences[0].filled))
        are_windows = len(widths) == 1 and max(widths) <= 101 and len(own.values) > 1
    elif table.proteins is not None and (before := table.proteins.padding):
        padding = np.array([before.get(id, 0) for id in table.proteins.ids])[table.found(names)]
    return Subjects(names, Residues(table.proteins, table.found(names)), padding, are_windows)


def _only_protein(table: Table, has_sites: bool) -> Column | None:
    """A table of sites or variants need not name its protein, if INPUT has just one."""
    if (
        table.proteins is None
        or len(table.proteins) != 1
        or not (has_sites or any(map(holds_sites, table.free)))
    ):
        return None
    left = [column for column in table.free if not names_remark(column.header)]
    first = table.named("protein") or [column for column in left if column.number == 1]
    if first and not table.declined("protein") and not holds_sites(first[0]):
        column = first[0]
        is_id = column.share(lambda cell: is_value(cell) or letter(cell)) < 0.5 or table.named("protein")
        # Ids that the protein does not have are the rows' own names only if the sites bear that out.
        residues = Residues(table.proteins, np.zeros(len(table), np.intp))
        if is_id and (len(column.values) < max(len(table), 5) or not proven_positions(table, residues)):
            return None
        table.set_aside([column] if is_id else [])
    table.notes.append(f"every row is of {table.proteins.ids[0]}")
    return Column("", 0, [table.proteins.ids[0]], np.zeros(len(table), np.intp))


def _without_evidence(table: Table, in_order: bool) -> Column:
    if in_order and table.kind == "object" and len(table.columns) == 1 and table.proteins is not None:
        if len(table) != len(table.proteins):
            raise InputError(
                f"{table.name}: give ids with the classes, or one class for each of the {len(table.proteins):,} "
                "profiles."
            )
        table.notes.append("the rows follow the order of the profiles")
        return Column.of("", 0, table.proteins.ids)
    if named := table.named("protein"):
        return table.take(named[0], "protein")
    first = table.free[:1]
    if table.proteins and first and first[0].share(mutation) > 0.5:
        raise table.column_error(
            f"it lists variants, but not of which of the {len(table.proteins):,} proteins. Give one protein as INPUT, "
            "or add a column of ids and use --column protein=HEADER."
        )
    return table.first("protein")
