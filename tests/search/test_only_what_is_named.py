"""A table that names few of a FASTA file's proteins costs only their searches, and gives the same rows."""

import re
from pathlib import Path

import pytest

PAIRS = "".join(f"p{a},p{b},{(a + b) % 2}\n" for a in range(6) for b in range(a))
TABLES = {
    "pairs.csv": PAIRS,
    "labels.csv": "".join(f"p{n},{n % 2}\n" for n in range(6)),
    "sites.csv": "protein,position\n" + "".join(f"p{n},9\n" for n in range(6)),
}
MODEL = ("--classifier", "svm", "-d", "aac_pssm")
JOBS = {
    "pair features": ("extract", "--pairs", "pairs.csv", "-d", "aac_pssm", "-o", "-"),
    "site features": ("extract", "--sites", "sites.csv", "-d", "pssm_feature", "-o", "-"),
    "pair scores": ("ppi", "predict", "--pairs", "pairs.csv", "--model", "six.model"),
}


@pytest.fixture
def run(cli, cache, database, example, fasta, tmp_path, monkeypatch):
    """Runs a command on the first proteins of the example, and counts those that it wanted profiles for."""
    monkeypatch.chdir(tmp_path)
    for name, text in TABLES.items():
        Path(name).write_text(text)

    def call(count, *command):
        file = fasta({f"p{n}": letters for n, letters in enumerate(list(example.values())[:count])})
        outcome = cli(*command, "--db", database, "--workers", 1, file)
        return outcome, [int(each) for each in re.findall(r"(\d+) proteins: \d+ to search", outcome.err)]

    return call


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_listed_rows(run, job):
    assert run(6, "ppi", "train", "--pairs", "pairs.csv", *MODEL, "-o", "six.model")[0].status == 0
    (among_many, searched), (alone, _) = run(40, *job), run(6, *job)
    assert searched == [6] and among_many.out == alone.out != ""


def test_training(run):
    scores = []
    for count in (40, 6):
        assert run(count, "classify", "train", "--labels", "labels.csv", *MODEL, "-o", "m")[1] == [6]
        scores.append(run(8, "classify", "predict", "--model", "m")[0].out)
    assert scores[0] == scores[1] != ""


def test_site_scores(run):
    rows = "".join(f"p{n},{place},{place % 2}\n" for n in range(6) for place in range(1, 21))
    Path("labels.csv").write_text(f"protein,position,label\n{rows}")
    assert run(6, "classify", "train", "--labels", "labels.csv", "-o", "m")[0].status == 0
    job = ("classify", "predict", "--sites", "sites.csv", "--model", "m")
    (among_many, searched), (alone, _) = run(40, *job), run(6, *job)
    assert searched == [6] and among_many.out == alone.out != ""


def test_a_fault_in_the_labels_is_found_before_the_search(run):
    Path("labels.csv").write_text(TABLES["labels.csv"] + "unknown,1\n")
    outcome, searched = run(6, "classify", "evaluate", "--labels", "labels.csv", "-o", "report")
    assert "1 id has no profile: unknown" in outcome.err and searched == []
