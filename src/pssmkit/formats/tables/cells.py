"""A table file as rows of text, however it was saved. Text is read a block at a time."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from pssmkit.core.errors import InputError, some
from pssmkit.core.limits import MAX_FILE_BYTES
from pssmkit.formats.containers import opened
from pssmkit.formats.document import Document, PathLike, decompressed, reading
from pssmkit.runtime.overwriting import note_input

Row = tuple[int, list[str]]
"""A line number, and that line's cells."""

_BLOCK_BYTES = 1 << 20
_MAX_CELL_CHARACTERS = 1 << 23  # a number for each residue of the longest protein fits
_SAMPLE_LINES = 200
_FORMULA = re.compile(r"[=+\-@\t\r](?!\d+$)")
_LAST_LINE = "\0end"
_BARE_QUOTES = re.compile(r"\ttaxid:|\tExperimental System\t")  # MITAB and BioGRID never quote a cell


def as_spreadsheet_text(text: str) -> str:
    """The text, with an apostrophe before it if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def plain(cell: str) -> str:
    """A cell without blanks around it, or the marks that keep it text in a spreadsheet: '=A, or ="007"."""
    cell = cell.strip()
    if cell[:1] == "'" and _FORMULA.match(cell, 1):
        return cell[1:]
    return cell[2:-1] if cell[:2] == '="' and cell[-1] == '"' else cell


def as_text(value: Any) -> str:
    """A workbook's or a DataFrame's value as a text file would have it. A list is joined by semicolons."""
    if isinstance(value, str):
        return value
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0:
        return ";".join(map(as_text, value))
    text = str(value)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text.removesuffix(".0")


class TableFile:
    """A file, or the one file in an archive. It can be read once."""

    def __init__(self, source: PathLike | Document) -> None:
        self.name = source.name if isinstance(source, Document) else str(source)
        self._blocks = _blocks(source)
        self.start = next(self._blocks, b"")
        if self.start.startswith(b"PK\x03\x04") or self.start[257:262] == b"ustar":
            self.start, self._blocks = _unpacked(source, self.document()), iter(())

    def document(self) -> Document:
        return Document(self.name, b"".join([self.start, *self._blocks]))

    def rows(self) -> Iterator[Row]:
        """The rows, with cells as they are written: ``plain`` tidies one."""
        if self.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _workbook_rows(self.document())
        return self._text_rows()

    def _text(self, block: bytes) -> str:
        return Document(self.name, block).text().replace("\xa0", " ").replace("\N{MINUS SIGN}", "-")

    def _text_rows(self) -> Iterator[Row]:
        start = self._text(self.start)
        separator = _separator(start)
        texts: Iterator[str] = chain([start], map(self._text, self._blocks), [_LAST_LINE])
        if separator == " ":
            texts = (text.replace("\t", " ") for text in texts)
        csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARACTERS))
        reader = csv.reader(
            chain.from_iterable(map(io.StringIO, texts)),
            delimiter=separator,
            skipinitialspace=True,
            quoting=csv.QUOTE_NONE if start[:1] != '"' and _BARE_QUOTES.search(start) else csv.QUOTE_MINIMAL,
        )
        line = 1
        try:
            for cells in reader:
                last = reader.line_num
                if last > line and (last > line + 20 or cells[-1].endswith(_LAST_LINE)):
                    raise csv.Error("a quote is opened and never closed")
                if cells and cells[0] != _LAST_LINE:
                    yield line, cells
                line = last + 1
        except csv.Error as error:
            cause = f"{error}. Check that it is a table, and its quotes."
            raise InputError(f"{self.name}, line {line}: {cause}") from error


def _blocks(source: PathLike | Document) -> Iterator[bytes]:
    """The decompressed contents, cut at the ends of lines."""
    if isinstance(source, Document):
        whole = io.BytesIO(source.data)
        while block := whole.read(_BLOCK_BYTES):
            yield block + whole.readline()
        return
    note_input(source)
    with reading(source), Path(source).open("rb") as file:
        stream, size = decompressed(file), 0
        while block := stream.read(_BLOCK_BYTES):
            block += stream.readline(MAX_FILE_BYTES)
            if (size := size + len(block)) > MAX_FILE_BYTES:
                raise InputError(
                    f"{source}: it holds more than the limit of {MAX_FILE_BYTES >> 20:,} MB. Split it."
                )
            yield block


def _unpacked(source: PathLike | Document, document: Document) -> bytes:
    """A workbook as it is, or the one table in an archive, as databases pack their downloads."""
    if isinstance(source, Document) or not Path(source).is_file():
        return document.data
    with opened(Path(source)) as members:
        if isinstance(members, Document):
            return members.data
        first, names = b"", []
        for member in members:
            first = first or member.data
            names.append(member.name.rpartition("/")[2])
    if len(names) != 1:
        raise document.error(f"it packs {len(names):,} files ({some(names)}). Unpack it and give one table.")
    return first


def _separator(text: str) -> str:
    """The mark that cuts the most lines into one number of cells. Blanks must do clearly better."""
    lines = [line[:20_000] for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]]
    lines = [re.sub(r'"[^"\t]*"', "x", line) for line in lines if line.strip(" \t;,") and line[0] != "#"]

    def fit(separator: str | None) -> float:
        counts = Counter(len(line.strip(" ").split(separator)) for line in lines)
        cut = [count for cells, count in counts.items() if cells > 1]
        return sum(cut) + max(cut, default=0) / (len(lines) + 1)

    best = max("\t;,", key=fit)
    if all("\t" in line.strip() for line in lines[1:]) and fit("\t") >= max(2, len(lines) - 1):
        best = "\t"  # commas are then within cells
    if fit(best) >= max(1, len(lines) / 2) and not (best == "\t" and _mixes_blanks(lines)):
        return " " if best == "\t" and not any("\t" in line.strip() for line in lines) else best
    return " " if fit(None) >= max(1, len(lines) / 2) else "\t"


def _mixes_blanks(lines: list[str]) -> bool:
    """Whether tabs and spaces both stand between cells, as in a table typed by hand."""
    words = {len(line.split()) for line in lines[1:] or lines}
    return (
        len(words) == 1 and len({len(line.strip().split("\t")) for line in lines[1:]}) > 1 and max(words) < 8
    )


def _workbook_rows(document: Document) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(packed := io.BytesIO(document.data)):
            with zipfile.ZipFile(packed) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                    raise document.error(
                        f"it unpacks to more than {MAX_FILE_BYTES >> 20:,} MB. Save it as CSV."
                    )
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(document.data))
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names]
        filled = [sheet for sheet in sheets if sheet.height]
        if len(filled) > 1:
            names = ", ".join(sheet.name for sheet in filled)
            raise document.error(
                f"several sheets hold data ({names}). Save the right one as a file of its own."
            )
        grid = filled[0].to_python(skip_empty_area=False) if filled else []
    except (CalamineError, zipfile.BadZipFile) as error:
        raise document.error(f"it is not a workbook that can be read ({error}). Save it as CSV.") from error
    return ((line, list(map(as_text, cells))) for line, cells in enumerate(grid, 1))
