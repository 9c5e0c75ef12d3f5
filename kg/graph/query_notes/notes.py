"""Which notes a query gets. One that went well pays for no question to the store."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from kg.errors import InputError
from kg.formats.triples import Triple
from kg.graph.query_notes.slips import unbound
from kg.graph.view import View
from kg.store.backend import Solutions
from kg.store.sparql.parser import parse
from kg.store.sparql.tree import Node
from kg.vocab import OL, XSD

Result = Solutions | list[Triple] | bool

MOST_NOTES = 3
# What an aggregate gives when there are no rows.
_NOTHING = ("", '""', f'"0"^^{XSD.integer}')


def notes(
    view: View, result: Result, text: str, default: Sequence[str], named: Sequence[str]
) -> list[str]:
    """Why the result of a complete query is empty or short, where that can be known."""
    form = parse(text).form
    assert form
    is_empty = _is_empty(result, form)
    if is_empty and not view.datasets:
        return ["The store is empty. Add a file with `kg load FILE`."]
    found = list(islice(unbound(form), MOST_NOTES))
    if is_empty or (doubtful := list(dict.fromkeys(_doubtful_steps(result, form)))):
        from kg.graph.query_notes.absences import Absences
        from kg.graph.query_notes.joins import Joins

        with suppress(InputError):  # A relative IRI means nothing outside its query.
            absences = Absences(view, text, default, named)
            found += absences.reasons() if is_empty else absences.of_steps(doubtful)
            if is_empty and not found and form.kind != "ask":
                found += filter(None, [Joins(view, text, default, named).reason()])
    return found[:MOST_NOTES]


def _is_empty(result: Result, form: Node) -> bool:
    if not isinstance(result, Solutions):
        return not result
    if len(result.rows) != 1:
        return not result.rows
    return all(cell in _NOTHING for cell in result.rows[0]) and any(form.walk("aggregate"))


def _doubtful_steps(result: Result, form: Node) -> Iterator[str]:
    """A property that does not exist makes a path come out short, or leaves a column empty."""
    for path in form.walk("repeat", "alternative"):
        steps = (step.value for step in path.walk("iri"))
        yield from (step for step in steps if step.startswith(f"<{OL.base}") and step != OL.is_a)
    if isinstance(result, Solutions):
        columns = enumerate(result.variables)
        blank = {name for at, name in columns if not any(row[at] for row in result.rows)}
        for optional in form.walk("optional") if blank else ():
            for _, verb, value in optional.patterns():
                if verb.kind == "iri" and value.value in blank:
                    yield verb.value
