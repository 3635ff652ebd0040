"""HMMER3's text profile HMMs. Their nodes follow a consensus, not a query.

They are parsed here because HMMER's own parser, in C, crashes on some damaged files.
"""

import re
from collections.abc import Iterator

import numpy as np

from pssmkit.core.alphabet import ALPHABETICAL, AMINO_ACIDS, column_order
from pssmkit.core.profile import Origin, Profile
from pssmkit.formats.document import Document
from pssmkit.formats.scores import log_odds, number_rows

_ORIGIN = Origin(format="hmmer3")
_ORDER = column_order(ALPHABETICAL)
# HMMER's null model, in its single precision.
_BACKGROUND = np.array([
    0.0787945, 0.01516, 0.0535222, 0.0668298, 0.0397062, 0.0695071, 0.0229198, 0.0590092, 0.0594422, 0.0963728,
    0.0237718, 0.0414386, 0.0482904, 0.0395639, 0.0540978, 0.0683364, 0.0540687, 0.0673417, 0.0114135, 0.0304133,
], np.float32)[_ORDER].astype(np.float64)  # fmt: skip
_TAG = re.compile(r"^(NAME|LENG|ALPH|CONS) +(\S+)", re.MULTILINE)
_DAMAGED = "the model is damaged or cut short. Make or copy it again."


def recognises(head: bytes) -> bool:
    return head.startswith(b"HMMER3/")


def read(document: Document) -> Iterator[Profile]:
    *records, rest = document.text().split("\n//")
    if rest.strip():
        raise document.error(_DAMAGED)
    for record in records:
        yield _profile(document, record, named=len(records) > 1)


def _profile(document: Document, record: str, named: bool) -> Profile:
    top, _, body = record.partition("\nHMM ")
    tags = dict(_TAG.findall(top))
    if tags.get("ALPH", "").lower() in ("dna", "rna"):
        raise document.error("it is a nucleotide HMM. Run hmmbuild --amino on a protein alignment.")
    # Two lines of column names, perhaps the composition, two lines for the start, and three for each node.
    lines = [line for line in body.split("\n") if line.strip()]
    nodes = lines[5 if "COMPO" in "".join(lines[2:3]) else 4 :]
    if (
        "NAME" not in tags
        or tags.get("ALPH", "").lower() != "amino"
        or tags.get("LENG") != f"{len(nodes) / 3:g}"
        or "".join(lines[0].split()) != ALPHABETICAL
    ):
        raise document.error(_DAMAGED)
    matches = nodes[::3]
    table = number_rows(document, [line.replace("*", "inf") for line in matches], None, usecols=range(21))
    emissions = _single(np.exp(-_single(table[:, 1:].clip(-1, 1000))))[:, _ORDER]
    if (table[:, 0] != np.arange(1, len(table) + 1)).any() or not np.abs(
        emissions.sum(axis=1) - 1
    ).max() < 0.01:
        raise document.error(_DAMAGED)
    if tags.get("CONS") == "yes":
        consensus = "".join("".join(line.split()[22:23]) for line in matches)
    else:
        consensus = "".join(AMINO_ACIDS[column] for column in emissions.argmax(axis=1))
    return document.profile(
        log_odds(document, emissions, _BACKGROUND),
        id=tags["NAME"] if named else document.id,
        consensus=consensus,
        origin=_ORIGIN,
    )


def _single(values: np.ndarray) -> np.ndarray:
    """Rounded as HMMER holds them."""
    return values.astype(np.float32).astype(np.float64)
