"""Choosing a document's reader by its contents."""

import re
from types import ModuleType

from pssmkit.core.errors import InputError
from pssmkit.core.limits import MAX_PROTEIN_LENGTH
from pssmkit.core.profile import Profile
from pssmkit.formats import (
    alignments,
    arrays,
    asn1,
    hhm,
    hmmer,
    matrices,
    mmseqs_pssm,
    mtx,
    psiblast_ascii,
    store,
)
from pssmkit.formats.document import HEAD_BYTES, Document
from pssmkit.formats.kinds import binary_kind, text_kind

# Each has recognises(head) and read(document). Those with the surest signs come first.
_SIGNED = (store, arrays, asn1, hmmer, hhm, mmseqs_pssm)
_UNSIGNED = (psiblast_ascii, mtx, alignments, matrices)

_BOUNDARIES = (b"Last position", b"Lambda", b"Pos", b"\n//")  # between the matrices of one file
_MOST_LINES = 3 * MAX_PROTEIN_LENGTH + 10_000  # HMMs take three lines for a residue
_LONGEST_LINE = 30 * MAX_PROTEIN_LENGTH  # a row of a 20 x L matrix


class NotAProfile(InputError):
    """A file of some other kind, as opposed to a damaged profile."""


def reader_for(head: bytes) -> ModuleType | None:
    if reader := next((reader for reader in _SIGNED if reader.recognises(head)), None):
        return reader
    if psiblast_ascii.TITLE not in head[:100] and text_kind(head):
        return None
    return next((reader for reader in _UNSIGNED if reader.recognises(head)), None)


def read_profiles_in(document: Document) -> list[Profile]:
    reader = reader_for(document.head)
    if reader is None:
        raise NotAProfile(f"{document.name}: {_why_not(document.head)}")
    try:
        return list(reader.read(document))
    except InputError as error:
        if reader is alignments and not alignments.is_alignment(document):
            raise NotAProfile(str(error)) from error
        raise


def _why_not(head: bytes) -> str:
    if not head.strip():
        return "it is empty. psiblast writes no matrix for a protein without hits; `pssmkit build` does."
    if kind := text_kind(head) or binary_kind(head):
        return kind
    if re.fullmatch(rb"(?:[A-Za-z*-]{5,}+\s*+)+", head.strip()):
        return (
            "it holds sequences without names, as PSICOV's alignments do. Put a '>name' line before each; "
            "then give an alignment the extension .afa, or give proteins together with --db DATABASE."
        )
    if re.search(rb"\b[ACDEFGHIKLMNPQRSTVWY]{20}", head):
        return "it holds sequences, not profiles. To make a profile of each, add --db DATABASE."
    return (
        "it is in no format of profile or alignment that pssmkit knows. "
        "Make a profile with `pssmkit build` or psiblast -out_ascii_pssm."
    )


class LengthWatch:
    """Sees a file's chunks as they are read, and refuses a matrix that outgrows the longest protein."""

    def __init__(self, name: str, first_chunk: bytes) -> None:
        self.document = Document(name, first_chunk[:HEAD_BYTES])
        self.reader = reader_for(self.document.head)
        self.lines = self.line_bytes = 0
        if self.reader is arrays and arrays.promised_values(self.document) > 20 * MAX_PROTEIN_LENGTH:
            raise self._refusal()

    def __call__(self, chunk: bytes) -> None:
        if self.reader in (None, store, arrays, asn1):
            return
        marks = (b"\n>", b"\n\n", b"\n\r\n") if self.reader is alignments else _BOUNDARIES
        boundary = max(map(chunk.rfind, marks))
        lines = max(chunk.count(end, max(boundary, 0)) for end in (b"\n", b"\r"))
        self.lines = lines + (self.lines if boundary < 0 else 0)
        self.line_bytes = 0 if lines or boundary >= 0 else self.line_bytes + len(chunk)
        if self.lines > _MOST_LINES or self.line_bytes > _LONGEST_LINE:
            raise self._refusal()

    def _refusal(self) -> InputError:
        return self.document.error(
            f"it is longer than the limit of {MAX_PROTEIN_LENGTH:,} residues. Save one protein to a matrix."
        )
