"""Scoring all pairs of a set of proteins, tile by tile."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from pssmkit.core.errors import InputError, some
from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.core.shards import shard_slice
from pssmkit.formats.tables import read_ids
from pssmkit.learn.estimators.pairs.scoring import PAIRS_AT_ONCE, score_pairs
from pssmkit.learn.inputs import outline_for_model, own_table
from pssmkit.learn.model import as_batch, model_of
from pssmkit.learn.pair_model import KNOWN, Described, PairModel
from pssmkit.options import Compute
from pssmkit.options.ppi import PpiScreen
from pssmkit.runtime.parallel import ordered_map
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log, track

_ROWS = 256
_TILE_PROTEINS = 4096
_PAIRS_PER_BATCH = 1 << 17
_LABELLED = [KNOWN.index(name) for name in ("negative", "positive", "both")]

_HIT = np.dtype([("a", np.int32), ("b", np.int32), ("score", np.float64)])


_HUBS = 3
_HUB_SHARE = 0.25


class _Keep(NamedTuple):
    top: int | None
    min_score: float
    self_pairs: bool
    skip_known: bool


@dataclass(frozen=True, eq=False)
class _Tile:
    """One job. It carries only its own proteins: the rows, then the columns."""

    model: PairModel
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    known: np.ndarray
    keep: _Keep


def screen(request: PpiScreen) -> Iterator[Features]:
    """Score every pair of the proteins once, or every pair that includes a bait.

    Yields batches with the columns of ``PairModel.predict`` as their keys; give them to ``write_features``.
    Pairs follow the order of the proteins, baits first.
    """
    model: PairModel = model_of(request)
    outline, complete = outline_for_model(model.recipe, request)
    profiles = complete(outline)
    count = len(profiles)
    if count < 2 - request.self_pairs:
        raise InputError(f"A screen needs two proteins or more, and the input has {count}.", "profiles")
    baits = _baits(request, profiles)
    profiles, row_count = profiles[list(dict.fromkeys([*baits, *range(count)]))], len(baits) or count
    if not model.symmetric:
        log.warning("This model's scores depend on the order of a pair, and only one order is scored.")
    proteins = Described.of(model, profiles, own_table(request, profiles), request.compute)
    sizes = count - np.arange(row_count) - (not request.self_pairs)
    part = shard_slice(request.shard, int(sizes.sum()))
    start, stop = np.searchsorted(sizes.cumsum() - sizes, [part.start, part.stop])
    bands = [np.arange(row, min(row + _ROWS, stop)) for row in range(start, stop, _ROWS)]
    keep = _Keep(request.top, request.min_score, request.self_pairs, request.skip_known)
    hits = _hits(model, proteins.values, proteins.known, bands, keep, request.compute)
    if request.top:
        hits = _best(hits, request.top)
    elif request.partners:
        hits = _partners(hits, request.partners, row_count)
    if request.top or request.min_score:
        hits = _watch_for_hubs(hits, profiles.ids, len(baits))
    return _batches(model, profiles.ids, proteins, hits)


def _baits(request: PpiScreen, profiles: ProfileSet) -> list[int]:
    listed = request.baits
    if isinstance(listed, Path):
        listed = read_ids(listed, profiles, tables=request, problems=Problems(request.on_error))
    names = [
        *(request.bait or ()),
        *([listed] if isinstance(listed, str) else () if listed is None else listed),
    ]
    if not names and listed is not None:
        raise InputError("No bait is left to screen. List at least one protein that has a profile.", "baits")
    return list(dict.fromkeys(profiles.id_index.locate(names, "Baits").tolist()))


def _hits(
    model: PairModel,
    values: np.ndarray,
    known: np.ndarray,
    bands: list[np.ndarray],
    keep: _Keep,
    compute: Compute,
) -> Iterator[np.ndarray]:
    """Each band's pairs, in order."""

    def columns_of(rows: np.ndarray) -> list[np.ndarray]:
        width = min(PAIRS_AT_ONCE // len(rows), _TILE_PROTEINS - len(rows))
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


def _partners(bands: Iterator[np.ndarray], most: int, proteins: int) -> Iterator[np.ndarray]:
    """The best partners of each of the first ``proteins``, which stands first in its pairs."""
    best = np.zeros(0, _HIT)
    lowest = np.zeros(proteins)  # the score that a new partner must reach
    for band in bands:
        turned = band[(band["a"] != band["b"]) & (band["b"] < proteins)]
        turned["a"], turned["b"] = turned["b"].copy(), turned["a"].copy()
        hits = np.concatenate([best, *(each[each["score"] >= lowest[each["a"]]] for each in (band, turned))])
        hits = hits[np.lexsort((hits["b"], -hits["score"], hits["a"]))]
        rank = np.arange(len(hits)) - np.searchsorted(hits["a"], hits["a"])
        best, last = hits[rank < most], hits[rank == most - 1]
        lowest[last["a"]] = last["score"]
    yield best


def _watch_for_hubs(bands: Iterator[np.ndarray], ids: list[str], baits: int) -> Iterator[np.ndarray]:
    counts, pairs = np.zeros(len(ids)), 0
    for band in bands:
        counts += np.bincount(np.r_[band["a"], band["b"][band["a"] != band["b"]]], minlength=len(ids))
        pairs += len(band)
        yield band
    counts[:baits] = 0
    hubs = np.argsort(-counts, kind="stable")[:_HUBS]
    share, expected = counts[hubs].sum() / max(pairs, 1), 2 * _HUBS / len(ids)
    if pairs >= 20 * _HUBS and share > max(_HUB_SHARE, 4 * expected):
        log.warning(
            f"A few hubs fill this list: {some([f'{ids[k]} ({counts[k]:,.0f} pairs)' for k in hubs])}, of {pairs:,} "
            "pairs. The model may only have learnt that they interact often. --partners N lists each protein's best."
        )


def _batches(
    model: PairModel, ids: list[str], proteins: Described, bands: Iterator[np.ndarray]
) -> Iterator[Features]:
    names = np.array(ids, object)

    def batch(hits: np.ndarray) -> Features:
        a, b = hits["a"], hits["b"]
        return as_batch(
            {"protein_a": names[a], "protein_b": names[b]} | model.columns(hits["score"], proteins, a, b)
        )

    empty = True
    for band in bands:
        for start in range(0, len(band), _PAIRS_PER_BATCH):
            empty = False
            yield batch(band[start : start + _PAIRS_PER_BATCH])
    if empty:
        yield batch(np.zeros(0, _HIT))
