"""Tests skip without the esm extra, and those of the real ESM-2 without a network."""

from importlib.util import find_spec

import pytest
from embedding.tiny import save_tiny_model

from pssmkit.core.errors import ProgramError
from pssmkit.embedding import find_language_model


@pytest.fixture(scope="session")
def extra():
    if not (find_spec("torch") and find_spec("transformers")):
        pytest.skip('needs the esm extra: pip install ".[esm]"')


@pytest.fixture(scope="session")
def esm2(extra, _private_cache):
    """The smallest real ESM-2."""
    try:
        return find_language_model("facebook/esm2_t6_8M_UR50D")
    except ProgramError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def tiny(extra, _private_cache, tmp_path_factory):
    """A model with random weights that reads 60 residues at once."""
    return find_language_model(save_tiny_model(tmp_path_factory.mktemp("tiny")))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PSSMKIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def float32(extra, monkeypatch):
    """Compute as a processor without bfloat16 does."""
    from pssmkit.embedding import hardware, network

    monkeypatch.setattr(hardware, "has_bfloat16", lambda device: False)
    network._loaded.cache_clear()
    yield
    network._loaded.cache_clear()


@pytest.fixture
def computed(extra, monkeypatch):
    """The sequences that reach the network."""
    from pssmkit.embedding import network

    seen, run = [], network.run

    def recording(model, sequences, output):
        seen.extend(sequences)
        return run(model, sequences, output)

    monkeypatch.setattr(network, "run", recording)
    return seen
