"""What proteins are linked to: domains, enzyme numbers, keywords and papers."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.identifiers import USUAL, gene_iri
from kg.formats.report import Report
from kg.formats.sequences.protein import protein_id
from kg.formats.tables.reader import (
    GENE_COLUMN,
    HEADER_WITHIN,
    check_mostly_fit,
    header_key,
    read_cells,
    read_table,
)
from kg.formats.triples import Triple, text
from kg.vocab import OL

KEYWORD = "UniProtKB-KW"
PAPER = "PMID"


def _spellings(*databases: str) -> dict[str, str]:
    """Each database's first spelling, by all its spellings in lower case."""
    return {name.lower(): names[0] for names in map(str.split, databases) for name in names}


# The spellings of InterProScan 5 and 6, UniProt and GO's mapping files, less spaces and dashes.
DOMAIN_DATABASES = _spellings(
    "InterPro", "Pfam", "SMART", "PRINTS", "PIRSF", "PANTHER", "CDD", "SFLD", "HAMAP", "ProDom",
    "UniPathway", "Gene3D CATHGene3D G3DSA", "FunFam CATHFunFam", "SUPERFAMILY SUPFAM",
    "PROSITE ProSitePatterns ProSiteProfiles", "NCBIfam TIGRFAM TIGRFAMs JCVITIGRFAMS",
)  # fmt: skip
_PREFIXES = DOMAIN_DATABASES | _spellings(
    "AntiFam", "PIRSR", "Coils", "MobiDBLite", "Phobius", "TMHMM", "DeepTMHMM", "TMbed",
    "SignalP_EUK SignalPEuk", "SignalP_PROK SignalPProk",
    "EC", "GO", f"{KEYWORD} UniProtKBKW KW SPKW", f"{PAPER} PubMed",
)  # fmt: skip
_BARE = {
    "InterPro": r"IPR\d{6}",
    "Pfam": r"PF\d{5}(?:\.\d+)?",
    "PROSITE": r"PS\d{5}",
    "SMART": r"SM\d{5}",
    "EC": r"\d\.[\d-]+\.[\d-]+\.n?[\d-]+",
    KEYWORD: r"KW-\d{4}",
    PAPER: r"[0-9]+",
}
_LINK_COLUMNS = {
    "xref": ("xrefs", "cross-reference", "cross-references", "dbxref", "domain", "domains"),
    "pmid": ("pmids", "pubmed", "pubmed id", "paper", "papers"),
    "interpro": ("interpro id", "interpro accession"),
    "pfam": ("pfam id",),
    "ec": ("ec number",),
    "keyword id": ("keyword ids",),
}
_LINK = re.compile(r"[\w.-]+:[\w .:/+()-]+")
# A PMID as spreadsheets and pandas write a number: 7,545,954 or 7545954.0.
_NUMBER = re.compile(r"(\d{1,2}(?:[,.\s]\d{3})+)|(\d+)\.0")
_CHECKSUM = re.compile(r"[0-9a-fA-F]{32}")
_INTERPROSCAN_COLUMNS = 11
_INTERPRO, _GO_TERMS = 11, 13


@lru_cache(1 << 16)
def normalise_xref(written: str) -> str:
    """One spelling for a link, such as `Pfam:PF00069` or `PMID:9`; empty if it has no database."""
    prefix, colon, local = (part.strip() for part in written.partition(":"))
    if not colon:
        local = re.sub(r"^EC\s+", "", prefix)
        shapes = (name for name, shape in _BARE.items() if re.fullmatch(shape, local, re.I))
        prefix, local = next(shapes, ""), local.upper().replace(".N", ".n")
    prefix = _PREFIXES.get(re.sub(r"[\s_-]", "", prefix.lower()), prefix)
    if prefix == "EC":
        local = re.sub(r"(\.-)+$", "", local)
    elif prefix == "Pfam":
        local = local.partition(".")[0]
    elif prefix in ("Gene3D", "FunFam"):
        local = local.removeprefix("G3DSA:")
    return f"{prefix}:{local}" if prefix and local else ""


def is_paper(link: str) -> bool:
    return link.startswith(PAPER + ":")


def link_triple(protein: str, link: str) -> Triple:
    if is_paper(link):
        return protein, OL.paper, USUAL.expand(link)
    return protein, OL.xref, text(link)


def read_links(path: File, format: str, report: Report) -> list[tuple[str, str]]:
    """The distinct pairs of a protein's id and a link."""
    links: dict[tuple[str, str], None] = {}
    unfit: set[str] = set()
    identify = lru_cache(1024)(protein_id)
    rows = _interproscan(path, report) if format == "interproscan" else _table(path)
    for name, written, line in rows:
        if name and _LINK.fullmatch(link := normalise_xref(written)):
            links[identify(name), link] = None
        else:
            unfit.add(written)
            report.warn("skipped links that lack a protein, or are no id", written, line=line)
    if not links:
        raise InputError(
            f"{path} has {'; '.join(['no cross-reference', *report.warnings()])}. Write a protein "
            "and a link a line, as in P38398 Pfam:PF00533."
        )
    check_mostly_fit(path, len(links), unfit, "a protein and a link")
    report.read["links"] += len(links)
    return list(links)


def _table(path: File) -> Iterator[tuple[str, str, int]]:
    headings = {header_key(h): name for name, more in _LINK_COLUMNS.items() for h in (name, *more)}
    top = (cell for _, cells in read_cells(path, spaces=True)[:HEADER_WITHIN] for cell in cells)
    first = next((headings[key] for key in map(header_key, top) if key in headings), "xref")
    columns = {"protein": (*GENE_COLUMN, "query"), **_LINK_COLUMNS}
    for name, *cells, line in read_table(path, columns, required=["protein", first]):
        for written in re.split(r"[;,|]", ";".join(map(_plain, cells))):
            if written.strip() not in ("", "-"):
                yield name, written, line


def _plain(cell: str) -> str:
    number = _NUMBER.fullmatch(cell)
    return re.sub(r"\D", "", number[1] or number[2]) if number else cell


def _interproscan(path: File, report: Report) -> Iterator[tuple[str, str, int]]:
    for line, cells in read_cells(path):
        if len(cells) >= _INTERPROSCAN_COLUMNS and _CHECKSUM.fullmatch(cells[1]):
            found = [f"{cells[3]}:{cells[4]}"]
            found += re.findall(r"IPR\d{6}", "".join(cells[_INTERPRO : _INTERPRO + 1]))
            found += re.findall(r"GO:\d{7}", "".join(cells[_GO_TERMS : _GO_TERMS + 1]))
            yield from ((cells[0], link, line) for link in found)
        elif line > 1 and not cells[0].startswith("#"):  # The first may be a header.
            report.warn("skipped rows that are no InterProScan match", " ".join(cells), line=line)


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    for protein, link in read_links(path, format, report):
        yield link_triple(gene_iri(protein), link)
