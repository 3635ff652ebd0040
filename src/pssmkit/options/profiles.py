"""The requests that make profiles, feature tables and pictures."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pssmkit.core.shards import shard_slice
from pssmkit.options.requests import Output, Request
from pssmkit.options.typed import Typed

_PROFILES = Output("A store (NAME.profiles), or a folder (NAME/) that gets one ASCII PSSM per protein.")


@dataclass(frozen=True)
class FromFiles(Request):
    profiles: Annotated[list[str], Typed(list[str], ("INPUT",))]
    """Profiles, alignments or a store; or, with --db, FASTA or a table of sequences. Also as folders, globs and
    archives."""


@dataclass(frozen=True, kw_only=True)
class Sharded(FromFiles):
    shard: str | None = None
    """Do only part i of n, written i/n. `pssmkit merge` joins the parts."""

    def __post_init__(self) -> None:
        super().__post_init__()
        shard_slice(self.shard, 0)


@dataclass(frozen=True, kw_only=True)
class Described:
    descriptors: Annotated[list[str] | None, Typed(list[str] | None, ("--descriptor", "-d"))] = None
    """A descriptor (name or name:key=value,key=value) or a set (all, pssmcool, possum). Repeatable."""


@dataclass(frozen=True, kw_only=True)
class Build(Sharded):
    """Search a database and turn sequences into profiles.

    Finished profiles are cached, so the same command resumes an interrupted run.
    """

    command, output = ("build",), _PROFILES

    summary: str | None = None
    """Table of each protein's hits and depth. Default: the output's name followed by .summary.tsv."""


@dataclass(frozen=True, kw_only=True)
class Convert(FromFiles):
    """Write profiles as a store or as PSI-BLAST ASCII files."""

    command, output = ("convert",), _PROFILES


@dataclass(frozen=True, kw_only=True)
class Extract(Sharded, Described):
    """Compute descriptors, an embedding or both, and write a feature table."""

    command = ("extract",)
    output = Output(
        'The table: .csv or .tsv (either may end in .gz), .parquet, .npz or .svm. "-" prints TSV.', "-"
    )

    embedding: str | None = None
    """A protein language model, by its Hugging Face name or folder, whose columns follow the descriptors'. Alone, it
    takes sequences without a database."""
    per_residue: bool = False
    """With an embedding alone: write one row per residue."""
    pairs: Path | None = None
    """Table of protein pairs: write one row per pair."""
    encoding: Literal["concatenate", "symmetric", "sum", "difference", "product"] = "concatenate"
    """How two proteins' vectors become one. All but concatenate ignore which protein comes first."""
    sites: Path | None = None
    """Table of protein and site (123, S123 or A123V): write one row per site."""
    window: int | None = None
    """With sites and per-protein descriptors: describe this many residues around each site."""
    labels: Path | None = None
    """Table of classes or numbers, to write beside the features. If it labels residues, sites or variants, those
    are the rows."""
    pair_labels: bool = False
    """Write the labels of the pairs beside their features."""


@dataclass(frozen=True, kw_only=True)
class Plot(FromFiles, Described):
    """Draw a profile, or a map of a feature table.

    For a map, INPUT is a feature table, or profiles together with --descriptor.
    """

    command, output = ("plot",), Output("The picture: .png, .svg or .pdf.")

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
