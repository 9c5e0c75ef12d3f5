"""The order, headings and short names of functional syntax as Protégé and ROBOT save it.

An edit file is kept under version control, where any other layout would change every line.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache

from kg.formats.owl.model import Axiom, OwlGraph
from kg.formats.owl.vocabulary import LABELS, first_text
from kg.formats.report import Spelling
from kg.vocab import OWL, RDF, RDFS

_SECTIONS = (
    (OWL.AnnotationProperty, "Annotation Properties", "Annotation Property"),
    (OWL.ObjectProperty, "Object Properties", "Object Property"),
    (OWL.DatatypeProperty, "Data Properties", "Data Property"),
    (RDFS.Datatype, "Datatypes", "Datatype"),
    (OWL.Class, "Classes", "Class"),
    (OWL.NamedIndividual, "Named Individuals", "Individual"),
)
_KEYWORDS = """
    Class ObjectProperty DataProperty AnnotationProperty NamedIndividual Datatype
    EquivalentClasses SubClassOf DisjointClasses DisjointUnion ClassAssertion SameIndividual
    DifferentIndividuals ObjectPropertyAssertion NegativeObjectPropertyAssertion
    DataPropertyAssertion NegativeDataPropertyAssertion EquivalentObjectProperties
    SubObjectPropertyOf InverseObjectProperties FunctionalObjectProperty
    InverseFunctionalObjectProperty SymmetricObjectProperty AsymmetricObjectProperty
    TransitiveObjectProperty ReflexiveObjectProperty IrreflexiveObjectProperty ObjectPropertyDomain
    ObjectPropertyRange DisjointObjectProperties EquivalentDataProperties SubDataPropertyOf
    FunctionalDataProperty DataPropertyDomain DataPropertyRange DisjointDataProperties HasKey
    DLSafeRule AnnotationAssertion SubAnnotationPropertyOf AnnotationPropertyRange
    AnnotationPropertyDomain DatatypeDefinition
    ObjectIntersectionOf ObjectUnionOf ObjectComplementOf ObjectOneOf ObjectSomeValuesFrom
    ObjectAllValuesFrom ObjectHasValue ObjectMinCardinality ObjectExactCardinality
    ObjectMaxCardinality ObjectHasSelf
"""
_RANKS = {word: f"k{rank:03}" for rank, word in enumerate(_KEYWORDS.split())}
_TEXT = r'"(?:[^"\\]++|\\(?s:.))*+"'
_TOKEN = re.compile(rf"{_TEXT}|<[^<>]*+>|\w++")
_TEXT_OR_IRI = re.compile(rf"{_TEXT}|<[^<>]*+>")
_LOCAL_NAME = re.compile(r"[A-Za-z_](?:[\w.-]*[\w-])?", re.ASCII)
_LAST_NAME = re.compile(r"(?=[A-Za-z_][\w.-]*+>)")
_TYPED_STRING = re.compile(r'(?<!\\)"\^\^xsd:string\b')
_DEFAULT_PREFIX = re.compile(r"^Prefix\(:=<([^<>\s]*)>\)", re.MULTILINE)
_RULE = "#" * 28


def spelling_of(document: str, undeclared: Iterable[str]) -> Spelling:
    """The choices of a document that its triples do not show."""
    typed = (line for line in document.splitlines() if "^^xsd:string" in line)
    lines = {_TYPED_STRING.sub('"', line): line for line in typed}
    default = _DEFAULT_PREFIX.search(document)
    return Spelling(default[1] if default else "", lines, frozenset(undeclared))


def order(text: str) -> list[str]:
    """A sort key for an axiom or a part of one: names before texts, and those before keywords."""
    return list(map(_token_order, _TOKEN.findall(text)))


@lru_cache(1 << 14)
def _token_order(token: str) -> str:
    if token[0] == "<":
        # The namespace is compared first, and then the name.
        return "a" + _LAST_NAME.sub("\0", token, count=1)[:-1]
    return "b" + token[1:-1] if token[0] == '"' else _RANKS.get(token, "z" + token)


class Layout:
    def __init__(self, graph: OwlGraph, prefixes: Mapping[str, str], spelling: Spelling) -> None:
        self._graph, self._spelling = graph, spelling
        self._prefixes = dict(prefixes)
        if spelling.default_prefix:
            self._prefixes[""] = spelling.default_prefix
        self._longest_first = sorted(self._prefixes.items(), key=lambda pair: (-len(pair[1]), pair))
        self._short = cache(self._shortened)

    def document(self, opening: list[str], notes: list[str], axioms: Mapping[str, Axiom]) -> str:
        """`opening` names the ontology and its imports; `axioms` has each line with its source."""
        prefixes = sorted(self._prefixes.items(), key=lambda pair: (len(pair[0]), pair))
        lines = [f"Prefix({prefix}:=<{base}>)" for prefix, base in prefixes]
        lines += ["", "", *opening, *map(self._abbreviated, notes), "", *self._body(axioms), ")"]
        typed, written = self._spelling.typed_lines, "\n".join(lines)
        return "\n".join(typed.get(line, line) for line in written.split("\n"))

    def _body(self, axioms: Mapping[str, Axiom]) -> Iterator[str]:
        declarations, about = [], defaultdict(list)
        for line, axiom in axioms.items():
            if not line.startswith("Declaration"):
                is_general = axiom.subject[0] == "_" or axiom.predicate == OWL.propertyChainAxiom
                about["" if is_general else axiom.subject].append(line)
            elif axiom.subject not in self._spelling.undeclared:
                declarations.append(line)
        yield from map(self._abbreviated, sorted(declarations, key=_without_notes))
        # Any text has a datatype.
        kinds = {RDFS.Datatype, *(axioms[line].value for line in declarations)}
        for kind, title, noun in _SECTIONS:
            entities = [e for e in about if kind in self._graph.values(e, RDF.type)]
            if entities:
                yield from (_RULE, f"#   {title}", _RULE, "")
            for entity in sorted(entities, key=_token_order):
                yield from self._block(noun, entity, about.pop(entity))
            if kind in kinds:
                yield ""
        rest = sorted((line for lines in about.values() for line in lines), key=_without_notes)
        rest.sort(key=lambda line: _RANKS["HasKey"] if "PropertyChain(" in line else order(line)[0])
        yield from map(self._abbreviated, rest)

    def _block(self, noun: str, entity: str, lines: list[str]) -> Iterator[str]:
        label = first_text(LABELS, lambda predicate: self._graph.values(entity, predicate))
        name = self._short(entity)
        yield f"# {noun}: {name} ({' '.join(label.splitlines()) or name})"
        yield ""
        lines.sort(key=lambda line: (not line.startswith("AnnotationAs"), _without_notes(line)))
        yield from map(self._abbreviated, lines)
        yield ""

    def _abbreviated(self, line: str) -> str:
        return _TEXT_OR_IRI.sub(lambda t: t[0] if t[0][0] == '"' else self._short(t[0]), line)

    def _shortened(self, term: str) -> str:
        for prefix, base in self._longest_first:
            if term.startswith(base, 1) and _LOCAL_NAME.fullmatch(
                term, len(base) + 1, len(term) - 1
            ):
                return f"{prefix}:{term[len(base) + 1 : -1]}"
        return term


def _without_notes(line: str) -> tuple[list[str], str]:
    """An axiom sorts by what it says, and only then by its annotations."""
    keyword, _, rest = line.partition("(")
    depth = start = 0
    if rest.startswith("Annotation("):
        for found in re.finditer(rf"{_TEXT}|<[^<>]*+>|[()]", rest):
            depth += (found[0] == "(") - (found[0] == ")")
            if not depth and not rest.startswith(" Annotation(", start := found.end()):
                break
    return order(f"{keyword} {rest[start:]}"), line
