"""What a result's columns and files mean."""

from collections.abc import Mapping
from typing import Any

from pssmkit.learn.flags import MEANINGS, THINNED
from pssmkit.search.summary import SHALLOW
from pssmkit.web.results.tables import Excerpt

_FLAGS = {**MEANINGS, THINNED: "the model was fitted to a sample of its training rows"}
_ANY = {
    "position": "The residue's place in the protein, counted from 1.",
    "mutation": "The protein's own residue, its position, and the new one.",
    "known": "Whether the protein was in training. If so, its result is no test of the model.",
    "flags": "What makes the row less sure, or none.",
    "length": "The number of residues.",
    "hits": "The number of homologues found.",
    "depth": "How many of them cover the average position.",
    "status": f"ok; shallow, with a depth under {SHALLOW}; no_hits, so that the profile comes from the sequence "
    "alone; or unknown, for a profile that was not built here.",
}
_PAIRS = {
    "score": "The probability that the two interact, from 0 to 1, if interactions are as common as in training.",
    "predicted": "1: they interact (a score above 0.5). 0: they do not.",
    "basis": "network: both proteins were in training, so their known partners count. mixed: one was. "
    "profiles: neither was, which is the least sure.",
    "known": "Whether this pair was in training: no, or as positive, negative, both, or a drawn negative (sampled).",
}
_NUMBERS = {
    "predicted": "The predicted number, in the units of the training labels.",
    "lower": "The lower end of an interval that should hold the true number nine times in ten.",
    "upper": "Its upper end.",
}
FILES = {
    "report.html": "Report",
    "metrics.json": "Figures (JSON)",
    "predictions.tsv": "Held-out predictions",
    "predictions-protein.tsv": "Predictions for unseen proteins",
    "predictions-cluster.tsv": "Predictions for new families",
    "comparison.tsv": "Ranking",
    "summary.tsv": "Hits and depths",
    "pssms.zip": "ASCII PSSMs (zip)",
    "predictions.csv": "Predictions (CSV)",
}


def file_title(path: str) -> str:
    name = path.rpartition("/")[2]
    stem, _, extension = name.partition(".")
    if name.endswith(".pssm"):
        return "ASCII PSSM"
    return FILES.get(name) or f"{'Picture' if stem == 'profile' else 'Table'} ({extension.upper()})"


def column_key(table: Excerpt, model: Mapping[str, Any]) -> dict[str, str]:
    """Of the columns that need it, and of the flags in sight."""
    columns, task = table.header, model.get("task")
    flags = [row[columns.index("flags")] for row in table.cells] if "flags" in columns else []
    own = _PAIRS if "basis" in columns else _NUMBERS if task == "regress" else _classes(columns, model)
    key = {name: meaning for name in columns if (meaning := own.get(name) or _ANY.get(name))}
    seen = [flag for flag in _FLAGS if any(flag in cell.split(";") for cell in flags)]
    return key | {flag: f"Flag: {_FLAGS[flag].partition(';')[0]}." for flag in seen}


def _classes(columns: list[str], model: Mapping[str, Any]) -> dict[str, str]:
    classes = model.get("classes", [])
    key = {
        "predicted": "The class that the model decides on.",
        "score": "The probability of the predicted class.",
    }
    if len(classes) == 2:
        key["score"] = f"The probability of the class “{classes[1]}”. A low score stands for “{classes[0]}”."
    for name in classes:
        key[f"score.{name}"] = f"The probability of “{name}”."
        key[f"predicted.{name}"] = f"1 if the model decides that “{name}” applies, 0 if not."
    return key if classes else {}
