"""Protein sequences in FASTA, with the habits of the programs and papers that write it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pssmkit.core.errors import InputError, some
from pssmkit.core.limits import MAX_PROTEIN_LENGTH
from pssmkit.formats.document import Document, PathLike, read_document
from pssmkit.formats.kinds import binary_kind, text_kind
from pssmkit.formats.label_lines import has_label_lines, split_labels
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log

_HEADER = re.compile(r"^[ \t]*>(.*)$", re.MULTILINE)
_COMMENT = re.compile(r"^[;#].*$|^\[success\]$|\0", re.MULTILINE)  # BioMart's and MMseqs2's end marks, too
_LAYOUT = str.maketrans("", "", " \t\n\xa0" + "0123456789")  # numbered lines, as GenBank prints them
_PADDING = "-_*"
_NOT_A_RESIDUE = re.compile(r"[^A-Za-z]")
_NUCLEOTIDES = re.compile(r"[ACGTUN]+")
_AMBIGUOUS_NUCLEOTIDES = re.compile(r"[ACGTUNRYKMSWBDHVIX]{20,}")
_PIR = re.compile(r"[PF]1;")
_NOT_A_PROTEIN = re.compile(r"\bmol:(?:na|dna|rna)\b|:(?:secstr|disorder)$")  # in the PDB's own files
_PLACEHOLDER = re.compile(
    r"(?:None|null|NULL|nan|NaN|N/A|Error\b.*)$|(?i:(?:\w+ ){0,8}(?:unavailable|available|annotated|found)\b)"
)
_THREE_LETTER_CODES = re.compile(
    r"(?:(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val)[ -]?){3}"
    r"|(?i:(?:(?:ALA|ARG|ASN|ASP|CYS|GLN|GLU|GLY|HIS|ILE|LEU|LYS|MET|PHE|PRO|SER|THR|TRP|TYR|VAL)[ -]){4})"
)


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    id: str
    """The header's first word."""
    header: str
    sequence: str
    """Upper case, without padding or a final stop."""
    residue_labels: str | None = None
    """The third line of three-line FASTA: one character for each residue of ``sequence``."""
    padding: int = 0
    """The number of '-' before a padded window. Position p as written is p - padding in ``sequence``."""
    end_padding: int = 0

    @property
    def centre(self) -> int:
        """Where the middle of the window as written is in ``sequence``, counted from 1."""
        return (self.padding + len(self.sequence) + self.end_padding) // 2 + 1 - self.padding


def records(text: str) -> Iterator[tuple[int, str, str]]:
    """Each record's line number, header and unprocessed body."""
    line = 1
    before, *parts = _HEADER.split(text)
    for header, body in zip(parts[::2], parts[1::2], strict=True):
        line += before.count("\n")
        yield line, header.strip(), body
        before = body


def read_fasta(path: PathLike, *, allow_nucleotides: bool = False) -> dict[str, str]:
    """Upper-case sequences by id, in the file's order. The id is the header's first word."""
    return parse_fasta(read_document(path), allow_nucleotides=allow_nucleotides)


def parse_fasta(document: Document, *, allow_nucleotides: bool = False) -> dict[str, str]:
    found = parse_records(document, allow_nucleotides=allow_nucleotides)
    return {record.id: record.sequence for record in found}


def parse_records(
    document: Document, problems: Problems | None = None, *, allow_nucleotides: bool = False
) -> list[Record]:
    """The proteins in the file's order. A record that cannot be used goes to ``problems``, or is an error."""

    def refuse(error: InputError) -> None:
        if problems is None:
            raise error
        problems.report(str(error))

    text = document.text()
    entries = [(line, header, _lines(header, body)) for line, header, body in records(text)]
    if not entries:
        raise document.error(
            text_kind(document.head)
            or binary_kind(document.head)
            or "it holds no FASTA record. Each protein needs a '>name' line, then its residues."
        )
    if re.search(r"^[A-Z]{20,}\s*$", text[: text.index(">")], re.MULTILINE):
        raise document.error("residues come before the first '>name' line. Give that protein a name.")
    if labelled := has_label_lines([lines for _, _, lines in entries]):
        log.info(f"{document.name}: the line after each sequence holds a label per residue.")
    found: dict[str, Record] = {}
    for line, header, lines in entries:
        try:
            if not header:
                raise InputError("this record has no name. Write one after the '>'.")
            if not allow_nucleotides and (sign := _NOT_A_PROTEIN.search(header)):
                raise InputError(f"{header.split()[0]} is no protein, as {sign[0]!r} says. Remove it.")
            record = _record(line, header, lines, labelled)
            if record.id in found:
                raise InputError(
                    f"the id {record.id!r} is used twice. An id is the header up to its first space; rename one."
                )
            found[record.id] = record
        except InputError as error:
            refuse(document.error(str(error), line))
    if not allow_nucleotides and (genes := [id for id in found if is_nucleic(found[id].sequence)]):
        for listed in genes if problems and problems.on_error != "stop" else [some(genes)]:
            refuse(document.error(f"{listed}: DNA or RNA, not protein. Translate or remove each of these."))
            del found[listed]
    if not allow_nucleotides and (odd := [id for id in found if _NUCLEOTIDES.fullmatch(found[id].sequence)]):
        log.warning(f"{document.name}: {some(odd)}: only the letters ACGTUN; taken as protein.")
    return list(found.values())


def is_nucleic(letters: str) -> bool:
    """A short peptide can be spelled with these letters by chance; twenty residues with three of them cannot."""
    if not _AMBIGUOUS_NUCLEOTIDES.fullmatch(letters):
        return False
    if _NUCLEOTIDES.fullmatch(letters):
        return len(set(letters)) >= 3
    bases = [letters.count(base) for base in "ACG"] + [letters.count("T") + letters.count("U")]
    return sum(bases) + letters.count("N") >= 0.9 * len(letters) and min(bases) >= 0.05 * len(letters)


def _lines(header: str, body: str) -> list[str]:
    lines = _COMMENT.sub("", body).split("\n")
    if _PIR.match(header) and body.rstrip().endswith("*"):
        del lines[:2]  # a line of description
    return list(filter(None, map(str.strip, lines)))


def _record(line: int, header: str, lines: list[str], labelled: bool) -> Record:
    id = header.split()[0]
    if lines and _PLACEHOLDER.match(lines[0]):
        raise InputError(f"{id} has {lines[0][:40]!r} in place of residues. Add them or remove the record.")
    if lines and _THREE_LETTER_CODES.match(lines[0]):
        raise InputError(f"{id} is written in three-letter codes. Write one letter for each residue.")
    written, labels = "".join(lines), None
    if labelled and len(lines) > 1:
        if not (parts := split_labels(lines)):
            raise InputError(
                f"{id} has {len(lines[0])} residues, but {len(lines[1])} characters in its line of labels. "
                "Give one label for each residue."
            )
        written, labels = parts
    written = written.translate(_LAYOUT).removesuffix(".")  # gffread's stop sign
    if not written.endswith("**"):
        written = written.removesuffix("*")
    padding = len(written) - len(written.lstrip(_PADDING))
    letters = written.strip(_PADDING)
    if not letters:
        raise InputError(f"{id} has no residues. Add them or remove the record.")
    if odd := _NOT_A_RESIDUE.search(letters):
        remedy = {
            "-": "Remove the gaps or, if the file is one alignment, give it the extension .afa.",
            "*": "That is a stop: end the protein there, or write X for an unknown residue.",
            ".": "That is a stop or a gap: end the protein there, or remove it.",
        }.get(odd[0], "Remove it, or write X for an unknown residue.")
        raise InputError(f"{id} has {odd[0]!r} at position {padding + odd.end()}. {remedy}")
    if len(letters) > MAX_PROTEIN_LENGTH:
        raise InputError(
            f"{id} has {len(letters):,} residues, past the limit of {MAX_PROTEIN_LENGTH:,}. Split it."
        )
    end = padding + len(letters)
    return Record(
        line, id, header, letters.upper(), labels and labels[padding:end], padding, len(written) - end
    )
