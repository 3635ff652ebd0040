"""Scoring all pairs of a set of proteins, tile by tile."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from pssmkit.core.errors import InputError
from pssmkit.core.features import Features
from pssmkit.core.shards import shard_slice
from pssmkit.learn.inputs import as_profiles, as_table
from pssmkit.learn.ppi.model import KNOWN, PAIRS_AT_ONCE, PROTEINS_AT_ONCE, PairModel, score_pairs
from pssmkit.learn.ppi.options import Selection
from pssmkit.options import Compute
from pssmkit.runtime.parallel import ordered_map
from pssmkit.runtime.progress import log, track

_ROWS = 256
_LABELLED = [KNOWN.index(name) for name in ("negative", "positive", "both")]

_HIT = np.dtype([("a", np.int32), ("b", np.int32), ("score", np.float64)])


@dataclass(frozen=True, eq=False)
class _Tile:
    """One job. It carries only its own proteins: the rows, then the columns."""

    model: PairModel
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    known: np.ndarray
    keep: Selection


def screen(
    model: PairModel,
    profiles: Any,
    *,
    baits: Sequence[str] | None = None,
    table: Any = None,
    force: bool = False,
    compute: Compute = Compute(),
    **selection: Any,
) -> Iterator[Features]:
    """Score every pair of the proteins once, or every pair that includes a bait.

    Yields batches with the columns of ``PairModel.predict`` as their keys; give them to ``write_features``.
    Pairs follow the order of the proteins, baits first. The other arguments are the fields of ``Selection``:
    top, min_score, self_pairs, skip_known and shard.
    """
    keep = Selection(**selection)
    profiles = as_profiles(profiles)
    table = as_table(table, profiles)
    count = row_count = len(profiles)
    if count < 2 - keep.self_pairs:
        raise InputError(f"A screen needs two proteins or more, and the input has {count}.")
    if baits is not None:
        first = dict.fromkeys(
            profiles.id_index.locate([baits] if isinstance(baits, str) else list(baits), "Baits").tolist()
        )
        profiles, row_count = profiles[list(first | dict.fromkeys(range(count)))], len(first)
    if not model.symmetric:
        log.warning("This model's scores depend on the order of a pair, and only one order is scored.")
    values, known = model.prepare(profiles, table, force, compute)
    sizes = count - np.arange(row_count) - (not keep.self_pairs)
    part = shard_slice(keep.shard, int(sizes.sum()))
    start, stop = np.searchsorted(sizes.cumsum() - sizes, [part.start, part.stop])
    bands = [np.arange(row, min(row + _ROWS, stop)) for row in range(start, stop, _ROWS)]
    hits = _hits(model, values, known, bands, keep, compute)
    return _batches(model, profiles.ids, known, hits if keep.top is None else _best(hits, keep.top))


def _hits(
    model: PairModel,
    values: np.ndarray,
    known: np.ndarray,
    bands: list[np.ndarray],
    keep: Selection,
    compute: Compute,
) -> Iterator[np.ndarray]:
    """Each band's pairs, in order."""

    def columns_of(rows: np.ndarray) -> list[np.ndarray]:
        width = min(PAIRS_AT_ONCE // len(rows), PROTEINS_AT_ONCE - len(rows))
        return [np.arange(at, min(at + width, len(values))) for at in range(rows[0], len(values), width)]

    def tiles() -> Iterator[_Tile]:
        for rows in bands:
            for columns in columns_of(rows):
                both = np.r_[rows, columns]
                yield _Tile(model, rows, columns, values[both], known[both], keep)

    counts = [len(columns_of(rows)) for rows in bands]
    with (
        threadpool_limits(1),
        track("Screening", sum(counts)) as advance,
        closing(ordered_map(_score_tile, tiles(), compute, threads=True)) as results,
    ):
        for count in counts:
            parts = []
            for part in islice(results, count):
                parts.append(part)
                advance(1)
            band = np.concatenate(parts)
            yield band[np.argsort(band["a"], kind="stable")]


def _score_tile(tile: _Tile) -> np.ndarray:
    row, column = np.nonzero(tile.rows[:, None] < tile.columns + tile.keep.self_pairs)
    hits = np.zeros(len(row), _HIT)
    hits["a"], hits["b"] = tile.rows[row], tile.columns[column]
    # A protein that is both a row and a column must be one protein to the model.
    second = np.where(hits["b"] <= tile.rows[-1], hits["b"] - tile.rows[0], len(tile.rows) + column)
    model = tile.model
    hits["score"] = score_pairs(model.scorer, model.symmetric, tile.values, tile.known, row, second)
    wanted = hits["score"] >= tile.keep.min_score
    if tile.keep.skip_known:
        wanted &= ~np.isin(model.states(tile.known[row], tile.known[second]), _LABELLED)
    return hits[wanted] if tile.keep.top is None else _highest(hits[wanted], tile.keep.top)


def _highest(hits: np.ndarray, top: int) -> np.ndarray:
    if len(hits) > top:
        hits = hits[hits["score"] >= np.partition(hits["score"], -top)[-top]]
    return hits[np.lexsort((hits["b"], hits["a"], -hits["score"]))[:top]]


def _best(bands: Iterator[np.ndarray], top: int) -> Iterator[np.ndarray]:
    best = np.zeros(0, _HIT)
    for band in bands:
        best = _highest(np.concatenate([best, band]), top)
    yield best


def _batches(
    model: PairModel, ids: list[str], known: np.ndarray, bands: Iterator[np.ndarray]
) -> Iterator[Features]:
    names = np.array(ids, object)

    def batch(hits: np.ndarray) -> Features:
        a, b = hits["a"], hits["b"]
        columns = {
            "protein_a": names[a],
            "protein_b": names[b],
            **model.columns(hits["score"], known[a], known[b]),
        }
        return Features(
            {name: cells.tolist() for name, cells in columns.items()}, [], np.empty((len(hits), 0))
        )

    empty = True
    for band in bands:
        for start in range(0, len(band), PAIRS_AT_ONCE):
            empty = False
            yield batch(band[start : start + PAIRS_AT_ONCE])
    if empty:
        yield batch(np.zeros(0, _HIT))
