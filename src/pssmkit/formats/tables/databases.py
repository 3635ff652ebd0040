"""The downloads of interaction and modification databases. Knowing their columns, we need not ask about them."""

import re

from pssmkit.formats.tables import mitab
from pssmkit.formats.tables.column import Column
from pssmkit.formats.tables.table import Table
from pssmkit.formats.tables.words import bare, is_number, side, whole_number

_STRING_SIGN = re.compile(r"combinedscore|isdirectional|aisacting|stringida")
_STRING = re.compile(
    r"(neighborhood|(gene)?fusion|(phylogenetic)?cooccurr?ence|homology|coexpression|experiment|database"
    r"|(automated)?textmining).*|(combined|[nfpaedt])?score|mode|action|isdirectional|aisacting|ncbitaxonid"
    r"|node[12](annotation|.*internalid)"
)
_BIOGRID = re.compile(
    r"(biogrid|experimentalsystem|author|publication|pubmed|organism|throughput|score|modification|phenotypes"
    r"|qualifications|tags|source|ontology|synonyms|aliases).*"
)
_PHOSPHOSITE = re.compile(
    r"kin.*|huchrloc|sitegrpid|mwkd|domain|site7aa|ltlit|mslit|mscst|cstcat|ambiguoussite|invivorxn|invitrorxn"
    r"|(sub)?organism|(sub)?geneid|prottype|on(function|process|protinteract|otherinteract)|pmids|notes"
)
_HIPPIE = ("UniProt A", "Entrez id A", "UniProt B", "Entrez id B", "confidence", "evidence")
_DBPTM = ("entry name", "accession", "position", "modification", "PubMed", "window")


def explain_pairs(table: Table) -> None:
    """Set aside a database's own columns, and leave out its rows that are no physical pair of proteins."""
    headers = {bare(column.header): column for column in table.columns}
    if mitab.recognises(table):
        mitab.explain(table)
        return
    if any(map(_STRING_SIGN.fullmatch, headers)):
        _set_aside(table, _STRING)
    elif "experimentalsystem" in headers or "experimentalsystemtype" in headers:
        _explain_biogrid(table)
    elif not table.headed and len(table.columns) == 6 and _is_hippie(table.columns):
        _name(table, _HIPPIE)
        table.set_aside(table.columns[4:])
        for column in table.columns[0:4:2]:
            table.replace(_one_of_several(table, column, ","))
    for column in table.columns[:100]:
        kinds = {cell.lower().removesuffix(" interactions") for cell in column.filled[:3]}
        is_system = bare(column.header) == "experimentalsystem"
        if (is_system or (kinds and kinds <= {"physical", "genetic"})) and column not in table.matching(
            "label"
        ):
            table.leave_out(column.each(mitab.is_genetic, bool), "of genetic interactions")
            table.set_aside([column])


def explain_sites(table: Table) -> None:
    """Set aside the columns of PhosphoSitePlus and dbPTM that are neither the protein nor the site."""
    headers = {bare(column.header): column for column in table.columns}
    if "modrsd" in headers or "submodrsd" in headers:
        _set_aside(table, _PHOSPHOSITE)
        if "submodrsd" in headers and "gene" in headers:
            table.set_aside([headers["gene"]])  # the kinase's
        table.organisms = [headers[name] for name in ("organism", "suborganism") if name in headers]
        accessions = [headers[name] for name in ("accid", "subaccid") if name in headers]
        others = [headers[name] for name in ("gene", "protein", "substrate", "subgene") if name in headers]
        known = [column for column in accessions + others[::-1] if (table.found(column) >= 0).any()]
        if accessions and (not known or known[0] is accessions[0]):
            table.set_aside(others)  # only the accession says which isoform is numbered
        table.lists_positives = True
    elif not table.headed and len(table.columns) == 6 and _is_dbptm(table.columns):
        _name(table, _DBPTM)
        table.set_aside(table.columns[3:])
        table.window = table.columns[5]
        table.lists_positives = True


def _set_aside(table: Table, headers: re.Pattern[str]) -> None:
    table.set_aside(column for column in table.free if headers.fullmatch(bare(column.header)))


def _name(table: Table, headers: tuple[str, ...]) -> None:
    for column, header in zip(table.columns, headers, strict=True):
        column.header = header
    table.headed = True


def _explain_biogrid(table: Table) -> None:
    _set_aside(table, _BIOGRID)
    organisms = [column for column in table.columns if re.fullmatch("organism.*id.*", bare(column.header))]
    table.organisms = organisms[:2]
    for column in table.columns:
        if side(column.header) and not _BIOGRID.fullmatch(bare(column.header)):
            table.replace(_one_of_several(table, column, "|"))


def _one_of_several(table: Table, column: Column, separator: str) -> Column:
    """Of the ids that a cell gives for one gene, the first that has a profile."""

    def chosen(cell: str) -> str:
        ids = cell.split(separator)
        return next(
            (id for id in ids if table.proteins and id in table.proteins), "" if cell == "-" else ids[0]
        )

    return column.changed(chosen)


def _is_hippie(columns: list[Column]) -> bool:
    numbers = all(columns[index].share(is_number) > 0.9 for index in (1, 3, 4))
    return numbers and columns[5].share(re.compile("(experiments|pmids|sources):").search) > 0.5


def _is_dbptm(columns: list[Column]) -> bool:
    windows = columns[5].share(re.compile("[-A-Za-z]{21}").fullmatch) > 0.5
    return windows and columns[2].share(whole_number) > 0.9 and columns[3].share(is_number) == 0
