"""Rows without a descriptor, for a table that holds only an embedding. They need sequences, and no profile."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from pssmkit.core.alphabet import encode
from pssmkit.core.errors import InputError
from pssmkit.core.features import Features
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.extraction.embedded import Unit
from pssmkit.extraction.plan import Task, site_keys
from pssmkit.formats.alignments import is_alignment
from pssmkit.formats.document import Document, read_document
from pssmkit.formats.sequence_files import is_pipe, read_sequences, sequence_documents
from pssmkit.msa.tables import RATIOS
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems

_BLOSUM62 = np.vstack([np.round(2 * np.log2(RATIOS[:20])), np.full(20, -1)]).astype(np.int8)
_BATCH_ROWS = 10_000
_KEYS = {"protein": ("id",), "residue": ("id", "position"), "variant": ("id", "position", "mutation")}


def unsearched(inputs: Sequence[Any], tables: Tables, problems: Problems) -> tuple[list[Any], dict[str, int]]:
    """The inputs, with rows of BLOSUM62 in place of those that hold only sequences; and any windows' padding."""
    sources = [
        read_document(each) if isinstance(each, str | os.PathLike) and is_pipe(each) else each
        for each in inputs
    ]
    documents = [_only_sequences(source, tables) for source in sources]
    padding: dict[str, int] = {}
    found = read_sequences(chain.from_iterable(documents), tables, problems, padding=padding)
    return [
        unsearched_profiles({id: letters for each in own for id, letters in found.pop(each.name, {}).items()})
        if own
        else source
        for source, own in zip(sources, documents, strict=True)
    ], padding


def _only_sequences(source: Any, tables: Tables) -> list[Document]:
    """Its files of sequences; none if it has a profile or an alignment."""
    documents = []
    for document in (
        sequence_documents(source, tables) if isinstance(source, str | os.PathLike | Document) else ()
    ):
        if document is None or is_alignment(document):
            return []
        documents.append(document)
    return sorted(documents, key=lambda document: document.name)


def unsearched_profiles(sequences: dict[str, str]) -> ProfileSet:
    ids = list(sequences)
    return ProfileSet.lazy(ids, lambda position: blosum_profile(ids[position], sequences[ids[position]]))


def blosum_profile(id: str, sequence: str) -> Profile:
    """What the sequence says alone: each residue's row of BLOSUM62."""
    return Profile(_BLOSUM62[encode(sequence)], id=id, sequence=sequence)


def key_batches(tasks: Iterable[Task], unit: Unit, problems: Problems) -> Iterator[Features]:
    """Only the key columns, in at least one batch."""
    keys: dict[str, list[Any]] = {name: [] for name in _KEYS[unit]}
    for profile, sites in tasks:
        if len(keys["id"]) >= _BATCH_ROWS and (sites is None or len(sites)):
            yield Features(keys, [], np.empty((len(keys["id"]), 0)))
            keys = {name: [] for name in keys}
        if unit == "protein":
            keys["id"].append(profile.id)
            continue
        sites = np.arange(len(profile))[:, None] if sites is None else sites
        kind = "mutation" if unit == "variant" else "residue"
        for column, cells in zip(keys.values(), site_keys(profile, sites, kind), strict=True):
            column += cells
    if problems.messages and not keys["id"]:
        raise InputError("Every protein was skipped, so there is no table.")
    yield Features(keys, [], np.empty((len(keys["id"]), 0)))
