"""The README's table."""

import descriptors
import learning
import profiles
from harness import table


def readme():
    """The row on profiles needs BLAST+."""
    times_pssmpro = descriptors.peer()
    times_psiblast, correlation = profiles.engines(["embedded"])
    yeast, dna = learning.yeast(), learning.pdb1075()
    rows = [
        ("Human interactions (Bernett), accuracy", percent(learning.bernett()["given"]), ""),
        ("Yeast interactions, accuracy", percent(yeast["cluster"]), percent(yeast["random"])),
        ("DNA-binding proteins (PDB1075), accuracy", percent(dna["cluster"]), percent(dna["random"])),
        ("Protein-binding residues, AUPRC", f"{learning.sites()['given']['auprc']:.2f}", ""),
        ("Solubility, R²", "", f"{learning.solubility()['given']['r2']:.2f}"),
        (
            "Variants of TEM-1 at new positions, Spearman",
            f"{learning.variants()['position']['spearman']:.2f}",
            "",
        ),
    ]
    row = table("The README's figures", "Task", "New families", "The usual split")
    for cells in rows:
        row(*cells)
    print(f"\nProfiles: {times_psiblast:.0f} times PSI-BLAST's speed, at r = {correlation:.2f}.")
    print(f"Descriptors: {times_pssmpro:,.0f} times pssmpro's speed.")


def percent(means):
    return f"{means['accuracy']:.1%}"
