"""Rewrites the parts of the docs that derive from the code: everything below each page's marker."""

import contextlib
import inspect
import io
import re
from pathlib import Path
from typing import Any

from cyclopts import App
from rich.console import Console

import pssmkit
from pssmkit import learn, plot
from pssmkit.cli import app
from pssmkit.descriptors.reference import markdown
from pssmkit.learn import classify, regress

MARKER = "<!-- `make docs` writes the rest of this page. -->\n\n"


def commands(group: App = app, path: tuple[str, ...] = ()) -> str:
    """Each command's help. The option groups that commands share are shown once."""
    sections = []
    for name in group:
        if name.startswith("-"):
            continue
        if group[name].default_command is None:
            sections.append(commands(group[name], (*path, name)))
            continue
        with contextlib.redirect_stdout(printed := io.StringIO()):
            app.help_print([*path, name], console=Console(width=110, color_system=None, legacy_windows=False))
        text = re.sub(r" +$", "", printed.getvalue().strip(), flags=re.MULTILINE)
        sections.append(f"## {' '.join([*path, name])}\n\n```text\n{text}\n```\n")
        sections += filter(None, [commands(group[name], (*path, name))])
    return "\n".join(sections)


def without_repeats(page: str) -> str:
    seen = set()

    def once(panel: re.Match[str]) -> str:
        repeated = panel[0] in seen and panel[0].count("\n") > 4
        seen.add(panel[0])
        return f"{panel[1]} options: as above.\n" if repeated else panel[0]

    return re.sub(r"╭─ ([^─]+) ─+╮\n.*?╯\n", once, page, flags=re.DOTALL)


def entry(name: str, member: Any) -> str:
    signature = ""
    if not (isinstance(member, type) and issubclass(member, Exception)):
        parameters = inspect.signature(member).parameters.values()
        plain = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
        signature = re.sub(r"=([A-Z]\w+)\([^)]*\)", r"=\1()", str(inspect.Signature(plain)))
    text = inspect.cleandoc(member.__doc__ or "")
    text = re.sub(r"Parameters\n-+\n", "", re.sub(r"^(\S.*)\n    ", r"- `\1`: ", text, flags=re.MULTILINE))
    text = re.sub(r"\n    ", " ", text).replace("``", "`")
    parts = [f"### {name}\n\n`{name}{signature}`\n\n{text}\n"]
    for key, part in vars(member).items() if isinstance(member, type) else ():
        if (
            not key.startswith("_")
            and (inspect.isfunction(part) or isinstance(part, property))
            and part.__doc__
        ):
            summary = (
                inspect.cleandoc(part.__doc__).partition("\n\n")[0].replace("\n", " ").replace("``", "`")
            )
            parts.append(f"- `.{key}{'()' if inspect.isfunction(part) else ''}`: {summary}")
    return "\n".join(parts).rstrip() + "\n"


def api() -> str:
    sections = []
    for module in (pssmkit, learn, classify, regress, plot):
        sections += [
            f"## {module.__name__}\n",
            *(entry(name, getattr(module, name)) for name in module.__all__),
        ]
    return "\n".join(sections)


def pages() -> dict[Path, str]:
    parts = {"descriptors.md": markdown(), "commands.md": without_repeats(commands()), "api.md": api()}
    files = {Path(__file__).with_name(name): part for name, part in parts.items()}
    return {
        file: file.read_text("utf-8").partition(MARKER)[0] + MARKER + part for file, part in files.items()
    }


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, "utf-8", newline="\n")
