"""The tutorials run, the links lead somewhere, and the generated pages are current."""

import ast
import os
import pkgutil
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pssmkit.cli import app, run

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


def test_generated_pages_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    for file, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert file.read_text("utf-8") == text, "run: make docs"


def sections(page, level):
    parts = re.split(rf"^{level} (.*)\n", (ROOT / "docs" / page).read_text("utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@pytest.mark.parametrize(
    "package", ["", "learn.", "learn.classify.", "learn.regress.", "embedding.", "plot."]
)
def test_api_page_has_every_public_name(package):
    headings = sections("api.md", "###")
    for name in pkgutil.resolve_name(f"pssmkit.{package}".rstrip(".")).__all__:
        assert package + name in headings or (name.endswith("Model") and f"learn.{name}" in headings)


def test_api_page_shows_no_internals():
    page = (ROOT / "docs" / "api.md").read_text("utf-8").partition("-->")[2]
    assert not re.findall(r"<\w.*>|0x[0-9a-f]+|\b_\w+|--\w+", page), "a repr, a private name or a flag"

    signatures = re.findall(r"^```text\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    calls = [call for block in signatures for call in re.split(r"\n(?=\S)", block.strip())]
    assert len(calls) > 50
    for call in calls:
        ast.parse(f"def {call.replace('.', '_', call.partition('(')[0].count('.'))}: ...")

    code = " ".join([*signatures, *re.findall(r"(?<!`)`([^`\n]+)`", page)])
    source = "\n".join(file.read_text("utf-8") for file in ROOT.glob("src/**/*.py"))
    classes = set(re.findall(r"^class (\w+)", source, re.MULTILINE))
    documented = {heading.rpartition(".")[2] for heading in sections("api.md", "###")}
    stored_fields = {"recipe", "fingerprints", "blend", "scorer", "pair_keys", "compact_scores"}
    assert not set(re.findall(r"\w+", re.sub(r'"[^"]*"', "", code))) & (classes - documented | stored_fields)


def command_paths(group=app, path=()):
    for word in (word for word in group if not word.startswith("-")):
        if group[word].default_command:
            yield (*path, word)
        yield from command_paths(group[word], (*path, word))


def test_commands_page_says_all_that_the_help_does(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")  # one line for each option
    page, checked = sections("commands.md", "##"), 0
    for path in command_paths():
        assert run([*path, "--help"]) == 0
        own = page[" ".join(path)]
        linked = [text for name, text in page.items() if f"(#{name.lower().replace(' ', '-')})" in own]
        rows = "\n".join([own, *linked]).splitlines()
        for flag, rest in re.findall(r"^\W{1,6}(--[a-z-]+)(.*)", capsys.readouterr().out, re.MULTILINE):
            assert flag in own or f"`{flag}" in page["Shared options"], (path, flag)
            notes = re.findall(r"\[(?:choices|default|env var): (.*?)\]", rest)
            words = {word for note in notes for word in note.split(", ")} - {"False", "()"}
            described = [row for row in rows if re.match(rf"\| `{flag}[`, ]", row)]
            assert any(all(f"`{word}`" in row for word in words) for row in described), (path, flag)
            checked += 1
    assert checked > 400
