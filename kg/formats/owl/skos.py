"""A SKOS thesaurus as OWL classes, for the formats that have terms but no concepts."""

from collections.abc import Iterable, Iterator

from kg.formats.owl.vocabulary import CLASS_TYPES
from kg.formats.report import Report
from kg.formats.triples import Triple
from kg.vocab import DEFINITION, OIO, OWL, RDF, RDFS, SKOS

_IN_OBO = {
    SKOS.prefLabel: RDFS.label,
    SKOS.altLabel: OIO.hasExactSynonym,
    SKOS.definition: DEFINITION,
    SKOS.broader: RDFS.subClassOf,
    SKOS.narrower: RDFS.subClassOf,
}


def concepts_as_classes(triples: Iterable[Triple], report: Report) -> Iterator[Triple]:
    """The triples, with concepts and the classes that only SKOS names put in OBO's words."""
    concepts, classes, labelled, held = set(), set(), set(), []
    for triple in triples:
        subject, predicate, value = triple
        if predicate in _IN_OBO:
            held.append(triple)
            continue
        if predicate == RDFS.label:
            labelled.add(subject)
        elif predicate == RDF.type and value in CLASS_TYPES and subject[0] == "<":
            classes.add(subject)
            if value == SKOS.Concept:
                concepts.add(subject)
                triple = subject, predicate, OWL.Class
        yield triple
    concepts |= {s for s, p, _ in held if p == SKOS.prefLabel} & (classes - labelled)
    for concept in sorted(concepts):
        report.warn("wrote SKOS concepts as classes", concept[1:-1])
    for subject, predicate, value in held:
        if subject not in concepts or (predicate == SKOS.prefLabel and subject in labelled):
            yield subject, predicate, value
        elif predicate != SKOS.narrower:
            yield subject, _IN_OBO[predicate], value
        elif value[0] == "<":
            yield value, RDFS.subClassOf, subject
        else:
            yield subject, predicate, value
