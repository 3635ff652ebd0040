"""One small made-up job for each kind of row and target, whose labels have a known cause."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from classify.synthetic import families
from learn.networks import pairs, proteins

from pssmkit import ProfileSet, learn
from pssmkit.core.alphabet import AMINO_ACIDS

GREASY = "AVILMFWC"


class Job(NamedTuple):
    task: Any
    profiles: ProfileSet
    table: pd.DataFrame
    options: dict

    @property
    def keys(self):
        return [name for name in self.table if name != "label"]

    def evaluate(self, table=None, **options):
        table = self.table if table is None else table
        return self.task.evaluate(self.profiles, table, workers=1, **self.options | options)

    def train(self, table=None, **options):
        table = self.table if table is None else table
        return self.task.train(self.profiles, table, workers=1, **self.options | options)

    def predict(self, model, rows):
        if self.task is learn:
            return model.predict(self.profiles, rows[self.keys])
        if len(self.keys) > 1:
            return model.predict(self.profiles, sites=rows[self.keys])
        return model.predict(self.profiles[rows.protein.tolist()])


def _share(profile, letters):
    return sum(map(profile.sequence.count, letters)) / len(profile)


def _proteins(label):
    profiles, _ = families(45, 2, classes=3, bias=3)
    return profiles, pd.DataFrame([(p.id, label(p)) for p in profiles], columns=["protein", "label"])


def _residues(label):
    profiles, _ = families(12, bias=1, length=40)
    rows = [(p.id, i + 1, label(p.sequence[i - 1])) for p in profiles for i in range(1, len(p))]
    return profiles, pd.DataFrame(rows, columns=["protein", "position", "label"])


def _variants(label, count=1):
    profiles, _ = families(count, bias=1, length=50 // count)
    rows = [
        (p.id, f"{old}{i}{new}", label(old, new))
        for p in profiles
        for i, old in enumerate(p.sequence, 1)
        for new in AMINO_ACIDS[i % 3 :: 3]
        if new != old
    ]
    return profiles, pd.DataFrame(rows, columns=["protein", "mutation", "label"])


def _places(profile):
    shares = {
        "nucleus": _share(profile, "ARN"),
        "membrane": _share(profile, "DCQ"),
        "wall": _share(profile, "EGH"),
    }
    return ";".join(name for name, share in shares.items() if share > 0.17 or share == max(shares.values()))


@cache
def job(name):
    noise = np.random.default_rng(0).normal
    task, (profiles, table), options = {
        "pairs": lambda: (learn, (proteins(), pairs(60, 400)), {}),
        "positive pairs": lambda: (learn, (proteins(), pairs(60, 400).query("label == 1")), {}),
        "protein classes": lambda: (learn.classify, _proteins(lambda p: int(_share(p, "ARN") > 0.22)), {}),
        "protein labels": lambda: (learn.classify, _proteins(_places), {"multi_label": True}),
        "protein numbers": lambda: (learn.regress, _proteins(lambda p: 100 * _share(p, "ARN") + noise()), {}),
        "residue classes": lambda: (learn.classify, _residues(lambda before: int(before in GREASY)), {}),
        "residue numbers": lambda: (
            learn.regress,
            _residues(lambda before: 3 * (before in GREASY) + noise()),
            {},
        ),
        "variant classes": lambda: (learn.classify, _variants(lambda old, new: int(new in GREASY)), {}),
        "variant numbers": lambda: (
            learn.regress,
            _variants(lambda old, new: 3 * ((old in GREASY) == (new in GREASY)) + noise() / 2),
            {},
        ),
    }[name]()
    return Job(task, profiles, table.reset_index(drop=True), options)
