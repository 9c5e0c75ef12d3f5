"""The derived graph of an annotation set, after a client changed its rows."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from kg.errors import ShapeError
from kg.formats.annotations.record import is_negated
from kg.formats.annotations.triples import AnnotationEncoder, decode
from kg.formats.identifiers import USUAL, gene_iri
from kg.formats.triples import Triple, text, value_of
from kg.graph.change import Change
from kg.graph.dataset import Dataset
from kg.vocab import OL


def gene_descriptions(change: Change, dataset: Dataset) -> list[Triple]:
    """What only the derived graph says: the names of genes, and the aspects of terms."""
    return [t for t in change.snapshot.triples(dataset.derived) if t[1] != OL.annotatedWith]


def refresh_annotations(
    change: Change, dataset: Dataset, edited: Sequence[Triple] | None, described: list[Triple]
) -> None:
    """`edited` came or went. Without it all rows are new, and `described` names their genes."""
    genes = None if edited is None else _genes_of(change, dataset, edited)
    if genes is None:
        described = described or gene_descriptions(change, dataset)
        derived = _derive(dataset, list(change.snapshot.triples(dataset.graph)), described)
        change.snapshot.drop(dataset.derived)
        change.snapshot.create(dataset.derived, derived)
        return
    own, shared = replace(dataset, derived=""), replace(dataset, graph=dataset.derived)
    rows = [(s, p, o) for s, p, o in change.solve("gene_rows", [own], gene=sorted(genes)).rows]
    terms = {term for _, predicate, term in rows if predicate == OL.term and term[0] == "<"}
    about = change.solve("statements_about", [shared], subject=sorted(genes | terms)).rows
    old = {(s, p, o) for s, p, o in about}
    new = set(_derive(dataset, rows, sorted(old)))
    # Other genes' rows rely on what is said of a term.
    spoken_for = {subject for subject, _, _ in old} - genes
    add, remove = ([t for t in side if t[0] not in spoken_for] for side in (new - old, old - new))
    change.snapshot.edit(dataset.derived, sorted(add), sorted(remove))


def _genes_of(change: Change, dataset: Dataset, edited: Sequence[Triple]) -> set[str] | None:
    """The genes whose rows were touched; None if a blank node hides one."""
    genes = {gene for _, predicate, gene in edited if predicate == OL.gene and gene[0] == "<"}
    rows = {row for row, predicate, _ in edited if predicate == OL.gene}
    evidence = {
        node for row, p, node in edited if p == OL.evidence and row in rows and node[0] == "_"
    }
    others = sorted(
        {subject for subject, _, _ in edited} - evidence - {r for r in rows if r[0] == "_"}
    )
    if any(node[0] == "_" for node in others):
        return None
    found = change.solve("row_genes", [dataset], node=others).rows if others else []
    return genes | {gene for [gene] in found if gene[0] == "<"}


def _derive(dataset: Dataset, rows: list[Triple], described: Sequence[Triple]) -> list[Triple]:
    flagged = {row for row, p, value in rows if p == OL.negated and value_of(value) == "true"}
    worded = {row for row, p, value in rows if p == OL.qualifier and is_negated(value_of(value))}
    if flagged != worded:
        raise ShapeError(
            f"{dataset.name} was not saved, and nothing changed. A NOT annotation has both "
            f'ol:qualifier "NOT" and ol:negated true, and {min(flagged ^ worded)} has only one.'
        )
    if any(p in (OL.gene, OL.term) and value[0] != "<" for _, p, value in rows):
        raise ShapeError(
            f"{dataset.name} was not saved, and nothing changed. The ol:gene and the ol:term of "
            "an annotation are IRIs."
        )
    genes = {gene for _, predicate, gene in rows if predicate == OL.gene}
    new = genes - {subject for subject, _, _ in described}
    encoder = AnnotationEncoder(dataset.name)
    named = [triple for gene in new for triple in _identified(gene)]
    deque(encoder.encode(decode([*named, *described, *rows])), maxlen=0)
    return encoder.shared


def _identified(gene: str) -> list[Triple]:
    """The id columns of a gene that no file described."""
    curie = USUAL.contract(gene)
    database, _, accession = curie.partition(":")
    if gene_iri(curie) != gene or not accession or accession.startswith("//"):
        return [(gene, OL.accession, text(gene[1:-1]))]
    return [(gene, OL.database, text(database)), (gene, OL.accession, text(accession))]
