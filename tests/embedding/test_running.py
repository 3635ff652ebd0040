"""The cache, resuming, workers and clusters."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from embedding.tiny import error, proteins, save_tiny_model

from pssmkit.embedding import embed_proteins, embed_residues, find_language_model
from pssmkit.options import Compute
from pssmkit.runtime.progress import showing

ONE = Compute(workers=1)
MANY = proteins(*range(20, 130))


def test_an_interrupted_run_resumes(tiny, computed):
    done = []

    @contextmanager
    def interrupting(description, total):
        def advance(steps):
            done.append(steps)
            if len(done) == 3:
                raise KeyboardInterrupt

        assert total == len(MANY)
        yield advance

    with showing(interrupting), pytest.raises(KeyboardInterrupt):
        embed_proteins(tiny, MANY, ONE)
    assert 0 < len(computed) == sum(done) < len(MANY)
    first = embed_proteins(tiny, MANY, ONE)
    assert np.array_equal(first, embed_proteins(tiny, MANY, ONE))
    assert sorted(computed) == sorted(MANY.values())


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-8], lambda data: bytes(len(data))])
def test_a_damaged_file_is_computed_again(tiny, cache, computed, damage):
    first = embed_proteins(tiny, proteins(30), ONE)
    (file,) = cache.glob("embeddings/*/*/*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert np.array_equal(embed_proteins(tiny, proteins(30), ONE), first)
    assert len(computed) == 2


def test_a_cached_run_needs_neither_torch_nor_a_network(esm2, tmp_path):
    expected = embed_proteins(find_language_model(esm2.name), proteins(30), ONE)
    script = f"""
import sys, numpy
def forbid(event, details):
    assert event not in ("socket.connect", "socket.getaddrinfo"), details
sys.addaudithook(forbid)
from pssmkit.embedding import embed_proteins, find_language_model
for revision in (None, {esm2.revision!r}):
    numpy.save(sys.argv[1], embed_proteins(find_language_model({esm2.name!r}, revision), {proteins(30)!r}))
assert not {{"torch", "transformers"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "again.npy"], check=True)
    assert np.array_equal(np.load(tmp_path / "again.npy"), expected)


def test_a_copy_is_the_same_model_and_shares_its_cache(esm2, tmp_path, computed):
    from pssmkit.embedding.models import folder_of

    copy = find_language_model(shutil.copytree(folder_of(esm2), tmp_path / "copy"))
    assert copy == esm2 and copy.name == str(tmp_path / "copy")
    assert np.array_equal(embed_proteins(esm2, proteins(30), ONE), embed_proteins(copy, proteins(30), ONE))
    assert len(computed) == 1


@pytest.mark.parametrize("change", [{"seed": 1}, {"layer_norm_eps": 0.5}])
def test_other_weights_or_settings_in_the_same_folder_are_another_model(extra, tmp_path, change):
    before = find_language_model(save_tiny_model(tmp_path / "model"))
    old = embed_proteins(before, proteins(30), ONE)
    after = find_language_model(save_tiny_model(tmp_path / "model", **change))
    assert after != before and after.revision != before.revision
    assert error(embed_proteins(after, proteins(30), ONE), old) > 0.1


def test_threads_give_what_one_core_does(tiny, cache):
    import torch

    threads = torch.get_num_threads()
    expected = np.vstack(list(embed_residues(tiny, MANY, ONE)))
    shutil.rmtree(cache)
    assert error(np.vstack(list(embed_residues(tiny, MANY, Compute(workers=3)))), expected) < 1e-3
    assert torch.get_num_threads() == threads


def test_a_cluster_gives_what_one_core_does_without_sharing_the_cache(tiny, cache, tmp_path, computed):
    distributed = pytest.importorskip("distributed")
    expected = embed_proteins(tiny, MANY, ONE)
    shutil.rmtree(cache)
    computed.clear()
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with distributed.Client(**options, env={"PSSMKIT_CACHE": str(tmp_path / "theirs")}) as client:
        found = embed_proteins(tiny, MANY, Compute(scheduler=client))
    assert error(found, expected) < 1e-3
    assert not computed and (tmp_path / "theirs").is_dir()
