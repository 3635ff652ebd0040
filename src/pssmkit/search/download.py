"""Fetching Swiss-Prot and UniRef from UniProt."""

import glob
import hashlib
import io
import re
import time
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from pssmkit.core.errors import ProgramError, UsageError, did_you_mean
from pssmkit.formats.document import reading
from pssmkit.runtime.atomic import check_writable
from pssmkit.runtime.memory import MEGABYTE, format_size
from pssmkit.runtime.progress import Advance, log, track
from pssmkit.search.cache import cache_folder
from pssmkit.search.parts import free_space

UNIPROT = "https://ftp.uniprot.org/pub/databases/uniprot/current_release"
DATABASES = {
    "swissprot": "knowledgebase/complete/uniprot_sprot.fasta.gz",
    "uniref50": "uniref/uniref50/uniref50.fasta.gz",
    "uniref90": "uniref/uniref90/uniref90.fasta.gz",
    "uniref100": "uniref/uniref100/uniref100.fasta.gz",
}
_CHUNK, _LARGEST_METALINK = 1 << 14, 16 * MEGABYTE
_PAUSES = (1, 2, 5, 15)  # seconds before each further try


def downloaded_path(name: str) -> Path:
    return cache_folder() / "downloads" / f"{name}.fasta.gz"


def download_database(name: str, output: Path | None = None, mirror: str | None = None) -> Path:
    """Fetch the current release, and keep it only if it has the MD5 sum that UniProt publishes."""
    if name not in DATABASES:
        raise UsageError(
            f"There is no database {name!r}.{did_you_mean(name, DATABASES)} Choose from {', '.join(DATABASES)}."
        )
    url = f"{(mirror or UNIPROT).rstrip('/')}/{DATABASES[name]}"
    folder, _, file = url.rpartition("/")
    target = output or downloaded_path(name)
    if target.is_dir():
        target /= f"{name}.fasta.gz"
    release, size, md5 = _published(folder, file)
    with reading(target):
        if target.is_file() and target.stat().st_size == size and _md5(target) == md5:
            log.info(f"{target} is already release {release}.")
            return target
    check_writable(target)
    try:
        _download(url, target, size, md5)
    except OSError as error:
        raise ProgramError(
            f"Cannot write {target}: {error.strerror or error}. Free some space and run again to resume."
        ) from error
    log.info(
        f"Fetched {name}, UniProt release {release} (CC BY 4.0). Use it with --db {target if output else name}"
    )
    return target


def _download(url: str, target: Path, size: int, md5: str) -> None:
    """What has arrived waits beside the target, named after the release's checksum, for the next try."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.{md5}.part")
    for stale in set(target.parent.glob(f"{glob.escape(target.name)}.{'[0-9a-f]' * 32}.part")) - {partial}:
        stale.unlink()
    with partial.open("ab") as stream:
        if (free := free_space(target)) < size - stream.tell():
            raise OSError(
                f"it needs {format_size(size - stream.tell())} more, and {format_size(free)} is free"
            )
        if stream.tell():
            log.info(f"Resuming after {format_size(stream.tell())} of {format_size(size)}.")
        with track(
            f"Downloading {url.rpartition('/')[2]} (MB)", (size - stream.tell()) // MEGABYTE
        ) as advance:
            if stream.tell() < size:
                fetch_file(url, stream, advance, size)
    if _md5(partial) != md5:
        partial.unlink()
        raise ProgramError(f"{url} arrived damaged: its MD5 sum is not the published one. Run again.")
    partial.replace(target)


def _published(folder: str, file: str) -> tuple[str, int, str]:
    """The release's name, and the file's size and MD5 sum."""
    url, text = f"{folder}/RELEASE.metalink", io.BytesIO()
    fetch_file(url, text, lambda steps: None, _LARGEST_METALINK)
    with suppress(ElementTree.ParseError):
        root = ElementTree.fromstring(text.getvalue())
        size = root.findtext(f".//{{*}}file[@name='{file}']/{{*}}size", "").strip()
        md5 = root.findtext(f".//{{*}}file[@name='{file}']//{{*}}hash[@type='md5']", "").strip().lower()
        if size.isdecimal() and re.fullmatch("[0-9a-f]{32}", md5):
            return root.findtext("{*}version", "unknown"), int(size), md5
    raise ProgramError(f"{url} gives no checksum for {file}. Try again later, or use another --mirror.")


def fetch_file(url: str, stream: IO[bytes], advance: Advance, most: int) -> None:
    """Append the rest of the file. Only failures that bring it no further count against the tries."""
    import requests

    failures, furthest = 0, stream.tell()
    while True:
        headers = {"Accept-Encoding": "identity"} | (
            {"Range": f"bytes={stream.tell()}-"} if stream.tell() else {}
        )
        try:
            with requests.get(url, headers=headers, stream=True, timeout=60) as response:
                response.raise_for_status()
                if response.status_code != HTTPStatus.PARTIAL_CONTENT:  # this server cannot resume
                    stream.truncate(stream.seek(0))
                for data in response.iter_content(_CHUNK):
                    before = stream.tell() // MEGABYTE
                    stream.write(data)
                    advance(stream.tell() // MEGABYTE - before)
                    if stream.tell() > most:
                        break
            return
        except requests.RequestException as error:
            status = None if error.response is None else error.response.status_code
            cause = f"status {status}" if status else type(error).__name__
            failures, furthest = (
                (1 if stream.tell() > furthest else failures + 1),
                max(furthest, stream.tell()),
            )
            lasting = isinstance(error, ValueError) or (status and status < 500 and status not in (408, 429))
            if lasting or failures > len(_PAUSES):
                raise ProgramError(
                    f"Cannot download {url} ({cause}). Check the connection and run again to resume, "
                    "or use another --mirror."
                ) from error
            log.info(f"The download broke off ({cause}). Trying again in {_PAUSES[failures - 1]} s.")
            time.sleep(_PAUSES[failures - 1])


def _md5(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
