"""DataFrames, mappings and lists as a header and columns of cells."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import Any

from pssmkit.core.errors import InputError
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables.words import names_any_role

Cells = tuple[list[str], list[Iterable[Any]]]


def object_cells(name: str, source: Any, proteins: ProfileSet | None, value_role: str) -> Cells:
    """``value_role`` is what the values of a mapping or a Series are."""
    if hasattr(source, "to_pandas"):
        source = source.to_pandas()
    if hasattr(source, "iloc") and source.ndim == 2:
        return _frame_cells(source, proteins)
    if hasattr(source, "iloc") and not has_keys(source, proteins):
        return _row_cells(source.tolist(), proteins)
    if hasattr(source, "items"):
        return _mapping_cells(list(source.items()), proteins, value_role)
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise InputError(f"{name}: give a file, a DataFrame, a dict or a list, not {type(source).__name__}.")
    return _row_cells(source.tolist() if hasattr(source, "tolist") else list(source), proteins)


def has_keys(frame: Any, proteins: ProfileSet | None) -> bool:
    """Whether the index of a DataFrame or Series says more than which row is which."""
    index = frame.index
    if index.inferred_type != "integer" or index.name is not None:
        return True
    counts_rows = index.tolist() == list(range(len(index)))
    return not counts_rows and proteins is not None and all(str(key) in proteins for key in index)


def _frame_cells(frame: Any, proteins: ProfileSet | None) -> Cells:
    header = [title if isinstance(title, str) else "" for title in frame.columns]
    columns = [frame.iloc[:, number].tolist() for number in range(frame.shape[1])]
    if not has_keys(frame, proteins):
        return header, columns
    levels = [frame.index.get_level_values(level).tolist() for level in range(frame.index.nlevels)]
    keys = [
        (str(title or ""), cells)
        for title, cells in zip(frame.index.names, levels, strict=True)
        if cells not in columns
    ]
    return [title for title, _ in keys] + header, [cells for _, cells in keys] + columns


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _are_headers(cells: Iterable[Any], proteins: ProfileSet | None) -> bool:
    cells = list(cells)
    if not all(isinstance(cell, str) and not (proteins and cell in proteins) for cell in cells):
        return False
    return any(names_any_role(cell) and len(cell.rstrip("0123456789")) > 1 for cell in cells)


def _mapping_cells(items: list[tuple[Any, Any]], proteins: ProfileSet | None, value_role: str) -> Cells:
    if all(_is_list(value) for _, value in items):
        items = [(key, value if isinstance(value, set | Mapping) else list(value)) for key, value in items]
        if _are_headers((key for key, _ in items), proteins) and len({len(v) for _, v in items}) == 1:
            return [key for key, _ in items], [cells for _, cells in items]
    rows = []
    for key, value in items:
        keys = key if isinstance(key, tuple) else (key,)
        if isinstance(value, Mapping):  # labels by site
            rows += [(*keys, *entry) for entry in value.items()]
        else:
            values = value if _is_list(value) and value_role != "label" else [value]
            rows += [(*keys, each) for each in values]
    columns: list[Iterable[Any]] = list(zip_longest(*rows))
    return [""] * (len(columns) - 1) + [value_role], columns


def _row_cells(rows: list[Any], proteins: ProfileSet | None) -> Cells:
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = list(dict.fromkeys(key for row in rows for key in row))
        return list(map(str, keys)), [[row.get(key) for row in rows] for key in keys]
    header = list(getattr(rows[0], "_fields", ())) if rows else []
    rows = [row if isinstance(row, tuple | list) else tuple(row) if _is_list(row) else (row,) for row in rows]
    if len(rows) > 1 and _are_headers(rows[0], proteins) and not _are_headers(rows[1], proteins):
        header, rows = (list(rows[0]), rows[1:]) if all(map(names_any_role, rows[0])) else (header, rows)
    return header, list(zip_longest(*rows))
