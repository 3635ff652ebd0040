"""The benchmarks' inputs: public downloads, and profiles built from them. PSSMKIT_MIRROR serves the downloads."""

import os
import zipfile
from functools import cache
from pathlib import Path

from harness import command, scratch
from swissprot import write_swissprot

from pssmkit.search.cache import cache_folder

KEPT = cache_folder() / "benchmarks"
GIVEN_DATABASE = os.environ.get("PSSMKIT_DB") and Path(os.environ["PSSMKIT_DB"]).absolute()
SAMPLES = Path(__file__).parents[1] / "tests/data/formats/generated"


def dataset(name):
    if not (KEPT / name).exists():
        command("datasets", "download", name, "-o", KEPT / name, heard=True)
    return KEPT / name


@cache
def database():
    """The FASTA file that PSSMKIT_DB names, or else the one of our figures."""
    if GIVEN_DATABASE:
        return GIVEN_DATABASE
    if not (path := KEPT / "swissprot-2014.fasta").exists():
        write_swissprot(path)
    return path


@cache
def built(name):
    """A store of a set's proteins. The search is made once: pssmkit's cache keeps it."""
    store = scratch() / f"{name}.profiles"
    fasta = dataset(name) / "proteins.fasta"
    command("build", fasta, "--db", database(), "--on-error", "skip", "-o", store, heard=True)
    return store


@cache
def unpacked(name):
    """A set's published PSSMs, as files."""
    with zipfile.ZipFile(dataset(name) / "pssms.zip") as archive:
        archive.extractall(scratch() / name)
    return scratch() / name
