"""Reading OBO Graphs JSON as OWL triples."""

from collections.abc import Iterator
from typing import Any

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.identifiers import is_absolute
from kg.formats.json_input import read_json
from kg.formats.obo import tags
from kg.formats.obo.axioms import Axioms
from kg.formats.obo.ids import UNNAMED, Ids, ontology_iri, ontology_name, version_iri
from kg.formats.obo.syntax import Pair
from kg.formats.rdf.reader import tallied
from kg.formats.report import Report
from kg.formats.triples import Triple, literal, text
from kg.vocab import DEFINITION, OIO, OWL, RDF, RDFS, REPLACED_BY

Json = dict[str, Any]

EDGES = {
    "is_a": RDFS.subClassOf,
    "subPropertyOf": RDFS.subPropertyOf,
    "inverseOf": OWL.inverseOf,
    "type": RDF.type,
}
NODE_TYPES = {
    ("CLASS", ""): OWL.Class,
    ("PROPERTY", "OBJECT"): OWL.ObjectProperty,
    ("PROPERTY", "ANNOTATION"): OWL.AnnotationProperty,
    ("PROPERTY", "DATA"): OWL.DatatypeProperty,
    ("INDIVIDUAL", ""): OWL.NamedIndividual,
}
_FLAGS = {tags.PROPERTIES.get(tag, OIO[tag]) for tag in tags.FLAGS}
_ALWAYS_TEXT = {RDFS.label, RDFS.comment, DEFINITION, OIO.hasDbXref, OIO.id, *tags.SCOPES.values()}


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    return tallied(_triples(path, report), path, report)


def _triples(path: File, report: Report) -> Iterator[Triple]:
    document = read_json(path)
    if isinstance(document, dict) and "nodes" in document:
        document = {"graphs": [document]}
    if not isinstance(document, dict) or not document.get("graphs"):
        raise InputError(f'{path} has no "graphs", so it is not OBO Graphs JSON. Check its format.')
    axioms, place = Axioms("g"), "graphs"
    try:
        if not any(source.get("nodes") or source.get("edges") for source in document["graphs"]):
            raise InputError(f"{path} has no nodes or edges. Check the file.")
        for source in document["graphs"]:
            graph = _Graph(source, axioms, report)
            for key, translate in graph.sections.items():
                for index, item in enumerate(source.get(key) or ()):
                    place = f"{key}[{index}]"
                    translate(item)
                    yield from axioms.take()
            yield from axioms.take()
            yield from axioms.declarations({*graph.types, *tags.BUILT_IN_ANNOTATIONS})
    except (KeyError, TypeError, AttributeError, IndexError) as error:
        reason = (
            f"it lacks {error}" if isinstance(error, KeyError) else "a value has the wrong type"
        )
        raise InputError(f"{path}, at {place}: not sound OBO Graphs JSON, as {reason}.") from error


class _Graph:
    def __init__(self, source: Json, axioms: Axioms, report: Report) -> None:
        self.axioms, self.report = axioms, report
        ontology = ontology_iri(source.get("id") or UNNAMED)
        name = ontology_name(ontology)
        self.ids = Ids(name, {})
        self.types = self._types(source)
        self.sections = {
            "nodes": self._node,
            "edges": self._edge,
            "equivalentNodesSets": self._equivalents,
            "logicalDefinitionAxioms": self._definition,
            "domainRangeAxioms": self._domain_and_range,
            "propertyChainAxioms": self._chain,
        }
        meta = source.get("meta") or {}
        axioms.add(ontology, RDF.type, OWL.Ontology)
        if meta.get("version"):
            axioms.add(ontology, OWL.versionIRI, version_iri(name, meta["version"]))
        self._describe(ontology, source)

    def _types(self, source: Json) -> dict[str, str]:
        """Older files do not say which kind a property is, so its use decides."""
        nodes = source.get("nodes") or ()
        annotating = {*tags.LABELS, *tags.PROPERTIES.values(), *tags.BUILT_IN_ANNOTATIONS}
        for node in (source, *nodes):
            meta = node.get("meta") or {}
            annotating.update(self.ids[subset] for subset in meta.get("subsets") or ())
            for value in meta.get("basicPropertyValues") or ():
                annotating.add(self.ids[value["pred"]])
                if self.ids[value["pred"]] == OIO.is_metadata_tag and node is not source:
                    annotating.add(self.ids[node["id"]])
            types = (synonym.get("synonymType") for synonym in meta.get("synonyms") or ())
            annotating.update(self.ids[kind] for kind in types if kind)
        edges = source.get("edges") or ()
        linked = {edge.get(end) for edge in edges for end in ("sub", "obj")}
        untyped = not any(node.get("type") for node in nodes)
        found = {}
        for node in nodes:
            subject = self.ids[node["id"]]
            guess = "ANNOTATION" if subject in annotating else "OBJECT"
            kind = node.get("type") or ("CLASS" if untyped or node["id"] in linked else "")
            detail = (node.get("propertyType") or guess) if kind == "PROPERTY" else ""
            if (kind, detail) in NODE_TYPES:
                found[subject] = NODE_TYPES[kind, detail]
        return found

    def _node(self, node: Json) -> None:
        subject = self.ids[node["id"]]
        if subject in self.types:
            self.axioms.add(subject, RDF.type, self.types[subject])
        self._describe(subject, node)

    def _describe(self, subject: str, node: Json) -> None:
        if node.get("lbl") is not None:
            self.axioms.add(subject, RDFS.label, text(node["lbl"]))
        for predicate, value, item in self._values(node.get("meta")):
            self.axioms.add(subject, predicate, value, self._notes(item))
            if predicate == OIO.inSubset:
                self._declare(value, OIO.SubsetProperty)

    def _declare(self, entity: str, parent: str) -> None:
        if entity not in self.axioms.properties:
            self.axioms.properties.update((entity, parent))
            self.axioms.add(entity, RDFS.subPropertyOf, parent)

    def _values(self, meta: Json | None) -> Iterator[tuple[str, str, Json]]:
        """The predicate and value of each thing that a `meta` says, and its JSON object."""
        if not meta:
            return
        if (definition := meta.get("definition")) and "val" in definition:
            yield DEFINITION, text(definition["val"]), definition
        for comment in meta.get("comments") or ():
            yield RDFS.comment, text(comment), {}
        for subset in meta.get("subsets") or ():
            yield OIO.inSubset, self.ids[subset], {}
        for synonym in meta.get("synonyms") or ():
            scope = synonym.get("pred") or "hasRelatedSynonym"
            yield self.ids.tag_property(scope), text(synonym["val"]), synonym
        for xref in meta.get("xrefs") or ():
            xref = {"val": xref} if isinstance(xref, str) else xref
            yield OIO.hasDbXref, text(xref["val"]), xref
        for item in meta.get("basicPropertyValues") or ():
            predicate = self.ids[item["pred"]]
            yield predicate, self._value(predicate, item["val"]), item
        if meta.get("deprecated"):
            yield OWL.deprecated, tags.TRUE, {}

    def _value(self, predicate: str, value: str | bool | float) -> str:
        """The format writes IRIs, flags and text alike, so the spelling decides."""
        if not isinstance(value, str):
            if not isinstance(value, bool | int | float):
                raise TypeError
            return literal(value)
        if predicate in _FLAGS and value in ("true", "false"):
            return literal(value == "true")
        if predicate in (REPLACED_BY, OIO.consider) and ":" in value and " " not in value:
            return self.ids[value]
        if predicate not in _ALWAYS_TEXT and is_absolute(value) and self.ids[value][1:-1] == value:
            return self.ids[value]
        return text(value)

    def _notes(self, item: Json) -> list[Pair]:
        notes = self.axioms.xrefs(item.get("xrefs") or ())
        if item.get("synonymType"):
            notes.append((OIO.hasSynonymType, self.ids[item["synonymType"]]))
            self._declare(notes[-1][1], OIO.SynonymTypeProperty)
        if item.get("lbl"):
            notes.append((RDFS.label, text(item["lbl"])))
        return notes + [
            (predicate, value) for predicate, value, _ in self._values(item.get("meta"))
        ]

    def _edge(self, edge: Json) -> None:
        axioms, notes = self.axioms, self._notes(edge)
        subject, target = self.ids[edge.get("sub") or edge["subj"]], self.ids[edge["obj"]]
        predicate = EDGES.get(edge["pred"]) or self.ids[edge["pred"]]
        kind = self.types.get(subject)
        if predicate == RDFS.subClassOf:
            axioms.classes.update((subject, target))
        elif predicate == RDF.type:
            axioms.classes.add(target)
            axioms.individuals.add(subject)
        elif predicate in EDGES.values():
            if kind in (None, OWL.ObjectProperty):
                axioms.relations.update((subject, target))
        elif kind in (None, OWL.Class) and self.types.get(predicate) != OWL.AnnotationProperty:
            axioms.classes.add(subject)
            predicate, target = RDFS.subClassOf, axioms.some(predicate, target)
        axioms.add(subject, predicate, target, notes)

    def _equivalents(self, group: Json) -> None:
        members = [self.ids[member] for member in group["nodeIds"]]
        self.axioms.classes.update(members)
        for other in members[1:]:
            self.axioms.add(members[0], OWL.equivalentClass, other, self._notes(group))

    def _definition(self, axiom: Json) -> None:
        axioms, subject = self.axioms, self.ids[axiom["definedClassId"]]
        members = sorted(self.ids[genus] for genus in axiom.get("genusIds") or ())
        restrictions = axiom.get("restrictions") or []
        if not all(restrictions) or not (members or restrictions):
            # The reference writer puts null for a restriction that it cannot say.
            problem = "skipped a logical definition that the file gives only in part"
            return self.report.warn(problem, axiom["definedClassId"])
        axioms.classes.update([subject, *members])
        members += [
            axioms.some(self.ids[r["propertyId"]], self.ids[r["fillerId"]]) for r in restrictions
        ]
        whole = axioms.combination(OWL.intersectionOf, members) if members[1:] else members[0]
        axioms.add(subject, OWL.equivalentClass, whole, self._notes(axiom))
        return None

    def _domain_and_range(self, axiom: Json) -> None:
        axioms, relation = self.axioms, self.ids[axiom["predicateId"]]
        axioms.relations.add(relation)
        for end, predicate in tags.PROPERTY_ENDS.items():
            for identifier in axiom.get(f"{end}ClassIds") or ():
                axioms.classes.add(self.ids[identifier])
                axioms.add(relation, predicate, self.ids[identifier])
        for edge in axiom.get("allValuesFromEdges") or ():
            only = axioms.quantified(relation, self.ids[edge["obj"]], {"all_only": "true"})
            axioms.classes.add(self.ids[edge["sub"]])
            axioms.add(self.ids[edge["sub"]], RDFS.subClassOf, only, self._notes(edge))

    def _chain(self, axiom: Json) -> None:
        relation = self.ids[axiom["predicateId"]]
        links = [self.ids[link] for link in axiom["chainPredicateIds"]]
        self.axioms.relations.update([relation, *links])
        chain = self.axioms.sequence(links)
        self.axioms.add(relation, OWL.propertyChainAxiom, chain, self._notes(axiom))
