"""Protein sequence files as records and as triples."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.identifiers import USUAL, gene_iri
from kg.formats.report import Report
from kg.formats.sequences.fasta import read_fasta, record, write_fasta
from kg.formats.sequences.protein import Protein
from kg.formats.sequences.uniprot import read_uniprot
from kg.formats.sequences.xrefs import link_triple
from kg.formats.triples import Triple, text, value_of
from kg.vocab import OL, RDF

# Names to sequences, as text or Biopython's Seq or SeqRecord; or SeqRecords.
Sequences = Mapping[Any, Any] | Iterable[Any]

# A short peptide can consist of A, C, G, T and N alone.
SHORTEST_NUCLEOTIDES = 40

_TEXTS = {
    "sequence": OL.sequence,
    "description": OL.proteinName,
    "symbol": OL.symbol,
    "organism": OL.organism,
    "name": OL.entryName,
}
_GIVEN = "The input"
_BASES = str.maketrans("", "", "ACGTUN")


def read_proteins(path: File, format: str, report: Report) -> Iterator[Protein]:
    return _checked(
        (read_uniprot if format == "uniprot" else read_fasta)(path, report), path, report
    )


def given_proteins(given: Sequences, report: Report) -> Iterator[Protein]:
    """Sequences in memory, read as a FASTA file of them would be: a name is a definition line."""
    from Bio.Seq import MutableSeq, Seq
    from Bio.SeqRecord import SeqRecord

    def read(name: object, item: Any) -> Iterator[Protein]:
        if isinstance(item, SeqRecord):
            # Of a FASTA file, Biopython keeps the id in the description too.
            text = f"{item.description} ".removeprefix(f"{item.id} ")
            text = text.removeprefix("<unknown description>")
            name, item = f"{item.id if name is None else name} {text}", item.seq
        if name is None or str(name).startswith("<unknown id>"):
            raise InputError("Sequences need names. Give a dict of them, or records with ids.")
        if not isinstance(item, str | Seq | MutableSeq):
            raise InputError(f"The sequence of {name} is {item!r:.40}. Give its residues as text.")
        return record(str(name).strip().removeprefix(">").strip(), str(item), report, _GIVEN)

    items = [given] if isinstance(given, SeqRecord) else given
    pairs = items.items() if hasattr(items, "items") else ((None, item) for item in items)
    return _checked((protein for pair in pairs for protein in read(*pair)), _GIVEN, report)


def _checked(proteins: Iterable[Protein], path: File, report: Report) -> Iterator[Protein]:
    """Each protein once. Nucleotides, and two sequences under one id, are refused."""
    seen: dict[str, int] = {}
    nucleotides = 0
    for protein in proteins:
        residues = protein.sequence
        if protein.id not in seen:
            seen[protein.id] = hash(residues)
            if len(residues) >= SHORTEST_NUCLEOTIDES and _is_nucleotides(residues):
                nucleotides += 1
                report.warn("kept sequences that look like DNA or RNA", protein.name)
            report.read["proteins"] += 1
            yield protein
        elif seen[protein.id] == hash(residues):
            report.warn("skipped repeated records", protein.name)
        else:
            raise InputError(f"{path} has two different sequences named {protein.id}. Rename one.")
    if not seen:
        raise InputError(f"{path} holds no sequence.")
    if nucleotides > len(seen) / 2:
        raise InputError(f"{path} holds DNA or RNA. Translate it into proteins first.")


def _is_nucleotides(residues: str) -> bool:
    return len(residues.translate(_BASES)) < len(residues) / 20


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    for protein in read_proteins(path, format, report):
        node = gene_iri(protein.id)
        yield node, RDF.type, OL.Protein
        for field, predicate in _TEXTS.items():
            if value := getattr(protein, field):
                yield node, predicate, text(value)
        if protein.taxon:
            yield node, OL.taxon, USUAL.expand(protein.taxon)
        for link in (*protein.xrefs, *protein.papers):
            yield link_triple(node, link)


def write(triples: Iterable[Triple], path: File, format: str, report: Report) -> None:
    fields = {predicate: field for field, predicate in _TEXTS.items()}
    records: dict[str, dict] = defaultdict(dict)
    for node, predicate, term in triples:
        if predicate in fields:
            records[node][fields[predicate]] = value_of(term)
        elif predicate == OL.taxon:
            records[node]["taxon"] = USUAL.contract(term)
    proteins = (
        Protein(USUAL.contract(node), **record)
        for node, record in sorted(records.items())
        if "sequence" in record
    )
    write_fasta(proteins, path)
