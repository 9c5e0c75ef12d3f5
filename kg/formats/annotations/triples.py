"""Annotations as triples, and back, with no column lost.

A row links a gene, a term and an evidence node, which rows share. What describes a gene or a
term is said once, of the gene or term; a row repeats a column only where it differs.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b
from itertools import compress
from operator import itemgetter
from sys import intern

from kg.formats.annotations.record import Annotation, is_negated, iso_date, taxon_number
from kg.formats.identifiers import USUAL, gene_iri, normalise_term
from kg.formats.triples import Triple, literal, text, value_of
from kg.vocab import OBO, OL, RDF, XSD

_OF_GENE = {
    "database": OL.database,
    "accession": OL.accession,
    "symbol": OL.symbol,
    "name": OL.geneName,
    "synonyms": OL.geneSynonyms,
    "type": OL.geneType,
    "taxon": OL.taxa,
    "encoded_by": OL.encodedBy,
    "parent": OL.parentGene,
    "members": OL.members,
    "xrefs": OL.geneXrefs,
    "gene_properties": OL.geneProperties,
}
_OF_TERM = {"aspect": OL.aspectLetter, "term_label": OL.termLabel}
_OF_ROW = {
    "qualifier": OL.qualifier,
    "with_from": OL.withFrom,
    "extensions": OL.extensions,
    "isoform": OL.isoform,
    "properties": OL.properties,
}
_OF_EVIDENCE = {
    "evidence": OL.code,
    "eco": OL.ecoClass,
    "references": OL.reference,
    "date": OL.date,
    "assigned_by": OL.assignedBy,
}
_TRUE = literal(True)

DECODED = (
    *(OL.gene, OL.term, OL.evidence, OL.referenceOrder, OL.header),
    *(_OF_GENE | _OF_TERM | _OF_ROW | _OF_EVIDENCE).values(),
)

# Nodes are named by their content, so saying one twice is harmless and memory can be bounded.
REMEMBERED = 500_000


def _fields(names: Iterable[str]) -> itemgetter:
    return itemgetter(*map(Annotation._fields.index, names))


@lru_cache(1 << 17)
def term_iri(term: str) -> str:
    return USUAL.expand(normalise_term(term))


class AnnotationEncoder:
    """`encode` yields the rows; meanwhile `shared` fills with what is said of genes and terms."""

    def __init__(self, dataset: str) -> None:
        self._row, self._evidence = (f"<{OL.base}{part}/{dataset}/" for part in ("row", "evidence"))
        self.shared: list[Triple] = []
        self.rows = 0
        self.newest = ""
        # Only a hash of each gene's columns is kept: a file may name millions.
        self.genes: dict[str, int] = {}
        self.terms: dict[str, tuple[str, ...]] = {}

    def encode(self, annotations: Iterable[Annotation]) -> Iterator[Triple]:
        of_gene, of_term, of_row, of_evidence = map(
            _fields, (_OF_GENE, _OF_TERM, _OF_ROW, _OF_EVIDENCE)
        )
        nodes: dict[tuple[str, ...], str] = {}
        has_gene, has_term, has_evidence, direct = OL.gene, OL.term, OL.evidence, OL.annotatedWith
        described, gene, usual = None, "", True
        linked: set[str] = set()
        for annotation in annotations:
            self.rows += 1
            row = f"{self._row}{_digest(annotation)}>"
            if (columns := of_gene(annotation)) != described:
                described, gene, linked = columns, gene_iri(annotation.gene), set()
                usual = self._describe_gene(gene, annotation, columns)
            if not usual:
                yield from zip(
                    [row] * len(columns), _OF_GENE.values(), map(text, columns), strict=True
                )
            term = term_iri(annotation.term)
            if self.terms.get(term) != (columns := of_term(annotation)):
                yield from self._describe_term(term, row, columns)
            if (node := nodes.get(columns := of_evidence(annotation))) is None:
                if len(nodes) >= REMEMBERED:
                    nodes.clear()
                node = nodes[columns] = f"{self._evidence}{_digest(columns)}>"
                yield from self._describe_evidence(node, annotation)
            yield row, has_gene, gene
            yield row, has_term, term
            yield row, has_evidence, node
            if any(own := of_row(annotation)):
                for predicate, value in compress(zip(_OF_ROW.values(), own, strict=True), own):
                    yield row, predicate, text(value)
            if annotation.qualifier and is_negated(annotation.qualifier):
                yield row, OL.negated, _TRUE
            elif term not in linked and annotation.evidence.upper() != "ND":
                linked.add(term)
                self.shared.append((gene, direct, term))

    def _describe_gene(self, gene: str, annotation: Annotation, columns: tuple[str, ...]) -> bool:
        """Whether these are the columns that the gene's first row had."""
        if gene not in self.genes:
            self.genes[gene] = hash(columns)
            self.shared.append((gene, RDF.type, OL.Gene))
            self.shared += _stated(gene, _OF_GENE, columns)
            if (number := taxon_number(annotation.taxon)).isdigit():
                self.shared.append((gene, OL.taxon, OBO[f"NCBITaxon_{number}"]))
        return self.genes[gene] == hash(columns)

    def _describe_term(self, term: str, row: str, columns: tuple[str, ...]) -> list[Triple]:
        if term in self.terms:
            return [(row, p, text(v)) for p, v in zip(_OF_TERM.values(), columns, strict=True)]
        self.terms[term] = columns
        self.shared += _stated(term, _OF_TERM, columns)
        return []

    def _describe_evidence(self, node: str, annotation: Annotation) -> Iterator[Triple]:
        plain = {name: _OF_EVIDENCE[name] for name in ("evidence", "eco", "assigned_by")}
        yield from _stated(node, plain, [getattr(annotation, name) for name in plain])
        for reference in filter(None, annotation.references.split("|")):
            yield node, OL.reference, text(reference)
        if "|" in annotation.references:
            yield node, OL.referenceOrder, text(annotation.references)
        if (day := iso_date(annotation.date)) and annotation.date.isdigit():
            self.newest = max(self.newest, day)
            yield node, OL.date, literal(day, XSD.date)
        elif annotation.date:
            yield node, OL.date, text(annotation.date)


def _digest(columns: tuple[str, ...]) -> str:
    return blake2b("\t".join(columns).encode(), digest_size=10).hexdigest()


def _stated(subject: str, predicates: dict[str, str], values: Iterable[str]) -> list[Triple]:
    pairs = zip(predicates.values(), values, strict=True)
    return [(subject, predicate, text(value)) for predicate, value in pairs if value]


def decode(triples: Iterable[Triple], comments: list[str] | None = None) -> list[Annotation]:
    """The annotations among the triples, sorted. The file's header lines go to `comments`."""
    facts: dict[str, dict[str, str]] = defaultdict(dict)
    for subject, predicate, term in triples:
        facts[predicate][intern(subject)] = intern(term)
    if comments is not None:
        comments += (line for o in facts[OL.header].values() for line in value_of(o).split("\n"))
    facts[OL.reference].update(facts[OL.referenceOrder])
    rows = [row for row in facts[OL.gene] if row in facts[OL.term]]
    genes, terms, nodes = (
        [facts[link].get(row, "") for row in rows] for link in (OL.gene, OL.term, OL.evidence)
    )
    columns = {"term": list(map(lru_cache(None)(USUAL.contract), terms))}
    for holders, fields in (
        (rows, _OF_ROW),
        (genes, _OF_GENE),
        (terms, _OF_TERM),
        (nodes, _OF_EVIDENCE),
    ):
        for field, predicate in fields.items():
            values = {subject: _column_text(term) for subject, term in facts[predicate].items()}
            get = values.get
            columns[field] = (
                [get(row, get(holder, "")) for row, holder in zip(rows, holders, strict=True)]
                if values
                else [""] * len(rows)
            )
    ordered = (columns[field] for field in Annotation._fields)
    return sorted(map(Annotation._make, zip(*ordered, strict=True)))


def _column_text(term: str) -> str:
    return value_of(term).replace("-", "") if term.endswith(XSD.date) else value_of(term)
