"""INPUT, as every command takes it."""

from collections.abc import Sequence
from pathlib import Path

from pssmkit.core.errors import InputError
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats import alignments
from pssmkit.formats.containers import files_of
from pssmkit.formats.document import PathLike, read_document, read_head
from pssmkit.formats.fasta import read_fasta
from pssmkit.formats.inputs import Input, ProfileStream
from pssmkit.options import Compute, Search, Source
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log


def is_fasta(input: PathLike) -> bool:
    """Whether the input is one file of sequences that are not an alignment."""
    return (
        Path(input).is_file()
        and alignments.recognises(read_head(input))
        and not alignments.is_alignment(read_document(input))
    )


def load_profiles(inputs: Sequence[PathLike], source: Source, search: Search, compute: Compute) -> ProfileSet:
    """All the proteins of the inputs."""
    stream = _stream(inputs, search, compute, Problems(source.on_error))
    return stream.collect(source.sequences, source.ranges)


def stream_profiles(
    inputs: Sequence[PathLike], source: Source, search: Search, compute: Compute, problems: Problems
) -> ProfileSet | ProfileStream:
    """The same proteins, read file by file unless the options need them all at once."""
    stream = _stream(inputs, search, compute, problems)
    return stream.collect(source.sequences, source.ranges) if source.sequences or source.ranges else stream


def _stream(
    inputs: Sequence[PathLike], search: Search, compute: Compute, problems: Problems
) -> ProfileStream:
    if search.db is None:
        return ProfileStream(inputs, problems)
    # Each input stands for itself, unless it holds FASTA files: then each of its files does.
    parts: list[PathLike | dict[str, str]] = []
    for input in inputs:
        files = {file: is_fasta(file) for file in files_of(input)[0]}
        in_place = [read_fasta(file) if fasta else file for file, fasta in files.items()]
        parts += in_place if any(files.values()) else [input]
    built = _build([part for part in parts if isinstance(part, dict)], search, compute)
    sources: list[Input] = [built[list(part)] if isinstance(part, dict) else part for part in parts]
    return ProfileStream(sources, problems)


def _build(files: list[dict[str, str]], search: Search, compute: Compute) -> ProfileSet:
    """One search for the sequences of all the files."""
    sequences: dict[str, str] = {}
    for records in files:
        if repeated := sorted(records.keys() & sequences.keys()):
            raise InputError(f"The id {repeated[0]!r} is in two FASTA files. Rename or remove one.")
        sequences |= records
    if not sequences:
        log.warning("--db is not used, as no input is a FASTA file.")
        return ProfileSet()
    from pssmkit.search.build import search_with

    return search_with(sequences, search, compute)
