"""The README's table."""

import learning
from harness import table

from pssmkit.learn.rivals import SEQUENCE_ALONE


def readme():
    """The quickest sets come first."""
    tem1, sites, dna = learning.variants(), learning.sites(), learning.pdb1075()
    solubility, yeast, bernett = learning.solubility(), learning.yeast(), learning.bernett()
    row = table("The README's figures", "Task", "Tested on", "pssmkit", "Sequence alone", "Random split")
    for task, tested_on, splits, split, measure in (
        ("Human interactions (Bernett), accuracy", "New families", bernett, "given", "accuracy"),
        ("Yeast interactions, accuracy", "New families", yeast, "cluster", "accuracy"),
        ("DNA-binding proteins (PDB1075), accuracy", "New families", dna, "cluster", "accuracy"),
        ("Protein-binding residues, AUPRC", "Published test proteins", sites, "given", "auprc"),
        ("Solubility, R²", "Published test proteins", solubility, "given", "r2"),
        ("Variants of TEM-1, Spearman", "New positions", tem1, "position", "spearman"),
    ):
        shown = ("{:.1%}" if measure == "accuracy" else "{:.2f}").format
        ours, alone = splits[split]["mean"], splits[split]["baselines"][SEQUENCE_ALONE]
        at_random = shown(splits["random"]["mean"][measure]) if "random" in splits else ""
        row(task, tested_on, shown(ours[measure]), shown(alone[measure]), at_random)
