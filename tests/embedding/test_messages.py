"""Each bad input gets one message that names its cause."""

import json
import socket
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from embedding.tiny import proteins, save_tiny_model

from pssmkit import Profile
from pssmkit.core.errors import InputError, ProgramError
from pssmkit.embedding import LanguageModel, embed_proteins, find_language_model, score_residues
from pssmkit.embedding.models import POOLING

ABSENT = LanguageModel("lab/model", "0" * 40, POOLING, 8, 3, "fingerprint")


@contextmanager
def refused(words, kind=InputError):
    with pytest.raises(kind, match=words) as caught:
        yield
    assert caught.value.field == "embedding" and "\n" not in str(caught.value)


@pytest.fixture
def hub_at(extra, tmp_path, monkeypatch):
    """Point an empty Hugging Face cache at a local port."""
    from huggingface_hub import constants

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    return lambda port: monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{port}")


@pytest.fixture
def folder(extra, tmp_path):
    return save_tiny_model(tmp_path / "model")


def edit_config(folder, **changes):
    (folder / "config.json").write_text(
        json.dumps(json.loads((folder / "config.json").read_text()) | changes)
    )


def test_without_the_extra(monkeypatch, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    for module in ("torch", "transformers", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, module, None)
    for name in ("lab/model", tmp_path):
        with refused(r"pip install .*\[esm\]", ProgramError):
            find_language_model(name)
    with refused(r"pip install .*\[esm\]", ProgramError):
        embed_proteins(ABSENT, proteins(10))


def test_profiles_without_sequences():
    profiles = [Profile(np.zeros((2, 20)), id="named", sequence="MK"), Profile(np.zeros((2, 20)), id="bare")]
    with refused("1 profile came without one: bare. .*--sequences FASTA"):
        score_residues(ABSENT, profiles)


def test_a_pooling_from_a_later_release():
    with refused("cannot compute the embedding 'attention'"):
        embed_proteins(replace(ABSENT, pooling="attention"), proteins(10))


@pytest.mark.parametrize(
    "name", ["", "./missing", "two words", "a/b/c", "a--b", "x" * 5000, __file__], ids=len
)
def test_neither_a_folder_nor_a_name(name):
    with refused("neither a folder nor a name"):
        find_language_model(name)


@pytest.mark.parametrize(
    ("status", "code", "kind", "words"),
    [
        (401, "RepoNotFound", InputError, "Check the spelling"),
        (403, "", InputError, "Check the spelling"),
        (404, "RevisionNotFound", InputError, "has no revision"),
        (503, "", ProgramError, "cannot be reached"),
    ],
)
def test_what_the_hub_refuses(hub_at, status, code, kind, words):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        hub_at(server.server_port)
        with refused(words, kind):
            find_language_model("lab/model", "0" * 40 if code == "RevisionNotFound" else None)
        server.shutdown()


def test_no_network(hub_at):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub_at(deaf.getsockname()[1])
        with refused("cannot be reached.*--embedding FOLDER", ProgramError):
            find_language_model("lab/model")


@pytest.mark.parametrize(
    "letters", ["ACGTN", [chr(code) for code in (*range(65, 91), *range(300, 600))]], ids=len
)
def test_models_of_dna_and_of_text(extra, tmp_path, letters):
    with refused("is not a protein language model"):
        find_language_model(save_tiny_model(tmp_path / "model", "bert", letters=letters))


def test_a_models_own_code_is_never_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    edit_config(folder, auto_map={"AutoConfig": "own.Config", "AutoModelForMaskedLM": "own.Model"})
    assert embed_proteins(find_language_model(folder), proteins(10)).shape == (1, 64)
    edit_config(folder, model_type="own")
    with refused("needs code of its own"):
        find_language_model(folder)
    assert not (folder / "ran").exists()


def test_weights_that_are_not_safetensors(folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with refused(r"has no model\.safetensors"):
        find_language_model(folder)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json"])
def test_a_file_cut_short(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with refused("Cannot load the language model"):
        embed_proteins(find_language_model(folder), proteins(10))


def test_a_folder_of_something_else(tmp_path):
    with refused(r"has no config\.json"):
        find_language_model(tmp_path)


def test_missing_weights_are_not_drawn_at_random(folder):
    edit_config(folder, num_hidden_layers=4)
    with refused("Cannot load|lacks weights"):
        embed_proteins(find_language_model(folder), proteins(10))


def test_a_model_without_a_head_embeds_but_does_not_score(extra, tmp_path):
    model = find_language_model(save_tiny_model(tmp_path / "model", head=False))
    assert embed_proteins(model, proteins(10)).shape == (1, 64)
    with refused("no language-model head"):
        score_residues(model, proteins(10))


def test_a_recorded_folder_that_changed_or_is_gone(folder):
    recorded = find_language_model(folder)
    assert find_language_model(recorded.name, recorded.revision) == recorded
    save_tiny_model(folder, seed=1)
    with refused("does not hold the language model that was used before"):
        find_language_model(recorded.name, recorded.revision)
    folder.rename(folder.with_name("moved"))
    with refused("does not hold the language model that was used before"):
        find_language_model(recorded.name, recorded.revision)
