"""Speed of the searches, and their agreement with PSI-BLAST.

Each search is a whole `pssmkit build` on one worker, timed in CPU seconds, programs included.
"""

import os
import random
import shutil
import time

import numpy as np
from harness import cost, empty_cache, scratch, table
from inputs import built, database, dataset

from pssmkit import read_profiles
from pssmkit.align.homology import find_homologues
from pssmkit.formats.fasta import read_fasta
from pssmkit.msa.cells import ABSENT, encode
from pssmkit.msa.pssm import Estimate
from pssmkit.options import Compute
from pssmkit.search import programs
from pssmkit.search.cache import cache_folder
from pssmkit.search.database import Database
from pssmkit.search.engines.psiblast import Psiblast

TUNING = 300  # the engines' settings were chosen on proteins before this one in the shuffle
PROTEINS = 201
SOLUBILITY_TRAINING = 2364
FEWER = {"psiblast": 24, "hmmer": 12}  # for the slow engines


def proteins():
    """Yeast, human and E. coli proteins by turns."""
    sets = [
        list(read_fasta(dataset(name) / "proteins.fasta").values())
        for name in ("yeast", "human", "solubility")
    ]
    sets = [list(dict.fromkeys(each)) for each in (*sets[:2], sets[2][:SOLUBILITY_TRAINING])]
    for each in sets:
        random.Random(12).shuffle(each)
    return [sequence for three in zip(*sets, strict=False) for sequence in three][TUNING : TUNING + PROTEINS]


def cpu_seconds():
    return sum(os.times()[:4])


def write_fasta(sequences):
    path = scratch() / "proteins.fasta"
    path.write_text("".join(f">{number}\n{sequence}\n" for number, sequence in enumerate(sequences)))
    return path


def build(sequences, database, *options):
    """Within ``empty_cache``."""
    shutil.rmtree(cache_folder() / "profiles", ignore_errors=True)
    store = scratch() / "built.profiles"
    spent = cost("build", write_fasta(sequences), "--db", database, "-o", store, *options)
    return [profile.scores for profile in read_profiles(store)], *spent[1:]


def plain_psiblast(sequences):
    """The scores and CPU seconds of one psiblast for each protein, as people run it."""
    blast = Psiblast(Database.open(database()), 2, 0.001, 0).index()
    results = []
    for number, sequence in enumerate(sequences):
        query, matrix, start = write_fasta([sequence]), scratch() / f"{number}.pssm", cpu_seconds()
        programs.run(
            *("psiblast", "-query", query, "-db", blast.argument, "-num_iterations", 3),
            *("-evalue", 0.001, "-inclusion_ethresh", 0.001, "-out_ascii_pssm", matrix),
            cwd=blast.path.parent,
        )
        seconds = cpu_seconds() - start
        results.append(
            ((read_profiles(matrix)[0] if matrix.exists() else Estimate(sequence)).scores, seconds)
        )
    return tuple(zip(*results, strict=True))


def agreement(ours, theirs):
    r = np.array([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(ours, theirs, strict=False)])
    same = sum(np.array_equal(a, b) for a, b in zip(ours, theirs, strict=False))
    return r.mean(), r.std() / len(r) ** 0.5, np.median(r), r.min(), same


def engines():
    sequences = proteins()
    theirs, times = plain_psiblast(sequences)
    row = table(
        f"Engines, on proteins of {np.mean([len(each) for each in sequences]):.0f} residues on average",
        *("Engine", "Proteins", "CPU s per protein", "Speed", "Mean r", "Its standard error", "Median r"),
        *("Worst r", "Identical", "GB", "CPU s to index"),
    )
    row("Plain psiblast", len(times), sum(times) / len(times), 1)
    row("No search", len(times), "", "", *agreement([Estimate(each).scores for each in sequences], theirs))
    for name in ("embedded", "hybrid", "mmseqs", "psiblast", "hmmer"):
        count = FEWER.get(name, len(sequences))
        with empty_cache():
            indexing = cost("db", "index", database(), "--engine", name).cpu_seconds
            build(sequences[-1:], database(), "--engine", name)  # compiles
            ours, seconds, gigabytes = build(sequences[:count], database(), "--engine", name)
        speed, agreeing = sum(times[:count]) / seconds, agreement(ours, theirs)
        row(f"`{name}`", count, seconds / count, speed, *agreeing, gigabytes, indexing)


def one_protein():
    with empty_cache():
        cost("db", "index", database())
        times = [build([sequence], database())[1] for sequence in proteins()[:15]]
    table("One protein, whole command, CPU s", "Median of 15", "Longest")(np.median(times), max(times))


def tenfold():
    generator, larger = np.random.default_rng(0), scratch() / "tenfold.fasta"
    with larger.open("wb") as fasta:
        for copy in range(10):
            for lines in Database.open(database()).lines():
                for sequence in lines.splitlines():
                    decoy = generator.permutation(np.frombuffer(sequence, np.uint8)) if copy else sequence
                    fasta.write(b">s\n%s\n" % bytes(decoy))
    row = table("With --memory 2G", "Residues", "CPU s to index", "GB", "CPU s to search", "GB")
    for each in (database(), larger):
        with empty_cache():
            indexing = cost("db", "index", each, "--memory", "2G")[1:]
            searching = build(proteins()[:100], each, "--memory", "2G")[1:]
            row(f"{Database.open(each).residues:,}", *indexing, *searching)


def homology():
    """The links of blastp are the reference; MMseqs2 is the peer."""
    profiles = list(read_profiles(built("yeast")))
    fasta = write_fasta(profile.sequence for profile in profiles)

    def links(report):
        pairs = (sorted(map(int, line.split()[:2])) for line in report.read_text().splitlines())
        return {(a, b) for a, b in pairs if a != b}

    programs.run("makeblastdb", "-in", fasta, "-dbtype", "prot")
    reference = scratch() / "blastp.tsv"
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


def alignment(rows=20_000, length=400):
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
    table("A profile from an alignment", "Rows", "Columns", "CPU s")(
        rows, length, time.process_time() - start
    )
