"""Writing OWL as OBO Graphs JSON, one node or edge a line. What it cannot say is reported."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from kg.formats.files import File, write_text
from kg.formats.obo import tags
from kg.formats.obo.ids import UNNAMED, ontology_iri
from kg.formats.obographs.reader import EDGES, NODE_TYPES, Json
from kg.formats.owl.model import Axiom, Note, OwlGraph
from kg.formats.owl.skos import concepts_as_classes
from kg.formats.owl.vocabulary import preference
from kg.formats.report import Report
from kg.formats.triples import Triple, value_of
from kg.vocab import DEFINITION, OIO, OWL, RDF, RDFS

_EDGE_NAMES = {predicate: name for name, predicate in EDGES.items()}
_NODE_TYPES = {kind: names for names, kind in NODE_TYPES.items()}
_ENDS = {RDFS.domain: "domainClassIds", RDFS.range: "rangeClassIds"}
_encode = json.JSONEncoder(ensure_ascii=False).encode


def write(triples: Iterable[Triple], path: File, format: str, report: Report) -> None:
    document = _Document(OwlGraph(concepts_as_classes(triples, report)), report)
    with write_text(path) as out:
        out.write('{"graphs": [{\n' + _encode(document.header)[1:-1])
        for name, lines in document.sections.items():
            if lines or name in ("nodes", "edges"):
                items = ",".join(f"\n  {line}" for line in sorted(lines))
                out.write(f',\n"{name}": [{items}\n]')
        out.write("\n}]}\n")


class _Document:
    def __init__(self, graph: OwlGraph, report: Report) -> None:
        self.graph, self.report = graph, report
        names = "nodes edges equivalentNodesSets logicalDefinitionAxioms domainRangeAxioms"
        self.sections = {name: set[str]() for name in [*names.split(), "propertyChainAxioms"]}
        self._ends: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        ontology = graph.ontology()
        self.header = self._header(ontology)
        for subject in graph.statements:
            if subject[0] == "_" and subject != ontology:
                self._leave_out(list(graph.axioms(subject))[:1])
            elif subject != ontology:
                self._entity(subject)
        for relation, ends in self._ends.items():
            lists = {key: sorted(ends[key], key=_encode) for key in sorted(ends)}
            self._add("domainRangeAxioms", {"predicateId": relation[1:-1], **lists})

    def _add(self, section: str, item: Json, notes: tuple[Note, ...] = ()) -> None:
        self.sections[section].add(_encode(self._with_meta(item, notes)))

    def _leave_out(self, axioms: list[Axiom]) -> None:
        for axiom in axioms:
            self.report.warn("left out axioms that OBO Graphs cannot say", axiom.sketch())

    def _header(self, ontology: str) -> Json:
        axioms = list(self.graph.axioms(ontology)) if ontology else []
        self._leave_out([a for a in axioms if a.predicate == OWL.imports or a.value[0] == "_"])
        notes = [Note(*a[1:]) for a in axioms if not tags.is_reserved(a[1]) and a[2][0] != "_"]
        meta = {"basicPropertyValues": [self._basic(note) for note in notes]} if notes else {}
        versions = self.graph.values(ontology, OWL.versionIRI)
        version = {"version": value_of(versions[0])} if versions else {}
        name = ontology if ontology[:1] == "<" else ontology_iri(UNNAMED)
        return {"id": name[1:-1], "meta": meta | version}

    def _entity(self, subject: str) -> None:
        types = self.graph.values(subject, RDF.type)
        kind = next((kind for kind in _NODE_TYPES if kind in types), None)
        node: Json = {"id": subject[1:-1]}
        notes, left = [], []
        for axiom in self.graph.axioms(subject):
            _, predicate, value, _ = axiom
            if tags.is_reserved(predicate):
                if (predicate, value) != (RDF.type, kind) and not self._logical(axiom):
                    left.append(axiom)
            elif value[0] == "_":
                left.append(axiom)
            elif kind == OWL.NamedIndividual and self._is(predicate, OWL.ObjectProperty):
                self._edge(axiom, predicate[1:-1], value)
            elif predicate != OIO.id:
                notes.append(Note(*axiom[1:]))
        self._leave_out(left)
        if labels := [note for note in notes if note[0] == RDFS.label and note.value[0] == '"']:
            label = min(labels, key=lambda note: preference(note.value))
            node["lbl"] = self._text(label.value)
            # `lbl` has no room for annotations, so an annotated label is also a property value.
            notes = [note for note in notes if note != label or note.notes]
        if kind:
            node["type"], detail = _NODE_TYPES[kind]
            node |= {"propertyType": detail} if detail else {}
        if kind or notes or labels:
            self._add("nodes", node, tuple(notes))

    def _is(self, entity: str, kind: str) -> bool:
        return (RDF.type, kind) in self.graph.statements.get(entity, ())

    def _edge(self, axiom: Axiom, name: str, target: str) -> None:
        edge = {"sub": axiom.subject[1:-1], "pred": name, "obj": value_of(target)}
        self._add("edges", edge, axiom.notes)

    def _logical(self, axiom: Axiom) -> bool:
        """Add a logical axiom, if the format has a place for it."""
        subject, predicate, value, notes = axiom
        graph, named = self.graph, value[0] == "<"
        parts = graph.parts(value)
        if value in (OIO.SubsetProperty, OIO.SynonymTypeProperty):
            return True  # Its uses in `subsets` or `synonymType` say which it is.
        if predicate in _EDGE_NAMES and named:
            if predicate == RDF.type and tags.is_reserved(value) and value != OWL.Thing:
                return False
            self._edge(axiom, _EDGE_NAMES[predicate], value)
        elif predicate == RDFS.subClassOf and (some := graph.existential(value)):
            self._edge(axiom, some[0][1:-1], some[1])
        elif predicate == RDFS.subClassOf and parts.keys() == {OWL.onProperty, OWL.allValuesFrom}:
            relation, filler = parts[OWL.onProperty], parts[OWL.allValuesFrom]
            if not relation[0] == filler[0] == "<":
                return False
            edge = {"sub": subject[1:-1], "pred": relation[1:-1], "obj": filler[1:-1]}
            self._ends[relation]["allValuesFromEdges"].append(self._with_meta(edge, notes))
        elif predicate in _ENDS and named and not notes:
            self._ends[subject][_ENDS[predicate]].append(value[1:-1])
        elif predicate in _ENDS and named:
            self.report.warn("dropped annotations of a domain or range", axiom.sketch())
            return self._logical(axiom._replace(notes=()))
        elif predicate == OWL.equivalentClass and named:
            members = sorted((subject[1:-1], value[1:-1]))
            group = {"representativeNodeId": members[0], "nodeIds": members}
            self._add("equivalentNodesSets", group, notes)
        elif predicate == OWL.equivalentClass:
            return self._definition(axiom)
        elif predicate == OWL.propertyChainAxiom:
            links = graph.members(value)
            if not links or any(link[0] != "<" for link in links):
                return False
            chain = {"predicateId": subject[1:-1], "chainPredicateIds": [k[1:-1] for k in links]}
            self._add("propertyChainAxioms", chain, notes)
        else:
            return False
        return True

    def _definition(self, axiom: Axiom) -> bool:
        members = self.graph.operands(axiom.value, OWL.intersectionOf)
        found = [self.graph.existential(member) for member in members if member[0] != "<"]
        if not members or not all(found):
            return False
        definition = {
            "definedClassId": axiom.subject[1:-1],
            "genusIds": sorted(member[1:-1] for member in members if member[0] == "<"),
            "restrictions": [
                {"propertyId": relation[1:-1], "fillerId": filler[1:-1]}
                for relation, filler in sorted(filter(None, found))
            ],
        }
        self._add("logicalDefinitionAxioms", definition, axiom.notes)
        return True

    def _with_meta(self, item: Json, notes: Iterable[Note]) -> Json:
        meta: Json = defaultdict(list)
        for note in notes:
            predicate, value, inner = note
            if value[0] == "_":
                self.report.warn("dropped annotations whose value is a blank node", predicate)
            elif predicate == OIO.inSubset and value[0] == "<" and not inner:
                meta["subsets"].append(value[1:-1])
            elif predicate == OWL.deprecated and value == tags.TRUE and not inner:
                meta["deprecated"] = True
            elif value[0] == "<":
                meta["basicPropertyValues"].append(self._basic(note))
            elif predicate == DEFINITION and "definition" not in meta:
                meta["definition"] = self._sourced({}, note)
            elif predicate == RDFS.comment and not inner:
                meta["comments"].append(self._text(value))
            elif predicate in tags.SCOPE_OF:
                scope = {"pred": predicate[1:-1].removeprefix(OIO.base)}
                meta["synonyms"].append(self._sourced(scope, note))
            elif predicate == OIO.hasDbXref:
                meta["xrefs"].append(self._with_meta({"val": self._text(value)}, inner))
            else:
                meta["basicPropertyValues"].append(self._basic(note))
        return {**item, "meta": meta} if meta else item

    def _basic(self, note: Note) -> Json:
        item = {"pred": note.predicate[1:-1], "val": self._text(note.value)}
        return self._with_meta(item, note.notes) if note.notes else item

    def _sourced(self, item: Json, note: Note) -> Json:
        """A definition or synonym, with its xrefs and type."""
        item["val"], others = self._text(note.value), []
        for inner in note.notes:
            if inner.predicate == OIO.hasDbXref and inner.value[0] != "_":
                item.setdefault("xrefs", []).append(self._text(inner.value))
                if inner.notes:
                    self.report.warn("dropped the descriptions of xrefs in lists", inner.value)
            elif inner[0] == OIO.hasSynonymType and inner[1][0] == "<" and "pred" in item:
                if item.setdefault("synonymType", inner.value[1:-1]) != inner.value[1:-1]:
                    others.append(inner)
            else:
                others.append(inner)
        return self._with_meta(item, others) if others else item

    def _text(self, term: str) -> str:
        if term[0] == '"' and term[-1] != '"' and term not in (tags.TRUE, tags.FALSE):
            self.report.warn("dropped languages and datatypes, which OBO Graphs cannot say", term)
        return value_of(term)
