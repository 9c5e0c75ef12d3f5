"""Reviewing saved predictions, each beside what is known of its gene."""

from contextlib import suppress
from typing import Any

from starlette.routing import Route

from kg.errors import NotFoundError
from kg.graph.ontology.hierarchy import row_of
from kg.graph.view import View
from kg.learning.prediction_review import PredictionSet
from kg.web.pages.browsing.genes import facts_of, locate
from kg.web.pages.review import queue
from kg.web.pages.site import Site


def routes(site: Site) -> list[Route]:
    return queue.routes(site, "predictions", PredictionSet, _context, ".tsv")


def _context(view: View, held: PredictionSet, call: dict[str, Any] | None) -> dict[str, Any]:
    card, facts, known = None, None, list[tuple[str, str]]()
    if call:
        # A protein from a FASTA file has no annotations, and an ontology may have been dropped.
        with suppress(NotFoundError):
            card = view.ontology_with(call["term"]).card(call["term"])
        with suppress(NotFoundError):
            facts, known = _known(view, call["gene"], call["term"])
    return {"card": card, "facts": facts, "known": known}


def _known(view: View, gene: str, term: str) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """The gene's names, and its terms: first those that share most ancestors with `term`."""
    gene, source = locate(view, gene)
    hierarchy = source.matrix.hierarchy
    own = row_of(source.matrix.direct, source.matrix.index.locate([gene])[0]).tolist()
    above = set(hierarchy.ancestors[hierarchy.live(term)].indices)
    own.sort(key=lambda place: -len(above.intersection(row_of(hierarchy.ancestors, place))))
    return facts_of(gene, source), [(hierarchy.terms[p], hierarchy.labels[p]) for p in own]
