"""UniProt flat files: sequence, names, organism, domains, keywords and papers."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

from kg.errors import InputError
from kg.formats.files import File, open_text
from kg.formats.report import Report
from kg.formats.sequences.protein import Protein, protein_id
from kg.formats.sequences.xrefs import DOMAIN_DATABASES, KEYWORD, normalise_xref

_EVIDENCE = re.compile(r" ?\{[^{}]*\}")
_FULL_NAME = re.compile(r"Full=([^;]+)")
_ENZYME = re.compile(r"\bEC[= ](\d[\d.n-]*)")


def read_uniprot(path: File, report: Report) -> Iterator[Protein]:
    entry: list[str] = []
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if line.strip():
                entry.append(line)
            if line.startswith("//"):
                yield _protein(_parse(entry, f"{path}, the entry that ends in line {number}"))
                entry = []
    if entry:
        raise InputError(f"{path} is cut off: its last entry has no //. Download it again.")


def _parse(entry: list[str], place: str) -> Any:
    from Bio import SwissProt

    # Features are not used, and their syntax is what changes between releases.
    text = "".join(line for line in entry if not line.startswith("FT"))
    try:
        with warnings.catch_warnings(action="ignore"):
            record = SwissProt.read(io.StringIO(text))
    except (ValueError, AssertionError, IndexError, AttributeError) as error:
        raise InputError(f"{place} is not in UniProt's format: {error}") from error
    if not record.accessions or not record.sequence:
        raise InputError(f"{place} has no accession or no sequence.")
    return record


def _protein(record: Any) -> Protein:
    def bare(text: str) -> str:
        return _EVIDENCE.sub("", text).strip()

    names = bare(record.description)
    xrefs = [f"EC:{number}" for number in _ENZYME.findall(names)]
    domains = (link for link in record.cross_references if link[0].lower() in DOMAIN_DATABASES)
    xrefs += [":".join(link[:2]) for link in domains]
    # Biopython also splits at a line break inside a keyword's evidence.
    keywords = bare(";".join(record.keywords)).split(";")
    xrefs += [f"{KEYWORD}:{keyword}" for keyword in keywords if keyword]
    papers = [
        f"PMID:{number}"
        for citation in record.references
        for database, number in citation.references
        if database == "PubMed"
    ]
    section = "tr" if record.data_class == "Unreviewed" else "sp"
    name = f"{section}|{record.accessions[0]}|{record.entry_name}"
    return Protein(
        protein_id(name),
        record.sequence.upper(),
        full[1] if (full := _FULL_NAME.search(names)) else names,
        bare(record.gene_name[0].get("Name", "")) if record.gene_name else "",
        f"NCBITaxon:{bare(record.taxonomy_id[0])}" if record.taxonomy_id else "",
        record.organism.partition(" (")[0].rstrip("."),
        name,
        tuple(dict.fromkeys(filter(None, map(normalise_xref, xrefs)))),
        tuple(dict.fromkeys(papers)),
    )
