"""Which language model a name or folder means, and what identifies it."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from pssmkit.core.errors import InputError
from pssmkit.embedding import hub
from pssmkit.embedding.checks import checked_size, refusal
from pssmkit.search.cache import cache_folder, digest, write_cached

POOLING = "mean-of-last-and-two-thirds-v1"
"""Names the layers, the windows and the mean. Other values would need another name."""


@dataclass(frozen=True)
class LanguageModel:
    """What ``find_language_model`` returns. Two are equal if they compute the same, whatever they are called."""

    name: str = field(compare=False)
    """A Hugging Face name, or the absolute path of a folder."""
    revision: str = field(compare=False)
    """The commit on Hugging Face; for a folder, the fingerprint."""
    pooling: str
    width: int
    """The number of values for each residue."""
    layers: int
    """The number of layers."""
    fingerprint: str
    """A digest of the weights, configuration and vocabulary."""

    @property
    def middle_layer(self) -> int:
        """The layer at two thirds of the depth, counted from 1."""
        return round(2 * self.layers / 3)


def find_language_model(name_or_folder: str | os.PathLike[str], revision: str | None = None) -> LanguageModel:
    """The model in a folder or on Hugging Face, which is asked only for what this machine lacks.

    With a recorded ``revision``, that very one: it is fetched, or the folder is checked to hold it still.
    To learn whether a copy under another name is the recorded model, find it without one and compare.
    """
    return _find(os.fspath(name_or_folder).strip(), revision)[0]


def folder_of(model: LanguageModel) -> Path:
    """Where this machine has the model's files, which are fetched if need be."""
    found, folder = _find(model.name, model.revision)
    if found != model:
        raise _not_the_same(model.name, model.revision)
    return folder


def _find(name: str, revision: str | None) -> tuple[LanguageModel, Path]:
    path = os.path.expanduser(name)  # noqa: PTH111 (Path raises for an unknown user or an overlong name)
    if os.path.isdir(path) and not (hub.is_commit(revision) and hub.is_name(name)):  # noqa: PTH112
        folder = Path(path).resolve()
        width, layers, fingerprint = _description(folder, name)
        if revision not in (None, fingerprint):
            raise _not_the_same(name, revision)
        return LanguageModel(str(folder), fingerprint, POOLING, width, layers, fingerprint), folder
    if hub.is_name(name) and not Path(name).is_file():
        folder = _snapshot(name, revision)
        width, layers, fingerprint = _description(folder, name)
        return LanguageModel(name, folder.name, POOLING, width, layers, fingerprint), folder
    if revision:
        raise _not_the_same(name, revision)
    raise refusal(repr(name), "is neither a folder nor a name on Hugging Face")


def _not_the_same(name: str, revision: str | None) -> InputError:
    return InputError(
        f"{name} does not hold the language model that was used before (revision {revision}). "
        "Put that one back, or name a copy of it with --embedding FOLDER.",
        field="embedding",
    )


def _snapshot(name: str, revision: str | None) -> Path:
    folder = hub.downloaded(name, revision)
    if folder and _record(folder).is_file():
        return folder
    # The small files come first, so that a model of the wrong kind costs no long download.
    folder = hub.download(name, revision, weights=False)
    checked_size(folder, name)
    return hub.download(name, folder.name, weights=True)


def _record(folder: Path) -> Path:
    """Where the description of exactly these files is kept."""
    files = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in hub.model_files(folder)]
    return cache_folder() / "embeddings" / "models" / f"{digest(files)}.json"


def _description(folder: Path, name: str) -> tuple[int, int, str]:
    """Width, layers and fingerprint. They are recorded, as finding them takes Torch and reads every weight."""
    record = _record(folder)
    try:
        width, layers, fingerprint = json.loads(record.read_bytes())
    except (OSError, ValueError):
        width, layers = checked_size(folder, name)
        fingerprint = _fingerprint(folder, name)
        write_cached(record, json.dumps([width, layers, fingerprint]).encode())
    return width, layers, fingerprint


def _fingerprint(folder: Path, name: str) -> str:
    files = hub.model_files(folder)
    if not any(file.suffix == ".safetensors" for file in files):
        raise refusal(
            name, "has no model.safetensors, and weights in other formats can run code as they load"
        )
    digests = []
    for file in files:
        with file.open("rb") as stream:
            digests.append((file.name, hashlib.file_digest(stream, "sha256").hexdigest()))
    return digest(digests)
