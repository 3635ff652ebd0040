"""Rewrites the parts of the docs that derive from the code: everything below each page's marker."""

from pathlib import Path

import api_page
import commands_page

from pssmkit.descriptors import reference

MARKER = "<!-- `make docs` writes the rest of this page. -->\n\n"


def pages() -> dict[Path, str]:
    writers = {"descriptors.md": reference, "commands.md": commands_page, "api.md": api_page}
    files = {Path(__file__).with_name(name): writer.markdown() for name, writer in writers.items()}
    return {
        file: file.read_text("utf-8").partition(MARKER)[0] + MARKER + part for file, part in files.items()
    }


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, "utf-8", newline="\n")
