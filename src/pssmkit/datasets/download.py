"""Fetching a set and writing it, with its credit, into a folder."""

from pathlib import Path

from pssmkit.core.errors import InputError
from pssmkit.datasets.catalog import Dataset, find_dataset
from pssmkit.datasets.sources import GITHUB, Files
from pssmkit.formats.document import reading
from pssmkit.runtime.atomic import atomic_folder, check_writable
from pssmkit.runtime.progress import log


def download_dataset(name: str, folder: Path, mirror: str | None = None) -> None:
    """Write the set's files. One of the same name with other contents is the user's, and is never replaced."""
    dataset = find_dataset(name)
    check_writable(folder, folder=True)
    published: Files = {}
    for source in dataset.sources:
        published |= source.fetch(mirror)
    files = dataset.convert(published) | {"CREDITS.md": _credits(dataset).encode()}
    if licence := published.get("LICENSE") or published.get("LICENSE.txt"):
        files["LICENSE"] = licence
    for file, data in files.items():
        with reading(path := folder / file):
            if path.exists() and (path.is_dir() or path.read_bytes() != data):
                raise InputError(
                    f"{path} exists and differs from this set's. Remove it, or choose another --output.",
                    "output",
                )
    with atomic_folder(folder) as draft:
        for file, data in files.items():
            (draft / file).write_bytes(data)
    log.info(f"Wrote {', '.join(files)} to {folder}.")
    log.info(f"Credit: {dataset.credit} Licence: {dataset.licence}")


def _credits(dataset: Dataset) -> str:
    lines = [
        f"# {dataset.summary}",
        "",
        f"- Credit: {dataset.credit}",
        *(f"- From: {GITHUB}/{source.repository}/tree/{source.commit}" for source in dataset.sources),
        f"- Licence: {dataset.licence}",
        "",
        "## Before you trust a figure",
        "",
        *(f"- {note}" for note in dataset.notes),
        "",
        "## To start",
        "",
        f"    {dataset.usage}",
    ]
    return "\n".join(lines) + "\n"
