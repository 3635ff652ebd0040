"""Seeds: two similar words on one diagonal, extended without gaps."""

import threading
from typing import Any, NamedTuple

import numpy as np

from pssmkit.align.letters import END, PAGE, PAGE_BITS
from pssmkit.align.similar import similar_words
from pssmkit.align.words import WordIndex
from pssmkit.runtime.jit import kernel

SUBJECT, SUBJECT_END, POSITION, ROW, LENGTH, SCORE = range(6)
"""The columns of an array of seeds. POSITION and ROW are where one starts, in the letters and the profile."""

_DROP = 16  # 7 bits
_ROWS = 1 << (32 - PAGE_BITS)  # a hit is 32 bits: its row, and its place in a page
_MOST_WORDS = 1 << 17
_RUN = 256  # words at a time, so that their cache misses overlap
_HITS_PER_SEED, _FEWEST_SEEDS = 16, 2048  # of a page
_reused = threading.local()


class Probe(NamedTuple):
    """What to look for."""

    word_scores: np.ndarray
    """Rows x 20, as int8."""
    thresholds: np.ndarray
    """The least score of a word that starts at each row."""
    scores: np.ndarray
    """Rows x 64, as int8, for extension: one column for each byte in the letters."""
    trigger: int
    """The least score of a seed."""
    nearest: int
    farthest: int
    """How far apart the two words may start."""
    capacity: int
    """The hits that a page collects before they are paired."""


def workspace_bytes(pages: int, capacity: int) -> int:
    return pages * (4 * capacity + 16 * _seed_capacity(capacity)) + 32 * _MOST_WORDS


def _seed_capacity(capacity: int) -> int:
    return max(_FEWEST_SEEDS, capacity // _HITS_PER_SEED)


def find_seeds(index: WordIndex, probe: Probe) -> np.ndarray:
    """The seeds by subject, and within each subject best first."""
    pages = -(-len(index.letters) // PAGE)
    hits = _buffer("hits", np.uint32, pages, probe.capacity + 16)  # an odd stride spares the caches
    seeds = _buffer("seeds", np.int32, pages, _seed_capacity(probe.capacity), 4)
    tallies = np.zeros((3, pages), np.int64)
    tallies[2] = probe.trigger
    work = _buffer("work", np.uint32, 8, _MOST_WORDS)
    last_hits = np.zeros(PAGE, np.int16)
    starts = len(probe.scores) - index.shape[-1]
    for first in range(0, starts, _ROWS - probe.farthest):
        _collect(
            *(index.letters, np.array(index.shape), index.bounds, index.positions),
            *(probe.word_scores, probe.thresholds, probe.scores, probe.nearest, probe.farthest),
            *(first, min(first + _ROWS, starts), hits, seeds, tallies, last_hits, work),
        )
    found = np.empty((tallies[1].sum(), 6), np.int64)
    most = tallies[1].max()
    found[:, POSITION:] = seeds[:, :most][np.arange(most) < tallies[1][:, None]]
    found = found[np.argsort(found[:, POSITION] << PAGE_BITS | found[:, ROW])]
    _delimit(index.letters, found)
    return found[np.argsort((found[:, SUBJECT] << 24) - found[:, SCORE], kind="stable")]


def _buffer(name: str, dtype: type, *shape: int) -> np.ndarray:
    """Memory that this thread keeps, since fresh pages cost as much as filling them."""
    size = int(np.prod(shape))
    if len(getattr(_reused, name, ())) < size:
        setattr(_reused, name, np.empty(size, dtype))
    return getattr(_reused, name)[:size].reshape(shape)


@kernel
def _collect(
    letters: np.ndarray,
    shape: np.ndarray,
    bounds: np.ndarray,
    positions: np.ndarray,
    word_scores: np.ndarray,
    thresholds: np.ndarray,
    scores: np.ndarray,
    nearest: int,
    farthest: int,
    first: int,
    last: int,
    hits: np.ndarray,
    seeds: np.ndarray,
    tallies: np.ndarray,
    last_hits: np.ndarray,
    work: np.ndarray,
) -> None:
    """Deal the hits of rows ``first:last`` out to their pages, where pairing them stays within the cache."""
    filled, words, lows, highs, touched = tallies[0], work[0], work[1], work[2], work[3]
    full = hits.shape[1] - 1
    for row in range(first, last):
        count = similar_words(word_scores[row:], shape, thresholds[row], work)
        tag = (row - first) << PAGE_BITS
        for start in range(0, count, _RUN):
            run = words[start : min(count, start + _RUN)]
            for k in range(len(run)):
                lows[k], highs[k] = bounds[run[k]], bounds[np.uint64(run[k] + 1)]
            for k in range(len(run)):
                touched[k] = positions[lows[k]]
            for k in range(len(run)):
                for entry in range(np.uint64(lows[k]), np.uint64(highs[k])):
                    page = np.uint64(positions[entry] >> PAGE_BITS)
                    hits[page, np.uint64(filled[page])] = tag | (positions[entry] & (PAGE - 1))
                    filled[page] = min(filled[page] + 1, full)
        for number in range(len(filled)):
            if filled[number] > full * 7 // 8 or row == last - 1:
                own, found, marked = (
                    hits[number, : filled[number]],
                    seeds[number],
                    work[0, : tallies[1, number]],
                )
                for k in range(len(marked)):  # or a large family would be extended again at every pairing
                    marked[k] = (found[k, 0] - found[k, 1] + first) & (PAGE - 1)
                    mark = _seed_mark(found[k, 1] + found[k, 2] - first, farthest)
                    last_hits[marked[k]] = min(last_hits[marked[k]], mark)
                _pair(letters, scores, nearest, farthest, first, number, own, found, tallies, last_hits)
                most = 0 if row == last - 1 else full // 2
                filled[number] = _keep_recent(own, row - first - farthest, most, last_hits)
                for diagonal in marked:
                    last_hits[diagonal] = 0


@kernel
def _pair(
    letters: np.ndarray,
    scores: np.ndarray,
    nearest: int,
    farthest: int,
    first: int,
    page: int,
    hits: np.ndarray,
    seeds: np.ndarray,
    tallies: np.ndarray,
    last_hits: np.ndarray,
) -> None:
    """Extend each of a page's hits that follows another on its diagonal.

    ``last_hits`` holds each diagonal's latest row, plus ``farthest + 1``; or, negated, where its seed ended.
    """
    count, least = tallies[1, page], tallies[2, page]
    for hit in hits:
        row: Any = np.int64(hit >> PAGE_BITS)
        diagonal = _diagonal(hit)
        previous, now = last_hits[diagonal], row + farthest + 1
        if now - previous > farthest:
            last_hits[diagonal] = now if now >= -previous else previous
            continue
        if now - previous < nearest:
            continue
        row += first
        shift = (page << PAGE_BITS) + (hit & (PAGE - 1)) - row
        score = best = 0
        start = end = row + 2
        for at in range(row + 1, -1, -1):
            score += scores[np.uint64(at), letters[np.uint64(at + shift)]]
            start, best = at if score > best else start, max(best, score)
            if score <= best - _DROP:
                break
        score = best
        for at in range(row + 2, len(scores)):
            score += scores[np.uint64(at), letters[np.uint64(at + shift)]]
            end, best = at + 1 if score > best else end, max(best, score)
            if score <= best - _DROP:
                break
        last_hits[diagonal] = _seed_mark(end - first, farthest) if best >= min(least, 2 * _DROP) else now
        if best >= least:
            seeds[count, 0], seeds[count, 1], seeds[count, 2], seeds[count, 3] = (
                start + shift,
                start,
                end - start,
                best,
            )
            count += 1
            while count == len(seeds):  # a crowded page keeps its better seeds
                least, count = least + least // 16 + 1, 0
                for k in range(len(seeds)):
                    for column in range(4):
                        seeds[count, column] = seeds[k, column]
                    count += seeds[k, 3] >= least
    tallies[1, page], tallies[2, page] = count, least


@kernel
def _diagonal(hit: int) -> Any:
    return np.uint64((hit - (hit >> PAGE_BITS)) & (PAGE - 1))


@kernel
def _seed_mark(end_row: int, farthest: int) -> int:
    return -max(0, min(end_row + farthest, 32767))


@kernel
def _keep_recent(hits: np.ndarray, old_row: int, most: int, last_hits: np.ndarray) -> int:
    """Clear the hits' diagonals. Keep the latest hits that may yet pair with others, and return their number."""
    kept = 0
    for k in range(len(hits) if most else 0):
        if hits[k] >> PAGE_BITS > old_row and last_hits[_diagonal(hits[k])] > 0:
            hits[kept], hits[k] = hits[k], hits[kept]
            kept += 1
    for hit in hits:
        last_hits[_diagonal(hit)] = 0
    excess = max(0, kept - most)
    for k in range(kept - excess):
        hits[k] = hits[k + excess]
    return kept - excess


@kernel
def _delimit(letters: np.ndarray, seeds: np.ndarray) -> None:
    """Fill in the subjects of seeds that are in order of position."""
    start = end = 0
    for k in range(len(seeds)):
        if seeds[k, POSITION] >= end:
            start = end = seeds[k, POSITION]
            while letters[np.uint64(start - 1)] != END:
                start -= 1
            while letters[np.uint64(end)] != END:
                end += 1
        seeds[k, SUBJECT], seeds[k, SUBJECT_END] = start, end
