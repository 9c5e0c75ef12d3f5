"""Annotation rows moved up to the terms of a slim, as a GAF file."""

from collections.abc import Iterator, Sequence

from kg.analysis.slims import nearest_slim_terms
from kg.formats.annotations.gaf import write_gaf
from kg.formats.annotations.record import Annotation, filtered, is_negated
from kg.formats.annotations.triples import decode
from kg.formats.files import File
from kg.formats.identifiers import gene_iri
from kg.formats.report import Report
from kg.graph.annotations.go_rules import complex_terms, is_inferred_binding
from kg.graph.ontology.hierarchy import row_of
from kg.learning.study import Study
from kg.learning.term_sets import Places
from kg.progress import counted, log
from kg.vocab import OL


def write_slim_gaf(study: Study, genes: Places, slim: Places, path: File, note: str) -> None:
    rows = _moved(study, [study.annotations.genes[gene] for gene in genes], slim)
    write_gaf(_allowed(rows), path, comments=[note], complexes=complex_terms(study.hierarchy))


def _allowed(rows: Iterator[Annotation]) -> Iterator[Annotation]:
    forbidden = 0
    for row in rows:
        if is_inferred_binding(row.term, row.evidence):
            forbidden += 1
        else:
            yield row
    if forbidden:
        left_out = counted(forbidden, "row")
        log.info("Left out %s of inferred binding, which GO forbids in a GAF.", left_out)


def _moved(study: Study, genes: Sequence[str], slim: Places) -> Iterator[Annotation]:
    """A NOT says nothing about the terms above it, so it stays only if its own is in the slim."""
    hierarchy, nearest = study.hierarchy, nearest_slim_terms(study.hierarchy, slim)
    for row in filtered(_rows_of(study, genes), Report(), study.evidence, study.taxon):
        for own in hierarchy.live(row.term) if row.evidence.upper() != "ND" else ():
            for term in slim[row_of(nearest, own)].tolist():
                if term == own:
                    yield row._replace(term=hierarchy.terms[term])
                elif not is_negated(row.qualifier):
                    yield row._replace(term=hierarchy.terms[term], extensions="")


def _rows_of(study: Study, genes: Sequence[str]) -> list[Annotation]:
    view, dataset = study.view, study.annotation_set.dataset
    iris = list(map(gene_iri, genes))
    own = view.solve("gene_rows", [dataset], gene=iris).rows
    terms = {term for _, predicate, term in own if predicate == OL.term}
    about = view.solve("statements_about", [dataset], subject=sorted({*iris, *terms})).rows
    return decode((s, p, o) for s, p, o in [*about, *own])
