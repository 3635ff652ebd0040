"""Fetching a model's files from Hugging Face, into the cache that `transformers` uses."""

import errno
import re
from fnmatch import fnmatch
from pathlib import Path

from pssmkit.core.errors import InputError, ProgramError, PssmkitError
from pssmkit.embedding.extra import library
from pssmkit.runtime.progress import track

SUGGESTION = "Use a model such as --embedding facebook/esm2_t12_35M_UR50D."

_SETTINGS = [
    "config.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
]
_WEIGHTS = ["model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json"]


def is_name(text: str) -> bool:
    return bool(re.fullmatch(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", text, re.ASCII)) and not re.search(
        r"\.\.|--|[.-](/|$)|\.git$", text
    )


def is_commit(revision: str | None) -> bool:
    return bool(revision and re.fullmatch("[0-9a-f]{40}", revision))


def model_files(folder: Path) -> list[Path]:
    """The files that decide what a model computes."""
    wanted = _SETTINGS + _WEIGHTS
    return sorted(
        file
        for file in folder.glob("*")
        if any(fnmatch(file.name, name) for name in wanted) and file.is_file()
    )


def downloaded(name: str, revision: str | None) -> Path | None:
    """The folder, named after its commit, that an earlier download left."""
    hub = library("huggingface_hub")
    config = hub.try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) else None


def download(name: str, revision: str | None, *, weights: bool) -> Path:
    hub = library("huggingface_hub")
    errors = library("huggingface_hub.errors")
    patterns = _SETTINGS + _WEIGHTS if weights else _SETTINGS
    try:
        with hub.utils.disable_progress_bars(), track(f"Fetching {name}"):
            return Path(hub.snapshot_download(name, revision=revision, allow_patterns=patterns))
    except errors.RevisionNotFoundError as error:
        raise InputError(
            f"Hugging Face has no revision {revision} of {name}. Name a copy of it with --embedding FOLDER.",
            field="embedding",
        ) from error
    except Exception as error:  # the client raises the errors of whichever HTTP library it uses
        raise _failure(name, error) from error


def _failure(name: str, error: BaseException) -> PssmkitError:
    # An answer that the client did not expect is the cause of the error that it raises.
    answers = [getattr(fault, "response", None) for fault in (error, error.__cause__)]
    if any(getattr(answer, "status_code", None) in (401, 403, 404) for answer in answers):
        return InputError(
            f"{name} is neither a folder nor a model that Hugging Face lets you read. Check the spelling; "
            f"for a private or gated model, run `hf auth login`. {SUGGESTION}",
            field="embedding",
        )
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS):
        return ProgramError(
            f"Cannot store {name}: {error.strerror}. Free some space, or set HF_HOME to another folder.",
            field="embedding",
        )
    return ProgramError(
        f"{name} is not on this machine, and Hugging Face cannot be reached. Check the network and "
        f"HF_HUB_OFFLINE; or run `hf download {name} --local-dir FOLDER` on another machine, copy the folder, "
        "and give --embedding FOLDER.",
        field="embedding",
    )
