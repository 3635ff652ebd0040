"""Telling titles and a header from the first row of data."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice

from pssmkit.core.errors import InputError
from pssmkit.core.ids import IdIndex
from pssmkit.formats.tables.cells import Row, plain
from pssmkit.formats.tables.words import bare, is_number, is_value, names_any_role, names_role
from pssmkit.runtime.progress import log

_LEADING_ROWS = 100
_SAMPLE_ROWS = 1000
# What no column is called: a sequence, a mutation, a list of sites, or an id with its database.
_DATA = re.compile(
    r"[-_]*[AC-IK-NP-TV-Y]{13,}[A-Z]*[-_*]*|[a-z]{30,}|[A-Z]\d+[A-Z]|[A-Z]?\d+([,; ]+[A-Z]?\d+)+|[a-z/ -]+:\S*\d\S*"
)
_Grid = list[list[str]]


def below_header(
    name: str, rows: Iterator[Row], known: IdIndex | None, asked: Collection[str] = (), *, quiet: bool = False
) -> tuple[list[str], Iterator[Row]]:
    """The header, which may be empty, and the rows of data. ``asked`` are headers that the user has named."""
    sample = list(islice((row for row in rows if any(map(str.strip, row[1]))), _SAMPLE_ROWS))
    if not sample:
        raise InputError(f"{name}: the table is empty.")
    grid = [_trimmed(cells) for _, cells in sample]
    margin = min((next(i for i, cell in enumerate(cells) if cell) for cells in grid if cells), default=0)
    grid = [cells[margin:] or [""] for cells in grid]
    padded_width = Counter(len(cells) - margin for _, cells in sample).most_common(1)[0][0]
    header, start, guesses = _find_header(grid, padded_width, known, asked)
    for index, guess in () if quiet else guesses:
        log.info(f"{name}, line {sample[index][0]}: taken as {guess}.")
    if header and _lacks_row_names(header, grid[start:]):
        header = ["", *header]
    header = [""] * margin + header if header else []
    repeated = sample[start - 1][1] if header else None  # tables joined end to end repeat their header
    return header, (
        row
        for row in chain(sample[start:], rows)
        if row[1] != repeated and (row[1][0][:1] != "#" or _is_known(row[1][0], known))
    )


def _trimmed(cells: list[str]) -> list[str]:
    cells = list(map(plain, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_known(cell: str, known: IdIndex | None) -> bool:
    return known is not None and known.find(cell) is not None


def _find_header(
    grid: _Grid, padded_width: int, known: IdIndex | None, asked: Collection[str]
) -> tuple[list[str], int, list[tuple[int, str]]]:
    width = Counter(map(len, reversed(grid))).most_common(1)[0][0]
    header: list[str] = []
    guesses: list[tuple[int, str]] = []
    for index, cells in enumerate(grid[:_LEADING_ROWS]):
        below = grid[index + 1 :]
        uncommented = [cells[0].lstrip("# "), *cells[1:]][cells[0] == "#" and len(cells) > width :]
        proteins = any(_is_known(cell, known) for cell in cells[:20] if not is_value(cell))
        as_wide = max(width - 1, min(width, 2)) <= len(uncommented) <= max(width + 1, padded_width)
        named = not header and as_wide and any(cell in asked for cell in uncommented)
        is_data = proteins and (header or (_is_known(cells[0], known) and not names_any_role(cells[0])))
        if named or (_names_roles(uncommented, below, as_wide) and not is_data):
            header = uncommented
        elif cells[0].startswith(("#", "sep=")) and not _is_known(cells[0], known):
            if not header and as_wide and width > 5 and _stands_out(uncommented, below, known):
                header = uncommented  # a comment that is as wide as a wide table is no prose
        elif proteins:
            return header, index, guesses
        elif not header and (_is_title(cells, width, padded_width) or _spans_header(cells, below)):
            guesses.append((index, "a title"))
        elif not header and _stands_out(cells, below, known):
            guesses.append((index, "the header"))
            header = cells
        else:
            return header, index, guesses
    return header, min(len(grid), _LEADING_ROWS), guesses


def _lacks_row_names(header: list[str], below: _Grid) -> bool:
    """R writes no header above its row names."""
    if not below or max(map(len, below)) != len(header) + 1 or not header[0]:
        return False
    names_proteins = any(names_role(cell, role) for cell in header[:2] for role in ("protein", "protein_a"))
    return not names_proteins or all(cells[0].isdigit() for cells in below)


def _column(rows: _Grid, index: int) -> list[str]:
    return [row[index] for row in rows if len(row) > index and row[index]]


def _stem(cell: str) -> str:
    return bare(cell).rstrip("0123456789")


def _is_data(cell: str) -> bool:
    return is_value(cell) or _DATA.fullmatch(cell[:200]) is not None


def _names_roles(cells: list[str], below: _Grid, as_wide: bool) -> bool:
    """Whether the row names columns in words that we know and that the rows below do not use."""
    below = [row for row in below if row != cells]
    roles = [index for index, cell in enumerate(cells[:20]) if _names_role(cell, below, index)]
    if not roles or not (as_wide or 2 * len(roles) > len(cells) > 1):
        return False
    others = [
        (cell, _column(below[:5], index)) for index, cell in enumerate(cells[:20]) if index not in roles
    ]
    if any(_DATA.fullmatch(cell[:200]) and all(map(_DATA.fullmatch, values)) for cell, values in others):
        return False
    return roles[0] == 0 or not any(is_value(cell) for cell, _ in others)


def _names_role(cell: str, below: _Grid, index: int) -> bool:
    if not names_any_role(cell) or re.fullmatch(r"[abpy]\d*", bare(cell)):  # as likely an id
        return False
    values = _column(below, index)
    if is_value(cell):  # pos is a header above numbers, and a label among labels
        return bool(values) and all(map(is_number, values))
    return not any(_stem(other) == _stem(cell) for other in values)


def _spans_header(cells: list[str], below: _Grid) -> bool:
    """Whether the row names groups of the columns that the next row names."""
    if len(below) < 2 or any(map(_is_data, cells)) or not ("" in cells or len(cells) < len(below[0])):
        return False
    return _names_roles(below[0], below[1:], True)


def _is_title(cells: list[str], width: int, padded_width: int) -> bool:
    filled = list(filter(None, cells))
    if len(filled) == 1:
        return " " in filled[0] or width > 3 or (width > 1 and not re.search(r"\d", filled[0]))
    # Prose, cut into cells at its spaces or commas.
    words = sum(cell.rstrip(":.,").replace(" ", "").isalpha() and not _is_data(cell) for cell in cells)
    prose = words > max(2, width) or " " in cells[0] or cells[0].endswith(":")
    return prose and len(cells) not in (width, padded_width)


def _stands_out(cells: list[str], below: _Grid, known: IdIndex | None) -> bool:
    """Whether the row is of another sort than those below it, as a header in words of its own is."""
    if not below:
        return False
    numbering = [cell for cell in cells if cell]
    if len(numbering) > 1 and numbering == [str(n) for n in range(len(numbering))]:  # as pandas makes up
        return not all(map(is_value, below[0]))
    columns = [(cell, _column(below, index)) for index, cell in enumerate(cells[:20]) if cell]
    if typed := [cell for cell, values in columns if sum(map(_is_data, values)) > 0.9 * len(values)]:
        # A row with a missing or odd value is still data, if another of its cells looks like those below.
        alike = any(cell in values or re.search(r"\d\d", cell) for cell, values in columns[:1])
        return not any(map(_is_data, typed)) and not (alike and len(columns) < 4)
    if any(cell in values for cell, values in columns) or re.search(r"\d\d", "".join(cells[:2])):
        return False
    if known is not None:
        return any(_is_known(cell, known) for cell in below[0][:3])
    numbered = [bool(re.search(r"\d", cell)) for cell in _column(below, 0)]
    return sum(numbered) > 0.9 * len(numbered) and not re.search(r"\d", cells[0])
