"""A substitution against what the homologues allow: the default input of the variant models."""

import numpy as np

from pssmkit.descriptors.base import AA, ResidueDescriptor, grid
from pssmkit.descriptors.matrix import Matrix, ratio
from pssmkit.descriptors.parameters import choice
from pssmkit.descriptors.positions import Mutation, conservation
from pssmkit.msa.tables import RATIOS

_GROUPS = {"charged": "KRDE", "aromatic": "FWYH", "beta_branched": "VIT", "glycine": "G", "proline": "P"}
_PROPERTIES = {
    # Kyte and Doolittle 1982; Zamyatnin 1972; Pace and Scholtz 1998.
    "hydropathy": [
        1.8, -4.5, -3.5, -3.5, 2.5, -3.5, -3.5, -0.4, -3.2, 4.5, 3.8, -3.9, 1.9, 2.8, -1.6, -0.8, -0.7, -0.9, -1.3, 4.2,
    ],
    "volume": [
        88.6, 173.4, 114.1, 111.1, 108.5, 143.8, 138.4, 60.1, 153.2, 166.7,
        166.7, 168.6, 162.9, 189.9, 112.7, 89.0, 116.1, 227.8, 193.6, 140.0,
    ],
    "charge": [(letter in "KR") - (letter in "DE") for letter in AA],
    "helix_penalty": [
        0.00, 0.21, 0.65, 0.69, 0.68, 0.39, 0.40, 1.00, 0.61, 0.41,
        0.21, 0.26, 0.24, 0.54, 3.16, 0.50, 0.66, 0.49, 0.53, 0.61,
    ],
    **{name: [letter in group for letter in AA] for name, group in _GROUPS.items()},
}  # fmt: skip
CHEMISTRY = {name: np.array(values, np.float64) for name, values in _PROPERTIES.items()}
"""Each property of the 20 amino acids."""

_MAIN = np.column_stack(list(CHEMISTRY.values())[:3])
_FLOOR = 0.01
_LEAST_SEEN = 0.005


class MutationSummary(
    ResidueDescriptor, name="mutation_summary", cite="pssmkit", kind="mutation", uses_sequence=True
):
    """How well a substitution fits its position, by the scores and by chemistry.

    With q the row's amino-acid shares, m the mutant, w the wild type and R BLOSUM62's frequency ratios: the scores
    of m and w, their difference and the row's mean; `log2(R[w,m])`; q's entropy; `log(x + 0.01)` for x = `q[m]`,
    `q[w]`, `sum q * R[.,m]` and `sum sqrt(q) * R[.,m]`; and m's hydropathy, volume and charge less q's mean, the
    sizes of these three gaps, and the same less w's. Then, of the residues seen there (w, and those with q of 0.005
    or more): the log of their number, the largest `log2(R[.,m])`, and how far m's hydropathy and volume lie above
    their largest and below their smallest.
    """

    scale: str = choice("probability", ("probability", "frequency"), "Where q comes from.")

    site_count, sites = Mutation.site_count, Mutation.sites

    def labels(self) -> list[str]:
        return [
            *("score_mutant", "score_wild_type", "score_difference", "score_mean", "blosum", "entropy"),
            *("share_mutant", "share_wild_type", "like_common", "like_any"),
            *grid(("from_mean", "gap", "from_wild_type"), list(_PROPERTIES)[:3]),
            *("log_seen", "blosum_seen", *grid(("above_seen", "below_seen"), list(_PROPERTIES)[:2])),
        ]

    def compute(self, p: Matrix, sites: np.ndarray) -> np.ndarray:
        rows, mutants = sites.T
        each, wild = np.arange(len(rows)), p.residues[rows]
        scores, shares = p.rescaled("raw").columns.T[rows], p.columns.T[rows]
        shares = ratio(shares, shares.sum(axis=1, keepdims=True))
        alike = RATIOS[mutants]
        fits = [
            shares[each, mutants],
            shares[each, wild],
            np.vecdot(shares, alike),
            np.vecdot(np.sqrt(shares), alike),
        ]
        from_mean = _MAIN[mutants] - shares @ _MAIN
        seen = (shares >= _LEAST_SEEN) | (wild[:, None] == np.arange(20))
        gaps = _MAIN[mutants, None, :2] - _MAIN[:, :2]
        return np.column_stack(
            [
                scores[each, mutants],
                scores[each, wild],
                scores[each, mutants] - scores[each, wild],
                scores.mean(axis=1),
                np.log2(RATIOS[wild, mutants]),
                conservation(shares)[:, 0],
                *np.log(np.add(fits, _FLOOR)),
                from_mean,
                np.abs(from_mean),
                _MAIN[mutants] - _MAIN[wild],
                np.log(seen.sum(axis=1)),
                np.log2(alike.max(axis=1, where=seen, initial=0)),
                *(np.min(sign * gaps, axis=1, where=seen[..., None], initial=np.inf) for sign in (1, -1)),
            ]
        )
