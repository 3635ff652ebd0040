"""Proteins as people paste them. Without '>' lines, only what is surely one sequence is taken for one."""

import re

from pssmkit.core.errors import InputError, some

_ACCESSION = r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}"
_ID = re.compile(rf"(?:{_ACCESSION})(?:-\d+)?|[A-Z]{{2}}_\d+(?:\.\d+)?|[A-Z\d]+_[A-Z]{{3,5}}")
_RESIDUES = re.compile(r"(?:[A-Z]+|[a-z]+)\*?")
_ROW_OF_SCORES = re.compile(r"(?:^|\s)(?:-?[\d.]++\s++){19}-?\d")
_SHORTEST = 10
_WIDTHS = range(50, 130, 10)
_NAME_THEM = "Put a line such as >name before each protein"


def as_file(text: str, name: str, field: str) -> tuple[str, str]:
    """The text as a file holds it, and that file's extension."""
    lines = [line.strip() for line in text.split("\n")]
    has_names = any(line.startswith(">") for line in lines)
    listed = lines if has_names else re.split(r"[\s,;]+", text)
    ids = [word for word in listed if _ID.fullmatch(word)]
    if ids and (has_names or len(ids) == len(listed)):
        raise InputError(
            f"{some(ids)}: {'this is an id' if len(ids) == 1 else 'these are ids'}, not residues. Nothing is looked "
            "up from here, so paste the sequences themselves.",
            field,
        )
    if text.startswith(">"):
        return f"{text}\n", "fasta"
    rows = [_without_layout(line) for line in lines]
    some_residues = any(len(row) >= _SHORTEST and _RESIDUES.fullmatch(row) for row in rows)
    only_words = re.fullmatch(r"[\w *\n]+", text) and not re.search(r"\w[ \t]+[A-Z]{20}", text)
    if has_names or _ROW_OF_SCORES.search(text[:100_000]) or not (some_residues or only_words):
        return f"{text}\n", "txt"  # a PSSM, an alignment or a table, which the readers tell apart
    return f">{name}\n{_one_sequence(lines, rows, field)}\n", "fasta"


def title_of(fasta: str, aligned: bool = False) -> str:
    """What to call pasted FASTA: its first name or, for want of one, its first residues."""
    header, _, rest = fasta.partition("\n")
    first = "".join(header[1:].split()[:1])[:40]
    if first in ("", "pasted", "first_protein", "second_protein"):
        first = f"{rest[:10].strip()}…"
    others = 0 if aligned else rest.count("\n>")
    return f"{first} and {others:,} more" if others else first


def _without_layout(line: str) -> str:
    """GenBank and UniProt print residues in tens, with numbers among them."""
    words = [word for word in line.split() if not word.isdigit()]
    return "".join(words) if all(len(word) == 10 for word in words[:-1]) else line


def _one_sequence(lines: list[str], rows: list[str], field: str) -> str:
    filled = list(filter(None, rows))
    if odd := next((row for row in filled if not _RESIDUES.fullmatch(row)), None if filled else lines[0]):
        raise InputError(f"{odd[:40]!r} is not a line of residues. If it is a name, put > before it.", field)
    numbered = any(word.isdigit() for word in lines[0].split())
    if "" in lines and not numbered:
        raise InputError(
            f"Empty lines divide this text, but its parts have no names. {_NAME_THEM} or, if it is all one, "
            "before the first line.",
            field,
        )
    width = len(filled[0])
    wrapped = width in _WIDTHS and all(len(row) == width for row in filled[:-1]) and len(filled[-1]) <= width
    if len(filled) > 1 and not wrapped:
        raise InputError(
            f"These {len(filled):,} lines could be one protein, several, or a name and a protein. {_NAME_THEM}.",
            field,
        )
    if width < _SHORTEST:
        raise InputError(
            f"{filled[0]!r} looks like a name, not a sequence. Paste the residues or, if these are they, put a "
            "line such as >name before them.",
            field,
        )
    return "".join(filled)
