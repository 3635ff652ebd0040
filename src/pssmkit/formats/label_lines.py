"""Three-line FASTA: telling a line of per-residue labels from the second line of a wrapped sequence."""

import re
from itertools import accumulate

_WRAP_WIDTHS = {50, 60, 70, 72, 75, 80, 100, 120}
_KNOWN_ALPHABETS = (set("HGIEBTSCLPX"), set("IOMSLBPTHU"), set("DOSX"))  # DSSP, topology, disorder
_SEPARATED = re.compile(r"[^\s,](?:[\s,]+[^\s,])+,?")
_SYMBOLS = re.compile(r"[0-9+?.-]*[0-9+][0-9+?.-]*")


def split_labels(lines: list[str]) -> tuple[str, str] | None:
    """The residues and the first track after them, if the lines divide into parts of one length."""
    lines = [re.sub(r"[\s,]", "", line) if _SEPARATED.fullmatch(line) else line for line in lines]
    ends = list(accumulate(map(len, lines)))
    text, breaks = "".join(lines), set(ends)
    splits = []
    for end in ends[:-1]:
        for length in {end, end - (text[end - 1] == "*")}:  # a stop may have no label
            if length and (len(text) - end) % length == 0 and end + length in breaks:
                splits.append((end, length))
    if not splits:
        return None
    # Where a wrapped record divides in several ways, the labels are the part with the fewest symbols.
    end, length = min(splits, key=lambda split: (len(set(text[split[0] :])), split[0]))
    return text[:end], text[end : end + length]


def has_label_lines(records: list[list[str]]) -> bool:
    """Whether most records divide so, and the second parts together do not read as protein."""
    sample = [lines for lines in records[:500] if 1 < len(lines) <= 200]
    parts = [found for lines in sample if (found := split_labels(lines))]
    if not parts or 2 * len(parts) < min(len(records), 500):
        return False
    residues, labels = ("".join(column) for column in zip(*parts, strict=True))
    if _SYMBOLS.fullmatch(labels):
        return True
    symbols, letters = set(labels.upper()), set(residues.upper())
    if len(labels) >= 12 and any(symbols - set("-.?_") <= known for known in _KNOWN_ALPHABETS):
        few = len(symbols) < len(letters)
    else:
        few = len(labels) >= 20 and 2 * len(symbols) <= len(letters)
    # A record or two of an ordinary file may well end in a full line of a repeat.
    widths = {len(lines[0]) for lines in sample}
    wrapped = len(parts) < 3 and len(widths) == 1 and widths <= _WRAP_WIDTHS
    return few and (not wrapped or any(symbols - set("-.?_") <= known for known in _KNOWN_ALPHABETS))
