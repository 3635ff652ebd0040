"""Tables that hold the proteins' sequences."""

import hashlib
import re
from collections import Counter

from pssmkit.core.errors import InputError
from pssmkit.formats.document import Document
from pssmkit.formats.tables.table import Table
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems

_SEQUENCE = re.compile(r"-*[A-Z]{12,}\*?-*")


def holds_sequences(document: Document, tables: Tables = Tables()) -> bool:
    """Whether this is a table with a column of protein sequences."""
    if document.head.lstrip().startswith((b">", b"CLUSTAL", b"# STOCKHOLM")):
        return False
    try:
        return Table(document).holding(_SEQUENCE.fullmatch) is not None
    except InputError:
        return False


def read_sequence_table(
    document: Document, tables: Tables = Tables(), problems: Problems | None = None
) -> dict[str, str]:
    """Sequences by id. Rows that repeat an id and its sequence are one protein, as they should be across files."""
    table = Table(document)
    column, named = table.holding(_SEQUENCE.fullmatch), table.named("protein")
    if column is None:
        raise document.error("it has no column of sequences.")
    sequences = [cell.strip("-*") for cell in table.text(column, "sequence")]
    if named is None and not table.header and column > 0:
        named = 0
    names = [""] * len(sequences) if named is None else table.raw(named)
    distinct = dict.fromkeys(zip(names, sequences, strict=True))
    uses = Counter(name for name, _ in distinct)
    return {
        name if name and uses[name] == 1 else f"{name or 'seq'}_{_digest(letters)}": letters
        for name, letters in distinct
    }


def _digest(sequence: str) -> str:
    return hashlib.sha256(sequence.encode()).hexdigest()[:10]
