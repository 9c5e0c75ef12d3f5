"""Titles, abstracts and MeSH terms from PubMed XML and MEDLINE text."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from kg.errors import InputError
from kg.formats.files import File, open_text
from kg.formats.identifiers import USUAL
from kg.formats.report import Report
from kg.formats.triples import Triple, text
from kg.formats.xml_input import plain_xml
from kg.vocab import DCTERMS, OL, RDF


class Paper(NamedTuple):
    """`mesh` holds the descriptors, without their qualifiers."""

    title: str = ""
    abstract: str = ""
    mesh: tuple[str, ...] = ()


def _pubmed(path: File) -> Iterator[tuple[str, Paper]]:
    def texts(record: ElementTree.Element, place: str) -> list[str]:
        return [" ".join("".join(found.itertext()).split()) for found in record.findall(place)]

    with plain_xml(path) as stream:
        for _, record in ElementTree.iterparse(stream):
            if record.tag in ("PubmedArticle", "PubmedBookArticle"):
                titles = texts(record, ".//ArticleTitle") + texts(record, ".//BookTitle")
                abstract = " ".join(texts(record, ".//Abstract/AbstractText"))
                mesh = tuple(texts(record, ".//MeshHeading/DescriptorName"))
                number = record.findtext("*/PMID", "").strip()
                yield number, Paper(next(iter(titles), ""), abstract, mesh)
                record.clear()


def _medline(path: File) -> Iterator[tuple[str, Paper]]:
    from Bio import Medline

    with open_text(path) as stream:
        # Biopython takes only an empty line for the end of a record.
        lines = (("\n", line) if line.startswith("PMID-") else (line,) for line in stream)
        try:
            for record in Medline.parse(line for some in lines for line in some if line.strip(" ")):
                mesh = (heading.partition("/")[0].lstrip("*") for heading in record.get("MH", ()))
                title = record.get("TI") or "".join(record.get("BTI", ()))
                yield record.get("PMID", ""), Paper(title, record.get("AB", ""), tuple(mesh))
        except (KeyError, IndexError, ValueError) as error:
            raise InputError(f"{path} is not sound MEDLINE text. Export it again.") from error


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    seen: set[str] = set()
    for number, paper in (_pubmed if format == "pubmed" else _medline)(path):
        if not number.isdigit() or number in seen:
            report.warn("skipped records without a PMID of their own", number or paper.title)
            continue
        seen.add(number)
        node = USUAL.expand(f"PMID:{number}")
        yield node, RDF.type, OL.Paper
        parts = [(DCTERMS.title, paper.title), (DCTERMS.abstract, paper.abstract)]
        parts += [(OL.mesh, heading) for heading in paper.mesh]
        yield from ((node, predicate, text(value)) for predicate, value in parts if value)
    if not seen:
        raise InputError(f"{path} holds no PubMed record.")
    report.read["papers"] += len(seen)
