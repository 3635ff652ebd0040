"""The loops behind Matrix: scaling, and the sums that many descriptors share.

``x`` is always a matrix held as columns x L. Each loop runs over slices from their start, the form that Numba
turns into vector instructions.
"""

import numpy as np

from pssmkit.runtime.jit import kernel, summing_kernel

TIE = 1e-9
"""Exact ties are common, and rounding noise must not decide their side."""


@kernel
def looked_up(codes: np.ndarray, table: np.ndarray) -> np.ndarray:
    out = np.empty(codes.shape)
    for j in range(20):
        for i in range(codes.shape[1]):
            out[j, i] = table[codes[j, i]]
    return out


@kernel
def weighted_shares(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each position's entries times the weights, scaled to sum to 1."""
    totals, out = np.zeros(x.shape[1]), np.empty_like(x)
    for j in range(20):
        for i in range(len(totals)):
            totals[i] += x[j, i] * weights[j]
    for i in range(len(totals)):
        totals[i] = 1 / totals[i]
    for j in range(20):
        for i in range(len(totals)):
            out[j, i] = x[j, i] * weights[j] * totals[i]
    return out


@kernel
def row_zscores(x: np.ndarray) -> np.ndarray:
    means, factors, out = np.zeros(x.shape[1]), np.zeros(x.shape[1]), np.empty_like(x)
    for j in range(20):
        for i in range(len(means)):
            means[i] += x[j, i]
    for i in range(len(means)):
        means[i] /= 20
    for j in range(20):
        for i in range(len(means)):
            factors[i] += (x[j, i] - means[i]) * (x[j, i] - means[i])
    for i in range(len(means)):
        factors[i] = (
            np.sqrt(20 / factors[i]) if factors[i] > 1e-22 else 0.0
        )  # a constant row, give or take noise
    for j in range(20):
        for i in range(len(means)):
            out[j, i] = (x[j, i] - means[i]) * factors[i]
    return out


@kernel
def best_columns(x: np.ndarray) -> np.ndarray:
    """Each position's highest column; the earliest among equals."""
    best, highest = np.zeros(x.shape[1], np.int64), x[0].copy()
    for j in range(1, 20):
        for i in range(len(best)):
            best[i] = j if x[j, i] > highest[i] else best[i]
            highest[i] = x[j, i] if x[j, i] > highest[i] else highest[i]
    return best


@kernel
def sums_by_residue(x: np.ndarray, residues: np.ndarray) -> np.ndarray:
    out = np.zeros((21, 20))
    for i in range(len(residues)):
        for j in range(20):
            out[residues[i], j] += x[j, i]
    return out[:20]


@summing_kernel
def block_sums(x: np.ndarray, edges: np.ndarray) -> np.ndarray:
    out = np.empty((len(edges) - 1, 20))
    for j in range(20):
        for block in range(len(out)):
            rows, total = x[j, edges[block] : edges[block + 1]], 0.0
            for i in range(len(rows)):
                total += rows[i]
            out[block, j] = total
    return out


@summing_kernel
def column_lags(x: np.ndarray, start: int, stop: int, max_lag: int) -> tuple[np.ndarray, ...]:
    means = np.empty(len(x))
    out = np.empty((3, max_lag + 1, len(x)))
    for j in range(len(x)):
        column = x[j, start:stop]
        total = 0.0
        for i in range(len(column)):
            total += column[i]
        means[j] = mean = total / len(column)
        for lag in range(max_lag + 1):
            later = column[lag:]
            product = covariance = difference = 0.0
            for i in range(len(later)):
                product += column[i] * later[i]
                covariance += (column[i] - mean) * (later[i] - mean)
                difference += (column[i] - later[i]) * (column[i] - later[i])
            out[0, lag, j] = product / len(later)
            out[1, lag, j] = covariance / len(later)
            out[2, lag, j] = difference / len(later)
    return means, out[0], out[1], out[2]


@kernel
def whole_products(x: np.ndarray, max_lag: int) -> np.ndarray:
    """[g - 1, a, b]: the sum of x[a, i] * x[b, i + g]. For int16 this is exact, and thrice as fast as BLAS."""
    out = np.empty((max_lag, 20, 20))
    for lag in range(1, max_lag + 1):
        for a in range(0, 20, 4):
            a0, a1, a2, a3 = x[a], x[a + 1], x[a + 2], x[a + 3]
            for b in range(0, 20, 2):
                b0, b1 = x[b, lag:], x[b + 1, lag:]
                s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = np.int32(0)
                for i in range(len(b0)):
                    s0, t0 = np.int32(s0 + a0[i] * b0[i]), np.int32(t0 + a0[i] * b1[i])
                    s1, t1 = np.int32(s1 + a1[i] * b0[i]), np.int32(t1 + a1[i] * b1[i])
                    s2, t2 = np.int32(s2 + a2[i] * b0[i]), np.int32(t2 + a2[i] * b1[i])
                    s3, t3 = np.int32(s3 + a3[i] * b0[i]), np.int32(t3 + a3[i] * b1[i])
                for k, total in enumerate((s0, t0, s1, t1, s2, t2, s3, t3)):
                    out[lag - 1, a + k // 2, b + k % 2] = total
    return out


@kernel
def reaches(x: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """[q, j]: the rows it takes to gather a quarter, then half, of the total; from the start, then the end."""
    length = x.shape[1]
    out = np.empty((4, 20), np.int64)
    for j in range(20):
        sign = np.sign(totals[j]) if abs(totals[j]) > TIE else 0.0
        for end in range(2):
            gathered, n = x[j, end * (length - 1)], 1
            for half in range(2):
                goal = (half + 1) / 4 * abs(totals[j]) - TIE
                while n < length and sign * gathered < goal:
                    gathered += x[j, length - 1 - n if end else n]
                    n += 1
                out[2 * end + half, j] = n
    return out
