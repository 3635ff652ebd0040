import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SKIPS = {
    "in a test": "def test_it(): pytest.skip()",
    "by a mark": "@pytest.mark.skip\ndef test_it(): pass",
    "of a module": "pytest.importorskip('no_such_module')",
}


@pytest.mark.parametrize("skip", SKIPS.values(), ids=SKIPS)
def test_ci_counts_a_skip_as_a_failure(tmp_path, monkeypatch, skip):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_it.py").write_text(f"import pytest\n{skip}\n")
    run = subprocess.run([sys.executable, "-m", "pytest", "--no-skips"], cwd=tmp_path, capture_output=True)
    assert run.returncode and b"Skipped under --no-skips" in run.stdout
