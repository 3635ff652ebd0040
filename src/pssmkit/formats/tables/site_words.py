"""The ways in which a site or a mutation is written."""

import re
from typing import NamedTuple

from pssmkit.core.limits import MAX_PROTEIN_LENGTH
from pssmkit.formats.tables.words import whole_number

_CODES = "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL SEC TER"
_LETTERS = dict(zip(_CODES.split(), "ARNDCQEGHILKMFPSTWYVU*", strict=True))
_RESIDUE = f"{_CODES.replace(' ', '|')}|[A-Z]"
# PhosphoSitePlus adds the modification: S12-p, K45-ub, R7-m2.
_SITE = re.compile(rf"(?:P\.)?\(?({_RESIDUE})-?(\d{{1,9}})(?:({_RESIDUE}|[*=])|-[A-Z]{{1,2}}\d?)?\)?")
_ACCESSION = re.compile(r"[OPQ]\d{5}")


class Site(NamedTuple):
    position: int
    """Counted from 1."""
    residue: str = ""
    mutant: str = ""


def letter(cell: str) -> str | None:
    """An amino acid's letter, from its letter or its three-letter code."""
    return _LETTERS.get(cell.upper(), cell.upper()) if re.fullmatch(_RESIDUE, cell[:4].upper()) else None


def site(cell: str) -> Site | None:
    """The site written as 123, S123, Ser123, A123V or p.Ala123Val."""
    if len(cell) > 30 or _ACCESSION.fullmatch(cell):
        return None
    if match := _SITE.fullmatch(cell.upper()):
        residue, mutant = (_LETTERS.get(code, code) for code in (match[1], match[3] or ""))
        return Site(int(match[2]), residue, residue if mutant == "=" else mutant)
    position = whole_number(cell)
    return None if position is None else Site(position)


def mutation(cell: str) -> Site | None:
    return found if (found := site(cell)) and found.mutant else None


def site_list(cell: str) -> list[Site] | None:
    """One site, or a list such as "6,13,18", "S6; T13" or "[4, 10-15]". Several mutations are no list."""
    if not re.fullmatch(r"\d+,\d*[1-9]\d*", cell) and (single := site(cell)):
        return None if single.mutant == "*" else [single]
    sites: list[Site] = []
    for part in re.findall(r"[^\s,;|\[\]{}']+", cell):
        if span := re.fullmatch(r"(\d{1,6})(?:-|\.\.)(\d{1,6})", part):
            if int(span[1]) > int(span[2]) or len(sites) + int(span[2]) - int(span[1]) > MAX_PROTEIN_LENGTH:
                return None
            sites += map(Site, range(int(span[1]), int(span[2]) + 1))
        elif (found := site(part)) and not found.mutant and not re.match(r"0\d", part):
            sites.append(found)
        else:
            return None
    return sites
