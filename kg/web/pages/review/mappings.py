"""Reviewing mappings, each with its two terms side by side."""

import re
from collections.abc import Callable
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kg.formats.identifiers import USUAL
from kg.formats.mappings.predicates import (
    CHOICES,
    EQUIVALENCES,
    chosen_predicate,
    predicate_named,
)
from kg.formats.mappings.record import ACCEPTED, LITERAL_PREFIX, PROPOSED, SUGGESTION, Mapping
from kg.formats.tables.rows import Rows
from kg.graph.dataset import Dataset
from kg.graph.ontology.term_card import TermCard
from kg.graph.view import View
from kg.matching.review import MappingSet, is_taken_with_many
from kg.vocab import SKOS
from kg.web.pages.review import queue
from kg.web.pages.site import Form, Site, records

_WORD = re.compile(r"([^\W_]{3,})")
_COMMON = {"and", "the", "for", "with", "from", "that"}
_READINGS = {
    "equivalent": "is equivalent to",
    "cross-species": "is, in another species, the same as",
    "exact": "is an exact match of",
    "close": "is a close match of",
    "broad": "is a kind of (broad match)",
    "narrow": "is more general than (narrow match)",
    "related": "is related to",
}


class _Queued(MappingSet):
    """Once a term's suggestion is accepted, its other suggestions leave the queue."""

    def rows(self, status: str | None = None) -> Rows:
        rows = super().rows(status)
        state, comment = map(rows.columns.index, ("status", "comment"))
        suggested = [row for row in rows if (row[comment] or "").startswith(SUGGESTION)]
        settled = {row[0] for row in suggested if row[state] == ACCEPTED}
        passed = {row[:3] for row in suggested if row[0] in settled and row[state] == PROPOSED}
        return (
            Rows(rows.columns, [row for row in rows if row[:3] not in passed]) if passed else rows
        )


def routes(site: Site) -> list[Route]:
    return [
        site.page("/review", review_index),
        *queue.routes(site, "mappings", _Queued, _context, ".sssom.tsv", _fits, _shown),
    ]


def review_index(site: Site, request: Request) -> Response:
    view = site.graph.view()
    return site.render(
        request,
        "review.html",
        mappings=view.of_kind("mappings"),
        predictions=view.of_kind("predictions"),
    )


def _context(view: View, held: MappingSet, pair: dict[str, Any] | None) -> dict[str, Any]:
    if pair is None:
        return {"cards": [], "candidates": [], "rivals": [], "marked": None}
    dataset, ends = view.dataset(held.name), (pair["subject_id"], pair["object_id"])
    namespaces = view.remembered(("mapping prefixes", dataset.key), lambda: held.prefixes)
    cards = []
    for side, curie in enumerate(ends):
        prefix, _, local = curie.partition(":")
        cards.append(_card(view, dataset, namespaces.get(prefix, f"{prefix}:") + local, side))
    rivals = _rivals(held.rows(), *ends)
    candidates = [
        row
        for row in rivals
        if row["subject_id"] == ends[0]
        and row["status"] == PROPOSED
        and (row["comment"] or "").startswith(SUGGESTION)
    ]
    return {
        "cards": cards,
        "candidates": candidates,
        "rivals": [row for row in rivals if row not in candidates],
        "marked": _marker(pair, cards),
        "readings": _READINGS,
        "usual": _usual(pair),
    }


def _usual(pair: dict[str, Any]) -> str:
    """The word for what accepting makes of a row; "" if it has a predicate of another kind."""
    predicate = predicate_named(pair["predicate_id"]) or ""
    is_text = any(pair[end].startswith(LITERAL_PREFIX) for end in ("subject_id", "object_id"))
    if pair["status"] != ACCEPTED and not is_text:
        predicate = Mapping("", "", predicate).on_acceptance
    predicate = CHOICES["equivalent"] if predicate in EQUIVALENCES else predicate
    return next((word for word, choice in CHOICES.items() if choice == predicate), "")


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


def _shown(pair: tuple[str, str], form: Form) -> Mapping:
    """A set may propose both a close and a broad match of one pair."""
    return Mapping(*pair, predicate_named(form.get("stated", "")) or SKOS.closeMatch)


def _fits(row: dict[str, Any], form: Form) -> bool:
    """Whether a row proposes what the form accepts many as."""
    chosen = chosen_predicate(form.get("predicate") or "equivalent")
    stated = USUAL.expand(row["predicate_id"])
    mapping = Mapping(row["subject_id"], row["object_id"], stated, comment=row["comment"] or "")
    return is_taken_with_many(mapping, chosen)
