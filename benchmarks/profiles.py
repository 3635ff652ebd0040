"""Speed of the searches, and their agreement with PSI-BLAST. Prints the tables of docs/profiles.md.

    python benchmarks/profiles.py swissprot.fasta --results results/ [PART ...]

Each search is a whole `pssmkit build` on one worker, timed in CPU seconds, programs included. The results
folder keeps the indexes, and plain psiblast's profiles and times, which take half an hour. Some of those are
timed again in every run, to show whether the machine is as fast as it was.
"""

import argparse
import csv
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from harness import DATA, scratch, table

from pssmkit import read_profiles
from pssmkit.align.homology import find_homologues
from pssmkit.formats.fasta import read_fasta
from pssmkit.msa.cells import ABSENT, encode
from pssmkit.msa.pssm import Estimate
from pssmkit.options import Compute
from pssmkit.search import programs
from pssmkit.search.database import Database
from pssmkit.search.engines.psiblast import Psiblast

TUNING = 300  # the engines' settings were chosen on proteins before this one in the shuffle
PROTEINS = 201
FEWER = {"psiblast": 24, "hmmer": 12}  # for the slow engines


def proteins():
    """Yeast, human and E. coli proteins by turns."""
    sets = [read_fasta(DATA / name / "proteins.fasta.gz").values() for name in ("yeast", "human")]
    with (DATA / "solubility/eSol_train.csv").open() as rows:
        sets.append([row["sequence"] for row in csv.DictReader(rows)])
    sets = [list(dict.fromkeys(each)) for each in sets]
    for each in sets:
        random.Random(12).shuffle(each)
    return [sequence for three in zip(*sets, strict=False) for sequence in three][TUNING : TUNING + PROTEINS]


def cpu_seconds():
    return sum(os.times()[:4])


def write_fasta(sequences):
    path = scratch() / "proteins.fasta"
    path.write_text("".join(f">{number}\n{sequence}\n" for number, sequence in enumerate(sequences)))
    return path


def pssmkit(*arguments):
    """CPU seconds, and the gigabytes of the largest process."""
    command = [sys.executable, "-m", "pssmkit", *map(str, arguments), "--workers", "1", "--quiet"]
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def build(sequences, database, *options):
    shutil.rmtree(Path(os.environ["PSSMKIT_CACHE"], "profiles"), ignore_errors=True)
    store = scratch() / "built.profiles"
    cost = pssmkit("build", write_fasta(sequences), "--db", database, "-o", store, *options)
    return [profile.scores for profile in read_profiles(store)], *cost


def plain_psiblast(sequence, database, matrix):
    """The CPU seconds of one psiblast, as people run it."""
    blast = Psiblast(Database.open(database), 2, 0.001, 0).index()
    query, start = write_fasta([sequence]), cpu_seconds()
    programs.run(
        *("psiblast", "-query", query, "-db", blast.argument, "-num_iterations", 3),
        *("-evalue", 0.001, "-inclusion_ethresh", 0.001, "-out_ascii_pssm", matrix),
        cwd=blast.path.parent,
    )
    return cpu_seconds() - start


def baseline(sequences, options):
    folder = options.results / "baseline"
    folder.mkdir(exist_ok=True)
    for number, sequence in enumerate(sequences):
        matrix, note = folder / f"{number}.pssm", folder / f"{number}.json"
        if not note.exists():
            seconds = plain_psiblast(sequence, options.database, matrix)
            note.write_text(json.dumps({"sequence": sequence, "seconds": seconds}))
        kept = json.loads(note.read_text())
        assert kept["sequence"] == sequence
        yield (read_profiles(matrix)[0] if matrix.exists() else Estimate(sequence)).scores, kept["seconds"]


def agreement(ours, theirs):
    r = np.array([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(ours, theirs, strict=False)])
    same = sum(np.array_equal(a, b) for a, b in zip(ours, theirs, strict=False))
    return f"{r.mean():.4f} ({r.std() / len(r) ** 0.5:.4f})", f"{np.median(r):.3f}", f"{r.min():.2f}", same


def engines(options):
    sequences = proteins()
    theirs, times = zip(*baseline(sequences, options), strict=True)
    again = sum(plain_psiblast(each, options.database, scratch() / "again") for each in sequences[:9])
    print(f"Mean length {np.mean([len(each) for each in sequences]):.0f}.")
    print(f"Plain psiblast takes {again / sum(times[:9]):.2f} times its kept time on the first 9.")
    header = ("Proteins", "CPU s per protein", "Speed", "Mean r (standard error)", "Median r", "Worst r")
    row = table("Engines", "Engine", *header, "Identical", "GB", "CPU s to index")
    row("Plain psiblast", len(times), sum(times) / len(times), "1x")
    row("No search", len(times), "", "", *agreement([Estimate(each).scores for each in sequences], theirs))
    for name in options.engines:
        count = FEWER.get(name, len(sequences))
        indexing, _ = pssmkit("db", "index", options.database, "--engine", name)
        ours, seconds, gigabytes = build(sequences[:count], options.database, "--engine", name)
        speed = f"{sum(times[:count]) / seconds:.3g}x"
        row(name, count, seconds / count, speed, *agreement(ours, theirs), gigabytes, indexing)


def one(options):
    pssmkit("db", "index", options.database)
    times = [build([sequence], options.database)[1] for sequence in proteins()[:15]]
    print(f"One protein: median {np.median(times):.2f} CPU s, longest {max(times):.2f}, of {len(times)}")


def tenfold(options):
    larger = options.results / "tenfold.fasta"
    if not larger.exists():
        generator = np.random.default_rng(0)
        with larger.with_suffix(".part").open("wb") as fasta:
            for copy in range(10):
                for lines in Database.open(options.database).lines():
                    for sequence in lines.splitlines():
                        decoy = generator.permutation(np.frombuffer(sequence, np.uint8)) if copy else sequence
                        fasta.write(b">s\n%s\n" % bytes(decoy))
        larger.with_suffix(".part").rename(larger)
    row = table("With --memory 2G", "Residues", "CPU s to index", "GB", "CPU s to search", "GB")
    for database in (options.database, larger):
        indexing = pssmkit("db", "index", database, "--memory", "2G")
        row(
            f"{Database.open(database).residues:,}",
            *indexing,
            *build(proteins()[:100], database, "--memory", "2G")[1:],
        )


def homology(options):
    """The links of blastp are the reference; MMseqs2 is the peer."""
    profiles = list(read_profiles(DATA / "yeast/profiles.npz", DATA / "yeast/proteins.fasta.gz"))
    fasta = write_fasta(profile.sequence for profile in profiles)

    def links(report):
        pairs = (sorted(map(int, line.split()[:2])) for line in report.read_text().splitlines())
        return {(a, b) for a, b in pairs if a != b}

    reference = options.results / "blastp.tsv"
    if not reference.exists():
        programs.run("makeblastdb", "-in", fasta, "-dbtype", "prot")
        reference.write_text(
            programs.run("blastp", "-query", fasta, "-db", fasta, "-evalue", 0.001, "-outfmt", 6)
        )
    row = table(
        "Homologues in yeast", "Search", "CPU s", "Links", f"Lost of blastp's {len(links(reference)):,}"
    )
    start = cpu_seconds()
    settings = ("-s", 6, "-e", 0.001, "--max-seqs", 1000, "--threads", 1)
    programs.run("mmseqs", "easy-search", fasta, fasta, "hits", "tmp", *settings, cwd=scratch())
    found = links(scratch() / "hits")
    row("MMseqs2", cpu_seconds() - start, len(found), len(links(reference) - found))
    find_homologues(profiles[:200], Compute(workers=1))  # compiles
    start = cpu_seconds()
    found = set(map(tuple, find_homologues(profiles, Compute(workers=1)).links.tolist()))
    row("pssmkit", cpu_seconds() - start, len(found), len(links(reference) - found))


def alignment(options, rows=20_000, length=400):
    """A profile from many partial rows, about 40% identical to the query."""
    generator = np.random.default_rng(0)
    sequence = "".join(generator.choice(list("ARNDCQEGHILKMFPSTWYV"), length))
    hits = np.where(
        generator.random((rows, length)) < 0.4, encode(sequence), generator.integers(0, 20, (rows, length))
    )
    starts, ends = generator.integers(0, length // 3, (2, rows, 1))
    hits[(np.arange(length) < starts) | (np.arange(length) >= length - ends)] = ABSENT
    Estimate(sequence, hits[:3].astype(np.uint8))  # compiles
    start = time.process_time()
    Estimate(sequence, hits.astype(np.uint8)).profile()
    print(f"A profile from {rows:,} rows of {length} columns: {time.process_time() - start:.1f} CPU s")


PARTS = {part.__name__: part for part in (engines, one, tenfold, homology, alignment)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("database")
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--results", type=lambda name: Path(name).resolve(), required=True)
    parser.add_argument("--engines", nargs="*", default=["embedded", "hybrid", "mmseqs", "psiblast", "hmmer"])
    chosen = parser.parse_intermixed_args()
    chosen.results.mkdir(parents=True, exist_ok=True)
    os.environ["PSSMKIT_CACHE"] = str(chosen.results / "cache")
    for name in chosen.parts or PARTS:
        PARTS[name](chosen)
