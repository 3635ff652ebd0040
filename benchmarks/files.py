"""Readers against the ASCII reader, and table writers against the disk."""

import re

import numpy as np
from harness import best, scratch, table
from inputs import SAMPLES, unpacked

import pssmkit
from pssmkit.formats.document import read_document
from pssmkit.formats.readers import read_profiles_in
from pssmkit.formats.tables import read_labels, read_pairs


def lengthened(name, times):
    """A sample's text with its residues repeated."""
    text = (SAMPLES / name).read_text()
    lines = text.splitlines(keepends=True)

    def renumbered(rows, pattern, first=1):
        numbers = iter(range(first, 10**9))
        return re.sub(pattern, lambda match: f"{match[1]}{next(numbers)}", rows * times, flags=re.MULTILINE)

    if name.endswith(".pssm"):
        return "".join(lines[:3]) + renumbered("".join(lines[3:-6]), r"^( +)\d+")
    if name.endswith(".mtx"):
        return f"{int(lines[0]) * times}\n{lines[1].strip() * times}\n" + "".join(
            lines[2:14] + lines[14:] * times
        )
    if name.startswith("mmseqs"):
        return "".join(lines[:2]) + renumbered("".join(lines[2:63]), r"^()\d+", 0)
    if name.endswith((".hhm", ".hmm")):
        start = re.search(r"^(M| +) 1 ", text, re.MULTILINE).start()
        head = re.sub(r"LENG +(\d+)", lambda match: f"LENG  {int(match[1]) * times}", text[:start])
        return head + renumbered(text[start : text.rindex("//")], r"^([A-Z] | {4,6})\d+(?= )") + "//\n"
    if name.endswith(".asn"):
        text = re.sub(
            r"(?s)((?:Pos|Ratios|Content|Weights|scores) \{\n)(.*?)(\n      \})",
            lambda m: m[1] + ",\n".join([m[2]] * times) + m[3],
            text,
        )
        text = re.sub(r"'(\w+)'H", lambda match: f"'{match[1] * times}'H", text)
        return text.replace("numColumns 24", f"numColumns {24 * times}")
    return "".join(lines[:1] + lines[1:] * times) if name.startswith("labelled") else text * times


def readers():
    """Parsing, without the disk."""
    names = "blastplus_4wide.pssm checkpoint.asn psipred.mtx mmseqs_4_profiles.txt hhmake.hhm hmmbuild.hmm"
    names += " bare.txt bare_float.txt labelled_alphabetical.csv bare_int8.npy"
    row = table(
        "Readers",
        *("Sample, lengthened", "µs per residue, about 600", "About 60,000", "ns per byte", "Against ASCII"),
    )
    ascii = None
    for name in names.split():
        costs = []
        for times in (10, 1000):
            file = scratch() / name
            if name.endswith(".npy"):
                np.save(file, np.tile(np.load(SAMPLES / name), (times, 1)))
            else:
                file.write_text(lengthened(name, times))
            document, repeats = read_document(file), 1000 // times
            spent = best(lambda d=document, n=repeats: [read_profiles_in(d) for _ in range(n)]) / repeats
            costs.append(
                np.array([spent / len(read_profiles_in(document)[0]) * 1e6, spent / len(document.data) * 1e9])
            )
        ascii = ascii or costs
        ratio = max((cost / floor).min() for cost, floor in zip(costs, ascii, strict=True))
        row(f"`{name}`", costs[0][0], costs[1][0], costs[1][1], ratio)


def tables():
    """A million rows, against splitting the lines."""
    row = table("Tables of a million rows", "Table", "Seconds", "Against `str.split`")
    ids = np.random.default_rng(0).integers(20_000, size=(1_000_000, 2)).tolist()
    for name, read, text in (
        ("Pairs", read_pairs, "".join(f"P{a}\tP{b}\t{a % 2}\n" for a, b in ids)),
        ("Labelled sites", read_labels, "".join(f"P{a},{b + 1},{a % 2}\n" for a, b in ids)),
    ):
        (file := scratch() / "table.txt").write_text(text)
        spent = best(lambda read=read, file=file: read(file), 1)
        row(
            name, spent, spent / best(lambda text=text: [line.split(text[6]) for line in text.split("\n")], 1)
        )


def writers():
    """Against writing as many bytes."""
    profiles = pssmkit.read_profiles(unpacked("pssmcool"))
    wide, tall = (
        pssmkit.extract(profiles, "all", workers=1),
        pssmkit.extract(profiles, "pssm_feature", workers=1),
    )
    shapes = [" x ".join(f"{size:,}" for size in features.values.shape) for features in (wide, tall)]
    row = table(
        "Writers",
        "Format",
        f"{shapes[0]}: seconds",
        "Against the disk",
        f"{shapes[1]}: seconds",
        "Against the disk",
    )

    def cost(write, file):
        spent = best(lambda: write(file), 2)
        data = file.read_bytes()
        return spent, spent / best(lambda: (scratch() / "floor").write_bytes(data), 2)

    for extension in ("parquet", "npz", "csv", "tsv", "csv.gz", "svm"):
        file = scratch() / f"x.{extension}"
        row(
            f"`.{extension}`",
            *(
                n
                for features in (wide, tall)
                for n in cost(lambda f, t=features: pssmkit.write_features(t, f), file)
            ),
        )
    row(
        "Store of the profiles",
        "",
        "",
        *cost(lambda file: pssmkit.write_profiles(profiles, file), scratch() / "x.profiles"),
    )
