"""Each set's layout, in miniature and made up, behind a local server."""

import hashlib
import io
import pickle
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from pssmkit import Profile, read_profiles
from pssmkit.datasets.catalog import DATASETS
from pssmkit.formats.psiblast_ascii import render

A, B, C = "MKWVLEH", "MDEFHIKW", "MYWPQ"
PAIRS = "protein_a protein_b label\n"


def mat(name, *sequences):
    savemat(stream := io.BytesIO(), {name: np.array(sequences, object)[:, None]})
    return stream.getvalue()


def pssm(sequence):
    scores = np.random.default_rng(len(sequence)).integers(-4, 5, (len(sequence), 20))
    return render(Profile(scores, sequence=sequence))


def pickles(**contents):
    return {f"data_cache/{name}.pkl": pickle.dumps(value, 2) for name, value in contents.items()}


def below(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}


SITES = pickles(
    dset186_sequence_data=[[10, 0]], dset186_label=[[0, 1]], dset186_pssm_data=[[[1] * 20, [-2] * 20]],
    dset164_sequence_data=[[19]], dset164_label=[[0]], dset164_pssm_data=[[[3] * 20]],
    dset72_sequence_data=[[1]], dset72_label=[[1]], dset72_pssm_data=[[[4] * 20]],
    all_dset_list=[(0, 0, 0, "dset186", "1a_A", "2"), (1, 0, 1, "dset186", "1a_A", "2"),
                   (2, 1, 0, "dset164", "2b_B", "1"), (3, 2, 0, "dset72", "3c_C", "1")],
    testing_list=[2],
)  # fmt: skip

# What is published, and what should be written, with a space for each tab.
CASES = {
    "yeast": (
        below("Dataset/Scerevisiae", {
            "P_proteinA.mat": mat("P_proteinA", A, A), "P_proteinB.mat": mat("P_proteinB", B, A),
            "N_proteinA.mat": mat("proteinA", C), "N_proteinB.mat": mat("proteinB", "MHH"),
        }) | below("dataset/11188", {
            "positive/Protein_A.txt": f">DIP:1N|sw:P1\n{A}\n", "positive/Protein_B.txt": f">DIP:2N|sw:\n{B}\n",
            "negative/Protein_A.txt": f">DIP:3N|sw:P3\n{C}\n", "negative/Protein_B.txt": ">DIP:4N|sw:P3\nMHH\n",
        }),
        {"proteins.fasta": f">DIP-2N\n{B}\n>DIP-3N\n{C}\n>DIP-4N\nMHH\n>P1\n{A}\n",
         "pairs.tsv": PAIRS + "P1 DIP-2N 1\nP1 P1 1\nDIP-3N DIP-4N 0\n"},
    ),
    "human": (
        below("datasets/Human8161", {
            "uniprotein.txt": f"id\tprotein\nid_1\t{A}\nid_2\t{B}\n",
            "positive.txt": "proteinA\tproteinB\nid_2\tid_1\n", "negative.txt": "proteinA\tproteinB\nid_1\tid_1\n",
        }),
        {"proteins.fasta": f">id_1\n{A}\n>id_2\n{B}\n", "pairs.tsv": PAIRS + "id_2 id_1 1\nid_1 id_1 0\n"},
    ),
    "bernett": (
        {f"data/processed/bernett/Intra{n}_dictionary.tsv": f"P{n}\t{A}\r\nQ{n}\t{B}\r\n" for n in "012"}
        | {f"data/raw/bernett/Intra{n}_pos_rr.txt": f"P{n} Q{n}\n" for n in "012"}
        | {f"data/raw/bernett/Intra{n}_neg_rr.txt": f"Q{n} Q{n}" for n in "012"} | {"LICENSE": "Terms"},
        {"pairs.tsv": "protein_a protein_b label split\nP1 Q1 1 train\nQ1 Q1 0 train\nP0 Q0 1 validation\n"
                      "Q0 Q0 0 validation\nP2 Q2 1 test\nQ2 Q2 0 test\n",
         "proteins.fasta": f">P0\n{A}\n>P1\n{A}\n>P2\n{A}\n>Q0\n{B}\n>Q1\n{B}\n>Q2\n{B}\n", "LICENSE": "Terms"},
    ),
    "pdb1075": (
        below("Data/PDB1075/PDB1075_seqs_PSSM", {
            "Positive.fasta": f">9ZZZA|1\n{A}\n>1AAAA|1\n{B}", "P_PSSM/0.pssm": pssm(A), "P_PSSM/1.pssm": pssm(B),
            "Negative.fasta": f">2BBBB|2\n{C}", "N_PSSM/0.pssm": pssm(C),
        }) | below("Data/PDB186/PDB186_seqs_PSSM", {
            "Positive.fasta": f">1AAAA|1\n{B}", "P_PSSM/0.pssm": pssm(B),
            "Negative.fasta": f">3CCC|2\n{A}", "N_PSSM/0.pssm": pssm(A),
        }),
        {"labels.tsv": "protein label split\nPDB1075_9ZZZA 1 train\nPDB1075_1AAAA 1 train\nPDB1075_2BBBB 0 train\n"
                       "PDB186_1AAAA 1 test\nPDB186_3CCC 0 test\n",
         "train.tsv": "protein label\nPDB1075_9ZZZA 1\nPDB1075_1AAAA 1\nPDB1075_2BBBB 0\n"},
    ),
    "binding_sites": (
        SITES | {"LICENSE.txt": "Terms"},
        {"proteins.fasta": ">dset186_1a_A\nMA\n>dset164_2b_B\nY\n>dset72_3c_C\nC\n", "LICENSE": "Terms",
         "labels.tsv": "protein labels split\ndset186_1a_A 01 train\ndset164_2b_B 0 test\ndset72_3c_C 1 train\n"},
    ),
    "solubility": (
        {"Data/eSol_train.csv": f"gene,solubility,sequence\nabc,0.10,{A}\nxyz,1.0,{B}\n", "LICENSE": "Terms",
         "Data/eSol_test.csv": f"gene,solubility,sequence\nabc,0.3,{C}\n"},
        {"proteins.fasta": f">abc\n{A}\n>xyz\n{B}\n>abc_2\n{C}\n",
         "labels.tsv": "protein label split\nabc 0.10 train\nxyz 1.0 train\nabc_2 0.3 test\n"},
    ),
    "tem1": (
        {"examples/variant-prediction/data/BLAT_ECOLX_Ranganathan2015.csv":
         "\ufeff,mutant,625,2500\n0,W25A,9,-0.5\n1,K24C,9,0.25\n", "LICENSE": "Terms"},
        {"proteins.fasta": ">BLAT_ECOLX\nMSIQHFRVALIPFFAAFCLPVFAKW\n",
         "labels.tsv": "protein mutation label\nBLAT_ECOLX W25A -0.5\nBLAT_ECOLX K24C 0.25\n"},
    ),
    "pssmcool": (
        below("classification-code-data", {
            "positive.csv": '"V1","V2"\n"P1","P2"\n"P1","Q8WZ42"\n', "negative.csv": '"V1","V2"\n"P2","P2"\n',
            "all_needed_pssms90/P1.fasta.pssm": pssm(A), "all_needed_pssms90/P2.fasta.pssm": pssm(B),
        }),
        {"proteins.fasta": f">P1\n{A}\n>P2\n{B}\n", "pairs.tsv": PAIRS + "P1 P2 1\nP2 P2 0\n"},
    ),
}  # fmt: skip


class Silent(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    (folder := tmp_path / "mirror").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Silent, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("PSSMKIT_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.chdir(tmp_path)
        yield folder
        server.shutdown()


@pytest.fixture
def publish(mirror, monkeypatch):
    """Lay files out as GitHub does, and pin their sums in place of the real ones."""

    def put(path, data):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    def lay_out(name, files=None):
        files = {k: v.encode() if isinstance(v, str) else v for k, v in (files or CASES[name][0]).items()}
        sources = []
        for source in DATASETS[name].sources:
            own = files if source.archive else {path: files[path] for path in source.paths}
            if source.archive:
                with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
                    for path, data in (own | dict.fromkeys(["README.md", *source.unwanted], b"?")).items():
                        archive.writestr(f"name-{source.commit}/{path}", data)
                put(mirror / source.repository / "archive" / f"{source.commit}.zip", packed.getvalue())
            else:
                for path, data in own.items():
                    put(mirror / source.repository / "raw" / source.commit / path, data)
            sums = "".join(f"{hashlib.sha256(own[path]).hexdigest()}  {path}\n" for path in sorted(own))
            sources.append(replace(source, sha256=hashlib.sha256(sums.encode()).hexdigest()))
        monkeypatch.setitem(DATASETS, name, replace(DATASETS[name], sources=tuple(sources)))

    return lay_out


@pytest.mark.parametrize("name", DATASETS)
def test_a_set_is_listed_and_written_with_its_credit(name, publish, cli):
    assert f"{name} " in cli("datasets").out
    publish(name)
    for _ in range(2):  # a second run finds its own files
        assert (ran := cli("datasets", "download", name, "-o", "out")).status == 0, ran.err
    for file, text in CASES[name][1].items():
        assert Path("out", file).read_text() == text.replace(" ", "\t")
    credit, dataset = Path("out/CREDITS.md").read_text(), DATASETS[name]
    assert all(part in credit for part in (dataset.credit, dataset.licence, dataset.sources[0].commit))
    if name in ("pdb1075", "pssmcool"):
        words = Path("out/proteins.fasta").read_text().replace(">", "").split()
        written = {profile.id: profile.sequence for profile in read_profiles("out/pssms.zip")}
        assert written == dict(zip(words[::2], words[1::2], strict=True))
    if name == "binding_sites":
        with np.load("out/profiles.npz") as arrays:
            written = {id: scores[:, 0].tolist() for id, scores in arrays.items()}
        assert written == {"dset186_1a_A": [1, -2], "dset164_2b_B": [3], "dset72_3c_C": [4]}


def test_a_folder_is_a_mirror_too(publish, mirror, cli, monkeypatch):
    publish("human")
    monkeypatch.setenv("PSSMKIT_MIRROR", str(mirror / "nothing"))
    assert cli("datasets", "download", "Human", "--mirror", mirror).status == 0
    assert Path("Human/pairs.tsv").exists()


def test_the_paths_of_a_mirror_are_listed(publish, mirror, cli):
    for name in DATASETS:
        publish(name)
    files = [file.relative_to(mirror).as_posix() for file in mirror.rglob("*") if file.is_file()]
    assert sorted(cli("datasets", "paths").out.splitlines()) == sorted(files)


@pytest.mark.parametrize(("name", "file"), [("human", "positive.txt"), ("pdb1075", "*.zip")])
def test_changed_or_missing_files_leave_nothing(name, file, publish, mirror, cli):
    publish(name)
    (path,) = mirror.rglob(file)
    path.write_bytes(path.read_bytes()[:-30])
    ran = cli("datasets", "download", name)
    assert ran.status == 1 and "SHA-256" in ran.err
    path.unlink()
    ran = cli("datasets", "download", name)
    assert ran.status == 1 and "404" in ran.err
    assert list(Path().iterdir()) == [Path("mirror")]


def test_a_pickle_cannot_run_code(publish, cli):
    class Intruder:
        def __reduce__(self):
            return open, ("intruded", "w")

    publish("binding_sites", CASES["binding_sites"][0] | pickles(testing_list=Intruder()))
    ran = cli("datasets", "download", "binding_sites")
    assert ran.status == 1 and "was not loaded" in ran.err
    assert not Path("intruded").exists()


def test_the_users_own_files_are_kept(publish, cli):
    publish("human")
    Path("pairs.tsv").write_text("mine")
    ran = cli("datasets", "download", "human", "-o", ".")
    assert ran.status == 1 and "pairs.tsv exists" in ran.err
    assert Path("pairs.tsv").read_text() == "mine" and not Path("proteins.fasta").exists()


def test_an_unknown_name(mirror, cli):
    ran = cli("datasets", "download", "bernet")
    assert ran.status == 2 and "Did you mean 'bernett'?" in ran.err
