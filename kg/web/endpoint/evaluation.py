"""A stranger's query, run inside a worker."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import pyoxigraph as ox

from kg.errors import InputError, StoreError
from kg.formats.triples import ntriples
from kg.graph.cache import fingerprint
from kg.graph.dataset import overlap_of
from kg.graph.default_graph import visible
from kg.graph.updates.confinement import confine, for_server, may_reach_out, not_sparql, request
from kg.graph.view import View
from kg.store.backend import Solutions
from kg.store.local.oxigraph import N_TRIPLES, Database, node
from kg.store.sparql import text as sparql_text
from kg.web.endpoint.answers import Answers
from kg.web.endpoint.hot_copy import HotCopy, Piece
from kg.web.endpoint.patterns import Reading, read_query
from kg.web.endpoint.scope import Scope

Result = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples
# The graphs of the default graph, and those that GRAPH reaches.
Graphs = tuple[Sequence[str], Sequence[str]]


class Evaluator:
    """Answers from one commit. `answers` keeps small ones for clients that ask again."""

    def __init__(self, view: View, hot: HotCopy) -> None:
        self.view, self.answers, self._hot = view, Answers(), hot
        self._default, self._named = view.default_graphs, view.named_graphs
        self._pieces, self._commit = frozenset[Piece](), object()
        snapshot = view.snapshot
        self._scope = (
            Scope(snapshot.oxigraph, _versions(view)) if isinstance(snapshot, Database) else None
        )

    def charge(self, seconds: float) -> None:
        """Note what the last query cost, once all of its result has been read."""
        if self._scope:
            self._hot.charge(self._pieces, seconds, self._scope.store, self._commit)

    def run(self, text: str, base: str, graphs: Graphs | None = None) -> Result:
        """Without `graphs`, the query's FROM clauses or else the default graph."""
        request(text)
        # A query that can be read has declared its prefixes, and has no FROM.
        if (reading := read_query(text)) is None:
            reading = read_query(text := self.view.complete(text))
        if may_reach_out(text):
            confine(text, base)
        if graphs is None and reading is None and any(listed := sparql_text.from_clauses(text)):
            graphs = listed
        default, named = self._default, self._named
        if graphs is not None:
            default, named = (
                [g for g in dict.fromkeys(side) if g in self._named] for side in graphs
            )
        if self._scope is None:
            return self._from_server(text, base, default, named)
        store, dataset, self._pieces = self._scope.store, None, frozenset()
        if reading and graphs is None:
            with suppress(ValueError):  # Not an IRI, which the query's own parse will say.
                store, dataset = self._shortcut(self._scope, reading)
        dataset = dataset or {
            "default_graph": [*map(node, default)],
            "named_graphs": [*map(node, named)],
        }
        try:
            return store.query(text, base_iri=base, **dataset)
        except SyntaxError as error:
            raise not_sparql(text, error) from error
        except (RuntimeError, ValueError) as error:
            raise InputError(f"The query cannot be run: {error}") from error
        except OSError as error:
            raise StoreError(f"The query failed: {error}") from error

    def _shortcut(self, scope: Scope, reading: Reading) -> tuple[ox.Store, dict[str, Any] | None]:
        # The copy has another order, and pages of one result must follow on.
        if not reading.sliced:
            self._pieces = scope.pieces(frozenset(pattern[1] for pattern in reading.patterns))
        return self._hot.place(self._pieces, reading.ends) or (scope.store, scope.narrowed(reading))

    def _from_server(
        self, text: str, base: str, default: Sequence[str], named: Sequence[str]
    ) -> Result:
        """A remote store's whole answer, in the objects that Oxigraph can serialise."""
        scratch = ox.Store()
        answer = self.view.snapshot.query(for_server(text, base), default, named)
        if isinstance(answer, bool):
            return scratch.query("ASK {}" if answer else "ASK { FILTER (false) }")
        if isinstance(answer, Solutions):
            lines = [[f"?{name}" for name in answer.variables], *answer.rows]
            tsv = "".join("\t".join(line) + "\n" for line in lines)
            return ox.parse_query_results(tsv, ox.QueryResultsFormat.TSV)
        scratch.load(b"".join(ntriples(answer)), N_TRIPLES)
        return scratch.query("CONSTRUCT WHERE { ?s ?p ?o }")


def _versions(view: View) -> dict[str, str]:
    return {
        overlap.stand_in or graph: fingerprint(graph, dataset.key, overlap.stand_in and overlap)
        for dataset in visible(view.datasets.values())
        for graph in dataset.graphs
        for overlap in [overlap_of(dataset, graph)]
    }


_HOT = HotCopy()


@lru_cache(1)
def evaluator(view: View) -> Evaluator:
    """This worker's, for the latest commit."""
    return Evaluator(view, _HOT)
