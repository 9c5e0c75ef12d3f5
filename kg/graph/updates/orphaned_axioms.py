"""The annotations that go with removed statements.

An `owl:Axiom` states what it annotates. One that stayed would bring its statement back in every
export.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, product

import pyoxigraph as ox

from kg.formats.owl.model import OwlGraph
from kg.formats.triples import AXIOM_PARTS, Triple
from kg.reachability import beyond, reachable
from kg.store.backend import Transaction, select
from kg.store.local.oxigraph import Database, node, quads_of
from kg.store.sparql.query_files import query_text
from kg.store.sparql.text import bind
from kg.vocab import OWL, RDF

# The triples with a subject, or with a value and perhaps a property; "" stands for any.
Match = Callable[[str, str, str], Sequence[Triple]]


def remove_orphans(
    transaction: Transaction,
    graph: str,
    removed: Collection[Triple],
    added: Collection[Triple],
    spared: Collection[str] = (),
) -> list[Triple]:
    """After an edit, remove and return the annotations that it orphaned, but for `spared` nodes."""
    if not removed:
        return []
    if isinstance(transaction, Database):
        match = match_stored(transaction.oxigraph, graph)
        if gone := _Edit(match, removed, added).orphans(spared):
            transaction.change([], quads_of(gone, graph, new_blanks=False))
        return gone
    # A remote store cannot be told which blank nodes to remove, so its graph is written again.
    about = {"property": [OWL.annotatedSource], "value": sorted({s for s, _, _ in removed})}
    if not select(transaction, bind(query_text("statements_about"), about), [graph]):
        return []
    triples = list(transaction.triples(graph))
    if gone := _Edit(match_listed(triples), removed, added).orphans(spared):
        transaction.drop(graph)
        transaction.create(graph, _without(triples, gone))
    return gone


def without_orphans(old: Iterable[Triple], new: Sequence[Triple]) -> Sequence[Triple]:
    """A graph's new content, less the annotations of statements that only the old content made."""
    stated, parts = set(new), defaultdict[str, dict[str, str]](dict)
    for subject, predicate, value in new:
        if predicate in AXIOM_PARTS:
            parts[subject][predicate] = value
    if all(tuple(map(said.get, AXIOM_PARTS)) in stated for said in parts.values()):
        return new
    before = set(old)
    return _without(new, _Edit(match_listed(new), before - stated, stated - before).orphans(()))


def _without(triples: Iterable[Triple], gone: Iterable[Triple]) -> list[Triple]:
    unwanted = set(gone)
    return [triple for triple in triples if triple not in unwanted]


def match_stored(store: ox.Store, graph: str) -> Match:
    def term(text: str) -> ox.NamedNode | ox.BlankNode | None:
        return None if not text else ox.BlankNode(text[2:]) if text[0] == "_" else node(text)

    @cache
    def match(subject: str, predicate: str, value: str) -> list[Triple]:
        relation = node(predicate) if predicate else None
        quads = store.quads_for_pattern(term(subject), relation, term(value), node(graph))
        return [(str(quad.subject), str(quad.predicate), str(quad.object)) for quad in quads]

    return match


def match_listed(triples: Iterable[Triple]) -> Match:
    index: dict[Triple, list[Triple]] = defaultdict(list)
    for triple in triples:
        subject, predicate, value = triple
        for pattern in (subject, "", ""), ("", "", value), ("", predicate, value):
            index[pattern].append(triple)
    return lambda *pattern: index.get(pattern, ())


class _Expressions:
    """Keys that are equal for two copies of an expression, as many tools write in an axiom."""

    def __init__(self, match: Match, numbers: dict[Hashable, int]) -> None:
        self._match, self._numbers = match, numbers
        self._keys: dict[str, Hashable] = {}
        self._parts: dict[str, dict[str, str]] = {}

    def parts(self, term: str) -> dict[str, str]:
        if term[0] == "_" and term not in self._parts:
            self._parts[term] = OwlGraph(self._match(term, "", "")).parts(term)
        return self._parts.get(term, {})

    def key(self, term: str) -> Hashable:
        # Without recursion, as a list nests as deep as it is long.
        pending: list[tuple[str, dict[str, str]]] = [(term, {})]
        while pending:
            current, parts = pending.pop()
            if parts:
                built = frozenset((p, self._keys[value]) for p, value in parts.items())
                self._keys[current] = self._numbers.setdefault(built, len(self._numbers))
            elif current not in self._keys:
                self._keys[current] = current
                if parts := self.parts(current):
                    pending += [(current, parts), *((value, {}) for value in parts.values())]
        return self._keys[term]

    def statement(self, triple: Triple) -> Hashable:
        return self.key(triple[0]), triple[1], self.key(triple[2])


class _Edit:
    """A graph as an edit left it, which `match` reads, and as it was before."""

    def __init__(self, match: Match, removed: Collection[Triple], added: Collection[Triple]):
        lost, new = match_listed(removed), set(added).difference(removed)

        def match_before(*pattern: str) -> list[Triple]:
            return [triple for triple in (*match(*pattern), *lost(*pattern)) if triple not in new]

        numbers: dict[Hashable, int] = {}
        self._match, self._match_before, self._removed = match, match_before, set(removed)
        self._before, self._after = (_Expressions(m, numbers) for m in (match_before, match))

    def orphans(self, spared: Collection[str]) -> list[Triple]:
        doubtful = self._doubtful()
        keys = set(map(self._before.statement, doubtful))
        sources = {subject for subject, _, _ in doubtful}
        axioms = {axiom for source in sources for axiom in self._axioms_on(source)}
        # An anonymous subject, as of a general class axiom, may be annotated through a copy.
        for predicate in {p for s, p, _ in doubtful if self._before.parts(s)}:
            axioms.update(s for s, _, _ in self._match("", OWL.annotatedProperty, predicate))
        annotated = [
            (axiom, triple)
            for axiom in axioms.difference(spared)
            for triple in self._annotated_by(axiom)
            if triple in doubtful or self._after.statement(triple) in keys
        ]
        stated = self._still_stated({triple for _, triple in annotated})
        return self._with_dependants(
            {axiom for axiom, triple in annotated if self._after.statement(triple) not in stated}
        )

    def _doubtful(self) -> set[Triple]:
        """What was removed, and the statements that were made with an expression that changed."""

        def containing(statements: Iterable[Triple]) -> list[str]:
            return [s for s, p, _ in statements if p in self._before.parts(s)]

        @cache
        def uses(expression: str) -> list[Triple]:
            return self._match_before("", "", expression)

        doubtful = set(self._removed)
        for expression in reachable(containing(self._removed), lambda e: containing(uses(e))):
            doubtful.update(uses(expression), self._match_before(expression, "", ""))
        return doubtful

    def _axioms_on(self, source: str) -> list[str]:
        return [axiom for axiom, _, _ in self._match("", OWL.annotatedSource, source)]

    def _annotated_by(self, axiom: str) -> Iterator[Triple]:
        said = self._match(axiom, "", "")
        ends = ([value for _, p, value in said if p == part] for part in AXIOM_PARTS)
        return ((s, p, o) for s, p, o in product(*ends) if s[0] != '"')

    def _still_stated(self, triples: set[Triple]) -> set[Hashable]:
        """The keys of all present statements that could be equal to one of these."""
        subjects = {subject for subject, _, _ in triples}
        # A copy of an anonymous subject is found from below, through a named part that both have.
        names = [name for s in subjects if self._after.parts(s) for name in self._names_in(s)]
        subjects |= {term for term in reachable(names, self._blank_users) if term[0] == "_"}
        found = chain.from_iterable(self._match(subject, "", "") for subject in subjects)
        predicates = {predicate for _, predicate, _ in triples}
        return {self._after.statement(triple) for triple in found if triple[1] in predicates}

    def _blank_users(self, term: str) -> list[str]:
        return [subject for subject, _, _ in self._match("", "", term) if subject[0] == "_"]

    def _names_in(self, expression: str) -> list[str]:
        """One named part of an expression, if it has any."""
        parts = beyond(expression, lambda node: self._after.parts(node).values())
        return [part for part in parts if part[0] == "<" and part != RDF.nil][:1]

    def _with_dependants(self, axioms: set[str]) -> list[Triple]:
        """The axioms' triples, their annotations, and the blank nodes that only they used."""
        gone, pending = set[Triple](), list(axioms)
        while pending:
            said = set(self._match(current := pending.pop(), "", "")) - gone
            gone |= said
            if said:
                pending += self._axioms_on(current)
            for _, predicate, value in said:
                if (
                    value[0] == "_"
                    and gone.issuperset(self._match("", "", value))
                    and not self._stands_alone(value, predicate)
                ):
                    pending.append(value)
        return sorted(gone)

    def _stands_alone(self, blank: str, reached_by: str) -> bool:
        """Whether a blank node is the subject of statements in its own right."""
        if parts := self._after.parts(blank):
            return any(p not in parts and p != RDF.type for _, p, _ in self._match(blank, "", ""))
        return reached_by in AXIOM_PARTS
