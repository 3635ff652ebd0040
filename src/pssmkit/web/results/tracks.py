"""One protein's residue scores, laid out along its sequence."""

import re
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple


class Residue(NamedTuple):
    position: int
    letter: str
    value: float | None
    height: float
    """From 0 to 1."""
    called: bool


@dataclass(frozen=True)
class Track:
    column: str
    residues: list[Residue]
    low: float
    high: float


def drawable(columns: list[str]) -> list[str]:
    """The columns that a track can show."""
    if "position" not in columns and "mutation" not in columns:
        return []
    per_class = [name for name in columns if name.startswith("score.")]
    return per_class or ["score" if "score" in columns else "predicted"]


def track(rows: list[dict[str, str]], sequence: str, column: str, positive: str | None) -> Track:
    """The variants of one position give their mean. ``positive`` is the class that the column is about."""
    values, called = defaultdict(list), set()
    for row in rows:
        position = int(row.get("position") or re.sub(r"\D", "", row["mutation"]))
        values[position].append(float(row[column]))
        decided = row.get("predicted") == positive or row.get(f"predicted.{positive}") == "1"
        if positive is not None and "position" in row and decided:
            called.add(position)
    means = {position: fmean(each) for position, each in values.items()}
    low, high = (min([0, *means.values()]), max([0, *means.values()])) if column == "predicted" else (0, 1)
    residues = [
        Residue(at, letter, means.get(at), (means.get(at, low) - low) / (high - low or 1), at in called)
        for at, letter in enumerate(sequence.ljust(max(means, default=0), "?"), 1)
    ]
    return Track(column, residues, low, high)
