"""What a prediction rests on that makes it less sure."""

import numpy as np

from pssmkit.core.profile import Profile
from pssmkit.learn.estimators.matrix import FeatureMatrix
from pssmkit.learn.features import GAP_FLAGS
from pssmkit.learn.samples import Samples

MEANINGS = {
    "no_hits": "had no hits, or only its own copy, so that the profile says no more than the sequence",
    "too_short": "too short for a descriptor, which takes the training mean",
    "missing_values": "missing values in your table, which take the training mean",
    "no_sequence": "no residues, so that composition takes the training mean; --sequences gives them",
}
THINNED = "thinned_training"

_ROWS_THAT_TELL = 30


def lacks_hits(profile: Profile) -> bool:
    """Where a file does not say, the matrix does: without hits, equal residues have equal rows."""
    if profile.no_hits or len(profile) < _ROWS_THAT_TELL:
        return profile.no_hits
    return len(np.unique(profile.compact_scores @ np.sqrt(np.arange(2, 22)) ** np.pi)) <= 23


def flag_lines(samples: Samples, rows: FeatureMatrix) -> dict[str, np.ndarray]:
    """Each flag that occurs, as a mask over the lines of ``rows.values``: rows or, for pairs, proteins."""
    masks = {}
    if any(block.source == "profiles" for block in rows.blocks):
        hitless = np.array([lacks_hits(profile) for profile in samples.proteins])
        masks["no_hits"] = hitless if rows.unit == "pair" else hitless[samples.protein]
    for block in rows.blocks:
        gaps = np.isnan(rows.values[:, block.columns].max(axis=1))
        masks[GAP_FLAGS[block.source]] = masks.get(GAP_FLAGS[block.source], False) | gaps
    return {flag: mask for flag, mask in masks.items() if mask.any()}


def flagged_proteins(samples: Samples, masks: dict[str, np.ndarray]) -> dict[str, list[str]]:
    ids = samples.proteins.ids
    protein = np.arange(len(ids)) if samples.protein.ndim == 2 else samples.protein
    return {flag: [ids[k] for k in np.unique(protein[mask])] for flag, mask in masks.items()}


def flag_column(masks: dict[str, np.ndarray], lines: np.ndarray, thinned: bool = False) -> np.ndarray:
    """The ``flags`` of the rows that use these lines (rows x lines): words joined by ";", or none."""
    code = np.zeros(len(lines), np.intp)
    for bit, mask in enumerate(masks.values()):
        code |= mask[lines].any(axis=1).astype(np.intp) << bit
    sets = [[flag for bit, flag in enumerate(masks) if k >> bit & 1] for k in range(1 << len(masks))]
    return np.array([";".join(flags + [THINNED] * thinned) or "none" for flags in sets], object)[code]
