"""How time and memory grow with the job."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from harness import PSSMKIT, best, cost, scratch, table
from inputs import built, dataset, unpacked

import pssmkit

COST = ("Seconds", "CPU seconds", "Peak GB")


def measured(*arguments):
    """Wall seconds, and the most memory in MB that any one process held."""
    Path(arguments[-1]).unlink(missing_ok=True)  # freeing the last run's output is not part of the job
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*PSSMKIT, *map(str, arguments)], stderr=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, *(each.memory_info().rss for each in [process, *process.children()]))
            process.wait(0.1)
        except psutil.Error:
            continue
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 2**20


def copies():
    (tenfold := scratch() / "tenfold").mkdir()
    for file in unpacked("pssmcool").iterdir():
        for copy in range(10):
            os.link(file, tenfold / f"{copy}_{file.name}")
    row = table("`extract -d all` to Parquet", "Input", "Workers", "Seconds", "Peak MB per process", "Ratio")
    runs = [(unpacked("pssmcool"), 1), (tenfold, 1), (tenfold, 2)]
    output = scratch() / "x.parquet"
    rounds = [
        [
            measured("extract", folder, "-d", "all", "--workers", workers, "-o", output)
            for folder, workers in runs
        ]
        for _ in range(3)
    ]
    (one, ten, shared), peaks = np.min(rounds, axis=0)[:, 0], np.max(rounds, axis=0)[:, 1]
    row("630 files", 1, one, peaks[0], "")
    row("6,300 files", 1, ten, peaks[1], f"{ten / one:.1f}x the time")
    row("6,300 files", 2, shared, peaks[2], f"{ten / shared:.2f}x faster")


def store():
    profiles = list(pssmkit.read_profiles(unpacked("pdb1075")))
    file = scratch() / "large.profiles"
    pssmkit.write_profiles((profiles[n % len(profiles)].replace(id=f"P{n}") for n in range(100_000)), file)
    row = table(f"A store of 100,000 profiles, {file.stat().st_size >> 20:,} MB", "Job", "Seconds")
    row("Open it and fetch one by id", best(lambda: pssmkit.read_profiles(file)["P77777"]))
    row("Load them all", best(lambda: sum(map(len, pssmkit.read_profiles(file))), 1))


def fragments(count, length=100):
    """A store of as many different proteins, cut from real ones."""
    real = [each for each in pssmkit.read_profiles(unpacked("pssmcool")) if len(each) > length]
    places = [(each, start) for each in real for start in range(1, len(each) - length, 15)]
    pieces = (places[k] for k in np.random.default_rng(0).permutation(len(places))[:count])
    pssmkit.write_profiles(
        (each.cut(start, start + length - 1, f"P{n}") for n, (each, start) in enumerate(pieces)),
        store := f"{count}.profiles",
    )
    return store


def random_pairs(ids, count, **columns):
    pairs = pd.DataFrame(np.random.default_rng(0).choice(ids, (count, 2)), columns=["protein_a", "protein_b"])
    pairs.assign(**columns).to_csv(file := f"{count}.tsv", sep="\t", index=False)
    return file


def memory():
    row = table("100,000 proteins of 100 residues", "Job", *COST)
    real = list(pssmkit.read_profiles(fragments(20_000)))
    pssmkit.write_profiles((real[n % len(real)].replace(id=f"P{n}") for n in range(100_000)), "x.profiles")
    row("`extract -d all` to Parquet", *cost("extract", "x.profiles", "-d", "all", "-o", "x.parquet"))
    Path("x.parquet").unlink()
    row("A row per residue to NPZ", *cost("extract", "x.profiles", "-d", "pssm_feature", "-o", "x.npz"))
    for shard in (1, 2):
        cost("extract", "x.profiles", "-d", "possum", "--shard", f"{shard}/2", "-o", f"{shard}.parquet")
    row("`merge` of `possum`", *cost("merge", "1.parquet", "2.parquet", "-o", "x.parquet", workers=None))


def screens():
    """A model of as many proteins screens them. The larger screen is cut to its first 10 million pairs."""
    header = (
        "Proteins",
        "Training pairs",
        "Pairs screened",
        "CPU µs per pair",
        "Peak GB",
        "With 20 baits: CPU s",
    )
    row = table("`ppi screen --top 1000`, whole commands", *header)
    for count, shards in ((2000, 1), (20_000, 20)):
        ids, store, size = [f"P{n}" for n in range(count)], fragments(count), 15 * count
        cost(
            "ppi",
            "train",
            store,
            "--pairs",
            random_pairs(ids, size, label=np.arange(size) % 2),
            "-o",
            "model",
        )
        Path("baits.txt").write_text("\n".join(ids[:20]))
        screen = ("ppi", "screen", store, "--model", "model", "--top", 1000, "-o", "x.tsv")
        spent, baits = cost(*screen, "--shard", f"1/{shards}"), cost(*screen, "--baits", "baits.txt")
        pairs = count * (count - 1) // 2 // shards
        figures = (spent.cpu_seconds / pairs * 1e6, spent.gigabytes, baits.cpu_seconds)
        row(f"{count:,}", f"{size:,}", f"{pairs:,}", *figures)


def many_proteins():
    store = fragments(20_000)
    rich = (f"{each.id}\t{int(each.sequence.count('L') > 9)}\n" for each in pssmkit.read_profiles(store))
    Path("labels.tsv").write_text("".join(rich))
    row = table("20,000 proteins of 100 residues", "Job", *COST)
    row("`classify train`", *cost("classify", "train", store, "--labels", "labels.tsv", "-o", "x.model"))


def many_pairs():
    row, store = table("Yeast", "Job", *COST), built("yeast")
    row("Training", *cost("ppi", "train", store, "--pairs", dataset("yeast") / "pairs.tsv", "-o", "x.model"))
    applied = (store, "--model", "x.model", "-o", "x.tsv")
    for count in (100_000, 1_000_000):
        pairs = random_pairs(pssmkit.read_profiles(store).ids, count)
        row(f"Predicting {count:,} pairs", *cost("ppi", "predict", *applied, "--pairs", pairs))
    row("Screening all 3.2 million", *cost("ppi", "screen", *applied))
