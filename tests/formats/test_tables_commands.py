"""Data sets as papers ship them run through to an evaluation with one command."""

import numpy as np
import pandas as pd
import pytest

RANDOM = np.random.default_rng(0)
LETTERS = ["".join(RANDOM.choice(list("ACDEFGHIKLMNPQRSTVWY"), 40)) + "K" for _ in range(16)]
ROWS = [(f"p{k}", letters, k % 2) for k, letters in enumerate(LETTERS)]
LYSINES = sum(letters.count("K") for letters in LETTERS)


def each(layout, rows=ROWS):
    return "".join(
        layout.format(id=id, letters=letters, y=y, marks="0" * 40 + "1") for id, letters, y in rows
    )


@pytest.mark.parametrize(
    ("files", "options", "rows", "positives"),
    [
        ({"a.csv": "gene,toxic,sequence\n" + each("{id},{y},{letters}\n")}, [], 16, 8),
        ({"a.fasta": each(">{id}|{y}\n--{letters}\n")}, [], 16, 8),
        ({"a.fasta": each(">{id}\n{letters}\n{marks}\n")}, [], 16 * 41, 16),
        (
            {
                "a.fasta": each(">{id}\n{letters}\n", ROWS[:8]),
                "no.fasta": each(">{id}\n{letters}\n", ROWS[8:]),
            },
            ["--negatives", "no.fasta"],
            16,
            8,
        ),
        ({"a.tsv": "id\tsequence\tsites\n" + each("{id}\t{letters}\tK41\n")}, ["--other-sites"], LYSINES, 16),
    ],
    ids=["table", "headers", "three lines", "two files", "positive sites"],
)
def test_input_serves_as_the_labels(cli, tmp_path, monkeypatch, files, options, rows, positives):
    monkeypatch.chdir(tmp_path)
    for name, text in {**files, "db.fasta": each(">{id}\n{letters}\n")}.items():
        (tmp_path / name).write_text(text)
    search = ["--db", "db.fasta", "--engine", "hmmer", "--workers", 1]
    model = ["--split", "random", "--folds", 2, "--classifier", "logistic"]
    outcome = cli("classify", "evaluate", next(iter(files)), *options, *search, *model, "-o", "out")
    assert outcome.status == 0, outcome.err
    predictions = pd.read_table("out/predictions.tsv")
    assert (len(predictions), predictions.label.sum()) == (rows, positives)
    assert f"{positives} labelled 1" in (tmp_path / "out" / "report.html").read_text()
