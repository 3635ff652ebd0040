"""From each set's files as published to FASTA and tables. Rows keep their order, repeats included."""

import csv
import io
import pickle
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from pssmkit.core.errors import InputError
from pssmkit.datasets.sources import Files
from pssmkit.formats.fasta import records

_PAIR = ("protein_a", "protein_b", "label")
_ALPHABETICAL = "ACDEFGHIKLMNPQRSTVWY"
_TEM1_SIGNAL_PEPTIDE = "MSIQHFRVALIPFFAAFCLPVFA"  # UniProt P62593, 1-23, which the scan's positions count


def yeast(files: Files) -> Files:
    """The pairs are published as bare sequences, and take their names from a second copy of the set."""
    from scipy.io import loadmat

    def column(name: str) -> list[str]:
        variables = loadmat(io.BytesIO(files[f"Dataset/Scerevisiae/{name}.mat"]))
        (cells,) = (value for key, value in variables.items() if not key.startswith("__"))
        return [str(cell[0]) for cell in cells.ravel()]

    entries = {
        sequence: re.findall(r"DIP:(\w+)\|sw:(\w*)", header)[0]
        for path in files
        if path.endswith(".txt")
        for header, sequence in _records(files[path])
    }
    claims = Counter(accession for _, accession in entries.values())
    names = {
        sequence: accession if accession and claims[accession] == 1 else f"DIP-{dip}"
        for sequence, (dip, accession) in entries.items()
    }
    pairs = [
        (names[a], names[b], label)
        for kind, label in (("P", 1), ("N", 0))
        for a, b in zip(column(f"{kind}_proteinA"), column(f"{kind}_proteinB"), strict=True)
    ]
    return _interactions({name: sequence for sequence, name in names.items()}, pairs)


def human(files: Files) -> Files:
    def rows(name: str) -> list[list[str]]:
        return _words(files[f"datasets/Human8161/{name}.txt"])[1:]

    pairs = [(a, b, label) for kind, label in (("positive", 1), ("negative", 0)) for a, b in rows(kind)]
    return _interactions(dict(rows("uniprotein")), pairs)


def bernett(files: Files) -> Files:
    sequences: dict[str, str] = {}
    pairs = []
    for part, split in (("Intra1", "train"), ("Intra0", "validation"), ("Intra2", "test")):
        sequences |= dict(_words(files[f"data/processed/bernett/{part}_dictionary.tsv"]))
        for kind, label in (("pos", 1), ("neg", 0)):
            pairs += [
                (a, b, label, split) for a, b in _words(files[f"data/raw/bernett/{part}_{kind}_rr.txt"])
            ]
    return _interactions(sequences, pairs, (*_PAIR, "split"))


def pssmcool(files: Files) -> Files:
    from pssmkit.formats import psiblast_ascii
    from pssmkit.formats.document import Document

    documents = [Document(path, files[path]) for path in sorted(files) if path.endswith(".pssm")]
    sequences = {each.id: next(psiblast_ascii.read(each)).sequence or "" for each in documents}
    pairs = [
        (row["V1"], row["V2"], label)
        for kind, label in (("positive", 1), ("negative", 0))
        for row in _csv(files[f"classification-code-data/{kind}.csv"])
        if row["V1"] in sequences and row["V2"] in sequences
    ]
    return _interactions(sequences, pairs) | {"pssms.zip": _zip({each.id: each.data for each in documents})}


def pdb1075(files: Files) -> Files:
    """A PSSM is named by the place of its protein in the FASTA file, from 0."""
    sequences, pssms, labels = {}, {}, []
    for part, split in (("PDB1075", "train"), ("PDB186", "test")):
        folder = f"Data/{part}/{part}_seqs_PSSM"
        for kind, label in (("Positive", 1), ("Negative", 0)):
            for place, (header, sequence) in enumerate(_records(files[f"{folder}/{kind}.fasta"])):
                id = f"{part}_{header.partition('|')[0]}"
                sequences[id], pssms[id] = sequence, files[f"{folder}/{kind[0]}_PSSM/{place}.pssm"]
                labels.append((id, label, split))
    return {
        "proteins.fasta": _fasta(sequences),
        "labels.tsv": _table(("protein", "label", "split"), labels),
        "train.tsv": _table(("protein", "label"), (row[:2] for row in labels if row[2] == "train")),
        "pssms.zip": _zip(pssms),
    }


def binding_sites(files: Files) -> Files:
    """Proteins are numbered through the three parts, and a list of residues gives their names and the split."""

    def load(name: str) -> Any:
        return _PlainUnpickler(io.BytesIO(files[f"data_cache/{name}.pkl"])).load()

    def joined(kind: str) -> list[Any]:
        return [protein for part in ("dset186", "dset164", "dset72") for protein in load(f"{part}_{kind}")]

    residues = load("all_dset_list")
    names = {protein: f"{part}_{chain}" for _, protein, _, part, chain, _ in residues}
    tested = {residues[residue][1] for residue in load("testing_list")}
    sequences, profiles, labels = {}, {}, []
    proteins = zip(joined("sequence_data"), joined("pssm_data"), joined("label"), strict=True)
    for number, (letters, scores, classes) in enumerate(proteins):
        id = names[number]
        sequences[id] = "".join(_ALPHABETICAL[letter] for letter in letters)
        profiles[id] = np.array(scores, np.int8)
        labels.append((id, "".join(map(str, classes)), "test" if number in tested else "train"))
    np.savez_compressed(arrays := io.BytesIO(), allow_pickle=False, **profiles)
    return {
        "proteins.fasta": _fasta(sequences),
        "labels.tsv": _table(("protein", "labels", "split"), labels),
        "profiles.npz": arrays.getvalue(),
    }


def solubility(files: Files) -> Files:
    sequences, labels, seen = {}, [], Counter[str]()
    for split in ("train", "test"):
        for row in _csv(files[f"Data/eSol_{split}.csv"]):
            seen[gene := row["gene"]] += 1
            id = gene if seen[gene] == 1 else f"{gene}_{seen[gene]}"
            sequences[id] = row["sequence"]
            labels.append((id, row["solubility"], split))
    return {"proteins.fasta": _fasta(sequences), "labels.tsv": _table(("protein", "label", "split"), labels)}


def tem1(files: Files) -> Files:
    """The scan covers every position of the mature protein, so its variants spell the sequence."""
    rows = _csv(files["examples/variant-prediction/data/BLAT_ECOLX_Ranganathan2015.csv"])
    wild_type = {int(row["mutant"][1:-1]): row["mutant"][0] for row in rows}
    sequence = _TEM1_SIGNAL_PEPTIDE + "".join(wild_type[position] for position in sorted(wild_type))
    labels = (("BLAT_ECOLX", row["mutant"], row["2500"]) for row in rows if row["2500"])
    return {
        "proteins.fasta": _fasta({"BLAT_ECOLX": sequence}),
        "labels.tsv": _table(("protein", "mutation", "label"), labels),
    }


class _PlainUnpickler(pickle.Unpickler):
    """Loads lists, numbers and text. A pickle can run code only through the names that this refuses."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise InputError(f"A downloaded file asks for the Python object {module}.{name}, and was not loaded.")


def _records(data: bytes) -> list[tuple[str, str]]:
    return [(header, "".join(body.split())) for _, header, body in records(data.decode())]


def _words(data: bytes) -> list[list[str]]:
    return [line.split() for line in data.decode().splitlines() if line.strip()]


def _csv(data: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(data.decode("utf-8-sig").splitlines()))


def _interactions(
    sequences: Mapping[str, str], pairs: Iterable[Sequence[object]], header: Sequence[str] = _PAIR
) -> Files:
    return {"proteins.fasta": _fasta(dict(sorted(sequences.items()))), "pairs.tsv": _table(header, pairs)}


def _fasta(sequences: Mapping[str, str]) -> bytes:
    return "".join(f">{id}\n{sequence}\n" for id, sequence in sequences.items()).encode()


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return "".join("\t".join(map(str, row)) + "\n" for row in (header, *rows)).encode()


def _zip(pssms: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for id, data in pssms.items():
            undated = zipfile.ZipInfo(f"{id}.pssm")  # so that a second download gives the same bytes
            archive.writestr(undated, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()
