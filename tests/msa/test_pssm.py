"""The builder against PSI-BLAST itself."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import AA, FORMATS, assert_same_profile

from pssmkit import read_profiles
from pssmkit.msa.cells import ABSENT, GAP, X, encode
from pssmkit.msa.pssm import Estimate
from pssmkit.msa.purge import purge
from pssmkit.search import programs

DATA = Path(__file__).parent / "data"


def assert_pairs_match(folder, count):
    alignments = sorted(folder.glob("*.afa.gz"))
    assert len(alignments) == count
    for alignment in alignments:
        matrix = alignment.with_name(alignment.name.replace("afa", "pssm"))
        assert_same_profile(read_profiles(alignment)[0], read_profiles(matrix)[0])


def test_stored_psiblast_matrices_are_reproduced():
    assert_pairs_match(DATA, 3)


def test_all_shared_psiblast_matrices_are_reproduced(shared):
    assert_pairs_match(shared / "alignments", 31)


def test_no_homologue_matrix_is_psiblasts():
    theirs = read_profiles(FORMATS / "blastplus_self_hit_only.pssm")[0]
    for hits in (None, encode(theirs.sequence)[None]):
        assert_same_profile(Estimate(theirs.sequence, hits).profile(theirs.id), theirs)


def random_family(seed, odd_letters, length=90):
    """Rows that descend from each other, some near the purge threshold, with short and long gaps."""
    random = np.random.default_rng(seed)
    rows = [random.choice(list(AA), length)]
    for _ in range(25):
        row = rows[random.integers(len(rows))].copy()
        changed = random.random(length) < random.choice([0, 0.03, 0.06, 0.3, 0.6])
        row[changed] = random.choice(list(AA), changed.sum())
        for start in random.integers(-5, length, random.integers(4)):
            row[max(start, 0) : max(start + random.integers(1, 16), 0)] = "-"
        rows.append(row)
    for row in rows:
        odd = (random.random(length) < 0.03) & (row != "-")
        row[odd] = random.choice(list(odd_letters), odd.sum())
    rows[0][40 : 40 + seed] = "-"
    return "".join(f">s{number}\n{''.join(row)}\n" for number, row in enumerate(rows))


@pytest.mark.skipif(not programs.installed("psiblast"), reason="needs BLAST+")
@pytest.mark.parametrize("odd_letters", ["A", "X", "BZJUO"])
@pytest.mark.parametrize("seed", range(4))
def test_random_alignments_match_the_real_program(tmp_path, seed, odd_letters):
    (tmp_path / "p.afa").write_text(random_family(seed, odd_letters))
    (tmp_path / "subject").write_text(f">subject\n{AA}\n")
    programs.run(
        "psiblast", "-in_msa", "p.afa", "-subject", "subject", "-out_ascii_pssm", "p.pssm", cwd=tmp_path
    )
    assert_same_profile(read_profiles(tmp_path / "p.afa")[0], read_profiles(tmp_path / "p.pssm")[0])


def plain_purge(cells):
    cells = cells.tolist()
    pairs = [(0, later) for later in range(1, len(cells))]
    pairs += [(j, j + d) for d in range(1, len(cells)) for j in range(1, len(cells) - d)]
    for earlier, later in pairs:
        a, b, run = cells[earlier], cells[later], []
        for column in range(len(a) + 1):
            if column < len(a) and (b[column] != ABSENT or (earlier and a[column] != ABSENT)):
                if run or column == 0 or X not in (a[column], b[column]):
                    run.append(column)
                continue
            same = [a[c] == b[c] for c in run if X not in (a[c], b[c])]
            if same and sum(same) / len(same) >= (0.94 if earlier else 1):
                for c in run:
                    b[c] = ABSENT
            run = []
    return [row for row in cells if set(row) != {ABSENT}]


@given(st.integers(0, 10**6), st.sampled_from([3, 20, 150]))
def test_purge_matches_plain_loops(seed, length):
    random = np.random.default_rng(seed)
    cells = np.tile(random.integers(0, 20, length).astype(np.uint8), (12, 1))
    for symbol, share in ((0, 0.03), (X, 0.02), (GAP, 0.005)):
        cells[1:][random.random((11, length)) < share] = symbol
    for row, start in zip(random.integers(1, 12, 10), random.integers(0, length, 10), strict=True):
        cells[row, start : start + 4] = ABSENT
    assert purge(cells).tolist() == plain_purge(cells)


@pytest.mark.parametrize("sequence", ["X", "XXXXXXXX", "UUUU", "W", "A" * 50, "BZJ"])
def test_matrices_without_a_lambda_stay_on_the_blosum_scale(sequence):
    scores = Estimate(sequence).profile().scores
    assert scores.min() >= -6 and scores.max() <= 13
    assert (scores[[letter in "XU" for letter in sequence]] == -1).all()


def test_depth_counts_letters_and_gaps():
    cells = np.array([[ABSENT, *encode("K-EN"), ABSENT], [*encode("S"), *[ABSENT] * 5]], np.uint8)
    profile = Estimate("ARNDCQ", cells).profile()
    assert (profile.hits, profile.depth) == (2, 5 / 6)


@pytest.mark.parametrize("seed", range(3))
def test_purge_of_distant_rows_matches_plain_loops(seed):
    random = np.random.default_rng(seed)
    cells = random.integers(0, 20, (150, 20)).astype(np.uint8)[random.integers(150, size=300)]
    for symbol, share in ((0, 0.02), (X, 0.04), (ABSENT, 0.02)):
        cells[1:][random.random((299, 20)) < share] = symbol
    assert purge(cells).tolist() == plain_purge(cells)
