"""One folder per protein, as AlphaFold and many scripts write: the folder then gives the id."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pssmkit.formats.document import Document

PROFILE_EXTENSIONS = {"pssm", "asn", "smp", "chk", "mtx", "hhm", "hmm", "npy", "a3m", "sto", "profiles"}

# AlphaFold, OpenFold and ColabFold name an alignment after its database. Of a protein's, the first here is used.
_DATABASES = (
    *("uniref90_hits", "uniref", "uniclust30", "uniref30_hits", "bfd_uniref_hits", "bfd_uniclust_hits"),
    *("small_bfd_hits", "uniprot_hits", "mgnify_hits", "bfd.mgnify30.metaeuk30.smag30"),
)
_TEMPLATES = ("pdb_hits", "pdb70_hits", "hmm_output")  # hits among structures, without the protein itself
_SUBFOLDER = re.compile(r"msas?|a3m|hhr|alignments?|pssms?")


@dataclass
class Layout:
    ids: dict[str, str] = field(default_factory=dict)
    """By file, where its own name is not its protein's."""
    databases: dict[str, str] = field(default_factory=dict)
    unused: set[str] = field(default_factory=set)
    """A protein's further alignments."""


def is_named_after_database(name: str) -> bool:
    return Document(name, b"").id in _DATABASES + _TEMPLATES


def has_profile_extension(name: str) -> bool:
    return not PROFILE_EXTENSIONS.isdisjoint(_parts(name)[-1].lower().split(".")[1:])


def layout_of(names: Iterable[str]) -> Layout:
    """From the names of all the files, with their folders."""
    layout = Layout()
    best: dict[tuple[str, ...], tuple[int, str]] = {}
    others = []
    for name in names:
        if (stem := Document(name, b"").id) in _DATABASES + _TEMPLATES and len(_parts(name)) > 1:
            layout.unused.add(name)
            if stem in _DATABASES:
                choice, home = (_DATABASES.index(stem), name), _home(name)
                best[home] = min(best.get(home, choice), choice)
        else:
            others.append(name)
    profiles = list(filter(has_profile_extension, others))
    whole = {(*_parts(name)[:-1], Document(name, b"").id + "_env") for name in profiles} if best else set()
    for home, (rank, name) in best.items():
        if home not in whole:  # ColabFold's JOB.a3m holds all that is in JOB_env
            layout.unused.remove(name)
            layout.ids[name] = home[-1].removesuffix("_env")
            layout.databases[name] = _DATABASES[rank].removesuffix("_hits")
    candidates = profiles or others
    stem, count = (Counter(_parts(name)[-1] for name in candidates).most_common(1) or [("", 0)])[0]
    # Where no extension marks the profiles, a few notes may lie beside them.
    if count > 1 and count >= len(candidates) * (1 if profiles else 0.6):
        layout.ids |= {name: _home(name)[-1] for name in candidates if _parts(name)[-1] == stem}
    return layout


def _parts(name: str) -> list[str]:
    return name.replace("\\", "/").split("/")


def _home(name: str) -> tuple[str, ...]:
    """The protein's folder. A chain of a complex, in JOB/msas/A, is JOB_A."""
    folders = _parts(name)[:-1] or ["protein"]
    if len(folders) > 2 and folders[-2] == "msas" and len(folders[-1]) == 1:
        return (*folders[:-3], f"{folders[-3]}_{folders[-1]}")
    return tuple(folders[:-1] if len(folders) > 1 and _SUBFOLDER.fullmatch(folders[-1]) else folders)
