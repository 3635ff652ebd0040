"""PSI-BLAST's ASCII matrix (``psiblast -out_ascii_pssm``, ``blastpgp -Q``)."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from pssmkit.core.alphabet import ALPHABETICAL, AMINO_ACIDS, column_order
from pssmkit.core.errors import InputError
from pssmkit.core.limits import MAX_PROTEIN_LENGTH
from pssmkit.core.origins import origin_from, recorded
from pssmkit.core.profile import Origin, Profile
from pssmkit.formats import _ascii_rows
from pssmkit.formats.document import Document
from pssmkit.formats.scores import floored, numbered
from pssmkit.runtime.progress import log

_ORIGIN = Origin(format="psiblast_ascii")
TITLE = b"Last position-specific scoring matrix computed"
_ROW = re.compile(rb"^[ \t]*\d+[ \t]+[A-Za-z*](?:[ \t]*-(?:\d++|I)|[ \t]+\d++){4}", re.MULTILINE)
_ROW_START = re.compile(rb"^[ \t]*(\d{1,9})[ \t]+[A-Za-z*][ \t-]+[-\dn]", re.MULTILINE)
_HEADER = re.compile(rb"^[ \t]*((?:[A-Za-z][ \t]+){3,39}[A-Za-z])[ \t\r]*$", re.MULTILINE)
_FOOTER = re.compile(rb"K\s+Lambda|(?:Standard|PSI) (?:Ung|G)apped", re.IGNORECASE)
_WORD = re.compile(r"-?[^\s-]+")
_NOTE = re.compile(rb"; origin=(\S+)")
_SHORTEST_ROW = 44

# Starting Numba takes as long as scanning this much without it.
_uncompiled_bytes_left = 400_000


def recognises(head: bytes) -> bool:
    if TITLE in head:
        return True
    row = _ROW.search(head)
    if row is None:
        return False
    # Any other line that names the columns makes it a labelled table.
    above = head[: row.start()]
    return _HEADER.search(above) is not None or len(re.findall(rb"\b[A-Z]\b", above)) < 20


def read(document: Document) -> Iterator[Profile]:
    data = document.data.removeprefix(b"\xef\xbb\xbf")
    if not data.endswith(b"\n"):
        if b"\n" not in data:
            data = data.replace(b"\r", b"\n")
        elif re.search(rb"\d\.\d\d +\d+(\.\d?)?$", data[-20:]) and _ROW.match(data, data.rfind(b"\n") + 1):
            raise document.error("it ends inside a row. Make or copy the file again.", data.count(b"\n") + 1)
        data += b"\n"
    matrices = []
    at = 0
    while at >= 0:
        origin = _origin(document, data, at)
        fields, at = _matrix(document, data, at)
        matrices.append(fields | {"origin": origin})
        at = _next_matrix(document, data, at)
    for id, fields in zip(numbered(document, len(matrices)), matrices, strict=True):
        yield document.profile(id=id, **fields)


def lacks_footer(document: Document, matrices: int) -> bool:
    """Whether a matrix has PSI-BLAST's title but no footer after it, as one cut between two rows has."""
    if (matrices == 1 and b"apped" in document.data[-100:]) or TITLE not in document.head:
        return False
    return any(b"ambda" not in part and b"apped" not in part for part in document.data.split(TITLE)[1:])


def _origin(document: Document, data: bytes, at: int) -> Origin:
    """What pssmkit noted at the end of the title."""
    if not (note := _NOTE.search(data, at, at + 2000)) or _ROW.search(data, at, note.start()):
        return _ORIGIN
    try:
        return origin_from(json.loads(note[1]))
    except ValueError as error:
        raise document.error("the origin in its title is damaged. Make or copy the file again.") from error


def _matrix(document: Document, data: bytes, at: int) -> tuple[dict[str, Any], int]:
    """The constructor arguments of the matrix whose title or header starts at ``at``, and where it ends."""
    first = _ROW_START.search(data, at)
    if first is None or data.count(TITLE, at, first.start()) > 1:
        raise document.error("it has a header but no rows. Run psiblast again for this protein.")
    header = _HEADER.search(data, at, first.start())
    columns = "".join(header[1].decode().upper().split())[:20] if header else AMINO_ACIDS
    if "".join(sorted(columns)) != ALPHABETICAL:
        kind = "a nucleotide matrix" if set(columns) <= set("ACGTUN") else "not a protein PSSM"
        raise document.error(f"its columns are {columns}: {kind}. Run psiblast on a protein sequence.")
    if header and data[header.end() : first.start()].strip():
        raise _bad_row(document, data, header.end() + 1, 0)

    capacity = min((len(data) - at) // _SHORTEST_ROW + 1, MAX_PROTEIN_LENGTH)
    letters, extras = np.empty(capacity, np.uint8), np.empty((2, capacity), np.float32)
    scores, percentages = np.empty((capacity, 20), np.int16), np.empty((capacity, 20), np.uint8)
    arrays = (_ascii_rows.KINDS, np.empty(64, np.int64), letters, scores, percentages, extras)
    status, end, rows, fields = _scan(data, first.start(), arrays)
    if status == _ascii_rows.BAD_ROW and data.find(b"-I", end, data.index(b"\n", end)) > 0:
        stop = data.find(TITLE, end)
        block = data[first.start() : stop if stop > 0 else None]
        spelled = block.replace(b"-I", b"%d" % _ascii_rows.MINUS_I) + b"\n"
        status, end, rows, fields = _scan(spelled, 0, arrays)
        end = first.start() + end - 4 * spelled.count(b"%d" % _ascii_rows.MINUS_I, 0, end)
    if status == _ascii_rows.TOO_LONG:
        raise document.error(f"it has more than the limit of {MAX_PROTEIN_LENGTH:,} residues. Split it.")
    if status == _ascii_rows.BAD_NUMBERING:
        expected = int(first[1]) + rows
        raise document.error(
            f"row {expected} is missing or out of order. Make or copy the file again.", _line(data, end)
        )
    if status == _ascii_rows.BAD_ROW:
        raise _bad_row(document, data, end, fields)
    if int(first[1]) > 1:
        log.warning(f"{document.name}: its rows start at {int(first[1])}; positions will count from 1.")

    order = slice(None) if columns == AMINO_ACIDS else column_order(columns)
    values = scores[:rows, order]
    if values.min() <= _ascii_rows.MINUS_I:
        values = floored(document, values, values <= _ascii_rows.MINUS_I)
    return {
        "scores": values,
        "sequence": letters[:rows].tobytes().decode(),
        "percentages": percentages[:rows, order].copy() if fields >= 40 else None,
        "information": extras[0, :rows].copy() if fields % 20 >= 1 else None,
        "relative_weight": extras[1, :rows].copy() if fields % 20 == 2 else None,
    }, end


def _scan(data: bytes, at: int, arrays: tuple[Any, ...]) -> Any:
    global _uncompiled_bytes_left
    _uncompiled_bytes_left -= len(data) - at
    scan = _ascii_rows.scan.interpreted if _uncompiled_bytes_left > 0 else _ascii_rows.scan
    return scan(data, at, *arrays)


def _next_matrix(document: Document, data: bytes, at: int) -> int:
    """Where another matrix starts, or -1. Rows after a footer are left over from an overwritten file."""
    title = data.find(TITLE, at)
    stop = title if title >= 0 else len(data)
    if header := _HEADER.search(data, at, stop):
        row = _ROW.search(data, header.end(), stop)
        if row and row[0].split()[0] == b"1" and len(header[1].split()) in (20, 40):
            title = stop = header.start()
    row = _ROW.search(data, at, stop)
    if row and row[0].split()[0] == b"1" and title < 0:
        return row.start()
    between = data[at : row.start() if row else stop]
    if not _FOOTER.search(between) and (row or re.search(rb"(?:[ \t]+-?\d+){10}", between)):
        raise _bad_row(document, data, at, 0)
    return title


def _line(data: bytes, at: int) -> int:
    return data.count(b"\n", 0, at) + 1


def _bad_row(document: Document, data: bytes, at: int, fields: int) -> InputError:
    words = _WORD.findall(data[at : data.index(b"\n", at)][:1000].decode(errors="replace"))
    values = words[2:]
    odd = [word for word in values[:40] if not re.fullmatch(r"-?\d+", word)]
    if odd and (values.index(odd[0]) < 20 or len(values) >= 40):
        cause = f"row {words[0]} has {odd[0]!r} where a whole number should be"
    elif words and words[0].isdigit() and len(values) != fields:
        part = "scores" if len(values) < 20 else "percentages"
        cause = f"row {words[0]} has {len(values)} values, not {fields or 42}"
        cause += f": it is cut short in its {part}" if len(values) < (fields or 40) else ""
    else:
        cause = "this line is not a row of the matrix"
    return document.error(f"{cause}. Make or copy the file again.", _line(data, at))


_FULL_TITLE = (
    ", weighted observed percentages rounded down, information per position, "
    "and relative weight of gapless real matches to pseudocounts"
)
# Readers count on these six lines. The values are BLOSUM62's, to which PSI-BLAST rescales every matrix.
_NOMINAL_FOOTER = """
                      K         Lambda
Standard Ungapped    0.1340     0.3176
Standard Gapped      0.0410     0.2670
PSI Ungapped         0.1340     0.3176
PSI Gapped           0.0410     0.2670
"""
_CELLS = np.array([b"%4d" % value for value in range(-128, 256)])


def render(profile: Profile) -> bytes:
    """The profile as BLAST+ prints it. Scores are rounded to whole numbers."""
    if profile.sequence is None:
        raise InputError(
            f"{profile.id}: an ASCII PSSM needs the protein's residues. Give them with --sequences."
        )
    scores = profile.scores
    blocks = [np.trunc(scores + np.copysign(0.5, scores)).clip(-128, 127).astype(np.intp)]
    title, ends = TITLE.decode(), [b""] * len(profile)
    if profile.percentages is not None:
        blocks.append(profile.percentages.astype(np.intp))
        title += _FULL_TITLE
        information, weight = (
            [float("nan")] * len(profile) if track is None else track.tolist()
            for track in (profile.information, profile.relative_weight)
        )
        ends = [b"  %4.2f %4.2f" % pair for pair in zip(information, weight, strict=True)]
    if profile.origin != _ORIGIN:
        # In the title, and as one word, it disturbs no reader that counts lines or words.
        title += "; origin=" + json.dumps(recorded(profile.origin), separators=(",", ":")).replace(
            " ", "\\u0020"
        )
    cells = [_CELLS[block + 128].view("S80")[:, 0].tolist() for block in blocks]
    header = " " * 9 + "".join(f"{letter:>4}" for letter in AMINO_ACIDS * len(blocks))
    rows = b"".join(
        b"%5d %c  %s%s\n" % (number, letter, b" ".join(row), end)
        for number, (letter, end, *row) in enumerate(
            zip(profile.sequence.encode(), ends, *cells, strict=True), 1
        )
    )
    return f"\n{title}\n{header}\n".encode() + rows + _NOMINAL_FOOTER.encode()
