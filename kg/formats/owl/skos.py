"""A SKOS thesaurus as OWL classes, for the formats that have terms but no concepts."""

from collections.abc import Iterable, Iterator

from kg.formats.owl.vocabulary import CLASS_TYPES, preference
from kg.formats.report import Report
from kg.formats.triples import Triple
from kg.vocab import DEFINITION, OIO, OWL, RDF, RDFS, SKOS

_IN_OBO = {
    SKOS.altLabel: OIO.hasExactSynonym,
    SKOS.definition: DEFINITION,
    SKOS.broader: RDFS.subClassOf,
}
_HELD_BACK = {*_IN_OBO, SKOS.prefLabel, SKOS.narrower}


def concepts_as_classes(triples: Iterable[Triple], report: Report) -> Iterator[Triple]:
    """The triples, with concepts and the classes that only SKOS names put in OBO's words."""
    concepts, classes, labelled, held = set(), set(), set(), []
    for triple in triples:
        subject, predicate, value = triple
        if predicate in _HELD_BACK:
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
    # OBO allows one name, so those in other languages stay as they are.
    names: dict[str, str] = {}
    for subject, predicate, value in held:
        if predicate == SKOS.prefLabel and subject in classes and subject not in labelled:
            names[subject] = min(value, names.get(subject, value), key=preference)
    concepts.update(names)
    for concept in sorted(concepts):
        report.warn("wrote SKOS concepts as classes", concept[1:-1])
    for subject, predicate, value in held:
        if predicate == SKOS.prefLabel and value == names.get(subject):
            yield subject, RDFS.label, value
        elif predicate == SKOS.narrower and subject in concepts and value[0] == "<":
            yield value, RDFS.subClassOf, subject
        elif predicate in _IN_OBO and subject in concepts:
            yield subject, _IN_OBO[predicate], value
        else:
            yield subject, predicate, value
