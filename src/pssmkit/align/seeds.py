"""Seeds: two similar words on one diagonal, extended without gaps."""

import threading
from typing import Any, NamedTuple

import numpy as np

from pssmkit.align.letters import END, PAGE, PAGE_BITS
from pssmkit.align.words import WordIndex
from pssmkit.runtime.jit import kernel

SUBJECT, SUBJECT_END, POSITION, ROW, LENGTH, SCORE = range(6)
"""The columns of an array of seeds. POSITION and ROW are where one starts, in the letters and the profile."""

_DROP = 16  # 7 bits
_ROWS = 1 << (32 - PAGE_BITS)  # a hit is 32 bits: its row, and its place in a page
_MOST_WORDS = 1 << 17
_RUN = 256  # words at a time, so that their cache misses overlap
_HITS_PER_SEED = 16
_UNSEEN = 0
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
    return pages * capacity * (4 + 2 * 16 // _HITS_PER_SEED) + (4 << 20)


def find_seeds(index: WordIndex, probe: Probe) -> np.ndarray:
    """The seeds by subject, and within each subject best first."""
    pages = -(-len(index.letters) // PAGE)
    hits = _buffer("hits", np.uint32, pages, probe.capacity + 16)  # an odd stride spares the caches
    seeds = _buffer("seeds", np.int32, pages, probe.capacity // _HITS_PER_SEED, 4)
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
    found[:, POSITION:] = seeds[np.arange(seeds.shape[1]) < tallies[1][:, None]]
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
        count = _similar_words(word_scores[row:], shape, thresholds[row], work)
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
                own = hits[number, : filled[number]]
                _pair(
                    letters, scores, nearest, farthest, first, number, own, seeds[number], tallies, last_hits
                )
                recent = 0  # these may yet pair with hits to come
                while row < last - 1 and recent < full // 2:
                    if own[len(own) - recent - 1] >> PAGE_BITS <= row - first - farthest:
                        break
                    recent += 1
                for k in range(recent):
                    own[k] = own[len(own) - recent + k]
                filled[number] = recent


@kernel
def _similar_words(scores: np.ndarray, shape: np.ndarray, threshold: int, work: np.ndarray) -> int:
    """Put in ``work[0]`` the words that reach the threshold: each first half, with the best second halves."""
    half = len(shape) // 2
    slack = -threshold
    for offset in shape:
        slack += _highest(scores[offset])
    if slack < 0:
        return 0
    words, ranked, reach = work[0], work[1], work[2]
    heads, head_losses, tails, tail_losses = work[4], work[5], work[6], work[7]
    head_count = _part_words(scores, shape[:half], slack, heads, head_losses, work[1], work[2])
    tail_count = _part_words(scores, shape[half:], slack, tails, tail_losses, work[1], work[2])
    for loss in range(slack + 2):
        reach[loss] = 0
    for k in range(tail_count):
        reach[tail_losses[k] + 1] += 1
    for loss in range(slack):
        reach[loss + 1] += reach[loss]
    for k in range(tail_count):
        ranked[reach[tail_losses[k]]] = tails[k]
        reach[tail_losses[k]] += 1
    count, base = 0, 20 ** (len(shape) - half)
    for k in range(head_count):
        more, head, free = (
            min(reach[slack - head_losses[k]], len(words) - count),
            heads[k] * base,
            words[count:],
        )
        for tail in range(more):
            free[tail] = head + ranked[tail]
        count += more
    return count


@kernel
def _highest(scores: np.ndarray) -> int:
    top = -128
    for score in scores:
        top = max(top, score)
    return top


@kernel
def _part_words(
    scores: np.ndarray,
    offsets: np.ndarray,
    slack: int,
    words: np.ndarray,
    losses: np.ndarray,
    shorter: np.ndarray,
    shorter_losses: np.ndarray,
) -> int:
    """List the words on ``offsets`` that score within ``slack`` of the best, and what each loses."""
    words[0], losses[0], count = 0, 0, 1
    for offset in offsets:
        row, before = scores[offset], count
        top, count = _highest(row), 0
        for k in range(before):
            shorter[k], shorter_losses[k] = words[k], losses[k]
        for letter in range(20):
            if top - row[letter] <= slack:
                for k in range(before):
                    loss = shorter_losses[k] + top - row[letter]
                    words[np.uint64(count)], losses[np.uint64(count)] = shorter[k] * 20 + letter, loss
                    count += loss <= slack
    return count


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
        diagonal = np.uint64((hit - row) & (PAGE - 1))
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
        last_hits[diagonal] = -min(end - first + farthest, 32767) if best >= least else now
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
    for hit in hits:
        last_hits[np.uint64((hit - (hit >> PAGE_BITS)) & (PAGE - 1))] = _UNSEEN
    tallies[1, page], tallies[2, page] = count, least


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
