"""How the user's files are read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

OnError = Literal["stop", "skip", "nan"]


@dataclass(frozen=True, kw_only=True)
class Source:
    """How INPUT becomes the list of proteins."""

    sequences: Path | None = None
    """FASTA file that gives residues to profiles without any, checks the others, and sets the order."""
    ranges: Path | None = None
    """Table of protein, start, end and optionally a name: use these parts of the profiles."""
    on_error: OnError = "stop"
    """What to do with a protein that cannot be used: stop; skip and list it; or, in feature tables, write nan."""
