"""Which columns of a table of labels are the label and the position."""

from pssmkit.core.errors import InputError
from pssmkit.formats.tables import positions
from pssmkit.formats.tables.column import Column
from pssmkit.formats.tables.fasta_fields import LABEL_LINE
from pssmkit.formats.tables.site_words import site_list
from pssmkit.formats.tables.sites import evident_position, required_position
from pssmkit.formats.tables.subjects import Subjects
from pssmkit.formats.tables.table import Table
from pssmkit.formats.tables.targets import Target, could_be, is_per_residue
from pssmkit.formats.tables.words import bare, binary, names_remark, number

_WHOLE_PROTEINS = "--column position=none if the labels are of whole proteins"


def named_labels(table: Table, target: Target, optional: bool) -> list[Column]:
    """Take the label columns that --column or a header gives. With ``optional``, the file itself is the label."""
    if given := table.given("label", several=target == "multi-label"):
        return given
    if table.declined("label") or (optional and table.kind == "fasta"):
        return []
    named = [column for column in table.free if column.header == LABEL_LINE] or [
        column
        for column in table.named("label")
        if "label" in bare(column.header) or could_be(column, target)
    ]
    named = named or [
        c for c in table.free if bare(c.header) == "target" and c.share(number) > 0.9 and not optional
    ]
    return list(filter(None, [table.choose("label", named)]))


def position_and_labels(
    table: Table,
    rows: Subjects,
    position: Column | None,
    labels: list[Column],
    target: Target,
    optional: bool,
) -> tuple[Column | None, list[Column], dict[str, Column]]:
    """Take the position, the labels and the letters of each site, or refuse to guess. Some may be settled already."""
    residues = rows.residues
    whole = rows.are_windows or table.kind == "fasta"  # any position in these is the parent protein's
    if position is None and not (labels and is_per_residue(table, labels[0], residues, target)):
        if table.tables.other_sites or table.lists_positives:
            position = required_position(table, residues)
        elif whole:
            table.set_aside(positions.named_positions(table))
        else:
            position = evident_position(table, residues)
        if position is None and not whole:
            position, labels = _among_numbers(table, rows, labels, target, optional)
    letters = {} if position is None else positions.letter_columns(table, position, residues)
    if not labels and not table.declined("label"):
        labels = _optional_labels(table) if optional else _left_labels(table, target, position)
    return position, labels, letters


def _candidates(table: Table, target: Target) -> list[Column]:
    left = [column for column in table.free if not names_remark(column.header)]
    fitting = [column for column in left if could_be(column, target)]
    if table.kind == "fasta":
        return fitting
    return fitting or left or table.free[: len(table.free) == 1]


def _among_numbers(
    table: Table, rows: Subjects, labels: list[Column], target: Target, optional: bool
) -> tuple[Column | None, list[Column]]:
    """Settle the columns of whole numbers that could be positions, though no header says so."""
    possible = positions.possible_positions(table, rows.residues)
    candidates = [] if labels or optional else _candidates(table, target)
    if len(table.free) == 1 and candidates:
        possible = [column for column in possible if not is_per_residue(table, column, rows.residues, target)]
    if not possible:
        return None, labels
    others = [column for column in candidates if column not in possible]
    if not table.headed and (labels or optional or len(table.free) > 1) and possible[0] is table.free[0]:
        return required_position(table, rows.residues), labels  # the documented order
    if optional and len(table.free) == 1 and positions.repeats_proteins(rows.names, possible[0]):
        return positions.take_position(table, possible[0]), labels
    if len(candidates) == 1 and not others:
        column = candidates[0]
        lists = column.share(lambda cell: len(site_list(cell) or ()) > 1 and number(cell) is None) > 0.2
        if target != "multi-label" and (lists or positions.repeats_proteins(rows.names, column)):
            raise table.column_error(
                f"{column.title} looks like a list of sites, with no label. If it is the label, use --column "
                f"label={column.number}; if these are positive sites, use --negatives FILE or --other-sites."
            )
        labels = [table.take(column, "label")]
        possible = [other for other in possible if other is not column]
    elif len(others) != 1 and candidates:
        raise table.ambiguous("label", candidates)
    if possible:
        raise table.ambiguous("position", possible, _WHOLE_PROTEINS)
    return None, labels


def _optional_labels(table: Table) -> list[Column]:
    """In a list of positives, a column that says no must not be passed over."""
    saying_no = [
        column for column in table.free if column.share(binary) == 1 and 0 in map(binary, column.filled)
    ]
    if saying_no and table.tables.other_sites:
        if len(table.free) > 1:
            raise table.ambiguous("label", saying_no, "--column label=none if every site is positive")
        return [table.take(saying_no[0], "label")]
    return []


def _left_labels(table: Table, target: Target, position: Column | None) -> list[Column]:
    candidates = _candidates(table, target)
    if position is not None and (not candidates or table.lists_positives):
        raise InputError(
            f"{table.name}: it lists sites, but no labels. If they are the positive ones, give the negatives with "
            "--negatives FILE, or take the other residues of their kinds with --other-sites.",
            field="other_sites",
        )
    if not candidates and table.kind == "fasta":
        raise InputError(
            f"{table.name}: this FASTA file has no labels in its headers (>name|1) or in a line after each sequence. "
            "Give a table with --labels FILE or, if these are the positives, the others with --negatives FILE.",
            field="labels",
        )
    if len(candidates) > 1 and all(column.share(binary) == 1 for column in candidates):
        if target == "multi-label":
            return [table.take(column, "label") for column in candidates]
        raise table.ambiguous("label", candidates, "--multi-label for them all")
    if len(candidates) > 1 and target == "multi-label":
        raise table.ambiguous("label", candidates, "that option once for each column of 0 and 1")
    return [table.choose("label", candidates) or table.first("label")]
