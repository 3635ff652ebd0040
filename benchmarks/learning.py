"""Accuracy and cost of the predictors, with default settings, on profiles that pssmkit builds."""

import json
import os
from pathlib import Path

from harness import cost, empty_cache, table
from inputs import built, database, dataset

MEASURES = ("accuracy", "auroc", "auprc", "r2", "spearman", "coverage")


def evaluated(title, task, *arguments):
    """Print an evaluation with its baselines, and return its figures by split."""
    if embedding := os.environ.get("PSSMKIT_EMBEDDING"):
        arguments += ("--embedding", embedding)
    spent = cost(task, "evaluate", *arguments, "-o", "report")
    metrics = json.loads(Path("report/metrics.json").read_text())
    splits = metrics["splits"]
    shown = [
        name for name in MEASURES if any(split["mean"].get(name) is not None for split in splits.values())
    ]
    took = f"{spent.seconds:.0f} s, {spent.cpu_seconds:.0f} s of CPU, {spent.gigabytes:.1f} GB"
    row = table(f"{title}: {took}", "Split", "Rows", "Model", *shown)
    for name, split in splits.items():
        for model, means in ({"pssmkit": split["mean"]} | split["baselines"]).items():
            figures = ("" if means.get(each) is None else f"{means[each]:.4f}" for each in shown)
            row(f"`{name}`", split["rows"], model, *figures)
    print()
    for name, split in splits.items():
        print(f"- `{name}`: {split['profiles_helped']}")
    for finding in metrics["audit"]:
        if finding["level"] == "warning":
            print(f"- {finding['title']}. {finding['text']}")
    return splits


def interactions(name, *options):
    title = " ".join([name, *options])
    return evaluated(title, "ppi", built(name), "--pairs", dataset(name) / "pairs.tsv", *options)


def labelled(name, task, *options):
    return evaluated(name, task, built(name), "--labels", dataset(name) / "labels.tsv", *options)


def yeast():
    return interactions("yeast")


def human():
    return interactions("human")


def bernett():
    return interactions("bernett", "--split", "given")


def presets():
    """The LCPSSMMF paper's method and its three ablations."""
    for name in ("yeast", "human"):
        for preset in ("lcpssmmf", "pssmmf", "lcpssm_lag", "lcpssm_bp"):
            interactions(name, "--preset", preset, "--split", "random", "--baselines", "quick")


def case_study():
    folder, options = dataset("pssmcool"), ("--preset", "pssmcool", "--split", "random")
    evaluated("PSSMCOOL's case study", "ppi", folder / "pssms.zip", "--pairs", folder / "pairs.tsv", *options)


def dna_binding(title, *arguments):
    """The set has DNA among its sequences."""
    labels = dataset("pdb1075") / "train.tsv"
    return evaluated(title, "classify", *arguments, "--labels", labels, "--on-error", "skip")


def pdb1075():
    return dna_binding("pdb1075", built("pdb1075")) | dna_binding(
        "pdb1075", built("pdb1075"), "--split", "random"
    )


def pdb1075_published():
    """On the profiles and with the folds that papers use."""
    dna_binding(
        "pdb1075, its own PSSMs", dataset("pdb1075") / "pssms.zip", "--split", "random", "--folds", 10
    )


def pdb1075_from_nothing():
    """One command, which reads and indexes the database too."""
    fasta, swissprot = dataset("pdb1075") / "proteins.fasta", database()
    with empty_cache():
        dna_binding("pdb1075 from FASTA and an empty cache", fasta, "--db", swissprot)


def sites():
    return labelled("binding_sites", "classify", "--split", "given")


def sites_published():
    """On the profiles that came with the set."""
    folder = dataset("binding_sites")
    inputs = (folder / "profiles.npz", "--sequences", folder / "proteins.fasta")
    labels = ("--labels", folder / "labels.tsv", "--split", "given")
    evaluated("binding_sites, its own PSSMs", "classify", *inputs, *labels)


def solubility():
    return labelled("solubility", "regress", "--split", "given")


def variants():
    return labelled("tem1", "regress")
