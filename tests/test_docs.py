"""The tutorials run, the links lead somewhere, and the generated pages are current."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NEED_DOWNLOADS = {"human-interactions"}
TUTORIALS = [page for page in sorted(ROOT.glob("docs/tutorials/*.md")) if page.stem not in NEED_DOWNLOADS]


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_tutorial(page, tmp_path):
    if not shutil.which("bash"):
        pytest.skip("the tutorials' commands need bash")
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    scripts = [["bash", "-euo", "pipefail", "-c", code] for language, code in blocks if language == "sh"]
    if python := "\n".join(code for language, code in blocks if language == "python"):
        scripts.append([sys.executable, "-c", python])
    assert scripts
    for script in scripts:
        ran = subprocess.run(script, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, f"{script[-1]}\n{ran.stderr}"


def test_links():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"


def test_generated_pages_are_current():
    for file, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        if file.name != "commands.md":  # its layout follows the versions of Cyclopts and Rich
            assert file.read_text("utf-8") == text, "run: make docs"
