"""The order and nesting of a document that people read and diff: RDF/XML or Turtle."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from kg.formats.rdf.blank_nodes import referrers, stable_labels
from kg.formats.rdf.statements import by_subject
from kg.formats.rdf.terms import usable_prefixes
from kg.formats.triples import Triple
from kg.vocab import OWL, PREFIXES, RDF

_MAX_NESTING = 25
_SECTIONS = {
    kind: rank
    for rank, kind in enumerate(
        (
            OWL.Ontology,
            OWL.AnnotationProperty,
            OWL.ObjectProperty,
            OWL.DatatypeProperty,
            OWL.Class,
            OWL.NamedIndividual,
        )
    )
}


class Layout:
    """A blank node that is used once is written in place, and others get a stable label."""

    def __init__(self, triples: Iterable[Triple], *, literals_in_lists: bool) -> None:
        self.statements = by_subject(triples)
        self._pointing = referrers(self.statements)
        self._literals_in_lists = literals_in_lists
        self.lists: dict[str, list[str]] = {}
        self._not_lists: set[str] = set()
        named = self._nest()
        labels = stable_labels(named, self.statements, self._pointing)
        self.labels = {node: labels[node] for node in named}

    def _nest(self) -> list[str]:
        """Find the lists, and return the blank nodes that cannot be written in place."""
        named, once = [], set()
        waiting = []
        for node, sources in self._pointing.items():
            if len(sources) > 1:
                named.append(node)
                continue
            once.add(node)
            parent = sources[0][0]
            if len(self._pointing.get(parent, ())) != 1:
                waiting.append((node, 1, True))
        while waiting:
            node, depth, may_be_list = waiting.pop()
            once.remove(node)
            if depth > _MAX_NESTING:
                named.append(node)
                depth = 0
            cells = self._cells(node) if depth and may_be_list else []
            if cells:
                once.difference_update(cells)
                inside = self.lists[node] = [self.statements[cell][0][1] for cell in cells]
            else:
                inside = [value for _, value in self.statements.get(node, ())]
            waiting += [(child, depth + 1, not cells) for child in inside if child in once]
        # What was never reached hangs from a cycle.
        return named + list(once)

    def _cells(self, node: str) -> list[str]:
        cells: list[str] = []
        while node != RDF.nil:
            pairs = self.statements.get(node, [])
            if (
                len(pairs) != 2
                or (pairs[0][0], pairs[1][0]) != (RDF.first, RDF.rest)
                or len(self._pointing.get(node, ())) != 1
                or (pairs[0][1][0] == '"' and not self._literals_in_lists)
                or node in self._not_lists
            ):
                self._not_lists.update(cells)
                return []
            cells.append(node)
            node = pairs[1][1]
        return cells

    def blocks(self, render: Callable[[str], str]) -> Iterator[str]:
        """Each top-level node, rendered: by kind and IRI, with its blank nodes after it."""
        statements, a = self.statements, RDF.type
        sections = defaultdict(list)
        followers = defaultdict(list)
        for subject, pairs in statements.items():
            if subject[0] == "<":
                ranks = [_SECTIONS.get(value, 9) for predicate, value in pairs if predicate == a]
                sections[min(ranks, default=9)].append(subject)
            elif subject in self.labels or subject not in self._pointing:
                followers[self._owner(subject)].append(subject)
        for rank in sorted(sections):
            for subject in sorted(sections[rank]):
                yield render(subject)
                if subject in followers:
                    yield from sorted(map(render, followers.pop(subject)))
        yield from sorted(render(node) for nodes in followers.values() for node in nodes)

    def _owner(self, node: str) -> str:
        """The IRI that a blank node annotates or is used by, or ""."""
        source = OWL.annotatedSource
        for predicate, value in self.statements[node]:
            if predicate == source:
                if value[0] == "<":
                    return value
                return min(
                    (v for p, v in self.statements.get(value, ()) if p == source), default=""
                )
        return min((user for user, _ in self._pointing.get(node, ()) if user[0] == "<"), default="")


def prefixes_for(declared: Mapping[str, str]) -> dict[str, str]:
    """Namespaces with the prefix of each: the usual ones and the valid ones declared."""
    usual = {prefix: base for prefix, base in PREFIXES.items() if prefix not in ("oio", "graph")}
    names = {**usual, **usable_prefixes(declared.items()), "rdf": RDF.base}
    ordered = sorted(names, key=lambda prefix: (prefix in usual, prefix == "rdf", prefix))
    return {names[prefix]: prefix for prefix in ordered}
