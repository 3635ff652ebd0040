"""Parameters that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pssmkit.options import Compute, Search, Source

Inputs = Annotated[
    list[str],
    Parameter(
        name="INPUT",
        help="Profiles, alignments or a store; or, with --db, FASTA or a table of sequences. Also as folders, globs "
        "and archives.",
    ),
]
Output = Annotated[Path, Parameter(name=["--output", "-o"])]
Descriptors = Annotated[
    list[str] | None,
    Parameter(
        name=["--descriptor", "-d"],
        help="A descriptor (name or name:key=value,key=value) or a set (all, pssmcool, possum). Repeatable.",
    ),
]
Quiet = Annotated[bool, Parameter(name=["--quiet", "-q"], help="Show only warnings and errors.")]
SourceOptions = Annotated[Source, Parameter(name="*", group="Input")]
SearchOptions = Annotated[Search, Parameter(name="*", group="Search (FASTA input)")]
ComputeOptions = Annotated[Compute, Parameter(name="*", group="Computing")]
