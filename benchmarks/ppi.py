"""Accuracy and speed of the interaction predictor: the figures of docs/interaction-results.md.

python benchmarks/ppi.py [PART ...]     PSSMKIT_SHARED names the folder of benchmark sets
"""

import json
import sys
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from harness import DATA, cost, scratch
from pssmkit.learn.ppi.data import Dataset
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import pssmkit
from pssmkit.learn import Method, PairSplit, load_model, save_model, train
from pssmkit.learn.estimators.pairs.plain import SvmFitter
from pssmkit.learn.estimators.pairs.training import Training
from pssmkit.learn.metrics import measure
from pssmkit.options import Compute

PAPER_MEASURES = ("accuracy", "sensitivity", "precision", "mcc")


def command(*arguments):
    return cost("ppi", *arguments)


def evaluated(name, *options, pairs=None):
    profiles = next(
        file for pattern in ("profiles.npz", "pssm.tar.xz") for file in (DATA / name).glob(pattern)
    )
    pairs = pairs or next((DATA / name).glob("pairs.tsv*"))
    cost = command("evaluate", profiles, "--pairs", pairs, "-o", "out", *options)
    metrics = json.loads(Path("out/metrics.json").read_text())
    print(f"{name} {' '.join(options)}: {cost}")
    for split, result in metrics["splits"].items():
        print(
            f"  {split}: {brief(result['mean'])}, sd {result['sd']['accuracy'] or 0:.4f}, {result['rows']} pairs"
        )
        for title, part in (result["subsets"] | result["baselines"]).items():
            if part.get("rows") not in (0, result["rows"]):
                print(f"    {title} {part.get('rows', '')}: {brief(part)}")
    return metrics


def brief(metrics):
    names = ("accuracy", "mcc", "auroc", "auprc", "calibration_error")
    return ", ".join(f"{name} {metrics[name]:.4f}" for name in names if metrics[name] is not None)


def table(name):
    return pd.read_csv(next((DATA / name).glob("pairs.tsv*")), sep="\t")


def presets():
    """The paper's Tables 2 to 9."""
    for name in ("yeast", "human"):
        for preset in ("lcpssmmf", "pssmmf", "lcpssm_lag", "lcpssm_bp"):
            result = evaluated(name, "--preset", preset, "--split", "random")["splits"]["random"]
            for fold in result["folds"]:
                print(
                    "   ", fold["fold"], *(f"{100 * fold[key]:.2f}" for key in PAPER_MEASURES), fold["tuned"]
                )
            print(
                "    mean",
                *(f"{100 * result['mean'][key]:.2f}±{100 * result['sd'][key]:.2f}" for key in PAPER_MEASURES),
            )


def default():
    for name in ("yeast", "human"):
        evaluated(name, "--split", "random")


def unseen():
    for name in ("yeast", "human"):
        evaluated(name, "--split", "protein")
        evaluated(name, "--split", "cluster")
        evaluated(name, "--split", "protein", "--preset", "lcpssmmf")


def sampled():
    """Yeast's positives alone, with drawn negatives."""
    table("yeast").query("label == 1").iloc[:, :2].to_csv("positives.tsv", sep="\t", index=False)
    evaluated("yeast", pairs="positives.tsv")


def bernett():
    evaluated("bernett", "--split", "given")


def case_study():
    for finding in evaluated("pssmcool_ppi", "--preset", "pssmcool", "--split", "random")["audit"]:
        print(f"  {finding['level']}: {finding['title']}. {finding['text']}")


def shuffled():
    random = np.random.default_rng(0)
    pairs = table("yeast")
    pairs["label"] = random.permutation(pairs["label"])
    pairs["split"] = random.choice(["train", "validation", "test"], len(pairs), p=[0.6, 0.1, 0.3])
    pairs.to_csv("shuffled.tsv", sep="\t", index=False)
    for split in ("random", "protein", "cluster", "given"):
        evaluated("yeast", "--split", split, pairs="shuffled.tsv")


def saved():
    """A model from `train`, saved and loaded, on pairs and on proteins that it was not given."""
    for name in ("yeast", "human"):
        profiles, pairs = pssmkit.read_profiles(DATA / name / "profiles.npz"), table(name)
        for kind in ("random", "protein"):
            rows, _ = next(PairSplit(kind).split(pairs, pairs["label"]))
            model, rest = train(profiles, pairs.iloc[rows]), pairs.drop(index=rows)
            save_model(model, "model")
            predictions = load_model("model").predict(profiles, rest)
            same = predictions.equals(model.predict(profiles, rest))
            print(f"{name}, {kind} hold-out; the same after loading: {same}")
            for basis, part in [("all", predictions), *predictions.groupby("basis")]:
                metrics = measure(
                    rest["label"].to_numpy()[part.index], np.c_[1 - part["score"], part["score"]]
                )
                print(f"  {basis} {len(part)}: {brief(metrics)}")


def svm():
    """One yeast fold on one core, against SVC on the concatenated vectors."""
    method = Method(preset="lcpssmmf").completed()
    data = Dataset.build(DATA / "yeast/profiles.npz", DATA / "yeast/pairs.tsv", method, None, Compute())
    fit, test = (
        data.edges[rows] for rows in next(PairSplit("random").split(np.c_[data.edges.a, data.edges.b]))
    )
    training = Training(values=data.values, widths=data.widths, given=fit)
    gamma, cost = 0.5, 8.0
    scaled = training.scaler()(data.values)
    with threadpool_limits(1):
        SvmFitter(training, symmetric=False).fit(fit[::100], (gamma, cost))  # loads the compiled code
        start = time.perf_counter()
        ours = (
            SvmFitter(training, symmetric=False).fit(fit, (gamma, cost)).decide(data.values, test.a, test.b)
        )
        middle = time.perf_counter()
        peer = SVC(C=cost, gamma=gamma, cache_size=2000).fit(
            np.hstack([scaled[fit.a], scaled[fit.b]]), fit.labels
        )
        theirs = peer.decision_function(np.hstack([scaled[test.a], scaled[test.b]]))
        end = time.perf_counter()
    print(
        f"SVC {end - middle:.1f} s, factorised {middle - start:.2f} s: {(end - middle) / (middle - start):.0f}x. "
        f"{((ours > 0) != (theirs > 0)).sum()} of {len(test)} predictions differ; "
        f"largest difference in score {np.abs(ours - theirs).max():.4f}"
    )


def screen():
    profiles = DATA / "yeast/profiles.npz"
    for options in ((), ("--classifier", "svm")):
        cost = command("train", profiles, "--pairs", DATA / "yeast/pairs.tsv", "-o", "model", *options)
        print(f"train {' '.join(options)}: {cost}, {Path('model').stat().st_size / 1e6:.0f} MB")
        print(
            "  screen, every pair written:", command("screen", profiles, "--model", "model", "-o", "all.tsv")
        )


PARTS = (presets, default, unseen, sampled, bernett, case_study, shuffled, saved, svm, screen)

if __name__ == "__main__":
    by_name = {part.__name__: part for part in PARTS}
    chosen = [by_name[name] for name in sys.argv[1:]] or PARTS
    with chdir(scratch()):
        for part in chosen:
            print(f"## {part.__name__}", flush=True)
            part()
