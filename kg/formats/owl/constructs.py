"""The names that OWL 2's structural syntaxes give to its RDF vocabulary."""

from kg.vocab import OWL, RDF, RDFS, XSD, Namespace

SWRL = Namespace("http://www.w3.org/2003/11/swrl#")

DECLARATIONS = {
    RDFS.Class: "Class",
    OWL.Class: "Class",
    RDFS.Datatype: "Datatype",
    OWL.ObjectProperty: "ObjectProperty",
    OWL.DatatypeProperty: "DataProperty",
    OWL.AnnotationProperty: "AnnotationProperty",
    OWL.NamedIndividual: "NamedIndividual",
}
_TRAITS = ("Functional", "InverseFunctional", "Transitive", "Symmetric", "Asymmetric")
CHARACTERISTICS = {OWL[f"{t}Property"]: t for t in (*_TRAITS, "Reflexive", "Irreflexive")}
# "{}" is Object, Data or Annotation, after the property that the axiom is about.
BINARY = {
    RDFS.subClassOf: "SubClassOf",
    OWL.equivalentClass: "EquivalentClasses",
    OWL.disjointWith: "DisjointClasses",
    RDFS.subPropertyOf: "Sub{}PropertyOf",
    OWL.equivalentProperty: "Equivalent{}Properties",
    OWL.propertyDisjointWith: "Disjoint{}Properties",
    OWL.inverseOf: "Inverse{}Properties",
    RDFS.domain: "{}PropertyDomain",
    RDFS.range: "{}PropertyRange",
    OWL.sameAs: "SameIndividual",
    OWL.differentFrom: "DifferentIndividuals",
}
SYMMETRIC = {
    *(OWL.equivalentClass, OWL.disjointWith, OWL.equivalentProperty, OWL.propertyDisjointWith),
    *(OWL.inverseOf, OWL.sameAs, OWL.differentFrom),
}
OPERATORS = {OWL.intersectionOf: "IntersectionOf", OWL.unionOf: "UnionOf", OWL.oneOf: "OneOf"}
QUANTIFIERS = {
    OWL.someValuesFrom: "SomeValuesFrom",
    OWL.allValuesFrom: "AllValuesFrom",
    OWL.hasValue: "HasValue",
}
COUNTS = {
    "Exact": (OWL.cardinality, OWL.qualifiedCardinality),
    "Min": (OWL.minCardinality, OWL.minQualifiedCardinality),
    "Max": (OWL.maxCardinality, OWL.maxQualifiedCardinality),
}
BOUNDS = {predicate: bound for bound, predicates in COUNTS.items() for predicate in predicates}
FACETS = {RDF.langRange} | {
    XSD[name]
    for name in (
        *("length", "minLength", "maxLength", "pattern", "totalDigits", "fractionDigits"),
        *("minInclusive", "maxInclusive", "minExclusive", "maxExclusive"),
    )
}
GROUPS = {
    OWL.AllDisjointClasses: "DisjointClasses",
    OWL.AllDisjointProperties: "Disjoint{}Properties",
    OWL.AllDifferent: "DifferentIndividuals",
}
ATOMS = {
    SWRL.ClassAtom: "ClassAtom",
    SWRL.DataRangeAtom: "DataRangeAtom",
    SWRL.IndividualPropertyAtom: "ObjectPropertyAtom",
    SWRL.DatavaluedPropertyAtom: "DataPropertyAtom",
    SWRL.SameIndividualAtom: "SameIndividualAtom",
    SWRL.DifferentIndividualsAtom: "DifferentIndividualsAtom",
    SWRL.BuiltinAtom: "BuiltInAtom",
}
