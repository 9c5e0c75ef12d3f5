"""What each OBO tag is in OWL, by the OBO 1.4 mapping as the OWLAPI applies it."""

from kg.formats.triples import literal
from kg.vocab import DEFINITION, OBO, OIO, OWL, RDF, RDFS, REPLACED_BY

TRUE, FALSE = literal(True), literal(False)
OBSOLESCENCE_REASON = OBO.IAO_0000231
TERMS_MERGED = OBO.IAO_0000227
REVERSIBLE_CHAIN = OBO.IAO_isReversiblePropertyChain

SCOPES = {
    "EXACT": OIO.hasExactSynonym,
    "BROAD": OIO.hasBroadSynonym,
    "NARROW": OIO.hasNarrowSynonym,
    "RELATED": OIO.hasRelatedSynonym,
}
SCOPE_OF = {predicate: scope for scope, predicate in SCOPES.items()}
OLD_SYNONYM_TAGS = {f"{scope.lower()}_synonym": scope for scope in SCOPES}
OLD_TAGS = {
    "xref_analog": "xref",
    "xref_unknown": "xref",
    "xref_unk": "xref",
    "use_term": "consider",
    "version": "data-version",
}

# Any tag that is not listed is the oboInOwl property of its own name.
PROPERTIES = {
    "name": RDFS.label,
    "namespace": OIO.hasOBONamespace,
    "alt_id": OIO.hasAlternativeId,
    "def": DEFINITION,
    "comment": RDFS.comment,
    "subset": OIO.inSubset,
    "xref": OIO.hasDbXref,
    "is_obsolete": OWL.deprecated,
    "replaced_by": REPLACED_BY,
    "is_anti_symmetric": OBO.IAO_0000427,
    "expand_expression_to": OBO.IAO_0000424,
    "expand_assertion_to": OBO.IAO_0000425,
    "has_synonym_type": OIO.hasSynonymType,
    "scope": OIO.hasScope,
}
HEADER_PROPERTIES = {
    "format-version": OIO.hasOBOFormatVersion,
    "remark": RDFS.comment,
    "namespace-id-rule": OIO.NamespaceIdRule,
}

CHARACTERISTICS = {
    "is_reflexive": OWL.ReflexiveProperty,
    "is_symmetric": OWL.SymmetricProperty,
    "is_asymmetric": OWL.AsymmetricProperty,
    "is_transitive": OWL.TransitiveProperty,
    "is_functional": OWL.FunctionalProperty,
    "is_inverse_functional": OWL.InverseFunctionalProperty,
}
TERM_FLAGS = ("is_obsolete", "is_anonymous", "builtin")
TYPEDEF_FLAGS = ("is_anti_symmetric", "is_cyclic", "is_metadata_tag", "is_class_level")
FLAGS = frozenset({*TERM_FLAGS, *TYPEDEF_FLAGS, *CHARACTERISTICS})
ID_TAGS = ("subset", "replaced_by", "consider")
# Free text, in which a quote is a character like any other.
TEXT_TAGS = ("name", "comment", "created_by", "creation_date")
QUOTED_TAGS = ("def", "expand_expression_to", "expand_assertion_to")

CLASS_AXIOMS = {
    "is_a": RDFS.subClassOf,
    "equivalent_to": OWL.equivalentClass,
    "disjoint_from": OWL.disjointWith,
}
CLASS_OPERATORS = {"intersection_of": OWL.intersectionOf, "union_of": OWL.unionOf}
PROPERTY_AXIOMS = {
    "is_a": RDFS.subPropertyOf,
    "equivalent_to": OWL.equivalentProperty,
    "disjoint_from": OWL.propertyDisjointWith,
    "inverse_of": OWL.inverseOf,
}
PROPERTY_ENDS = {"domain": RDFS.domain, "range": RDFS.range}
CHAIN_TAGS = ("transitive_over", "holds_over_chain", "equivalent_to_chain")
CARDINALITIES = {
    "cardinality": OWL.qualifiedCardinality,
    "minCardinality": OWL.minQualifiedCardinality,
    "maxCardinality": OWL.maxQualifiedCardinality,
}
LOGICAL_QUALIFIERS = frozenset({*CARDINALITIES, "all_some", "all_only"})

BUILT_IN_ANNOTATIONS = frozenset(
    {RDFS.label, RDFS.comment, RDFS.seeAlso, RDFS.isDefinedBy, OWL.deprecated, OWL.versionInfo}
    | {OWL.priorVersion, OWL.backwardCompatibleWith, OWL.incompatibleWith}
)
_RESERVED = tuple(f"<{namespace.base}" for namespace in (RDF, RDFS, OWL))

LABELS = {
    DEFINITION: "definition",
    REPLACED_BY: "term replaced by",
    OBO.IAO_0000424: "expand expression to",
    OBO.IAO_0000425: "expand assertion to",
    OBO.IAO_0000427: "antisymmetric property",
    OIO.NamespaceIdRule: "namespace-id-rule",
    OIO.SubsetProperty: "subset_property",
    OIO.SynonymTypeProperty: "synonym_type_property",
    OIO.consider: "consider",
    OIO.created_by: "created by",
    OIO.creation_date: "creation date",
    OIO.hasAlternativeId: "has_alternative_id",
    OIO.hasBroadSynonym: "has_broad_synonym",
    OIO.hasDbXref: "database_cross_reference",
    OIO.hasExactSynonym: "has_exact_synonym",
    OIO.hasNarrowSynonym: "has_narrow_synonym",
    OIO.hasOBOFormatVersion: "has_obo_format_version",
    OIO.hasOBONamespace: "has_obo_namespace",
    OIO.hasRelatedSynonym: "has_related_synonym",
    OIO.hasScope: "has_scope",
    OIO.hasSynonymType: "has_synonym_type",
    OIO.id: "id",
    OIO.inSubset: "in_subset",
    OIO.shorthand: "shorthand",
}


def is_reserved(term: str) -> bool:
    """Whether a term is RDF's or OWL's own logical vocabulary."""
    return term.startswith(_RESERVED) and term not in BUILT_IN_ANNOTATIONS
