"""A dataset's own statements, read around a few terms and changed in one step."""

import secrets
from collections.abc import Iterable, Sequence
from functools import cache

from kg.formats.triples import Triple, apart
from kg.graph.dataset import Dataset
from kg.graph.updates.graph_edits import GraphEdits
from kg.graph.updates.orphaned_axioms import Match, match_listed, match_stored
from kg.reachability import predecessors
from kg.store.local.oxigraph import Database
from kg.vocab import OWL


class Statements:
    """`own` and `imported` find triples as they were. `apply` writes `added` and `removed`."""

    def __init__(self, edits: GraphEdits, dataset: Dataset) -> None:
        self.edits, self.dataset = edits, dataset
        self.added: list[Triple] = []
        self.removed: list[Triple] = []
        self._mark = secrets.token_hex(8)
        self._listed: list[Triple] | None = None
        self.imported: Match = match_listed(())
        if isinstance(snapshot := edits.change.snapshot, Database):
            self.own = _matching(snapshot, dataset.graph)
            if dataset.imports:
                self.imported = _matching(snapshot, dataset.imported)
        else:
            self._listed = list(edits.change.own_triples(dataset))
            self.own = match_listed(self._listed)
            self.imported = match_listed(edits.change.imported_triples(dataset))

    def all_own(self) -> list[Triple]:
        return self._listed or list(self.edits.change.own_triples(self.dataset))

    def add_new(self, triples: Iterable[Triple]) -> None:
        """Triples whose blank nodes are none of the dataset's."""
        self.added += apart(triples, self._mark)

    def apply(self) -> None:
        edits, graph, added = self.edits, self.dataset.graph, dict.fromkeys(self.added)
        gone = dict.fromkeys(triple for triple in self.removed if triple not in added)
        new = [triple for triple in added if triple not in self.own(triple[0], "", "")]
        if self._listed is None:
            edits.remove(graph, list(gone))
            edits.add(graph, new, known_blanks=True)
        elif self._names_blanks([*gone, *new]):
            # A server cannot be told which blank nodes are meant.
            edits.replace(graph, [t for t in self._listed if t not in gone] + new)
        else:
            edits.remove(graph, list(gone))
            edits.add(graph, new)

    def _names_blanks(self, triples: Sequence[Triple]) -> bool:
        ends = (end for subject, _, value in triples for end in (subject, value))
        return any(end[0] == "_" and not end.endswith(self._mark) for end in ends)


def _matching(database: Database, graph: str) -> Match:
    """It keeps no hold on Oxigraph, which a commit must be able to close."""
    return cache(lambda *pattern: match_stored(database.oxigraph, graph)(*pattern))


def built_of(match: Match, node: str) -> list[Triple]:
    """The triples that build an anonymous node; none for a name."""

    def parts(blank: str) -> Iterable[str]:
        return (value for _, _, value in match(blank, "", "") if value[0] == "_")

    nodes = predecessors([node] * (node[0] == "_"), parts)
    return [triple for blank in nodes for triple in match(blank, "", "")]


def around(match: Match, terms: Iterable[str]) -> list[Triple]:
    """What is said of the terms, with its anonymous parts and its annotations."""

    def joined(node: str) -> Iterable[str]:
        yield from (value for _, _, value in match(node, "", "") if value[0] == "_")
        yield from (axiom for axiom, _, _ in match("", OWL.annotatedSource, node))

    return [triple for node in predecessors(terms, joined) for triple in match(node, "", "")]
