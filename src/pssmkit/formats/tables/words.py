"""The words that people use in tables."""

import re

_PROTEIN = (
    r"(protein|prot|gene|interactor|uniprot|partner|node|orf|accession|acc|entry|name|id|seq|chain|pdb|p"
    r"|symbol|locus|kb|ac)+"
)
_HEADERS = {
    "protein_a": rf"{_PROTEIN}(a|1)(id|name)?|a|bait|source|from|query|first",
    "protein_b": rf"{_PROTEIN}(b|2)(id|name)?|b|prey|target|to|second",
    "protein": rf"(?!seqs?$){_PROTEIN}s?|identifier|sequence(id|name)",
    "label": r"(class)?labels?|class|y|(is)?interact(s|ion|ing)?|category|outcome|truth",
    "split": r"split|(data|sub)?set|partition",
    "position": r"(seq|sequence|uniprot|protein|aa|res|residue|site|mod|mutation)?pos(ition)?s?"
    r"|(phospho|ptm|mod)?sites?|residues?|res(idue)?(number|num|no|id|index)|resi|(sub)?modrsd",
    "mutation": r"(aa|protein)?(mutation|mutant|variant|substitution|change)s?|mut|hgvsp(ro)?",
    "sequence": r"(aa|aminoacid|prot|protein|peptide|mutated|mutant|wt|wildtype|target|full)?seq(uence)?s?[ab12]?"
    r"|peptides?|window|primary",
    "residue": r"(wt|wild|wildtype|ref|reference|original|from)(aa|res|residue)?|aa|aminoacid|res|residue|code",
    "mutant": r"(mt|mut|mutant|mutated|mutation|alt|new|to|variant|substitution)(type|aa|res|residue)?",
    "start": r"start|begin|from|first",
    "end": r"end|stop|to|last",
}
_ROLE_HEADERS = {role: re.compile(pattern) for role, pattern in _HEADERS.items()}
_REMARKS = re.compile(
    r"(seq|sequence|protein)?len(gth)?|desc(ription)?|(note|comment|remark|reference)s?|p(ub)?m(e)?(id|d)s?|pubmedids?"
    r"|doi|year|date|(cv)?fold|cluster(id)?|index|row|(protein|gene|entry)names?|tax(on)?id|.*(synonym|alias).*"
)
_SIDE = re.compile(r"(?<=[\W_a-z])[AB](?![A-Za-z])|(?<=[\W_])[ab](?![A-Za-z])|(?<=[\D])[12](?!\d)|[ab]$")

_POSITIVE = ("1", "+", "yes", "y", "true", "t", "positive", "pos", "interacting")
_NEGATIVE = ("0", "-1", "-", "no", "n", "false", "f", "negative", "neg", "non-interacting")
BINARY = dict.fromkeys(_POSITIVE, 1) | dict.fromkeys(_NEGATIVE, 0)
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
MISSING = frozenset(("", "na", "n/a", "nan", "null", "?", "<na>"))
_NUMBER = re.compile(r"[-+]?(\d*[.,]?\d+|\d+\.)([eE][-+]?\d+)?|NaN|nan")
_NEGATION = re.compile(r"\bnon|\b(no|not|neg|negatives?|false|decoys?|random|shuffled|unbound)\b")


def bare(cell: str) -> str:
    """A header cell without case, spaces and punctuation."""
    return re.sub(r"[^a-z0-9]", "", cell[:60].lower())


def names_role(cell: str, role: str) -> bool:
    return _ROLE_HEADERS[role].fullmatch(bare(cell)) is not None


def names_any_role(cell: str) -> bool:
    return any(names_role(cell, role) for role in _ROLE_HEADERS if role not in ("residue", "mutant"))


def names_remark(cell: str) -> bool:
    """Whether the header is of a column that is neither a label nor a position, whatever it holds."""
    return _REMARKS.fullmatch(bare(cell)) is not None


def names_synonyms(cell: str) -> bool:
    return re.search("synonym|alias", bare(cell)) is not None


def side(header: str) -> tuple[str, int] | None:
    """For a header such as node2_id or Symbol A: the rest of it, and 0 for the first partner or 1 for the second."""
    marks = list(_SIDE.finditer(header[:60]))
    if not marks:
        return None
    mark = marks[-1]
    return bare(header[: mark.start()] + header[mark.end() :]), int(mark[0] in "bB2")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell[:40]) is not None


def is_value(cell: str) -> bool:
    """Whether it is a number, a label or a split, as no column's name is. y may be either."""
    word = cell[:40].lower()
    return word in SPLITS or (word in BINARY and word != "y") or is_number(cell)


def number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma."""
    if len(cell) > 40 or not is_number(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if abs(value) < float("inf") else None


def plain_number(cell: str) -> str:
    """1.00, +1 and 1E+00 as 1; anything else as it is."""
    value = number(cell)
    return str(int(value)) if value is not None and value.is_integer() else cell


def binary(cell: str) -> int | None:
    return BINARY.get(plain_number(cell).lower().rstrip("."))


def negates(cell: str) -> bool:
    """Whether it reads as the name of a negative class: "no binding", "non-interacting", "decoy"."""
    return _NEGATION.search(cell[:60].lower().replace("_", " ")) is not None


def split(cell: str) -> str | None:
    return SPLITS.get(cell.lower())


def whole_number(cell: str) -> int | None:
    # 1,000 and 1.000 may be a thousand.
    plain = cell if re.fullmatch(r"\d+[.,]\d{3}", cell) else plain_number(cell)
    return int(plain) if re.fullmatch(r"[0-9]{1,9}", plain) else None
