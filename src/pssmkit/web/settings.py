"""What the person who starts the server decides, and its limits."""

from dataclasses import dataclass, field
from pathlib import Path

from pssmkit.web.models import Offered

MAX_UPLOAD_BYTES = 256 << 20
MAX_PASTED_BYTES = 16 << 20
MAX_UNPACKED_BYTES = 2 << 30
MAX_FILES = 5000
MAX_WAITING_JOBS = 12
MAX_SCREENED_ROWS = 10_000_000
RUNNING_JOBS = 2


@dataclass(frozen=True)
class Settings:
    folder: Path
    worker: list[str]
    """The command that starts a process to run jobs."""
    databases: dict[str, Path] = field(default_factory=dict)
    models: dict[str, Offered] = field(default_factory=dict)
    embeddings: tuple[str, ...] = ()
    token: str | None = None
    public: bool = False
    """Whether other machines can reach the server."""
    host_names: frozenset[str] = frozenset()
