"""The embedding's columns in feature tables."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from embedding.tiny import AMINO_ACIDS, proteins

from pssmkit import Profile, ProfileSet, PssmkitError, extract
from pssmkit.embedding import embed_proteins, embed_residues, score_residues
from pssmkit.extraction import embedded

SEQUENCES = proteins(30, 8, 25)
PROFILES = ProfileSet(
    Profile(np.random.default_rng(0).integers(-4, 5, (len(letters), 20)), id=id, sequence=letters)
    for id, letters in SEQUENCES.items()
)


@pytest.fixture
def fasta(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(embedded, "_BATCH_VALUES", 500)  # so that batches end inside proteins
    Path("p.fasta").write_text("".join(f">{id}\n{letters}\n" for id, letters in SEQUENCES.items()))
    return "p.fasta"


def test_sequences_need_no_database(tiny, fasta, cli):
    assert cli("extract", fasta, "--embedding", tiny.name, "-o", "t.npz").status == 0
    with np.load("t.npz") as table:
        assert table["columns"][[0, 31, 32]].tolist() == [
            f"embedding.{n}" for n in ("last_1", "last_32", "middle_1")
        ]
        assert np.array_equal(table["values"], embed_proteins(tiny, SEQUENCES))
        assert json.loads(table["origin"].item())["embedding"]["fingerprint"] == tiny.fingerprint
        for given in (fasta, SEQUENCES):
            assert np.array_equal(extract(given, embedding=tiny.name).values, table["values"])


def test_rows_stay_together_when_a_protein_is_skipped(tiny):
    table = extract(PROFILES, "pssm_ac", embedding=tiny.name, on_error="skip")
    assert table.ids == ["p0", "p2"]
    expected = [extract(PROFILES[[0, 2]], "pssm_ac").values, embed_proteins(tiny, SEQUENCES)[[0, 2]]]
    assert np.array_equal(table.values, np.hstack(expected))


@pytest.mark.parametrize("options", [{"per_residue": True}, {"descriptors": "pssm_window"}])
def test_residues(tiny, fasta, options):
    table = extract(PROFILES, embedding=tiny.name, **options)
    assert table.keys["position"] == [*range(1, 31), *range(1, 9), *range(1, 26)]
    assert np.array_equal(table.values[:, -32:], np.vstack(list(embed_residues(tiny, SEQUENCES))))


@pytest.mark.parametrize("options", [{}, {"descriptors": "aac_pssm", "window": 5}])
def test_sites(tiny, options):
    sites = [("p2", 25), ("p0", 1), ("p2", 3)]
    table = extract(PROFILES, embedding=tiny.name, sites=sites, **options)
    arrays = dict(zip(SEQUENCES, embed_residues(tiny, SEQUENCES), strict=True))
    assert np.array_equal(table.values[:, -32:], [arrays[id][position - 1] for id, position in sites])


@pytest.mark.parametrize("descriptors", [(), "mutation_score"])
def test_variants(tiny, descriptors):
    old = SEQUENCES["p2"][4]
    new = "W" if old != "W" else "A"
    table = extract(PROFILES, descriptors, embedding=tiny.name, sites={"p2": [f"{old}5{new}"]})
    assert table.keys["mutation"] == [f"{old}5{new}"]
    row = table.to_pandas().iloc[0]
    logs = dict(zip(AMINO_ACIDS, next(score_residues(tiny, PROFILES[2:]))[4].tolist(), strict=True))
    assert row["embedding.log_p_mutant"] == logs[new] and row["embedding.log_p_wild_type"] == logs[old]
    assert row["embedding.log_ratio"] == logs[new] - logs[old]
    assert row["embedding.entropy"] == pytest.approx(-sum(np.exp(x) * x for x in logs.values()))


@pytest.mark.parametrize("descriptors", [[], ["aac_pssm", "fpssm_pair"]])
def test_pairs(tiny, descriptors):
    options = {"pairs": [("p2", "p0")], "encoding": "product"}
    table = extract(PROFILES, descriptors, embedding=tiny.name, **options).to_pandas()
    vectors = embed_proteins(tiny, SEQUENCES).astype(float)
    assert np.array_equal(table.filter(like="embedding"), [vectors[2] * vectors[0]])
    if descriptors:
        described = extract(PROFILES, descriptors, **options).to_pandas()
        assert table[described.columns].equals(described)


def test_shards_merge_and_stale_ones_do_not(tiny, fasta, cli):
    command = ["extract", fasta, "--embedding", tiny.name, "--per-residue"]
    cli(*command, "-o", "whole.parquet")
    for shard in range(1, 5):  # one is empty
        assert cli(*command, "--shard", f"{shard}/4", "-o", f"part{shard}.parquet").status == 0
    assert cli("merge", "part*", "-o", "merged.parquet").status == 0
    assert pd.read_parquet("merged.parquet").equals(pd.read_parquet("whole.parquet"))
    assert tiny.fingerprint.encode() in Path("merged.parquet").read_bytes()
    Path(fasta).write_text(Path(fasta).read_text()[:-2])
    cli(*command, "--shard", "4/4", "-o", "part4.parquet")
    assert "different jobs" in cli("merge", "part*", "-o", "merged.parquet").err


def test_positions_in_a_padded_window_count_as_written(tiny, fasta, cli):
    Path("w.fasta").write_text(">w\n---MKWVLEHS\n")
    Path("sites.csv").write_text("protein,position\nw,6\n")
    ran = cli("extract", fasta, "w.fasta", "--embedding", tiny.name, "--sites", "sites.csv")
    assert ran.out.splitlines()[1].startswith("w\t3\t")
    assert extract("w.fasta", embedding=tiny.name, sites="sites.csv").keys["position"] == [3]


def test_dask(tiny):
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(processes=False, protocol="tcp", **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        table = extract(SEQUENCES, embedding=tiny.name, scheduler=client)
        assert cluster.scheduler.n_tasks
    assert np.array_equal(table.values, embed_proteins(tiny, SEQUENCES))


@pytest.mark.parametrize(
    ("profiles", "options", "message"),
    [
        (Profile(np.ones((5, 20))), {}, "--sequences"),
        (PROFILES, {"descriptors": "aac_pssm", "per_residue": True}, "Leave out --per-residue"),
        (PROFILES, {"descriptors": "disulfide_pssm"}, "Leave out --embedding"),
        (PROFILES, {"sites": {"p0": [3]}, "window": 5}, "Leave out --window"),
    ],
)
def test_refusals(tiny, profiles, options, message):
    with pytest.raises(PssmkitError, match=message):
        extract(profiles, embedding=tiny.name, **options)
