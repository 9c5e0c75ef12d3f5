"""A topic's terms as a file: a table, or an ontology that marks them as a subset."""

from collections.abc import Iterator

from kg.curation.ledger.inheritance import Places
from kg.curation.listings import labelled, members
from kg.curation.stored_topic import StoredTopic
from kg.errors import InputError
from kg.formats.files import File, extension
from kg.formats.identifiers import Prefixes
from kg.formats.registry import writer_for
from kg.formats.report import Report
from kg.formats.tables.writer import TABLE_EXTENSIONS, write_table
from kg.formats.triples import Triple, text
from kg.graph.ontology.hierarchy import row_of
from kg.vocab import ASPECTS, DEFINITION, OBO, OIO, OWL, RDF, RDFS

_NOTES = OIO.SubsetProperty, OIO.inSubset, OIO.hasOBONamespace, OIO.id, DEFINITION
_NAMESPACES = {aspect: namespace for namespace, aspect in ASPECTS.items()}


def export(topic: StoredTopic, path: File, which: str) -> int:
    """Write the terms in the format that the extension names, and return their number."""
    state = topic.results()
    terms = members(state, which)
    if extension(path) in ("", *TABLE_EXTENSIONS):
        write_table(labelled(state, terms), path)
    elif which not in ("yes", "top"):
        raise InputError(f"A subset holds only yeses. Write the terms `{which}` as a table.")
    elif not len(terms):
        raise InputError(f"{topic.name} has no yes yet, so its subset would be empty.")
    else:
        report = Report(str(path), prefixes=dict(topic.dataset.prefixes))
        writer_for(path, "ontology", None).write(_subset(topic, terms), path, report)
        report.tell()
    return len(terms)


def _subset(topic: StoredTopic, terms: Places) -> Iterator[Triple]:
    """An ontology of these terms alone, with the is_a edges among them."""
    name, hierarchy, expand = (
        topic.name,
        topic.state.hierarchy,
        Prefixes(topic.dataset.prefixes).expand,
    )
    iris = {term: expand(hierarchy.terms[term]) for term in terms}
    header, subset = OBO[f"{name.lower()}.owl"], OBO[f"{name.lower()}#{name}"]
    about = text(f"The terms of {hierarchy.release} in the topic {name}")
    yield header, RDF.type, OWL.Ontology
    yield header, RDFS.comment, about
    yield from ((note, RDF.type, OWL.AnnotationProperty) for note in (subset, *_NOTES))
    yield subset, RDFS.subPropertyOf, OIO.SubsetProperty
    yield subset, RDFS.comment, about
    for term, iri in iris.items():
        yield iri, RDF.type, OWL.Class
        yield iri, OIO.inSubset, subset
        notes = {
            OIO.id: hierarchy.terms[term],
            RDFS.label: hierarchy.labels[term],
            OIO.hasOBONamespace: _NAMESPACES.get(hierarchy.aspects[term]),
            DEFINITION: topic.definitions[term],
        }
        yield from ((iri, note, text(value)) for note, value in notes.items() if value)
        parents = row_of(hierarchy.parents, term)
        yield from ((iri, RDFS.subClassOf, iris[parent]) for parent in parents if parent in iris)
