"""Which column holds the positions, and whether each site fits its protein."""

import re
from dataclasses import dataclass
from itertools import chain

import numpy as np

from pssmkit.core.errors import InputError, some
from pssmkit.formats.tables.column import Column, joined
from pssmkit.formats.tables.residues import UNKNOWN, Residues
from pssmkit.formats.tables.site_words import Site, letter, mutation, site_list
from pssmkit.formats.tables.table import Table
from pssmkit.formats.tables.words import binary, names_remark, names_role

_EXPECTED = "like 123, S123 or A123V, or a list of sites; a row holds one substitution, and no stop"
_THOUSANDS = re.compile(r"\d{1,2},\d{3}")
_MAX_OFFSET = 5000


@dataclass(frozen=True)
class Places:
    """Sites in arrays. Letters are bytes, and 0 where there is none."""

    row: np.ndarray
    position: np.ndarray
    residue: np.ndarray
    mutant: np.ndarray

    def __len__(self) -> int:
        return len(self.row)

    def only(self, chosen: np.ndarray) -> "Places":
        return Places(self.row[chosen], self.position[chosen], self.residue[chosen], self.mutant[chosen])

    def sites(self) -> list[Site]:
        keys = self.position.astype(np.int64) << 16 | self.residue.astype(np.int64) << 8 | self.mutant
        distinct, codes = np.unique(keys, return_inverse=True)
        made = [Site(key >> 16, _text(key >> 8 & 255), _text(key & 255)) for key in distinct.tolist()]
        return list(map(made.__getitem__, codes.tolist()))


def _text(byte: int) -> str:
    return chr(byte) if byte else ""


def _byte(text: str | None) -> int:
    return ord(text) if text else 0


def _places(column: Column, rows: np.ndarray, shift: np.ndarray | int) -> Places:
    """The sites that these rows list."""
    used, codes = np.unique(column.codes[rows], return_inverse=True)
    lists = [site_list(column.values[code]) or [] for code in used.tolist()]
    sizes = np.array(list(map(len, lists)), np.intp)
    flat = [(site.position, _byte(site.residue), _byte(site.mutant)) for site in chain.from_iterable(lists)]
    counts = sizes[codes]
    within = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    chosen = np.array(flat, np.int64).reshape(-1, 3)[(sizes.cumsum() - sizes)[codes].repeat(counts) + within]
    row = rows.repeat(counts)
    return Places(row, chosen[:, 0] + (shift if isinstance(shift, int) else shift[row]), *chosen[:, 1:].T)


def _sample(table: Table, column: Column) -> Places:
    rows = np.flatnonzero(table.keep)
    return _places(column, rows[:: 1 + len(rows) // 1000], table.tables.offset)


def holds_sites(column: Column, share: float = 0.5) -> bool:
    return column.share(lambda cell: site_list(cell) or mutation(re.split("[:,;]", cell)[0])) > share


def named_positions(table: Table) -> list[Column]:
    """The free columns that are headed as positions or mutations, and hold such."""
    if table.declined("position") or table.declined("mutation"):
        return []
    named = [c for c in table.free if names_role(c.header, "mutation") or names_role(c.header, "position")]
    holding = [column for column in named if holds_sites(column) and not _is_flag(column)]
    mutations = [column for column in holding if column.share(mutation) > 0.5]
    table.set_aside(holding if mutations else [])
    best = [column for role in ("mutation", "position") for column in table.named(role) if column in holding]
    if holding:
        return mutations or best or holding
    return [column for column in table.named("position") if column.header.lower() == "position"]


def _is_flag(column: Column) -> bool:
    return column.share(binary) == 1 and "0" in column.values


def proven_positions(table: Table, residues: Residues) -> list[Column]:
    """The free columns of mutations, or of sites whose letters the proteins bear out."""
    letters = [column for column in table.free[:60] if column.share(letter) == 1]
    proven = []
    for column in _unexplained(table):
        places = _sample(table, column)
        own = residues.at(places.row, places.position)
        claims = [other.each(lambda cell: _byte(letter(cell)), np.int64)[places.row] for other in letters]
        agreeing = any(len(places) > 2 and (own == claim).mean() > 0.8 for claim in claims)
        if column.share(mutation) > 0.5 or agreeing or ((own == places.residue) & (own > 0)).mean() > 0.8:
            proven.append(column)
    return proven


def possible_positions(table: Table, residues: Residues) -> list[Column]:
    """The free columns whose numbers fit their proteins, or tell the rows of one protein apart."""
    possible = []
    repeated = len(residues.used) < 0.7 * table.keep.sum()
    for column in _unexplained(table):
        places = _sample(table, column)
        if residues.proteins and (places.position == residues.lengths[places.row]).mean() > 0.8:
            table.set_aside([column])  # the protein's length
        elif (residues.at(places.row, places.position) > 0).mean() > 0.8 or (
            repeated and len(column.values) > 9
        ):
            possible.append(column)
    return possible


def _unexplained(table: Table) -> list[Column]:
    if table.declined("position") or table.declined("mutation"):
        return []
    columns = [
        column for column in table.free[:60] if not names_remark(column.header) and holds_sites(column, 0.8)
    ]
    return [column for column in columns if column.share(binary) < 0.9 and len(_sample(table, column))]


def take_position(table: Table, column: Column) -> Column:
    return table.take(column, "mutation" if column.share(mutation) > 0.5 else "position")


def letter_columns(table: Table, positions: Column, residues: Residues) -> dict[str, Column]:
    """Take the columns that give each site's residue and its mutant, as single letters."""
    places = _sample(table, positions)
    given = [column for column in table.matching("mutation") if column is not positions]
    letters = [
        column for column in table.free[:60] if column.share(letter) > 0.9 and column.share(binary) < 1
    ]
    letters += [column for column in table.named("residue") if column.share(letter) == 1]
    own = residues.at(places.row, places.position)
    found = {"mutant": given[0]} if given else {}
    for column in dict.fromkeys(letters):
        claim = column.each(lambda cell: _byte(letter(cell)), np.int64)[places.row]
        if names_role(column.header, "mutant"):
            found.setdefault("mutant", column)
        elif names_role(column.header, "residue") or (len(places) and (own == claim).mean() > 0.8):
            found.setdefault("residue", column)
        elif "residue" in found and not table.headed and len(column.filled) > 9:
            found.setdefault("mutant", column)
    return {role: table.take(column, role) for role, column in found.items()}


def checked_places(
    table: Table,
    column: Column,
    letters: dict[str, Column],
    names: Column,
    residues: Residues,
    padding: np.ndarray,
) -> Places:
    """The sites of the rows that are kept, shifted by the offset. Those that do not fit are rejected."""
    lists = [cell for cell in column.filled if len(site_list(cell) or ()) > 1]
    if lists and all(map(_THOUSANDS.fullmatch, lists)):
        raise InputError(
            f"{table.name}: {lists[0]!r} may be one position or a list of two. Write numbers without a comma, and "
            "join a list by semicolons."
        )
    # Among lists, an empty cell is a protein without sites.
    table.values(column, "position", lambda cell: site_list(cell) if cell or lists else None, _EXPECTED)
    said = {
        role: table.values(own, role, lambda cell: _byte(letter(cell)) or None, "one amino acid")
        for role, own in letters.items()
    }
    if table.window is not None:
        said["residue"] = table.window.each(lambda cell: _byte(letter(cell[len(cell) // 2 :][:1])))
    places = _places(column, np.flatnonzero(table.keep), table.tables.offset - padding)
    for role, own in said.items():
        listed = getattr(places, role)
        listed[listed == 0] = own[places.row][listed == 0]
    own = residues.at(places.row, places.position)
    wrong = (own == 0) | ((places.residue > 0) & (own != UNKNOWN) & (own != places.residue))
    if wrong.any():
        k = int(wrong.argmax())
        row, position = int(places.row[k]), int(places.position[k])
        if own[k]:
            cause = f"the protein has {chr(own[k])} there. Check the numbering and the isoform."
        else:
            cause = f"the protein's positions are 1 to {residues.lengths[row] or 'its length'}. Count from 1."
        shifted = f" (position {position})" if table.tables.offset else ""
        written = f"{_text(places.residue[k])}{position - table.tables.offset + padding[row]}"
        cause = f"{names.cell(row)} {written}{shifted}: {cause}"
        if (shift := _better_shift(places, residues, wrong)) is not None:
            raise InputError(
                f"{table.place(row)}: {cause} The sites fit with --offset {table.tables.offset + shift}.",
                field="offset",
            )
        if (
            places.position.min() == 0 and not places.residue.any()
        ):  # skipping it would leave the rest one off
            raise InputError(
                f"{table.place(row)}: {cause} If the table counts from 0, use --offset {table.tables.offset + 1}.",
                field="offset",
            )
        table.report(row, cause, int(wrong.sum()), "site")
        residues.misnumbered = residues.protein[places.row[wrong]]
    return places.only(~wrong)


def _better_shift(places: Places, residues: Residues, wrong: np.ndarray) -> int | None:
    """The one shift that makes nearly all the letters fit, if most do not."""
    lettered = np.flatnonzero(places.residue)
    keys = residues.protein[places.row[lettered]] << 32 | places.position[lettered] & 0xFFFFFFFF
    distinct = lettered[np.unique(keys, return_index=True)[1]]
    if len(distinct) < 3 or wrong[distinct].mean() < 0.5:
        return None
    sample = places.only(distinct[:: 1 + len(distinct) // 50])
    shifts = np.arange(-_MAX_OFFSET, _MAX_OFFSET + 1)[:, None]
    fits = (residues.at(sample.row, sample.position + shifts) == sample.residue).mean(axis=1) >= 0.9
    return int(shifts[fits, 0][0]) if fits.sum() == 1 else None


def other_sites(table: Table, listed: Places, positive: np.ndarray, residues: Residues) -> Places:
    """The unlisted residues, in the proteins of the kept rows, of the kinds that the positive sites have."""
    kinds = np.unique(residues.at(listed.row, listed.position)[positive])
    if UNKNOWN in kinds or residues.proteins is None:
        raise InputError(
            f"{table.name}: the other sites are found by their residues, which the profiles lack. Give them with "
            "--sequences FASTA.",
            field="sequences",
        )
    kept = np.flatnonzero(table.keep)
    rows = kept[np.sort(np.unique(residues.protein[kept], return_index=True)[1])]
    # Where a site did not fit, the true one would become a negative.
    rows = rows[~np.isin(residues.protein[rows], residues.misnumbered)]
    lengths = residues.lengths[rows]
    row = rows.repeat(lengths)
    position = np.arange(len(row)) - (lengths.cumsum() - lengths).repeat(lengths) + 1
    letters = residues.at(row, position)
    taken = residues.protein[listed.row] << 32 | listed.position
    chosen = np.isin(letters, kinds) & ~np.isin(residues.protein[row] << 32 | position, taken)
    table.notes.append(
        f"the other {some(list(kinds.tobytes().decode()), 25)} of these proteins are the negatives"
    )
    return Places(row, position, letters.astype(np.int64), np.zeros(len(row), np.int64)).only(chosen)


def repeats_proteins(names: Column, column: Column) -> bool:
    """Whether many proteins have several rows that differ in this column."""
    return len(joined(names, column)[0]) > 1.2 * len(names.values)
