"""INPUT as papers and pipelines lay it out."""

import gzip
import pickle
import shutil
import tracemalloc

import numpy as np
import pytest
from samples import FORMATS, PSSMS, assert_same_profile, fasta_of, lifelike_profile

from pssmkit import PssmkitError, read_profiles
from pssmkit.formats import spool
from pssmkit.formats.fasta import read_fasta

PROTEINS = [lifelike_profile(40 + n, n, f"p{n}") for n in range(4)]
EXPECTED = [(profile.id, profile.sequence) for profile in PROTEINS]


@pytest.fixture
def build(cli, tmp_path):
    """Build the inputs, and give the outcome and each protein's id and sequence."""
    (database := tmp_path / "db.fasta").write_text(fasta_of(PROTEINS))

    def call(*arguments, db=database):
        store = tmp_path / "out.profiles"
        outcome = cli("build", *arguments, "--db", db, "--workers", 1, "-o", store)
        return outcome, [(p.id, p.sequence) for p in read_profiles(store)] if outcome.status == 0 else None

    return call


@pytest.fixture
def dataset(tmp_path):
    folder = tmp_path / "data"
    (folder / "sub").mkdir(parents=True)
    (folder / "a.fasta").write_text(fasta_of(PROTEINS[:2]))
    (folder / "sub" / "b.txt.gz").write_bytes(gzip.compress(fasta_of(PROTEINS[2:]).encode()))
    (folder / "README.md").write_text("Two sets.\n")
    return folder


def test_fasta_in_files_folders_globs_and_archives(build, dataset, tmp_path):
    archives = [shutil.make_archive(tmp_path / "x", kind, dataset) for kind in ("zip", "gztar")]
    files = [dataset / "a.fasta", dataset / "sub" / "*.gz"]
    for inputs in ([dataset], archives[:1], archives[1:], files):
        assert build(*inputs)[1] == EXPECTED


def test_a_table_of_sequences_and_a_repeat_of_its_proteins(build, dataset, tmp_path):
    rows = "".join(f"{id},1,{letters}\n" for id, letters in EXPECTED)
    (tmp_path / "t.csv").write_text(f"gene,label,sequence\n{rows}")
    assert build(tmp_path / "t.csv")[1] == build(dataset, tmp_path / "t.csv")[1] == EXPECTED
    (tmp_path / "other.fasta").write_text(f">p0\n{PROTEINS[1].sequence}\n")
    assert "'p0' has one sequence in" in build(dataset, tmp_path / "other.fasta")[0].err


def test_a_database_in_the_folder_is_not_input(build, dataset):
    (dataset / "db.fa").write_text(fasta_of([lifelike_profile(50, 9, "homologue")]))
    assert build(dataset, db=dataset / "db.fa")[1] == EXPECTED


def test_build_takes_profiles_beside_sequences_and_can_skip(build, dataset):
    shutil.copy(FORMATS / "msa.a3m", dataset / "z.a3m")
    (dataset / "bad.fa").write_text(">stop\nMK*VL\n")
    assert "stop has '*'" in build(dataset)[0].err
    assert [id for id, _ in build(dataset, "--on-error", "skip")[1]] == ["p0", "p1", "p2", "p3", "z"]


def test_a_shard_searches_only_its_own_sequences(build, dataset):
    outcome, built = build(dataset, "--shard", "2/2")
    assert built == EXPECTED[2:]
    assert "2 proteins" in outcome.err


def test_with_a_database_a_gap_does_not_make_fasta_one_protein(build, tmp_path, caplog):
    letters = PROTEINS[0].sequence
    (tmp_path / "v.fasta").write_text(f">wild\n{letters}\n>deletion\n{letters[:9]}-{letters[10:]}\n")
    assert read_profiles(tmp_path / "v.fasta").ids == ["v"]
    assert "taken as one alignment" in caplog.text
    assert "deletion has '-' at position 10" in build(tmp_path / "v.fasta")[0].err


def test_sequences_without_a_database_point_to_it(cli, dataset):
    assert "--db" in cli("extract", dataset, "-d", "edp").err


def test_alphafolds_folders(tmp_path):
    runs = tmp_path / "runs"
    for home in ("alpha/msas", "complex/msas/A", "complex/msas/B", "openfold"):
        (runs / home).mkdir(parents=True)
        (runs / home / "bfd_uniref_hits.a3m").write_text(f">q\n{PROTEINS[0].sequence}\n")
        shutil.copy(FORMATS / "jackhmmer.sto", runs / home / "uniref90_hits.sto")
        (runs / home / "pdb_hits.sto").write_text("# STOCKHOLM 1.0\n//\n")
    (runs / "alpha" / "features.pkl").write_bytes(pickle.dumps({}))
    expected = read_profiles(FORMATS / "jackhmmer.sto")[0]
    archives = [shutil.make_archive(tmp_path / "x", kind, runs) for kind in ("zip", "gztar")]
    for input in (runs, *archives, f"{runs}/**/uniref90_hits.sto"):
        profiles = read_profiles(input)
        assert profiles.ids == ["alpha", "complex_A", "complex_B", "openfold"]
        assert {profile.origin.database for profile in profiles} == {"uniref90"}
        np.testing.assert_array_equal(profiles[2].scores, expected.scores)


def test_one_file_name_in_a_folder_per_protein(tmp_path):
    for id in ("Q53QP6", "K4C955"):
        (tmp_path / "runs" / id).mkdir(parents=True)
        shutil.copy(PSSMS / f"{id}.pssm", tmp_path / "runs" / id / "query.pssm")
    for input in (tmp_path / "runs", shutil.make_archive(tmp_path / "x", "tar", tmp_path / "runs")):
        assert [(p.id, len(p)) for p in read_profiles(input)] == [("K4C955", 99), ("Q53QP6", 57)]


def test_an_alignment_of_the_query_alone(tmp_path):
    (tmp_path / "a.a3m").write_text(f">q\n{PROTEINS[0].sequence}\n")
    (tmp_path / "b.sto").write_text(f"# STOCKHOLM 1.0\nq {PROTEINS[0].sequence}\n//\n")
    a, b = read_profiles(tmp_path)
    assert a.no_hits
    np.testing.assert_array_equal(a.scores, b.scores)


def test_a_consensus_in_an_hhm_is_not_the_protein(tmp_path):
    text, query = (FORMATS / "hhmake.hhm").read_text(), read_profiles(FORMATS / "hhmake.hhm")[0].sequence
    text = text.replace("\nM 1 ", "\nW 1 ")
    for name, expected in (("sp|Q72CH2|RL29_DESVH_consensus", query), ("consensus_7", None)):
        (tmp_path / "a.hhm").write_text(text.replace(">sp|Q72", f">{name}\nW{query[1:]}\n>sp|Q72", 1))
        assert read_profiles(tmp_path / "a.hhm")[0].sequence == expected


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"PileUp\n\n MSF: 30  Type: P  Check: 0 ..\n", "MSF"),
        (b" 2 12\nquery     MKVLAAGIVGLL\nhit       MKVLAAGIVGLL\n", "PHYLIP"),
        (b"#NEXUS\nbegin data;\n", "NEXUS"),
        (b"[ID]\n1ABC\n[PRIMARY]\nMKV\n", "ProteinNet"),
        (b"LOCUS       AAA  30 aa\n", "GenBank"),
        (b"ID   A_HUMAN  Reviewed;\nAC   P1;\n", "UniProt"),
        (b"HEADER    HYDROLASE\n", "PDB"),
        (b"data_1ABC\n#\n_entry.id 1ABC\n", "mmCIF"),
        (b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
        (b"\n<!DOCTYPE html>\n", "web page"),
        (b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
        (b"MATLAB 5.0 MAT-file\0\xff", "MATLAB"),
        (gzip.compress(b"RDX3\nX\n\0\0\xff", mtime=0), "R data"),
        (b"7z\xbc\xaf\x27\x1c", "7-Zip"),
        (pickle.dumps({}), "pickle"),
        (np.random.default_rng(1).bytes(3000), "binary file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named(tmp_path, data, name):
    (tmp_path / "x").write_bytes(data)
    for read in (read_profiles, read_fasta):
        with pytest.raises(PssmkitError, match=name) as caught:
            read(tmp_path / "x")
        assert "UTF-8" not in str(caught.value)


@pytest.mark.parametrize("piece", [b"-1 2 " * 10 + b"\n", b"-1 2 "], ids=["rows", "one line"])
def test_an_endless_matrix_is_refused_as_it_is_read(tmp_path, piece):
    (tmp_path / "x.gz").write_bytes(gzip.compress(piece * (10_000_000 // len(piece)), 1) * 30)
    tracemalloc.start()
    with pytest.raises(PssmkitError, match="limit of 200,000"):
        read_profiles(tmp_path / "x.gz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_skipping_a_member_or_a_store_loses_no_other(tmp_path, kind):
    (folder := tmp_path / "in").mkdir()
    data = (FORMATS / "crlf.pssm").read_bytes()
    for name, contents in {"a.pssm": data, "b.pssm.gz": gzip.compress(data)[:200], "c.pssm": data}.items():
        (folder / name).write_bytes(contents)
    (tmp_path / "x.profiles").write_bytes(b"SQLite format 3\0" + bytes(100))
    inputs = [shutil.make_archive(tmp_path / "x", kind, folder), tmp_path / "x.profiles"]
    assert read_profiles(inputs, on_error="skip").ids == ["a", "c"]


def test_a_large_archive_waits_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", 5000)
    archive = shutil.make_archive(tmp_path / "x", "gztar", PSSMS)
    for ours, theirs in zip(read_profiles(archive), read_profiles(PSSMS), strict=True):
        assert_same_profile(ours, theirs)


def test_fasta_below_a_title_is_read_and_an_unreadable_one_is_no_bystander(build, dataset):
    (dataset / "a.fasta").write_text("Exported in March\n" + fasta_of(PROTEINS[:2]))
    assert build(dataset)[1] == EXPECTED
    (dataset / "c.fasta").write_text(">c\nMKVL\n", "utf-16")
    assert "c.fasta: it is UTF-16" in build(dataset)[0].err
    assert build(dataset, "--on-error", "skip")[1] == EXPECTED


def test_a_tables_positions_count_the_padding_of_a_window(cli, tmp_path):
    (tmp_path / "db.fasta").write_text(fasta_of(PROTEINS))
    (tmp_path / "w.fasta").write_text(">start\n---MKSAKLEV\n>middle\nGHIMKSAKLEV\n")
    (tmp_path / "sites.tsv").write_text("protein\tposition\nstart\t6\nmiddle\t6\n")
    options = ["--db", tmp_path / "db.fasta", "--sites", tmp_path / "sites.tsv", "--workers", 1]
    rows = cli("extract", tmp_path / "w.fasta", "-d", "pssm_feature", *options).out.splitlines()[1:]
    assert [row.split("\t")[:2] for row in rows] == [["start", "3"], ["middle", "6"]]
