"""The FASTA files and tables of sequences behind an input."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pssmkit.core.errors import InputError, count_of
from pssmkit.formats import alignments, matrices
from pssmkit.formats.containers import files_of, opened
from pssmkit.formats.document import Document, PathLike, read_document, read_head
from pssmkit.formats.fasta import parse_records
from pssmkit.formats.kinds import text_kind
from pssmkit.formats.layout import has_profile_extension
from pssmkit.formats.readers import LengthWatch, reader_for
from pssmkit.options import Tables
from pssmkit.runtime.overwriting import note_input
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log

_FASTA_NAME = re.compile(r"\.(fasta|fa|faa|fas|fsa)(\.(gz|xz|bz2))?$", re.IGNORECASE)
_RECORD = re.compile(rb"[\r\n][ \t]*>[^\r\n]*+[\r\n]++[A-Za-z-]{5}")
_TABLE = re.compile(r"\.(csv|tsv|tab|txt|xlsx?|ods|parquet)(\.(gz|xz|bz2))?$", re.IGNORECASE)


def sequence_documents(input: PathLike | Document, tables: Tables = Tables()) -> Iterator[Document | None]:
    """Each file or archive member that holds sequences, and None for each that looks like a profile.

    What cannot be read is left out: it is reported when the profiles are read.
    """
    if isinstance(input, Document):
        yield from _sorted_out(input, tables, named=True)
        return
    files, in_folder = files_of(input)
    for file in files:
        try:
            reader = reader_for(read_head(file)) if not _is_archive_name(file) else None
            if file.suffix.lower() == ".npz" or reader not in (None, alignments, matrices):
                yield None
                continue
            with opened(file, LengthWatch, []) as contents:
                single = isinstance(contents, Document)
                for document in [contents] if isinstance(contents, Document) else contents:
                    yield from _sorted_out(document, tables, named=single and not in_folder)
        except InputError:
            if not file.exists():
                raise


def _is_archive_name(file: Path) -> bool:
    return bool({".tar", ".tgz", ".zip"} & {suffix.lower() for suffix in file.suffixes})


def _sorted_out(document: Document, tables: Tables, named: bool) -> Iterator[Document | None]:
    from pssmkit.formats.tables.sequences import holds_sequences

    reader = reader_for(document.head)
    if reader is alignments:
        yield None if alignments.is_declared(document) else document
    elif reader is not None and not (named and reader is matrices and holds_sequences(document, tables)):
        yield None
    elif _FASTA_NAME.search(document.name) or (named and _is_fasta(document)):
        yield document
    else:
        table = named or (_TABLE.search(document.name) and not has_profile_extension(document.name))
        if table and not text_kind(document.head) and holds_sequences(document, tables):
            yield document


def _is_fasta(document: Document) -> bool:
    """Also with a title above the first record."""
    if alignments.recognises(document.head):
        return True
    return not text_kind(document.head) and _RECORD.search(document.data, 0, 1 << 20) is not None


def read_sequences(
    documents: Iterable[Document],
    tables: Tables,
    problems: Problems,
    *,
    allow_nucleotides: bool = False,
    padding: dict[str, int] | None = None,
) -> dict[str, dict[str, str]]:
    """Each document's sequences by id. A protein that two of them give alike is only in the first.

    ``padding`` is filled with the number of '-' before each padded window.
    """
    from pssmkit.formats.tables.sequences import read_sequence_table

    found: dict[str, dict[str, str]] = {}
    first_seen: dict[str, str] = {}
    repeats = padded = 0
    for document in documents:
        note_input(document.name)
        sequences: dict[str, str] = {}
        try:
            if _is_fasta(document) or _FASTA_NAME.search(document.name):
                records = parse_records(document, problems, allow_nucleotides=allow_nucleotides)
                sequences = {record.id: record.sequence for record in records}
                if padding is not None:
                    padding |= {record.id: record.padding for record in records if record.padding}
                padded += sum(bool(record.padding or record.end_padding) for record in records)
            else:
                sequences = read_sequence_table(document, tables, problems)
        except InputError as error:
            if problems.on_error == "stop":
                raise
            problems.report(str(error))
        kept = found.setdefault(document.name, {})
        for id, letters in sequences.items():
            if id not in first_seen:
                first_seen[id], kept[id] = document.name, letters
            elif found[first_seen[id]][id] == letters:
                repeats += 1
            else:
                problems.report(
                    f"The id {id!r} has one sequence in {first_seen[id]} and another in {document.name}. "
                    "Rename or remove one."
                )
    if repeats:
        log.info(
            f"Two files give the same id and sequence for {count_of(repeats, 'protein')}; each counts once."
        )
    if padded:
        log.warning(
            f"The padding at the ends of {count_of(padded, 'sequence')} is left out of the profiles. "
            "Positions that are written out or stored count from the first residue."
        )
    return found


def sequences_at(path: PathLike, tables: Tables, problems: Problems) -> dict[str, str]:
    """What ``--sequences`` names: FASTA or a table, or a folder or archive of these."""
    source = read_document(path) if is_pipe(path) else path
    documents = list(filter(None, sequence_documents(source, tables)))
    if not documents:
        records = parse_records(read_document(source), problems, allow_nucleotides=True)
        return {record.id: record.sequence for record in records}
    found = read_sequences(documents, tables, problems, allow_nucleotides=True)
    return {id: letters for sequences in found.values() for id, letters in sequences.items()}


def is_pipe(path: PathLike) -> bool:
    """Whether it can be read only once."""
    try:
        return Path(path).is_fifo() or Path(path).is_char_device()
    except OSError:
        return False
