"""Files at one commit of a GitHub repository, checked against a pinned sum."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from pssmkit.core.errors import ProgramError
from pssmkit.core.limits import MAX_FILE_BYTES
from pssmkit.formats.document import read_limited, reading
from pssmkit.runtime.progress import track
from pssmkit.search.download import fetch_file

GITHUB = "https://github.com"
Files = dict[str, bytes]


@dataclass(frozen=True, kw_only=True)
class Source:
    repository: str
    commit: str
    paths: tuple[str, ...]
    sha256: str
    """The ``digest`` of the files. GitHub may pack an archive anew, so the archive's own sum would not last."""
    archive: bool = False
    """Take the repository's zip, in place of a request for each of hundreds of files. Paths are then patterns."""
    unwanted: tuple[str, ...] = ()

    @property
    def addresses(self) -> list[str]:
        """What is requested, below github.com or a mirror."""
        if self.archive:
            return [f"{self.repository}/archive/{self.commit}.zip"]
        return [f"{self.repository}/raw/{self.commit}/{path}" for path in self.paths]

    def fetch(self, mirror: str | None = None) -> Files:
        """The contents by path. Nothing parses them before their sum is known to be right."""
        site = (mirror or GITHUB).rstrip("/")
        contents = []
        with track(f"Downloading from {self.repository}", len(self.addresses)) as advance:
            for address in self.addresses:
                contents.append(_read(f"{site}/{address}"))
                advance(1)
        files = self._unpacked(contents[0]) if self.archive else dict(zip(self.paths, contents, strict=True))
        if digest(files) != self.sha256:
            raise ProgramError(
                f"The files of {site}/{self.repository} are damaged or changed: their SHA-256 sum is not that of "
                f"commit {self.commit[:7]}. Run again, or use another --mirror.",
                "mirror",
            )
        return files

    def _unpacked(self, data: bytes) -> Files:
        files = {}
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for member in archive.namelist():
                    path = member.partition("/")[2]  # below REPOSITORY-COMMIT/
                    if path not in self.unwanted and any(fnmatchcase(path, each) for each in self.paths):
                        files[path] = read_limited(member, archive.open(member)).data
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
            return {}  # and so fails the sum
        return files


def digest(files: Mapping[str, bytes]) -> str:
    """The SHA-256 of what ``sha256sum`` prints for the files, in the order of their paths."""
    lines = (f"{hashlib.sha256(files[path]).hexdigest()}  {path}\n" for path in sorted(files))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _read(address: str) -> bytes:
    if "://" not in address:
        with reading(address):
            return Path(address).expanduser().read_bytes()
    fetch_file(address, stream := io.BytesIO(), lambda steps: None, MAX_FILE_BYTES)
    return stream.getvalue()
