"""Kernel ridge regression on a weighted sum of one kernel per descriptor.

Ridge regression gives the scores of held-out groups in closed form, and their gradient too. So the
descriptors' weights are tuned to predict unseen groups, at the cost of a few matrix inverses.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, optimize

from pssmkit.learn.estimators.kernels import Kernel, kernels_for
from pssmkit.learn.estimators.learners import Linear
from pssmkit.learn.estimators.matrix import Block
from pssmkit.learn.folds import assign_folds
from pssmkit.learn.model_file import ensure, stored

MAX_EXACT_ROWS = 5500  # a scan of a protein of 290 residues
_LANDMARKS = 4000
_TUNING_ROWS = 1500
_TUNING_STEPS = 8
_START_RIDGE = 0.3
_PULL_TO_START = 0.5
_LEAST_SHARE = 0.3  # of an equal share; a descriptor that gets less is dropped
_ROWS_AT_ONCE = 2048


@stored("classify.fusion")
@dataclass(frozen=True, eq=False)
class Fusion:
    views: list[Kernel]
    linear: Linear

    def __post_init__(self) -> None:
        ensure({len(view.landmarks) for view in self.views} == {len(self.linear.weights)}, "kernel")

    def decide(self, values: np.ndarray) -> np.ndarray:
        parts = (values[i : i + _ROWS_AT_ONCE] for i in range(0, len(values), _ROWS_AT_ONCE))
        return np.vstack([self.linear.decide(_kernel(self.views, part)) for part in parts])


def fit_fusion(
    values: np.ndarray,
    blocks: list[Block],
    targets: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray,
    seed: int,
) -> tuple[Fusion, np.ndarray, dict[str, float]]:
    """The model, each row's score with its group held out, and each kernel's share of the sum."""
    targets = targets - weights @ targets / weights.sum()
    shuffled = np.random.default_rng(seed).permutation(len(values))
    exact = len(values) <= MAX_EXACT_ROWS
    kept, tuning = np.sort(shuffled if exact else shuffled[:_LANDMARKS]), np.sort(shuffled[:_TUNING_ROWS])
    offered = kernels_for(blocks, values, kept)
    matrices, among = np.empty((len(offered), len(tuning), len(tuning)), np.float32), values[tuning]
    for matrix, kernel in zip(matrices, offered.values(), strict=True):
        matrix[:] = kernel.kernel(among, np.searchsorted(kept, tuning))
    strengths, ridge = _tune(matrices, targets[tuning], weights[tuning], groups[tuning])
    strengths[strengths < _LEAST_SHARE * strengths.mean()] = 0
    whole = np.tensordot(strengths.astype(np.float32), matrices, 1) if len(tuning) == len(values) else None
    views = [
        replace(each, weight=float(size))
        for each, size in zip(offered.values(), strengths, strict=True)
        if size
    ]
    shares = dict(zip(offered, (strengths / strengths.sum()).tolist(), strict=True))
    del matrices, offered, among
    if not exact:
        fold = assign_folds(groups, min(5, len(np.unique(groups))), seed, targets[:, 0] > 0)
        coefficients, held_out = _solve_on_landmarks(views, values, kept, targets, weights / ridge, fold)
    else:
        inverse = _inverse(_kernel(views, values) if whole is None else whole, ridge / weights)
        coefficients = inverse @ targets
        held_out = _held_out(inverse, targets, weights, groups)
    return Fusion(views, Linear(coefficients, coefficients.sum(axis=0))), held_out, shares


def _kernel(views: list[Kernel], values: np.ndarray) -> np.ndarray:
    total = views[0].kernel(values)
    for view in views[1:]:
        total += view.kernel(values)
    return total


def _inverse(kernel: np.ndarray, ridges: np.ndarray) -> np.ndarray:
    """Of the kernel, plus 1 for the intercept, plus the ridge."""
    matrix = np.add(kernel, 1, dtype=np.float64)
    matrix.flat[:: len(matrix) + 1] += ridges
    root = linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    lower = linalg.lapack.dpotri(root, lower=True, overwrite_c=True)[0]  # keeps the zeros above the diagonal
    inverse = np.add(lower, lower.T, order="C")
    np.fill_diagonal(inverse, lower.diagonal())
    return inverse


class _Groups:
    """The blocks that groups of rows cut from a matrix's diagonal. Those of one size are handled together."""

    def __init__(self, groups: np.ndarray) -> None:
        order = np.argsort(groups, kind="stable")
        _, first, sizes = np.unique(groups[order], return_index=True, return_counts=True)
        self.members = [order[first[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]

    def solve(self, matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
        solved = np.empty_like(right)
        for rows in self.members:
            solved[rows] = np.linalg.solve(matrix[rows[:, :, None], rows[:, None, :]], right[rows])
        return solved

    def outer_times(self, left: np.ndarray, right: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        """The blocks of ``left @ right.T``, times the matrix."""
        product = np.empty_like(matrix)
        for rows in self.members:
            product[rows] = (left[rows] @ right[rows].transpose(0, 2, 1)).astype(matrix.dtype) @ matrix[rows]
        return product


def _held_out(
    inverse: np.ndarray, targets: np.ndarray, weights: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """Each row's score from a fit to the other groups, with their targets centred anew.

    Without that, taking a family out would tilt the fit against its class, and hide the signal of a small set.
    """
    both = np.column_stack([targets, np.ones(len(targets))])
    fitted = both - _Groups(groups).solve(inverse, inverse @ both)
    group = np.unique(groups, return_inverse=True)[1]
    sums = np.zeros((group.max() + 1, both.shape[1]))
    np.add.at(sums, group, weights[:, None] * both)
    others = sums.sum(axis=0) - sums[group]
    return fitted[:, :-1] - fitted[:, -1:] * others[:, :-1] / others[:, -1:]


def held_out_loss(
    logs: np.ndarray, kernels: np.ndarray, targets: np.ndarray, weights: np.ndarray, groups: np.ndarray
) -> tuple[float, np.ndarray]:
    """Half the squared error on held-out groups, and its gradient by the logs of strengths and ridge."""
    sizes, blocks = np.exp(logs), _Groups(groups)
    inverse = _inverse(np.tensordot(sizes[:-1].astype(np.float32), kernels, 1), sizes[-1] / weights)
    coefficients = inverse @ targets
    errors = blocks.solve(inverse, coefficients)
    pulls = blocks.solve(inverse, weights[:, None] * errors)
    short = inverse.astype(np.float32)
    by_cell = short @ blocks.outer_times(errors, pulls, short)
    by_cell -= (inverse @ pulls).astype(np.float32) @ coefficients.T.astype(np.float32)
    gradient = np.r_[kernels.reshape(len(kernels), -1) @ by_cell.ravel(), by_cell.diagonal() @ (1 / weights)]
    return float(weights @ np.square(errors).sum(axis=1)) / 2, gradient * sizes


def _tune(
    kernels: np.ndarray, targets: np.ndarray, weights: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, float]:
    start = np.log([*[1 / len(kernels)] * len(kernels), _START_RIDGE])

    def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = held_out_loss(logs, kernels, targets, weights, groups)
        return loss + _PULL_TO_START / 2 * np.square(logs - start).sum(), gradient + _PULL_TO_START * (
            logs - start
        )

    bounds = [(value - 4, value + 4) for value in start[:-1]] + [(np.log(0.03), np.log(30))]
    found = optimize.minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxfun": _TUNING_STEPS}
    )
    sizes = np.exp(found.x)
    return sizes[:-1], max(sizes[-1], sizes[:-1].sum() / 50)  # well above the rounding of the landmarks


def _solve_on_landmarks(
    views: list[Kernel],
    values: np.ndarray,
    kept: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    fold: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Nystrom's approximation, whose cost is linear in the rows. Groups are held out in folds."""
    core = _kernel(views, values[kept]) + 1.0
    core.flat[:: len(core) + 1] += sum(view.weight for view in views) / 100
    root = linalg.cholesky(core.astype(np.float64), lower=True).astype(np.float32)
    del core
    roots = np.sqrt(weights).astype(np.float32)[:, None]
    features = np.empty((len(values), len(kept)), np.float32)
    for start in range(0, len(values), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        similar = _kernel(views, values[part]) + 1
        features[part] = (
            linalg.solve_triangular(root, similar.T, lower=True, check_finite=False).T * roots[part]
        )
    wanted = (targets * roots).astype(np.float32)
    folds = [np.flatnonzero(fold == k) for k in np.unique(fold)]
    gram, moments = np.eye(len(kept)), features.T @ wanted
    for own in (features[rows] for rows in folds):
        gram += own.T @ own
    held_out = np.empty_like(targets)
    for rows in folds:
        own = features[rows]  # its part of the sum is made again, as five of them would take much memory
        factor = linalg.cho_factor((gram - own.T @ own).T, overwrite_a=True, check_finite=False)
        solved = linalg.cho_solve(factor, moments - own.T @ wanted[rows])
        held_out[rows] = own @ solved.astype(np.float32) / roots[rows]
    solved = linalg.cho_solve(linalg.cho_factor(gram, overwrite_a=True), moments)
    return linalg.solve_triangular(root.T.astype(np.float64), solved), held_out
