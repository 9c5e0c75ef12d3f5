"""One annotation, with every column that GAF, GPAD, GPI and gene2go have."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice, choices, evidence_filter, known_code
from kg.formats.identifiers import UNIPROT_ACCESSION, is_absolute
from kg.formats.report import Report


class Annotation(NamedTuple):
    """The first seventeen fields are GAF's columns, as GAF writes them."""

    database: str = ""
    accession: str = ""
    symbol: str = ""
    qualifier: str = ""
    term: str = ""
    references: str = ""
    evidence: str = ""
    with_from: str = ""
    aspect: str = ""
    name: str = ""
    synonyms: str = ""
    type: str = ""
    taxon: str = ""
    date: str = ""
    assigned_by: str = ""
    extensions: str = ""
    isoform: str = ""
    eco: str = ""
    properties: str = ""
    term_label: str = ""
    encoded_by: str = ""
    parent: str = ""
    members: str = ""
    xrefs: str = ""
    gene_properties: str = ""

    @property
    def gene(self) -> str:
        return f"{self.database}:{self.accession}" if self.database else self.accession


def qualifier_parts(qualifier: str) -> list[str]:
    return qualifier.replace(",", " ").replace("|", " ").split()


def database_and_accession(gene: str) -> tuple[str, str]:
    """The id columns of a gene that a table names in one cell."""
    database, _, accession = gene.partition(":")
    if accession and not is_absolute(gene):
        return database, accession
    return "UniProtKB" if UNIPROT_ACCESSION.fullmatch(gene) else "", gene


@lru_cache(1024)
def is_negated(qualifier: str) -> bool:
    return "NOT" in qualifier_parts(qualifier.upper())


@lru_cache(1 << 15)
def iso_date(written: str) -> str:
    """`20190114` as `2019-01-14`; empty if it is no date."""
    try:
        return date.fromisoformat(written).isoformat() if "W" not in written else ""
    except ValueError:
        return ""


def taxon_number(taxon: str) -> str:
    """`9606` from `taxon:9606|taxon:1280`, `NCBITaxon:9606` or `9606`."""
    return taxon.partition("|")[0].rpartition(":")[2]


def taxon_curie(taxon: str) -> str:
    return f"NCBITaxon:{number}" if (number := taxon_number(taxon)) else ""


def taxon_filter(given: Choice) -> set[str]:
    numbers = {taxon_number(item) for item in choices(given)}
    if odd := sorted(number for number in numbers if not number.isdigit()):
        raise InputError(f"{odd[0]} is no NCBI taxon id. Give a number, such as 9606 for human.")
    return numbers


def filtered(
    annotations: Iterable[Annotation], report: Report, evidence: Choice, taxon: Choice
) -> Iterator[Annotation]:
    passes, taxa = lru_cache(1024)(evidence_filter(evidence)), taxon_filter(taxon)
    for annotation in annotations:
        if not passes(annotation.evidence):
            known = known_code(annotation.evidence)
            report.read["left out by evidence" if known else "left out by unknown evidence"] += 1
        elif taxa and taxon_number(annotation.taxon) not in taxa:
            report.read["left out by taxon"] += 1
        else:
            yield annotation
