"""A table of numbers with one row per protein or residue: pssmkit's own output, or embeddings from elsewhere."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, count_of
from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats import arrays
from pssmkit.formats.containers import member_names, opened
from pssmkit.formats.document import Document
from pssmkit.formats.tables.cells import Row, TableFile, as_text, plain
from pssmkit.formats.tables.column import Column, gather
from pssmkit.formats.tables.header import below_header
from pssmkit.formats.tables.objects import has_keys
from pssmkit.formats.tables.proteins import protein_column
from pssmkit.formats.tables.residue_features import in_order, stacked
from pssmkit.formats.tables.sources import is_file, parquet_frame
from pssmkit.formats.tables.table import Table
from pssmkit.formats.tables.words import MISSING, bare
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log

_SAMPLE_ROWS = 200
_LABELS = ("label", "labels", "class", "classlabel")


def read_feature_table(
    source: Any,
    proteins: ProfileSet | None = None,
    *,
    tables: Tables = Tables(),
    problems: Problems | None = None,
    residues: bool = True,
    for_model: bool = True,
) -> Features:
    """Read text, a workbook, Parquet, a DataFrame, or one array per protein. A missing value becomes NaN.

    It may have rows for other proteins too, so no row is a problem. With ``residues``, it may have one row per
    residue: the keys are then ``id`` and ``position``, with each protein's rows together and in order.
    Columns of labels are refused if it is ``for_model``, and otherwise left out.
    """
    name, features = _read(source, proteins, tables, () if for_model else (*_LABELS, "split"))
    keys, columns, values = features.keys, features.columns, features.values
    _refuse_labels(name, columns, tables)
    if "id" not in keys:
        raise InputError(f"{name}: its rows are pairs. Give one row per protein, or per residue.")
    counts = Counter(keys["id"])
    repeated = next((id for id, count in counts.items() if count > 1), None)
    position = next((k for k, column in enumerate(columns) if bare(column) == "position"), None)
    if repeated is not None and position is not None and "position" not in keys:
        keys = keys | {"position": values[:, position].tolist()}
        values = np.delete(values, position, axis=1) if position else values[:, 1:]
        columns = columns[:position] + columns[position + 1 :]
    if not columns:
        raise InputError(f"{name}: it has no column of numbers beside the ids.")
    if residues and "position" in keys:
        keys, values = in_order(name, keys, values)
    elif repeated is not None:
        remedy = ", or add the column 'position' for one per residue" if residues else ""
        raise InputError(f"{name}: {repeated} has more than one row. Keep one row per protein{remedy}.")
    if len(infinite := np.flatnonzero(np.isinf(values).any(axis=1))):
        raise InputError(f"{name}: {keys['id'][infinite[0]]} has an infinite value. Replace it.")
    rows = f"{count_of(len(values), 'residue')} of " if "position" in keys else ""
    log.info(
        f"{name}: {count_of(len(columns), 'column')} of numbers for {rows}{count_of(len(counts), 'protein')}."
    )
    return replace(features, keys=keys, columns=columns, values=values)


def _read(
    source: Any, proteins: ProfileSet | None, tables: Tables, unwanted: tuple[str, ...]
) -> tuple[str, Features]:
    name = "table"
    if isinstance(source, Features):
        return name, source
    if not is_file(source):
        return name, _from_object(name, source, proteins, tables)
    if not isinstance(source, Document) and Path(name := str(source)).suffix.lower() == ".npz":
        return name, _from_npz(Path(source))
    if (file := TableFile(source)).start.startswith(b"PAR1"):
        frame = parquet_frame(file.document())
        frame = (
            frame[[column for column in frame if bare(str(column)) not in unwanted]] if unwanted else frame
        )
        return name, _from_frame(name, frame, proteins, tables, True)
    return name, _from_text(file, proteins, tables, unwanted)


def _unnamed(count: int) -> list[str]:
    return [f"feature{number}" for number in range(1, count + 1)]


def _refuse_labels(name: str, header: list[str], tables: Tables) -> None:
    labels = {
        *_LABELS,
        *(bare(given) for given in tables.headers().get("label", ()) if not given.isdecimal()),
    }
    if leaks := [cell for cell in header if bare(cell) in labels]:
        raise InputError(
            f"{name}: its column {leaks[0]!r} is a label, and would give a model the answer. Remove that column."
        )


def _id_column(table: Table) -> Column:
    given = [column for column in table.matching("protein") if column.header]  # it may be another table's
    column = next(iter(given), None) or protein_column(table) or next(iter(table.named("protein")), None)
    return table.take(column, "protein") if column else table.first("protein")


def _from_text(
    file: TableFile, proteins: ProfileSet | None, tables: Tables, unwanted: tuple[str, ...]
) -> Features:
    """The first rows settle the columns. The numbers are too many to hold as text, so they are read row by row."""
    header, rows = below_header(file.name, file.rows(), None if proteins is None else proteins.id_index)
    _refuse_labels(file.name, [cell for cell in header if bare(cell) not in unwanted], tables)
    rows = (row for row in rows if any(map(str.strip, row[1])))
    if not (sample := list(islice(rows, _SAMPLE_ROWS))):
        raise InputError(f"{file.name}: the table has a header but no rows.")
    table = Table(file.name, *gather(file.name, header, iter(sample)), proteins, tables, Problems())
    protein = _id_column(table)
    kept = [c for c in table.columns if c in table.free or (c.header and not c.filled)]
    kept = [column for column in kept if bare(column.header) not in unwanted]
    names = [column.header for column in kept]
    names = names if all(names) else _unnamed(len(kept))
    places = [column.number - 1 for column in kept]
    ids, values = [], []
    for line, cells in _padded(file.name, chain(sample, rows), len(table.columns)):
        if not (id := plain(cells[protein.number - 1])):
            raise InputError(
                f"{file.name}, line {line}: the protein is missing. Fill it in or remove the row."
            )
        numbers = [cells[place] for place in places]
        try:
            row = list(map(float, numbers))
        except ValueError:
            row = [_number(f"{file.name}, line {line}", *cell) for cell in zip(names, numbers, strict=True)]
        ids.append(id)
        values.append(np.array(row))
    return Features({"id": ids}, names, np.array(values))


def _padded(name: str, rows: Iterator[Row], width: int) -> Iterator[Row]:
    for line, cells in rows:
        if any(map(str.strip, cells[width:])):
            raise InputError(f"{name}, line {line}: it has more cells than the rows above. Mend that line.")
        yield line, cells + [""] * (width - len(cells))


def _number(place: str, column: str, cell: str) -> float:
    cell = plain(cell)
    try:
        return np.nan if cell.lower() in MISSING or cell.lower() == "none" else float(cell.replace(",", "."))
    except ValueError as error:
        raise InputError(
            f"{place}: {column} is {cell[:40]!r}, not a number. Remove that column or mend it."
        ) from error


def _from_object(name: str, source: Any, proteins: ProfileSet | None, tables: Tables) -> Features:
    import pandas as pd

    try:
        if isinstance(source, Mapping) and not any(bare(str(key)) in ("id", "protein") for key in source):
            if np.ndim(next(iter(source.values()), 0)) > 1:
                return _from_arrays(name, ((str(id), np.asarray(array)) for id, array in source.items()))
            vectors = np.array([np.atleast_1d(row) for row in source.values()])
            source = pd.DataFrame(vectors, list(map(str, source)), _unnamed(vectors.shape[-1]))
        elif isinstance(source, list) and len({len(row) for row in source}) > 1:
            raise ValueError("its rows differ in length")
        frame = pd.DataFrame(source)
    except InputError:
        raise
    except (ValueError, TypeError, RuntimeError) as error:  # the last from a tensor that needs detach()
        raise InputError(
            f"{name}: give a file, a DataFrame, or one array of numbers per id ({error})."
        ) from error
    return _from_frame(name, frame, proteins, tables, False)


def _from_frame(
    name: str, frame: Any, proteins: ProfileSet | None, tables: Tables, skip_text: bool
) -> Features:
    if frame.index.nlevels > 1:  # as Features.to_pandas gives residues
        frame = frame.reset_index(allow_duplicates=True)
    header = list(map(str, frame.columns))
    _refuse_labels(name, header, tables)
    texts = [k for k, kind in enumerate(frame.dtypes) if kind.kind not in "iufb" or bare(header[k]) == "id"]
    cells = {k: (header[k], frame.iloc[:, k]) for k in texts[:20]}
    if has_keys(frame, proteins) or not (texts or skip_text):
        cells = {-1: (str(frame.index.name or "id"), frame.index)} | cells
    if not cells or not len(frame):
        raise InputError(f"{name}: it has no column of text for the protein ids. Add one.")
    columns = [Column.of(title, n, map(as_text, own)) for n, (title, own) in enumerate(cells.values(), 1)]
    protein = _id_column(
        Table(name, columns, np.arange(len(frame)) + 1, proteins, tables, Problems(), "object")
    )
    ids = protein.each().tolist()
    copies = [k for k, column in zip(cells, columns, strict=True) if column.each().tolist() == ids]
    kept = [k for k in range(len(header)) if k not in (texts if skip_text else copies)]
    values = np.empty((len(frame), len(kept)))
    for place, k in enumerate(kept):
        own = frame.iloc[:, k]
        values[:, place] = (
            [_number(f"{name}, row {row}", header[k], as_text(cell)) for row, cell in enumerate(own, 1)]
            if k in texts
            else own.to_numpy(float, na_value=np.nan)
        )
    return Features({"id": ids}, [header[k] for k in kept], values)


def _from_npz(path: Path) -> Features:
    with opened(path) as members:
        if isinstance(members, Document):
            raise InputError(f"{path}: it is not an .npz file. Save it with numpy.savez.")
        named = ((member.id, arrays.load(member)) for member in members)
        if not {f"{path}/{part}.npy" for part in ("ids", "columns", "values")} <= set(member_names(path)):
            return _from_arrays(str(path), named)
        found = dict(named)
    keys = {"id": found["ids"].tolist()} | (
        {"position": found["position"].tolist()} if "position" in found else {}
    )
    columns, values = found["columns"].tolist(), found["values"]
    if values.dtype.kind not in "iufb" or any(
        values.shape != (len(key), len(columns)) for key in keys.values()
    ):
        raise InputError(
            f"{path}: its values should be numbers, with a row for each id and one for each column."
        )
    return Features(keys, columns, values.astype(np.result_type(values, np.float32), copy=False))


def _from_arrays(name: str, named: Iterator[tuple[str, np.ndarray]]) -> Features:
    """One vector per protein, or one L x K array."""
    head = list(islice(named, 1))
    if head and head[0][1].ndim > 1:
        keys, values = stacked(name, chain(head, named))
        return Features(keys, _unnamed(values.shape[1]), values)
    found = dict(chain(head, named))
    vectors = list(found.values())
    if not vectors or any(
        v.ndim != 1 or v.shape != vectors[0].shape or v.dtype.kind not in "iuf" for v in vectors
    ):
        raise InputError(
            f"{name}: it should hold one vector of numbers per protein, all of one length, "
            "or for every protein an array with a row for each residue."
        )
    return Features({"id": list(found)}, _unnamed(len(vectors[0])), np.array(vectors, np.float64))
