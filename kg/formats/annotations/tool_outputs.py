"""Annotations as eggNOG-mapper, InterProScan and the Human Phenotype Ontology write them."""

import re
from collections.abc import Iterator

from kg.formats.annotations.record import Annotation, database_and_accession
from kg.formats.files import File, open_bytes
from kg.formats.report import Report
from kg.formats.sequences.xrefs import read_links
from kg.formats.tables.reader import read_table

_GO_ID = re.compile(r"GO:\d{7}")
_DAY = re.compile(r"\[(\d{4})-(\d\d)-(\d\d)\]")
# HPO's frequencies for a feature that was looked for and not found: none of n, and Excluded.
_ABSENT = re.compile(r"0/\d+|0(?:\.0+)?%|HP:0040285")
_HEAD = 4096


def _inferred(gene: str, term: str, tool: str, symbol: str = "") -> Annotation:
    database, accession = database_and_accession(gene)
    return Annotation(database, accession, symbol, term=term, evidence="IEA", assigned_by=tool)


def read_eggnog(path: File, report: Report) -> Iterator[Annotation]:
    columns = {
        "query": ("query name",),
        "GOs": ("GO terms",),
        "Preferred_name": ("predicted gene name",),
    }
    table = read_table(path, columns, required=("query", "GOs"), needs_header=True)
    for gene, cell, symbol, _ in table:
        if not (gene and (terms := _GO_ID.findall(cell))):
            report.read["left out for having no GO term"] += 1
            continue
        yield from (_inferred(gene, term, "eggNOG-mapper", symbol.strip("-")) for term in terms)


def has_go_terms(path: File) -> bool:
    """Whether InterProScan was run with `--goterms`, and found any."""
    return any(_GO_ID.fullmatch(link) for _, link in read_links(path, "interproscan", Report()))


def read_interproscan(path: File, report: Report) -> Iterator[Annotation]:
    for protein, link in read_links(path, "interproscan", Report()):
        if _GO_ID.fullmatch(link):
            yield _inferred(protein, link, "InterProScan")


def read_hpo(path: File, report: Report) -> Iterator[Annotation]:
    """Diseases in `phenotype.hpoa`; genes in `genes_to_phenotype.txt` and its inverse."""
    names = (
        "hpo_id", "ncbi_gene_id", "gene_symbol", "disease_id", "database_id", "disease_name",
        "qualifier", "reference", "evidence", "frequency", "biocuration",
    )  # fmt: skip
    table = read_table(path, dict.fromkeys(names, ()), required=["hpo_id"], needs_header=True)
    with open_bytes(path) as stream:
        if version := re.search(rb"#(?:version|date): *(\d{4}-\d\d-\d\d)", stream.read(_HEAD)):
            report.version = version[1].decode()
    for term, gene, symbol, source, disease, name, *details, line in table:
        qualifier, references, code, frequency, curation = details
        is_absent = bool(_ABSENT.fullmatch(frequency))
        if ":" not in term or not (gene or ":" in disease):
            report.warn("skipped rows without a gene or a term id", f"{gene} {term}", line=line)
        elif not gene:
            database, _, accession = disease.partition(":")
            yield Annotation(
                database,
                accession,
                name,
                "NOT" if is_absent else qualifier,
                term,
                references.replace(";", "|"),
                code,
                date="".join(max(_DAY.findall(curation), default=())),
                assigned_by="HPO",
            )
        elif is_absent:  # In one of the gene's diseases, which says nothing of its others.
            report.read["left out for a frequency of zero"] += 1
        else:
            yield Annotation(
                "NCBIGene",
                gene.rpartition(":")[2],
                symbol.strip("-"),
                term=term,
                with_from=source,
                taxon="taxon:9606",
                assigned_by="HPO",
            )
