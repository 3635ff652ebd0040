"""Tree ensembles as plain arrays: scikit-learn grows them, and a small kernel of ours applies them."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from pssmkit.core.errors import ProgramError
from pssmkit.learn.model_file import ensure, stored, within
from pssmkit.runtime.jit import kernel


@stored("trees")
@dataclass(frozen=True, eq=False)
class Trees:
    """The sum, over trees, of the value of the leaf that a row reaches."""

    width: int
    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    """Nodes x 2: where to go if the value is at most the threshold, and if not. A leaf names itself."""
    value: np.ndarray
    """Nodes x outputs."""
    offset: np.ndarray
    votes: bool
    """Whether the sums are class shares rather than log-odds."""

    def __post_init__(self) -> None:
        count = len(self.feature)
        own = np.arange(count)[:, None]
        ensure(
            self.feature.shape == self.threshold.shape == (count,)
            and self.children.shape == (count, 2)
            and self.value.shape == (count, len(self.offset))
            and self.roots.ndim == 1
            and within(self.roots, count)
            and within(self.feature, self.width)
            and within(self.children, count)
            and (self.children >= own).all(),  # so that every walk ends
            "trees",
        )

    def decide(self, values: np.ndarray) -> np.ndarray:
        ensure(values.shape[1] == self.width, "number of columns")
        rows = np.ascontiguousarray(values, np.float32)
        sums = self.offset + _add_leaves(
            rows, self.roots, self.feature, self.threshold, self.children, self.value
        )
        return log_shares(sums) if self.votes else sums


def log_shares(shares: np.ndarray) -> np.ndarray:
    """Each class's share of the votes, as a learner's scores."""
    logs = np.log(shares + 0.01)
    return logs[:, 1:] - logs[:, :1] if logs.shape[1] == 2 else logs


def from_boosting(model: Any, sample: np.ndarray) -> Trees:
    """Copy a fitted histogram boosting model. Its trees have private names only, so the copy is tried on a sample."""
    try:
        trees = _boosted(model)
        expected = getattr(model, "decision_function", model.predict)(sample)
        ensure(np.allclose(trees.decide(sample).ravel(), expected.ravel(), atol=1e-6), "predictions")
    except (AttributeError, LookupError, ValueError) as error:
        raise ProgramError(
            f"This pssmkit cannot read the boosted trees of scikit-learn {version('scikit-learn')} ({error}). "
            "Upgrade pssmkit, or install an older scikit-learn."
        ) from error
    return trees


def _boosted(model: Any) -> Trees:
    offset = model._baseline_prediction.ravel()
    trees = []
    for outputs in model._predictors:
        for output, predictor in enumerate(outputs):
            nodes = predictor.nodes
            value = np.outer(nodes["value"], np.arange(len(offset)) == output)
            children = np.column_stack([nodes["left"], nodes["right"]])
            trees.append(
                (nodes["is_leaf"] > 0, nodes["feature_idx"], nodes["num_threshold"], children, value)
            )
    return _join(trees, model.n_features_in_, offset, votes=False)


def from_forest(model: Any) -> Trees:
    """Copy a fitted random forest or extra trees."""
    trees, votes = [], hasattr(model, "classes_")
    for tree in (estimator.tree_ for estimator in model.estimators_):
        shares = tree.value[:, 0] / len(model.estimators_)
        children = np.column_stack([tree.children_left, tree.children_right])
        trees.append((tree.children_left < 0, tree.feature, tree.threshold, children, shares))
    return _join(trees, model.n_features_in_, np.zeros(shares.shape[1]), votes)


def _join(trees: list[Any], width: int, offset: np.ndarray, votes: bool) -> Trees:
    sizes = np.array([len(tree[0]) for tree in trees])
    roots = sizes.cumsum() - sizes
    leaf, feature, threshold, children, value = (np.concatenate(part) for part in zip(*trees, strict=True))
    children = np.where(leaf[:, None], np.arange(len(leaf))[:, None], children + roots.repeat(sizes)[:, None])
    return Trees(
        int(width),
        roots.astype(np.int32),
        np.where(leaf, 0, feature).astype(np.int32),
        threshold,
        children.astype(np.int32),
        value * leaf[:, None],
        offset,
        votes,
    )


@kernel
def _add_leaves(
    rows: np.ndarray,
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    value: np.ndarray,
) -> np.ndarray:
    sums = np.zeros((len(rows), value.shape[1]))
    # Many rows descend a tree in step and without branches, so that their memory reads overlap.
    at = np.zeros(32, np.uint32)
    for start in range(0, len(rows), len(at)):
        lanes = rows[start : start + len(at)]
        for root in roots:
            for lane in range(len(lanes)):
                at[lane] = root
            moving = True
            while moving:
                moving = False
                for lane in range(len(lanes)):
                    node = at[lane]
                    side = np.uint32(lanes[lane, np.uint32(feature[node])] > threshold[node])
                    at[lane] = children[node, side]
                    moving |= at[lane] != node
            for output in range(value.shape[1]):
                for lane in range(len(lanes)):
                    sums[start + lane, output] += value[at[lane], output]
    return sums
