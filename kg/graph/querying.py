"""A user's own SPARQL."""

import re
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from kg.errors import InputError
from kg.formats.files import File, open_text
from kg.formats.identifiers import Prefixes, is_absolute
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple, literal, parse_literal
from kg.graph.reader import python_rows
from kg.graph.updates.confinement import not_sparql, request
from kg.graph.view import View
from kg.store.backend import Solutions
from kg.store.sparql import text as sparql_text
from kg.store.sparql.query_files import query_text

T = TypeVar("T")
Value = str | bool | int | float

_CURIE = re.compile(r"([A-Za-z][\w.-]*):[^\s\"]+")


def text_of(query: File) -> str:
    """A query given as text, as a file or by its name in the library."""
    if isinstance(query, str):
        if "{" in query or not query.strip() or re.match(r"\s*\w+\s+[<?*\w]+[:/ ]", query):
            return query
        if re.fullmatch(r"\w{1,100}", query) and not Path(query).is_file():
            return query_text(query)
    with open_text(query) as stream:
        return stream.read()


def term_of(value: Value, prefixes: Prefixes) -> str:
    """An id becomes an IRI, and anything else a literal. Quotes around text keep it text."""
    if not isinstance(value, str):
        return literal(value)
    if len(value) > 1 and value[0] == value[-1] == '"':
        return literal(parse_literal(value).text)
    bare = value.removeprefix("<").removesuffix(">")
    return prefixes.expand(bare) if is_absolute(bare) or _CURIE.fullmatch(bare) else literal(value)


def run(
    view: View,
    query: File,
    graphs: Sequence[str] = (),
    values: Mapping[str, Value | Sequence[Value]] | None = None,
) -> Solutions | list[Triple] | bool:
    text = text_of(query)
    request(text)
    bindings = {
        name.lstrip("?$"): term_of(value, view.prefixes)
        if isinstance(value, Value)
        else [term_of(item, view.prefixes) for item in value]
        for name, value in (values or {}).items()
    }
    missing = [name for name in sparql_text.inputs(text) if name not in bindings]
    if missing and isinstance(query, str) and query.isidentifier():
        raise InputError(f"{query} needs a value for ${missing[0]}: --set {missing[0]}=VALUE.")
    text = sparql_text.bind(view.complete(text), bindings)
    if graphs:
        chosen = [graph for name in dict.fromkeys(graphs) for graph in view.dataset(name).graphs]
        scope = chosen, view.named_graphs
    elif not any(scope := sparql_text.from_clauses(text)):
        scope = view.default_graphs, view.named_graphs
    try:
        return view.snapshot.query(text, *scope)
    except InputError as error:
        if isinstance(error.__cause__, SyntaxError):
            raise not_sparql(text, error.__cause__) from error
        raise


def interruptibly(work: Callable[[], T]) -> T:
    """Python cannot stop Oxigraph, but Ctrl-C can stop the wait. The work then runs on unheard."""
    outcome = Future[T]()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    return outcome.result()


def as_rows(result: Solutions | list[Triple] | bool, view: View) -> Rows:
    """Any result as a table: triples in three columns, and ASK in one cell."""
    if isinstance(result, bool):
        return Rows(("answer",), [(result,)])
    if not isinstance(result, Solutions):
        result = Solutions(["subject", "predicate", "object"], list(map(list, result)))
    return python_rows(result, view.prefixes)
