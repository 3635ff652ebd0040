"""Descriptors against pssmpro and against BLAS, on one core."""

import numpy as np
from harness import best, table, timed
from inputs import unpacked
from threadpoolctl import threadpool_limits

import pssmkit
from pssmkit.descriptors.catalog import SETS


def peer():
    """From files to values."""
    from pssmpro import features as pssmpro

    folder = unpacked("pssmcool")
    files = sorted(folder.iterdir())
    lengths = [len(profile) for profile in pssmkit.read_profiles(files)]
    typical = np.argsort(lengths)[len(files) // 2 - 1 :][:3]
    names = [spec.partition(":")[0].replace("tpc", "tpc_pssm") for spec in SETS["possum"]]

    def theirs():
        for i in typical:
            matrix = pssmpro.read_pssm_matrix(str(files[i]))
            for name in names:
                getattr(pssmpro, name)(matrix)

    per_residue = timed(theirs) / sum(lengths[i] for i in typical)
    published = [name for name in SETS["all"] if name != "profile_summary"]
    jobs = {
        "Reading the bytes": lambda: [len(file.read_bytes()) for file in files],
        "Parsing": lambda: pssmkit.read_profiles(folder),
        "`possum`": lambda: pssmkit.extract(folder, "possum", workers=1),
        "`pssmcool`": lambda: pssmkit.extract(folder, "pssmcool", workers=1),
        "`all` without `profile_summary`": lambda: pssmkit.extract(folder, published, workers=1),
        "`all`": lambda: pssmkit.extract(folder, "all", workers=1),
    }
    # In turns, so that a slow spell of the machine falls on all alike.
    seconds = dict(
        zip(jobs, np.min([list(map(timed, jobs.values())) for _ in range(8)], axis=0), strict=True)
    )
    row = table(
        f"{len(files)} files, {sum(lengths):,} residues",
        "Job",
        "Seconds",
        "µs per residue",
        "Against `possum`",
    )
    for name, spent in seconds.items():
        row(name, spent, spent / sum(lengths) * 1e6, spent / seconds["`possum`"])
    ours = seconds["`possum`"] / sum(lengths)
    row("pssmpro 0.0.2, three proteins of median length", "", per_residue * 1e6, per_residue / ours)


def each():
    """Each descriptor alone, scaling included."""
    short = list(pssmkit.read_profiles(unpacked("pdb1075")))[::6]
    rows = np.concatenate([profile.scores for profile in short])
    letters = "".join(profile.sequence for profile in short)
    long = {n: pssmkit.Profile(rows[:n], sequence=letters[:n]) for n in (3500, 35_000)}
    matrices = [profile.scores for profile in short]
    with threadpool_limits(1):
        floor = best(lambda: [scores[:-1].T @ scores[1:] for scores in matrices]) / len(rows)
    row = table(
        f"ns per residue; one BLAS product of adjacent rows takes {floor * 1e9:.0f}",
        *("Descriptor", f"{len(short)} short proteins", "Against BLAS", "3,500 residues", "35,000 residues"),
    )
    for descriptor in pssmkit.list_descriptors():

        def cost(profiles, descriptor=descriptor):
            pairs = [(profile.id, profile.id) for profile in profiles] if descriptor.kind == "pair" else None
            spent = best(lambda: pssmkit.extract(profiles, descriptor, pairs=pairs, workers=1), 2)
            return spent / sum(map(len, profiles)) * 1e9

        many = cost(short)
        row(f"`{descriptor.name}`", many, many / floor / 1e9, *(cost([profile]) for profile in long.values()))
