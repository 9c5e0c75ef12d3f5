"""The fewest lookups that answer a query on the default graph.

Oxigraph looks a pattern up once in each graph of a list, but only once in the whole store. So the
whole store serves if no pattern matches outside the default graph, and otherwise the graphs in
which some pattern matches. The answer is the same, several times sooner.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import pyoxigraph as ox

from kg.store.local.oxigraph import node
from kg.web.endpoint.hot_copy import Piece
from kg.web.endpoint.patterns import Pattern, Reading

PROBES_KEPT = 50_000


class Scope:
    """`versions` has the graphs of the default graph. An address that is no IRI is a ValueError."""

    def __init__(self, store: ox.Store, versions: Mapping[str, str]) -> None:
        self.store, self._versions, self._default = store, versions, list(map(node, versions))
        self._hidden = [graph for graph in store.named_graphs() if graph not in self._default]
        self._holds = lru_cache(PROBES_KEPT)(self._probe)
        self.pieces = lru_cache(PROBES_KEPT)(self._pieces)

    def narrowed(self, reading: Reading) -> dict[str, Any] | None:
        """The arguments for `Store.query`, or None where only the full list will do."""
        if len(self._default) < 2:
            return None
        if not any(self._matches(graph, reading) for graph in self._hidden):
            return {"use_default_graph_as_union": True}
        graphs = [graph for graph in self._default if self._matches(graph, reading)]
        # A path of length zero needs its end to be somewhere in the graphs.
        for end in reading.ends:
            mentions = (end, "", ""), ("", "", end)
            if not any(self._holds(graph, mention) for graph in graphs for mention in mentions):
                return None
        return {"default_graph": graphs}

    def _pieces(self, predicates: frozenset[str]) -> frozenset[Piece]:
        """The properties in each graph that has them; none if a query reads any property."""
        return frozenset(
            Piece(graph, version, predicate)
            for predicate in (() if "" in predicates else predicates)
            for graph, version in self._versions.items()
            if self._holds(node(graph), ("", predicate, ""))
        )

    def _matches(self, graph: Any, reading: Reading) -> bool:
        return any(
            self._holds(graph, ("", pattern[1], "")) and self._holds(graph, pattern)
            for pattern in reading.patterns
        )

    def _probe(self, graph: Any, pattern: Pattern) -> bool:
        s, p, o = (ox.NamedNode(address) if address else None for address in pattern)
        return next(self.store.quads_for_pattern(s, p, o, graph), None) is not None
