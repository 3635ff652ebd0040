"""Tables of the parts of proteins to use."""

from typing import Any

from pssmkit.core.errors import InputError
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables.proteins import protein_column, require_known
from pssmkit.formats.tables.sources import open_table
from pssmkit.formats.tables.table import counted
from pssmkit.formats.tables.words import names_role, whole_number
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log


def cut_ranges(
    profiles: ProfileSet, source: Any, *, tables: Tables = Tables(), problems: Problems | None = None
) -> ProfileSet:
    """The parts of the profiles that a table of protein, start, end and optionally a name lists."""
    table = open_table(source, profiles, tables, problems, name="ranges", holds="start")
    ends = {role: table.choose(role, table.named(role)) for role in ("start", "end")}
    headed = table.named("protein") + [c for c in table.free if names_role(c.header, "protein")]
    given = table.matching("protein")  # it may be meant for another table
    parents = table.take(given[0], "protein") if given else protein_column(table) or table.first("protein")
    require_known(table, [parents], ["protein"])
    numbers = [column for column in table.free if column.share(whole_number) > 0.5]
    if table.headed and len(numbers) > list(ends.values()).count(None) > 0:
        raise InputError(
            f"{table.name}: several columns could hold the range. Head the right ones start and end."
        )
    table.free.sort(key=lambda column: column not in numbers)
    starts, stops = (
        table.values(column or table.first(role), role, whole_number, "a whole number from 1")
        for role, column in ends.items()
    )
    names = [c for c in headed if c.number not in table.roles] if table.headed else table.free
    name = table.take(names[0], "name") if names else None
    parts = []
    for row in table.keep.nonzero()[0].tolist():
        try:
            parts.append(
                profiles[parents.cell(row)].cut(starts[row], stops[row], name.cell(row) if name else None)
            )
        except InputError as error:
            table.report(row, str(error), 1)
    log.info(table.summary(counted(len(parts), "range")))
    return ProfileSet(parts)
