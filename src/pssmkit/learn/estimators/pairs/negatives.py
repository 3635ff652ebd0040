"""Drawing negative pairs for users who have only positives."""

from dataclasses import dataclass

import numpy as np

from pssmkit.learn.edges import Edges, pair_keys
from pssmkit.options.ppi import Method

_ATTEMPTS = 30


@dataclass(frozen=True, eq=False)
class Sampler:
    """Adds negatives to a set of positives.

    Every training and every held-out set gets its own. Drawn once and then split, balanced negatives would
    give the labels away: a protein short of positives in training must have them in the test set.
    """

    balanced: bool
    ratio: int
    positives: np.ndarray
    """The keys of all known positives, which are never drawn."""

    @classmethod
    def of(cls, edges: Edges, method: Method) -> "Sampler | None":
        """None if the pairs have negatives of their own."""
        if not edges.labels.all():
            return None
        return cls(method.sampling != "random", method.negative_ratio, np.unique(edges.keys))

    def complete(
        self,
        edges: Edges,
        random: np.random.Generator,
        avoid: np.ndarray | None = None,
        pool: np.ndarray | None = None,
        two_sided: bool = False,
    ) -> Edges:
        """The positives, then negatives among their proteins. Too dense a network gets fewer than asked.

        ``avoid`` has further keys not to draw. Random pairing draws from ``pool`` if given. ``two_sided``
        keeps the proteins of the first and of the second column apart.
        """
        if not len(edges):
            return edges
        a, b = np.tile(edges.a, self.ratio), np.tile(edges.b, self.ratio)
        taken = self.positives if avoid is None else np.r_[self.positives, avoid]
        if two_sided:
            pools = [np.unique(a), np.unique(b)]
        else:
            pools = [np.flatnonzero(edges.seen) if pool is None or self.balanced else pool] * 2
            flip = random.random(len(a)) < 0.5
            a, b = np.where(flip, b, a), np.where(flip, a, b)
        bad = np.ones(len(a), bool)
        for attempt in range(2 * _ATTEMPTS):
            rows = np.flatnonzero(bad)
            if self.balanced and attempt < _ATTEMPTS:
                _exchange_partners(a, b, bad, taken, random, everyone=attempt == 0)
            else:
                a[rows], b[rows] = (random.choice(proteins, len(rows)) for proteins in pools)
            keys = pair_keys(a, b)
            order = np.argsort(bad, kind="stable")  # of two equal pairs, the one that was already good stays
            bad = (a == b) | np.isin(keys, taken) | ~_firsts(keys[order])[np.argsort(order)]
            if not bad.any():
                break
        return Edges.concatenate([edges, Edges(edges.proteins, a, b, np.zeros(len(a), np.int8))[~bad]])


def _exchange_partners(
    a: np.ndarray,
    b: np.ndarray,
    bad: np.ndarray,
    taken: np.ndarray,
    random: np.random.Generator,
    everyone: bool,
) -> None:
    """Shuffle the second column, which keeps every protein's count. Later, mend bad pairs by swaps."""
    if everyone:
        random.shuffle(b)
        return
    broken = random.permutation(np.flatnonzero(bad))[: len(a) // 2]
    others = random.choice(np.setdiff1d(np.arange(len(a)), broken), len(broken), replace=False)
    used = np.r_[taken, pair_keys(a, b)]
    allowed = np.ones(len(broken), bool)
    for first, second in ((a[broken], b[others]), (a[others], b[broken])):
        allowed &= (first != second) & ~np.isin(pair_keys(first, second), used)
    broken, others = broken[allowed], others[allowed]
    b[broken], b[others] = b[others], b[broken]


def _firsts(keys: np.ndarray) -> np.ndarray:
    mask = np.zeros(len(keys), bool)
    mask[np.unique(keys, return_index=True)[1]] = True
    return mask
