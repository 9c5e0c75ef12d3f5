"""An ontology as whole statements, which can be compared, copied and taken out again."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from hashlib import blake2b
from itertools import count
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.owl.model import MAX_DEPTH, Descriptions, obsolete
from kg.formats.owl.vocabulary import is_built_in
from kg.formats.triples import AXIOM_PARTS, Triple, annotated, value_of
from kg.reachability import reachable
from kg.vocab import OWL, RDF, RDFS

_REIFYING = {RDF.type, *AXIOM_PARTS}
_ITEM = "item"

# A name or a literal; or a blank node, as what is said of it. A list's parts are its items.
Expression = str | tuple[tuple[str, "Expression"], ...]


class Statement(NamedTuple):
    """`notes` are the annotations of the axiom."""

    subject: str
    predicate: str
    value: Expression
    notes: tuple[tuple[str, Expression], ...] = ()

    @property
    def digest(self) -> str:
        """Blind to languages and datatypes, which a passage through OBO may change."""
        plain = repr((self.predicate, _plain(self.value), _plain(self.notes)))
        return blake2b(plain.encode(errors="replace"), digest_size=4).hexdigest()

    @property
    def claim(self) -> tuple[str, Expression]:
        """What it says, whatever its notes."""
        return self.predicate, _plain(self.value)

    def triples(self) -> Iterator[Triple]:
        label = "_:i" + blake2b(ascii(self).encode(), digest_size=8).hexdigest()
        nodes, inner = (f"{label}n{number}" for number in count()), list[Triple]()
        triple = self.subject, self.predicate, _spell(self.value, nodes, inner)
        notes = [(predicate, _spell(value, nodes, inner)) for predicate, value in self.notes]
        yield from annotated(triple, label, notes) if notes else [triple]
        yield from inner


def names_in(value: Expression) -> list[str]:
    """The classes, properties and individuals that an expression mentions."""
    if isinstance(value, str):
        return [value] if value[0] == "<" and not is_built_in(value) else []
    return [name for _, part in value for name in names_in(part)]


def renamed(value: Expression, rename: Callable[[str], str]) -> Expression:
    if isinstance(value, str):
        return rename(value)
    return tuple((predicate, renamed(part, rename)) for predicate, part in value)


def _plain(value: Expression) -> Expression:
    if isinstance(value, str):
        return value_of(value).strip()
    return tuple(sorted(((predicate, _plain(part)) for predicate, part in value), key=repr))


def _spell(value: Expression, nodes: Iterator[str], triples: list[Triple]) -> str:
    if isinstance(value, str):
        return value
    if value and value[0][0] == _ITEM:
        cells = [*(next(nodes) for _ in value), RDF.nil]
        for cell, rest, (_, item) in zip(cells, cells[1:], value, strict=False):
            triples += [(cell, RDF.first, _spell(item, nodes, triples)), (cell, RDF.rest, rest)]
        return cells[0]
    node = next(nodes)
    for predicate, part in value:
        triples.append((node, predicate, _spell(part, nodes, triples)))
    return node


class Document(Descriptions):
    def __init__(self, triples: Iterable[Triple]) -> None:
        said: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._axioms: dict[str, list[str]] = defaultdict(list)
        shared = dict[str, str]().setdefault
        source = OWL.annotatedSource
        for subject, predicate, value in triples:
            said[subject].append((shared(predicate, predicate), value))
            if predicate == source:
                self._axioms[value].append(subject)
        self.said = dict(said)

    def triples(self) -> Iterator[Triple]:
        return ((subject, *pair) for subject, pairs in self.said.items() for pair in pairs)

    def without_notes(self) -> Iterator[Triple]:
        """The triples but for the annotations of axioms, which can be half of all."""
        notes = {node for nodes in self._axioms.values() for node in nodes}
        return ((s, p, o) for s, pairs in self.said.items() if s not in notes for p, o in pairs)

    def pairs(self, predicate: str) -> list[tuple[str, str]]:
        """Every named subject of a predicate, with its value."""
        named = ((s, pairs) for s, pairs in self.said.items() if s[0] == "<")
        return [(s, value) for s, pairs in named for other, value in pairs if other == predicate]

    def is_obsolete(self, term: str) -> bool:
        keys = OWL.deprecated, RDFS.subClassOf
        return bool(obsolete({p: [(term, value) for value in self.values(term, p)] for p in keys}))

    def statements(self, subject: str) -> list[Statement]:
        """Each claim once for each set of notes on it."""
        return sorted({statement for statement, _, _ in self._located(subject)}, key=repr)

    def without(self, statements: Collection[Statement]) -> list[Triple]:
        """The triples but for these statements, and the blank nodes that only they need."""
        going, staying, loose = set[Triple](), set[Triple](), list[str]()
        for subject in {statement.subject for statement in statements}:
            for statement, value, axiom in self._located(subject):
                goes = statement in statements
                (going if goes else staying).add((subject, statement.predicate, value))
                if goes and axiom:
                    going.update((axiom, *pair) for pair in self.said[axiom])
                    loose += [axiom, *self._axioms.get(axiom, ())]
        going -= staying
        loose = [*self._blanks_from([*loose, *(value for _, _, value in going)])]
        kept, doubtful = [triple for triple in self.triples() if triple not in going], set(loose)
        doubtful -= self._blanks_from(value for s, _, value in kept if s not in doubtful)
        return [triple for triple in kept if triple[0] not in doubtful]

    def _blanks_from(self, terms: Iterable[str]) -> set[str]:
        def parts(node: str) -> list[str]:
            return [value for _, value in self.said.get(node, ()) if value[0] == "_"]

        return reachable((term for term in terms if term[0] == "_"), parts)

    def _located(self, subject: str) -> Iterator[tuple[Statement, str, str]]:
        """Each statement with its value as written, and the node of its notes."""
        noted = defaultdict(list)
        for axiom in self._axioms.get(subject, ()):
            parts = dict(self.said[axiom])
            target = self._expression(parts.get(OWL.annotatedTarget, RDF.nil))
            noted[parts.get(OWL.annotatedProperty), target].append(axiom)
        for predicate, written in self.said.get(subject, ()):
            value = self._expression(written)
            for axiom in noted.get((predicate, value)) or [""]:
                notes = (pair for pair in self.said.get(axiom, ()) if pair[0] not in _REIFYING)
                yield Statement(subject, predicate, value, self._parts(notes, 1)), written, axiom

    def _parts(
        self, pairs: Iterable[tuple[str, str]], depth: int
    ) -> tuple[tuple[str, Expression], ...]:
        return tuple(sorted({(p, self._expression(value, depth)) for p, value in pairs}, key=repr))

    def _expression(self, term: str, depth: int = 0) -> Expression:
        if term[0] != "_":
            return term
        if depth > MAX_DEPTH:
            raise InputError("A class expression contains itself. Find it with `kg validate`.")
        if items := self.members(term):
            return tuple((_ITEM, self._expression(item, depth + 1)) for item in items)
        return self._parts(self.said.get(term, ()), depth + 1)
