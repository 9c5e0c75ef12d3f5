"""The proteins that a user brings, with all that is known of them."""

import os
from collections.abc import Sequence

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.formats.sequences.files import Sequences, given_proteins, read_proteins
from kg.formats.sequences.protein import Protein
from kg.formats.sequences.xrefs import read_links
from kg.graph.ontology.taxonomy import Taxonomy
from kg.progress import counted, log
from kg.proteins.sources import Sources

Files = File | Sequence[File] | None


def listed(files: Files) -> Sequence[File]:
    return [files] if isinstance(files, str | os.PathLike) else files or []


def given_taxon(taxonomy: Taxonomy, taxon: str | int | None) -> str:
    """The CURIE of an id, or of an organism's or clade's name."""
    if "," in str(taxon):
        raise InputError(
            f"Give one taxon, not {taxon}. For several, write OX=9606 in the definition lines."
        )
    return taxonomy.chosen(taxon) if taxon else ""


def read_queries(
    sources: Sources, fasta: File | Sequences, xrefs: Files, given: str = ""
) -> list[Protein]:
    """`given` is the taxon of the proteins whose definition lines name none."""
    if isinstance(fasta, str | os.PathLike):
        format, report = detect(fasta), Report(str(fasta))
        if format.kind != "sequences":
            raise InputError(f"{fasta} is {format.title}, not FASTA or a UniProt flat file.")
        proteins = list(read_proteins(fasta, format.name, report))
    else:
        proteins = list(given_proteins(fasta, report := Report()))
    report.tell()
    ids = {protein.id for protein in proteins}
    proteins = sources.linked(
        proteins, [link for file in listed(xrefs) for link in _links(file, ids)]
    )

    taxa = {subject.organism: subject.taxon for subject in sources.subjects if subject.organism}
    for organism in {p.organism for p in proteins if p.organism and not p.taxon} - taxa.keys():
        taxa[organism] = given or sources.taxonomy.named(organism)
    return [p._replace(taxon=p.taxon or taxa.get(p.organism) or given) for p in proteins]


def _links(file: File, ids: set[str]) -> list[tuple[str, str]]:
    report = Report(str(file))
    format = detect(file)
    if format.kind not in ("xrefs", "annotations") and format.name != "headers":
        raise InputError(
            f"{file} is {format.title}, not InterProScan TSV or a cross-reference table."
        )
    links = read_links(file, format.name, report)
    report.tell()
    used = [link for link in links if link[0] in ids]
    if not used:
        raise InputError(
            f"{file} is about other proteins, such as {links[0][0]}, than {min(ids)} and the rest. "
            "Both files must use the same ids."
        )
    log.info("%s: links for %s.", file, counted(len({protein for protein, _ in used}), "protein"))
    return used
