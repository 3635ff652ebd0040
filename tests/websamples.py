"""Inputs for the web app's tests, and what can be known of them without pssmkit."""

import io
import zipfile

import numpy as np
from samples import PSSMS

from pssmkit.web.store import EXAMPLE

PSSM = (PSSMS / "Q53QP6.pssm").read_bytes()
QUICK = ({"descriptors": "aac_pssm"}, [("profiles", "a.pssm", PSSM)])
LETTERS = "ARNDCQEGHILKMFPSTWYV"


def parse_pssm(text):
    """The residues and the scores of an ASCII PSSM."""
    rows = [line.split() for line in text.splitlines() if line[:6].strip().isdigit()]
    return "".join(row[1] for row in rows), np.array([row[2:22] for row in rows], float)


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return packed.getvalue()


def fasta(sequences):
    return "".join(f">{id}\n{letters}\n" for id, letters in sequences.items())


class Sample:
    """Short proteins of the example, and made-up ones whose labels follow from their residues."""

    def __init__(self):
        records = [each.split("\n", 1) for each in (EXAMPLE / "proteins.fasta").read_text().split(">")[1:]]
        every = {header.split()[0]: body.replace("\n", "") for header, body in records}
        self.real = dict(sorted(every.items(), key=lambda item: len(item[1]))[:3])
        random = np.random.default_rng(0)
        self.made = {
            f"{kind}{number}": "".join(random.choice(list(LETTERS + rich * 8), 40))
            for kind, rich in (("basic", "KR"), ("acidic", "DE"))
            for number in range(10)
        }

    def alignments(self, ids=None):
        """An upload in which each made-up protein is an alignment of itself, so that nothing is searched."""
        files = {f"{id}.a3m": fasta({id: self.made[id]}) for id in ids or self.made}
        return "profiles", "made up.zip", zipped(files)

    def labels(self):
        return "".join(f"{id}\t{id.rstrip('0123456789')}\n" for id in self.made)
