"""A stranger's query, run inside a worker."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial

import pyoxigraph as ox

from kg.errors import InputError, StoreError
from kg.formats.triples import ntriples
from kg.graph.updates.confinement import confine, for_server, may_reach_out, not_sparql, request
from kg.graph.view import View
from kg.store.backend import Solutions
from kg.store.local.oxigraph import N_TRIPLES, Database, node
from kg.store.sparql import text as sparql_text
from kg.web.endpoint.answers import Answers
from kg.web.endpoint.lookups import Lookups

Result = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples
# The graphs of the default graph, and those that GRAPH reaches.
Graphs = tuple[Sequence[str], Sequence[str]]


class Evaluator:
    """Answers from one commit. `answers` keeps small ones for clients that ask again."""

    def __init__(self, view: View) -> None:
        self.view, self.answers, self._counts = view, Answers(), view.counts()
        self._default, self._named = view.default_graphs, view.named_graphs
        self._lookups = Lookups()

    def run(self, text: str, base: str, graphs: Graphs | None = None) -> Result:
        """Without `graphs`, the query's FROM clauses or else the default graph."""
        snapshot, asked = self.view.snapshot, text
        is_plain = graphs is None and not may_reach_out(text)
        if is_plain and isinstance(snapshot, Database) and (known := self._lookups.recall(text)):
            with suppress(InputError):  # An id that is no IRI, which the long way will say.
                return _started(snapshot.oxigraph, base, known.text, known.default, known.named)
        request(text)
        text = self.view.complete(text)
        if may_reach_out(text):
            confine(text, base)
        if graphs is None and any(listed := sparql_text.from_clauses(text)):
            graphs = listed
        default, named = self._default, self._named
        if graphs is not None:
            default, named = (
                [g for g in dict.fromkeys(side) if g in self._named] for side in graphs
            )
        if not isinstance(snapshot, Database):
            return self._from_server(text, base, default, named)
        plan = self.view.plan(text, default, named, self._counts)
        if is_plain:
            with suppress(InputError):  # The plan nests deeper than a query may.
                self._lookups.keep(asked, plan)
        return plan.run(partial(_started, snapshot.oxigraph, base))

    def _from_server(
        self, text: str, base: str, default: Sequence[str], named: Sequence[str]
    ) -> Result:
        """A remote store's whole answer, in the objects that Oxigraph can serialise."""
        scratch = ox.Store()
        plan = self.view.plan(for_server(text, base), default, named, self._counts)
        answer = plan.run(self.view.snapshot.query)
        if isinstance(answer, bool):
            return scratch.query("ASK {}" if answer else "ASK { FILTER (false) }")
        if isinstance(answer, Solutions):
            lines = [[f"?{name}" for name in answer.variables], *answer.rows]
            tsv = "".join("\t".join(line) + "\n" for line in lines)
            return ox.parse_query_results(tsv, ox.QueryResultsFormat.TSV)
        scratch.load(b"".join(ntriples(answer)), N_TRIPLES)
        return scratch.query("CONSTRUCT WHERE { ?s ?p ?o }")


def _started(
    store: ox.Store, base: str, text: str, default: Sequence[str], named: Sequence[str]
) -> Result:
    try:
        return store.query(
            text,
            base_iri=base,
            default_graph=[*map(node, default)],
            named_graphs=[*map(node, named)],
        )
    except SyntaxError as error:
        raise not_sparql(text, error) from error
    except (RuntimeError, ValueError) as error:
        raise InputError(f"The query cannot be run: {error}") from error
    except OSError as error:
        raise StoreError(f"The query failed: {error}") from error


@lru_cache(1)
def evaluator(view: View) -> Evaluator:
    """This worker's, for the latest commit."""
    return Evaluator(view)
