"""Which columns name the proteins, and which of the user's proteins each row means."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from pssmkit.core.profile import Profile
from pssmkit.formats.tables.column import Column, joined
from pssmkit.formats.tables.sequences import id_for, wild_types
from pssmkit.formats.tables.table import Table
from pssmkit.formats.tables.words import binary, is_number, names_role, names_synonyms, side

PARTNERS = ("protein_a", "protein_b")
_UNIQUE_NAME = re.compile(
    r"\d+|[OPQ]\d[A-Z\d]{3}\d.*|[A-NR-Z]\d[A-Z][A-Z\d]{2}\d.*|.*_.*|EBI-.*|ENS.*\d{6}.*"
)


def hits(table: Table, column: Column) -> int:
    """The number of rows that name one of the user's proteins."""
    if table.proteins is None or names_synonyms(column.header):
        return 0
    if len(column.values) > 100_000 and not column.share(table.proteins.id_index.find):
        return 0
    return int((table.found(column) >= 0).sum())


def _naming(table: Table) -> list[Column]:
    """The free columns that name proteins. Numbers may do so by chance, so they need a header or no rival."""
    columns = [column for column in table.free[:60] if hits(table, column)]
    numbers = [c for c in columns if c.share(is_number) > 0.9]
    chance = [c for c in numbers if not any(names_role(c.header, role) for role in ("protein", *PARTNERS))]
    return [column for column in columns if column not in chance]


def _numbered(table: Table) -> list[Column]:
    """The free columns in which most rows name a protein, yes-or-no columns last."""
    columns = [column for column in table.free[:60] if 2 * hits(table, column) > len(table)]
    return sorted(columns, key=lambda column: column.share(binary) == 1)


def _agree(table: Table, first: Column, second: Column) -> bool:
    """Whether two columns are two names of the same protein."""
    a, b = table.found(first), table.found(second)
    both = (a >= 0) & (b >= 0)
    return not both.any() or bool((a == b)[both].mean() > 0.9)


def protein_column(table: Table) -> Column | None:
    """Take the column that names the user's proteins. None if no column does."""
    if table.declined("protein"):
        return None
    naming = _naming(table)
    most = max((hits(table, column) for column in naming), default=0)
    strong = [column for column in naming if 2 * hits(table, column) >= most]
    named = [column for column in strong if names_role(column.header, "protein")]
    candidates = [column for column in table.named("protein") if column in strong] or named or strong
    if not (candidates := candidates or _numbered(table)[:1]):
        return None
    best = max(candidates, key=lambda column: hits(table, column))
    if not all(_agree(table, best, other) for other in candidates):
        raise table.ambiguous("protein", candidates)
    table.set_aside(column for column in strong if _agree(table, best, column))
    table.set_aside(c for c in table.free if names_role(c.header, "protein") and c.share(binary) < 1)
    return table.take(best, "protein")


def partner_columns(table: Table, given: list[Column | None]) -> list[Column] | None:
    """Take the two columns that name the proteins of a pair, unless they are given. None if nothing shows them."""
    if given[0] and given[1]:
        return [given[0], given[1]]
    naming = _naming(table)
    couples = _couples(table, given)
    best = max(couples, key=lambda couple: sum(hits(table, column) for column in couple), default=None)
    if best is None or not any(hits(table, column) for column in best):
        best = _by_contents(table, naming, given) or best
    if best is None:
        return None
    most = min(hits(table, column) for column in best)
    table.set_aside(column for column in naming if 2 * hits(table, column) >= most)
    table.set_aside(column for couple in couples for column in couple if column.share(binary) < 1)
    table.set_aside(c for c in table.free[:100] if re.search("(?i)interactor", c.header) and side(c.header))
    return [table.take(column, role) for column, role in zip(best, PARTNERS, strict=True)]


def _couples(table: Table, given: list[Column | None]) -> list[list[Column]]:
    """Two columns whose headers are a first and a second protein's: bait and prey, or Symbol A and Symbol B."""
    first, second = (
        [column] if column else table.named(role) for column, role in zip(given, PARTNERS, strict=True)
    )
    couples = [[a, b] for a, b in zip(first, second, strict=False)]
    stems: dict[str, dict[int, Column]] = {}
    for column in [*filter(None, given), *table.free[:100]]:
        if (marked := side(column.header)) and not names_synonyms(column.header):
            stems.setdefault(marked[0], {}).setdefault(marked[1], column)
    for sides in stems.values():
        couple = [sides[0], sides[1]] if len(sides) == 2 else []
        if couple and all(fixed in (None, column) for fixed, column in zip(given, couple, strict=True)):
            numbers = couple[0].share(is_number) > 0.9 and not re.search("(?i)id|entrez", couple[0].header)
            couples += [] if numbers or not any(hits(table, column) for column in couple) else [couple]
    return couples


def _by_contents(table: Table, naming: list[Column], given: list[Column | None]) -> list[Column] | None:
    fixed = list(filter(None, given))
    chosen: list[Column] = []
    for column in sorted(naming, key=lambda column: -hits(table, column)):
        if not any(_agree(table, column, other) for other in fixed + chosen):
            chosen.append(column)
    wanted = 2 - len(fixed)
    if len(chosen) > wanted and 2 * hits(table, chosen[wanted]) >= hits(table, chosen[wanted - 1]):
        raise table.ambiguous(PARTNERS[bool(given[0])], sorted(chosen, key=lambda column: column.number))
    chosen = (
        max(chosen, naming if len(chosen) < wanted else [], key=len)[:wanted] or _numbered(table)[:wanted]
    )
    if len(chosen) < wanted:
        return None
    chosen.sort(key=lambda column: column.number)
    return [column or chosen.pop(0) for column in given]


def identified(table: Table, names: Column | None, sequences: Column) -> Column | None:
    """Each row's protein, as its name and sequence together show it. None if these are not their sequences."""
    proteins = table.proteins
    letters = wild_types(table, sequences)
    if proteins is None:
        return names or letters.changed(lambda cell: id_for("", cell))

    @cache
    def by_sequence() -> dict[str | None, str]:
        return {profile.sequence: profile.id for profile in reversed(proteins)}

    def protein(name: str, sequence: str) -> str | None:
        if not sequence:
            return name
        at = proteins.id_index.find(name)
        if (suffixed := id_for(name, sequence)) in proteins:
            return suffixed
        if at is not None and _same_residues(proteins[at], sequence):
            return name
        if (unnamed := id_for("", sequence)) in proteins:
            return unnamed
        return by_sequence().get(sequence) or (None if at is not None else name or unnamed)

    combinations, codes = joined(names or letters.changed(lambda cell: ""), letters)
    ids = [protein(*combination) for combination in combinations]
    differs = np.array([id is None for id in ids])[codes]
    if names is not None:
        if table.kind != "fasta" and 2 * differs.sum() > len(table) and not table.matching("sequence"):
            return None
        table.reject(
            differs,
            lambda row: (
                f"the sequence of {names.cell(row)} is not that of its profile. Check the id and the isoform."
            ),
        )
    table.take(sequences, "sequence")
    merged = Column.of(sequences.header, sequences.number, (id or "" for id in ids))
    return Column(merged.header, merged.number, merged.values, merged.codes[codes])


def _same_residues(profile: Profile, sequence: str) -> bool:
    own = profile.sequence
    if own is None or len(own) != len(sequence):
        return own is None and len(profile) == len(sequence)
    # Search programs rewrite the rare letters.
    return own == sequence or all(
        a == b or a in "XBZJUO*" or b in "XBZJUO" for a, b in zip(own, sequence, strict=True)
    )


def require_known(table: Table, columns: Sequence[Column], roles: Sequence[str]) -> None:
    """Reject the rows whose protein is missing, or is not among the user's."""
    for column, role in zip(columns, roles, strict=True):
        if "" in column.values:
            table.values(column, role, lambda cell: cell or None, "an id")
    if table.proteins is None:
        return
    unknown = [(table.found(column) < 0) & table.keep for column in columns]
    if (rows := np.any(unknown, axis=0)).any():
        codes = [
            np.unique(column.codes[lost]).tolist() for column, lost in zip(columns, unknown, strict=True)
        ]
        names = dict.fromkeys(c.values[code] for c, own in zip(columns, codes, strict=True) for code in own)
        cause = table.proteins.id_index.unknown(list(names))
        for column, role in zip(columns, roles, strict=True):
            # Skipping would leave nothing, and the likelier fault is the choice of column.
            if (
                (table.found(column) < 0).all()
                and table.problems.on_error == "stop"
                and len(table.columns) > 1
            ):
                raise table.column_error(
                    f"{cause} No row of {column.title} names one of your proteins: if another column does, use "
                    f"--column {role}=HEADER."
                )
        if not table.expects_others:
            table.problems.report(f"{table.name}: {cause}")
        table.dropped["skipped", "row", "of proteins with no profile"] += int(rows.sum())
        table.keep &= ~rows
    _require_organism(table, columns)


def _require_organism(table: Table, columns: Sequence[Column]) -> None:
    """Organisms share gene names. One that several use means the protein of the organism with the most rows."""
    if len(table.organisms) != len(columns) or table.proteins is None:
        return
    find, ids = table.proteins.id_index.find, table.proteins.ids
    sides = [joined(column, organisms) for column, organisms in zip(columns, table.organisms, strict=True)]
    rows: Counter[str] = Counter()
    users: dict[int | None, set[str]] = {}
    for combinations, codes in sides:
        counts = np.bincount(codes[table.keep], minlength=len(combinations)).tolist()
        for (name, organism), count in zip(combinations, counts, strict=True):
            if count:
                rows[organism] += count
                users.setdefault(find(name), set()).add(organism)
    if len(rows) < 2:
        return
    main = rows.most_common(1)[0][0]

    def foreign(name: str, organism: str) -> bool:
        at = find(name)
        if organism == main or at is None or _UNIQUE_NAME.fullmatch(name):
            return False
        return name not in ids[at] or any(rows[other] > rows[organism] for other in users.get(at, ()))

    for column, organisms, (combinations, codes) in zip(columns, table.organisms, sides, strict=True):
        others = np.array([foreign(*combination) for combination in combinations])[codes]
        if (others := others & table.keep).any():
            row = int(others.argmax())
            cause = (
                f"{column.cell(row)} of the species {organisms.cell(row)} has no profile: yours is of {main}."
            )
            table.report(row, cause, int(others.sum()))
            table.keep &= ~others
