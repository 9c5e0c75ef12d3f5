"""The statements that the reasoner reads, told apart from labels, definitions and the like."""

from collections.abc import Sequence
from dataclasses import replace

from kg.formats.owl.constructs import BOUNDS
from kg.formats.owl.vocabulary import is_built_in, is_named
from kg.formats.triples import Triple
from kg.graph.dataset import Dataset
from kg.graph.reader import DatasetReader
from kg.store.backend import select
from kg.vocab import OWL, RDF, RDFS

LOGICAL_PROPERTIES = (
    *(RDFS.subClassOf, OWL.equivalentClass, OWL.disjointWith, OWL.disjointUnionOf, OWL.hasKey),
    *(OWL.intersectionOf, OWL.unionOf, OWL.complementOf, OWL.oneOf, RDF.first, RDF.rest),
    *(OWL.onProperty, OWL.someValuesFrom, OWL.allValuesFrom, OWL.hasValue, OWL.hasSelf),
    *(OWL.onClass, OWL.onDataRange, OWL.onDatatype, *BOUNDS),
    *(RDFS.subPropertyOf, OWL.equivalentProperty, OWL.propertyDisjointWith, OWL.inverseOf),
    *(OWL.propertyChainAxiom, RDFS.domain, RDFS.range, OWL.members, OWL.distinctMembers),
    *(OWL.sameAs, OWL.differentFrom, OWL.sourceIndividual, OWL.assertionProperty),
    *(OWL.targetIndividual, OWL.targetValue),
)
# These types add nothing to what the other statements of their nodes say.
IDLE_TYPES = (OWL.Axiom, OWL.Annotation, OWL.Restriction)

_DECLARATIONS = {OWL.Class, RDFS.Class, OWL.NamedIndividual, OWL.Ontology, *IDLE_TYPES}


def logical_statements(
    view: DatasetReader, datasets: Sequence[Dataset], also: Sequence[str] = ()
) -> list[Triple]:
    """With those of the properties `also`. One query, as a server names blank nodes per answer."""
    graphs = [graph for dataset in datasets for graph in replace(dataset, derived="").graphs]
    properties = " ".join(dict.fromkeys([*LOGICAL_PROPERTIES, *also]))
    query = f"""SELECT ?s ?p ?o {{
        {{ VALUES ?p {{ {properties} }} ?s ?p ?o }}
        UNION {{ ?s a ?o FILTER (?o NOT IN ({", ".join(IDLE_TYPES)})) BIND ({RDF.type} AS ?p) }}
        UNION {{ ?p a {OWL.ObjectProperty} . ?s ?p ?o }}
        UNION {{ ?p a {OWL.DatatypeProperty} . ?s ?p ?o }}
    }}"""
    return [(s, p, o) for s, p, o in select(view.snapshot, query, graphs)] if graphs else []


def are_logical(view: DatasetReader, triples: Sequence[Triple]) -> bool:
    """Whether any is part of an axiom. An assertion is, if its class or relation is declared."""
    used = set()
    for _, predicate, value in triples:
        if predicate in LOGICAL_PROPERTIES:
            return True
        if predicate != RDF.type:
            used.add(predicate)
        elif value not in _DECLARATIONS:
            if is_built_in(value) or not is_named(value):
                return True
            used.add(value)
    holders = [d for d in view.datasets.values() if d.kind in ("ontology", "graph")]
    entities = sorted(filter(is_named, used))
    return bool(entities and holders and view.solve("entity_types", holders, entity=entities).rows)
