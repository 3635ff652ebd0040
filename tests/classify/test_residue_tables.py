"""--table with a row for each residue."""

import numpy as np
import pandas as pd
import pytest
from classify.synthetic import families

import pssmkit
from pssmkit.formats.tables import read_feature_table
from pssmkit.learn import classify, train

PROFILES, CLASSES = families(40, bias=1.0, length=20)


def arrays(seed=0):
    random = np.random.default_rng(seed)
    return {p.id: random.normal(size=(len(p), 3)).astype(np.float32) for p in reversed(PROFILES)}


def long_form(by_id):
    rows = [(id, k, *map(float, row)) for id, array in by_id.items() for k, row in enumerate(array, 1)]
    return pd.DataFrame(rows, columns=["id", "position", "x", "y", "z"])


@pytest.mark.parametrize("form", ["mapping", "batches of one", "npz", "frame", "indexed frame", "csv"])
def test_every_form_gives_the_same_rows(form, tmp_path):
    given = arrays()
    frame = long_form(given)
    np.savez(tmp_path / "t.npz", **given)
    frame.sort_values("position", kind="stable").to_csv(tmp_path / "t.csv", index=False)
    source = {
        "mapping": given,
        "batches of one": {id: array[None] for id, array in given.items()},
        "frame": frame[["x", "id", "y", "position", "z"]],
        "indexed frame": frame.set_index(["id", "position"]),
    }.get(form, tmp_path / f"t.{form}")
    table = read_feature_table(source, PROFILES)
    assert table.keys == frame[["id", "position"]].to_dict("list")
    assert np.array_equal(table.values, frame[["x", "y", "z"]])
    assert (table.values.dtype == np.float32) == (form in ("mapping", "batches of one", "npz"))


@pytest.mark.parametrize("extension", ["tsv", "csv.gz", "parquet", "npz"])
def test_our_own_tables_are_read_back(extension, tmp_path):
    written = pssmkit.extract(PROFILES[:3], "smoothed_pssm")
    pssmkit.write_features(written, tmp_path / f"t.{extension}")
    table = read_feature_table(tmp_path / f"t.{extension}", PROFILES)
    assert (table.keys, table.columns) == (written.keys, written.columns)
    assert np.array_equal(table.values, written.values)


def test_a_proteins_number_may_be_called_position():
    table = read_feature_table({"id": ["a", "b"], "position": [7, 9]})
    assert (table.keys, table.values.tolist()) == ({"id": ["a", "b"]}, [[7], [9]])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"a": np.ones((3, 2)), "b": np.ones((2, 3))}, "b has 3 columns, but a has 2"),
        ({"a": np.ones((3, 2)), "b": np.ones(2)}, r"b is an array .* \(2,\)"),
        ({"a": np.ones((3, 2)), "b": np.full((1, 2), np.inf)}, "b has an infinite value"),
        ({"id": ["a", "a"], "position": [1, 3], "x": [0, 0]}, "a has no row for position 2"),
        ({"id": ["a", "a"], "position": [0, 1], "x": [0, 0]}, "a has a row for position 0"),
        ({"id": ["a", "a"], "position": [1, 1], "x": [0, 0]}, "a has more than one row for position 1"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(pssmkit.PssmkitError, match=message):
        read_feature_table(source)


def test_residues_are_learnt_and_predicted_from_their_own_rows(tmp_path):
    def labels_of(by_id):
        return {p.id: "".join(str(int(x > 0)) for x in by_id[p.id][:, 1]) for p in PROFILES}

    np.savez(tmp_path / "t.npz", **arrays())
    options = {"descriptors": "none", "table": tmp_path / "t.npz", "workers": 1}
    evaluation = classify.evaluate(
        PROFILES, labels_of(arrays()), split="random", folds=2, baselines="quick", **options
    )
    held_out = pd.DataFrame(evaluation["random"].table())
    assert (held_out.label == held_out.predicted).mean() > 0.9
    model = classify.train(PROFILES, labels_of(arrays()), **options)
    predicted = model.predict(PROFILES, table=arrays(1)).predicted
    assert (predicted.astype(str) == list("".join(labels_of(arrays(1)).values()))).mean() > 0.9
    with pytest.raises(pssmkit.PssmkitError, match="start and end tokens"):
        model.predict(PROFILES, table={id: np.r_[a, a[:2]] for id, a in arrays().items()})


def test_a_protein_gets_the_mean_of_its_rows():
    given = {id: array + int(CLASSES[id]) for id, array in arrays().items()}
    means = {id: array.mean(axis=0) for id, array in given.items()}
    model = classify.train(PROFILES, CLASSES, descriptors="none", table=given, workers=1)
    first, second = (model.predict(PROFILES, table=t) for t in (given, means))
    assert first.score.to_numpy() == pytest.approx(second.score.to_numpy())
    assert first.predicted.astype(str).tolist() == list(CLASSES.values())


def test_so_does_each_protein_of_a_pair():
    given = arrays()
    means = {id: array.mean(axis=0) for id, array in given.items()}
    pairs = [(a, b, int(CLASSES[a] == CLASSES[b])) for a in PROFILES.ids[:6] for b in PROFILES.ids[6:]]
    model = train(PROFILES, pairs, descriptors="none", table=given, classifier="logistic", workers=1)
    first, second = (
        model.predict(PROFILES, [pair[:2] for pair in pairs], table=t).score for t in (given, means)
    )
    assert first.std() > 0 and first.to_numpy() == pytest.approx(second.to_numpy())
