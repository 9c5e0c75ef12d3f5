"""OWL axioms as OBO clauses. An axiom that has no clause gives None."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kg.formats.obo import syntax, tags
from kg.formats.obo.ids import Ids
from kg.formats.obo.syntax import Pair
from kg.formats.owl.model import Axiom, Note, OwlGraph
from kg.formats.report import Report
from kg.formats.triples import parse_literal, value_of
from kg.vocab import OIO, OWL, RDF, RDFS, XSD

_TAG_OF = {predicate: tag for tag, predicate in tags.PROPERTIES.items()}
_CLASS_TAGS = {predicate: tag for tag, predicate in tags.CLASS_AXIOMS.items()}
_PROPERTY_TAGS = {p: tag for tag, p in (tags.PROPERTY_AXIOMS | tags.PROPERTY_ENDS).items()}
_CHARACTERISTIC_TAGS = {kind: tag for tag, kind in tags.CHARACTERISTICS.items()}
_BOUNDS = {predicate: key for key, predicate in tags.CARDINALITIES.items()}
_RESERVED_KEYS = {*tags.LOGICAL_QUALIFIERS, "gci_relation", "gci_filler"}

_WORD_TAGS = ("namespace", "alt_id")
_EVERYWHERE = {*tags.TEXT_TAGS, *_WORD_TAGS, *tags.ID_TAGS, *tags.TERM_FLAGS, "def", "xref"}
# Not union_of, which pronto fails on in a typedef.
_TYPEDEF_WORD_TAGS = {"disjoint_over", "intersection_of"}
_METADATA_WORD_TAGS = {*tags.CHAIN_TAGS, *tags.PROPERTY_AXIOMS} - {"is_a"}
_TYPEDEF_TAGS = {*_EVERYWHERE, *tags.FLAGS, *tags.QUOTED_TAGS, *_TYPEDEF_WORD_TAGS}
_ALLOWED = {
    "Term": _EVERYWHERE,
    "Instance": _EVERYWHERE,
    "Typedef": _TYPEDEF_TAGS,
    "Metadata": _TYPEDEF_TAGS | _METADATA_WORD_TAGS,
}
_WORD = re.compile(r"\S+")


class Clause(NamedTuple):
    tag: str
    value: str


class Clauses:
    """`mentioned` maps each IRI that a clause names to its id there.

    `required` has those that pronto and goatools want a stanza for, with its kind.
    """

    def __init__(self, graph: OwlGraph, ids: Ids, report: Report) -> None:
        self.graph, self.ids, self.report = graph, ids, report
        self.mentioned: dict[str, str] = {}
        self.preferred: dict[str, str] = {}
        self.names: dict[str, str] = {}
        self.kinds: dict[str, str] = {}
        self.metadata: set[str] = set()
        self.class_level: set[str] = set()
        self.individuals: set[str] = set()
        self.required: dict[str, str] = {}
        self.subsets: set[str] = set()
        self.synonym_types: set[str] = set()

    def id(self, term: str) -> str:
        if term not in self.mentioned:
            identifier = self.preferred.get(term) or self.ids.contract(term)
            self.mentioned[term] = syntax.write_id(identifier)
        return self.mentioned[term]

    def reference(self, tag: str, terms: Iterable[str], qualifiers: list[Pair]) -> Clause:
        """A clause of ids, followed by their names as a comment."""
        terms = list(terms)
        value = " ".join(map(self.id, terms)) + syntax.write_qualifiers(qualifiers)
        names = [self.names[term] for term in terms if term in self.names]
        if tag in ("relationship", "intersection_of") and ":" not in self.id(terms[0]):
            names = [self.names[term] for term in terms[-1:] if term in self.names]
        return Clause(tag, f"{value} ! {' '.join(names)}" if names else value)

    def text(self, term: str) -> str:
        """A literal's text, for a place in OBO that has no room for its language or type."""
        if term[-1] == '"' and "\\" not in term:
            return term[1:-1]
        value, datatype, language = parse_literal(term)
        if language or datatype:
            lost = "language tags" if language else "datatypes of tags and qualifiers"
            self.report.warn(f"dropped {lost}, which OBO cannot say", term)
        if "\r" in value:
            self.report.warn("wrote carriage returns as line feeds", term)
        return value.replace("\r\n", "\n")

    def qualifiers(self, notes: Iterable[Note]) -> list[Pair]:
        pairs = []
        for predicate, value, inner in notes:
            if inner or value[0] == "_":
                self.report.warn("dropped nested annotations, which OBO cannot say", predicate)
            if value[0] == '"':
                pairs.append((self._key(predicate), self.text(value)))
            elif value[0] == "<":
                self.report.warn("wrote IRIs in qualifiers as text", value[1:-1])
                pairs.append((self._key(predicate), self.ids.contract(value)))
        return sorted(pairs)

    def _key(self, predicate: str) -> str:
        tag = self.tag(predicate)
        if tag and tag not in _RESERVED_KEYS and self.ids.tag_property(tag) == predicate:
            return tag
        identifier = self.ids.contract(predicate)
        return identifier if ":" in identifier else predicate[1:-1]

    def tag(self, predicate: str) -> str:
        if predicate in _TAG_OF:
            return _TAG_OF[predicate]
        name = predicate[1:-1].removeprefix(OIO.base)
        return name if ":" not in name and name not in tags.PROPERTIES else ""

    def annotation(self, axiom: Axiom, kind: str) -> Clause | None:
        """The clause of an annotation that has a tag of its own."""
        _, predicate, value, notes = axiom
        if value[0] == '"' and predicate in tags.SCOPE_OF:
            return self._quoted("synonym", value, notes, tags.SCOPE_OF[predicate])
        if (tag := self.tag(predicate)) not in _ALLOWED[kind] or value[0] == "_":
            return None
        if tag in tags.ID_TAGS and value[0] == "<":
            self.subsets.update([value] * (tag == "subset"))
            shown = self.id(value)
        elif value[0] != '"':
            return None
        elif tag in tags.QUOTED_TAGS:
            return self._quoted(tag, value, notes)
        elif tag in tags.FLAGS:
            logical = kind == "Typedef" and tag in tags.CHARACTERISTICS and value == tags.TRUE
            if value not in (tags.TRUE, tags.FALSE) or logical:
                return None
            shown = value_of(value)
        elif not (plain := value_of(value)).strip():
            return None
        elif tag == "xref":
            labels = [n for n in notes if n[0] == RDFS.label and n.value[0] == '"'][:1]
            notes = tuple(note for note in notes if note not in labels)
            shown = syntax.write_xref(self.text(value), *(self.text(n.value) for n in labels))
        elif tag in tags.TEXT_TAGS:
            if tag == "creation_date" and not syntax.is_iso_date(plain):
                return None
            shown = syntax.write_text(self.text(value))
        elif tag in tags.CHAIN_TAGS:
            shown = " ".join(map(syntax.write_id, plain.split()))
        elif tag == "subset" or (tag != "namespace" and not _WORD.fullmatch(plain)):
            return None
        else:
            shown = syntax.write_id(self.text(value))
        if notes:
            shown += syntax.write_qualifiers(self.qualifiers(notes))
        return Clause(tag, shown)

    def _quoted(self, tag: str, value: str, notes: tuple[Note, ...], scope: str = "") -> Clause:
        words, xrefs, others = [syntax.write_quoted(self.text(value)), scope], [], []
        for note in notes:
            predicate, target, inner = note
            if predicate == OIO.hasDbXref and target[0] != "_" and value_of(target).strip():
                labels = [n.value for n in inner if n[0] == RDFS.label and n.value[0] == '"']
                if len(inner) > len(labels):
                    self.report.warn("dropped nested annotations, which OBO cannot say", target)
                if target[0] == "<":
                    self.report.warn("wrote IRIs in xrefs as text", target[1:-1])
                xref = self.text(target) if target[0] == '"' else target[1:-1]
                xrefs += [(xref, self.text(label)) for label in labels or ['""']]
            elif predicate == OIO.hasSynonymType and scope and target[0] == "<" and len(words) < 3:
                self.synonym_types.add(target)
                words.append(self.id(target))
            else:
                others.append(note)
        shown = " ".join([*filter(None, words), syntax.write_xrefs(xrefs)])
        return Clause(tag, shown + syntax.write_qualifiers(self.qualifiers(others)))

    def property_value(self, axiom: Axiom, kind: str) -> Clause | None:
        """The clause of any other annotation or assertion."""
        subject, predicate, value, notes = axiom
        if value[0] == "_" or tags.is_reserved(predicate):
            return None
        qualifiers = self.qualifiers(notes)
        if value[0] == "<":
            if kind and (predicate in self.metadata or kind == "Instance"):
                return self.reference("relationship", (predicate, value), qualifiers)
            if self.kinds.get(predicate) == "Typedef" and kind != "Typedef":
                self.individuals.update((subject, value))
            shown = self.id(value)
        else:
            plain, datatype, _ = parse_literal(value)
            plain = plain if datatype else self.text(value)
            # The OWLAPI expands no prefix but xsd in a datatype.
            short = not datatype or datatype.startswith(f"<{XSD.base}")
            name = self.id(datatype or XSD.string) if short else syntax.write_id(datatype[1:-1])
            shown = f"{syntax.write_quoted(plain)} {name}"
        shown = f"{self.id(predicate)} {shown}{syntax.write_qualifiers(qualifiers)}"
        return Clause("property_value", shown)

    def class_axiom(self, axiom: Axiom, context: list[Pair]) -> Clause | None:
        """`context` holds the qualifiers of a general class inclusion."""
        _, predicate, value, notes = axiom
        if predicate in _CLASS_TAGS and value[0] == "<":
            tag, terms, logic = _CLASS_TAGS[predicate], [value], []
        elif predicate == RDFS.subClassOf and (found := self._relationship(value)):
            tag, terms, logic = "relationship", *found
        else:
            return None
        if tag == "is_a" and value == OWL.Thing:
            return None
        if tag in ("is_a", "relationship"):
            self.required.update(zip(reversed(terms), ("Term", "Typedef"), strict=False))
        return self.reference(tag, terms, sorted(logic + context + self.qualifiers(notes)))

    def definition(self, axiom: Axiom) -> list[Clause]:
        """The `intersection_of` or `union_of` clauses of an equivalence, if it has any."""
        for tag, operator in tags.CLASS_OPERATORS.items():
            members = self.graph.operands(axiom.value, operator)
            lines = [([m], []) if m[0] == "<" else self._relationship(m) for m in members]
            sayable = [line for line in lines if line and (tag != "union_of" or len(line[0]) == 1)]
            if len(sayable) == len(lines) and len(set(map(repr, lines))) > 1:
                shared = self.qualifiers(axiom.notes)
                return [self.reference(tag, ids, sorted(own + shared)) for ids, own in sayable]
        return []

    def _relationship(self, node: str) -> tuple[list[str], list[Pair]] | None:
        """The relation, filler and logical qualifiers of a restriction."""
        members = self.graph.operands(node, OWL.intersectionOf)
        found = [self._restriction(member) for member in members or [node]]
        sound = [each for each in found if each]
        if len(sound) < len(found) or len({(each[0], each[1]) for each in sound}) > 1:
            return None
        relation, filler, _ = sound[0]
        logic = sorted(pair for _, _, pair in sound)
        keys = tuple(key for key, _ in logic)
        if members and keys not in (("all_only", "all_some"), ("maxCardinality", "minCardinality")):
            return None
        plain = "has_value" if relation in self.class_level else "all_some"
        if self.kinds.get(relation) == "Metadata" or (keys == ("has_value",) != (plain,)):
            return None
        self.individuals.update([filler] * (keys == ("has_value",)))
        return [relation, filler], [] if keys == (plain,) else logic

    def _restriction(self, node: str) -> tuple[str, str, Pair] | None:
        parts = self.graph.parts(node)
        relation, filler = parts.pop(OWL.onProperty, "_"), parts.pop(OWL.onClass, "")
        if len(parts) != 1 or relation[0] != "<" or self.graph.property_kind(relation) == "Data":
            return None
        [(key, value)] = parts.items()
        if key in _BOUNDS and value_of(value).isascii() and value_of(value).isdigit():
            # OBO reads a bound of zero as `only not`, which says the same.
            logic = _BOUNDS[key], value_of(value)
        elif filler:
            return None
        elif key == OWL.someValuesFrom:
            filler, logic = value, ("all_some", "true")
        elif key == OWL.hasValue:
            filler, logic = value, ("has_value", "true")
        elif key == OWL.allValuesFrom and value[0] == "<":
            filler, logic = value, ("all_only", "true")
        elif key == OWL.allValuesFrom:
            filler, logic = self.graph.parts(value).get(OWL.complementOf, ""), ("cardinality", "0")
        else:
            return None
        return (relation, filler, logic) if filler[:1] == "<" else None

    def property_axiom(self, axiom: Axiom, kind: str) -> Clause | None:
        subject, predicate, value, notes = axiom
        logical, terms = kind == "Typedef", [value]
        if predicate == RDF.type and value in _CHARACTERISTIC_TAGS and logical:
            shown = "true" + syntax.write_qualifiers(self.qualifiers(notes))
            return Clause(_CHARACTERISTIC_TAGS[value], shown)
        if predicate == OWL.propertyChainAxiom and logical:
            terms = self.graph.members(value)
            others = tuple(note for note in notes if note.predicate != tags.REVERSIBLE_CHAIN)
            if len(terms) != 2:
                return None
            if others != notes:
                tag, notes = "equivalent_to_chain", others
            elif terms[0] == subject:
                tag, terms = "transitive_over", terms[1:]
            else:
                tag = "holds_over_chain"
        elif not (tag := _PROPERTY_TAGS.get(predicate, "")):
            return None
        among_tags = tag == "is_a" and self.kinds.get(value) == "Metadata"
        if not (logical or among_tags or tag in tags.PROPERTY_ENDS):
            return None
        if any(term[0] != "<" for term in terms):
            return None
        if tag not in tags.PROPERTY_ENDS:
            if any(tags.is_reserved(term) or term in tags.BUILT_IN_ANNOTATIONS for term in terms):
                return None
            self.required.update(dict.fromkeys(terms, "Typedef"))
        return self.reference(tag, terms, self.qualifiers(notes))
