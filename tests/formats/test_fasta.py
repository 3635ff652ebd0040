import textwrap

import numpy as np
import pytest

from pssmkit import PssmkitError
from pssmkit.formats.document import Document
from pssmkit.formats.fasta import parse_records
from pssmkit.runtime.problems import Problems


def text_of(alphabet, length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list(alphabet), length))


def protein(length, seed=0):
    return text_of("ARNDCQEGHILKMFPSTWYV", length, seed)


def parsed(text, problems=None):
    return parse_records(Document("x.fasta", text.encode()), problems)


@pytest.mark.parametrize("alphabet", ["01", "+-", "HEC", "HGIEBTSC", "iMo", "-b", "NY", "01-"])
@pytest.mark.parametrize("width", [1000, 60])
def test_a_line_of_labels_is_not_residues(alphabet, width):
    given = [(protein(n, n), text_of(alphabet, n, n)) for n in (40, 120, 75, 180)]

    def wrap(text):
        return "\n".join(text[at : at + width] for at in range(0, len(text), width))

    text = "".join(f">p{k}\n{wrap(residues)}\n{wrap(labels)}\n" for k, (residues, labels) in enumerate(given))
    assert [(record.sequence, record.residue_labels) for record in parsed(text)] == given


def test_labels_may_be_separated_or_followed_by_other_tracks():
    for tail in ("0,1,1,0", "0 1 1 0", "0110\n0100"):
        (record,) = parsed(f">a\nMKVL\n{tail}\n")
        assert (record.sequence, record.residue_labels) == ("MKVL", "0110")


def test_a_line_of_labels_of_another_length_is_refused():
    text = "".join(f">p{n}\n{protein(30, n)}\n{text_of('HEC', 30 - n // 2)}\n" for n in range(3))
    with pytest.raises(PssmkitError, match="p2 has 30 residues, but 29"):
        parsed(text)


@pytest.mark.parametrize(
    "sequences", [[protein(120, seed) for seed in range(5)], [protein(60) + "Q" * 60], [protein(180)]]
)
def test_full_wrapped_lines_are_residues(sequences):
    text = "".join(f">p{k}\n{textwrap.fill(letters, 60)}\n" for k, letters in enumerate(sequences))
    assert [(record.sequence, record.residue_labels) for record in parsed(text)] == [
        (letters, None) for letters in sequences
    ]


def test_padding_is_no_residue_and_the_centre_is_kept():
    windows = parsed(">a\n--MSAKL\n0001000\n>b\nAKLSE--\n0001000\n>c\nMKLSEVV\n0001000\n")
    assert [(w.sequence, w.padding) for w in windows] == [("MSAKL", 2), ("AKLSE", 0), ("MKLSEVV", 0)]
    for window in windows:
        assert window.sequence[window.centre - 1] == "S"
        assert window.residue_labels.index("1") == window.centre - 1


@pytest.mark.parametrize(
    "text",
    [">a\nMKVL.\n", ">a\nmkvl*\n\0", ">a\n1 mk vl\n", ">P1;a\nkinase\nMKVL*\n", ">a\nMKVL\n[success]\n"],
)
def test_dialects(text):
    assert [record.sequence for record in parsed(text)] == ["MKVL"]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (">bad\nSequence unavailable", "in place of residues"),
        (">bad\nNo sequence available", "in place of residues"),
        (">bad\nnan", "in place of residues"),
        (">bad mol:na length:5\nGATXC", "mol:na"),
        (">bad\n" + "ACGT" * 10 + "RY", "DNA"),
        (">bad\nMK*VL", "a stop"),
        (">bad\nMK.VL.", "a stop"),
        (">bad\nMet-Lys-Val", "three-letter"),
        (">bad\n---", "no residues"),
    ],
)
def test_a_record_that_is_no_protein_stops_or_is_skipped(record, cause):
    text = f">a\nMKV\n{record}\n>b\nMKL\n"
    with pytest.raises(PssmkitError, match=f"bad.*{cause}.*--on-error skip"):
        parsed(text, Problems())
    problems = Problems("skip")
    assert [record.id for record in parsed(text, problems)] == ["a", "b"]
    assert len(problems.messages) == 1
