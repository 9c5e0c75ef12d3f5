"""Reviewing mappings, each with its two terms side by side."""

import re
from collections.abc import Callable
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kg.errors import InputError
from kg.formats.tables.rows import Rows
from kg.graph.dataset import Dataset
from kg.graph.ontology.term_card import TermCard
from kg.graph.view import View
from kg.matching.review import MappingSet
from kg.progress import counted
from kg.web.pages.review import queue as review_queue
from kg.web.pages.site import Form, Site, curator, download, records

_WORD = re.compile(r"([^\W_]{3,})")
_COMMON = {"and", "the", "for", "with", "from", "that"}


def routes(site: Site) -> list[Route]:
    return [
        site.page("/review", review_index),
        site.page("/mappings/{name}", mappings_page),
        site.page("/mappings/{name}/export", export),
        site.action("/mappings/{name}/decide", decide),
        site.action("/mappings/{name}/accept-above", accept_above),
    ]


def review_index(site: Site, request: Request) -> Response:
    view = site.graph.view()
    return site.render(
        request,
        "review.html",
        mappings=view.of_kind("mappings"),
        predictions=view.of_kind("predictions"),
    )


def mappings_page(site: Site, request: Request) -> Response:
    view, held = site.graph.view(), MappingSet(site.graph, request.path_params["name"])
    dataset = view.dataset(held.name)
    rows = _rows(view, held)
    queue, cards, rivals = review_queue.queue_of(request, rows), [], []
    if pair := queue.current:
        ends = pair["subject_id"], pair["object_id"]
        namespaces = view.remembered(("mapping prefixes", dataset.key), lambda: held.prefixes)
        iris = [
            namespaces.get(p, f"{p}:") + local for p, _, local in (e.partition(":") for e in ends)
        ]
        cards = [_card(view, dataset, iri, side) for side, iri in enumerate(iris)]
        rivals = _rivals(rows, *ends)
    return site.render(
        request,
        "mappings.html",
        dataset=dataset,
        queue=queue,
        cards=cards,
        rivals=rivals,
        marked=_marker(pair, cards) if pair else None,
    )


def _rows(view: View, held: MappingSet) -> Rows:
    return view.remembered(("mapping rows", view.dataset(held.name).key), held.rows)


def _card(view: View, dataset: Dataset, iri: str, side: int) -> TermCard | None:
    """The term as the ontology on that side has it, if that is in the store."""
    own = [used.name for used in dataset.inputs[side : side + 1]]
    for held in sorted(view.of_kind("ontology"), key=lambda d: (d.name not in own, -d.size)):
        if iri in (ontology := view.ontology(held.name)):
            return ontology.card(iri)
    return None


def _rivals(rows: Rows, subject: str, object: str) -> list[dict[str, Any]]:
    """The set's other mappings of either term."""
    return records(rows, (row for row in rows if (row[0] == subject) != (row[2] == object)))


def _marker(
    pair: dict[str, Any], cards: list[TermCard | None]
) -> Callable[[str], list[tuple[str, bool]]]:
    """Marks the words that the names of both sides have."""

    def words(label: str | None, card: TermCard | None) -> set[str]:
        names = [label or "", *([card.label, *(s.text for s in card.synonyms)] if card else [])]
        return set(_WORD.findall(" ".join(names).casefold()))

    shared = (
        words(pair["subject_label"], cards[0]) & words(pair["object_label"], cards[1]) - _COMMON
    )
    return lambda text: [(piece, piece.casefold() in shared) for piece in _WORD.split(text)]


def decide(site: Site, request: Request, form: Form) -> dict[str, Any]:
    held = MappingSet(site.graph, request.path_params["name"])

    def record(verdict: str, pair: tuple[str, str]) -> None:
        signed = {} if verdict == "reopen" else {"curator": curator(request)}
        getattr(held, verdict)([pair], **signed)

    return review_queue.decide(request, form, lambda: _rows(site.graph.view(), held), record)


def accept_above(site: Site, request: Request, form: Form) -> dict[str, Any]:
    try:
        confidence = float(form.get("confidence", ""))
    except ValueError as error:
        raise InputError("Give a confidence from 0 to 1.") from error
    held = MappingSet(site.graph, request.path_params["name"])
    count = held.accept_above(confidence, curator=curator(request))
    message = f"Accepted {counted(count, 'more mapping')}."
    return {"message": message, "parameters": {"at": "", "undo": ""}}


def export(site: Site, request: Request) -> Response:
    held = MappingSet(site.graph, request.path_params["name"])
    return download(f"{held.name}.sssom.tsv", held.write)
