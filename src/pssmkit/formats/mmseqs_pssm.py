"""The output of ``mmseqs profile2pssm``: alphabetical columns, a consensus, and many profiles per file."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pssmkit.core.alphabet import ALPHABETICAL, column_order
from pssmkit.core.profile import Origin, Profile
from pssmkit.formats.document import Document, read_document
from pssmkit.formats.scores import number_rows

_ORIGIN = Origin(format="mmseqs_pssm")
_TITLE = "Query profile of sequence "
_ROW = np.dtype([("position", np.int32), ("letter", "S1"), ("scores", np.int16, 20)])


def recognises(head: bytes) -> bool:
    return re.match(rb"\s*(Query profile of sequence \d+\s+)?Pos\s+Cns\s", head) is not None


def read(document: Document) -> Iterator[Profile]:
    before, *blocks = document.text().replace("\0", "").split("Pos")
    line = 1
    for number, block in enumerate(blocks):
        line += before.count("\n")
        key = before.partition(_TITLE)[2].strip() or number
        header, *lines = block.partition(_TITLE)[0].rstrip().split("\n")
        columns = "".join(header.split()[1:])
        if "".join(sorted(columns)) != ALPHABETICAL:
            raise document.error("the header does not name the 20 amino acids. Make the file again.", line)
        rows = number_rows(document, lines, line + 1, dtype=_ROW, ndmin=1)
        if (gaps := np.flatnonzero(np.diff(rows["position"]) != 1)).size:
            raise document.error("a row is missing here. Make or copy the file again.", line + 2 + gaps[0])
        yield document.profile(
            rows["scores"][:, column_order(columns)],
            id=document.id if len(blocks) == 1 else f"{document.id}_{key}",
            consensus=rows["letter"].tobytes().decode("latin-1"),
            origin=_ORIGIN,
        )
        before = block


def names_beside(path: Path, profiles: Sequence[Profile]) -> dict[str, str]:
    """The names of a file's profiles, by id, from the .lookup file of the same name: createdb shuffles its keys."""
    if not isinstance(profiles, list) or len(profiles) < 2 or profiles[0].origin != _ORIGIN:
        return {}
    lookup = path.with_name(f"{path.name.partition('.')[0]}.lookup")
    if not lookup.is_file():
        return {}
    names = dict(re.findall(r"^(\d+)\t([^\t\n]+)", read_document(lookup).text(), re.MULTILINE))
    return {p.id: names[key] for p in profiles if (key := p.id.rpartition("_")[2]) in names}
