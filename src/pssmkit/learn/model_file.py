"""The MODEL: a zip of one JSON manifest and plain arrays. See docs/model-files.md.

A model is a tree of dataclasses marked with ``stored``. Their names and fields are the file format:
add new ones, or fields with a default. Any other change needs a step in ``migrations``.
"""

import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

import numpy as np

from pssmkit import __version__
from pssmkit.core.errors import InputError, UsageError
from pssmkit.formats.document import PathLike, reading
from pssmkit.learn.migrations import from_format_1
from pssmkit.runtime.atomic import atomic_file

if TYPE_CHECKING:
    from pssmkit.learn.model import ClassModel, Model, RegressionModel
    from pssmkit.learn.pair_model import PairModel

FORMAT = "pssmkit-model"
FORMAT_VERSION = 2
MAX_MODEL_BYTES = 8 * 1024**3

# Importing a task's module registers the parts that its models are made of.
_TASKS = {"ppi": "pssmkit.learn.pair_model", **dict.fromkeys(("classify", "regress"), "pssmkit.learn.model")}
_PARTS: dict[str, type] = {}
_NAMES: dict[type, str] = {}

Part = TypeVar("Part", bound=type)


def stored(name: str) -> Callable[[Part], Part]:
    """Let model files hold this dataclass under a lasting name.

    Fields may be numbers, text, None, numeric arrays, stored parts, and lists or text-keyed dicts of these.
    ``__post_init__`` should ``ensure`` whatever compiled code relies on.
    """

    def register(part: Part) -> Part:
        _PARTS[name], _NAMES[part] = part, name
        return part

    return register


def ensure(condition: Any, what: str) -> None:
    """Check that a part fits together; a file whose parts do not is reported as damaged."""
    if not condition:
        raise ValueError(f"inconsistent {what}")


def within(indices: np.ndarray, count: int) -> bool:
    """Whether these are valid positions in a list of ``count`` things."""
    return indices.dtype.kind == "i" and bool(((indices >= 0) & (indices < count)).all())


def save_model(model: "Model", path: PathLike) -> None:
    """Write a trained model to one file, which holds no pickle and no scikit-learn object."""
    if type(model) not in _NAMES or getattr(model, "task", None) not in _TASKS:
        raise UsageError(f"Only models that pssmkit trained can be saved, not a {type(model).__name__}.")
    arrays: dict[str, np.ndarray] = {}
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "task": model.task,
        "model": _encode(model, arrays),
    }
    # Members opened by name all carry one date, so the same model gives the same bytes.
    with (
        atomic_file(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
    ):
        with file.open("manifest.json", "w") as member:
            member.write(json.dumps(manifest, indent=1, allow_nan=False).encode())
        for name, array in arrays.items():
            with file.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


@overload
def load_model(path: PathLike, task: Literal["ppi"]) -> "PairModel": ...
@overload
def load_model(path: PathLike, task: Literal["classify"]) -> "ClassModel": ...
@overload
def load_model(path: PathLike, task: Literal["regress"]) -> "RegressionModel": ...
@overload
def load_model(path: PathLike, task: str | None = None) -> "PairModel | ClassModel | RegressionModel": ...
def load_model(path: PathLike, task: str | None = None) -> "Model":
    """Read a model written by this or any earlier release.

    With a ``task`` ("ppi", "classify" or "regress"), a model that was made for another is refused.
    """
    with reading(path):
        try:
            with zipfile.ZipFile(path) as file:
                manifest = _manifest(file, str(path), task)
                import_module(_TASKS[manifest["task"]])
                model = _decode(manifest["model"], file, manifest["format_version"])
                ensure(model.task == manifest["task"], "task")
                return model
        except InputError:
            raise
        except (
            *(zipfile.BadZipFile, zlib.error, RuntimeError),
            *(ValueError, TypeError, LookupError, AttributeError),
        ) as error:
            raise InputError(
                f"{path}: it is damaged, or is not a pssmkit model ({error}). "
                "Copy it again, or make one with the `train` command."
            ) from error


def _manifest(file: zipfile.ZipFile, name: str, task: str | None) -> dict[str, Any]:
    if sum(member.file_size for member in file.infolist()) > MAX_MODEL_BYTES:
        raise InputError(f"{name}: it unpacks to more than the limit of {MAX_MODEL_BYTES >> 30} GB.")
    manifest = json.loads(file.read("manifest.json"))
    ensure(manifest["format"] == FORMAT, "format name")
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{name}: model format {manifest['format_version']} is newer than this pssmkit "
            f"({__version__}) can read. Upgrade pssmkit."
        )
    if task and manifest["task"] != task and manifest["task"] in _TASKS:
        raise InputError(f"{name}: this model is for `pssmkit {manifest['task']}`, not `pssmkit {task}`.")
    return manifest


def _encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        name = f"arrays/{len(arrays)}.npy"
        arrays[name] = value
        return {"$array": name}
    if type(value) in _NAMES:
        content = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"$part": _NAMES[type(value)], **_encode(content, arrays)}
    if is_dataclass(value):
        raise UsageError(
            "A model file cannot hold an estimator of your own. Keep this model with pickle or joblib."
        )
    if isinstance(value, dict):
        return {key: _encode(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, file: zipfile.ZipFile, version: int) -> Any:
    if isinstance(value, list):
        return [_decode(item, file, version) for item in value]
    if not isinstance(value, dict):
        return value
    if "$array" in value:
        with file.open(value["$array"]) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            ensure(not member.read(1) and array.dtype.kind in "biuf", "array")
        return array
    content = {key: _decode(item, file, version) for key, item in value.items() if key != "$part"}
    if "$part" not in value:
        return content
    return from_format_1(value["$part"], content, _make) if version == 1 else _make(value["$part"], **content)


def _make(name: str, /, **content: Any) -> Any:
    return _PARTS[name](**content)
