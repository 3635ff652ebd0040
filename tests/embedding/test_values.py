"""What is computed, against `transformers` run plainly on one protein at a time."""

import numpy as np
import pytest
from embedding.tiny import AMINO_ACIDS, error, plain, proteins, save_tiny_model
from hypothesis import given
from hypothesis import strategies as st

from pssmkit import Profile
from pssmkit.embedding import embed_proteins, embed_residues, find_language_model, score_residues
from pssmkit.embedding.windows import Window, batches_by_length, windows
from pssmkit.options import Compute

ONE = Compute(workers=1)
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def assert_as_transformers(model, sequences, middle, tolerance):
    results = (compute(model, sequences, ONE) for compute in (embed_proteins, embed_residues, score_residues))
    for sequence, pooled, residues, scores in zip(sequences.values(), *results, strict=True):
        layers, log_probabilities = plain(model.name, sequence)
        assert pooled.dtype == residues.dtype == scores.dtype == np.float32
        assert error(pooled[: model.width], layers[-1].mean(0)) < tolerance
        assert error(pooled[model.width :], layers[middle].mean(0)) < tolerance
        assert error(residues, layers[-1]) < max(tolerance, 1e-3)  # held in half precision
        assert error(scores, log_probabilities) < tolerance


@pytest.mark.parametrize("precision", ["native", "float32"])
def test_esm2_equals_transformers(esm2, precision, request):
    if precision == "float32":
        request.getfixturevalue("float32")
    # The first three share a padded batch.
    sequences = {"a": UBIQUITIN, "b": UBIQUITIN[:70], "c": UBIQUITIN[:70] + "XUB"} | proteins(1, 400)
    assert (esm2.width, esm2.layers, len(esm2.revision)) == (320, 6, 40)
    assert_as_transformers(esm2, sequences, 4, 1e-4 if precision == "float32" else 0.04)


def test_esm2_reads_1022_residues_whole_and_more_in_windows(esm2):
    whole, long = proteins(1022, 1023).values()
    found = list(embed_residues(esm2, {"whole": whole, "long": long}, ONE))
    assert error(found[0], plain(esm2.name, whole)[0][-1]) < 0.04
    halves = plain(esm2.name, long[:575])[0][-1][:511], plain(esm2.name, long[447:])[0][-1][64:]
    assert error(found[1], np.vstack(halves)) < 0.04


def test_scores_have_our_column_order(esm2):
    (scores,) = score_residues(esm2, {"ubiquitin": UBIQUITIN}, ONE)
    likeliest = [AMINO_ACIDS[column] for column in scores.argmax(1)]
    assert np.mean(np.array(likeliest) == list(UBIQUITIN)) > 0.8


@pytest.mark.parametrize("precision", ["native", "float32"])
@pytest.mark.parametrize(
    ("kind", "settings"), [("esm", {"position_embedding_type": "absolute"}), ("bert", {}), ("esmc", {})]
)
def test_other_architectures_equal_transformers(extra, tmp_path, kind, settings, precision, request):
    if precision == "float32":
        request.getfixturevalue("float32")
    model = find_language_model(save_tiny_model(tmp_path / kind, kind, **settings))
    assert_as_transformers(model, proteins(60, 55, 7), 2, 1e-4 if precision == "float32" else 0.05)


@pytest.mark.parametrize("offset", [0, 200, -200])
def test_attention_survives_scores_whose_exponentials_are_out_of_range(extra, offset):
    import torch

    from pssmkit.embedding.hardware import _attention_in_blocks

    query, key, value = torch.randn(3, 2, 4, 300, 8, generator=torch.Generator().manual_seed(0)).bfloat16()
    query[..., 0], key[..., 0] = offset, 2
    mask = torch.arange(300) < torch.tensor([[300], [150]])
    scores = (query.double() @ key.double().mT / 2).masked_fill(~mask[:, None, None], -np.inf)
    expected = (scores.softmax(-1) @ value.double()).transpose(1, 2)
    found, _ = _attention_in_blocks(None, query, key, value, mask, scaling=0.5)
    assert error(found.double().numpy(), expected.numpy()) < 0.02


def test_long_proteins_take_each_residue_from_one_window(tiny, float32):
    (sequence,) = proteins(150).values()
    parts = [(0, 55, slice(0, 51)), (47, 102, slice(4, 51)), (94, 150, slice(4, 56))]
    layers = [np.array(plain(tiny.name, sequence[start:end])[0])[:, kept] for start, end, kept in parts]
    expected = np.concatenate(layers, axis=1)
    assert error(next(embed_residues(tiny, {"p": sequence}, ONE)), expected[-1]) < 1e-3
    assert error(embed_proteins(tiny, {"p": sequence}, ONE)[0], expected[[-1, 2]].mean(1).ravel()) < 1e-4


def test_profiles_keep_their_order_and_duplicates(tiny, computed):
    short, long = proteins(10, 50).values()
    sequences = [short, long, short.lower()]
    profiles = [Profile(np.zeros((len(s), 20)), id=f"p{n}", sequence=s) for n, s in enumerate(sequences)]
    vectors = embed_proteins(tiny, profiles, ONE)
    assert sorted(computed) == sorted([short, long])
    assert np.array_equal(vectors[[0, 2, 1]], embed_proteins(tiny, {"a": short, "b": short, "c": long}, ONE))
    assert embed_proteins(tiny, [], ONE).shape == (0, 64)


def test_letters_that_the_model_lacks_are_read_as_x(tiny, float32):
    odd, replaced = embed_residues(tiny, {"odd": "MKJ*LA", "replaced": "MKXXLA"}, ONE)
    assert error(odd, replaced) < 1e-3


def test_windows_are_those_of_stored_models():
    assert windows(2500, 1022) == [
        Window(slice(0, 918), slice(0, 854)),
        Window(slice(790, 1709), slice(854, 1645)),
        Window(slice(1581, 2500), slice(1645, 2500)),
    ]


@given(st.integers(1, 40_000), st.sampled_from([60, 508, 1022]))
def test_windows_keep_every_residue_once_and_away_from_a_cut(length, longest):
    found = windows(length, longest)
    assert [residue for _, kept in found for residue in range(length)[kept]] == list(range(length))
    for read, kept in found:
        assert read.stop - read.start <= longest
        assert kept.start == read.start == 0 or kept.start - read.start >= longest / 16
        assert kept.stop == read.stop == length or read.stop - kept.stop >= longest / 16


@given(st.lists(st.integers(1, 1500), max_size=200))
def test_batches_hold_each_sequence_once_in_bounded_memory(lengths):
    batches = batches_by_length(lengths, 1024)
    assert sorted(position for batch in batches for position in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[p] for p in batch) <= 1024 for batch in batches)
