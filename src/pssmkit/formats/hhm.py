"""HH-suite's .hhm: frequencies as -1000 * log2(p), without pseudocounts."""

import re
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter

import numpy as np

from pssmkit.core.alphabet import ALPHABETICAL, column_order
from pssmkit.core.profile import Origin, Profile
from pssmkit.formats.document import Document
from pssmkit.formats.fasta import records
from pssmkit.formats.scores import log_odds, number_rows
from pssmkit.msa.tables import BLOSUM_BACKGROUND, RATIOS

_ORIGIN = Origin(format="hhm")
_ORDER = column_order(ALPHABETICAL)
_SUBSTITUTIONS = RATIOS[:20] * BLOSUM_BACKGROUND  # row x: the chance of each amino acid beside x
_FREQUENCIES = np.r_[0, np.exp2(np.arange(32_767) / -1000)]  # by stored value from -1, which stands for *
_PERCENTAGES = (100 * _FREQUENCIES + 0.5).astype(np.uint8)
_START = "HHsearch "
_HEADER = re.compile(r"NAME +(\S*).*?\nLENG +(\d{1,9}).*?\nNEFF +(\d{1,3}(?:\.\d+)?)", re.DOTALL)
_ANNOTATION = re.compile(r"(?:ss|sa|aa)_\w+|Consensus")
_UNINDENTED = re.compile(r"\n\S.*")


def recognises(head: bytes) -> bool:
    return head.lstrip().startswith(_START.encode())


def read(document: Document) -> Iterator[Profile]:
    text = document.text().replace("\0", "")
    *records, rest = text.split("\n//")
    if rest.strip():
        raise document.error("the model is cut short. Make or copy it again.")
    for record in records:
        yield _profile(document, record, named=len(records) > 1)


def _profile(document: Document, record: str, named: bool) -> Profile:
    start = max(record.find("\nNULL "), 0)
    top = record[:start]
    header = _HEADER.search(top[:20_000])
    # The background, the column names, then one line of emissions for each position.
    lines = "".join(_UNINDENTED.findall(record, start)).replace("*", "-1").split("\n")[1:]
    if not header or len(lines) != int(header[2]) + 2:
        raise document.error("the model is damaged. Make or copy it again.")

    def table_indices(rows: list[str], first: int) -> np.ndarray:
        columns = [first + column for column in _ORDER]
        indices = number_rows(document, rows, None, usecols=columns, dtype=np.int32)
        return np.add(indices, 1, out=indices)

    stored = table_indices(lines[2:], 2)
    observed, background = (_FREQUENCIES.take(i, mode="clip") for i in (stored, table_indices(lines[:1], 1)))
    if np.abs(observed @ np.ones(20) - 1).max() > 0.05:
        raise document.error("the model is damaged: its frequencies do not add up to 1. Make it again.")
    # Ten pseudocounts from BLOSUM62 against the independent sequences give scores of PSI-BLAST's spread.
    share = 0 if "\nPCT " in top else 10 / (10 + max(float(header[3]) - 1, 0))
    letters = "".join(map(itemgetter(0), lines[2:]))
    sequence = _query(top, letters)
    return document.profile(
        log_odds(document, observed @ ((1 - share) * np.eye(20) + share * _SUBSTITUTIONS), background),
        id=header[1] if named else document.id,
        sequence=sequence,
        consensus=None if sequence else letters,
        percentages=_PERCENTAGES.take(stored, mode="clip"),
        origin=_ORIGIN,
    )


def _query(top: str, letters: str) -> str | None:
    """The letters of the rows, unless they are a consensus (hhmake -add_cons): then the protein after it."""
    rows = [
        ((header.split() or [""])[0], "".join(body.split()).rstrip("#"))
        for _, header, body in islice(records(top), 8)
    ]
    rows = [row for row in rows if not _ANNOTATION.fullmatch(row[0])]
    if not rows or not (rows[0][0].endswith("_consensus") or rows[0][0].startswith("consensus")):
        return letters
    name, residues = rows[1] if len(rows) > 1 else ("", "")
    whole = len(residues) == len(letters) and residues.isalpha() and residues.isupper()
    return residues if whole and rows[0][0] == f"{name}_consensus" else None
