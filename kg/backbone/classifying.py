"""An edit file's hierarchy, as it is once a reasoner has read its definitions."""

from kg.backbone.document import Document
from kg.formats.owl.vocabulary import can_be_term
from kg.matching.terminology import Terminology
from kg.reasoning.reasoner import Reasoner
from kg.vocab import OWL, RDFS


def classified(terminology: Terminology, document: Document) -> Terminology:
    """The same terminology, in which each class has its inferred direct parents too."""
    index = terminology.index
    defined = (term for term, value in document.pairs(OWL.equivalentClass) if value[0] == "_")
    if any(
        term in index and not any(map(can_be_term, document.values(term, RDFS.subClassOf)))
        for term in defined
    ):
        reasoner = Reasoner(document.without_notes())
        for entity in terminology.entities:
            if entity.iri in reasoner.classes:
                found = {
                    index[parent] for parent in reasoner.parents(entity.iri) if parent in index
                }
                entity.parents = sorted(found.union(entity.parents))
    return terminology
