"""What a feature table or a picture shows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Rows:
    """What the rows of a feature table are, if not all the proteins."""

    pairs: Path | None = None
    """Table of protein pairs: write one row per pair."""
    encoding: Literal["concatenate", "symmetric", "sum", "difference", "product"] = "concatenate"
    """How two proteins' vectors become one. All but concatenate ignore which protein comes first."""
    sites: Path | None = None
    """Table of protein and site (123, S123 or A123V): write one row per site."""
    window: int | None = None
    """With sites and per-protein descriptors: describe this many residues around each site."""
    labels: Path | None = None
    """Table of protein and class, for the first column of a LIBSVM file."""
    shard: str | None = None
    """Do only part i of n, written i/n. `pssmkit merge` joins the parts."""


@dataclass(frozen=True, kw_only=True)
class Picture:
    """What to draw."""

    kind: Literal["overview", "heatmap", "logo", "conservation", "pca"] | None = None
    """A view of one profile (default: overview), or the pca map of a feature table."""
    protein: str | None = None
    """The protein to draw, if INPUT holds several."""
    start: int = 1
    """First residue to draw."""
    end: int | None = None
    """Last residue to draw."""
    labels: Path | None = None
    """Table of protein and class, which colours the map."""
