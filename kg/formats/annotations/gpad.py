"""GPAD 1.1 to 2.0, and the GPI files that describe their genes."""

import re
from collections.abc import Iterator, Mapping

from kg.formats.annotations.dates import gaf_dates
from kg.formats.annotations.eco_classes import CODE_OF_ECO
from kg.formats.annotations.evidence import known_code
from kg.formats.annotations.gaf_names import RELATIONS
from kg.formats.annotations.lines import tabbed_lines
from kg.formats.annotations.record import Annotation, iso_date, taxon_number
from kg.formats.files import File
from kg.formats.report import Report

_ASPECTS = dict(RELATIONS.values())
_NO_CODE = "kept rows without an evidence code; for rare ECO classes, `kg fetch eco` and load again"
# GOA writes go_evidence=IEA in GPAD 1.1, and comment=go_evidence:IEA in 2.0.
_STATED_CODE = re.compile(r"\bgo_evidence[=:]\s*(\w+)", re.IGNORECASE)
# An isoform, or a chain that is cut from the protein: P12345-2, P12345:PRO_0000000001.
_UNIPROT_FORM = re.compile(r"([A-Z0-9]{6,10})(?:-\d+|[-:]PRO_\d+)")

_GPI_1 = ("symbol", "name", "synonyms", "type", "taxon", "parent", "xrefs", "gene_properties")
_GPI_2 = (*_GPI_1[:5], "encoded_by", "parent", "members", *_GPI_1[6:])

Genes = Mapping[tuple[str, str], Mapping[str, str]]


def read_gpi(path: File, report: Report) -> Genes:
    """Each gene's fields, by database and accession."""
    comments: list[str] = []
    genes = {}
    for _, cells in tabbed_lines(path, report, least=6, comments=comments):
        if ":" in cells[0] and not _header(comments, "gpi-version").startswith("1"):
            database, _, accession = cells[0].partition(":")
            fields = dict(zip(_GPI_2, cells[1:], strict=False))
        else:
            if _header(comments, "gpi-version") in ("1.0", "1.1"):
                cells.insert(0, _header(comments, "namespace"))
            database, accession = cells[:2]
            fields = dict(zip(_GPI_1, cells[2:], strict=False))
        genes[database, accession] = fields | {"taxon": _taxon(fields.get("taxon", ""))}
    return genes


def read_gpad(
    path: File,
    report: Report,
    genes: Genes,
    comments: list[str] | None = None,
    codes: Mapping[str, str] = CODE_OF_ECO,
) -> Iterator[Annotation]:
    """`codes` gives the GO evidence code of each ECO class."""
    for number, cells in tabbed_lines(path, report, least=10, comments=comments):
        first, second, relation, term, references, eco, with_from, partner = cells[:8]
        date, assigned_by, extensions, properties = [*cells[8:], "", ""][:4]
        if ":" in first:  # Version 2: a CURIE, NOT in a column of its own, a relation's id.
            database, _, accession = first.partition(":")
            qualifier = "|".join(filter(None, [second, RELATIONS.get(relation, [relation])[0]]))
        else:
            database, accession, qualifier = first, second, relation
        if not accession or ":" not in term:
            report.warn("skipped rows without a gene or a term id", " ".join(cells), line=number)
            continue
        stated = _STATED_CODE.search(properties)
        if not (code := (stated and known_code(stated[1])) or codes.get(eco.upper(), "")):
            report.warn(_NO_CODE, eco, line=number)
        if not (day := iso_date(date[:10]).replace("-", "") or gaf_dates([date]).get(date)):
            report.warn("kept rows with a broken date", date, line=number)
        form = database, accession
        database, accession = canonical = _canonical(form, genes)
        gene = dict(genes.get(canonical) or genes.get(form, {}))
        if canonical != form and canonical not in genes:
            gene.pop("parent", None)
        if genes and not gene:
            report.warn("kept rows whose gene the GPI lacks", accession, line=number)
        if partner:
            gene["taxon"] = f"{gene.get('taxon', '')}|{_taxon(partner)}"
        yield Annotation(
            database=database,
            accession=accession,
            qualifier=qualifier,
            term=term,
            references=references,
            evidence=code,
            eco=eco,
            with_from=with_from,
            aspect=_ASPECTS.get(qualifier.rpartition("|")[2], ""),
            date=day or date,
            assigned_by=assigned_by,
            extensions=extensions,
            isoform=":".join(form) if form != canonical else "",
            properties=properties,
            **gene,
        )


def _canonical(product: tuple[str, str], genes: Genes) -> tuple[str, str]:
    """The gene or protein that a product is a form of, which is often the product itself."""
    seen = set()
    while product not in seen:
        seen.add(product)
        database, accession = product
        parent = genes.get(product, {}).get("parent", "")
        if parent and "|" not in parent:
            prefix, colon, local = parent.partition(":")
            # MGI's accessions hold a colon of their own.
            is_accession = not colon or (database, parent) in genes
            product = (database, parent) if is_accession else (prefix, local)
        elif database == "UniProtKB" and (form := _UNIPROT_FORM.fullmatch(accession)):
            product = database, form[1]
    return product


def _taxon(written: str) -> str:
    return f"taxon:{taxon_number(written)}" if written else ""


def _header(comments: list[str], name: str) -> str:
    pairs = (comment.lstrip("! ").partition(":") for comment in comments)
    return next((value.strip() for key, _, value in pairs if key == name), "")
