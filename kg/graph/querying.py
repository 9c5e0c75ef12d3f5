"""A user's own SPARQL."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.files import File, open_text
from kg.formats.tables.rows import Rows
from kg.graph.query_inputs import Inputs, Values
from kg.graph.query_inputs import Value as Value
from kg.graph.query_notes.notes import Result, notes
from kg.graph.query_notes.slips import unconnected
from kg.graph.reader import python_rows
from kg.graph.updates.confinement import not_sparql, request
from kg.graph.view import View
from kg.progress import log
from kg.store.backend import Solutions
from kg.store.local.query_process import stoppable
from kg.store.sparql import text as sparql_text
from kg.store.sparql.parser import parse
from kg.store.sparql.query_files import query_names, query_text

_BRACELESS = re.compile(r"\s*\w+\s+(?:[?$*]|[<\w]+[:/ ])|.*\n")
# In the planner's microseconds.
_SLOW = 500_000


class Question(NamedTuple):
    """A query that is complete and bound, with its default graph and those that GRAPH reaches."""

    text: str
    default: Sequence[str]
    named: Sequence[str]


def text_of(query: File) -> str:
    """A query given as text, as a file or by its name in the library."""
    if isinstance(query, str):
        if "{" in query or not query.strip() or _BRACELESS.match(query):
            return query.removeprefix("\ufeff")
        if re.fullmatch(r"\w[\w-]{0,99}", query) and not Path(query).is_file():
            return query_text(query)
    with open_text(query) as stream:
        return stream.read()


def prepare(
    view: View, text: str, graphs: Sequence[str], values: Values, *, is_named: bool = False
) -> Question:
    """`is_named` says that the text is one of the library's."""
    tree = request(text := view.complete(text))
    if graphs:
        chosen = [graph for name in dict.fromkeys(graphs) for graph in view.dataset(name).graphs]
        scope = chosen, view.named_graphs
    elif not any(scope := sparql_text.from_clauses(text)):
        scope = view.default_graphs, view.named_graphs
    if values or "$" in text:
        inputs = Inputs(view, tree, scope[0], is_named=is_named)
        text = sparql_text.bind(text, inputs.bindings(values))
    return Question(text, *scope)


def _question(view: View, query: File, graphs: Sequence[str], values: Values | None) -> Question:
    text = text_of(query)
    is_named = query in query_names() and text == query_text(str(query))
    return prepare(view, text, graphs, values or {}, is_named=is_named)


def explain(
    view: View, query: File, graphs: Sequence[str] = (), values: Values | None = None
) -> str:
    question = _question(view, query, graphs, values)
    return view.plan(*question).explained()


def run(
    view: View, query: File, graphs: Sequence[str] = (), values: Values | None = None
) -> Result:
    """Ctrl-C stops the work, and a note says why a result is empty."""
    question = _question(view, query, graphs, values)
    plan, form = view.plan(*question), parse(question.text).form
    if plan.cost > _SLOW and form and (warning := unconnected(form)):
        log.warning("%s", warning)
    try:
        result = plan.run(stoppable(view.snapshot).query)
    except InputError as error:
        if isinstance(error.__cause__, SyntaxError):
            raise not_sparql(question.text, error.__cause__) from None
        raise
    for note in notes(view, result, *question):
        log.warning("%s", note)
    return result


def as_rows(result: Result, view: View) -> Rows:
    """Any result as a table: triples in three columns, and ASK in one cell."""
    if isinstance(result, bool):
        return Rows(("answer",), [(result,)])
    if not isinstance(result, Solutions):
        result = Solutions(["subject", "predicate", "object"], list(map(list, result)))
    return python_rows(result, view.prefixes)
