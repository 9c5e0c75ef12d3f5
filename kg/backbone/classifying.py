"""An edit file's hierarchy, as it is once a reasoner has read its definitions."""

from kg.backbone.document import Document
from kg.formats.owl.model import CLASS_PROPERTIES, unclassified
from kg.matching.terminology import Terminology
from kg.reasoning.reasoner import Reasoner


def classified(terminology: Terminology, document: Document) -> Terminology:
    """The same terminology, in which each class has its inferred direct parents too."""
    index = terminology.index
    pairs: dict[str, list[tuple[str, str]]] = {key: [] for key in CLASS_PROPERTIES}
    for subject, predicate, value in document.triples():
        if predicate in pairs:
            pairs[predicate].append((subject, value))
    if any(term in index for term in unclassified(pairs)):
        reasoner = Reasoner(document.without_notes())
        for entity in terminology.entities:
            if entity.iri in reasoner.classes:
                found = {
                    index[parent] for parent in reasoner.parents(entity.iri) if parent in index
                }
                entity.parents = sorted(found.union(entity.parents))
    return terminology
