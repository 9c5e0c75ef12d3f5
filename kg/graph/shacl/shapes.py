"""Shape files as one shapes graph, and the wording of what a shape finds."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from pyoxigraph import RdfFormat, parse

from kg.errors import InputError
from kg.formats.files import open_text
from kg.formats.identifiers import Prefixes
from kg.formats.triples import Triple, value_of
from kg.graph.shacl.finding import Finding
from kg.graph.shacl.restrictions import forbidden
from kg.reachability import beyond
from kg.vocab import OL, OWL, RDF, RDFS, SH

LEVELS = {SH.Violation: "ERROR", SH.Warning: "WARN", SH.Info: "INFO"}
TARGETS = (SH.targetNode, SH.targetClass, SH.targetSubjectsOf, SH.targetObjectsOf, SH.target)

_PLACEHOLDER = re.compile(r"\{[?$](\w+)\}")
_PREFIXES = Prefixes()


class UnsupportedError(Exception):
    """The shape uses a part of SHACL that is left to pySHACL."""


def local_name(term: str) -> str:
    return re.split("[#/:]", value_of(term))[-1]


def readable(term: str) -> str:
    """A term as a message shows it."""
    return _PREFIXES.contract(term) if term[0] == "<" else value_of(term)


class Shapes:
    """`roots` maps each shape that has targets to the file that holds it."""

    def __init__(self, files: Mapping[Path, Sequence[Triple]]) -> None:
        self.triples = list(dict.fromkeys(t for triples in files.values() for t in triples))
        self._about: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._owner: dict[str, str] = {}
        for subject, predicate, value in self.triples:
            self._about[subject].setdefault(predicate, []).append(value)
            if predicate == SH.property:
                self._owner[value] = subject
        self.roots = {
            subject: file
            for file, triples in files.items()
            for subject, predicate, _ in triples
            if predicate in TARGETS or (predicate == RDF.type and self.is_class(subject))
        }
        self.custom_parameters = {
            self.one(value, SH.path) for _, p, value in self.triples if p == SH.parameter
        }

    def rules(self) -> set[str]:
        return {local_name(shape) for shape in (*self.roots, *self._owner) if shape[0] == "<"}

    def about(self, node: str) -> Mapping[str, list[str]]:
        return self._about.get(node, {})

    def all(self, node: str, predicate: str) -> list[str]:
        return self.about(node).get(predicate, [])

    def one(self, node: str, predicate: str) -> str:
        return next(iter(self.all(node, predicate)), "")

    def members(self, head: str) -> list[str]:
        cells: list[str] = []
        while head != RDF.nil:
            if head in cells or not self.one(head, RDF.first):
                raise UnsupportedError
            cells.append(head)
            head = self.one(head, RDF.rest)
        return [self.one(cell, RDF.first) for cell in cells]

    def is_set(self, node: str, flag: str) -> bool:
        return self.one(node, flag).startswith('"true"')

    def is_class(self, shape: str) -> bool:
        """Whether the shape is also a class, and so targets its own instances."""
        types = set(self.all(shape, RDF.type))
        return bool(types & {RDFS.Class, OWL.Class} and types & {SH.NodeShape, SH.PropertyShape})

    def prologue(self, constraint: str) -> str:
        """The PREFIX lines that a SPARQL constraint declares."""
        sources = list(self.all(constraint, SH.prefixes))
        for source in sources:
            sources.extend(s for s in self.all(source, OWL.imports) if s not in sources)
        declared = [
            (self.one(node, SH.prefix), self.one(node, SH.namespace))
            for source in sources
            for node in self.all(source, SH.declare)
        ]
        if not all(map(all, declared)):
            raise UnsupportedError
        return "".join(f"PREFIX {value_of(p)}: <{value_of(base)}>\n" for p, base in declared)

    def finding(
        self, shape: str, component: str, constraint: str, bound: Mapping[str, str], default: str
    ) -> Finding:
        """`bound` holds `this`, and may hold `path`, `value` and whatever the message names."""

        def fill(found: re.Match[str]) -> str:
            return readable(bound[found[1]]) if bound.get(found[1]) else found[0]

        def wording(predicate: str) -> str:
            texts = (self.one(node, predicate) for node in (constraint, *self._lineage(shape)))
            return _PLACEHOLDER.sub(fill, value_of(next(filter(None, texts), '""')))

        named = next((node for node in self._lineage(shape) if node[0] == "<"), "")
        return Finding(
            level=LEVELS.get(self.one(shape, SH.severity), "ERROR"),
            rule=local_name(named or component),
            focus=bound["this"],
            path=bound.get("path", ""),
            value=bound.get("value", ""),
            problem=wording(SH.message) or default,
            remedy=wording(OL.remedy),
            shape=shape,
            component=component,
        )

    def _lineage(self, shape: str) -> list[str]:
        owners = beyond(shape, lambda node: [self._owner[node]] if node in self._owner else [])
        return [shape, *owners] if shape else []


def read_shapes(files: Sequence[Path]) -> Shapes:
    texts = []
    for file in files:
        with open_text(file) as stream:
            texts.append((Path(file), stream.read()))
    return _parse(tuple(texts))


@lru_cache(maxsize=32)
def _parse(texts: tuple[tuple[Path, str], ...]) -> Shapes:
    triples = {}
    for file, text in texts:
        base = file.resolve().as_uri()
        try:
            quads = list(parse(text, RdfFormat.TURTLE, base_iri=base, rename_blank_nodes=True))
        except SyntaxError as error:
            raise InputError(f"{file} is not SHACL in Turtle: {error.msg}.") from error
        triples[file] = [(str(q.subject), str(q.predicate), str(q.object)) for q in quads]
        if fault := next(forbidden(triples[file]), ""):
            raise InputError(f"{file} holds a query that cannot run: {fault}.")
    return Shapes(triples)
