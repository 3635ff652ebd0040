"""Multiple alignments: A3M, aligned FASTA, Stockholm and Clustal. The first sequence is the protein."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from pssmkit.core.limits import MAX_PROTEIN_LENGTH
from pssmkit.core.profile import Origin, Profile
from pssmkit.formats.document import Document
from pssmkit.formats.fasta import records
from pssmkit.formats.scores import numbered
from pssmkit.msa.cells import ABSENT, GAP, LETTERS, encode, mark_unaligned
from pssmkit.msa.pssm import Estimate

MAX_ROWS = 100_000  # PSI-BLAST's method compares every pair of rows; ColabFold writes up to about 30,000

_STOCKHOLM = re.compile(rb"\s*# ?STOCKHOLM")
_CLUSTAL = re.compile(rb"\s*(?:CLUSTAL|(?:MUSCLE|PROBCONS|MSAPROBS|Kalign)\b.*alignment)")
_FASTA = re.compile(rb"(?:\s*+[#;].*+)*+\s*+>")
_COLABFOLD = re.compile(r"\s*#(\d{1,9}(?:,\d{1,9})*)\s+[\d,]+\s*\n")
_EXTENSION = re.compile(r"\.(a[23]m|afa|aln|msa)(?:\.(?:txt|fa|fasta))?(?:\.(?:gz|xz|bz2))?$", re.IGNORECASE)
_ANNOTATION = re.compile(r"(?:ss|sa)_(?:pred|conf|dssp)|Consensus|\S+_consensus")  # HH-suite's extra records
_COMMENT = re.compile(r"^[;#].*$", re.MULTILINE)
_TIDY = str.maketrans("~", "-", " \t\n\xa0")
_NO_INSERTIONS = str.maketrans("", "", ascii_lowercase + ".")
_ODD = re.compile(r"[^A-Za-z.-]")
_INNER_GAP = re.compile(r"[A-Za-z][.-]++[A-Za-z]")
_SEARCH = "To make a profile of each protein, add --db DATABASE or run `pssmkit build`."


class Row(NamedTuple):
    line: int
    name: str
    text: str


@dataclass
class Alignment:
    format: str
    rows: list[Row]
    chains: list[int] = field(default_factory=list)
    """The lengths of the proteins that ColabFold laid side by side."""


def recognises(head: bytes) -> bool:
    head = head.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n")
    return any(pattern.match(head) for pattern in (_STOCKHOLM, _CLUSTAL, _FASTA))


def is_alignment(document: Document) -> bool:
    """Whether the file is an alignment, rather than sequences to search with.

    Equal lengths prove nothing, nor do gaps at the ends: peptide windows have both. So FASTA counts as
    aligned only if its extension or ColabFold's first line says so, if a gap interrupts a sequence,
    or if its rows match the first in length once A3M's insertions are dropped.
    """
    if not recognises(document.data[:4096]):
        return False
    return is_declared(document) or any(map(_looks_aligned, _fasta_alignments(document, document.text())))


def is_declared(document: Document) -> bool:
    """Whether the file's format, extension or first line says that it is an alignment."""
    top = document.head.decode("latin-1").replace("\r", "\n")
    return bool(_block_format(document) or _EXTENSION.search(document.name) or _COLABFOLD.match(top))


def is_undeclared(document: Document) -> bool:
    return recognises(document.head) and not is_declared(document)


def _looks_aligned(alignment: Alignment) -> bool:
    if len(alignment.rows) == 1 or _misfit(alignment):
        return False
    has_insertions = alignment.format == "a3m" and alignment.rows[0].text.isupper()
    return has_insertions or any(_INNER_GAP.search(row.text) for row in alignment.rows)


def read(document: Document) -> Iterator[Profile]:
    found = list(cell_matrices(document))
    names = [name for name, _, _ in found]
    if len(found) == 1 or len(set(names)) < len(names) or any(name.isdigit() for name in names):
        names = numbered(document, len(found))
    for id, (_, format, cells) in zip(names, found, strict=True):
        sequence = "".join(LETTERS[code] for code in cells[0].tolist())
        if len(sequence) >= 20 and len(set(sequence)) >= 3 and set(sequence) <= set("ACGTUN"):
            raise document.error("it aligns DNA or RNA, not proteins. Align the translated sequences.")
        hits = cells[1:]
        mark_unaligned(hits)
        yield Estimate(sequence, hits[(hits != ABSENT).any(axis=1)]).profile(id, Origin(format=format))


def cell_matrices(document: Document) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each protein's name, the format, and the cells in the columns where that protein has a residue."""
    if format := _block_format(document):
        alignments = list(_block_alignments(document, format))
    else:
        alignments = _fasta_alignments(document, document.text())
    if not alignments:
        raise document.error("it holds no sequence. Make or copy the file again.")
    if len(alignments) == 1 and len(alignments[0].rows) == 1 and not is_declared(document):
        raise document.error(f"it is a single FASTA sequence, not a profile or an alignment. {_SEARCH}")
    if not is_alignment(document):
        if all(_misfit(alignment) is None for alignment in alignments):
            raise document.error(
                f"it is FASTA whose sequences have one length, with nothing to show that they are aligned. "
                f"{_SEARCH} If they are one alignment, give the file the extension .afa or .a3m."
            )
        raise document.error(f"it is FASTA with sequences of different lengths, not an alignment. {_SEARCH}")
    for alignment in alignments:
        cells = _cells(document, alignment)
        lengths = alignment.chains or [cells.shape[1]]
        if sum(lengths) != cells.shape[1]:
            raise document.error(
                f"its first line promises {sum(lengths)} residues, but the first sequence has "
                f"{cells.shape[1]}. Correct or remove that line."
            )
        for start, end in pairwise([0, *accumulate(lengths)]):
            yield alignment.rows[0].name, alignment.format, cells[:, start:end]


def _block_format(document: Document) -> str | None:
    head = document.data[:4096].removeprefix(b"\xef\xbb\xbf")
    return "stockholm" if _STOCKHOLM.match(head) else "clustal" if _CLUSTAL.match(head) else None


def _block_alignments(document: Document, format: str) -> Iterator[Alignment]:
    """Formats whose lines hold a name and a piece of its row, in blocks."""
    pieces: dict[tuple[str, int], list[str]] = defaultdict(list)
    first_lines: dict[tuple[str, int], int] = {}
    in_block: Counter[str] = Counter()  # Clustal shortens names, so one block may repeat a name
    lines = [*document.text().split("\n"), "//" if format == "clustal" else ""]
    title = next(number for number, line in enumerate(lines, 1) if line.strip())
    for number, line in enumerate(lines[title:], title + 1):
        words = line.split()
        if words == ["//"]:
            rows = [Row(first_lines[key], key[0], "".join(pieces[key]).translate(_TIDY)) for key in pieces]
            if rows:
                yield Alignment(format, rows)
            pieces.clear()
            first_lines.clear()
            in_block.clear()
        elif not line.strip(" \t*:."):
            in_block.clear()
        elif not line.startswith("#"):
            if len(words) != 2 and not (len(words) == 3 and words[2].isdigit()):
                raise document.error("expected a name and its residues. Make or copy the file again.", number)
            key = (words[0], in_block[words[0]])
            in_block[words[0]] += 1
            first_lines.setdefault(key, number)
            pieces[key].append(words[1])
    if pieces:
        raise document.error("it ends before the closing '//', so it is cut short. Make or copy it again.")


def _fasta_alignments(document: Document, text: str) -> list[Alignment]:
    """MMseqs2 ends each alignment with a NUL. ColabFold joins those of one protein, which are one again."""
    colabfold = _COLABFOLD.match(text)
    extension = _EXTENSION.search(document.name)
    says_a3m = bool(colabfold or (extension and extension[1].lower() == "a3m"))
    groups: list[list[Row]] = []
    lines_before = 0
    for part in text.split("\0"):
        named = ((line, (header.split() or ["?"])[0], body) for line, header, body in records(part))
        rows = [
            Row(lines_before + line, name, _COMMENT.sub("", body).translate(_TIDY))
            for line, name, body in named
        ]
        while len(rows) > 1 and _ANNOTATION.fullmatch(rows[0].name):
            del rows[0]
        rows = [row for row in rows if not row.name.startswith(("ss_pred", "ss_conf", "ss_dssp", "sa_dssp"))]
        if rows and groups and (colabfold or rows[0][1:] == groups[-1][0][1:]):
            groups[-1] += rows
        elif rows:
            groups.append(rows)
        lines_before += part.count("\n")
    chains = [int(length) for length in colabfold[1].split(",")] if colabfold else []
    return [Alignment(_fasta_format(rows, says_a3m), rows, chains) for rows in groups]


def _fasta_format(rows: list[Row], says_a3m: bool) -> str:
    """Lower case means insertions in A3M, but is only a style in aligned FASTA."""
    fits_a3m = rows[0].text.translate(_NO_INSERTIONS).strip("-") and _misfit(Alignment("a3m", rows)) is None
    if _misfit(Alignment("aligned_fasta", rows)) is None:
        return "a3m" if says_a3m and fits_a3m else "aligned_fasta"
    return "a3m" if says_a3m or fits_a3m else "aligned_fasta"


def _columns(alignment: Alignment) -> Iterator[str]:
    texts = (row.text for row in alignment.rows)
    return (text.translate(_NO_INSERTIONS) for text in texts) if alignment.format == "a3m" else texts


def _misfit(alignment: Alignment) -> tuple[Row, int, int] | None:
    """The first row whose number of columns differs from the first's, and both numbers."""
    widths = map(len, _columns(alignment))
    expected = next(widths)
    pairs = zip(alignment.rows[1:], widths, strict=True)
    return next(((row, width, expected) for row, width in pairs if width != expected), None)


def _cells(document: Document, alignment: Alignment) -> np.ndarray:
    rows = alignment.rows = [row._replace(text=row.text.replace("*", "-")) for row in alignment.rows]
    if len(rows) > MAX_ROWS:
        raise document.error(
            f"it has {len(rows):,} sequences, past the limit of {MAX_ROWS:,}. Thin it, as hhfilter does."
        )
    for row in rows:
        if odd := _ODD.search(row.text):
            raise document.error(
                f"{row.name} has {odd[0]!r}, neither a residue nor a gap. Remove it.", row.line
            )
    if misfit := _misfit(alignment):
        row, width, expected = misfit
        raise document.error(
            f"{row.name} has {width} columns where the first sequence has {expected}, so the file is cut "
            f"short or not an alignment. {_SEARCH}",
            row.line,
        )
    residues = re.sub(r"[.-]", "", rows[0].text)
    if not 0 < len(residues) <= MAX_PROTEIN_LENGTH:
        raise document.error(
            f"the first sequence has {len(residues):,} residues; it needs 1 to {MAX_PROTEIN_LENGTH:,}. "
            "Put the protein of interest first.",
            rows[0].line,
        )
    aligned = encode("".join(_columns(alignment))).reshape(len(rows), -1)
    # A3M may write some of the protein's own residues as insertions. Nothing is aligned to those.
    has_column = [alignment.format != "a3m" or letter.isupper() for letter in residues]
    cells = np.full((len(rows), len(residues)), GAP, np.uint8)
    cells[:, has_column] = aligned[:, aligned[0] != GAP]
    cells[0] = encode(residues)
    return cells
