"""Graphs that lie under other addresses than the names by which they are known."""

from collections.abc import Iterator, Mapping, Sequence

from kg.formats.triples import Triple
from kg.store.backend import Queryable, Snapshot, Solutions, select
from kg.store.sparql import text as sparql_text
from kg.vocab import OL

# Naming no graph at all would ask a server's own default graph.
NOTHING = OL.nothing


class Renamed:
    def __init__(self, engine: Queryable, graphs: Mapping[str, str]) -> None:
        self._engine, self.graphs = engine, dict(graphs)

    @property
    def most_values(self) -> int | None:
        return None

    @property
    def is_oxigraph(self) -> bool:
        return False

    def address(self, graph: str) -> str:
        return self.graphs.get(graph, NOTHING)

    def query(
        self, text: str, default: Sequence[str], named: Sequence[str] = ()
    ) -> Solutions | list[Triple] | bool:
        text = sparql_text.with_graphs(text, self.graphs)
        places = [list(map(self.address, graphs)) or [NOTHING] for graphs in (default, named)]
        result = self._engine.query(text, *places)
        if isinstance(result, Solutions) and "GRAPH" in text.upper():
            names = {address: name for name, address in self.graphs.items()}
            result.rows[:] = ([names.get(term, term) for term in row] for row in result.rows)
        return result

    def triples(self, graph: str) -> Iterator[Triple]:
        if graph in self.graphs:
            yield from (
                (s, p, o) for s, p, o in select(self, "SELECT ?s ?p ?o { ?s ?p ?o }", [graph])
            )

    def exact(self, graphs: Sequence[str]) -> Snapshot:
        return self
