"""Reading the parts of older model files as today's."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

Make = Callable[..., Any]
"""Makes a part from its stored name and its fields."""

_RENAMED = {"prints": "fingerprints", "looks": "directions", "emphasis": "rule", "predictor": "blend"}


def from_format_1(name: str, content: dict[str, Any], make: Make) -> Any:
    """``content`` has the part's fields, with any parts among them already made."""
    fields = {_RENAMED.get(key, key): value for key, value in content.items()}
    if name == "classify.network":
        return make("classifier", scaler=fields.pop("scaler"), rule=make("network", **fields))
    if name == "classify.votes":
        counts = fields.pop("counts")
        fields["ballots"] = np.column_stack(
            [counts[:, 1:] if counts.shape[1] == 2 else counts, counts.sum(axis=1)]
        )
    if name == "ppi.stacked":
        source = {key: fields.pop(key) for key in ("space", "directions", "nearest", "maps")}
        fields["sources"] = [make("ppi.source", start=0, **source)]
    if name == "classify.model":
        fields["recipe"] = replace(fields["recipe"], window=fields.pop("window"))
        fields["unit"] = "residue" if fields.pop("per_residue") else "protein"
        fields["target"] = make("target.classes", classes=fields.pop("classes"))
    return make(name, **fields)
