"""Tables that hold the proteins' sequences."""

import hashlib
import re
from collections import Counter
from statistics import median

import numpy as np

from pssmkit.core.errors import InputError, count_of
from pssmkit.core.limits import MAX_PROTEIN_LENGTH
from pssmkit.formats.document import Document
from pssmkit.formats.fasta import is_nucleic
from pssmkit.formats.tables import fasta_fields
from pssmkit.formats.tables.cells import TableFile
from pssmkit.formats.tables.column import Column, gather, joined
from pssmkit.formats.tables.header import below_header
from pssmkit.formats.tables.site_words import mutation
from pssmkit.formats.tables.sources import open_table, parquet_frame
from pssmkit.formats.tables.table import Table
from pssmkit.formats.tables.words import MISSING, bare, is_value, names_role, side
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log

PADDING = "-_*."
_ALIGNMENTS = re.compile(
    rb"\s*(CLUSTAL|MUSCLE|# STOCKHOLM|#NEXUS|!!|PileUp|HMMER|HHsearch|ID   |LOCUS |\d+ +\d+\s*\n)"
)
_SAMPLE_BYTES = 200_000


def residues(cell: str) -> str:
    """The sequence in upper case, without blanks, padding or a final stop."""
    return "".join(cell.split()).strip(PADDING).upper()


def is_sequence_column(column: Column) -> bool:
    cells = [cell.strip(PADDING) for cell in column.sample]
    letters = [
        cell.upper()
        for cell in cells
        if re.fullmatch(r"[A-Z]{2,}|[A-Za-z]{20,}|([A-Z]{10,}\s+)+[A-Z]+", cell)
    ]
    if 2 * len(letters) <= len(cells) or column.header == fasta_fields.LABEL_LINE:
        return False
    if names_role(column.header, "sequence"):
        return True
    # Words have O and U in them, and labels per residue have few letters.
    text, length = "".join(letters), median(map(len, letters))
    if len(set(text)) < 12 or sum(map(text.count, "BJOUZ")) > 0.015 * len(text):
        return False
    return length >= 25 or (length >= 7 and 2 * len(set(letters)) > max(len(letters), 2))


def sequence_columns(table: Table) -> list[Column]:
    """The free columns that hold sequences: those named so, if any are."""
    if table.declined("sequence"):
        return []
    holding = [c for c in table.free if (c.number <= 100 or c.header[:1].isalpha()) and is_sequence_column(c)]
    table.set_aside(holding)
    holding = [column for column in holding if column.share(is_nucleic) < 0.5] or holding
    given = [column for column in holding if column in table.matching("sequence")]
    exact = [column for column in holding if bare(column.header) == "sequence"]
    return (
        given or exact or [column for column in holding if names_role(column.header, "sequence")] or holding
    )


def are_partners(columns: list[Column]) -> bool:
    """Whether these are the sequences of the two proteins of a pair."""
    sides = [side(column.header) for column in columns]
    if len(sides) != 2 or sides[0] is None or sides[1] is None:
        return len(columns) == 2 and not any(column.header for column in columns)
    return sides[0][0] == sides[1][0] and sides[0][1] != sides[1][1]


def wild_types(table: Table, sequences: Column) -> Column:
    """The column's residues. In a table of variants with mutated sequences, the mutations are undone."""
    sequences = sequences.changed(residues)
    for column in table.columns[:100]:
        if column.share(lambda cell: mutation(re.split("[:,;]", cell)[0])) > 0.5:
            combinations, codes = joined(sequences, column)
            undone = [_undone(letters, changes, table.tables.offset) for letters, changes in combinations]
            changed = sum(new != old for new, (old, _) in zip(undone, combinations, strict=True))
            if 2 * changed > len(undone):
                merged = Column.of(sequences.header, sequences.number, undone)
                return Column(merged.header, merged.number, merged.values, merged.codes[codes])
    return sequences


def _undone(letters: str, mutations: str, offset: int) -> str:
    for site in filter(None, map(mutation, re.split("[:,;]", mutations))):
        at = site.position + offset - 1
        if at >= 0 and letters[at : at + 1] == site.mutant:
            letters = letters[:at] + site.residue + letters[at + 1 :]
    return letters


def id_for(name: str, letters: str) -> str:
    """The id of a sequence that has no name, or shares its name with another. It is the same in any table."""
    return f"{name or 'seq'}_{hashlib.sha256(letters.encode()).hexdigest()[:10]}"


def holds_sequences(document: Document, tables: Tables = Tables()) -> bool:
    """Whether this is a table with a column of protein sequences."""
    if fasta_fields.recognises(document.head) or _ALIGNMENTS.match(document.head):
        return False
    try:
        if document.head.startswith(b"PAR1"):
            columns = open_table(
                parquet_frame(document).head(500), None, tables, None, name="", holds=""
            ).columns
        else:
            whole = document.head.startswith((b"PK", b"\xd0\xcf"))
            end = len(document.data) if whole else document.data.find(b"\n", _SAMPLE_BYTES) + 1
            rows = TableFile(Document(document.name, document.data[: end or None])).rows()
            columns, _ = gather(document.name, *below_header(document.name, rows, None, quiet=True))
    except InputError:
        return False
    if len(columns) == 1 and not columns[0].header:
        # Full lines and a shorter last one are one sequence that has lost its '>name' line.
        widths = {len(cell) for cell in columns[0].sample[:-1]}
        if len(widths) == 1 and min(widths) >= 50 and min(widths) % 10 == 0:
            return False
    asked = {bare(header) for header in tables.headers().get("sequence", ())} - {""}
    return any(bare(column.header) in asked or is_sequence_column(column) for column in columns[:2000])


def read_sequence_table(
    document: Document, tables: Tables = Tables(), problems: Problems | None = None
) -> dict[str, str]:
    """Sequences by id. Rows that repeat an id and its sequence are one protein, as they should be across files."""
    table = open_table(document, None, tables, problems, name="sequences", holds="sequence")
    columns = table.given("sequence") or sequence_columns(table)
    if not columns:
        raise table.column_error(
            "it has no column of protein sequences. Give one with --column sequence=HEADER."
        )
    if len(columns) > 1 and not are_partners(columns):
        raise table.ambiguous("sequence", columns)
    table.set_aside([column for column in table.free if column.share(mutation) > 0.5])
    roles = ["protein"] if len(columns) == 1 else ["protein_a", "protein_b"]
    sides = []
    for column, role in zip(columns, roles, strict=True):
        letters = wild_types(table, table.take(column, "sequence"))
        faults = letters.each(_fault)
        table.reject(faults.astype(bool), faults.__getitem__)
        names = _id_column(table, role, letters)
        sides.append((np.full(len(table), "") if names is None else names.each(), letters.each()))
    rows = np.flatnonzero(table.keep).tolist()
    distinct = dict.fromkeys((str(names[row]), letters[row]) for row in rows for names, letters in sides)
    uses = Counter(name for name, _ in distinct)
    if shared := [name for name, count in uses.items() if name and count > 1]:
        table.notes.append(
            f"{count_of(len(shared), 'name')} with several sequences, as {shared[0]}, got a suffix"
        )
    log.info(table.summary(f"{count_of(len(distinct), 'protein')} in {count_of(len(rows), 'row')}"))
    return {
        name if name and uses[name] == 1 else id_for(name, letters): letters for name, letters in distinct
    }


def _id_column(table: Table, role: str, sequences: Column) -> Column | None:
    """The column named so, or else the first with about one name for each sequence."""
    if given := table.given(role):
        return given[0]
    if table.declined(role):
        return None

    def tells_apart(column: Column) -> bool:
        return len(sequences.filled) * 0.9 <= len(column.filled) <= len(sequences.filled) * 1.5 + 1

    named = table.named(role)
    unnamed = [
        column
        for column in table.free[:20]
        if (
            column.number < sequences.number
            or not table.headed
            or column.share(re.compile(r"\d").search) > 0.9
        )
        and column not in table.matching("label")
        and not names_role(column.header, "label")
        and column.share(lambda cell: is_value(cell) or " " in cell or len(cell) > 60) < 0.5
    ]
    candidates = list(filter(tells_apart, named + unnamed))
    if len(sequences.filled) > 1:  # names of windows repeat, but each row's name for one protein is no id
        candidates += named
    return table.take(candidates[0], role) if candidates else None


def _fault(letters: str) -> str:
    if letters.lower() in MISSING or letters == "NONE":
        return "the sequence is missing. Fill it in or remove the row."
    if odd := re.search("[^A-Z]", letters):
        return f"the sequence has {odd[0]!r} at position {odd.end()}. Remove it, or write X for an unknown residue."
    if len(letters) > MAX_PROTEIN_LENGTH:
        return (
            f"the sequence has {len(letters):,} residues, past the limit of {MAX_PROTEIN_LENGTH:,}. Split it."
        )
    return "the sequence is DNA or RNA, not protein. Translate it." if is_nucleic(letters) else ""
