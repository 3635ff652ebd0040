"""Which proteins of a set are homologues of each other, for splits that must keep them apart."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pssmkit.core.profile import Profile
from pssmkit.options import Compute
from pssmkit.runtime.parallel import core_count, ordered_map
from pssmkit.runtime.progress import track

MAX_EVALUE = 0.001
_MOST_THREADS = 8  # more would only wait for the interpreter


@dataclass(frozen=True, eq=False)
class Homology:
    """Homologous pairs among ``count`` proteins."""

    count: int
    links: np.ndarray
    """Pairs x 2 positions, each pair once, strongest first."""
    method: str = "given"

    def clusters(self, folds: int = 1) -> np.ndarray:
        """Each protein's cluster, by single linkage.

        Shared domains chain much of a proteome together, so a cluster stops growing at one fold's share of
        the proteins. Use ``relatives`` to keep the few links that this cuts out of training.
        """
        from scipy.cluster.hierarchy import DisjointSet

        sets = DisjointSet(range(self.count))
        for a, b in self.links.tolist():
            if sets.subset_size(a) + sets.subset_size(b) <= -(-self.count // folds):
                sets.merge(a, b)
        return np.unique([sets[protein] for protein in range(self.count)], return_inverse=True)[1]

    def relatives(self, chosen: np.ndarray) -> np.ndarray:
        """Widen a mask of proteins to their direct homologues."""
        widened = chosen.copy()
        widened[self.links[chosen[self.links].any(axis=1)]] = True
        return widened


def find_homologues(profiles: Iterable[Profile], compute: Compute = Compute()) -> Homology:
    """Link the proteins that a model could recognise as related, whatever their order.

    From the strongest evidence: identical sequences; sequences that align with an E-value of at most 0.001;
    peptides that are 80% identical; and profiles that align as significantly. A profile without a sequence
    stands in with its best-scoring residues.
    """
    from pssmkit.align.links import ByIdentity, ByProfile, BySequence, best_residues

    proteins = [(each.sequence or each.consensus, each.compact_scores) for each in profiles]
    sequences = [letters or best_residues(scores) for letters, scores in proteins]
    order = np.array(sorted(range(len(proteins)), key=lambda k: (len(sequences[k]), sequences[k])), np.intp)
    first: dict[str, int] = {}
    copies = [(first.setdefault(sequence, k), k) for k, sequence in enumerate(sequences)]
    ranked = [np.array(copies, np.intp).reshape(-1, 2)]
    by_sequence = BySequence([sequences[k] for k in order], MAX_EVALUE)
    searches = (by_sequence, ByIdentity(by_sequence), ByProfile([proteins[k][1] for k in order], MAX_EVALUE))
    threads = Compute(workers=min(core_count(compute), _MOST_THREADS))
    with track("Finding homologues", len(searches) * len(order)) as advance:
        for search in searches:
            pairs, strengths = [np.empty((0, 2), np.intp)], [np.empty(0)]
            results = ordered_map(search.links, range(len(order)), threads, threads=True, ahead=16)
            for protein, (found, own) in enumerate(results):
                pairs.append(np.c_[np.full(len(found), protein), found])
                strengths.append(own)
                advance(1)
            ranked.append(order[np.vstack(pairs)[np.argsort(-np.concatenate(strengths), kind="stable")]])
    links = np.sort(np.vstack(ranked))
    links = links[links[:, 0] != links[:, 1]]
    distinct = np.sort(np.unique(links[:, 0] * len(order) + links[:, 1], return_index=True)[1])
    return Homology(len(order), links[distinct], f"sequence and profile alignment, E <= {MAX_EVALUE}")
