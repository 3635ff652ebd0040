"""Each stage against BLAST+, on the example's proteins and database."""

import re
from functools import partial
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pytest

from pssmkit.align.candidates import Sieve
from pssmkit.align.gapped import FINE, extend_seeds
from pssmkit.align.letters import gather, pack
from pssmkit.align.masking import MASKED
from pssmkit.align.probes import BLAST_SHAPE, blast_probe
from pssmkit.align.query import TRIGGER, Query
from pssmkit.align.round import Round
from pssmkit.align.seeds import SCORE, SUBJECT, find_seeds
from pssmkit.align.statistics import UNGAPPED_K, Statistics, karlin_altschul
from pssmkit.align.words import index_words, shape_for
from pssmkit.formats.fasta import read_fasta
from pssmkit.msa.cells import ABSENT, GAP, encode
from pssmkit.msa.pssm import Estimate
from pssmkit.search import programs
from pssmkit.search.sources import FastaDatabase

pytestmark = pytest.mark.skipif(not programs.installed("psiblast"), reason="needs BLAST+")

EXAMPLE = files("pssmkit") / "example"
QUERIES = list(read_fasta(EXAMPLE / "proteins.fasta").values())[::6]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blast")
    sequences = b"".join(FastaDatabase(EXAMPLE / "database.fasta.gz").blocks()).decode().split()
    (folder / "db").write_text("".join(f">{k}\n{letters}\n" for k, letters in enumerate(sequences)))
    programs.run("makeblastdb", "-in", "db", "-dbtype", "prot", cwd=folder)
    letters, starts, lengths = pack(sequences)
    return SimpleNamespace(
        folder=folder,
        sequences=sequences,
        letters=letters,
        starts=starts,
        lengths=lengths,
        size=int(lengths.sum()),
    )


def psiblast(db, sequence, *options):
    """For each round, each subject's best score and E-value, and its row of cells."""
    (db.folder / "query").write_text(f">query\n{sequence}\n")
    report = programs.run(
        *("psiblast", "-query", "query", "-db", "db", "-evalue", 0.001, "-inclusion_ethresh", 0.001),
        *("-outfmt", "7 stitle score evalue qstart qseq sseq", *options),
        cwd=db.folder,
    )
    rounds = []
    for text in report.split("# Iteration")[1:]:
        hits = {}
        for name, score, evalue, start, ours, theirs in (
            line.split("\t") for line in text.splitlines() if "\t" in line
        ):
            row = hits.setdefault(
                int(name), (int(score), float(evalue), np.full(len(sequence), ABSENT, np.uint8))
            )[2]
            cells = encode(theirs)[encode(ours) != GAP]
            part = row[int(start) - 1 :][: len(cells)]
            part[part == ABSENT] = cells[part == ABSENT]
        rounds.append(hits)
    return rounds


@pytest.fixture(scope="module")
def rounds(db):
    """What psiblast searched with in rounds 1 and 2, and what it found."""
    first, second = [], []
    for sequence in QUERIES:
        found = psiblast(db, sequence, "-num_iterations", 2)
        cells = np.array([row for *_, row in found[0].values()])
        first.append((Query(Estimate(sequence), db.size), found[0]))
        second.append((Query(Estimate(sequence, cells), db.size), found[1]))
    return first, second


def test_masking_is_segmaskers(db):
    sequences = [*db.sequences, "MKV" + "Q" * 200 + "XXAXAAXAAAAAGAAPLRTWEYHDCX" * 3, "AAAAAAAAA", "A" * 10]
    (db.folder / "seg").write_text("".join(f">s\n{letters}\n" for letters in sequences))
    settings = ("-window", 10, "-locut", 1.8, "-hicut", 2.1, "-outfmt", "fasta")
    report = programs.run("segmasker", "-in", "seg", *settings, cwd=db.folder)
    theirs = np.array([letter.islower() for letter in re.sub(">.*|\n", "", report)])
    letters, starts, lengths = pack(sequences)
    ours = np.concatenate([letters[a : a + n] >= MASKED for a, n in zip(starts, lengths, strict=True)])
    assert theirs.sum() > 1000
    assert np.array_equal(ours, theirs)


def test_uncorrected_scores_and_evalues_are_psiblasts(db):
    index = index_words(db.letters, BLAST_SHAPE, masked_too=True)
    same = []
    for sequence in QUERIES:
        (theirs,) = psiblast(db, sequence, "-comp_based_stats", 0)
        scores, evalues = (np.array([hit[k] for hit in theirs.values()]) for k in (0, 1))
        ours = np.exp(Statistics(len(sequence), db.size).log_evalues(scores, db.lengths[list(theirs)]))
        assert ours == pytest.approx(evalues, rel=0.06, abs=1e-179)  # it prints as few as one or two digits
        query = Query(Estimate(sequence), db.size)
        found = extend_seeds(
            db.letters, query.scores, find_seeds(index, blast_probe(query.scores, TRIGGER)), 40, 20
        )
        same += [
            found[found[:, SUBJECT] == db.starts[k], SCORE].max(initial=0) == hit[0]
            for k, hit in theirs.items()
        ]
    assert len(same) > 100
    assert np.mean(same) > 0.9  # its final alignments may bridge longer gaps than these first ones


@pytest.mark.parametrize("number", [0, 1], ids=["adjusted matrix", "scaled profile"])
def test_a_round_gives_psiblasts_hits_scores_and_cells(db, rounds, number):
    differing, errors, same_rows = 0, [], []
    for query, theirs in rounds[number]:
        search = Round(query, 0.001)
        search.add(db.starts, db.lengths, partial(gather, db.letters))
        hits, cells = search.hits()
        subjects = db.starts.searchsorted(hits["subject"]).tolist()
        differing += len(set(subjects) ^ set(theirs))
        for subject, hit, row in zip(subjects, hits, cells, strict=True):
            if subject in theirs:
                score, evalue, their_row = theirs[subject]
                log_ratio = hit["log_evalue"] - np.log(evalue) if evalue else 0
                errors.append((abs(hit["score"] / FINE - score), abs(log_ratio)))
                same_rows.append(np.array_equal(row, their_row))
    assert len(errors) > 100
    assert differing <= 0.02 * len(errors)
    assert np.mean(same_rows) > 0.95
    score_error, evalue_error = np.quantile(errors, 0.95, axis=0)
    assert score_error < 1
    assert evalue_error < 0.3


def test_the_word_index_finds_psiblasts_hits_among_few_others(db, rounds):
    index = index_words(db.letters, shape_for(db.size))
    found, kept = [], []
    for query, theirs in rounds[0] + rounds[1]:
        sieve = Sieve(query, index.shape, 1e-3, 0.001)
        sieve.sift(index)
        found += np.isin(db.starts[list(theirs)], sieve.best["subject"]).tolist()
        kept.append(len(sieve.best))
    assert np.mean(found) > 0.98
    assert np.mean(kept) < len(db.starts) / 10


def test_lambda_and_k_are_psiblasts(db):
    (db.folder / "query").write_text(f">query\n{QUERIES[0]}\n")
    report = programs.run("psiblast", "-query", "query", "-db", "db", cwd=db.folder)
    scale, k = map(float, re.search(r"Lambda +K +H.*\s+(\S+)\s+(\S+)", report).groups())
    scores = Query(Estimate(QUERIES[0]), db.size).scores[:, :20]
    assert karlin_altschul(scores) == pytest.approx((scale, k * 0.041 / UNGAPPED_K), rel=5e-3)
