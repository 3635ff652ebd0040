"""Accuracy and cost of the predictors: the figures of docs/results.md.

    python benchmarks/learning.py [PART ...] [--db FASTA] [--embedding MODEL] [--workers N]

PSSMKIT_SHARED names the folder of benchmark sets. solubility and variants search --db.
"""

import argparse
import json
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from harness import DATA, cost, scratch

import pssmkit

DNA = [DATA / "dna_binding/pssm.tar.xz"]
SHOWN = ("accuracy", "mcc", "auroc", "auprc", "r2", "spearman", "coverage")
OPTIONS = argparse.Namespace()


def proteins(name):
    return [DATA / name / "profiles.npz", "--sequences", DATA / name / "proteins.fasta.gz"]


def command(*arguments):
    print(" ".join(getattr(argument, "name", str(argument)) for argument in arguments), flush=True)
    print(f"  {cost(*arguments, '--workers', OPTIONS.workers)}", flush=True)


def evaluated(task, *arguments, action="evaluate"):
    embedding = ["--embedding", OPTIONS.embedding] if OPTIONS.embedding else []
    command(task, action, *arguments, *embedding, "--baselines", OPTIONS.baselines, "-o", "out")
    metrics = json.loads(Path("out/metrics.json").read_text())
    for split, result in metrics["splits"].items():
        for title, part in ({split: result["mean"], "sd": result["sd"]} | result["baselines"]).items():
            figures = (f"{name} {part[name]:.4f}" for name in SHOWN if part.get(name) is not None)
            print(f"  {title}: {', '.join(figures)}")
        print(f"  {result['rows']} rows. {result['profiles_helped']}", flush=True)
    return metrics


def searched(*inputs):
    command("build", *inputs, "--db", OPTIONS.db, "-o", "built.profiles")
    return "built.profiles"


def pairs_of(name):
    return "--pairs", next((DATA / name).glob("pairs.tsv*"))


def pdb1075_labels():
    table = pd.read_csv(DATA / "dna_binding/labels.tsv", sep="\t", dtype=str).query("split == 'train'")
    table.iloc[:, :2].to_csv("pdb1075.tsv", sep="\t", index=False)
    return "--labels", "pdb1075.tsv"


def yeast():
    evaluated("ppi", *proteins("yeast"), *pairs_of("yeast"))


def human():
    evaluated("ppi", *proteins("human"), *pairs_of("human"))


def bernett():
    evaluated("ppi", *proteins("bernett"), *pairs_of("bernett"), "--split", "given")


def presets():
    """The LCPSSMMF paper's method and its three ablations."""
    for name in ("yeast", "human"):
        for preset in ("lcpssmmf", "pssmmf", "lcpssm_lag", "lcpssm_bp"):
            evaluated("ppi", *proteins(name), *pairs_of(name), "--preset", preset, "--split", "random")


def case_study():
    options = (*pairs_of("pssmcool_ppi"), "--preset", "pssmcool", "--split", "random")
    for finding in evaluated("ppi", DATA / "pssmcool_ppi/pssm.tar.xz", *options)["audit"]:
        print(f"  {finding['level']}: {finding['title']}. {finding['text']}")


def pdb1075():
    evaluated("classify", *DNA, *pdb1075_labels(), "--split", "random", "--folds", 10)


def pdb1075_families():
    evaluated("classify", *DNA, *pdb1075_labels(), "--folds", 10)


def pdb186():
    evaluated(
        "classify", *DNA, "--labels", DATA / "dna_binding/labels.tsv", "--split", "given", "--drop-shared"
    )


def compare():
    print(evaluated("classify", *DNA, *pdb1075_labels(), action="compare")["verdict"])


def sites():
    evaluated(
        "classify", *proteins("ppi_sites"), "--labels", DATA / "ppi_sites/labels.tsv", "--split", "given"
    )


def locations():
    evaluated("classify", *proteins("yeast"), "--labels", DATA / "yeast/locations.tsv", "--multi-label")


def solubility():
    train, test = (DATA / f"solubility/eSol_{part}.csv" for part in ("train", "test"))
    evaluated("regress", searched(train, test), "--labels", train, "--test", test)


def variants():
    evaluated(
        "regress", searched(DATA / "variants/protein.fasta"), "--labels", DATA / "variants/variants.csv"
    )


def many_proteins():
    """Training on 20,000 proteins: Bernett's, and the same read backwards, each cut to 400 residues."""
    real = pssmkit.read_profiles(DATA / "bernett/profiles.npz", DATA / "bernett/proteins.fasta.gz")
    real = [each.cut(1, min(len(each), 400), each.id) for each in real[:10_000]]
    mirrored = [
        p.replace(id=f"{p.id}_back", scores=p.compact_scores[::-1], sequence=p.sequence[::-1]) for p in real
    ]
    pssmkit.write_profiles(real + mirrored, "many.profiles")
    Path("many.tsv").write_text("".join(f"{p.id}\t{int(p.id.endswith('_back'))}\n" for p in real + mirrored))
    command("classify", "train", "many.profiles", "--labels", "many.tsv", "-o", "model")


def many_pairs():
    """Predicting 100,000 pairs and a million, and screening all of yeast's."""
    profiles = DATA / "yeast/profiles.npz"
    command("ppi", "train", profiles, *pairs_of("yeast"), "-o", "model")
    ids = pssmkit.read_profiles(profiles).ids
    for count in (100_000, 1_000_000):
        asked = pd.DataFrame(
            np.random.default_rng(0).choice(ids, (count, 2)), columns=["protein_a", "protein_b"]
        )
        asked.to_csv(f"{count}.tsv", sep="\t", index=False)
        command("ppi", "predict", profiles, "--model", "model", "--pairs", f"{count}.tsv", "-o", "scores.tsv")
    command("ppi", "screen", profiles, "--model", "model", "-o", "scores.tsv")


PARTS = {
    part.__name__: part
    for part in (
        *(yeast, human, bernett, presets, case_study, pdb1075, pdb1075_families, pdb186, compare),
        *(sites, locations, solubility, variants, many_proteins, many_pairs),
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--db", type=lambda name: Path(name).resolve() if Path(name).exists() else name)
    parser.add_argument("--embedding")
    parser.add_argument("--baselines", default="all")
    parser.add_argument("--workers", default="1")
    parser.set_defaults(db="swissprot")
    parser.parse_args(namespace=OPTIONS)
    with chdir(scratch()):
        for name in OPTIONS.parts or PARTS:
            PARTS[name]()
