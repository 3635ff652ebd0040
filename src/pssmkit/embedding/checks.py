"""Whether a folder holds a protein language model that can be run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from pssmkit.core.alphabet import AMINO_ACIDS
from pssmkit.core.errors import InputError, PssmkitError
from pssmkit.embedding.extra import library
from pssmkit.embedding.hub import SUGGESTION

_ARCHITECTURES = ("esm", "esmc", "bert")
# Models of text have the 20 letters too, among thousands of other tokens.
_MOST_TOKENS = 128


def checked_size(folder: Path, name: str) -> tuple[int, int]:
    """The model's width and number of layers, from its small files."""
    if not (folder / "config.json").is_file():
        raise refusal(name, "has no config.json, so it is not a model that transformers can load")
    with loading(name) as transformers:
        settings, _ = transformers.PreTrainedConfig.get_config_dict(folder, local_files_only=True)
        kind = settings.get("model_type")
        if not 0 < (settings.get("vocab_size") or 0) <= _MOST_TOKENS:
            raise _not_for_proteins(name)
        if kind not in _ARCHITECTURES:
            cause = (
                "needs code of its own, which pssmkit never runs"
                if "auto_map" in settings
                else f"is of type {kind}"
            )
            raise refusal(name, f"{cause}. The types that pssmkit runs are {', '.join(_ARCHITECTURES)}")
        if not set(AMINO_ACIDS) <= set(tokenizer_in(folder).get_vocab()):
            raise _not_for_proteins(name)
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        return config.hidden_size, config.num_hidden_layers


def tokenizer_in(folder: Path) -> Any:
    return library("transformers").AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def refusal(name: str, fault: str) -> InputError:
    return InputError(f"{name} {fault}. {SUGGESTION}", field="embedding")


def _not_for_proteins(name: str) -> InputError:
    return refusal(name, "is not a protein language model: its vocabulary is not the amino acids")


@contextmanager
def loading(name: str) -> Iterator[ModuleType]:
    """Yield `transformers`, silenced, and turn whatever it raises for a damaged file into one message."""
    library("torch")
    transformers = library("transformers")
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield transformers
    except (PssmkitError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot load the language model {name}: {cause}. If a file is damaged or missing, fetch it again.",
            field="embedding",
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
