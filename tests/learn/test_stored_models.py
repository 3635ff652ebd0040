"""Models of format 2, with what they predicted. Never write these files again: users keep models like them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from learn.networks import proteins

import pssmkit
from pssmkit.learn import load_model

STORED = Path(__file__).parent / "models"


@pytest.mark.parametrize("name", ["variants", "labels", "residues", "pairs"])
def test_models_of_format_2_still_predict_the_same(name):
    model, expected = (
        load_model(STORED / f"format2-{name}.model"),
        pd.read_table(STORED / f"format2-{name}.tsv"),
    )
    new = pssmkit.read_profiles(STORED.parents[1] / "classify/models/new.profiles")[:2]
    if name == "pairs":
        table = pd.DataFrame(np.eye(3)[np.arange(60) % 3] + np.arange(60)[:, None] / 100, proteins().ids)
        found = model.predict(proteins(), expected[["protein_a", "protein_b"]], table=table)
    else:
        found = model.predict(new if name == "labels" else [each.cut(1, 6, each.id) for each in new])
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_like=True, atol=1e-4)
