"""Comparing and describing the ways in which profiles were made. Each is given as the fields of an Origin."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from typing import Any

from pssmkit.core.profile import Origin

# These programs score columns in ways of their own. pssmkit's engines all score them as PSI-BLAST does.
_PROGRAMS = {"hhm": "HH-suite", "hmmer3": "HMMER", "mmseqs_pssm": "MMseqs2"} | dict.fromkeys(
    ("psiblast_ascii", "psiblast_asn1", "mtx"), "PSI-BLAST"
)
ALIGNMENT_FORMATS = ("a3m", "aligned_fasta", "stockholm", "clustal")
PLAIN_FORMATS = ("bare", "npy", "table", None)
"""Those that state neither a unit nor a program. None is an array made in Python."""
_FORMATS = (
    {"psiblast_asn1": "PSI-BLAST checkpoints", "mtx": "PSIPRED files"}
    | dict.fromkeys(ALIGNMENT_FORMATS, "alignments")
    | dict.fromkeys(PLAIN_FORMATS, "plain matrices")
)

DECISIVE = ("program", "engine", "database")
"""The traits whose change makes scores mean something else. The others only shift them."""


def traits(origin: Mapping[str, Any]) -> dict[str, Any]:
    """What can be compared, each under the word that messages use. None where it is not recorded."""
    format = origin.get("format")
    program = "PSI-BLAST" if origin.get("engine") else _PROGRAMS.get(format or "")
    return {
        "program": "PSI-BLAST" if format in ALIGNMENT_FORMATS else program,
        "engine": origin.get("engine"),
        "database": origin.get("database_fingerprint") or origin.get("database"),
        "format": "built by pssmkit" if origin.get("engine") else _FORMATS.get(format, f"{program} files"),
        "number of iterations": origin.get("iterations"),
        "E-value": origin.get("evalue"),
    }


def describe_origin(origin: Mapping[str, Any]) -> str:
    """How a profile was built, in a few words."""
    digest = origin.get("database_fingerprint")
    parts = [
        origin.get("engine") or (None if origin.get("format") in PLAIN_FORMATS else traits(origin)["format"]),
        origin.get("database") and origin["database"] + (f" [{digest[:8]}]" if digest else ""),
        origin.get("iterations") and f"{origin['iterations']} iterations",
        origin.get("evalue") and f"E = {origin['evalue']:g}",
    ]
    return ", ".join(filter(None, parts)) or "not recorded"


def mixture(examples: Mapping[Origin, str], words: Iterable[str]) -> str | None:
    """A sentence on the first of these traits in which the origins differ. Each origin comes with a protein."""
    origins = [(asdict(origin), id) for origin, id in examples.items()]
    for word in words:
        by_value = {traits(origin)[word]: (origin, id) for origin, id in reversed(origins)}
        by_value.pop(None, None)
        if len(by_value) > 1:
            listed = "; ".join(f"{id}: {describe_origin(origin)}" for origin, id in by_value.values())
            return f"The profiles differ in their {word} ({listed}), so their values are not comparable."
    return None


def recorded(origin: Origin) -> dict[str, Any]:
    """The fields that are known, for a file to hold as JSON."""
    return {name: value for name, value in asdict(origin).items() if value is not None}


def origin_from(record: Any) -> Origin:
    """The inverse of ``recorded``. Fields of a later release are left out; ValueError if it is no such record."""
    if not isinstance(record, dict):
        raise ValueError("not a record of an origin")
    known = {field.name: record[field.name] for field in fields(Origin) if field.name in record}
    for name, value in known.items():
        if not isinstance(value, int | float if name in ("iterations", "evalue") else str):
            raise ValueError(f"its {name} is {value!r}")
    return Origin(**known)
