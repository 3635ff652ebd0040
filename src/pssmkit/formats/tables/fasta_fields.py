"""FASTA as a table: the id, the sequence, the fields of each header, and the line of labels."""

import re
from collections import Counter

import numpy as np

from pssmkit.formats.document import Document
from pssmkit.formats.fasta import parse_records
from pssmkit.formats.tables.column import Column
from pssmkit.formats.tables.words import is_value
from pssmkit.runtime.problems import Problems

ID, SEQUENCE, LABEL_LINE, DESCRIPTION = "id", "sequence", "line of labels", "description"
_KEYED = re.compile(r"(?<![^\s|;,\[])([A-Za-z_]\w{0,30})=([^\s|\]]*)\]?|\b(label|class|split):\s*([^\s|]+)")
_UNIPROT_KEYS = re.compile(r" OS=.*? (?:PE=\d )?SV=\d+| OS=[^|]*")
_CLASS_IN_ID = re.compile(r"(?<![a-z])(pos|neg)(?:itive|ative)?(?![a-z])")


def recognises(start: bytes) -> bool:
    return re.match(rb"(\xef\xbb\xbf)?(\s*[;#].*\n)*\s*>", start[:20_000]) is not None


def fasta_columns(document: Document, problems: Problems) -> tuple[list[Column], np.ndarray]:
    """The columns, and each record's line."""
    records = parse_records(document, problems)
    fields = [_fields(record.header) for record in records]
    for record, own in zip(records, fields, strict=True):
        own[SEQUENCE] = "-" * record.padding + record.sequence + "-" * record.end_padding
        own[ID], own[LABEL_LINE] = record.id, record.residue_labels or ""
    used = Counter(title for own in fields for title, cell in own.items() if cell)
    titles = [title for title, _ in used.most_common(100) if title not in (ID, SEQUENCE)]
    cells = {title: [own.get(title, "") for own in fields] for title in [ID, *titles, SEQUENCE]}
    classes = [_CLASS_IN_ID.findall(record.id.lower()) for record in records]
    if all(len(found) == 1 for found in classes) and not any(
        map(is_value, fields[0].values() if fields else ())
    ):
        cells["class in the id"] = [found[0] for found in classes]
    columns = [Column.of(title, number, cells[title]) for number, title in enumerate(cells, 1)]
    return columns, np.array([record.line for record in records], np.intp)


def _fields(header: str) -> dict[str, str]:
    """Fields follow the name after a | or a tab, as KEY=VALUE, or as a last word or two after a space."""
    header = _UNIPROT_KEYS.sub("", header)
    fields = {
        (key or word).lower(): (value or said).rstrip(",;")
        for key, value, word, said in _KEYED.findall(header)
    }
    parts = [part.strip() for part in re.split(r"[|\t]", _KEYED.sub("", header))]
    name = 3 if parts[0] in ("sp", "tr") else 1  # sp|P12345|NAME is one name
    words = " ".join(parts[:name]).split()[name:]
    rest = parts[name:]
    if rest and len(last := rest[-1].split()) > 1 and any(map(is_value, last)):
        rest[-1:] = last
    if len(words) == 1 or (len(words) <= 3 and all(map(is_value, words[1:]))):
        rest = words + rest
    else:
        fields[DESCRIPTION] = " ".join(words)
    return fields | {f"field {number}": cell for number, cell in enumerate(rest, 2)}
