"""The real engines against plain psiblast, on the example database."""

import gzip
import shutil

import numpy as np
import pytest
from samples import assert_same_profile

from pssmkit import PssmkitError, build_profiles, read_profiles
from pssmkit.msa.pssm import Estimate
from pssmkit.search import programs
from pssmkit.search.database import Database
from pssmkit.search.engines import NAMES, choose, hmmer, mmseqs

ORPHAN = "MWCHWYCPHWMCYWHCMWPQ"


@pytest.fixture(scope="module")
def queries(example):
    """Queries that converge early and late, and one with every odd letter."""
    chosen = {id: example[id] for id in ("P38203", "P39111", "P52553", "P13434", "P20436")}
    return chosen | {"odd": example["P22141"][:60] + "XUBZOJ" + example["P22141"][66:]}


@pytest.fixture(scope="module")
def plain_psiblast(tmp_path_factory, database, needs):
    needs("psiblast")
    folder = tmp_path_factory.mktemp("plain")
    (folder / "db").write_bytes(gzip.decompress(database.read_bytes()))
    programs.run("makeblastdb", "-in", "db", "-dbtype", "prot", cwd=folder)
    made = {}

    def profile(id, sequence, iterations=3, evalue=0.001):
        name = f"{id}.{iterations}.{evalue}.pssm"
        if name not in made:
            (folder / "query").write_text(f">query\n{sequence}\n")
            programs.run(
                *("psiblast", "-query", "query", "-db", "db", "-num_iterations", iterations),
                *("-evalue", evalue, "-inclusion_ethresh", evalue, "-out_ascii_pssm", name),
                cwd=folder,
            )
            made[name] = read_profiles(folder / name)[0].replace(id=id, sequence=sequence)
        return made[name]

    return profile


def correlation(a, b):
    return np.corrcoef(a.scores.ravel(), b.scores.ravel())[0, 1]


@pytest.mark.parametrize(("iterations", "evalue", "count"), [(3, 0.001, 6), (2, 0.001, 2), (5, 0.1, 3)])
def test_psiblast_engine_is_exact(queries, database, plain_psiblast, iterations, evalue, count):
    chosen = dict(list(queries.items())[:count])
    for ours in build_profiles(chosen, database, "psiblast", iterations=iterations, evalue=evalue, workers=1):
        assert_same_profile(ours, plain_psiblast(ours.id, chosen[ours.id], iterations, evalue))
        assert 1 < ours.depth <= ours.hits


@pytest.mark.parametrize(
    ("engine", "least"), [("embedded", 0.99), ("hybrid", 0.99), ("mmseqs", 0.98), ("hmmer", 0.98)]
)
def test_other_engines_agree_with_psiblast(queries, database, plain_psiblast, needs, engine, least):
    needs(engine)
    profiles = build_profiles(queries, database, engine, workers=1)
    theirs = [plain_psiblast(id, sequence) for id, sequence in queries.items()]
    assert np.mean([correlation(*pair) for pair in zip(profiles, theirs, strict=True)]) > least
    assert np.mean([correlation(Estimate(each.sequence).profile(), each) for each in theirs]) < 0.85
    assert [profile.sequence for profile in profiles] == list(queries.values())
    assert {profile.origin.engine for profile in profiles} == {engine}


@pytest.mark.parametrize("engine", NAMES[1:])
def test_proteins_without_hits_are_kept_and_flagged(queries, database, needs, engine, cache, caplog):
    needs(engine)
    sequences = {"orphan": ORPHAN, "found": queries["P38203"], "unknown": "X" * 30, "tiny": "M"}
    profiles = build_profiles(sequences, database, engine, workers=1)
    assert [(profile.id, profile.no_hits) for profile in profiles] == [
        (id, id != "found") for id in sequences
    ]
    assert_same_profile(profiles[0], Estimate(ORPHAN).profile("orphan"))
    assert "No hits for 3 of 4 proteins: orphan, unknown, tiny" in caplog.text


@pytest.mark.parametrize("name", ["embedded", "hybrid", "mmseqs", "hmmer"])
def test_a_profile_depends_on_neither_its_batch_nor_the_threads(queries, database, needs, name, tmp_path):
    needs(name)
    together = build_profiles(queries, database, name, workers=1)["P13434"]
    (alone,) = choose(name)[1](Database.open(database), 2, 0.001, 4 << 30, threads=2).search(
        [together.sequence], tmp_path
    )
    assert_same_profile(alone.replace(id="P13434"), together)


@pytest.mark.parametrize(("name", "value"), [("SMALL_DATABASE", 0), ("BLOCK", 100_000)])
def test_stored_or_divided_mmseqs_indexes_find_the_same_families(
    queries, database, needs, plain_psiblast, cache, monkeypatch, name, value
):
    needs("mmseqs")
    monkeypatch.setattr(mmseqs, name, value)
    (profile,) = build_profiles({"P13434": queries["P13434"]}, database, "mmseqs", workers=1)
    assert len(list(cache.rglob("db*.lookup" if value else "db0.idx"))) > bool(value)
    shutil.rmtree(cache / "databases")  # 900 MB
    assert correlation(profile, plain_psiblast("P13434", profile.sequence)) > 0.99


def test_an_mmseqs_that_reads_profiles_otherwise_is_refused(database, needs, cache, monkeypatch):
    needs("mmseqs")
    monkeypatch.setattr(mmseqs, "_ROW_BYTES", 23)
    with pytest.raises(PssmkitError, match="release 14 or later"):
        build_profiles({"p": ORPHAN}, database, "mmseqs", workers=1)


def test_hmmer_searches_long_queries_and_databases_in_pieces(example, database, monkeypatch, tmp_path):
    engine = hmmer.Hmmer(Database.open(database), 2, 0.001, 4 << 30)
    sequence = example["P38203"] + example["P39111"] + example["P13434"]
    (whole,) = engine.search([sequence], tmp_path)
    for name, value in (("_WINDOW", 250), ("_OVERLAP", 120), ("_BLOCK", 30_000)):
        monkeypatch.setattr(hmmer, name, value)
    (pieces,) = engine.search([sequence], tmp_path)
    assert correlation(whole, pieces) > 0.97
    assert pieces.hits > 0.8 * whole.hits
