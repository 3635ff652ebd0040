"""INPUT, as every command takes it."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pssmkit.core.errors import InputError
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.core.shards import shard_slice
from pssmkit.formats import alignments
from pssmkit.formats.document import Document, PathLike, read_document
from pssmkit.formats.inputs import ProfileStream
from pssmkit.formats.sequence_files import is_pipe, read_sequences, sequence_documents
from pssmkit.formats.shard_records import checksum
from pssmkit.options import Search, Tables
from pssmkit.options.profiles import FromFiles
from pssmkit.options.requests import Request
from pssmkit.runtime.overwriting import note_input
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log


def is_fasta(input: PathLike, tables: Tables = Tables()) -> bool:
    """Whether the input holds sequences, as FASTA or in a table, and no profile or alignment."""
    found = False
    try:
        for document in [] if is_pipe(input) else sequence_documents(input, tables):
            if document is None or alignments.is_alignment(document):
                return False
            found = True
    except InputError:  # said when the input is read
        pass
    return found


def needs_search(inputs: Sequence[PathLike], tables: Tables, *, asked: bool) -> bool:
    """Whether there are sequences to search. Those beside profiles count only where --db has ``asked`` for it."""
    if asked:
        return any(is_pipe(input) or any(sequence_documents(input, tables)) for input in inputs)
    return any(is_fasta(input, tables) for input in inputs)


def load_profiles(request: FromFiles) -> ProfileSet:
    """All the proteins of the request's inputs."""
    return Proteins(request.profiles, request).collect()


class Proteins:
    """The inputs, with their sequences read and checked but not yet searched. Take them once."""

    def __init__(
        self,
        inputs: Sequence[PathLike],
        request: Request,
        problems: Problems | None = None,
        search: Search | None = None,
    ) -> None:
        """``search`` replaces the request's."""
        search, problems = search or request, problems or Problems(request.on_error)
        self._request, self._search = request, search
        given: Sequence[PathLike | Document] = inputs
        found: dict[str, dict[str, str]] = {}
        self.padding: dict[str, int] = {}
        if search.db is not None:
            given = [read_document(each) if _is_path(each) and is_pipe(each) else each for each in inputs]
            files = [each for each in given if _is_path(each) or isinstance(each, Document)]
            found = _sequences_in(files, search.db, request, problems, self.padding)
        self._sequences = {id: letters for part in found.values() for id, letters in part.items()}
        self._searched = ProfileSet()
        built = {name: self._once_searched(list(part)) for name, part in found.items()}
        self._stream = ProfileStream(given, problems, built)

    def stream(self) -> ProfileSet | ProfileStream:
        """The profiles, read file by file unless the options need them all at once."""
        if self._request.sequences or self._request.ranges:
            return self.collect()
        self._run_search(self._sequences)
        return self._stream

    def collect(self, shard: str | None = None) -> ProfileSet:
        """All the profiles, or one shard of them. Other shards' sequences are not searched."""
        listed = self.outline()
        return self.complete(listed if shard is None else listed[shard_slice(shard, len(listed))])

    def outline(self) -> ProfileSet:
        """All the proteins, to read tables against. Until ``complete`` searches a sequence, its scores are zeros."""
        self._waiting = self._sequences
        if self._request.sequences or self._request.ranges:
            self._run_search(self._sequences)
            self._waiting = {}
        profiles = self._stream.collect(self._request.sequences, self._request.ranges, self._request)
        self._all, ids = profiles, profiles.ids
        outline = ProfileSet.lazy(
            ids, lambda k: _blank(ids[k], self._waiting[ids[k]]) if ids[k] in self._waiting else profiles[k]
        )
        outline.padding = profiles.padding = self.padding
        return outline

    def complete(self, chosen: ProfileSet) -> ProfileSet:
        """The profiles of some proteins of the outline, in place of any that were taken before."""
        self._run_search({id: self._waiting[id] for id in chosen.ids if id in self._waiting})
        position = {id: k for k, id in enumerate(self._all.ids)}
        return self._all[[position[id] for id in chosen.ids]]

    def identity(self) -> list[object]:
        """After ``outline``: what all the shards of a job have in common, wherever their files lie."""
        files = [*self._stream.files, *filter(None, (self._request.sequences, self._request.ranges))]
        identity: list[object] = [self._all.ids, *(checksum(file) for file in files if Path(file).is_file())]
        if self._sequences:
            from pssmkit.search.build import origin_of

            identity += [*self._sequences.values(), origin_of(self._search)]
        return identity

    def _once_searched(self, ids: list[str]) -> ProfileSet:
        return ProfileSet.lazy(ids, lambda position: self._searched[ids[position]])

    def _run_search(self, sequences: dict[str, str]) -> None:
        if sequences:
            from pssmkit.search.build import search_with

            self._searched = search_with(sequences, self._search, self._request.compute)


def _blank(id: str, sequence: str) -> Profile:
    zeros = np.zeros((len(sequence), 20), np.int8)
    return Profile(zeros, id=id, sequence=sequence, percentages=zeros)


def _is_path(input: object) -> bool:
    """Python callers may give profiles among the paths."""
    return isinstance(input, str | os.PathLike)


def _sequences_in(
    inputs: Sequence[PathLike | Document],
    db: Path,
    tables: Tables,
    problems: Problems,
    padding: dict[str, int],
) -> dict[str, dict[str, str]]:
    """The sequences by id, for each file or archive member that has some."""
    from pssmkit.search.sources import locate

    by_input = [(input, list(filter(None, sequence_documents(input, tables)))) for input in inputs]
    if not any(documents for _, documents in by_input):
        log.warning("--db is not used, as no input holds sequences.")
        return {}
    database = locate(db)
    for file in database.files():
        note_input(file)
    # The database may lie in the folder that is INPUT, and is then not among its proteins.
    home = database.path.resolve()
    left_out = {
        document.name
        for input, documents in by_input
        for document in documents
        if len(documents) > 1 and Path(document.name).resolve() == home
    }
    wanted = [d for _, documents in by_input for d in sorted(documents, key=lambda d: d.name)]
    found = read_sequences((d for d in wanted if d.name not in left_out), tables, problems, padding=padding)
    return found | {name: {} for name in left_out}
