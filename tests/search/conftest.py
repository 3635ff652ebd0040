from importlib.resources import files
from pathlib import Path

import pytest

from pssmkit.formats.fasta import read_fasta
from pssmkit.search import programs

EXAMPLE = Path(str(files("pssmkit") / "example"))
PROGRAMS = {
    "psiblast": ["psiblast"],
    "hybrid": ["psiblast"],
    "mmseqs": ["mmseqs"],
    "hmmer": [],
    "embedded": [],
}


@pytest.fixture(scope="session")
def database():
    return EXAMPLE / "database.fasta.gz"


@pytest.fixture(scope="session")
def example():
    return read_fasta(EXAMPLE / "proteins.fasta")


@pytest.fixture(scope="session")
def needs():
    """Skip unless an engine's programs are installed."""

    def check(engine):
        if not all(map(programs.installed, PROGRAMS[engine])):
            pytest.skip(f"needs {' and '.join(PROGRAMS[engine])}")

    return check


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, at a path that would trip a shell or BLAST+."""
    folder = tmp_path / "my cache; $(x) é"
    monkeypatch.setenv("PSSMKIT_CACHE", str(folder))
    return folder


@pytest.fixture
def fasta(tmp_path):
    def write(sequences, name="proteins.fasta"):
        (tmp_path / name).write_text("".join(f">{id}\n{letters}\n" for id, letters in sequences.items()))
        return tmp_path / name

    return write
