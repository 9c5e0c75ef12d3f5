"""Whole answers from servers that cut results off at a row limit without saying so."""

import re
from collections.abc import Sequence

import pyoxigraph as ox

from kg.errors import InputError, StoreError
from kg.formats.triples import Triple, value_of
from kg.progress import working
from kg.store.backend import Solutions
from kg.store.local.oxigraph import Database, parse_solutions, triples_of
from kg.store.remote.endpoint import Endpoint
from kg.store.remote.solution_blocks import blank_again, values_blocks
from kg.store.sparql import text as sparql_text
from kg.store.sparql.parser import parse
from kg.vocab import XSD

_VIRTUOSO_BLANK = re.compile(rb'(?<="type": "bnode", "value": ")nodeID://')
_BOOLEANS = {
    f'"{n}"^^{XSD.boolean}': f'"{w}"^^{XSD.boolean}' for n, w in enumerate(("false", "true"))
}


class WholeAnswers:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        # The server's limit, if it has one, is at least this.
        self._most_rows = 1

    def query(
        self, text: str, default: Sequence[str] = (), named: Sequence[str] = ()
    ) -> Solutions | list[Triple] | bool:
        prologue, form, body = sparql_text.split_form(text)
        if form == "SELECT":
            return self._select(prologue, body, default, named)
        if form == "CONSTRUCT":
            return self._construct(prologue, body, default, named)
        if form == "DESCRIBE":
            return self._describe(text, default, named)
        answer = self._page(text, default, named)
        # Virtuoso answers ASK with a table.
        return (
            answer if isinstance(answer, bool) else any(value_of(r[0]) == "1" for r in answer.rows)
        )

    def _page(self, text: str, default: Sequence[str], named: Sequence[str]) -> Solutions | bool:
        body, _ = self.endpoint.query(text, default, named)
        try:
            parsed = ox.parse_query_results(
                _VIRTUOSO_BLANK.sub(b"", body), ox.QueryResultsFormat.JSON
            )
            if isinstance(parsed, ox.QueryBoolean):
                return bool(parsed)
            tsv = (parsed.serialize(format=ox.QueryResultsFormat.TSV) or b"").decode()
        except (SyntaxError, OSError) as error:
            raise StoreError(
                f"{self.endpoint.url} did not answer with whole SPARQL results: {error}"
            ) from error
        for number, word in _BOOLEANS.items():
            tsv = tsv.replace(f"\t{number}", f"\t{word}").replace(f"\n{number}", f"\n{word}")
        return parse_solutions(tsv)

    def _select(
        self, prologue: str, body: str, default: Sequence[str], named: Sequence[str]
    ) -> Solutions:
        def ask(query: str) -> Solutions:
            solutions = self._page(prologue + query, default, named)
            if isinstance(solutions, bool):
                raise StoreError(f"{self.endpoint.url} answered a SELECT with yes or no.")
            return solutions

        def count(query: str) -> int:
            return int(value_of(ask(f"SELECT (COUNT(*) AS ?all_rows) {{ {query}\n}}").rows[0][0]))

        variables, rows = ask(body)
        if len(rows) < self._most_rows:
            return Solutions(variables, rows)
        self._most_rows = size = len(rows)
        # A greater count may also mean that someone wrote in between.
        if (total := count(body)) <= size or len(ask(_any_rows(size + 1)).rows) > size:
            return Solutions(variables, rows)

        names = " ".join(f"?{name}" for name in variables)
        whole = f"{names} {{ {body}\n}}"
        sources = [whole]
        # Sorting steadies the pages of a DISTINCT, but is slower, and would undo a query's order.
        if not any(parse(body).root.walk("order_by")):
            sources.append(f"{names} {{ {{ SELECT {whole} ORDER BY {names} }} }}")
        for source in sources:
            rows = []
            with working("Reading pages from the server", total) as advance:
                for start in range(0, total, size):
                    rows += ask(f"SELECT {source} LIMIT {size} OFFSET {start}").rows
                    advance(size)
            distinct = len(set(map(tuple, rows)))
            if len(rows) == total and (
                distinct == total or distinct == count(f"SELECT DISTINCT {whole}")
            ):
                return Solutions(variables, rows)
        raise StoreError(
            f"{self.endpoint.url} cuts results off at {size:,} rows, and its pages did not add "
            f"up to the {total:,} there are. Raise its limit (Virtuoso: ResultSetMaxRows)."
        )

    def _construct(
        self, prologue: str, body: str, default: Sequence[str], named: Sequence[str]
    ) -> list[Triple]:
        """A graph cannot be paged or counted: fetch the solutions, and fill the template here."""
        template, pattern = sparql_text.split_construct(body)
        solutions = self._select(prologue, f"SELECT * {pattern}", default, named)
        scratch, triples = Database(ox.Store()), dict[Triple, None]()
        for values in values_blocks(solutions):
            made = scratch.query(f"{prologue}CONSTRUCT {template} {{ {values} }}", [])
            assert isinstance(made, list)
            triples.update(((blank_again(s), p, blank_again(o)), None) for s, p, o in made)
        return list(triples)

    def _describe(self, text: str, default: Sequence[str], named: Sequence[str]) -> list[Triple]:
        body, headers = self.endpoint.query(text, default, named, rdf=True)
        if headers.get("X-SPARQL-MaxRows"):
            raise InputError(f"{self.endpoint.url} cut the description off. Use CONSTRUCT.")
        try:
            return list(triples_of(ox.parse(body, ox.RdfFormat.TURTLE)))
        except SyntaxError as error:
            raise StoreError(f"{self.endpoint.url} did not answer with Turtle: {error}") from error


def _any_rows(count: int) -> str:
    """A query that has this many rows, whatever the server holds."""
    digits = (f"VALUES ?digit{place} {{ 0 1 2 3 4 5 6 7 8 9 }}" for place in range(len(str(count))))
    return f"SELECT * {{ {' '.join(digits)} }} LIMIT {count}"
