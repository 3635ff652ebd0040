"""What a report calls things, and what those words mean."""

from typing import Any

from pssmkit.learn.metrics import MEASURES, Metrics

_TITLES = {
    "cluster": "New families",
    "protein": "Unseen proteins",
    "position": "Unseen positions",
    "random": "Random split",
    "given": "Given split",
    "C1": "C1: both proteins seen",
    "C2": "C2: one seen",
    "C3": "C3: neither seen",
    "table_alone": "Your table alone",
}
SPLIT_ORDER = ("cluster", "protein", "position", "random", "given")
"""The hardest question comes first."""
BASELINES = {
    "sequence_alone": "the same model without the search, on each residue's row of BLOSUM62",
    "profiles_alone": "the same model without your table or the embedding",
    "table_alone": "the same model on your table only",
    "embedding_alone": "the same model on the language model's embedding only",
    "label_counting": "no sequence at all, only how often each protein was positive in training",
    "swapped_columns": "the model, asked about (B, A) in place of (A, B)",
    "commonest_class": "one answer for every row",
    "training_mean": "the mean of the training labels for every row",
    "protein_length": "a model of the protein's length only",
}


def heading(name: str) -> str:
    return _TITLES.get(name) or (name[:1].upper() + name[1:]).replace("_", " ")


def figure(metrics: Metrics, name: str) -> str:
    if (value := metrics[name]) is None:
        return "n/a"
    if MEASURES[name].percentage:
        return f"{value:.2%}"
    return (
        f"{value:z.3f}" if 0.01 <= abs(value) < 1000 or not MEASURES[name].lower_is_better else f"{value:.3g}"
    )


def plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} = {plain(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return "; ".join(map(plain, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"
    return "none" if value is None else str(value)
