"""A list of proposals to go through, as the pages for mappings and for predictions share it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlencode

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kg.errors import InputError, NotFoundError
from kg.formats.mappings.predicates import predicate_named
from kg.formats.mappings.record import PROPOSED
from kg.formats.tables.rows import Rows
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.review.reviewed_set import ReviewedSet
from kg.graph.review.verdicts import VERBS
from kg.graph.view import View
from kg.web.pages.site import Form, Page, Site, curator, download, number, page_of, records

Row = Sequence[Any]
Pair = tuple[str, str]
Held = TypeVar("Held", bound=ReviewedSet)

SHOWN = 20
_RESULTS = {verb: status for status, verb in VERBS.items()}


def routes(
    site: Site,
    kind: str,
    open_set: Callable[[KnowledgeGraph, str], Held],
    context: Callable[[View, Held, dict[str, Any] | None], dict[str, Any]],
    extension: str,
) -> list[Route]:
    """A set's page, export and verdicts. `context` gives what is shown beside the current row."""

    def opened(request: Request) -> Held:
        return open_set(site.graph, request.path_params["name"])

    def page(site: Site, request: Request) -> Response:
        view, held = site.graph.view(), opened(request)
        queue = _queue(request, held.rows())
        shown = {"dataset": view.dataset(held.name), "queue": queue}
        return site.render(request, f"{kind}.html", **shown, **context(view, held, queue.current))

    def export(site: Site, request: Request) -> Response:
        held = opened(request)
        return download(held.name + extension, held.write)

    return [
        site.page(f"/{kind}/{{name}}", page),
        site.page(f"/{kind}/{{name}}/export", export),
        site.action(
            f"/{kind}/{{name}}/decide",
            lambda _, request, form: _decide(opened(request), request, form),
        ),
    ]


class Queue(NamedTuple):
    """`current` is the row at `at`, and `undo` the form that takes back the last verdict."""

    status: str
    counts: dict[str, int]
    at: int
    current: dict[str, Any] | None
    page: Page
    undo: Form


def _listed(request: Request, rows: Rows) -> tuple[str, list[Row], list[Row]]:
    """The status asked for, the rows that hold the text searched for, and those of that status."""
    given, column = request.query_params, rows.columns.index("status")
    status, text = given.get("status", PROPOSED), given.get("find", "").strip().casefold()
    found = [r for r in rows if not text or any(text in (cell or "").casefold() for cell in r[:4])]
    chosen = [row for row in found if status in ("all", row[column])]
    return status, found, chosen[::-1] if given.get("order") == "doubtful" else chosen


def _place(rows: Iterable[Row], pair: Pair) -> int | None:
    return next((place for place, row in enumerate(rows) if (row[0], row[2]) == pair), None)


def _queue(request: Request, rows: Rows) -> Queue:
    (status, found, chosen), column = _listed(request, rows), rows.columns.index("status")
    counts = Counter(row[column] for row in found)
    at = min(number(request, "at"), max(len(chosen) - 1, 0))
    page = page_of(chosen, at, SHOWN)
    items = records(rows, page.items)
    return Queue(
        status,
        {name: counts[name] for name in VERBS} | {"all": len(found)},
        at,
        items[at - page.start] if chosen else None,
        page._replace(items=items),
        dict(parse_qsl(request.query_params.get("undo", ""))),
    )


def _decide(held: ReviewedSet, request: Request, form: Form) -> dict[str, Any]:
    """Record a verdict, and give the page's next place and what its Undo is to send.

    `was` is the status that the curator saw. Another's decision since then is not overwritten.
    """
    if other := form.get("instead"):  # Another open candidate for the row's first term.
        form = {**form, "verdict": "accept", "second": other, "was": PROPOSED}
    verdict, pair = form.get("verdict", ""), (form.get("first", ""), form.get("second", ""))
    if verdict not in _RESULTS:
        raise InputError(f"A verdict is one of {', '.join(_RESULTS)}.")
    if (place := _place(before := held.rows(), pair)) is None:
        raise NotFoundError(f"The set has no pair of {' and '.join(pair)}. Reload the page.")
    row = before.values[place]
    [seen], title = records(before, [row]), f"{row[1] or row[0]} and {row[3] or row[2]}"
    if form.get("was", now := seen["status"]) != now != _RESULTS[verdict]:
        message = f"Not recorded: another curator has just made this {now}: {title}."
        return {"message": message, "failed": True, "parameters": {"undo": ""}}
    signed = {"curator": curator(request)}
    # A note would replace that of another curator who has just said the same.
    if "note" in seen and form.get("was", now) == now:
        signed["note"] = form.get("note", "")
    if verdict == "accept" and form.get("predicate"):
        signed["predicate"] = form["predicate"]
    getattr(held, verdict)([pair], **({} if verdict == "reopen" else signed))
    parameters: dict[str, Any] = {"undo": ""}
    if now != _RESULTS[verdict] and "undoing" not in form:
        back = VERBS[now]
        undo = {"verdict": back, "first": pair[0], "second": pair[1], "was": _RESULTS[verdict]}
        if back == "accept" and predicate_named(seen.get("predicate_id", "")):
            undo["predicate"] = seen["predicate_id"]
        parameters["undo"] = urlencode(undo | {"note": seen.get("note", "")}, safe=":")
    # If the pair is in the list shown, Undo goes back to it, and a verdict on to the next.
    if (at := _place(_listed(request, held.rows())[2], pair)) is not None:
        parameters["at"] = at + ("undoing" not in form)
    return {"message": f"{verdict.capitalize()}ed: {title}.", "parameters": parameters}
