import math

import pytest
from classify.synthetic import families

import pssmkit
from pssmkit.core.alphabet import AMINO_ACIDS, BACKGROUND
from pssmkit.descriptors.mutations import _MAIN as CHEMISTRY
from pssmkit.msa.tables import RATIOS


def test_mutation_summary_matches_plain_loops():
    profile = families(1)[0][0].cut(1, 3)
    found = pssmkit.extract([profile], "mutation_summary")
    assert len(found) == 3 * 19
    for mutation, values in zip(found.keys["mutation"], found.values, strict=True):
        row = profile.scores[int(mutation[1:-1]) - 1].tolist()
        w, m = AMINO_ACIDS.index(mutation[0]), AMINO_ACIDS.index(mutation[-1])
        odds = [BACKGROUND[j] * 2 ** (row[j] / 2) for j in range(20)]
        q = [each / sum(odds) for each in odds]
        fits = [q[m], q[w], *(sum(q[j] ** power * RATIOS[j, m] for j in range(20)) for power in (1, 0.5))]
        gaps = [CHEMISTRY[m, k] - sum(q[j] * CHEMISTRY[j, k] for j in range(20)) for k in range(3)]
        expected = [row[m], row[w], row[m] - row[w], sum(row) / 20, math.log2(RATIOS[w, m])]
        expected += [-sum(x * math.log2(x) for x in q), *(math.log(x + 0.01) for x in fits)]
        expected += [*gaps, *map(abs, gaps), *(CHEMISTRY[m, k] - CHEMISTRY[w, k] for k in range(3))]
        seen = [j for j in range(20) if q[j] >= 0.005 or j == w]
        expected += [math.log(len(seen)), max(math.log2(RATIOS[j, m]) for j in seen)]
        expected += [CHEMISTRY[m, k] - max(CHEMISTRY[seen, k]) for k in range(2)]
        expected += [min(CHEMISTRY[seen, k]) - CHEMISTRY[m, k] for k in range(2)]
        assert values == pytest.approx(expected)
