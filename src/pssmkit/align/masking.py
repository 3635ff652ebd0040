"""SEG (Wootton and Federhen 1993), with the settings by which BLAST+ masks a subject."""

import numpy as np

from pssmkit.runtime.jit import kernel

MASKED = 32
"""Added to a letter in a region of low complexity."""

_WINDOW, _TRIGGER_BITS, _EXTENSION_BITS = 10, 1.8, 2.1
_MOST_UNKNOWN, _MOST_TRIMMED = 2, 50
_UNIT = 1_000_000  # logarithms are whole numbers of millionths, so that running sums are exact
_COUNTS = np.arange(_WINDOW + 2)
_N_LOG_N = np.rint(_UNIT * _COUNTS * np.log2(_COUNTS.clip(1))).astype(np.int64)
_LOG_20 = round(_UNIT * np.log(20))
_PLAIN, _EXTENDS, _TRIGGERS = range(3)


def low_complexity(letters: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Whether each of the letters, which hold sequences at ``starts``, is in a region of low complexity."""
    size = int(lengths.max(initial=0)) + 22
    logs = np.rint(_UNIT * np.log(np.arange(1, size))).astype(np.int64)
    found = np.zeros(len(letters), bool)
    kinds, pending = np.empty(size, np.uint8), np.empty((size, 2), np.int64)
    _mask(letters, starts, lengths, np.r_[0, logs], found, kinds, pending, np.zeros((2, size), np.int64))
    return found


@kernel
def _mask(
    letters: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    logs: np.ndarray,
    found: np.ndarray,
    kinds: np.ndarray,
    pending: np.ndarray,
    tallies: np.ndarray,
) -> None:
    for k in range(len(starts)):
        own = letters[starts[k] : starts[k] + lengths[k]]
        _classify_windows(own, kinds, tallies[0])
        pending[0, 0], pending[0, 1], waiting = 0, len(own), 1
        while waiting:
            waiting -= 1
            window = floor = pending[waiting, 0]
            last = pending[waiting, 1] - _WINDOW
            while window <= last:
                if kinds[window] == _TRIGGERS:
                    low = high = window
                    while low > floor and kinds[low - 1] != _PLAIN:
                        low -= 1
                    while high < last and kinds[high + 1] != _PLAIN:
                        high += 1
                    start, end = _least_likely(own, low, high + _WINDOW, logs, tallies[0], tallies[1])
                    for place in range(start, end):
                        found[starts[k] + place] = True
                    if window + _WINDOW <= start:  # the trigger itself was trimmed away
                        pending[waiting, 0], pending[waiting, 1] = low, start
                        waiting += 1
                    window = min(high, end - 1)
                    floor = window + 1
                window += 1


@kernel
def _classify_windows(letters: np.ndarray, kinds: np.ndarray, counts: np.ndarray) -> None:
    """Compare the entropy of the window that starts at each letter with the two thresholds."""
    for letter in range(21):
        counts[letter] = 0
    total = 0
    for place in range(len(letters)):
        if place >= _WINDOW:
            leaving = min(letters[place - _WINDOW], 20)
            counts[leaving] -= 1
            total -= _N_LOG_N[counts[leaving] + 1] - _N_LOG_N[counts[leaving]]
        entering = min(letters[place], 20)
        total += _N_LOG_N[counts[entering] + 1] - _N_LOG_N[counts[entering]]
        counts[entering] += 1
        if place >= _WINDOW - 1:
            known = _WINDOW - counts[20]
            bits = (_N_LOG_N[known] - total + _N_LOG_N[counts[20]]) / _UNIT
            kind = int(bits <= _EXTENSION_BITS * known) + int(bits <= _TRIGGER_BITS * known)
            kinds[place - _WINDOW + 1] = kind if counts[20] <= _MOST_UNKNOWN else _PLAIN


@kernel
def _least_likely(
    letters: np.ndarray, first: int, last: int, logs: np.ndarray, counts: np.ndarray, alike: np.ndarray
) -> tuple[int, int]:
    """The part of ``first:last`` whose pattern of counts is least likely by chance.

    ``alike[n]`` is the number of amino acids that occur n times. Each letter that enters or leaves
    changes the probability by a ratio of small whole numbers.
    """
    lowest, best = 1 << 60, (first, last)
    for length in range(last - first, max(1, last - first - _MOST_TRIMMED), -1):
        for letter in range(20):
            counts[letter] = 0
        alike[0], chance = 20, 0
        for n in range(1, length + 1):
            alike[n] = 0
            chance += logs[n] - _LOG_20
        for place in range(first, last):
            for letter, step in ((letters[max(first, place - length)], -1), (letters[place], 1)):
                if letter < 20 and (step > 0 or place - length >= first):
                    old, new = counts[letter], counts[letter] + step
                    chance += logs[alike[old]] - logs[alike[new] + 1] - step * logs[max(old, new)]
                    alike[old] -= 1
                    alike[new] += 1
                    counts[letter] = new
            if place + 1 - length >= first and chance < lowest:
                lowest, best = chance, (place + 1 - length, place + 1)
    return best
