"""Prints the figures of docs/results.md, from public downloads.

    python benchmarks/run.py PART ...

PSSMKIT_MIRROR is a folder or URL to download from, PSSMKIT_DB another database, and PSSMKIT_EMBEDDING a
language model for the predictors.
"""

import sys
from contextlib import chdir

import descriptors
import files
import headlines
import interfaces
import learning
import pair_svm
import profiles
import scale
from harness import scratch

PARTS = {
    part.__name__: part
    for part in (
        headlines.readme,
        *(learning.yeast, learning.human, learning.bernett, learning.presets, learning.case_study),
        *(learning.pdb1075, learning.pdb1075_published, learning.pdb1075_from_nothing),
        *(learning.sites, learning.sites_published, learning.solubility, learning.variants),
        pair_svm.pair_svm,
        *(profiles.engines, profiles.one_protein, profiles.tenfold, profiles.homology, profiles.alignment),
        *(descriptors.peer, descriptors.each, files.readers, files.tables, files.writers),
        *(
            interfaces.extraction,
            interfaces.building,
            interfaces.prediction,
            interfaces.pages,
            interfaces.pasted,
        ),
        *(scale.copies, scale.store, scale.memory, scale.screens, scale.many_proteins, scale.many_pairs),
    )
}

if __name__ == "__main__":
    if not sys.argv[1:] or not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"{__doc__}\nParts: {', '.join(PARTS)}")
    with chdir(scratch()):
        for name in sys.argv[1:]:
            PARTS[name]()
