"""A list of proposals to go through, as the pages for mappings and for predictions share it."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kg.errors import InputError, NotFoundError
from kg.formats.mappings.record import PROPOSED
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.review.reviewed_set import ReviewedSet, check_confidence, title_of
from kg.graph.review.verdicts import VERBS, StaleError
from kg.graph.view import View
from kg.progress import counted
from kg.web.pages.site import Form, Page, Site, curator, download, number, page_of, records

Row = Sequence[Any]
Pair = tuple[str, str]
Outcome = dict[str, Any]
Shown = Callable[[Pair, Form], object]
Held = TypeVar("Held", bound=ReviewedSet)

SHOWN = 20
HISTORY_SHOWN = 100


def routes(
    site: Site,
    kind: str,
    open_set: Callable[[KnowledgeGraph, str], Held],
    context: Callable[[View, Held, dict[str, Any] | None], dict[str, Any]],
    extension: str,
    fits: Callable[[dict[str, Any], Form], bool] = lambda row, form: True,
    shown: Shown = lambda pair, form: pair,
) -> list[Route]:
    """A set's pages, downloads and verdicts.

    `context` gives what is shown beside the current row, and `fits` says which rows the form
    that accepts many may take. `shown` names the row to reject or reopen, where a pair has several.
    """

    def opened(request: Request) -> Held:
        return open_set(site.graph, request.path_params["name"])

    def page(site: Site, request: Request) -> Response:
        view, held = site.graph.view(), opened(request)
        queue = _queue(request, held)
        shown = {"dataset": view.dataset(held.name), "queue": queue}
        return site.render(request, f"{kind}.html", **shown, **context(view, held, queue.current))

    def history(site: Site, request: Request) -> Response:
        held = opened(request)
        newest_first = page_of(held.history().values[::-1], number(request, "start"), HISTORY_SHOWN)
        return site.render(request, "verdicts.html", kind=kind, name=held.name, page=newest_first)

    def export(site: Site, request: Request) -> Response:
        held, wanted = opened(request), request.query_params.get("as")
        if wanted == "history":
            return download(f"{held.name}-history.xlsx", partial(write_table, held.history()))
        return download(held.name + (".xlsx" if wanted == "sheet" else extension), held.write)

    def action(name: str, act: Callable[[Site, Request, Form, Held], Outcome]) -> Route:
        return site.action(
            f"/{kind}/{{name}}/{name}",
            lambda site, request, form: act(site, request, form, opened(request)),
        )

    return [
        site.page(f"/{kind}/{{name}}", page),
        site.page(f"/{kind}/{{name}}/history", history),
        site.page(f"/{kind}/{{name}}/export", export),
        action("decide", partial(_decide, shown=shown)),
        action("undo", _undo),
        action("accept-above", partial(_accept_listed, fits=fits)),
    ]


class Queue(NamedTuple):
    """`current` is the row at `at`, `history` its verdicts, and `undoable` the curator's last."""

    status: str
    counts: dict[str, int]
    at: int
    current: dict[str, Any] | None
    page: Page
    revision: str
    history: Sequence[Row]
    undoable: Sequence[Row]


def _listed(given: Form, rows: Rows) -> tuple[str, list[Row], list[Row]]:
    """The status asked for, the rows that hold the text searched for, and those of that status."""
    column = rows.columns.index("status")
    status, text = given.get("status", PROPOSED), given.get("find", "").strip().casefold()
    found = [row for row in rows if not text or _matches(row, text)]
    chosen = [row for row in found if status in ("all", row[column])]
    return status, found, chosen[::-1] if given.get("order") == "doubtful" else chosen


def _matches(row: Row, text: str) -> bool:
    """The text is part of an id or a name, or is the two ids, as links to a pair give it."""
    is_part = any(text in (cell or "").casefold() for cell in row[:4])
    return is_part or text == f"{row[0]} {row[2]}".casefold()


def _place(rows: Iterable[Row], pair: Pair) -> int | None:
    return next((place for place, row in enumerate(rows) if (row[0], row[2]) == pair), None)


def _history(held: ReviewedSet, pair: Pair) -> list[Row]:
    return [row for row in held.history(*pair) if (row[0], row[2]) == pair]


def _queue(request: Request, held: ReviewedSet) -> Queue:
    # The revision comes first, so that it never vouches for a verdict that the page lacks.
    revision, rows = held.revision, held.rows()
    status, found, chosen = _listed(request.query_params, rows)
    counts = Counter(map(itemgetter(rows.columns.index("status")), found))
    at = min(number(request, "at"), max(len(chosen) - 1, 0))
    page = page_of(chosen, at, SHOWN)
    items = records(rows, page.items)
    return Queue(
        status,
        {name: counts[name] for name in VERBS} | {"all": len(found)},
        at,
        items[at - page.start] if chosen else None,
        page._replace(items=items),
        revision,
        _history(held, (chosen[at][0], chosen[at][2])) if chosen else [],
        held.undoable(curator(request)).values,
    )


def _showing(request: Request, held: ReviewedSet, pair: Pair) -> dict[str, Any]:
    """The page's parameters that bring a pair up, in the list shown if it is there."""
    rows = held.rows()
    for wider in {}, {"status": "all"}, {"status": "all", "find": ""}:
        if (at := _place(_listed({**request.query_params, **wider}, rows)[2], pair)) is not None:
            return {**wider, "at": at}
    return {}


def _options(request: Request, form: Form, verb: str) -> dict[str, str]:
    options = {name: form.get(name, "") for name in ("note", "based_on")}
    if verb == "accept" and form.get("predicate") and form.get("verdict") != "note":
        options["predicate"] = form["predicate"]
    return options | {"curator": curator(request)}


def _decide(site: Site, request: Request, form: Form, held: ReviewedSet, shown: Shown) -> Outcome:
    """Record a verdict, or with the verdict `note` a note on the one that the curator saw."""
    if other := form.get("instead"):  # Another open candidate for the row's first term.
        form = {**form, "verdict": "accept", "second": other}
    verb, pair = form.get("verdict", ""), (form.get("first", ""), form.get("second", ""))
    if is_note := verb == "note":
        if not form.get("note", "").strip():
            return {"message": "The note is empty, so nothing was saved."}
        verb = VERBS.get(form.get("was", ""), "")
    if verb not in VERBS.values():
        raise InputError(f"A verdict is one of {', '.join(VERBS.values())}.")
    revision = held.revision
    if (place := _place(before := held.rows(), pair)) is None:
        raise NotFoundError(f"The set no longer has {' and '.join(pair)}. Reload the page.")
    title, earlier = title_of(before.values[place]), _history(held, pair)
    row = pair if verb == "accept" else shown(pair, form)
    try:
        getattr(held, verb)([row], **_options(request, form, verb))
    except StaleError:
        stale = {"title": title, "verb": verb, "form": form, "revision": revision}
        dialog = site.html(request, "stale_verdict.html", history=_history(held, pair), **stale)
        # Whoever gives way stays with the pair if they have written a note on it.
        kept = _showing(request, held, pair) if form.get("note") else {}
        return {"dialog": dialog, "parameters": kept}
    if is_note:
        return {"message": f"Saved your note on {title}."}
    message, said = f"{verb.capitalize()}ed: {title}.", _history(held, pair)[len(earlier) :]
    for *_, verdict, author, _, _, state in earlier:
        if state == "in force" and said and verdict == said[-1][4]:
            message += f" It was already {verdict}{author and ' by ' + author}; both are kept."
    at = _place(_listed(request.query_params, held.rows())[2], pair)
    return {"message": message, "parameters": {} if at is None else {"at": at + 1}}


def _undo(site: Site, request: Request, form: Form, held: ReviewedSet) -> Outcome:
    taken = held.undoable(curator(request)).values
    try:
        message = held.undo(curator=curator(request), based_on=form.get("based_on", ""))
    except StaleError as error:
        return {"message": str(error), "failed": True}
    return {"message": message, "parameters": _showing(request, held, (taken[0][0], taken[0][2]))}


def _accept_listed(
    site: Site,
    request: Request,
    form: Form,
    held: ReviewedSet,
    fits: Callable[[dict[str, Any], Form], bool],
) -> Outcome:
    """Accept the filtered list's open rows of some confidence, once the curator has their count."""
    try:
        least = float(form.get("confidence", ""))
    except ValueError as error:
        raise InputError("Give a confidence from 0 to 1.") from error
    check_confidence(least)
    revision, rows = held.revision, held.rows()
    listed = _listed({**request.query_params, "status": PROPOSED}, rows)[2]
    sure = [row for row in listed if (row[4] or 0) >= least]
    chosen = [
        row for row, cells in zip(sure, records(rows, sure), strict=True) if fits(cells, form)
    ]
    if not chosen:
        message = f"Nothing was accepted: no such proposal in this list has at least {least:g}."
        return {"message": message, "failed": True}
    pairs = [(row[0], row[2]) for row in chosen]
    digest = hashlib.sha256(repr(pairs).encode()).hexdigest()
    many = counted(len(chosen), held.noun)
    if form.get("confirmed") == digest:
        with suppress(StaleError):
            count = held.accept(pairs, **_options(request, form, "accept"))
            return {"message": f"Accepted {counted(count, held.noun)}.", "parameters": {"at": ""}}
    shown = {"form": form, "rows": chosen, "many": many, "digest": digest, "revision": revision}
    return {"dialog": site.html(request, "accept_listed.html", **shown)}
