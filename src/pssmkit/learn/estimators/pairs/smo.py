"""An exact SVM solver for kernels on pairs that factorise into a kernel on proteins.

It is sequential minimal optimisation with LIBSVM's choice of working set and stopping rule.
Rows of the pair kernel are made as they are needed, so memory is not quadratic in pairs.
"""

import numpy as np

from pssmkit.runtime.jit import kernel

_TOLERANCE = 1e-3
_CACHE_CELLS = 1 << 27  # 512 MB
_CELLS_PER_CALL = 1 << 28  # compiled code cannot be interrupted, so it returns now and then


class PairSolver:
    """K((a, b), (c, d)) = k(a, c) k(b, d) or, if ``symmetric``, that plus k(a, d) k(b, c), halved.

    Solving for rising values of C reuses the kernel rows and starts from the last solution.
    """

    def __init__(
        self, k: np.ndarray, a: np.ndarray, b: np.ndarray, labels: np.ndarray, symmetric: bool
    ) -> None:
        count = len(labels)
        self._pairs = (
            np.ascontiguousarray(k, np.float32),
            a.astype(np.uint32),
            b.astype(np.uint32),
            symmetric,
        )
        own = k[a, a] * k[b, b]
        self._diagonal = ((own + k[a, b] ** 2) / 2 if symmetric else own).astype(np.float32)
        self._signs = np.where(labels == 1, 1.0, -1.0)
        self._coefficients = np.zeros(count)
        self._residuals = self._signs.copy()
        self._cache = np.empty((min(count, _CACHE_CELLS // count) + 2, count), np.float32)
        self._slots = np.zeros(count + 1, np.int64)

    def solve(self, C: float) -> tuple[np.ndarray, float]:
        """Each pair's signed coefficient, and the intercept."""
        low, high = np.minimum(self._signs * C, 0), np.maximum(self._signs * C, 0)
        values, residuals = self._coefficients, self._residuals
        steps = max(1, _CELLS_PER_CALL // len(values))
        state = (self._cache, self._slots, self._diagonal, low, high, values, residuals)
        while not _optimise(*self._pairs, *state, steps):
            pass
        free = (low < values) & (values < high)
        if free.any():
            return values.copy(), float(residuals[free].mean())
        return values.copy(), float(residuals[values < high].max() + residuals[values > low].min()) / 2


@kernel
def _row(
    k: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    symmetric: bool,
    cache: np.ndarray,
    slots: np.ndarray,
    i: int,
    spare: int,
) -> np.ndarray:
    """Rows 0 and 1 of the cache are spare, for when the rest is full; the last slot counts those in use."""
    if slots[i]:
        return cache[slots[i]]
    if slots[-1] + 2 < len(cache):
        spare = slots[i] = slots[-1] + 2
        slots[-1] += 1
    row, first, second = cache[spare], k[a[i]], k[b[i]]
    if symmetric:
        for t in range(len(a)):
            row[t] = (first[a[t]] * second[b[t]] + first[b[t]] * second[a[t]]) * np.float32(0.5)
    else:
        for t in range(len(a)):
            row[t] = first[a[t]] * second[b[t]]
    return row


@kernel
def _largest(bits: np.ndarray) -> int:
    """The position of the largest of some non-negative float32, given as int32: that loop is vectorised."""
    best = np.int64(0)
    for t in range(len(bits)):
        best = max(best, (np.int64(bits[t]) << 32) + t)
    return int(best & 0xFFFFFFFF)


@kernel
def _optimise(
    k: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    symmetric: bool,
    cache: np.ndarray,
    slots: np.ndarray,
    diagonal: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    values: np.ndarray,
    residuals: np.ndarray,
    steps: int,
) -> bool:
    count = len(values)
    zero, tiny = np.float32(0), np.float32(1e-9)
    can_rise, can_fall = values < high, values > low
    merit = np.zeros(count, np.float32)
    bits = merit.view(np.int32)
    floor = residuals[can_rise].max() - 1
    for _ in range(steps):
        # Measured from just below the last maximum, the merits keep their precision.
        for t in range(count):
            merit[t] = max(np.float32(residuals[t] - floor), zero) * np.float32(can_rise[t])
        i = _largest(bits)
        if merit[i] == 0:
            floor = residuals[can_rise].max() - 1
            continue
        top, own = residuals[i], diagonal[i]
        floor = top - 1
        row_i = _row(k, a, b, symmetric, cache, slots, i, 0)
        violations = 0
        for t in range(count):
            gap = max(np.float32(top - residuals[t]), zero) * np.float32(can_fall[t])
            violations += int(gap >= np.float32(_TOLERANCE))
            merit[t] = gap * gap / max(own + diagonal[t] - row_i[t] - row_i[t], tiny)
        if not violations:
            return True
        j = _largest(bits)
        row_j = _row(k, a, b, symmetric, cache, slots, j, 1)
        room_i, room_j = high[i] - values[i], values[j] - low[j]
        step = min((top - residuals[j]) / max(own + diagonal[j] - 2.0 * row_i[j], 1e-9), room_i, room_j)
        values[i] = high[i] if step == room_i else values[i] + step
        values[j] = low[j] if step == room_j else values[j] - step
        for t in (i, j):
            can_rise[t], can_fall[t] = values[t] < high[t], values[t] > low[t]
        for t in range(count):
            residuals[t] -= step * (np.float64(row_i[t]) - row_j[t])
    return False
