"""What a known network and the proteins' profiles say about a pair.

Saved models rely on these columns and their order. To change them, add a new stored part beside ``Stacked``.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pssmkit.learn.edges import Edges, PairedDots
from pssmkit.learn.estimators.pairs.space import Places, unit
from pssmkit.learn.estimators.pairs.walks import LongWalks, Walks
from pssmkit.learn.model_file import ensure, stored

_NEIGHBOURS = 10
_CANDIDATES = 40
_MAP_WIDTH = 96
_SMOOTHING_RANK = 45


@stored("ppi.maps")
@dataclass(frozen=True, eq=False)
class Maps:
    """Linear maps from a protein's coordinates to its expected place in the network, for any protein.

    The first three factorise a kernel ridge regression of the adjacency matrix on the product kernel.
    """

    community: np.ndarray
    """Proteins that point the same way interact more than their numbers of partners explain."""
    attraction: np.ndarray
    repulsion: np.ndarray
    """The positive and the negative part of the spectrum of positives minus negatives."""
    trends: np.ndarray
    """The protein's log ratio of positives to negatives, whether it has negatives, and its log degree."""

    def __post_init__(self) -> None:
        parts = (self.community, self.attraction, self.repulsion, self.trends)
        ensure(all(part.ndim == 2 and len(part) == len(self.trends) for part in parts), "network maps")

    @classmethod
    def fit(cls, edges: Edges, coordinates: np.ndarray, eigenvalues: np.ndarray) -> "Maps":
        basis = coordinates.astype(np.float32)
        known = basis[edges.seen]
        negative, positive = edges.degrees
        damping = np.maximum(negative + positive, 1) ** -0.25  # or hubs would decide everything
        against, towards = (
            _scaled(adjacency(edges, label), damping).astype(np.float32) @ basis for label in (0, 1)
        )
        totals = towards.sum(axis=0)
        mass = max(_scaled(adjacency(edges, 1), damping).sum(), 1e-9)
        linked = basis.T @ towards
        level = eigenvalues[min(_SMOOTHING_RANK, len(eigenvalues) // 2)]
        shrink = 1 / (1 + level**2 / np.outer(eigenvalues, eigenvalues))
        community, _ = _factors((linked - np.outer(totals, totals) / mass) * shrink, known)
        attraction, repulsion = _factors((linked - basis.T @ against) * shrink, known)
        traits = np.column_stack([_log_ratio(edges), negative > 0, np.log1p(positive)])[edges.seen]
        gram = known.T @ known + np.diag(level / eigenvalues)
        return cls(
            community, attraction, repulsion, np.linalg.solve(gram, known.T @ (traits - traits.mean(axis=0)))
        )


class Nearest(NamedTuple):
    """For each protein, the training proteins most like it, likest first."""

    proteins: np.ndarray
    likeness: np.ndarray


def find_nearest(directions: np.ndarray, seen: np.ndarray, rows: np.ndarray) -> Nearest:
    """For the proteins ``rows``, among those that ``seen`` marks. A protein's likeness to itself counts as 0."""
    among = np.flatnonzero(seen)
    count = min(_CANDIDATES, len(among))
    proteins, likeness = [], []
    for block in np.array_split(rows, 1 + len(rows) // 512):
        products = directions[block] @ directions[among].T
        products[block[:, None] == among] = 0
        best = np.argpartition(products, -count, axis=1)[:, -count:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(products, best, 1), axis=1), 1)
        proteins.append(among[best])
        likeness.append(np.take_along_axis(products, best, 1).clip(min=0))
    return Nearest(np.concatenate(proteins), np.concatenate(likeness))


class Evidence:
    """For pairs among the proteins ``used``, which are sorted. What concerns one protein is worked out once."""

    def __init__(self, edges: Edges, maps: Maps, places: Places, nearest: Nearest, used: np.ndarray) -> None:
        """``places`` has the directions of all proteins, and the coordinates of those that are used."""
        negative, positive = edges.degrees
        against, towards = adjacency(edges, 0), adjacency(edges, 1)
        alike = _likeness_links(nearest, edges.seen)
        directions, coordinates = places.directions[used], places.coordinates
        trends = coordinates @ maps.trends
        traits = np.column_stack([_log_ratio(edges), negative > 0, np.log1p(positive), np.log1p(negative)])
        mapped = [coordinates @ part for part in (maps.community, maps.attraction, maps.repulsion)]
        # The negative degree of the protein, and its mean one and two steps away along negative pairs.
        rings = [traits[:, 3:]]
        for _ in range(2):
            rings.append(_mean_over(against, rings[-1], 0.01))
        self._used, self._ring = used, np.hstack(rings)[used]
        self._own = np.column_stack([
            traits[used],
            np.log1p(positive + negative)[used],
            *(_mean_over(links[used], traits, 0.01) for links in (towards, against, alike)),
            self._ring[:, 2],
            trends,
            *(np.linalg.norm(vectors, axis=1) for vectors in mapped),
        ])  # fmt: skip
        # Ordering the two proteins by what they are like makes every column symmetric.
        self._rank = np.lexsort(
            (directions[:, 0], trends[:, 0], positive[used], negative[used], edges.seen[used])
        ).argsort()
        partners = [_mean_over(links[used], places.directions, 0.5) for links in (towards, against)]
        self._views = [directions, *partners]
        self._mapped = [vectors for part in mapped for vectors in (part, unit(part))]
        graphs = [_scaled(links, np.maximum(links.sum(axis=1), 1) ** -0.5) for links in (towards, against)]
        self._walks = Walks([*graphs, alike])
        # Negatives are often drawn between compartments, and only long walks trace those in a sparse network.
        self._long_walks = LongWalks(graphs[1], range(4, 10))

    def of(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """One row per pair, the same for (a, b) and (b, a). The pairs themselves must not be in the network."""
        used, own, ring = self._used, self._own, self._ring
        a, b = np.searchsorted(used, (a, b))
        turned = self._rank[a] >= self._rank[b]
        i, j = np.where(turned, (b, a), (a, b))
        dots = PairedDots(a, b)  # in the given order, in which a screen's pairs are a rectangle
        given = np.array([[dots(left, right) for right in self._views] for left in self._views])
        likeness = np.where(turned, given.swapaxes(0, 1), given).reshape(len(given) ** 2, len(a))
        learned = [dots(vectors, vectors) for vectors in self._mapped]
        joint = [
            i == j,
            likeness[0].clip(min=0) ** 3,
            learned[1].clip(min=0) ** 3,
            *(own[i, k] + own[j, k] for k in (0, 2, 3)),
            learned[2] - learned[4],
            *(ring[i, near] - ring[j, far] for near, far in ((1, 0), (0, 1), (1, 1), (2, 1), (1, 2))),
        ]
        walks, long = (np.sqrt(each.count(used[i], used[j])) for each in (self._walks, self._long_walks))
        odd_to_even = np.log((long[:, 1::2] + 0.003) / (long[:, ::2] + 0.003))
        own = own.astype(np.float32)
        return np.hstack(
            [walks, long, odd_to_even, own[i], own[j], np.array([*likeness, *learned, *joint], np.float32).T],
            dtype=np.float32,
        )


def _likeness_links(nearest: Nearest, seen: np.ndarray) -> sparse.csr_array:
    """From each protein to the few in the network that are most like it."""
    usable = seen[nearest.proteins]
    weights = nearest.likeness**4 * (usable & (usable.cumsum(axis=1) <= _NEIGHBOURS))
    starts = np.arange(len(weights) + 1) * weights.shape[1]
    links = sparse.csr_array(
        (weights.ravel(), nearest.proteins.ravel().copy(), starts), shape=(len(seen),) * 2
    )
    links.eliminate_zeros()
    return links


def adjacency(edges: Edges, label: int) -> sparse.csr_array:
    """The symmetric 0/1 matrix of the pairs with this label, without self-pairs."""
    chosen = edges[(edges.labels == label) & (edges.a != edges.b)]
    cells = np.r_[chosen.a, chosen.b], np.r_[chosen.b, chosen.a]
    return sparse.csr_array((np.ones(2 * len(chosen)), cells), shape=(edges.proteins,) * 2).sign()


def _log_ratio(edges: Edges) -> np.ndarray:
    return np.log((edges.degrees[1] + 0.5) / (edges.degrees[0] + 0.5))


def _scaled(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    return sparse.diags_array(factors, format="csr") @ matrix @ sparse.diags_array(factors, format="csr")


def _mean_over(links: sparse.csr_array, values: np.ndarray, prior: float) -> np.ndarray:
    return links @ values / (links.sum(axis=1)[:, None] + prior)


def _factors(matrix: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """F and G with matrix ~ F F' - G G', scaled so that their size does not depend on the number of pairs."""
    values, vectors = np.linalg.eigh(matrix.astype(np.float32))
    parts = [(vectors * np.sqrt((sign * values).clip(min=0)))[:, ::-sign][:, :_MAP_WIDTH] for sign in (1, -1)]
    size = max(np.sqrt(sum(np.square(known @ part).sum() for part in parts) / len(known)), 1e-12)
    return parts[0] / size, parts[1] / size
