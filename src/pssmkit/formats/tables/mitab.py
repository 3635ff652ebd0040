"""PSI-MITAB, as IntAct and BioGRID export it."""

import re
from collections import Counter

from pssmkit.formats.tables.column import Column, joined
from pssmkit.formats.tables.table import Table
from pssmkit.formats.tables.words import names_role

_COLUMNS = 15
_METHOD, _TAXA, _TYPE, _NEGATIVE = 6, slice(9, 11), 11, 35
_ENTRY = re.compile(r'([^:|]+):"?([^|("]+)"?(?:\(([^|]*)\))?')
_OWN_NAMES = ("gene name", "display_short", "display_long", "locus name", "orf name", "shortlabel")
_NOT_PROTEINS = ("chebi:", "rnacentral:", "complex portal:", "-")
_GENETIC = re.compile(
    r"genetic|synthetic (lethal|growth|haplo|rescue)|dosage |phenotypic |epistasis|sensu biogrid"
    r"|MI:(0208|0254|079[4-9]|080[0-2]|093[0-7]|236[89]|237\d|2402)",
    re.IGNORECASE,
)
_Name = tuple[str, str]
"""A database, and the name in it."""


def is_genetic(term: str) -> bool:
    return _GENETIC.search(term) is not None


def recognises(table: Table) -> bool:
    columns = table.columns
    return len(columns) >= _COLUMNS and all(
        column.share(lambda cell: cell == "-" or _ENTRY.match(cell)) > 0.5 for column in columns[:2]
    )


def explain(table: Table) -> None:
    """Rewrite the first two columns as plain ids, and the Negative column as the label."""
    columns = table.columns
    table.reject(
        ~columns[_COLUMNS - 1].each(bool, bool) & ~columns[_TYPE].each(bool, bool),
        lambda row: f"a MITAB row has {_COLUMNS} columns or more, but this is cut short.",
    )
    for column in columns[:2]:
        others = column.each(lambda cell: cell.startswith(_NOT_PROTEINS), bool)
        table.leave_out(others, "with a small molecule, a nucleic acid or a single partner")
    genetic = columns[_TYPE].each(is_genetic, bool) | columns[_METHOD].each(
        lambda cell: "MI:0254" in cell, bool
    )
    table.leave_out(genetic, "of genetic interactions")
    table.organisms = [column.changed(lambda cell: cell.partition("(")[0]) for column in columns[_TAXA]]
    table.set_aside(column for column in columns[2:] if not names_role(column.header, "label"))
    if len(columns) > _NEGATIVE and "true" in map(str.lower, columns[_NEGATIVE].values):
        labels = table.replace(columns[_NEGATIVE].changed(lambda cell: str(int(cell.lower() != "true"))))
        labels.header = "Negative"
        table.label = labels
    sides = [joined(*columns[side:6:2]) for side in (0, 1)]
    names = {fields: _names(*fields) for combinations, _ in sides for fields in combinations}
    known = {name for own in names.values() for name in own if table.proteins and name[1] in table.proteins}
    # A number is a gene in one database and another gene in the next, so only one database's numbers count.
    numbered = Counter(database for database, name in known if name.isdigit())
    database = max(sorted(numbered), key=lambda name: (numbered[name], "entrez" in name), default=None)
    known = {name for name in known if name[0] == database or not name[1].isdigit()}
    for side, (combinations, codes) in enumerate(sides):
        ids = (
            next(filter(known.__contains__, names[fields]), _unknown(names[fields]))
            for fields in combinations
        )
        header = columns[side].header or f"ID(s) interactor {'AB'[side]}"
        merged = Column.of(header, side + 1, (name for _, name in ids))
        table.replace(Column(header, side + 1, merged.values, merged.codes[codes]))


def _names(ids: str, alternatives: str, aliases: str) -> list[_Name]:
    """An interactor's own names, UniProt's first. A synonym is often another gene's name, so it is none."""
    entries = [entry for entry in _ENTRY.findall(f"{ids}|{alternatives}") if "synonym" not in entry[2]]
    entries.sort(key=lambda entry: not entry[0].startswith("uniprot"))
    entries += [entry for entry in _ENTRY.findall(aliases) if entry[2] in _OWN_NAMES]
    return [(database, name) for database, name, _ in entries]


def _unknown(names: list[_Name]) -> _Name:
    """What to call an interactor with no profile. A number keeps its database, so that it finds no other."""
    database, name = next((name for name in names if not name[1].isdigit()), names[0] if names else ("", ""))
    return database, f"{database}:{name}" if name.isdigit() else name
