"""Seeded damage to a sample of each format. It runs in a process of its own, so that a crash is a failed test."""

import gzip
import io
import logging
import subprocess
import sys
import tarfile
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np

FORMATS = Path(__file__).parents[1] / "data" / "formats" / "generated"
SAMPLES = """blastplus_3wide.pssm blastpgp_minus_I.pssm concatenated_3.pssm bare.csv bare_float.txt bare_int8.npy
    labelled_alphabetical.csv checkpoint.asn checkpoint_no_scores.asn psipred.mtx hhmake.hhm hmmbuild.hmm
    mmseqs_4_profiles.txt msa.a3m msa.afa msa.aln jackhmmer.sto"""
NOISE = [
    *(bytes([byte]) for byte in b"0123456789 -\n.,*Ie{}>\0\xff"),
    b"9" * 30,
    b"nan",
    b"1e999",
    "²".encode(),
]


def originals(folder):
    from pssmkit import Origin, read_profiles, write_profiles

    files = {name: (FORMATS / name).read_bytes() for name in SAMPLES.split()}
    profile = read_profiles(FORMATS / "crlf.pssm")[0].replace(origin=Origin(engine="hmmer", evalue=0.1))
    write_profiles([profile.replace(id=id) for id in "abc"], folder / "x.profiles")
    write_profiles([profile], f"{folder}/")
    files |= {name: (folder / name).read_bytes() for name in ("x.profiles", "crlf.pssm")}
    files["x.pssm.gz"] = gzip.compress(files["blastplus_3wide.pssm"], mtime=0)
    files["x.fasta"] = b">a|1\nMKVLAAGIVGLLLAQ*\n000111000111000\n>b\n--KLSEVVDERTWYP\n000111000111000\n"
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo("a/uniref.a3m")
        member.size = len(files["msa.a3m"])
        archive.addfile(member, io.BytesIO(files["msa.a3m"]))
    files["x.tar"] = packed.getvalue()
    files["x.tgz"] = gzip.compress(packed.getvalue(), mtime=0)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.npy"), files["bare_int8.npy"], zipfile.ZIP_DEFLATED)
    files["x.npz"] = packed.getvalue()
    return files


def mutated(data, random):
    if random.random() < 0.3:  # whole lines: dropped, doubled or moved, most often in the header
        lines = data.split(b"\n")
        line = lines.pop(random.integers(min(len(lines), random.choice([20, 10**6]))))
        at = random.integers(len(lines) + 1)
        lines[at:at] = [line] * random.integers(3)
        return b"\n".join(lines)
    at = int(random.integers(min(len(data), random.choice([400, 10**6]))))
    noise = b"".join(NOISE[i] for i in random.integers(len(NOISE), size=random.integers(4)))
    return (
        data[:at]
        + noise
        + [b"", data[at + 1 :], data[at + len(noise) :], data[at + 300 :]][random.integers(4)]
    )


def main(seed, trials):
    from pssmkit import PssmkitError, read_profiles
    from pssmkit.formats.fasta import read_fasta

    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    random = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in originals(folder := Path(scratch)).items():
            print(name, flush=True)
            refused = 0
            for _ in range(trials):
                (folder / name).write_bytes(mutated(data, random))
                try:
                    if name == "x.fasta":
                        assert all(letters.isalpha() for letters in read_fasta(folder / name).values())
                    else:
                        assert all(np.isfinite(p.scores).all() for p in read_profiles(folder / name))
                except PssmkitError:
                    refused += 1
            assert refused > trials / 10


def test_damage_raises_only_our_error():
    done = subprocess.run([sys.executable, __file__, "0", "100"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
